mod answers;
mod commands;
mod holding;
mod journal;
mod language;
mod prompts;
mod rules;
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

fn write(client: &Http, path: &str) -> Reply {
    client.call("write_file", json!({ "path": path, "content": "new" }))
}

fn put(daemon: &Daemon, path: &str) {
    let path = daemon.root().join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, "old").unwrap();
}

/// For an impatient daemon: makes a call that asks, answers, and makes it again. Returns the prompt.
#[track_caller]
fn approved(daemon: &Daemon, how: &[&str], call: impl Fn() -> Reply) -> Value {
    assert_eq!(call().code(), "APPROVAL_PENDING");
    let prompt = daemon.answer(&[&["approve"], how].concat());
    call().ok();
    prompt
}

/// For an impatient daemon: the call must ask, and is refused.
#[track_caller]
fn assert_asks(daemon: &Daemon, reply: Reply) {
    assert_eq!(reply.code(), "APPROVAL_PENDING", "{}", reply.text());
    daemon.answer(&["deny"]);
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
