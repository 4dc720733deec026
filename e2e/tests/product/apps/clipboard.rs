//! The `clipboard` pack.

use huahua_e2e::harness::Client;
use serde_json::json;

use super::{Setup, assert_fails};

#[test]
fn setting_and_reading_ask_apart() {
    let (setup, text) = (Setup::with_app(), "北京市 \"朝阳区\"\r\n🙂");
    let (_, prompt) = setup.approved("clipboard_set", json!({ "text": text }));
    assert!(prompt["detail"].as_str().unwrap().contains("朝阳区"), "{prompt}");
    assert_eq!(setup.approved("clipboard_get", json!({})).0.json()["text"], text);
    assert!(!setup.daemon.owner(&["log"]).to_string().contains("朝阳区"));
}

#[test]
fn nothing_sensitive_is_returned_whatever_the_policy() {
    let setup = Setup::with_app();
    setup.daemon.owner(&["policy", "preset", "allow"]);
    let token = setup.daemon.owner(&["clients", "add", "other"])["token"].take();
    let copied = [setup.daemon.card(&[]), format!("{{\"token\": {token}}}")]
        .map(|text| json!({ "text": text }));
    for clip in copied.into_iter().chain([json!({ "sensitive": true })]) {
        setup.packs().clipboard = clip;
        assert_fails(
            &setup.client.call("clipboard_get", json!({})),
            "DENIED_BY_POLICY",
            "sensitive",
        );
    }
    setup.client.call("clipboard_set", json!({ "text": "" })).ok();
    assert!(setup.client.call("clipboard_get", json!({})).ok().json()["text"].is_null());
}

#[test]
fn a_long_text_comes_whole_in_pages() {
    let (setup, text) = (Setup::with_app(), "字\"\u{1}a".repeat(20_000));
    setup.set_switch("clipboard", "allow");
    setup.packs().clipboard = json!({ "text": text });
    let (mut offset, mut read) = (json!(0), String::new());
    while !offset.is_null() {
        let mut page = setup.client.call("clipboard_get", json!({ "offset": offset })).json();
        read += page["text"].as_str().unwrap();
        offset = page["next_offset"].take();
    }
    assert!(read == text);
}
