//! The phone's clock is set while the daemon runs. libfaketime moves only the time of day.

use huahua_e2e::harness::{Client, Computer, Daemon, isolate_network, wait_until};
use serde_json::json;

#[test]
fn a_clock_that_jumps_costs_no_pairing_and_no_write() {
    isolate_network();
    let folder = tempfile::tempdir().unwrap();
    let clock = folder.path().join("clock");
    let set_clock = |offset: &str| {
        std::fs::write(folder.path().join("next"), offset).unwrap();
        std::fs::rename(folder.path().join("next"), &clock).unwrap();
    };
    set_clock("+0");
    let library =
        format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    let environment = [
        ("LD_PRELOAD", library.as_str()),
        ("FAKETIME_TIMESTAMP_FILE", clock.to_str().unwrap()),
        ("FAKETIME_NO_CACHE", "1"),
        ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
    ];
    let (daemon, computer) = (Daemon::start_in(&environment), Computer::default());
    let host = computer.pair(&daemon, &daemon.card(&["--packs", "memory"]));

    for (offset, days) in [("+400d", 400), ("-4000d", -4000), ("+0", 0)] {
        set_clock(offset);
        wait_until("the session", || !host.call("memory_stats", json!({})).is_error());
        host.call("create_entities", json!({ "entities": [{ "name": offset }] })).ok();
        let logged =
            daemon.owner(&["log", "--name", "create_entities", "--limit", "1"])[0]["at_ms"]
                .as_i64()
                .unwrap();
        assert_eq!(
            ((logged - huahua_protocol::now_ms()) as f64 / 86_400_000.0).round() as i64,
            days,
            "the clock moved"
        );
    }
    assert_eq!(host.call("memory_stats", json!({})).json()["entities"], 3);
}
