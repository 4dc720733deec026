//! The `notifications` pack.

use std::time::{SystemTime, UNIX_EPOCH};

use huahua_e2e::harness::{Client, Reply};
use serde_json::{Value, json};

use super::{Setup, answered, assert_fails};

const CHAT: &str = "com.example.chat";
const CODE: &str = "482913";

fn setup() -> Setup {
    let setup = Setup::with_app();
    setup.set_switch("notifications", "allow");
    setup.packs().notifications = Some(Vec::new());
    setup
}

impl Setup {
    /// A button that is labelled "Reply" takes text.
    fn post(&self, package: &str, text: &str, buttons: &[&str]) {
        let button = |label: &&str| json!({ "label": label, "takes_text": *label == "Reply" });
        let mut packs = self.packs();
        let active = packs.notifications.as_mut().unwrap();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as usize;
        active.push(json!({
            "key": format!("0|{package}|{}", active.len()), "package": package, "app": "Messages",
            "posted_ms": now + active.len(), "title": "小李", "text": text,
            "can_open": true, "can_dismiss": true, "buttons": buttons.iter().map(button).collect::<Value>(),
        }));
    }

    fn notifications(&self, filter: Value) -> Vec<Value> {
        let reply = self.client.call("notification_list", filter).ok().json();
        reply["notifications"].as_array().unwrap().clone()
    }

    /// The arguments that do this to the newest notification.
    fn to_newest(&self, mut action: Value) -> Value {
        action["id"] = self.notifications(json!({}))[0]["id"].clone();
        action
    }

    fn act(&self, arguments: &Value) -> Reply {
        self.client.call("notification_act", arguments.clone())
    }
}

#[test]
fn the_first_use_asks_and_says_what_is_missing() {
    let setup = Setup::with_app();
    let (reply, _) = setup.approved("notification_list", json!({}));
    assert_fails(&reply, "PHONE_SETUP_REQUIRED", "Notification access");
    let without_app = Setup::with_shell().approved("notification_list", json!({})).0;
    assert_fails(&without_app, "PHONE_SETUP_REQUIRED", "HuAHua app");
}

#[test]
fn protected_apps_are_left_out_and_sensitive_ones_ask() {
    let (setup, wallet) = (setup(), "com.eg.android.AlipayGphone");
    setup.post("com.example.diary", "Dear diary", &[]);
    let dismiss = setup.to_newest(json!({ "action": "dismiss" }));
    setup.protect("com.example.diary");
    setup.post("app.huahua", "Allow?", &["Allow"]);
    setup.post(wallet, "余额 88 元", &[]);
    setup.post(CHAT, "晚上吃什么？", &[]);

    let listed = setup.client.call("notification_list", json!({}));
    assert_eq!(listed.json()["notifications"].as_array().unwrap().len(), 1);
    assert!(listed.json()["note"].as_str().unwrap().contains(wallet));
    assert!(!["diary", "huahua", "余额"].iter().any(|word| listed.text().contains(word)));
    assert_fails(&setup.act(&dismiss), "NOT_FOUND", "");
    assert_fails(&setup.on_app("notification_list", "com.example.diary"), "DENIED_BY_POLICY", "");
    let (allowed, _) = setup.approved("notification_list", json!({ "package": wallet }));
    assert!(allowed.text().contains("余额"), "{}", allowed.text());
}

#[test]
fn a_code_is_masked_until_the_owner_allows_it_once_and_is_never_stored() {
    let setup = setup();
    setup.post(CHAT, &format!("【商城】验证码{CODE}，5分钟内有效"), &[&format!("Copy {CODE}")]);
    let listed = setup.notifications(json!({ "contains": "验证码" }));
    assert_eq!(listed[0]["text"], "【商城】验证码[code]，5分钟内有效");
    assert!(!json!(listed).to_string().contains(CODE));
    assert!(setup.notifications(json!({ "contains": "验证码4" })).is_empty());
    let copy = setup.to_newest(json!({ "action": "press", "button": "Copy [code]" }));
    let (refused, _) = answered(&setup.daemon, &setup.client, &["deny"], "notification_act", copy);
    assert_fails(&refused, "DENIED_BY_OWNER", "");

    let (read, always) =
        (setup.to_newest(json!({ "action": "read_code" })), ["approve", "--always"]);
    let (reply, _) =
        answered(&setup.daemon, &setup.client, &always, "notification_act", read.clone());
    assert!(reply.text().contains(CODE), "{}", reply.text());
    assert_fails(&setup.act(&read), "APPROVAL_PENDING", "");

    assert!(setup.daemon.owner(&["log"]).to_string().contains("one-time code"));
    for file in std::fs::read_dir(setup.daemon.state_dir()).unwrap().flatten() {
        let stored = std::fs::read(file.path()).unwrap_or_default();
        let stored = String::from_utf8_lossy(&stored);
        assert!(!stored.contains(&format!("码{CODE}")) && !stored.contains("商城"), "{file:?}");
    }
}

#[test]
fn a_reply_is_a_send_and_a_button_is_judged_by_its_label() {
    let setup = setup();
    setup.post(CHAT, "Dinner was ¥88", &["Reply", "Mark as read", "Pay now"]);
    let buttons = &setup.notifications(json!({}))[0]["buttons"];
    assert_eq!(
        *buttons,
        json!([{ "label": "Mark as read" }, { "label": "Pay now", "risk": "pay" }])
    );

    let reply = setup.to_newest(json!({ "action": "reply", "text": "好的" }));
    let for_task = ["approve", "--task"];
    let (sent, prompt) =
        answered(&setup.daemon, &setup.client, &for_task, "notification_act", reply.clone());
    sent.ok();
    assert!(prompt["detail"].as_str().unwrap().contains("好的"), "{prompt}");
    setup.act(&reply).ok();
    let press =
        |label: &str| setup.act(&setup.to_newest(json!({ "action": "press", "button": label })));
    press("mark as read").ok();
    assert_fails(&press("Pay now"), "APPROVAL_PENDING", "");
    assert_fails(&press("Archive"), "INVALID_ARGUMENTS", "does not offer");
    setup.act(&setup.to_newest(json!({ "action": "open" }))).ok();
    setup.act(&setup.to_newest(json!({ "action": "dismiss" }))).ok();
    let expected =
        ["reply Reply 好的", "reply Reply 好的", "press Mark as read", "open", "dismiss"];
    assert_eq!(setup.packs().events, expected);

    setup.post("com.example.mail", "Hello", &["Reply"]);
    let elsewhere = setup.to_newest(json!({ "action": "reply", "text": "好的" }));
    assert_fails(&setup.act(&elsewhere), "APPROVAL_PENDING", "");
}

#[test]
fn a_notification_that_changes_while_the_prompt_is_up_is_left_alone() {
    let setup = setup();
    setup.daemon.owner(&["policy", "timeout", "pending", "0"]);
    setup.post(CHAT, "Dinner was ¥88", &["Pay now"]);
    let press = setup.to_newest(json!({ "action": "press", "button": "Pay now" }));
    std::thread::scope(|scope| {
        let call = scope.spawn(|| setup.act(&press));
        setup.daemon.prompt();
        setup.packs().notifications.as_mut().unwrap()[0]["posted_ms"] = json!(1);
        setup.daemon.answer(&["approve"]);
        assert_fails(&call.join().unwrap(), "NOT_FOUND", "");
    });
    assert!(setup.packs().events.is_empty());
}

#[test]
fn waiting_ends_with_a_match_or_with_the_time() {
    let setup = setup();
    setup.post(CHAT, "On my way", &[]);
    let wait = |arguments: Value| setup.client.call("notification_wait", arguments);
    let first = wait(json!({ "contains": "my WAY" })).json()["notifications"][0].take();
    let later = json!({ "after_ms": first["posted_ms"], "timeout_ms": 0 });
    assert_fails(&wait(later), "TIMEOUT", "Call again");
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| wait(json!({ "package": CHAT, "contains": "到了" })));
        setup.post("com.example.mail", "到了", &[]);
        setup.post(CHAT, "我到了", &[]);
        assert_eq!(waiting.join().unwrap().json()["notifications"][0]["text"], "我到了");
    });
}
