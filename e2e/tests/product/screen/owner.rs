use huahua_e2e::harness::{Agent, Client, Driver, Rig, Stdio, wait_until};
use huahua_e2e::phone::{CLOCK, Fault, SIGN_IN};
use serde_json::{Value, json};

use super::{in_app, pair_for_all};

huahua_e2e::on_both_drivers!(
    stop_ends_the_task_and_the_next_one_asks,
    pause_holds_the_agent_until_resume,
    a_password_is_neither_shown_nor_typed,
    a_locked_phone_is_handed_over,
    no_input_runs_while_a_prompt_is_up,
);

fn stop_ends_the_task_and_the_next_one_asks(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.daemon.owner(&["stop"]);
    let refusal = agent.tap("Lap");
    assert!(refusal.is_error());
    assert_eq!(
        (&refusal.json()["outcome"], &refusal.json()["terminal"]),
        (&json!("stopped"), &json!(true))
    );
    assert_eq!(agent.observe().code(), "STOPPED_BY_OWNER");
    assert_eq!(rig.daemon.owner(&["tasks"])[0]["state"], "stopped");

    let (mut agent, prompt) =
        rig.daemon.answering(&["approve"], || Agent::start(&host, "Once more"));
    assert!(prompt["summary"].as_str().unwrap().contains("Once more"));
    agent.tap("Lap").ok();
    assert_eq!(rig.phone.state().apps.laps, 1);
}

fn pause_holds_the_agent_until_resume(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.daemon.owner(&["pause"]);
    let refusal = agent.tap("Lap").json();
    assert_eq!(
        (&refusal["outcome"], &refusal["control_events"][0]["type"]),
        (&json!("paused"), &json!("control_paused"))
    );
    rig.daemon.owner(&["resume"]);
    host.call("device_wait_ready", json!({})).ok();
    assert_eq!(agent.tap("Lap").code(), "STALE_OBSERVATION");
    agent.tap("Lap").ok();
    assert_eq!(rig.phone.state().apps.laps, 1);
}

fn a_password_is_neither_shown_nor_typed(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    rig.phone.state().apps.fields.insert("Password", "hunter2".into());
    let mut agent = in_app(&host, SIGN_IN);
    assert!(!agent.tap("Password").ok().text().contains("hunter2"));
    let refusal = agent.type_text("swordfish").json();
    assert_eq!(
        (&refusal["outcome"], &refusal["next_action"]),
        (&json!("handoff_required"), &json!("human_handoff"))
    );
    assert_eq!(rig.phone.state().apps.fields["Password"], "hunter2");
}

fn a_locked_phone_is_handed_over(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Go");
    rig.phone.set(Fault::Locked, true);
    assert_eq!(agent.launch(CLOCK).code(), "HANDOFF_REQUIRED");
    let seen = agent.call("device_observe_visual", json!({}));
    assert_eq!((seen.code().as_str(), seen.rows(), seen.image()), ("HANDOFF_REQUIRED", "", None));
    assert!(rig.phone.state().inputs.is_empty());
}

fn no_input_runs_while_a_prompt_is_up(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    let stranger = huahua_e2e::harness::Computer::default();
    let _asking = stranger.host(&["connect", &rig.daemon.card(&[])]);
    rig.daemon.prompt();
    assert_eq!(agent.tap("Lap").code(), "PROMPT_SHOWING");
    rig.daemon.answer(&["deny"]);
    agent.tap("Lap").ok();
    assert_eq!(rig.phone.state().apps.laps, 1);
}

#[test]
fn a_token_client_asks_once_for_each_task() {
    let rig = Rig::start(Driver::Bridge);
    let client = rig.daemon.client("Cursor", "device");
    let (mut agent, prompt) =
        rig.daemon.answering(&["approve"], || Agent::start(&client, "Time a lap"));
    assert_eq!((&prompt["kind"], &prompt["client"]), (&json!("screen"), &json!("Cursor")));
    agent.tap("Clock").ok();
    agent.tap("Lap").ok();
    agent.call("device_task_complete", json!({ "summary": "Done" })).ok();
    assert_eq!(rig.daemon.answering(&["deny"], || agent.observe()).0.code(), "DENIED_BY_OWNER");

    rig.daemon.answering(&["approve", "--always"], || Agent::start(&client, "Again"));
    Agent::start(&client, "And again, without a prompt");
}

#[test]
fn a_stop_also_holds_for_a_client_that_was_waiting_out_a_pause() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    rig.daemon.owner(&["pause"]);
    assert_eq!(host.call("device_observe", json!({})).code(), "PAUSED_BY_OWNER");
    rig.daemon.owner(&["stop"]);
    assert_eq!(host.call("device_observe", json!({})).code(), "STOPPED_BY_OWNER");
}

/// Starts a call, and waits until the daemon has it.
fn send(rig: &Rig, host: &Stdio, tool: &str, arguments: Value) -> u64 {
    let requests = || rig.daemon.owner(&["stats"])["requests"].as_u64();
    let before = requests();
    let id = host.begin_call(tool, arguments);
    wait_until("the call to arrive", || requests() > before);
    id
}

#[test]
fn a_queued_action_is_refused_though_the_call_ahead_took_the_owners_words() {
    for owner_speaks_first in [true, false] {
        let rig = Rig::start(Driver::Bridge);
        let host = pair_for_all(&rig);
        in_app(&host, CLOCK);
        let steer = || rig.daemon.owner(&["steer", "No more laps"]);

        let frozen = rig.phone.state();
        let look = send(&rig, &host, "device_observe", json!({}));
        owner_speaks_first.then(steer);
        let tap = send(&rig, &host, "ui_tap", json!({ "text": "Lap" }));
        (!owner_speaks_first).then(steer);
        drop(frozen);

        let [look, tap] = [look, tap].map(|id| host.reply(id));
        assert_eq!(look.json()["control_events"][0]["text"], "No more laps");
        assert_eq!(tap.code(), "STALE_OBSERVATION");
        assert_eq!(rig.phone.state().apps.laps, 0);
    }
}

#[test]
fn an_approval_from_before_a_stop_does_not_lift_it() {
    let rig = Rig::start(Driver::Bridge);
    let (host, client) = (rig.pair(), rig.daemon.client("Cursor", "device"));
    rig.daemon.answering(&["approve"], || Agent::start(&client, "The first task"));

    let frozen = rig.phone.state();
    send(&rig, &host, "device_observe", json!({}));
    std::thread::scope(|scope| {
        let command = json!({ "original_user_command": "The next task" });
        let queued = scope.spawn(|| client.call("device_task_start", command));
        rig.daemon.answer(&["approve"]);
        rig.daemon.owner(&["stop"]);
        drop(frozen);
        assert_eq!(queued.join().unwrap().code(), "STOPPED_BY_OWNER");
    });
}
