use huahua_e2e::harness::{Client, Daemon};
use serde_json::json;

use super::{lists, refusal};

#[test]
fn a_custom_pack_grants_exactly_its_tools_for_as_long_as_it_exists() {
    let daemon = Daemon::start();
    let saved = daemon.owner(&["packs", "set", "recall", "--tools", "memory_stats,not_yet"]);
    assert_eq!(saved["unknown"], json!(["not_yet"]));
    let client = daemon.client("Cursor", "recall");
    assert!(lists(&client, "memory_stats") && !lists(&client, "read_graph"));
    client.call("memory_stats", json!({})).ok();
    assert_eq!(client.call("read_graph", json!({})).code(), "PACK_NOT_GRANTED");

    daemon.owner(&["packs", "set", "recall", "--tools", "read_graph"]);
    client.call("read_graph", json!({})).ok();
    assert_eq!(client.call("memory_stats", json!({})).code(), "PACK_NOT_GRANTED");

    daemon.owner(&["packs", "delete", "recall"]);
    daemon.owner(&["packs", "set", "recall", "--tools", "read_graph"]);
    assert_eq!(client.call("read_graph", json!({})).code(), "PACK_NOT_GRANTED");
}

#[test]
fn a_bad_pack_is_refused_with_its_reason() {
    let daemon = Daemon::start();
    let set = |id| refusal(&daemon, &["packs", "set", id, "--tools", "get_token"]);
    assert!(set("Shell").contains("built in"));
    assert!(set("all").contains("built in"));
    assert!(set("a,all").contains("ASCII letters"));
    assert!(refusal(&daemon, &["packs", "delete", "core"]).contains("built in"));
    assert!(refusal(&daemon, &["packs", "delete", "none"]).contains("no pack"));
    assert!(refusal(&daemon, &["packs", "settings", "--idle-reset", "9999"]).contains("1440"));
}

#[test]
fn the_stated_cost_of_each_pack_is_near_a_tokenizers() {
    let daemon = Daemon::start();
    let listed = daemon.client("Cursor", "all").request("tools/list", json!({}));
    let (listed, packs) = (listed["result"]["tools"].as_array().unwrap(), daemon.owner(&["packs"]));
    assert_eq!(daemon.owner(&["tools"]).as_array().unwrap().len(), listed.len());
    let tokenizer = tiktoken_rs::o200k_base().unwrap();
    for pack in packs.as_array().unwrap() {
        let held =
            listed.iter().filter(|tool| pack["tools"].as_array().unwrap().contains(&tool["name"]));
        let counted: usize =
            held.map(|tool| tokenizer.encode_ordinary(&tool.to_string()).len()).sum();
        let stated = pack["tokens"].as_u64().unwrap() as usize;
        assert!(stated.abs_diff(counted) <= counted / 4, "{}: {stated}, {counted}", pack["id"]);
    }
}

#[test]
fn a_client_is_found_by_its_name_unless_that_is_anothers_id() {
    let daemon = Daemon::start();
    let cursor = daemon.client("Cursor", "file.read");
    let namesake = daemon.client(&cursor.id, "file.read");
    daemon.owner(&["clients", "packs", "cursor", "memory"]);
    assert!(lists(&cursor, "read_graph") && !lists(&namesake, "read_graph"));

    let rule =
        ["policy", "rule", "add", "--path", "a", "--action", "allow", "--client", &cursor.id];
    assert_eq!(daemon.owner(&rule)["client_id"], cursor.id);
    daemon.owner(&["clients", "revoke", &cursor.id]);
    assert!(lists(&namesake, "read_file"));
}
