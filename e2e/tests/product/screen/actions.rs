//! Typing, long presses, launching, and what covers a target.

use huahua_e2e::harness::{Agent, Driver, Rig};
use huahua_e2e::phone::{CLOCK, Fault, NOTES, ORDERS};
use serde_json::json;

use super::in_app;

huahua_e2e::on_both_drivers!(
    typing_can_choose_clear_and_submit_and_is_read_back,
    an_app_opens_by_its_label_and_a_row_can_be_held,
    no_tap_lands_on_the_keyboard,
    a_secure_window_is_reported_and_its_rows_still_come,
);

fn typing_can_choose_clear_and_submit_and_is_read_back(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    rig.phone.state().apps.fields.insert("Write a note", "old".into());
    let mut agent = in_app(&host, NOTES);
    let text = if driver == Driver::Bridge { "你好 😀 مرحبا" } else { "new text" };
    let field = agent.find("Write a note");
    agent
        .act(
            "device_input_text",
            json!({ "ref": field, "text": text, "clear": true, "submit": true }),
        )
        .ok();
    assert_eq!(rig.phone.state().apps.notes, [text]);

    rig.phone.state().apps.max_length = Some(3);
    let cut = agent.act("device_input_text", json!({ "text": "abcdef", "submit": true }));
    assert_eq!(cut.code(), "TEXT_MISMATCH");
    assert!(cut.rows().contains(r#"value="abc""#));
    assert_eq!(rig.phone.state().apps.notes.len(), 1, "a mismatch is not submitted");
}

fn an_app_opens_by_its_label_and_a_row_can_be_held(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Go");
    assert_eq!(agent.launch("clock").ok().json()["foreground_app"], CLOCK);
    agent.act("device_tap_element", json!({ "ref": agent.find("Lap"), "long_press": true })).ok();
    agent.act("device_tap_element", json!({ "ref": "\"Stopwatch\"" })).ok();
    assert_eq!(rig.phone.state().inputs[1..], ["hold 540 780", "tap 630 160"]);
}

fn no_tap_lands_on_the_keyboard(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, ORDERS);
    let (hidden, half_hidden) = (agent.find("Order 9"), agent.find("Order 6"));
    rig.phone.state().keyboard = Some(1360);
    assert_eq!(
        agent.act("device_tap_element", json!({ "ref": hidden })).code(),
        "STALE_OBSERVATION"
    );
    assert!(!agent.rows.contains("Order 9"));
    assert_eq!(agent.act("device_tap", json!({ "x": 300, "y": 900 })).code(), "ACTION_FAILED");
    assert_eq!(rig.phone.state().inputs.len(), 1);
    let receipt = agent.act("device_tap_element", json!({ "ref": half_hidden })).ok();
    assert_eq!(receipt.json()["keyboard"], true);
    assert_eq!(rig.phone.state().apps.opened_orders, [6]);
}

fn a_secure_window_is_reported_and_its_rows_still_come(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.phone.set(Fault::SecureWindow, true);
    for old in [false, true] {
        rig.phone.set(Fault::OldAndroid, old);
        let seen = agent.call("device_observe_visual", json!({}));
        assert_eq!((seen.code().as_str(), seen.image()), ("SECURE_WINDOW", None));
        assert!(seen.rows().contains("Lap"));
    }
}

#[test]
fn refs_can_be_drawn_on_the_picture() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    let jpeg = in_app(&host, CLOCK)
        .call("device_observe_visual", json!({ "draw_refs": true }))
        .ok()
        .image();
    let picture = image::load_from_memory(&jpeg.unwrap()).unwrap().into_rgb8();
    // The top left corner of "Lap", which is blue when nothing is drawn on it.
    let [red, green, _] = picture.get_pixel(40 * 576 / 1080 + 5, 700 * 1280 / 2400 + 1).0;
    assert!(red > 140 && green < 110, "{red} {green}");
}

#[test]
fn the_owners_touch_makes_the_agent_look_again() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.app.as_ref().unwrap().event("touch.owner", json!({}), &[]);
    huahua_e2e::harness::wait_until("the event", || {
        !host.notifications("notifications/message").is_empty()
    });
    let refusal = agent.tap("Lap").json();
    assert_eq!(
        (&refusal["code"], &refusal["control_events"][0]["type"]),
        (&json!("STALE_OBSERVATION"), &json!("task_paused"))
    );
    agent.tap("Lap").ok();

    rig.daemon.owner(&["steer", "Stop after this lap"]);
    assert_eq!(agent.tap("Lap").json()["control_events"][0]["text"], "Stop after this lap");
    assert_eq!(rig.phone.state().apps.laps, 1);
}
