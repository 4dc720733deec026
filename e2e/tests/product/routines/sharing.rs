//! What a client learns of a routine that someone else saved.

use huahua_e2e::harness::{Client, Driver};
use huahua_e2e::phone::NOTES;
use serde_json::json;

use super::rig;
use super::saving::{note, saving};

#[test]
fn another_client_sees_typed_text_only_if_the_owner_allows_it() {
    let (rig, author) = rig(Driver::Bridge);
    note(&author, "door 4821 for Anna");
    author.call("device_save_routine", saving("door", &[("who", "Anna")])).ok();
    author.call("device_task_complete", json!({ "summary": "Noted" })).ok();
    rig.phone.state().apps.notes.clear();
    rig.daemon.owner(&["policy", "set", "tools.manage", "ask"]);
    let describe = json!({ "name": "door" });
    let own = author.call("device_list_routines", describe.clone()).ok().text();
    assert!(own.contains("4821") && own.contains("Anna"), "{own}");

    let other = rig.daemon.client("Other", "device,device.extra");
    let listed = other.call("device_list_routines", json!({})).ok();
    assert_eq!(listed.json()["routines"][0]["parameters"], json!([{ "name": "who" }]));
    let start = json!({ "original_user_command": "笔记" });
    assert!(other.call("device_task_start", start).ok().json()["routines"].is_null());
    let run = json!({ "name": "door", "arguments": [{ "name": "who", "value": "Bob" }] });
    for (tool, arguments) in
        [("device_list_routines", describe), ("device_run_routine", run.clone())]
    {
        let (refusal, prompt) = rig.daemon.answering(&["deny"], || other.call(tool, arguments));
        assert!(refusal.code() == "DENIED_BY_OWNER" && !refusal.text().contains("4821"));
        assert!(prompt["detail"].as_str().unwrap().contains("door 4821"), "{prompt}");
        // This also ends the pause between prompts that follows a no.
        rig.daemon.owner(&["policy", "set", "tools.manage", "ask"]);
    }
    assert!(rig.phone.state().apps.notes.is_empty());
    rig.daemon.answering(&["approve"], || other.call("device_run_routine", run)).0.ok();
    assert_eq!(rig.phone.state().apps.notes, ["door 4821 for Bob"]);
    rig.daemon.owner(&["policy", "timeout", "pending", "0.001"]);
    let steps = other.call("device_list_routines", json!({ "name": "door" })).ok().text();
    assert!(steps.contains("4821"), "the yes lasts for the task: {steps}");
}

#[test]
fn a_routine_that_types_only_its_arguments_is_open_to_whoever_may_use_its_app() {
    let (rig, author) = rig(Driver::Bridge);
    note(&author, "milk");
    author.call("device_save_routine", saving("note", &[("text", "milk")])).ok();
    author.call("device_task_complete", json!({ "summary": "Noted" })).ok();
    rig.daemon.owner(&["policy", "set", "tools.manage", "deny"]);
    let other = rig.daemon.client("Other", "device,device.extra");
    assert!(
        !other.call("device_list_routines", json!({ "name": "note" })).ok().text().contains("milk")
    );
    let run = json!({ "name": "note", "arguments": [{ "name": "text", "value": "tea" }] });
    other.call("device_run_routine", run.clone()).ok();
    assert_eq!(rig.phone.state().apps.notes, ["milk", "tea"]);

    rig.daemon.owner(&["protect", NOTES]);
    assert_eq!(other.call("device_run_routine", run).code(), "NOT_FOUND");
}
