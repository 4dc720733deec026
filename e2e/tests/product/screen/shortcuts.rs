//! The `device.extra` pack.

use huahua_e2e::harness::{Agent, Driver, Rig};
use huahua_e2e::phone::ORDERS;
use serde_json::json;

use super::{in_app, pair_for_all};

huahua_e2e::on_both_drivers!(
    scrolling_ends_at_the_text_or_at_the_end_of_the_list,
    steps_run_until_the_first_surprise,
    only_a_public_kind_of_link_is_opened,
);

fn scrolling_ends_at_the_text_or_at_the_end_of_the_list(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    let mut agent = in_app(&host, ORDERS);
    agent.act("device_scroll_to", json!({ "text": "Order 20" })).ok();
    agent.tap("Order 20").ok();
    let missing = agent.act("device_scroll_to", json!({ "text": "Invoice", "direction": "up" }));
    assert!(
        missing.code() == "NO_MATCH" && missing.text().contains("ends here"),
        "{}",
        missing.text()
    );
    let apps = rig.phone.state().apps.clone();
    assert_eq!((apps.opened_orders, apps.first_order), (vec![20], 0));
}

fn steps_run_until_the_first_surprise(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    let mut agent = Agent::start(&host, "Go");
    let tap = |text| json!({ "action": "tap", "text": text });
    let steps = json!([
        { "action": "launch", "value": "Notes" },
        { "action": "type", "text": "Write a note", "value": "Gate 12" },
        tap("Save"),
        { "action": "expect", "text": "Gate 12" },
        { "action": "home" },
    ]);
    assert_eq!(
        agent.act("device_run_steps", json!({ "steps": steps })).ok().json()["steps_done"],
        5
    );
    assert_eq!(rig.phone.state().apps.notes, ["Gate 12"]);

    let steps = json!([tap("Settings"), tap("Bluetooth"), tap("Network"), tap("Airplane mode")]);
    let stopped = agent.act("device_run_steps", json!({ "steps": steps }));
    assert_eq!((stopped.code().as_str(), &stopped.json()["steps_done"]), ("NO_MATCH", &json!(1)));
    assert!(stopped.text().contains("step 2") && stopped.rows().contains("About phone"));

    let inputs = rig.phone.state().inputs.len();
    let unfinished = json!({ "steps": [tap("Network"), { "action": "tap" }] });
    assert_eq!(agent.act("device_run_steps", unfinished).code(), "INVALID_ARGUMENTS");
    rig.phone.state().dialog = Some("Erase everything?".into());
    assert_eq!(
        agent.act("device_run_steps", json!({ "steps": [tap("OK")] })).code(),
        "STALE_OBSERVATION"
    );
    assert_eq!(rig.phone.state().inputs.len(), inputs);
}

fn only_a_public_kind_of_link_is_opened(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    let mut agent = Agent::start(&host, "Go");
    for url in ["file:///sdcard/a", "intent:#Intent;end", "bank://pay", "-n a/b"] {
        assert_eq!(
            agent.act("device_open_link", json!({ "url": url })).code(),
            "INVALID_ARGUMENTS"
        );
    }
    let open =
        || agent.act("device_open_link", json!({ "url": "https://example.com/?a=1&b=$(id)" }));
    rig.daemon.answering(&["approve"], open).0.ok();
    assert_eq!(rig.phone.state().inputs, ["open https://example.com/?a=1&b=$(id)"]);
}
