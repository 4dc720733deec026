//! Android's awkward moments.

use huahua_e2e::harness::{Agent, Driver, Rig};
use huahua_e2e::phone::{CLOCK, Fault, NOTES};
use serde_json::json;

use super::in_app;

huahua_e2e::on_both_drivers!(
    a_turned_display_is_tapped_in_its_own_coordinates,
    refused_input_is_a_failure,
    the_receipt_shows_the_settled_screen,
    a_missing_root_asks_for_a_picture,
    an_action_without_an_answer_is_unknown_and_not_repeated,
);

fn a_turned_display_is_tapped_in_its_own_coordinates(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.phone.set(Fault::Rotated, true);
    let tap = json!({ "x": 900, "y": 720 });
    assert_eq!(agent.act("device_tap", tap.clone()).code(), "STALE_OBSERVATION");
    agent.act("device_tap", tap).ok();
    assert_eq!(rig.phone.state().inputs.last().unwrap(), "tap 2160 777");
    assert_eq!(rig.phone.state().apps.laps, 1);
}

fn refused_input_is_a_failure(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.phone.set(Fault::InputDenied, true);
    assert_eq!(agent.tap("Lap").code(), "ACTION_FAILED");
    rig.phone.set(Fault::OldAndroid, true);
    assert_eq!(agent.tap("Lap").code(), "ACTION_FAILED");
}

fn the_receipt_shows_the_settled_screen(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    rig.phone.set(Fault::SlowTransition, true);
    assert_eq!(Agent::start(&host, "Go").tap("Notes").ok().json()["foreground_app"], NOTES);
}

fn a_missing_root_asks_for_a_picture(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.phone.set(Fault::NullRoot, true);
    assert_eq!(agent.observe().json()["visual_fallback_reason_code"], "UI_TREE_UNAVAILABLE");
}

fn an_action_without_an_answer_is_unknown_and_not_repeated(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    rig.phone.set(Fault::InputAnswerLost, true);
    assert_eq!(agent.tap("Lap").code(), "OUTCOME_UNKNOWN");
    assert_eq!(rig.phone.state().apps.laps, 1);
}

#[test]
fn a_failed_dump_never_shows_the_screen_before_it() {
    let rig = Rig::start(Driver::Commands);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    for (fault, reason) in [
        (Fault::NeverIdle, "SCREEN_NEVER_IDLE"),
        (Fault::DumpUnwritten, "UI_TREE_UNAVAILABLE"),
        (Fault::DumpKilled, "UI_TREE_UNAVAILABLE"),
        (Fault::DumpHangs, "DUMP_TIMED_OUT"),
    ] {
        rig.phone.set(fault, true);
        let seen = agent.observe();
        assert_eq!(seen.json()["visual_fallback_reason_code"], reason, "{fault:?}");
        assert_eq!((seen.rows(), &seen.json()["foreground_app"]), ("", &json!(CLOCK)));
        rig.phone.set(fault, false);
        assert!(agent.observe().rows().contains("Lap"));
    }
}

#[test]
fn a_screen_that_never_rests_can_still_be_tapped_by_its_picture() {
    let rig = Rig::start(Driver::Commands);
    let host = rig.pair();
    let mut agent = in_app(&host, CLOCK);
    for fault in [Fault::NeverIdle, Fault::Rotated, Fault::TwoDisplays] {
        rig.phone.set(fault, true);
    }
    assert!(agent.call("device_observe_visual", json!({})).ok().image().is_some());
    agent.act("device_tap", json!({ "x": 900, "y": 720 })).ok();
    assert_eq!(rig.phone.state().apps.laps, 1);
}

#[test]
fn chinese_is_typed_over_the_bridge_and_refused_whole_by_the_commands() {
    for (driver, code, typed) in
        [(Driver::Bridge, "", Some("ok 你好")), (Driver::Commands, "UNSUPPORTED", None)]
    {
        let rig = Rig::start(driver);
        let host = rig.pair();
        let mut agent = in_app(&host, NOTES);
        agent.tap("Write a note").ok();
        assert_eq!(agent.type_text("ok 你好").code(), code);
        assert_eq!(rig.phone.state().apps.fields.get("Write a note").map(String::as_str), typed);
    }
}
