//! The owner's commands, when the daemon is frozen and when text would steer a terminal.

use huahua_e2e::harness::Daemon;
use rustix::process::{Pid, Signal, kill_process};

#[test]
fn a_frozen_daemon_is_reported() {
    let daemon = Daemon::start();
    kill_process(Pid::from_child(&daemon.process.child), Signal::STOP).unwrap();
    let output = daemon.try_owner(&["clients"]);
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && said.starts_with("Waiting") && said.contains("frozen"),
        "{said}"
    );
}

#[test]
fn json_escapes_control_and_direction_characters_and_keeps_its_value() {
    let daemon = Daemon::start();
    let text = "a\u{9b}2J\u{7f}\u{202e}\u{200f}花";
    daemon.owner(&["packs", "set", "mine", "--tools", "get_token", "--description", text]);
    let printed = String::from_utf8(daemon.try_owner(&["--json", "packs"]).stdout).unwrap();
    assert!(printed.contains(r"a\u009b2J\u007f\u202e\u200f花"), "{printed}");
    assert!(daemon.owner(&["packs"]).to_string().contains(text));
}
