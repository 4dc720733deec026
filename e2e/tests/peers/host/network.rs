//! A phone that moves, drops off and is imitated. How fast the host recovers is a benchmark.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::Command;

use huahua_e2e::harness::{
    Client, Driver, Lan, Process, Relay, Rig, Station, Stdio, repository, skip, tool_cache,
    wait_for, wait_until,
};
use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;
use tempfile::TempDir;

/// A phone at 10.77.0.2, and the computer that this thread is.
struct Home {
    lan: Lan,
    phone: Station,
    rig: Rig,
}

impl Home {
    fn start() -> Option<Self> {
        let Some(lan) = Lan::start() else {
            skip("run as root, to make network namespaces");
            return None;
        };
        let phone = lan.join(2);
        let rig = phone.run(|| Rig::start_with(Driver::Bridge, &["--bind", "0.0.0.0"]));
        Some(Self { lan, phone, rig })
    }

    fn card(&self) -> String {
        self.phone.run(|| self.rig.daemon.card(&["--packs", "shell"]))
    }

    fn pair(&self, arguments: &[&str]) -> Stdio {
        let host = self.rig.computer.host(&[&["connect"], arguments].concat());
        self.phone.run(|| self.rig.daemon.answer(&["approve"]));
        host.wait_connected();
        host
    }

    fn address(&self, number: u8) -> String {
        format!("10.77.0.{number}:{}", self.rig.daemon.port())
    }

    /// Watches the log, so that no call of ours prompts the host to look.
    fn wait_at(&self, host: &Stdio, number: u8) {
        let endpoint = format!("https://{}", self.address(number));
        wait_until(&endpoint, || host.process.stderr().contains(&format!("at {endpoint},")));
        wait_until("an answer from there", || {
            host.call("device_session", json!({})).json()["endpoint"] == endpoint
        });
    }
}

fn wait_reconnecting(host: &Stdio) {
    wait_until("reconnecting", || {
        host.call("device_status", json!({})).json()["state"] == "reconnecting"
    });
}

fn python(script: &str) -> Command {
    let mut python = Command::new(tool_cache().join("zeroconf/bin/python"));
    python.arg(repository().join("e2e/tests/peers/host").join(script));
    python
}

#[test]
fn the_host_and_zeroconf_follow_the_phone_to_a_new_address() {
    let Some(home) = Home::start() else { return };
    let card = home.card();
    let (host, browser) = (home.pair(&[&card]), Process::spawn(&mut python("browse.py")));
    let is_seen_at = |number| {
        let line = format!("{} at {}", home.rig.daemon.device_id(), home.address(number));
        wait_until(&line, || browser.stderr().contains(&line));
    };
    is_seen_at(2);
    home.phone.move_to(3);
    home.wait_at(&host, 3);
    is_seen_at(3);

    // The card in a client's config still names the old address.
    home.wait_at(&home.rig.computer.host(&["connect", &card]), 3);
}

#[test]
fn a_cut_link_heals_whether_or_not_anyone_was_told() {
    let Some(home) = Home::start() else { return };
    let host = home.pair(&[&home.card()]);
    let cuts: [&dyn Fn(bool); 2] =
        [&|cut| home.phone.set_link(!cut), &|cut| home.phone.set_deaf(cut)];
    for cut in cuts {
        cut(true);
        wait_reconnecting(&host);
        assert_eq!(host.call("device_observe", json!({})).code(), "PHONE_UNREACHABLE");
        let waiting = host.begin("tools/call", json!({ "name": "device_wait_ready" }));
        cut(false);
        assert_eq!(host.response(waiting)["result"]["isError"], false);
        wait_until("an observation", || !host.call("device_observe", json!({})).is_error());
    }
}

#[test]
fn a_phone_that_is_away_at_the_start_is_found_when_it_comes_home() {
    let Some(home) = Home::start() else { return };
    drop(home.pair(&[&home.card()]));
    home.phone.set_link(false);
    let host = home.rig.computer.host(&["serve", "--device", home.rig.daemon.device_id()]);
    assert!(host.tool_names().contains(&"run_shell".into()));
    wait_reconnecting(&host);
    home.phone.move_to(4);
    home.phone.set_link(true);
    home.wait_at(&host, 4);
}

#[test]
fn queries_for_a_phone_that_is_away_come_ever_more_rarely() {
    let Some(home) = Home::start() else { return };
    drop(home.pair(&[&home.card()]));
    home.phone.set_link(false);
    let listener = home.lan.join(9).run(|| Process::spawn(&mut python("queries.py")));
    wait_until("the listener", || listener.stderr().contains("listening"));
    let _host = home.rig.computer.host(&["serve", "--device", home.rig.daemon.device_id()]);
    let seconds = wait_for("six queries", || {
        let times: Vec<f64> = listener.stderr().lines().flat_map(str::parse).collect();
        Some(times.get(5)? - times[0])
    });
    // Intervals of 1, 2, 4, 8 and 16 s. A busy machine only makes them longer.
    assert!(seconds > 25.0, "{}", listener.stderr());
}

#[test]
fn an_impostor_with_the_same_id_hears_nothing_and_hides_nothing() {
    let Some(home) = Home::start() else { return };
    let (card, folder) = (home.card(), TempDir::new().unwrap());
    // It takes over the address on a card that is still unspent.
    home.phone.set_link(false);
    home.phone.move_to(3);
    let (station, port) = (home.lan.join(9), home.rig.daemon.port().to_string());
    station.move_to(2);
    let mut impostor = python("impostor.py");
    impostor.args([home.rig.daemon.device_id(), "10.77.0.2", &port]).current_dir(&folder);
    let impostor = station.run(|| Process::spawn(&mut impostor));
    let is_unmasked_by = |host: &Stdio| {
        wait_until("the mismatch", || {
            host.call("device_status", json!({})).code() == "DEVICE_KEY_MISMATCH"
        });
    };

    let pairing = home.rig.computer.host(&["connect", &card]);
    is_unmasked_by(&pairing);
    home.phone.set_link(true);
    home.phone.run(|| home.rig.daemon.answer(&["approve"]));
    home.wait_at(&pairing, 3);

    // This one has only mDNS to go by.
    home.phone.set_link(false);
    let paired = home.rig.computer.host(&["serve", "--device", home.rig.daemon.device_id()]);
    is_unmasked_by(&paired);
    home.phone.move_to(4);
    home.phone.set_link(true);
    home.wait_at(&paired, 4);

    let heard = impostor.stderr();
    assert!(heard.contains("turned down") && !heard.contains("TRUSTED"), "{heard}");
}

/// The action is a command, since the phone itself would refuse a repeated tap as stale.
#[test]
fn of_200_actions_with_cuts_at_random_points_none_runs_twice() {
    let Some(home) = Home::start() else { return };
    home.phone.run(|| home.rig.daemon.owner(&["policy", "preset", "allow"]));
    let relay = Relay::to(home.address(2).parse::<SocketAddr>().unwrap());
    let host = home.pair(&[&home.card(), "--endpoint", &relay.endpoint]);
    let plans = proptest::collection::vec((any::<bool>(), 0..900_usize), 200);
    let plans = plans.new_tree(&mut TestRunner::deterministic()).unwrap().current();

    let mut codes = Vec::new();
    for (number, (is_cut, at_byte)) in plans.into_iter().enumerate() {
        // The status call leaves an open connection, so that the cut is not in a handshake.
        host.wait_connected();
        relay.cut_after(is_cut.then_some(at_byte));
        let arguments = json!({ "command": format!("echo {number} >> ran") });
        let call = host.begin_call("run_shell", arguments);
        if number % 50 == 25 {
            home.phone.set_link(false);
            home.phone.set_link(true);
        }
        codes.push(host.reply(call).code());
        relay.cut_after(None);
    }

    let mut runs = HashMap::<usize, usize>::new();
    for line in std::fs::read_to_string(home.rig.daemon.root().join("ran")).unwrap().lines() {
        *runs.entry(line.parse().unwrap()).or_default() += 1;
    }
    let outcomes: Vec<_> = (codes.iter().enumerate())
        .map(|(number, code)| (code.as_str(), runs.get(&number).copied().unwrap_or(0)))
        .collect();
    let honest =
        [("", 1), ("OUTCOME_UNKNOWN", 0), ("OUTCOME_UNKNOWN", 1), ("PHONE_UNREACHABLE", 0)];
    assert!(outcomes.iter().all(|outcome| honest.contains(outcome)), "{outcomes:?}");
    // Cuts fell both before and after a command ran.
    assert!(honest[..3].iter().all(|kind| outcomes.contains(kind)), "{outcomes:?}");
}

#[test]
fn a_stranger_has_only_a_share_of_the_connections() {
    let Some(home) = Home::start() else { return };
    let connect = |_| TcpStream::connect(home.address(2)).unwrap();
    let mut held: Vec<_> = home.lan.join(9).run(|| (0..65).map(connect).collect());
    let is_served = |socket: &mut TcpStream| {
        let request = format!("GET /health HTTP/1.1\r\nHost: {}\r\n\r\n", home.address(2));
        socket.write_all(request.as_bytes()).and_then(|()| socket.read_exact(&mut [0])).is_ok()
    };
    assert!(is_served(&mut held[63]) && !is_served(&mut held[64]));
    home.pair(&[&home.card()]).call("device_observe", json!({})).ok();
}
