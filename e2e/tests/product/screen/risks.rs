//! What pays, erases, grants or sends asks first, and runs only on the screen that was shown.

use huahua_e2e::harness::{Agent, Client, Driver, Reply, Rig, Stdio, wait_until};
use huahua_e2e::phone::{
    CHAT, Chat, PERMISSIONS, PermissionDialog, RESET, ResetPage, SHOP, Shop, State,
};
use serde_json::{Value, json};

use super::pair_for_all;

huahua_e2e::on_both_drivers!(
    each_risk_asks_and_runs_only_after_a_yes,
    a_change_before_or_during_the_prompt_refuses_the_tap,
    the_repeat_of_a_pending_call_does_nothing_twice,
);

fn phone_with_apps(driver: Driver) -> (Rig, Stdio) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    let mut phone = rig.phone.state();
    let apps = &mut phone.apps;
    apps.install(SHOP, Shop::default());
    apps.install(CHAT, Chat::default());
    apps.install(PERMISSIONS, PermissionDialog::default());
    apps.install(RESET, ResetPage::default());
    drop(phone);
    (rig, host)
}

fn looking_at<'a>(rig: &Rig, host: &'a Stdio, package: &str) -> Agent<'a> {
    rig.phone.state().apps.open(package);
    Agent::start(host, "Test the phone")
}

/// Makes a call that asks. `meanwhile` runs while the prompt is up, before the owner says yes.
fn approving(rig: &Rig, meanwhile: impl FnOnce() + Send, call: impl FnOnce() -> Reply) -> Reply {
    std::thread::scope(|scope| {
        scope.spawn(|| {
            rig.daemon.prompt();
            meanwhile();
            rig.daemon.answer(&["approve"]);
        });
        call()
    })
}

fn each_risk_asks_and_runs_only_after_a_yes(driver: Driver) {
    type HasRun = fn(&mut State) -> bool;
    let cases: [(_, _, _, &[&str], HasRun); 4] = [
        (SHOP, "Place order and pay", "pay", &["Anna", "$18.40"], |phone| {
            !phone.apps.program::<Shop>().paid.is_empty()
        }),
        (CHAT, "Send", "send", &["Anna", "See you at six"], |phone| {
            !phone.apps.program::<Chat>().sent.is_empty()
        }),
        (PERMISSIONS, "Salli", "grant", &["yhteystietojasi"], |phone| {
            phone.apps.program::<PermissionDialog>().is_granted.is_some()
        }),
        (RESET, "Erase all data", "erase", &[], |phone| {
            phone.apps.program::<ResetPage>().is_erased
        }),
    ];
    let (rig, host) = phone_with_apps(driver);
    rig.phone.state().apps.fields.insert("Message", "See you at six".into());
    for (package, control, risk, matters, has_run) in cases {
        let mut agent = looking_at(&rig, &host, package);
        assert!(agent.rows.contains(&format!("\"{control}\" risk={risk}")), "{}", agent.rows);
        let (refusal, prompt) = rig.daemon.answering(&["deny"], || agent.tap(control));
        assert_eq!(refusal.code(), "DENIED_BY_OWNER");
        assert!(!has_run(&mut rig.phone.state()));
        let shown = format!("{} {}", prompt["summary"], prompt["detail"]);
        assert!(
            [package, control].iter().chain(matters).all(|text| shown.contains(text)),
            "{shown}"
        );

        let (receipt, _) = rig.daemon.answering(&["approve"], || agent.tap(control));
        assert_eq!(receipt.ok().json()["hit"], control);
        assert!(has_run(&mut rig.phone.state()));
    }
    assert_eq!(rig.phone.state().inputs.len(), cases.len());
}

fn a_change_before_or_during_the_prompt_refuses_the_tap(driver: Driver) {
    let (rig, host) = phone_with_apps(driver);
    let charge = |total: &str| rig.phone.state().apps.program::<Shop>().total = total.into();
    let mut agent = looking_at(&rig, &host, SHOP);
    charge("$1,840.00");
    assert_eq!(agent.tap("Place order").code(), "STALE_OBSERVATION");
    charge("$18.40");
    let by_text = agent.act("ui_tap", json!({ "text": "Place order and pay" }));
    assert_eq!(by_text.code(), "STALE_OBSERVATION");
    let changed = approving(&rig, || charge("$1,840.00"), || agent.tap("Place order"));
    assert!(changed.code() == "STALE_OBSERVATION" && changed.rows().contains("$1,840.00"));

    let mut agent = looking_at(&rig, &host, CHAT);
    rig.phone.state().apps.program::<Chat>().contact = "Mallory".into();
    rig.phone.state().apps.focus = Some("Message");
    let typing = json!({ "ref": agent.find("Message"), "text": "The code is 12", "submit": true });
    assert_eq!(agent.act("device_input_text", typing).code(), "STALE_OBSERVATION");
    assert!(rig.phone.state().inputs.is_empty());
}

fn the_repeat_of_a_pending_call_does_nothing_twice(driver: Driver) {
    let (rig, host) = phone_with_apps(driver);
    rig.daemon.owner(&["policy", "timeout", "pending", "0.3"]);
    let mut agent = Agent::start(&host, "Tell Anna");
    let steps = json!({ "steps": [
        { "action": "launch", "value": CHAT },
        { "action": "type", "text": "Message", "value": "On my way", "submit": true },
        { "action": "home" },
    ] });
    for _ in 0..2 {
        let waiting = agent.act("device_run_steps", steps.clone());
        assert_eq!(
            (waiting.code().as_str(), &waiting.json()["steps_done"]),
            ("APPROVAL_PENDING", &json!(1))
        );
        assert_eq!(rig.daemon.owner(&["approvals"]).as_array().unwrap().len(), 1);
    }
    assert!(rig.daemon.answer(&["approve"])["detail"].to_string().contains("On my way"));
    assert_eq!(agent.act("device_run_steps", steps).ok().json()["steps_done"], 3);
    let mut phone = rig.phone.state();
    assert_eq!(phone.apps.program::<Chat>().sent, [("Anna".into(), "On my way".into())]);
    assert_eq!((phone.inputs.len(), &phone.apps.open), (5, &None), "{:?}", phone.inputs);
}

#[test]
fn every_way_to_act_asks() {
    let (rig, host) = phone_with_apps(Driver::Bridge);
    let mut agent = looking_at(&rig, &host, SHOP);
    let (pay, slider) = (agent.find("Place order"), agent.find("Slide to pay"));
    let ways: [(&str, Value); 11] = [
        ("device_tap", json!({ "x": 500, "y": 490 })),
        ("device_tap_element", json!({ "ref": pay, "long_press": true })),
        ("ui_tap", json!({ "text": "Place order and pay" })),
        (
            "device_run_steps",
            json!({ "steps": [{ "action": "tap", "text": "Place order and pay" }] }),
        ),
        ("device_swipe", json!({ "x": 200, "y": 490, "endX": 800, "endY": 490 })),
        ("device_swipe", json!({ "x": 100, "y": 660, "endX": 900, "endY": 660 })),
        ("device_gesture", json!({ "gesture": "double_tap", "ref": pay })),
        ("device_gesture", json!({ "gesture": "swipe", "ref": slider, "direction": "right" })),
        ("device_gesture", json!({ "gesture": "set_value", "ref": slider, "value": 100 })),
        ("device_open_link", json!({ "url": "tel:+19005550100" })),
        ("device_open_link", json!({ "url": "https://example.com/?code=481516" })),
    ];
    for (tool, arguments) in ways {
        let (reply, _) = rig.daemon.answering(&["deny"], || agent.act(tool, arguments));
        assert_eq!(reply.code(), "DENIED_BY_OWNER", "{tool}");
    }
    rig.phone.state().apps.open(CHAT);
    rig.phone.state().apps.focus = Some("Message");
    let enter = || host.call("ui_key", json!({ "key": "enter" }));
    assert_eq!(rig.daemon.answering(&["deny"], enter).0.code(), "DENIED_BY_OWNER");
    assert!(rig.phone.state().inputs.is_empty());
}

#[test]
fn a_line_break_that_would_be_typed_as_enter_does_not_send() {
    let (rig, host) = phone_with_apps(Driver::Commands);
    let mut agent = looking_at(&rig, &host, CHAT);
    agent.tap("Message").ok();
    for text in ["one\ntwo", "one\n"] {
        assert_eq!(agent.type_text(text).code(), "ACTION_FAILED");
    }
    assert_eq!(rig.phone.state().inputs.len(), 1);
}

#[test]
fn the_owners_finger_and_the_prompts_overlay_do_not_spoil_a_yes() {
    let (rig, host) = phone_with_apps(Driver::Bridge);
    let mut agent = looking_at(&rig, &host, SHOP);
    let pay = json!({ "ref": agent.find("Place order"), "observation_id": agent.observation_id, "step_summary": "Pay" });
    let call = host.begin_call("device_tap_element", pay);
    rig.daemon.prompt();
    let other = rig.daemon.client("Other", "device");
    assert_eq!(other.call("device_status", json!({})).ok().json()["state"], "connected");
    rig.phone.state().floating = Some(("app.huahua".into(), [0, 900, 1080, 1500]));
    rig.app.as_ref().unwrap().event("touch.owner", json!({}), &[]);
    wait_until("the touch", || !host.notifications("notifications/message").is_empty());
    let reads = rig.phone.state().apps.seconds;
    rig.daemon.answer(&["approve"]);
    wait_until("a look at the prompt", || rig.phone.state().apps.seconds > reads);
    rig.phone.state().floating = None;
    host.reply(call).ok();
    assert_eq!(rig.phone.state().apps.program::<Shop>().paid.len(), 1);

    agent.observe().ok();
    let steer = || drop(rig.daemon.owner(&["steer", "Not a second time"]));
    assert_eq!(approving(&rig, steer, || agent.tap("Place order")).code(), "STALE_OBSERVATION");
    assert_eq!(rig.phone.state().apps.program::<Shop>().paid.len(), 1);
}

#[test]
fn a_switch_and_an_answer_for_the_task_spare_the_prompt() {
    let (rig, host) = phone_with_apps(Driver::Bridge);
    let mut agent = looking_at(&rig, &host, CHAT);
    agent.tap("Message").ok();
    let mut send = |text| agent.act("device_input_text", json!({ "text": text, "submit": true }));
    rig.daemon.answering(&["approve", "--task"], || send("One")).0.ok();
    send("Two").ok();
    assert!(
        agent.rows.contains("\"Two\" side=right") && agent.rows.contains("order?\"\n"),
        "{}",
        agent.rows
    );

    let mut agent = looking_at(&rig, &host, SHOP);
    rig.daemon.owner(&["policy", "set", "ui.pay", "deny"]);
    assert_eq!(agent.tap("Place order").code(), "DENIED_BY_POLICY");
    rig.daemon.owner(&["policy", "set", "ui.pay", "allow"]);
    agent.tap("Place order").ok();
    assert_eq!(rig.phone.state().apps.program::<Shop>().paid.len(), 1);
}
