//! What holds for every tool, checked on every tool.

use huahua_e2e::harness::{Agent, Client, Driver, Http, Rig};
use huahua_e2e::phone::{NOTES, packs};
use huahua_protocol::tools;
use serde_json::{Map, Value, json};

use super::snapshot::{self, Snapshot};

const BUILD: &str = "com.example.build";

/// A daemon that offers every tool, and the tools as it lists them.
fn everything() -> (Rig, Http, Vec<Value>) {
    let rig = Rig::start(Driver::Bridge);
    rig.daemon.owner(&["packs", "settings", "--agent-control", "true"]);
    let client = rig.daemon.client("Walker", "all");
    let listed =
        client.request("tools/list", json!({}))["result"]["tools"].as_array().cloned().unwrap();
    let names = |tools: Vec<String>| tools.into_iter().collect::<std::collections::BTreeSet<_>>();
    assert_eq!(
        names(client.tool_names()),
        names(tools::built_in().into_iter().map(|tool| tool.name).collect())
    );
    assert_eq!(listed.len(), tools::built_in().len(), "no name is used twice");
    (rig, client, listed)
}

#[test]
fn every_schema_is_flat_and_every_tool_says_what_it_can_do() {
    for tool in everything().2 {
        let name = tool["name"].as_str().unwrap();
        assert!(name.len() <= 40 && !tool["description"].as_str().unwrap().is_empty(), "{name}");
        assert!(
            tool["annotations"]["readOnlyHint"] == true
                || tool["annotations"]["destructiveHint"].is_boolean(),
            "{name}"
        );
        assert_eq!(tool["inputSchema"]["type"], "object", "{name}");
        assert_flat(name, &tool["inputSchema"]);
    }
}

fn assert_flat(tool: &str, schema: &Value) {
    for keyword in ["$ref", "$schema", "$defs", "definitions", "oneOf", "anyOf", "allOf", "const"] {
        assert!(schema.get(keyword).is_none(), "{tool} uses {keyword}");
    }
    assert!(schema["type"].as_str().is_some_and(|name| name != "null"), "{tool} has {schema}");
    let properties = schema["properties"].as_object().into_iter().flat_map(Map::values);
    properties.chain(schema.get("items")).for_each(|inner| assert_flat(tool, inner));
}

/// Gives the arguments of [`plausible`] something to work on, and leaves every switch on allow.
fn furnish(rig: &Rig, client: &Http) {
    let root = rig.daemon.root();
    std::fs::write(root.join("file"), "1").unwrap();
    std::fs::write(root.join("trashed"), "1").unwrap();
    rig.daemon.owner(&["policy", "preset", "allow"]);
    client.call("delete_path", json!({ "path": "trashed" })).ok();
    client.call("create_custom_tool", json!({ "name": "mine", "command": "true" })).ok();
    client
        .call(
            "manage_pack",
            json!({ "action": "create", "id": "mine", "title": "Mine", "tools": ["read_file"] }),
        )
        .ok();
    rig.daemon.owner(&["browser", "set", "--chromium", "no-such-browser"]);
    client.call("pack_zip", json!({ "path": "file", "destination": "packed.zip" })).ok();

    packs::attach(&rig.phone, rig.app.as_ref().unwrap());
    rig.phone.state().packs.add(BUILD, "Build");
    packs::Apk::new(BUILD, 2).write(&root.join("build.apk"));
    let mut agent = Agent::start(client, "Open the notes");
    agent.launch(NOTES).ok();
    agent.call("device_save_routine", json!({ "name": "mine", "description": "Opens" })).ok();
    agent.call("device_task_complete", json!({ "summary": "Opened" })).ok();
}

#[test]
fn every_tool_plans_without_a_change_and_is_refused_when_its_switch_denies() {
    let (rig, client, listed) = everything();
    furnish(&rig, &client);
    rig.daemon.owner(&["policy", "preset", "deny"]);
    let before = Snapshot::of(&rig);

    let calls = listed
        .iter()
        .map(|tool| (tool["name"].as_str().unwrap(), plausible(tool)))
        .chain([("mine", json!({}))]);
    let calls: Vec<_> = calls.collect();
    let replies =
        calls.iter().map(|(name, arguments)| (name, client.call(name, arguments.clone())));
    let slipped: Vec<_> = replies
        .filter(|(_, reply)| reply.code() != "DENIED_BY_POLICY")
        .map(|(name, reply)| (name, reply.text()))
        .collect();
    assert!(slipped.is_empty(), "{slipped:#?}");

    let log = rig.daemon.owner(&["log", "--failed", "--limit", "1000"]);
    let logged: Vec<_> =
        log.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect();
    assert_eq!(logged, calls.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    assert_eq!(Snapshot::of(&rig), before);
}

#[test]
fn every_tools_rows_in_the_journal_match_what_it_did() {
    let (rig, client, listed) = everything();
    furnish(&rig, &client);
    let mut seen = [0; 4];
    for tool in &listed {
        let (name, mut arguments) = (tool["name"].as_str().unwrap(), plausible(tool));
        std::fs::write(rig.daemon.root().join("file"), format!("1 {name}")).unwrap();
        rig.phone.state().packs.add(BUILD, "Build");
        if arguments.get("observation_id").is_some() {
            arguments["observation_id"] =
                client.call("device_observe", json!({})).json()["observation_id"].take();
        }
        let before = Snapshot::of(&rig);
        let (reply, after) = (client.call(name, arguments), Snapshot::of(&rig));
        let entry = rig.daemon.owner(&["log", "--limit", "1", "--client", "Walker"])[0].take();
        let code = Some(reply.code()).filter(|code| !code.is_empty());
        assert_eq!([&entry["name"], &entry["outcome"]], [name, code.as_deref().unwrap_or("ok")]);
        let chinese =
            rig.daemon.owner(&["log", "--limit", "1", "--client", "Walker", "--lang", "zh"]);
        let summary = chinese[0]["summary"].as_str().unwrap();
        assert!(
            entry["summary"] == "" || !summary.is_ascii(),
            "{name} is not translated: {summary}"
        );

        let operations = operations(&rig, &entry);
        let has = |key: &str, values: &[&str]| {
            operations.iter().any(|operation| values.iter().any(|value| operation[key] == *value))
        };
        for path in after.files_changed_since(&before) {
            let covers = |operation: &Value| {
                operation["action"] != "read"
                    && operation["path"].as_str().is_some_and(|named| {
                        // The folders above a new file come with it.
                        path.starts_with(named) || std::path::Path::new(named).starts_with(path)
                    })
            };
            assert!(operations.iter().any(covers), "{name} changed {path:?} under {operations:?}");
            seen[0] += 1;
        }
        if after.memory != before.memory {
            assert!(has("feature", &["remember", "forget", "replace_memory"]), "{name}");
            seen[1] += 1;
        }
        if after.app_events != before.app_events {
            assert!(has("type", &["app_act"]), "{name} acted on an app under {operations:?}");
            seen[3] += 1;
        }
        if after.inputs != before.inputs {
            assert!(has("type", &["act"]), "{name} gave input under {operations:?}");
            seen[2] += 1;
        } else {
            assert!(!has("type", &["act"]) || code.is_some(), "{name} claims an input");
        }
        assert!(after == before || entry["changes"] == true, "{name} changed something unentered");
        assert!(
            after == before || tool["annotations"]["readOnlyHint"] != true,
            "{name} is not read-only"
        );
    }
    assert!(seen.iter().all(|&count| count >= 3), "too few tools did anything: {seen:?}");
}

fn operations(rig: &Rig, entry: &Value) -> Vec<Value> {
    let sql = format!(
        "SELECT json_group_array(json(operation)) FROM operations WHERE entry_id = {}",
        entry["id"]
    );
    serde_json::from_str(&snapshot::query(rig, &sql)).unwrap()
}

#[test]
fn every_tool_names_an_argument_that_is_missing_or_wrong() {
    let (_rig, client, listed) = everything();
    for tool in &listed {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        for argument in schema["properties"].as_object().unwrap().keys() {
            let mut cases = vec![json!([{ "of": ["another", "type"] }])];
            // A missing observation id is refused as stale, with a fresh observation.
            if schema["required"].as_array().is_some_and(|all| all.contains(&json!(argument)))
                && argument != "observation_id"
            {
                cases.push(Value::Null);
            }
            if schema["properties"][argument]["type"] == "array" {
                cases[0] = json!(true);
            }
            for value in cases {
                let mut arguments = plausible(tool);
                arguments[argument] = value;
                let reply = client.call(name, arguments);
                let usable = reply.text().contains(&format!("`{argument}`"))
                    && reply.text().contains(&format!("Call {name}("));
                assert!(
                    reply.code() == "INVALID_ARGUMENTS" && usable,
                    "{name} {argument}: {}",
                    reply.text()
                );
            }
        }
    }
}

/// Arguments that get a call as far as the gate.
fn plausible(tool: &Value) -> Value {
    let mut arguments = example(&tool["inputSchema"], "");
    let particular = match tool["name"].as_str().unwrap() {
        "search_files" => json!({ "name": "*" }),
        "create_custom_tool" => json!({ "name": "another" }),
        "manage_pack" => json!({ "action": "delete", "id": "mine" }),
        "ui_tap" | "browser_wait" => json!({ "text": "1" }),
        "ui_wait" => json!({ "text": "Clock" }),
        "ui_swipe" => json!({ "direction": "up" }),
        "ui_launch" => json!({ "action": "home" }),
        "device_run_steps" => json!({ "steps": [{ "action": "back" }] }),
        "device_gesture" => json!({ "gesture": "double_tap", "x": 500, "y": 500 }),
        "device_wait" => json!({ "text": "Clock", "timeout_seconds": 1 }),
        "batch_files" => json!({ "action": "copy", "paths": ["file"], "destination": "copies" }),
        "pack_zip" => json!({ "destination": "another.zip" }),
        "unpack_zip" => json!({ "path": "packed.zip", "destination": "unpacked" }),
        "app_install" => json!({ "paths": ["build.apk"] }),
        "notification_wait" => json!({ "timeout_ms": 0 }),
        _ => json!({}),
    };
    arguments.as_object_mut().unwrap().extend(particular.as_object().cloned().unwrap());
    arguments
}

fn example(schema: &Value, name: &str) -> Value {
    match (schema["type"].as_str().unwrap(), name) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        ("object", _) => {
            let required =
                schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            Value::Object(
                required
                    .map(|name| (name.into(), example(&schema["properties"][name], name)))
                    .collect(),
            )
        }
        ("array", _) => json!([example(&schema["items"], name)]),
        ("integer", _) => json!(1),
        ("boolean", _) => json!(true),
        (_, "path" | "source") => json!("file"),
        (_, "package") => json!(BUILD),
        (_, "url") => json!("https://127.0.0.1:9/"),
        (_, "name" | "pack") => json!("mine"),
        _ => json!("1"),
    }
}
