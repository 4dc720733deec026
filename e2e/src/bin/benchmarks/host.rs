//! How fast and small the host starts, how fast it finds its phone again, and what it costs the
//! phone while nothing happens.

use std::process::Command;
use std::time::Duration;

use huahua_e2e::harness::{Client, Driver, Lan, Rig, Stdio, tool_cache, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::measure::{elapsed_ms, median, npm_peer, row};

const STARTS: usize = 11;
const RECOVERIES: u8 = 5;
const IDLE_TIME: Duration = Duration::from_secs(60);

pub(crate) fn run() {
    start();
    // On a thread of its own, so that the other groups keep a network of loopback only.
    std::thread::spawn(on_a_network).join().expect("the network benchmarks run");
}

fn start() {
    let mut rig = Rig::start(Driver::Bridge);
    drop(rig.pair());
    rig.daemon.process.end(Signal::TERM);
    let mut ours = rig.computer.command(&["serve", "--device", rig.daemon.device_id()]);
    let mut peer = Command::new(tool_cache().join("node22/bin/node"));
    peer.arg(npm_peer("mcp-server-mobile")).env("MOBILEMCP_DISABLE_TELEMETRY", "1");
    let ((our_ms, our_mb), (peer_ms, peer_mb)) = (until_listed(&mut ours), until_listed(&mut peer));
    row(
        "Host: start to `tools/list`, phone away",
        &format!("{our_ms:.1} ms"),
        &format!("mobile-mcp {peer_ms:.0} ms"),
        "20× faster",
        &format!("{:.0}×", peer_ms / our_ms),
        peer_ms / our_ms >= 20.0,
    );
    row(
        "Host: peak memory by then",
        &format!("{our_mb:.1} MB"),
        &format!("mobile-mcp {peer_mb:.0} MB"),
        "a sixth",
        &format!("1/{:.1}", peer_mb / our_mb),
        peer_mb / our_mb >= 6.0,
    );
}

/// The median milliseconds and megabytes.
fn until_listed(command: &mut Command) -> (f64, f64) {
    let sample = |_| {
        let mut server = None;
        let ms =
            elapsed_ms(|| assert!(!server.insert(Stdio::start(command)).tool_names().is_empty()));
        (ms, server.expect("started").process.memory_kb("VmHWM") as f64 / 1024.0)
    };
    let (ms, mb) = (0..STARTS).map(sample).unzip();
    (median(ms), median(mb))
}

fn on_a_network() {
    let Some(lan) = Lan::start() else {
        return eprintln!("Skipped the host's network benchmarks: they need root.");
    };
    let phone = lan.join(2);
    let rig = phone.run(|| Rig::start_with(Driver::Bridge, &["--bind", "0.0.0.0"]));
    let host = rig.computer.host(&["connect", &phone.run(|| rig.daemon.card(&[]))]);
    phone.run(|| rig.daemon.answer(&["approve"]));
    host.wait_connected();
    idle(&rig);

    // Timed from the change, which is before the announcement, and with no call to hurry the host.
    let connections = || host.process.stderr().matches("connected to").count();
    let recovery = |change: &dyn Fn()| {
        let before = connections();
        elapsed_ms(|| {
            change();
            wait_until("the host", || connections() > before);
            host.call("device_session", json!({})).ok();
        })
    };
    let moves = (0..RECOVERIES).map(|round| recovery(&|| phone.move_to(10 + round)));
    slowest("Host back after the phone changes address", moves);
    let returns = (0..RECOVERIES).map(|_| {
        // One failed call does not end the session, so this waits until the host has given it up.
        let losses = || host.process.stderr().matches("cannot be reached").count();
        let before = losses();
        phone.set_link(false);
        wait_until("the loss of the session", || {
            host.call("device_status", json!({}));
            losses() > before
        });
        recovery(&|| phone.set_link(true))
    });
    slowest("Host back after the phone's link returns", returns);
}

fn slowest(work: &str, samples: impl Iterator<Item = f64>) {
    let samples: Vec<_> = samples.map(|ms| ms / 1000.0).collect();
    let worst = samples.iter().copied().fold(0.0, f64::max);
    let figure = format!("{worst:.2} s at worst of {}", samples.len());
    row(work, &format!("{:.2} s", median(samples)), "", "3 s", &figure, worst <= 3.0);
}

fn idle(rig: &Rig) {
    // Lets the first announcements pass, and the threads that set-up used end.
    std::thread::sleep(IDLE_TIME / 4);
    let daemon = &rig.daemon.process;
    let wakeups = || daemon.sum_over_threads("status", "voluntary_ctxt_switches:");
    let before = wakeups();
    std::thread::sleep(IDLE_TIME);
    let woken = wakeups().saturating_sub(before);
    let [mb, own] = ["VmRSS", "RssAnon"].map(|field| daemon.memory_kb(field) as f64 / 1024.0);
    let ours = format!(
        "{mb:.1} MB resident, {own:.1} of them not from files; {woken} thread wake-ups in {} s",
        IDLE_TIME.as_secs()
    );
    let work = "Daemon idle, with the app and one host attached and mDNS on";
    row(work, &ours, "", "under 16 MB", &format!("{mb:.1} MB"), mb < 16.0);
}
