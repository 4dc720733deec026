mod commands;
mod prompts;
mod settings;

use huahua_e2e::harness::{Client, Daemon, Http, Reply};
use serde_json::{Value, json};

/// A daemon and a client with every pack. A call that asks comes back at once as pending.
pub(crate) fn impatient() -> (Daemon, Http) {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "timeout", "pending", "0.001"]);
    daemon.owner(&["policy", "timeout", "approval", "0"]);
    let client = daemon.client("agent", "all");
    (daemon, client)
}

pub(crate) fn run(client: &Http, command: &str) -> Reply {
    client.call("run_shell", json!({ "command": command }))
}

/// `subject` is `--path` or `--command`.
pub(crate) fn add_rule(daemon: &Daemon, action: &str, subject: &str, text: &str) -> Value {
    daemon.owner(&["policy", "rule", "add", subject, text, "--action", action])
}

fn prompts(daemon: &Daemon) -> usize {
    daemon.owner(&["approvals"]).as_array().unwrap().len()
}

fn explain(daemon: &Daemon, case: &[&str]) -> Value {
    daemon.owner(&[&["policy", "explain"], case].concat())
}

/// What an owner's command that must fail prints.
pub(crate) fn refusal(daemon: &Daemon, arguments: &[&str]) -> String {
    let output = daemon.try_owner(arguments);
    assert!(!output.status.success(), "{arguments:?} succeeded");
    String::from_utf8(output.stderr).unwrap()
}
