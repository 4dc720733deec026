use huahua_e2e::harness::{Client, Daemon};
use huahua_protocol::reply::MAX_TEXT_BYTES;
use proptest::strategy::Strategy;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::json;

use super::{names, remember, search};

#[test]
fn both_servers_argument_names_build_and_prune_a_graph() {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "memory");
    let call = |tool, arguments| client.call(tool, arguments).ok().json();
    remember(
        &client,
        json!([{ "name": "Ada", "observations": ["a"] }, { "name": "花花", "type": "cat", "folder": "pets" }]),
    );
    let again = remember(
        &client,
        json!([{ "name": "Ada", "entityType": "person", "observations": ["a", "b", "c"] }]),
    );
    assert_eq!(again, json!({ "created": 0, "extended": 1, "unchanged": 0 }));
    let links = json!([{ "from": "Ada", "to": "花花" }, { "from": "Ada", "to": "花花", "type": "OWNS" }, { "from": "花花", "to": "Vet" }]);
    assert!(
        call("create_relations", json!({ "relations": links }))["warning"]
            .as_str()
            .unwrap()
            .ends_with("Vet")
    );
    call(
        "delete_observations",
        json!({ "deletions": [{ "entityName": "Ada", "observations": ["a"] }, { "entityName": "Ada", "contents": ["c"] }] }),
    );
    assert_eq!(
        call("read_graph", json!({})),
        json!({
            "entities": [
                { "name": "Ada", "entityType": "person", "observations": ["b"] },
                { "name": "花花", "entityType": "cat", "folder": "pets", "observations": [] },
            ],
            "relations": [
                { "from": "Ada", "to": "花花", "relationType": "OWNS" },
                { "from": "Ada", "to": "花花", "relationType": "RELATED_TO" },
            ],
            "total": 2,
        })
    );
    assert_eq!(
        names(&client.call("read_graph", json!({ "folder": "pets" })), "entities"),
        ["花花"]
    );
    assert_eq!(
        call("delete_relations", json!({ "relations": [{ "from": "Ada", "to": "花花" }] }))["deleted"],
        2
    );
    call("delete_entities", json!({ "entityNames": ["花花"] }));
    assert_eq!(
        call("memory_stats", json!({})),
        json!({ "entities": 1, "observations": 1, "relations": 0, "folders": {}, "types": { "person": 1 } })
    );
    assert_eq!(search(&client, "花"), [""; 0]);
}

#[test]
fn search_ranks_names_first_and_brings_neighbours() {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "memory");
    remember(
        &client,
        json!([
            { "name": "北京" },
            { "name": "北京大学" },
            { "name": "Li", "observations": ["住在北京", "Writes C++ and \"SQL\""] },
            { "name": "Wang" },
        ]),
    );
    client.call("create_relations", json!({ "relations": [{ "from": "Wang", "to": "Li" }] })).ok();
    assert_eq!(search(&client, "北京"), ["北京", "北京大学", "Li"]);
    assert_eq!(search(&client, "\"sql\" c++"), ["Li"]);
    assert_eq!(search(&client, "NOT * OR ("), [""; 0]);
    assert_eq!(
        names(&client.call("search_nodes", json!({ "query": "c++" })), "neighbours"),
        ["Wang"]
    );
}

#[test]
fn search_finds_exactly_what_a_scan_finds() {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "memory");
    let mut runner = TestRunner::deterministic();
    let mut sample = |pattern: &str| pattern.new_tree(&mut runner).unwrap().current();
    let texts: Vec<String> = (0..80).map(|_| sample("[abAB北京é😀\"*%_. -]{0,24}")).collect();
    let entities = texts
        .iter()
        .enumerate()
        .map(|(index, text)| json!({ "name": index.to_string(), "observations": [text] }));
    remember(&client, entities.collect());
    for _ in 0..150 {
        let query = sample("[abAB北京é😀\"*%_.-]{1,4}");
        let scanned = (0..texts.len())
            .filter(|&index| texts[index].to_lowercase().contains(&query.to_lowercase()));
        let mut found: Vec<usize> =
            search(&client, &query).iter().map(|name| name.parse().unwrap()).collect();
        found.sort_unstable();
        assert_eq!(found, scanned.collect::<Vec<_>>(), "{query}");
    }
}

#[test]
fn a_big_entity_is_paged_and_a_bad_one_changes_nothing() {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "memory");
    let facts: Vec<_> = (0..300).map(|index| format!("{index} {}", "长".repeat(200))).collect();
    remember(&client, json!([{ "name": "Diary", "observations": facts }]));
    let mut read = Vec::new();
    while read.len() < facts.len() {
        let reply =
            client.call("open_nodes", json!({ "names": ["Diary"], "offset": read.len() })).ok();
        assert!(reply.text().len() <= MAX_TEXT_BYTES);
        read.extend(reply.json()["entities"][0]["observations"].as_array().cloned().unwrap());
        assert_eq!(
            reply.text().contains(&format!("offset {}", read.len())),
            read.len() < facts.len()
        );
    }
    assert_eq!(read, facts);

    let refused = client
        .call("create_entities", json!({ "entities": [{ "name": "Fine" }, { "name": " " }] }));
    assert_eq!(refused.code(), "INVALID_ARGUMENTS");
    assert_eq!(search(&client, "Fine"), [""; 0]);
}

#[test]
fn an_observation_longer_than_a_result_is_read_in_parts() {
    let daemon = huahua_e2e::harness::Daemon::start();
    let (agent, long) = (daemon.client("agent", "all"), "\"长\n".repeat(8_000));
    agent
        .call("create_entities", json!({ "entities": [{ "name": "a", "observations": [long] }] }))
        .ok();
    let mut read = String::new();
    loop {
        let arguments = json!({ "names": ["a"], "skipChars": read.chars().count() });
        let entity = agent.call("open_nodes", arguments).ok().json()["entities"][0].take();
        read += entity["observations"][0].as_str().unwrap();
        let Some(more) = entity["more"].as_str() else { break };
        assert!(more.ends_with(&format!("skipChars {}.", read.chars().count())), "{more}");
    }
    assert!(read == long);
}
