//! What an agent can do with the five pack tools.

use huahua_e2e::harness::{Client, Daemon};
use serde_json::json;

use super::{lists, refusal, with_agent_control};

#[test]
fn the_pack_tools_are_off_until_the_owner_turns_them_on() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "all");
    let before = client.tool_names().len();
    assert_eq!(client.call("list_packs", json!({})).code(), "DENIED_BY_POLICY");
    daemon.owner(&["packs", "settings", "--agent-control", "on"]);
    assert_eq!(client.tool_names().len(), before + 5);

    client.call("deactivate_pack", json!({ "pack": "memory" })).ok();
    daemon.owner(&["packs", "settings", "--agent-control", "off"]);
    assert_eq!(client.tool_names().len(), before);
}

#[test]
fn an_agent_shows_and_hides_within_its_grant_and_for_itself() {
    let daemon = with_agent_control();
    daemon.owner(&["profiles", "set", "default", "--packs", "memory"]);
    let client = daemon.client("Cursor", "memory,device");
    let other = daemon.client("Other", "memory,device");
    let packs = client.call("list_packs", json!({ "showTools": false })).ok().json();
    let states =
        packs["packs"].as_array().unwrap().iter().map(|pack| [&pack["id"], &pack["active"]]);
    let expected = json!([["device", false], ["core", true], ["memory", true]]);
    assert_eq!(json!(states.collect::<Vec<_>>()), expected);

    client.call("activate_pack", json!({ "pack": "device" })).ok();
    client.call("deactivate_pack", json!({ "pack": "memory" })).ok();
    assert!(lists(&client, "device_tap") && !lists(&client, "read_graph"));
    assert!(!lists(&other, "device_tap") && lists(&other, "read_graph"));
    assert!(lists(&client.in_profile("work"), "read_graph"));
    client.call("read_graph", json!({})).ok();

    let code = |tool, pack| client.call(tool, json!({ "pack": pack })).code();
    assert_eq!(code("activate_pack", "shell"), "PACK_NOT_GRANTED");
    assert_eq!(code("activate_pack", "all"), "NOT_FOUND");
    assert_eq!(code("deactivate_pack", "core"), "INVALID_ARGUMENTS");
    let reset = client.call("reset_packs", json!({})).ok().json();
    assert_eq!(reset["active"], json!(["core", "memory"]));
}

#[test]
fn no_custom_pack_widens_a_grant() {
    let daemon = with_agent_control();
    daemon.owner(&["packs", "set", "given", "--tools", "memory_stats"]);
    let (client, other) = (daemon.client("Cursor", "given"), daemon.client("Other", "core"));
    let manage = |client: &dyn Client, action, id| {
        let tools = ["memory_stats", "read_graph"];
        client.call(
            "manage_pack",
            json!({ "action": action, "id": id, "title": "T", "tools": tools }),
        )
    };
    assert_eq!(manage(&client, "update", "given").code(), "DENIED_BY_POLICY");
    assert_eq!(manage(&client, "delete", "given").code(), "DENIED_BY_POLICY");
    assert_eq!(manage(&client, "create", "given").code(), "INVALID_ARGUMENTS");
    assert_eq!(manage(&client, "create", "memory").code(), "INVALID_ARGUMENTS");

    let made = manage(&client, "create", "mine").ok().json();
    assert_eq!(made["unknown_or_not_granted"], json!(["read_graph"]));
    client.call("deactivate_pack", json!({ "pack": "given" })).ok();
    client.call("activate_pack", json!({ "pack": "mine" })).ok();
    assert!(lists(&client, "memory_stats") && !lists(&client, "read_graph"));
    assert_eq!(client.call("read_graph", json!({})).code(), "PACK_NOT_GRANTED");
    assert_eq!(manage(&other, "update", "mine").code(), "DENIED_BY_POLICY");
    assert!(refusal(&daemon, &["clients", "packs", &client.id, "mine"]).contains("no pack"));

    // Once the owner has saved it, it can be granted, and is no longer the agent's to edit.
    daemon.owner(&["packs", "set", "mine", "--tools", "memory_stats"]);
    daemon.owner(&["clients", "packs", &client.id, "mine"]);
    assert_eq!(manage(&client, "update", "mine").code(), "DENIED_BY_POLICY");
}

#[test]
fn an_agent_updates_and_deletes_its_own_pack_with_the_owners_approval() {
    let daemon = with_agent_control();
    let client = daemon.client("Cursor", "memory");
    let order = json!({ "action": "create", "title": "回忆", "tools": ["read_graph"] });
    let id = client.call("manage_pack", order).ok().json()["id"].take();
    client.call("manage_pack", json!({ "action": "update", "id": id, "description": "D" })).ok();
    let stored = || daemon.owner(&["packs"]).as_array().unwrap().last().unwrap().clone();
    let pack = stored();
    assert_eq!([&pack["title"], &pack["description"], &pack["author"]], ["回忆", "D", "Cursor"]);

    daemon.owner(&["policy", "preset", "custom"]);
    let delete = || client.call("manage_pack", json!({ "action": "delete", "id": id }));
    daemon.answering(&["approve"], delete).0.ok();
    assert_eq!(stored()["built_in"], true);
}
