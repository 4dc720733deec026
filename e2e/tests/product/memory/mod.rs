mod backup;
mod files;
mod graph;
mod store;

use huahua_e2e::harness::{Client, Reply};
use serde_json::{Value, json};

fn remember(client: &dyn Client, entities: Value) -> Value {
    client.call("create_entities", json!({ "entities": entities })).ok().json()
}

/// The names in one list of a result.
fn names(reply: &Reply, list: &str) -> Vec<String> {
    let entities = reply.json()[list].as_array().cloned().unwrap();
    entities.iter().map(|entity| entity["name"].as_str().unwrap().to_owned()).collect()
}

fn search(client: &dyn Client, query: &str) -> Vec<String> {
    names(&client.call("search_nodes", json!({ "query": query, "limit": 200 })).ok(), "entities")
}
