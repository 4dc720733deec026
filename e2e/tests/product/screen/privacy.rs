//! What no agent may see or touch, through any tool.

use huahua_e2e::harness::{Agent, Client, Driver, Rig};
use huahua_e2e::phone::{CLOCK, NOTES, SIGN_IN};
use serde_json::json;

use super::{in_app, pair_for_all};

huahua_e2e::on_both_drivers!(
    a_protected_app_is_neither_seen_nor_touched,
    a_protected_window_without_the_focus_is_neither_seen_nor_touched,
    a_picture_is_withheld_when_a_protected_app_comes_or_goes,
    a_picture_is_withheld_while_a_protected_apps_notice_may_show,
    no_tool_shows_or_edits_a_password,
);

fn a_protected_app_is_neither_seen_nor_touched(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    assert!(!rig.daemon.try_owner(&["protect", "My notes"]).status.success());
    assert_eq!(rig.daemon.owner(&["protect", NOTES]), json!([NOTES]));
    assert!(rig.daemon.owner(&["apps"]).to_string().contains(NOTES));
    let mut agent = Agent::start(&host, "Go");
    for name in [NOTES, "Notes", "app.huahua"] {
        assert_eq!(agent.launch(name).code(), "HANDOFF_REQUIRED");
    }
    rig.phone.state().apps.notes.push("my secret".into());
    rig.phone.state().apps.open(NOTES);
    for (tool, arguments) in [
        ("device_observe", json!({})),
        ("device_observe_visual", json!({})),
        ("device_tap", json!({ "x": 500, "y": 160 })),
        ("device_back", json!({})),
        ("device_scroll_to", json!({ "text": "secret" })),
        ("ui_dump", json!({ "raw": true })),
        ("ui_screenshot", json!({})),
        ("ui_tap", json!({ "text": "Save" })),
        ("ui_key", json!({ "key": "enter" })),
        ("ui_wait", json!({ "text": "Save", "disappear": true })),
    ] {
        let reply = agent.act(tool, arguments);
        assert_eq!(
            (reply.code().as_str(), reply.rows(), reply.image()),
            ("HANDOFF_REQUIRED", "", None),
            "{tool}"
        );
    }
    assert!(rig.phone.state().inputs.is_empty());
    agent.act("device_home", json!({})).ok();
    rig.daemon.owner(&["unprotect", NOTES]);
    assert!(agent.launch(NOTES).ok().rows().contains("my secret"));
}

fn a_protected_window_without_the_focus_is_neither_seen_nor_touched(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    rig.daemon.owner(&["protect", NOTES]);
    let mut agent = in_app(&host, CLOCK);
    for (package, laps) in [("app.huahua", 1), (NOTES, 2)] {
        // Over the middle of "Lap".
        rig.phone.state().floating = Some((package.into(), [400, 600, 700, 1000]));
        assert!(!agent.observe().ok().text().contains("Floating"));
        assert_eq!(
            agent.act("device_tap", json!({ "x": 500, "y": 325 })).code(),
            "HANDOFF_REQUIRED"
        );
        agent.tap("Lap").ok();
        assert_eq!(rig.phone.state().apps.laps, laps);
    }
    assert_eq!(agent.call("device_observe_visual", json!({})).image(), None);
}

fn a_picture_is_withheld_when_a_protected_app_comes_or_goes(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    rig.daemon.owner(&["protect", NOTES]);
    for (before, after) in [(NOTES, CLOCK), (CLOCK, NOTES)] {
        rig.phone.state().apps.open(before);
        rig.phone.state().at_screenshot = Some((NOTES.into(), after.into()));
        let seen = host.call("device_observe_visual", json!({}));
        assert_eq!((seen.code().as_str(), seen.image()), ("HANDOFF_REQUIRED", None));
    }
}

fn a_picture_is_withheld_while_a_protected_apps_notice_may_show(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let has_picture = || host.call("device_observe_visual", json!({})).image().is_some();
    rig.phone.state().heads_up = Some("Notes".into());
    assert!(has_picture(), "no app is protected yet");
    rig.daemon.owner(&["protect", NOTES]);
    assert!(!has_picture());
    rig.phone.state().heads_up = None;
    assert!(has_picture());
    rig.phone.state().toasts = vec![(NOTES.into(), "Code 481516 copied".into())];
    host.call("device_observe", json!({})).ok();
    assert!(!has_picture());
}

fn no_tool_shows_or_edits_a_password(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    rig.phone.state().apps.fields.insert("Password", "hunter2".into());
    let mut agent = in_app(&host, SIGN_IN);
    let by_ref = json!({ "ref": agent.find("Password"), "text": "x" });
    assert_eq!(agent.act("device_input_text", by_ref).code(), "HANDOFF_REQUIRED");
    agent.tap("Password").ok();
    for arguments in [json!({ "raw": true }), json!({ "format": "json" }), json!({})] {
        let dump = host.call("ui_dump", arguments).ok().text();
        assert!(dump.contains("Sign in") && !dump.contains("hunter2"), "{dump}");
    }
    assert_eq!(host.call("ui_tap", json!({ "text": "hunt" })).code(), "NO_MATCH");
    assert_eq!(host.call("ui_input", json!({ "text": "x" })).code(), "HANDOFF_REQUIRED");
    assert_eq!(host.call("ui_key", json!({ "key": "delete" })).code(), "HANDOFF_REQUIRED");
    assert_eq!(rig.phone.state().apps.fields["Password"], "hunter2");
}
