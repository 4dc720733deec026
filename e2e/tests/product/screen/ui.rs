//! The `ui` pack.

use huahua_e2e::harness::{Agent, Client, Driver, Rig, wait_until};
use huahua_e2e::phone::{CLOCK, NOTES, ORDERS};
use serde_json::{Value, json};

use super::pair_for_all;

huahua_e2e::on_both_drivers!(a_task_is_done_by_selector, pixels_count_against_the_latest_dump,);

fn a_task_is_done_by_selector(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    let call = |tool, arguments| host.call(tool, arguments).ok();
    assert!(call("ui_launch", json!({ "action": "list" })).text().contains(NOTES));
    call("ui_launch", json!({ "action": "app", "package": NOTES }));
    assert_eq!(call("ui_launch", json!({ "action": "current" })).json()["foreground_app"], NOTES);
    call("ui_tap", json!({ "text": "write a", "partial": true }));
    call("ui_input", json!({ "text": "Gate 12", "paste": true }));
    call("ui_key", json!({ "key": "enter" }));
    call("ui_wait", json!({ "text": "Gate 12" }));
    call("ui_tap", json!({ "desc": "Navigate up" }));
    call("ui_tap", json!({ "text": "Orders" }));
    call("ui_swipe", json!({ "direction": "up", "repeat": 2 }));
    let several = host.call("ui_tap", json!({ "text": "Cancel" }));
    assert_eq!(several.code(), "AMBIGUOUS_SELECTOR");
    call("ui_tap", json!({ "text": "Cancel", "index": 1 }));
    let apps = rig.phone.state().apps.clone();
    assert_eq!((apps.notes, apps.cancelled_orders), (vec!["Gate 12".to_owned()], vec![10]));
}

fn pixels_count_against_the_latest_dump(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    rig.phone.state().apps.open(ORDERS);
    assert_eq!(host.call("ui_tap", json!({ "x": 300, "y": 380 })).code(), "STALE_OBSERVATION");
    let dump = host.call("ui_dump", json!({ "format": "json", "filter": "order 2" })).ok();
    let nodes: Value = dump.rows().split_once('\n').unwrap().1.parse().unwrap();
    let tap = json!({ "x": nodes[0]["center"][0], "y": nodes[0]["center"][1] });
    host.call("ui_tap", tap.clone()).ok();
    assert!(host.call("ui_dump", json!({ "maxNodes": 3 })).rows().contains("offset=3"));
    rig.phone.state().apps.first_order = 50;
    assert_eq!(host.call("ui_tap", tap).code(), "STALE_OBSERVATION");
    assert_eq!(host.call("ui_tap", json!({ "x": 5000, "y": -1 })).code(), "ACTION_FAILED");
    assert_eq!(rig.phone.state().apps.opened_orders, [2]);
}

#[test]
fn a_screenshot_is_saved_through_the_gate() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    let (shot, _) = rig
        .daemon
        .answering(&["approve"], || host.call("ui_screenshot", json!({ "path": "shot.png" })).ok());
    assert_eq!(
        (&shot.json()["screen_size"], &shot.json()["image_size"]),
        (&json!([1080, 2400]), &json!([576, 1280]))
    );
    assert_eq!(image::image_dimensions(rig.daemon.root().join("shot.png")).unwrap(), (1080, 2400));
}

#[test]
fn a_long_wait_locks_nobody_out_and_the_owner_can_stop_it() {
    let rig = Rig::start(Driver::Bridge);
    let (host, other) = (pair_for_all(&rig), rig.daemon.client("Other", "device"));
    assert_eq!(
        host.call("ui_wait", json!({ "text": "Never", "timeoutMs": 500 })).code(),
        "TIMEOUT"
    );
    let reads = rig.phone.state().apps.seconds;
    let arguments = json!({ "text": "Never", "timeoutMs": 120_000 });
    let waiting = host.begin_call("ui_wait", arguments);
    wait_until("the first look", || rig.phone.state().apps.seconds > reads);

    let (mut agent, _) = rig.daemon.answering(&["approve"], || Agent::start(&other, "Go"));
    agent.launch(CLOCK).ok();
    assert_eq!(host.call("ui_tap", json!({ "text": "Lap" })).code(), "SCREEN_BUSY");
    rig.daemon.owner(&["stop"]);
    assert_eq!(host.reply(waiting).code(), "STOPPED_BY_OWNER");
    assert_eq!(host.call("ui_key", json!({ "key": "back" })).code(), "STOPPED_BY_OWNER");
}
