//! The same operations here and on `@modelcontextprotocol/server-memory`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use huahua_e2e::harness::{Client, Daemon, Stdio, repository};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

#[test]
fn a_random_sequence_gives_the_reference_servers_graph() {
    let daemon = Daemon::start();
    let ours = daemon.client("Agent", "memory");
    let mut command = Command::new(repository().join("node_modules/.bin/mcp-server-memory"));
    let theirs = Stdio::start(command.env("MEMORY_FILE_PATH", daemon.root().join("memory.jsonl")));
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut pick = |count: u32| random.next_u32() % count;
    let mut largest = 0;
    for step in 0..600 {
        let (entities, relations) = graph(&theirs.call("read_graph", json!({})).json());
        let names: Vec<_> = entities.keys().collect();
        let opened =
            ours.call("open_nodes", json!({ "names": (0..30).map(name).collect::<Vec<_>>() }));
        assert_eq!(
            graph(&opened.json()),
            (entities.clone(), relations.clone()),
            "after {step} steps"
        );
        largest = largest.max(relations.len());

        // The documented differences are left out: creating a name again, and facts for no entity.
        let (any, fact) = (name(pick(30)), format!("事实 {}", pick(6)));
        let mut existing =
            || names.get(pick(names.len().max(1) as u32) as usize).map(|name| (*name).clone());
        let (from, to) = (existing(), existing());
        let link = json!({ "relations": [{ "from": from, "to": to, "relationType": format!("R{}", pick(2)) }] });
        let (tool, arguments) = match pick(12) {
            choice if (choice < 3 || from.is_none()) && !entities.contains_key(&any) => (
                "create_entities",
                json!({ "entities": [{ "name": any, "entityType": "thing", "observations": [fact] }] }),
            ),
            0..=5 => ("create_relations", link),
            6 | 7 => (
                "add_observations",
                json!({ "observations": [{ "entityName": from, "contents": [fact] }] }),
            ),
            8 => (
                "delete_observations",
                json!({ "deletions": [{ "entityName": any, "observations": [fact] }] }),
            ),
            9 | 10 => ("delete_relations", link),
            _ => ("delete_entities", json!({ "entityNames": [any] })),
        };
        ours.call(tool, arguments.clone()).ok();
        theirs.call(tool, arguments).ok();
    }
    assert!(largest > 20, "the sequence builds a real graph");
}

fn name(number: u32) -> String {
    format!("节点 {number}")
}

fn graph(result: &Value) -> (BTreeMap<String, Value>, BTreeSet<String>) {
    let list = |key: &str| result[key].as_array().unwrap().iter();
    let entity = |record: &Value| {
        (
            record["name"].as_str().unwrap().to_owned(),
            json!([record["entityType"], record["observations"]]),
        )
    };
    let relation =
        |record: &Value| json!([record["from"], record["to"], record["relationType"]]).to_string();
    (list("entities").map(entity).collect(), list("relations").map(relation).collect())
}

#[test]
fn the_owner_walks_renames_and_backs_up_in_the_console() {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "memory");
    let entities = json!([
        { "name": "Ada", "entityType": "person", "observations": ["<b>住在北京</b>"] },
        { "name": "花花", "folder": "pets" },
    ]);
    client.call("create_entities", json!({ "entities": entities })).ok();
    client.call("create_relations", json!({ "relations": [{ "from": "Ada", "to": "花花" }] })).ok();
    let mut node = Command::new("node");
    node.arg(repository().join("e2e/node/memory-pages.mjs"))
        .arg(daemon.ready["console_url"].as_str().unwrap());
    let output = node.arg(daemon.root()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(client.call("read_graph", json!({})).json()["relations"][0]["to"], "Huahua / 花");
}
