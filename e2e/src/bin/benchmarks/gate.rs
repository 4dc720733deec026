//! What the gate and the journal cost: Stop during a long write, and a read beside another build.

use std::path::PathBuf;
use std::process::Command;

use huahua_e2e::harness::{Client, Computer, Daemon, wait_until};
use serde_json::json;

use crate::measure::{elapsed_ms, median, median_ms, row};
use crate::memory;

const IMPORT_BYTES: usize = 100_000_000;
const STOPS: usize = 3;
const TURNS: usize = 5;

pub(crate) fn run() {
    stop_during_an_import();
    match std::env::var_os("HUAHUA_BASELINE") {
        Some(folder) => beside_another_build(folder.into()),
        None => eprintln!("Skipped the comparison with another build: HUAHUA_BASELINE is not set."),
    }
}

fn stop_during_an_import() {
    let mut graph = String::new();
    for index in 0.. {
        graph += &memory::lines(index);
        if graph.len() >= IMPORT_BYTES {
            break;
        }
    }
    // Stop rolls the import back, so each one needs an import of its own.
    let stop = |_| {
        let daemon = Daemon::start();
        std::fs::write(daemon.root().join("memory.jsonl"), &graph).expect("a graph file");
        let agent = daemon.client("Importer", "memory,file.read");
        let log = daemon.state_dir().join("huahua.db-wal");
        std::thread::scope(|scope| {
            let import =
                scope.spawn(|| agent.call("memory_import", json!({ "path": "memory.jsonl" })));
            let is_writing = || log.metadata().is_ok_and(|file| file.len() > 20_000_000);
            wait_until("the import to be writing", is_writing);
            let time = elapsed_ms(|| drop(daemon.owner(&["stop"])));
            assert_eq!(import.join().expect("a reply").code(), "STOPPED_BY_OWNER");
            time
        })
    };
    let times = Vec::from_iter((0..STOPS).map(stop));
    let worst = times.iter().copied().fold(0.0, f64::max);
    row(
        "`huahua-daemon stop`, with its own start, during a 100 MB memory import",
        &format!("{:.0} ms", median(times)),
        "",
        "50 ms",
        &format!("{worst:.0} ms at worst of {STOPS}"),
        worst <= 50.0,
    );
}

/// The two builds take turns. Each is measured by a process of its own, since the environment
/// chooses the binaries.
fn beside_another_build(folder: PathBuf) {
    let sample = |is_baseline: bool| -> f64 {
        let mut probe = Command::new(std::env::current_exe().expect("this program has a path"));
        if is_baseline {
            probe.env("HUAHUA_DAEMON_BIN", folder.join("huahua-daemon"));
            probe.env("HUAHUA_HOST_BIN", folder.join("huahua-host"));
        }
        let output = probe.arg("--probe").output().expect("this program runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).expect("a time")
    };
    let (ours, theirs) = (0..TURNS).map(|_| (sample(false), sample(true))).unzip();
    let (ours, theirs) = (median(ours), median(theirs));
    row(
        "A small `read_file` through the host and TLS",
        &format!("{ours:.2} ms"),
        &format!("the baseline {theirs:.2} ms"),
        "within 1.1 times",
        &format!("{:.2} times", ours / theirs),
        ours <= 1.1 * theirs,
    );
}

/// Prints the milliseconds of a small read through the host.
pub(crate) fn probe() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let note = "A line of a small note.\n".repeat(40);
    std::fs::write(daemon.root().join("note.txt"), note).expect("a file");
    let host = computer.pair(&daemon, &daemon.card(&["--packs", "file.read"]));
    let read = || drop(host.call("read_file", json!({ "path": "note.txt" })).ok());
    println!("{}", median_ms(1000, read));
}
