//! Packs, profiles and statistics.

mod agents;
mod grants;
mod profiles;
mod statistics;

use huahua_e2e::harness::{Client, Daemon};

fn lists(client: &impl Client, tool: &str) -> bool {
    client.tool_names().iter().any(|name| name == tool)
}

/// What a command that must fail says.
#[track_caller]
fn refusal(daemon: &Daemon, arguments: &[&str]) -> String {
    let output = daemon.try_owner(arguments);
    assert!(!output.status.success(), "{arguments:?} worked");
    String::from_utf8_lossy(&output.stderr).into()
}

/// Agents have the pack tools, and nothing asks.
fn with_agent_control() -> Daemon {
    let daemon = Daemon::start();
    daemon.owner(&["packs", "settings", "--agent-control", "on"]);
    daemon.owner(&["policy", "preset", "allow"]);
    daemon
}
