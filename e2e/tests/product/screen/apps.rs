//! App rules, apps that ask by themselves, and what the system shows of a withheld app.

use huahua_e2e::harness::{Agent, Client, Driver, Rig};
use huahua_e2e::phone::{CLOCK, LAUNCHER, NOTES, WALLET, Wallet};
use serde_json::json;

use super::dumps::{WHOLE, line, node, screen};
use super::{pair_for_all, replaying};

huahua_e2e::on_both_drivers!(only_the_listed_apps_can_be_used_and_the_home_screen_stays);

fn rule(rig: &Rig, package: &str, action: &str) {
    rig.daemon.owner(&["policy", "rule", "add", "--app", package, "--action", action]);
}

fn only_the_listed_apps_can_be_used_and_the_home_screen_stays(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    rule(&rig, "*", "deny");
    rule(&rig, CLOCK, "allow");
    let mut agent = Agent::start(&host, "Go");
    assert_eq!(agent.launch(NOTES).code(), "HANDOFF_REQUIRED");
    let opened = agent.tap("Notes").ok();
    assert!(opened.json()["screen_withheld"].is_string() && opened.rows().is_empty());
    assert_eq!(agent.act("device_home", json!({})).ok().json()["foreground_app"], LAUNCHER);
    agent.tap("Clock").ok();
    rig.phone.state().keyboard = Some(1800);
    agent.tap("Lap").ok();
    assert!(agent.call("device_observe_visual", json!({})).ok().image().is_some());

    rule(&rig, LAUNCHER, "deny");
    assert_eq!(agent.act("device_home", json!({})).ok().rows(), "");
}

#[test]
fn an_app_that_holds_money_asks_once_in_a_task_before_it_is_seen() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    rig.phone.state().apps.install(WALLET, Wallet::default());
    let mut agent = Agent::start(&host, "Check my balance");
    let opened = agent.tap("Pocket").ok();
    assert!(opened.rows().is_empty() && opened.text().contains("device_observe asks"));
    let (refusal, prompt) = rig.daemon.answering(&["deny"], || agent.observe());
    assert!(refusal.code() == "DENIED_BY_OWNER" && !refusal.text().contains("1,204"));
    assert!(prompt["summary"].as_str().unwrap().contains("Pocket (com.example.pocket)"));

    // Leaving it asks nothing, and needs no observation of it.
    host.call("device_home", json!({ "step_summary": "Leave" })).ok();
    agent.observe().ok();
    let steps =
        json!([{ "action": "tap", "text": "Pocket" }, { "action": "tap", "text": "Statements" }]);
    let run = || agent.act("device_run_steps", json!({ "steps": steps }));
    assert!(rig.daemon.answering(&["approve"], run).0.ok().rows().contains("1,204.55"));
    agent.launch(CLOCK).ok();
    agent.launch(WALLET).ok();
    agent.tap("Statements").ok();
    assert_eq!(rig.phone.state().apps.program::<Wallet>().statements, 2);

    agent.launch(CLOCK).ok();
    let mut agent = Agent::start(&host, "Check it again");
    let (launched, _) = rig.daemon.answering(&["approve"], || agent.launch(WALLET));
    assert!(launched.ok().rows().contains("1,204.55"));
}

fn shade() -> String {
    let notification = |index: i32, app: &str, text: &str, button: &str| {
        let ([_, top, ..], [.., bottom]) = (line(index * 3), line(index * 3 + 2));
        let inside = [
            node(
                "TextView",
                app,
                if app.is_empty() { "" } else { "#app_name_text" },
                [0, top, 800, top + 100],
                &[],
            ),
            node("Button", "", "clickable #expand_button", [800, top, 1000, top + 100], &[]),
            node("TextView", text, "", line(index * 3 + 1), &[]),
            node("Button", button, "clickable", line(index * 3 + 2), &[]),
        ];
        node(
            "FrameLayout",
            "",
            "clickable #expandableNotificationRow",
            [0, top, 1000, bottom],
            &inside,
        )
    };
    let notifications = [
        notification(1, "Notes", "Your code is 481516", "Approve"),
        notification(2, "Clock", "Timer ended", "Restart"),
        notification(3, "", "Your other code is 234200", "Copy"),
    ];
    let list =
        node("ScrollView", "", "scrollable #notification_stack_scroller", WHOLE, &notifications);
    screen(&[list]).replace("com.example.app", "com.android.systemui")
}

#[test]
fn a_protected_apps_notification_is_neither_read_nor_pressed() {
    let rig = replaying(&[shade()]);
    let host = pair_for_all(&rig);
    let mut agent = Agent::start(&host, "Read my notifications");
    assert!(agent.rows.contains("481516") && agent.rows.contains("234200"));

    rig.daemon.owner(&["protect", NOTES]);
    for (tool, arguments) in [("ui_dump", json!({ "raw": true })), ("device_observe", json!({}))] {
        let text = agent.call(tool, arguments).ok().text();
        assert!(
            text.contains("Timer ended") && !text.contains("code") && !text.contains("Approve"),
            "{text}"
        );
    }
    assert_eq!(agent.call("device_observe_visual", json!({})).image(), None);
    assert_eq!(agent.act("device_tap", json!({ "x": 500, "y": 275 })).code(), "HANDOFF_REQUIRED");
    assert_eq!(host.call("ui_key", json!({ "key": "enter" })).code(), "HANDOFF_REQUIRED");
    assert!(rig.phone.state().inputs.is_empty());
    host.call("ui_tap", json!({ "text": "Restart" })).ok();
    host.call("ui_tap", json!({ "id": "expand_button", "index": 1 })).ok();
    assert_eq!(rig.phone.state().inputs, ["tap 500 850", "tap 900 950"]);
}

#[test]
fn a_protected_apps_card_among_the_recent_apps_is_withheld() {
    let card = |app: &str, left| {
        let flags = format!(r#"clickable content-desc="{app}""#);
        node("FrameLayout", "", &flags, [left, 300, left + 480, 1500], &[])
    };
    let recents = node(
        "ListView",
        "",
        "scrollable #overview_panel",
        WHOLE,
        &[card("Notes", 0), card("Clock", 500)],
    );
    let rig = replaying(&[screen(&[recents]).replace("com.example.app", LAUNCHER)]);
    let host = rig.pair();
    rig.daemon.owner(&["protect", NOTES]);
    let mut agent = Agent::start(&host, "Switch apps");
    assert!(agent.rows.contains("Clock") && !agent.rows.contains("Notes"), "{}", agent.rows);
    assert_eq!(agent.call("device_observe_visual", json!({})).image(), None);
    assert_eq!(agent.act("device_tap", json!({ "x": 200, "y": 500 })).code(), "HANDOFF_REQUIRED");
}

#[test]
fn a_protected_apps_toast_is_not_passed_on() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    rig.daemon.owner(&["protect", NOTES]);
    let toasts = [(NOTES, "Code 481516 copied"), (CLOCK, "Alarm set")];
    rig.phone.state().toasts = toasts.map(|(app, text)| (app.into(), text.into())).into();
    assert_eq!(host.call("device_observe", json!({})).ok().json()["toasts"], json!(["Alarm set"]));
}
