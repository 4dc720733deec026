use huahua_e2e::harness::{Agent, Client, Driver, recorded_screens};
use huahua_e2e::phone::{CHAT, Chat, FORM, Form, NOTES, ORDERS, Replay};
use serde_json::json;

use super::cafe::{Cafe, Stage};
use super::saving::{note, saving};
use super::{arguments, cafe, order, reset, rig, rig_with_routine};

const MOCHA: [&str; 3] = ["Mocha", "Small", "Bob"];

huahua_e2e::on_both_drivers!(
    a_routine_runs_again_from_the_page_that_it_ended_on,
    a_step_that_pays_asks_and_a_no_pays_nothing,
);

fn a_routine_runs_again_from_the_page_that_it_ended_on(driver: Driver) {
    let (rig, client) = rig_with_routine(driver);
    let reply = order(&client, MOCHA, None).ok();
    assert!(
        reply.json()["steps_done"] == 9 && reply.rows().contains("on its way"),
        "{}",
        reply.text()
    );
    order(&client, ["espresso", "Medium", "Cy"], None).ok();
    assert_eq!(cafe(&rig).orders, ["Small oat Mocha for Bob", "Medium oat Espresso for Cy"]);
}

fn a_step_that_pays_asks_and_a_no_pays_nothing(driver: Driver) {
    let (rig, client) = rig_with_routine(driver);
    rig.daemon.owner(&["policy", "set", "ui.pay", "ask"]);
    let (reply, prompt) = rig.daemon.answering(&["deny"], || order(&client, MOCHA, None));
    assert!(prompt["summary"].as_str().unwrap().contains("Pay $4.50"), "{prompt}");
    assert_eq!(
        (reply.code().as_str(), &reply.json()["stopped_at_step"]),
        ("DENIED_BY_OWNER", &json!(9))
    );
    assert!(cafe(&rig).orders.is_empty());
    rig.daemon.answering(&["approve"], || order(&client, MOCHA, Some(9))).0.ok();
    assert_eq!(cafe(&rig).orders, ["Small oat Mocha for Bob"]);
}

#[test]
fn the_repeat_of_a_pending_call_does_no_step_twice() {
    let (rig, client) = rig_with_routine(Driver::Bridge);
    rig.daemon.owner(&["policy", "set", "ui.pay", "ask"]);
    rig.daemon.owner(&["policy", "timeout", "pending", "0.001"]);
    assert_eq!(order(&client, MOCHA, None).code(), "APPROVAL_PENDING");
    let inputs = rig.phone.state().inputs.len();
    for _ in 0..2 {
        client.call("device_observe", json!({})).ok();
        assert_eq!(order(&client, MOCHA, None).code(), "APPROVAL_PENDING");
    }
    rig.daemon.answer(&["approve"]);
    order(&client, MOCHA, None).ok();
    assert_eq!(rig.phone.state().inputs.len(), inputs + 1);
    assert_eq!(cafe(&rig).orders, ["Small oat Mocha for Bob"]);
}

#[test]
fn at_a_surprise_it_stops_shows_the_screen_and_goes_on() {
    let (rig, client) = rig_with_routine(Driver::Bridge);
    let mut changed = Cafe::new();
    changed.dialog_at = Some(Stage::Extras);
    reset(&rig, changed);
    let mut agent = Agent::start(&client, "A mocha");
    let stop =
        agent.call("device_run_routine", json!({ "name": "order", "arguments": arguments(MOCHA) }));
    assert_eq!((stop.code().as_str(), &stop.json()["stopped_at_step"]), ("NO_MATCH", &json!(8)));
    agent.tap("Not now").ok();
    order(&client, MOCHA, Some(8)).ok();
    assert_eq!(
        cafe(&rig).taps,
        ["Mocha", "Small", "Oat milk", "Next", "Not now", "Next", "Pay $4.50"]
    );
}

#[test]
fn wrong_arguments_touch_nothing() {
    let (rig, client) = rig_with_routine(Driver::Bridge);
    let run = |call| client.call("device_run_routine", call);
    assert_eq!(run(json!({ "name": "tea" })).code(), "NOT_FOUND");
    let refusals = [
        run(json!({ "name": "order" })),
        run(json!({ "name": "order", "arguments": [{ "name": "colour", "value": "red" }] })),
        order(&client, [" ", "Small", "Bob"], None),
        order(&client, ["{*}", "Small", "Bob"], None),
        order(&client, MOCHA, Some(0)),
        order(&client, MOCHA, Some(10)),
    ];
    for reply in refusals {
        assert_eq!(reply.code(), "INVALID_ARGUMENTS", "{}", reply.text());
    }
    assert!(rig.phone.state().inputs.is_empty());
}

#[test]
fn a_list_item_is_never_taken_for_another() {
    let (rig, client) = rig(Driver::Bridge);
    let mut agent = Agent::start(&client, "Cancel order 2");
    agent.launch(ORDERS).ok();
    let steps = json!([{ "action": "tap", "text": "Cancel", "beside": "Order 2" }]);
    agent.act("device_run_steps", json!({ "steps": steps })).ok();
    let parameters = json!([{ "name": "number", "example": "2" }]);
    agent
        .call(
            "device_save_routine",
            json!({ "name": "cancel", "description": "", "parameters": parameters }),
        )
        .ok();
    for number in ["137", "13"] {
        let arguments = json!([{ "name": "number", "value": number }]);
        agent.call("device_run_routine", json!({ "name": "cancel", "arguments": arguments })).ok();
    }
    let apps = rig.phone.state().apps.clone();
    assert_eq!((apps.cancelled_orders, apps.opened_orders), (vec![2, 137, 13], vec![]));
}

#[test]
fn a_draft_is_neither_replaced_nor_sent() {
    let (rig, client) = rig(Driver::Bridge);
    rig.daemon.owner(&["policy", "set", "ui.send", "allow"]);
    rig.phone.state().apps.install(CHAT, Chat::default());
    let mut agent = Agent::start(&client, "Greet Anna");
    agent.launch(CHAT).ok();
    agent
        .act(
            "device_input_text",
            json!({ "ref": agent.find("Message"), "text": "Hi", "submit": true }),
        )
        .ok();
    agent.call("device_save_routine", json!({ "name": "greet", "description": "" })).ok();
    agent.call("device_run_routine", json!({ "name": "greet" })).ok();
    rig.phone.state().apps.fields.insert("Message", "I quit".into());
    let stop = agent.call("device_run_routine", json!({ "name": "greet" }));
    assert!(stop.text().contains("holds text already"), "{}", stop.text());
    let mut state = rig.phone.state();
    assert_eq!(state.apps.fields["Message"], "I quit");
    assert_eq!(state.apps.program::<Chat>().sent.len(), 2);
}

#[test]
fn a_short_draft_is_neither_typed_over_nor_left_with_back() {
    let (rig, client) = rig_with_routine(Driver::Bridge);
    note(&client, "milk");
    client.call("device_save_routine", saving("note", &[])).ok();
    rig.phone.state().apps.fields.insert("Write a note", "Call Bob".into());
    rig.phone.state().apps.open(NOTES);
    let stop = client.call("device_run_routine", json!({ "name": "note" }));
    assert!(stop.text().contains("holds text already"), "{}", stop.text());
    assert_eq!(rig.phone.state().apps.fields["Write a note"], "Call Bob");

    rig.phone.state().apps.program::<Cafe>().stage = Stage::Options;
    rig.phone.state().apps.fields.insert("Name for the cup", "Di".into());
    assert_eq!(order(&client, MOCHA, None).code(), "NO_MATCH");
    assert_eq!(cafe(&rig).stage, Stage::Options);
}

#[test]
fn gestures_and_links_are_replayed_with_their_arguments() {
    let (rig, client) = rig(Driver::Bridge);
    rig.phone.state().apps.install(FORM, Form::default());
    let mut agent = Agent::start(&client, "Set the volume");
    agent.launch(FORM).ok();
    let (volume, news) = (agent.find("Volume"), agent.find("Newsletter"));
    for gesture in [
        json!({ "gesture": "set_value", "ref": volume, "value": 30 }),
        json!({ "gesture": "double_tap", "ref": news }),
        json!({ "gesture": "swipe", "ref": news, "direction": "left" }),
    ] {
        agent.act("device_gesture", gesture).ok();
    }
    agent.act("device_tap_element", json!({ "ref": news, "long_press": true })).ok();
    agent.act("device_open_link", json!({ "url": "https://example.com/help/volume" })).ok();
    let routine = saving("volume", &[("level", "30"), ("topic", "help")]);
    agent.call("device_save_routine", routine).ok();

    let first = std::mem::take(&mut rig.phone.state().inputs);
    let given = json!([{ "name": "level", "value": "80" }, { "name": "topic", "value": "a/b" }]);
    agent.call("device_run_routine", json!({ "name": "volume", "arguments": given })).ok();
    let mut state = rig.phone.state();
    assert_eq!(state.apps.program::<Form>().volume, 80);
    let (link, gestures) = state.inputs.split_last().unwrap();
    assert_eq!(link, "open https://example.com/a%2Fb/volume");
    assert!(gestures.ends_with(&first[first.len() - 4..first.len() - 1]), "{gestures:?} {first:?}");
}

#[test]
fn a_dialog_that_came_by_itself_is_not_needed_again() {
    let (rig, client) = rig(Driver::Bridge);
    let mut agent = Agent::start(&client, "Time a lap");
    agent.tap("Clock").ok();
    rig.phone.state().dialog = Some("Battery low".into());
    assert_eq!(agent.tap("Lap").code(), "STALE_OBSERVATION");
    agent.tap("OK").ok();
    agent.tap("Lap").ok();
    agent.call("device_save_routine", json!({ "name": "lap", "description": "" })).ok();
    for (dialog, code, laps) in
        [(None, "", 2), (Some("Battery low"), "", 3), (Some("Reset the laps?"), "NO_MATCH", 3)]
    {
        rig.phone.state().dialog = dialog.map(String::from);
        assert_eq!(agent.call("device_run_routine", json!({ "name": "lap" })).code(), code);
        assert_eq!(rig.phone.state().apps.laps, laps);
    }
    assert!(rig.phone.state().dialog.is_some());
}

#[test]
fn a_routine_from_recorded_screens_replays_on_them() {
    let Some(folder) = recorded_screens() else { return };
    let (rig, client) = rig(Driver::Commands);
    let rewind = || {
        let mut state = rig.phone.state();
        state.replay = Some(Replay::load(&folder, "appagent-airplane").unwrap());
        std::mem::take(&mut state.inputs)
    };
    rewind();
    let mut agent = Agent::start(&client, "Turn on airplane mode");
    for label in ["Settings", "Network & internet", "Airplane mode"] {
        agent.tap(label).ok();
    }
    agent.call("device_save_routine", json!({ "name": "airplane", "description": "" })).ok();
    let first = rewind();
    let reply = agent.call("device_run_routine", json!({ "name": "airplane" })).ok();
    assert!(reply.rows().contains("switch \"Airplane mode\" on"), "{}", reply.text());
    let second = rewind();
    assert_eq!((second[0].as_str(), &second[1..]), ("launch com.android.settings", &first[1..]));
}
