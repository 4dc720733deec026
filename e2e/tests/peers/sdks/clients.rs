use std::collections::BTreeSet;
use std::process::Command;

use huahua_e2e::harness::{Daemon, Reply, wait_until};
use serde_json::{Value, json};

use super::{installed, stdout_of};

#[test]
fn typescript_over_streamable_http() {
    let report = uses_every_tool(typescript("streamable"), "/mcp");
    assert_eq!(report["version"], "2025-11-25");
}

#[test]
fn typescript_over_sse() {
    uses_every_tool(typescript("sse"), "/sse");
}

#[test]
fn python_without_a_handshake() {
    assert_eq!(uses_every_tool(python("auto"), "/mcp")["version"], "2026-07-28");
}

#[test]
fn python_with_a_handshake() {
    assert_eq!(uses_every_tool(python("legacy"), "/mcp")["version"], "2025-11-25");
}

#[test]
fn python_over_sse() {
    uses_every_tool(python("sse"), "/sse");
}

fn typescript(mode: &str) -> Command {
    let mut command = installed("node22/bin/node");
    command.args(["e2e/node/sdk-client.mjs", mode]);
    command
}

fn python(mode: &str) -> Command {
    let mut command = installed("python/bin/python");
    command.args(["e2e/python/sdk_client.py", mode]);
    command
}

/// Each call, with something that its reply must hold.
fn script() -> Vec<(&'static str, Value, &'static str)> {
    let greeter =
        json!({ "name": "greet", "command": "echo hello {{who}}", "params": [{ "name": "who" }] });
    let (note, copy) = ("notes/便条.txt", "notes/copy.txt");
    let batch = json!({ "action": "copy", "paths": ["dot.png"], "destination": "notes" });
    vec![
        ("server_info", json!({}), "fs.write"),
        ("get_device_info", json!({}), "free_bytes"),
        ("notify_user", json!({ "message": "Starting" }), "shown"),
        ("get_token", json!({}), "/upload"),
        ("storage_info", json!({}), "files"),
        ("make_dir", json!({ "path": "notes" }), "notes"),
        ("write_file", json!({ "path": note, "content": "abd" }), "便条"),
        ("edit_file", json!({ "path": note, "oldText": "d", "newText": "c" }), "便条"),
        ("read_file", json!({ "path": note }), "abc"),
        ("file_hash", json!({ "path": note, "algorithm": "md5" }), "900150983cd24fb0"),
        ("file_info", json!({ "path": note }), "便条"),
        ("copy_path", json!({ "source": note, "destination": copy }), "copy.txt"),
        ("move_path", json!({ "source": copy, "destination": "moved.txt" }), "moved.txt"),
        ("list_dir", json!({}), "moved.txt"),
        ("directory_tree", json!({}), "便条.txt"),
        ("search_files", json!({ "content": "a.c" }), "moved.txt"),
        ("read_image", json!({ "path": "dot.png" }), "image/png"),
        ("delete_path", json!({ "path": "moved.txt" }), "trash"),
        ("list_trash", json!({}), "moved.txt"),
        ("restore_trash", json!({ "name": "moved.txt" }), "moved.txt"),
        ("empty_trash", json!({ "confirm": true }), "1"),
        ("disk_usage", json!({ "path": "." }), "notes"),
        ("find_duplicates", json!({ "path": "." }), "moved.txt"),
        ("pack_zip", json!({ "path": "notes", "destination": "notes.zip" }), "notes.zip"),
        ("unpack_zip", json!({ "path": "notes.zip", "destination": "unpacked" }), "unpacked"),
        ("batch_files", batch, "1 entry"),
        ("undo_changes", json!({}), "1"),
        ("shell_info", json!({}), "sh"),
        ("run_shell", json!({ "command": "tr a-z A-Z < moved.txt" }), "ABC"),
        ("create_custom_tool", greeter, "greet"),
        ("update_custom_tool", json!({ "name": "greet", "command": "echo bye {{who}}" }), "greet"),
        ("export_custom_tools", json!({ "path": "tools.json" }), "tools.json"),
        ("delete_custom_tool", json!({ "name": "greet" }), "greet"),
        ("import_custom_tools", json!({ "path": "tools.json" }), "1"),
        ("list_custom_tools", json!({}), "echo bye"),
        ("greet", json!({ "who": "you & me" }), "bye you & me"),
    ]
}

fn uses_every_tool(mut sdk: Command, route: &str) -> Value {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    image::RgbImage::new(2, 2).save(daemon.root().join("dot.png")).unwrap();
    let client = daemon.client("SDK", "core,file.read,file.write,shell,my.tools");
    let script = script();
    let calls: Vec<_> =
        script.iter().map(|(tool, arguments, _)| json!([tool, arguments])).collect();
    let endless = json!(["run_shell", { "command": "sleep 600", "timeoutMs": 0 }]);
    sdk.arg(format!("{}{route}?token={}", daemon.url(), client.token));
    let printed = stdout_of(sdk.args([json!(calls).to_string(), endless.to_string()]));
    let report: Value = printed.parse().unwrap();

    for (index, (tool, _, expected)) in script.iter().enumerate() {
        let content = Reply(report["results"][index].clone()).ok().0["content"].to_string();
        assert!(content.contains(expected), "{tool} lacks {expected:?}: {content}");
    }
    let called: BTreeSet<_> = script.iter().map(|(tool, ..)| *tool).collect();
    let listed = report["tools"].as_array().unwrap().iter().filter_map(Value::as_str);
    assert_eq!(listed.chain(["greet"]).collect::<BTreeSet<_>>(), called);
    assert_eq!(std::fs::read_to_string(daemon.root().join("moved.txt")).unwrap(), "abc");
    assert!(report["progress"][0].is_string());
    wait_until("the endless call's end", || {
        daemon.owner(&["log", "--name", "run_shell", "--failed"])[0]["outcome"] == "CANCELLED"
    });
    report
}
