//! What passes between the client and the phone besides requests and replies.

use std::path::Path;

use huahua_e2e::harness::{
    Agent, Client, Computer, Daemon, Driver, Rig, Stdio, wait_for, wait_until,
};
use huahua_e2e::phone::{CLOCK, Fault};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::relay_to;

fn with_shell(daemon: &Daemon, computer: &Computer) -> (String, Stdio) {
    daemon.owner(&["policy", "preset", "allow"]);
    let card = daemon.card(&["--packs", "shell"]);
    let host = computer.pair(daemon, &card);
    (card, host)
}

fn endless() -> Value {
    json!({ "command": "echo $$ > pid; echo under way; exec sleep 600", "timeoutMs": 0 })
}

#[test]
fn progress_comes_through_and_cancelling_ends_the_command() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let (_, host) = with_shell(&daemon, &computer);
    let call =
        json!({ "name": "run_shell", "arguments": endless(), "_meta": { "progressToken": "p" } });
    let id = host.begin("tools/call", call);
    let progress = wait_for("progress", || {
        let mut all = host.notifications("notifications/progress").into_iter();
        all.find(|progress| progress["message"].as_str().unwrap().contains("under way"))
    });
    assert_eq!(progress["progressToken"], "p");

    let pid = std::fs::read_to_string(daemon.root().join("pid")).unwrap();
    let process = Path::new("/proc").join(pid.trim());
    assert!(process.exists());
    host.notify("notifications/cancelled", json!({ "requestId": id }));
    wait_until("the command's end", || !process.exists());
}

#[test]
fn a_silent_call_ends_at_its_deadline() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let (card, _) = with_shell(&daemon, &computer);
    let host = computer.host(&["connect", &card, "--call-timeout", "1"]);
    host.wait_connected();
    // A prompt that nobody answers keeps the phone silent.
    daemon.owner(&["policy", "preset", "ask"]);
    let reply = host.call("run_shell", endless());
    assert_eq!(reply.code(), "OUTCOME_UNKNOWN");
    assert!(reply.text().contains("silent for 1 s"), "{}", reply.text());
}

#[test]
fn a_tap_whose_answer_is_lost_is_unknown_and_not_sent_again() {
    let mut rig = Rig::start(Driver::Commands);
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Take a lap");
    agent.launch(CLOCK).ok();
    rig.phone.set(Fault::InputAnswerLost, true);
    let tap = json!({ "ref": agent.find("Lap"), "observation_id": agent.observation_id, "step_summary": "Lap" });
    let id = host.begin_call("device_tap_element", tap);
    wait_until("the tap", || rig.phone.state().apps.laps == 1);
    rig.daemon.restart(Signal::KILL, rig.daemon.port());

    let reply = host.reply(id).json();
    assert_eq!(
        (&reply["outcome"], &reply["next_action"]),
        (&json!("unknown"), &json!("device_observe"))
    );
    host.wait_connected();
    assert_eq!(rig.phone.state().apps.laps, 1);
}

#[test]
fn a_read_whose_answer_is_lost_is_asked_again() {
    let rig = Rig::start(Driver::Bridge);
    let relay = relay_to(&rig.daemon);
    let host = rig.computer.pair_with(
        &rig.daemon,
        &rig.daemon.card(&[]),
        &["--endpoint", &relay.endpoint],
    );
    relay.cut_after(Some(400));
    assert!(host.call("device_observe", json!({})).ok().rows().contains("Settings"));
    let session = host.call("device_session", json!({})).json();
    assert_eq!(session["endpoint"], format!("https://{}", relay.endpoint));
}

#[test]
fn what_the_owner_does_arrives_as_log_messages() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    Agent::start(&host, "Wait");
    rig.daemon.owner(&["pause"]);
    let message = wait_for("a message", || host.notifications("notifications/message").pop());
    assert_eq!(message["data"]["type"], "control_paused");
    assert_eq!(message["data"]["device_id"], rig.daemon.device_id());

    let waiting = host.begin("tools/call", json!({ "name": "device_wait_ready" }));
    rig.daemon.owner(&["resume"]);
    host.reply(waiting).ok();
}

#[test]
fn observations_can_be_json() {
    let rig = Rig::start(Driver::Bridge);
    let host =
        rig.computer.pair_with(&rig.daemon, &rig.daemon.card(&[]), &["--observations", "json"]);
    assert!(host.call("device_observe", json!({})).ok().text().contains("\"semantic_snapshot\""));
}

#[test]
fn the_tools_are_the_same_before_and_after_the_phone_answers() {
    let (mut daemon, computer) = (Daemon::start(), Computer::default());
    let card = daemon.card(&["--packs", "all"]);
    let host = computer.host(&["connect", &card]);
    let tools = |host: &Stdio| host.request("tools/list", json!({}))["result"]["tools"].take();
    let before = tools(&host);
    daemon.answer(&["approve"]);
    host.wait_connected();
    assert_eq!(tools(&host), before);

    let id = daemon.owner(&["clients"])[0]["id"].as_str().unwrap().to_owned();
    daemon.owner(&["clients", "packs", &id, "device,memory"]);
    wait_until("the notice", || !host.notifications("notifications/tools/list_changed").is_empty());
    assert_ne!(tools(&host), before);
    daemon.process.end(Signal::KILL);
    assert_eq!(tools(&computer.host(&["connect", &card])), tools(&host));
}
