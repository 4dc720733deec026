//! Typing without the service, and into fields that have no node.

use huahua_e2e::harness::Rig;
use huahua_e2e::phone::{Fault, NOTES, SIGN_IN};
use serde_json::json;

use super::{Sources, agent_in, phone_with};

const NOTE: &str = "Write a note";
const WAYS_WITHOUT_A_NODE: [(Sources, &[Fault]); 3] = [
    (Sources::Service, &[Fault::EmptyTree]),
    (Sources::ServiceAndShell, &[Fault::EmptyTree, Fault::OldAndroid]),
    (Sources::AppAndShell, &[Fault::EmptyTree]),
];

#[test]
fn a_paste_that_would_empty_the_clipboard_asks_first() {
    let (rig, host) = phone_with(Sources::AppAndShell, &[]);
    let clip = json!({ "text": "the owner's" });
    rig.phone.state().packs.clipboard = clip.clone();
    let mut agent = agent_in(&rig, &host, NOTES);
    let typing = json!({ "ref": agent.find(NOTE), "text": "鸡蛋" });
    rig.daemon.owner(&["policy", "timeout", "pending", "0.001"]);
    assert_eq!(agent.act("device_input_text", typing.clone()).code(), "APPROVAL_PENDING");
    let prompt = rig.daemon.prompt();
    assert!(prompt["summary"].as_str().unwrap().contains("empties your clipboard"), "{prompt}");
    assert_eq!(rig.phone.state().packs.clipboard, clip);
    assert!(rig.phone.state().inputs.is_empty());
    rig.daemon.answer(&["approve"]);
    agent.act("device_input_text", typing).ok();
    assert_eq!(field(&rig, NOTE), "鸡蛋");

    rig.phone.state().packs.clipboard = clip.clone();
    rig.daemon.owner(&["policy", "set", "clipboard", "deny"]);
    assert_eq!(agent.type_text("面包").code(), "DENIED_BY_POLICY");
    assert_eq!(rig.phone.state().packs.clipboard, clip);
}

#[test]
fn a_field_that_refuses_the_services_text_is_pasted_into_after_a_yes() {
    let (rig, host) = phone_with(Sources::ServiceAndShell, &[Fault::SetTextRefused]);
    let clip = json!({ "text": "the owner's" });
    rig.phone.state().packs.clipboard = clip.clone();
    let mut agent = agent_in(&rig, &host, NOTES);
    agent.tap(NOTE).ok();
    rig.daemon.owner(&["policy", "timeout", "pending", "0.001"]);
    assert_eq!(agent.type_text("milk").code(), "APPROVAL_PENDING");
    assert!(rig.daemon.prompt()["summary"].to_string().contains("empties your clipboard"));
    assert_eq!(rig.phone.state().packs.clipboard, clip);
    rig.daemon.answer(&["approve"]);
    assert!(agent.type_text("milk").ok().text().contains("emptied the phone's clipboard"));
    assert_eq!(field(&rig, NOTE), "milk");
}

#[test]
fn chinese_is_pasted_while_the_service_is_off() {
    let (rig, host) = phone_with(Sources::AppAndShell, &[]);
    rig.daemon.owner(&["policy", "set", "clipboard", "allow"]);
    let mut agent = agent_in(&rig, &host, NOTES);
    agent.tap(NOTE).ok();
    assert!(!agent.type_text("milk, ").ok().text().contains("clipboard"));
    assert!(agent.type_text("鸡蛋\t🥚").ok().text().contains("emptied the phone's clipboard"));
    assert_eq!(field(&rig, NOTE), "milk, 鸡蛋\t🥚");
    agent.act("ui_input", json!({ "text": "面包", "clear": true })).ok();
    assert_eq!(field(&rig, NOTE), "面包");
    assert_eq!(rig.phone.state().paste_text, None);
}

#[test]
fn a_field_without_a_node_takes_text() {
    for (sources, faults) in WAYS_WITHOUT_A_NODE {
        let (rig, host) = phone_with(sources, faults);
        if sources == Sources::AppAndShell {
            rig.daemon.owner(&["policy", "set", "clipboard", "allow"]);
        }
        let mut agent = agent_in(&rig, &host, NOTES);
        assert!(agent.type_text("早").is_error(), "no field has the focus yet");
        rig.phone.state().apps.focus = Some(NOTE);
        agent.observe();
        let receipt = agent.type_text("你好").ok().text();
        assert_eq!(field(&rig, NOTE), "你好", "{sources:?}");
        let can_read_back = sources == Sources::Service;
        assert_eq!(receipt.contains("cannot be read back"), !can_read_back, "{receipt}");

        let cleared = agent.act("ui_input", json!({ "text": "再见", "clear": true }));
        let expected = if can_read_back { ("", "再见") } else { ("UNSUPPORTED", "你好") };
        assert_eq!((cleared.code().as_str(), field(&rig, NOTE).as_str()), expected);
    }
}

#[test]
fn a_password_field_without_a_node_stays_the_owners() {
    for (sources, faults) in WAYS_WITHOUT_A_NODE {
        let (rig, host) = phone_with(sources, faults);
        let mut agent = agent_in(&rig, &host, SIGN_IN);
        rig.phone.state().apps.focus = Some("Password");
        assert_eq!(agent.type_text("密码").code(), "HANDOFF_REQUIRED", "{sources:?}");
        agent.observe();
        assert_eq!(agent.act("ui_key", json!({ "key": "29" })).code(), "HANDOFF_REQUIRED");
        assert!(rig.phone.state().inputs.is_empty());
    }
}

#[test]
fn text_that_a_field_without_a_node_cuts_short_is_reported() {
    let (rig, host) = phone_with(Sources::Service, &[Fault::EmptyTree]);
    let mut agent = agent_in(&rig, &host, NOTES);
    rig.phone.state().apps.focus = Some(NOTE);
    rig.phone.state().apps.max_length = Some(2);
    assert_eq!(agent.type_text("一二三").code(), "TEXT_MISMATCH");
}

fn field(rig: &Rig, hint: &str) -> String {
    rig.phone.state().apps.fields.get(hint).cloned().unwrap_or_default()
}
