use huahua_e2e::harness::{Client, Daemon};
use serde_json::json;

use super::{remember, search};

const JSONL: &str = r#"{"type":"entity","name":"Ada","entityType":"person","observations":["喜欢猫"]}

{"type":"relation","from":"Ada","to":"Ada","relationType":"TRUSTS"}
"#;

#[test]
fn both_servers_files_are_read_however_they_were_saved() {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "memory,file.read");
    let mcpbox = json!({
        "entities": [{ "name": "Ada", "type": "person", "folder": "未分类", "observations": ["喜欢猫"], "createdAt": 5 }],
        "relations": [{ "from": "Ada", "to": "Ada", "type": "TRUSTS" }],
        "revision": 3,
    });
    let utf16 = format!("\u{feff}{}", JSONL.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let list = format!("[{}]", JSONL.trim().replace("\n\n", ","));
    let texts = [
        JSONL.into(),
        JSONL.replace('\n', "\r"),
        list,
        mcpbox.to_string(),
        format!("\u{feff}{mcpbox:#}"),
    ];
    daemon.owner(&["policy", "set", "memory", "allow"]);
    for content in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        std::fs::write(daemon.root().join("graph"), content).unwrap();
        client.call("memory_import", json!({ "path": "graph", "mode": "replace" })).ok();
        assert_eq!(
            client.call("open_nodes", json!({ "names": ["Ada"] })).json(),
            json!({
                "entities": [{ "name": "Ada", "entityType": "person", "observations": ["喜欢猫"] }],
                "relations": [{ "from": "Ada", "to": "Ada", "relationType": "TRUSTS" }],
            })
        );
    }
}

#[test]
fn a_broken_file_names_its_line_and_replaces_nothing() {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "memory,file.read");
    daemon.owner(&["policy", "set", "memory", "allow"]);
    remember(&client, json!([{ "name": "Kept" }]));
    for (content, words) in [
        (format!("{JSONL}{{\"type\":"), "line 4"),
        ("{}".into(), "`entities`"),
        ("[]".into(), "an empty list"),
        ("[[], []]".into(), "in item 1"),
        (String::new(), "not a memory file"),
    ] {
        std::fs::write(daemon.root().join("graph"), content).unwrap();
        let reply = client.call("memory_import", json!({ "path": "graph", "mode": "replace" }));
        assert!(reply.is_error() && reply.text().contains(words), "{}", reply.text());
    }
    assert_eq!(search(&client, "Kept"), ["Kept"]);
}

#[test]
fn a_lone_file_is_restored_as_the_memory_or_told_where_it_is_broken() {
    let daemon = Daemon::start();
    let file = daemon.root().join("graph");
    let import = ["backup", "import", file.to_str().unwrap()];
    std::fs::write(&file, "{\n\"entities\": [],\n}").unwrap();
    let refusal = String::from_utf8(daemon.try_owner(&import).stderr).unwrap();
    assert!(refusal.contains("trailing comma at line 3"), "{refusal}");
    std::fs::write(&file, format!("[{}]", JSONL.trim().replace("\n\n", ","))).unwrap();
    daemon.owner(&import);
    assert_eq!(search(&daemon.client("Agent", "memory"), "Ada"), ["Ada"]);
}

#[test]
fn an_export_needs_the_file_pack_and_the_owners_yes() {
    let daemon = Daemon::start();
    let (plain, writer) = (daemon.client("Plain", "memory"), daemon.client("Writer", "all"));
    remember(&writer, json!([{ "name": "Ada", "entityType": "person" }]));
    let arguments = json!({ "path": "out.json" });
    assert_eq!(plain.call("memory_export", arguments.clone()).code(), "PACK_NOT_GRANTED");
    daemon.answering(&["approve"], || writer.call("memory_export", arguments.clone()).ok());
    let exported: serde_json::Value =
        serde_json::from_slice(&std::fs::read(daemon.root().join("out.json")).unwrap()).unwrap();
    assert_eq!(exported["entities"][0]["type"], "person");
    assert_eq!(writer.call("memory_import", arguments).ok().json()["entities_created"], 0);
}
