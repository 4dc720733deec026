//! Stop, Pause and steering, in every pack.

use std::thread;

use huahua_e2e::harness::{Agent, Client, Daemon, Driver, Http, Rig, wait_for, wait_until};
use huahua_e2e::phone::CLOCK;
use rustix::process::Signal;
use serde_json::json;

use super::{refusal, run, write};

/// Starts a child that outlasts any test, writes that child's id, and waits for it.
const LINGERS: &str = "sleep 600 & echo $! > pid.new; mv pid.new pid; wait";

fn allowing() -> (Daemon, Http) {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let client = daemon.client("agent", "file.read,file.write,shell");
    (daemon, client)
}

/// The letter by which Linux gives the state of the child of [`LINGERS`]; `Z` once it has gone.
fn child_state(daemon: &Daemon) -> char {
    let id = wait_for("the command", || std::fs::read_to_string(daemon.root().join("pid")).ok());
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", id.trim())).unwrap_or_default();
    stat.rsplit_once(") ").and_then(|(_, rest)| rest.chars().next()).unwrap_or('Z')
}

#[test]
fn stop_kills_a_command_and_holds_every_pack_across_a_restart() {
    let (mut daemon, client) = allowing();
    thread::scope(|scope| {
        let call = scope.spawn(|| run(&client, LINGERS));
        assert_ne!(child_state(&daemon), 'Z');
        daemon.owner(&["stop"]);
        assert_eq!(call.join().unwrap().code(), "STOPPED_BY_OWNER");
    });
    wait_until("the child to end", || child_state(&daemon) == 'Z');
    daemon.restart(Signal::KILL, daemon.port());
    let client = Http::new(client.id, daemon.url(), client.token);
    assert_eq!(write(&client, "a.txt").code(), "STOPPED_BY_OWNER");
    assert_eq!(daemon.answering(&["deny"], || write(&client, "a.txt")).0.code(), "DENIED_BY_OWNER");
    assert_eq!(write(&client, "a.txt").code(), "STOPPED_BY_OWNER");
    assert!(!daemon.root().join("a.txt").exists());
    daemon.answering(&["approve"], || write(&client, "a.txt")).0.ok();
    write(&client, "b.txt").ok();
}

#[test]
fn pause_suspends_a_command_and_holds_every_pack_across_a_restart() {
    let (mut daemon, client) = allowing();
    thread::scope(|scope| {
        scope.spawn(|| run(&client, LINGERS));
        child_state(&daemon);
        daemon.owner(&["pause"]);
        wait_until("the child to be suspended", || child_state(&daemon) == 'T');
        assert_eq!(write(&client, "a.txt").code(), "PAUSED_BY_OWNER");
        daemon.owner(&["resume"]);
        wait_until("the child to go on", || child_state(&daemon) == 'S');
        daemon.owner(&["clients", "revoke", &client.id]);
    });
    daemon.owner(&["pause"]);
    daemon.restart(Signal::KILL, 0);
    let client = daemon.client("later", "file.write");
    assert_eq!(write(&client, "a.txt").code(), "PAUSED_BY_OWNER");
    let upload =
        huahua_e2e::harness::http_client().put(format!("{}/upload?path=a.txt", daemon.url()));
    assert_eq!(upload.bearer_auth(&client.token).body("x").send().unwrap().status(), 403);
    assert!(!daemon.root().join("a.txt").exists());
    daemon.owner(&["resume"]);
    write(&client, "a.txt").ok();
}

#[test]
fn a_command_dies_with_the_daemon_and_leaves_a_row() {
    let (mut daemon, client) = allowing();
    let call = json!({ "tool": "run_shell", "arguments": { "command": LINGERS } });
    let request = huahua_e2e::harness::http_client().post(format!("{}/api/call", daemon.url()));
    let request = request.bearer_auth(&client.token).json(&call);
    thread::scope(|scope| {
        scope.spawn(|| request.send());
        assert_ne!(child_state(&daemon), 'Z');
        daemon.process.end(Signal::KILL);
    });
    wait_until("the child to end", || child_state(&daemon) == 'Z');
    daemon.restart(Signal::KILL, 0);
    assert_eq!(daemon.owner(&["log", "--name", "run_shell"])[0]["outcome"], "INTERRUPTED");
    assert_eq!(daemon.owner(&["tasks"])[0]["state"], "ended");
}

#[test]
fn a_call_in_flight_at_a_stop_shows_nothing_of_the_screen() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    Agent::start(&host, "Look").launch(CLOCK).ok();
    let requests = || rig.daemon.owner(&["stats"])["requests"].as_u64();
    let (frozen, before) = (rig.phone.state(), requests());
    let look = host.begin_call("device_observe", json!({}));
    wait_until("the call to arrive", || requests() > before);
    rig.daemon.owner(&["stop"]);
    drop(frozen);
    let reply = host.reply(look);
    assert_eq!((reply.code().as_str(), reply.rows()), ("STOPPED_BY_OWNER", ""));
}

#[test]
fn steering_reaches_one_task_before_it_changes_anything_more() {
    let (daemon, first) = allowing();
    assert!(refusal(&daemon, &["steer", "Anyone?"]).contains("nobody got"));
    let second = daemon.client("second", "file.write");
    [&first, &second].into_iter().for_each(|client| drop(write(client, "a.txt").ok()));
    assert!(refusal(&daemon, &["steer", "Which?"]).contains("--task"));

    let id = daemon.owner(&["tasks"])[1]["id"].to_string();
    daemon.owner(&["steer", "--task", &id, "Leave b.txt alone"]);
    assert!(!write(&second, "c.txt").ok().text().contains("Leave"));
    let reply = write(&first, "b.txt");
    assert!(reply.code() == "NEW_INSTRUCTION" && reply.text().contains("Leave b.txt alone"));
    assert!(!daemon.root().join("b.txt").exists());
    daemon.owner(&["steer", "--task", &id, "Read on"]);
    assert!(first.call("list_dir", json!({})).ok().text().contains("Read on"));
}

#[test]
fn a_task_ends_when_its_host_goes_and_a_live_one_is_never_hidden() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    Agent::start(&host, "The long one");
    let other = rig.daemon.client("other", "file.read,device");
    for _ in 0..3 {
        other.call("list_dir", json!({})).ok();
        other.call("device_task_complete", json!({ "summary": "Done" })).ok();
    }
    assert_eq!(rig.daemon.owner(&["tasks", "--limit", "1"])[1]["command"], "The long one");
    drop(host);
    wait_until("the task to end", || rig.daemon.owner(&["tasks", "1"])["state"] == "abandoned");
}
