use huahua_e2e::harness::{Agent, Driver, Reply, Rig};
use huahua_e2e::phone::{CLOCK, NOTES, ORDERS, SIGN_IN};
use serde_json::json;

use super::dumps::{WHOLE, line, node, screen};
use super::{in_app, replaying};

huahua_e2e::on_both_drivers!(
    only_the_latest_unspent_id_works,
    another_clients_id_is_refused,
    an_old_ref_is_refused,
    a_new_dialog_refuses_every_action,
    a_recycled_row_is_refused,
    typing_is_refused_when_the_focus_has_moved,
    of_two_actions_with_one_id_exactly_one_runs,
    a_ticking_clock_refuses_nothing,
    a_row_with_a_timer_and_a_progress_figure_can_be_tapped,
);

/// The action is refused with a fresh observation, and no input reaches the phone.
#[track_caller]
fn assert_stale(rig: &Rig, action: impl FnOnce() -> Reply) {
    let inputs = rig.phone.state().inputs.clone();
    let reply = action();
    assert_eq!(reply.code(), "STALE_OBSERVATION", "{}", reply.text());
    assert_eq!(reply.json()["outcome"], "reobserve_required");
    assert!(reply.json()["observation_id"].is_string() && !reply.rows().is_empty());
    assert_eq!(rig.phone.state().inputs, inputs);
}

fn only_the_latest_unspent_id_works(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    let (old, lap) = (agent.observation_id.clone(), agent.find("Lap"));
    agent.observe().ok();
    let spent = agent.observation_id.clone();
    agent.tap("Lap").ok();
    for id in [json!(null), json!(""), json!("o1"), json!(old), json!(spent)] {
        assert_stale(&rig, || {
            agent.act("device_tap_element", json!({ "ref": lap, "observation_id": id }))
        });
    }
    agent.tap("Lap").ok();
    assert_eq!(rig.phone.state().apps.laps, 2);
}

fn another_clients_id_is_refused(driver: Driver) {
    let rig = Rig::start(driver);
    let (host, other) = (rig.pair(), rig.daemon.client("Other", "device"));
    let mut agent = in_app(&host, CLOCK);
    let (theirs, _) = rig.daemon.answering(&["approve"], || Agent::new(&other).observe().ok());
    let id = &theirs.json()["observation_id"];
    assert_stale(&rig, || agent.act("device_back", json!({ "observation_id": id })));
}

fn an_old_ref_is_refused(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    let old = agent.find("Navigate up");
    agent.launch(NOTES).ok();
    for reference in [old.as_str(), "e0", "e99999999999", "Save"] {
        assert_stale(&rig, || agent.act("device_tap_element", json!({ "ref": reference })));
    }
}

fn a_new_dialog_refuses_every_action(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, NOTES);
    agent.tap("Write a note").ok();
    let actions = [
        ("device_tap_element", json!({})),
        ("device_tap", json!({ "x": 500, "y": 50 })),
        ("device_swipe", json!({ "x": 500, "y": 900, "endX": 500, "endY": 100 })),
        ("device_input_text", json!({ "text": "a" })),
        ("device_back", json!({})),
    ];
    for (tool, mut arguments) in actions {
        rig.phone.state().dialog = None;
        agent.observe().ok();
        arguments["ref"] = json!(agent.find("Save"));
        rig.phone.state().dialog = Some("Delete this note?".into());
        assert_stale(&rig, || agent.act(tool, huahua_e2e::harness::taken_by(tool, arguments)));
    }
    // The same window and the same button, but another question.
    rig.phone.state().dialog = Some("Delete every note?".into());
    assert_stale(&rig, || agent.tap("OK"));
    agent.tap("OK").ok();
}

fn a_recycled_row_is_refused(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, ORDERS);
    let scroll = || rig.phone.state().apps.first_order += 20;
    scroll();
    assert_stale(&rig, || agent.tap("Order 1"));
    scroll();
    assert_stale(&rig, || agent.tap("Cancel"));
    scroll();
    assert_stale(&rig, || agent.act("device_tap", json!({ "x": 850, "y": 160 })));

    // A row that has only moved is still the row that was meant.
    rig.phone.state().apps.first_order -= 3;
    agent.tap("Cancel").ok();
    assert_eq!(rig.phone.state().apps.cancelled_orders, [61]);
}

fn typing_is_refused_when_the_focus_has_moved(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, SIGN_IN);
    agent.tap("User name").ok();
    rig.phone.state().apps.focus = None;
    assert_stale(&rig, || agent.type_text("ada"));
}

fn of_two_actions_with_one_id_exactly_one_runs(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    for round in 1..=10 {
        let arguments = json!({ "ref": agent.find("Lap"), "observation_id": agent.observation_id, "step_summary": "Lap" });
        let sent = [(); 2].map(|()| host.begin_call("device_tap_element", arguments.clone()));
        let mut codes = sent.map(|id| host.reply(id).code());
        codes.sort();
        assert_eq!(codes, ["", "STALE_OBSERVATION"]);
        assert_eq!(rig.phone.state().apps.laps, round);
        agent.observe().ok();
    }
}

fn a_ticking_clock_refuses_nothing(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    let lap = agent.find("Lap");
    for _ in 0..100 {
        agent.act("device_tap_element", json!({ "ref": lap })).ok();
        agent.act("device_tap", json!({ "x": 500, "y": 325 })).ok();
    }
    let apps = rig.phone.state().apps.clone();
    assert_eq!(apps.laps, 200);
    assert!(apps.seconds >= 400, "the clock moved between every look and every tap");
}

fn a_row_with_a_timer_and_a_progress_figure_can_be_tapped(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    let row = agent.find("Timed lap");
    for _ in 0..5 {
        agent.act("device_tap_element", json!({ "ref": row })).ok();
    }
    assert_eq!(rig.phone.state().apps.laps, 5);
}

#[test]
fn a_scrim_inside_the_window_and_a_changed_choice_are_refused() {
    let tips = |second| {
        [("Tip 10%", 0), (second, 1)]
            .map(|(text, at)| node("Button", text, "clickable", line(at), &[]))
    };
    let scrim = node("View", "", "clickable", WHOLE, &[]);
    let screens = [
        screen(&tips("Tip 15%")),
        screen(&[&tips("Tip 15%")[..], &[scrim]].concat()),
        screen(&tips("Tip 50%")),
    ];
    let rig = replaying(&screens);
    let show = |position| rig.phone.state().replay.as_mut().unwrap().position = position;
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Leave a tip");
    for changed in [1, 2] {
        show(0);
        agent.observe().ok();
        show(changed);
        assert_stale(&rig, || agent.tap("Tip 15%"));
    }
}

#[test]
fn a_drawn_dialog_may_show_progress_but_not_ask_something_else() {
    let dialog = |message| {
        let inside = [
            node("TextView", message, "", [100, 800, 900, 900], &[]),
            node("ProgressBar", "", "", [100, 900, 900, 1000], &[]),
            node("Button", "Cancel", "clickable", [100, 1000, 900, 1100], &[]),
        ];
        screen(&[node("View", "", "", [100, 800, 900, 1100], &inside)])
    };
    let rig = replaying(
        &["Copying 3 of 90", "Copying 7 of 90", "Copying 8 of 90", "Erasing 8 of 90"].map(dialog),
    );
    let show = |position| rig.phone.state().replay.as_mut().unwrap().position = position;
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Cancel the copy");
    show(1);
    agent.tap("Cancel").ok();
    show(3);
    assert_stale(&rig, || agent.tap("Cancel"));
}
