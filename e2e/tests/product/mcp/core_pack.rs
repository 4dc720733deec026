use std::sync::mpsc;

use huahua_e2e::harness::{Client, Daemon, Driver, Rig, wait_until};
use serde_json::json;

#[test]
fn server_info_shows_the_roots_and_the_policy() {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "set", "fs.write", "deny"]);
    let info = daemon.client("Cursor", "memory").call("server_info", json!({})).ok().json();
    assert_eq!(info["roots"], json!([daemon.root().canonicalize().unwrap()]));
    assert_eq!(info["switches"]["fs.write"], "deny");
    assert_eq!(info["client"]["packs"], json!(["memory"]));
}

#[test]
fn the_app_tells_the_facts_and_shows_notifications_under_the_clients_name() {
    let rig = Rig::start(Driver::Bridge);
    let (shown, notifications) = mpsc::channel();
    rig.app.as_ref().unwrap().extend("device.", move |_, method, (params, _)| match method {
        "device.info" => Ok((json!({ "model": "Pixel 8", "battery_percent": 41 }), Vec::new())),
        _ => Ok((json!({ "sent": shown.send(params.clone()).is_ok() }), Vec::new())),
    });
    let client = rig.daemon.client("Cursor", "core");
    let facts = client.call("get_device_info", json!({})).ok().json();
    assert_eq!((&facts["model"], &facts["battery_percent"]), (&json!("Pixel 8"), &json!(41)));
    client.call("notify_user", json!({ "title": "HuAHua", "message": "完成" })).ok();
    let expected = json!({ "title": "Cursor: HuAHua", "message": "完成" });
    assert_eq!(notifications.try_recv(), Ok(expected));
}

#[test]
fn a_desktop_tells_its_own_facts_and_logs_notifications() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "core");
    let facts = client.call("get_device_info", json!({})).ok().json();
    assert_eq!(facts["architecture"], std::env::consts::ARCH);
    assert!(facts["storage"][0]["total_bytes"].as_u64() > Some(0));
    let reply = client.call("notify_user", json!({ "message": "one\ntwo" })).ok();
    assert!(reply.text().contains("not attached"));
    wait_until("the line", || daemon.process.stderr().contains(r"Cursor: one\ntwo"));
}
