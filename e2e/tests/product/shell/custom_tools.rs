//! Tools that are made of commands.

use std::fs;

use super::*;
use crate::policy::{add_rule, impatient, refusal};

fn greeter() -> Value {
    json!({
        "name": "greet", "description": "Greets", "command": "printf '<%s>' \"hello {{who}}\" {{times}}",
        "params": [{ "name": "who", "required": true }, { "name": "times", "type": "integer", "default": 2 }],
    })
}

fn names(daemon: &Daemon) -> Vec<Value> {
    daemon
        .owner(&["custom-tools"])
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| tool["name"].clone())
        .collect()
}

#[test]
fn a_custom_tool_is_created_called_changed_and_deleted() {
    let (daemon, client) = trusting();
    client.call("create_custom_tool", greeter()).ok();
    assert!(client.tool_names().contains(&"greet".into()));
    let nasty = "a'b\" $(touch x) `touch x`; \\";
    assert_eq!(
        client.call("greet", json!({ "who": nasty })).ok().rows(),
        format!("<hello {nasty}><2>")
    );
    assert!(!daemon.root().join("x").exists());
    assert_eq!(client.call("greet", json!({ "who": " " })).code(), "INVALID_ARGUMENTS");
    let outsider = daemon.client("outsider", "shell");
    assert_eq!(outsider.call("greet", json!({ "who": "x" })).code(), "PACK_NOT_GRANTED");

    client.call("update_custom_tool", json!({ "name": "greet", "enabled": "false" })).ok();
    assert_eq!(client.call("greet", json!({ "who": "x" })).code(), "UNKNOWN_TOOL");
    daemon.owner(&["custom-tools", "enable", "greet"]);
    assert_eq!(client.call("greet", json!({ "who": "x", "times": "5" })).rows(), "<hello x><5>");
    let listed = client.call("list_custom_tools", json!({})).ok().json();
    assert_eq!(listed["tools"][0]["description"], "Greets");
    client.call("delete_custom_tool", json!({ "name": listed["tools"][0]["id"] })).ok();
    assert!(!client.tool_names().contains(&"greet".into()));
}

#[test]
fn a_bad_definition_is_refused_before_the_owner_is_asked() {
    let (_daemon, client) = impatient();
    for (field, value, reason) in [
        ("name", json!("Greet"), "a-z"),
        ("name", json!("run_shell"), "built-in"),
        ("command", json!("echo {{whom}}"), "{{whom}}"),
        ("command", json!(" "), "empty"),
        ("params", json!([{ "name": "who" }, { "name": "who" }]), "of its own"),
    ] {
        let mut tool = greeter();
        tool[field] = value;
        let reply = client.call("create_custom_tool", tool);
        assert!(
            reply.code() == "INVALID_ARGUMENTS" && reply.text().contains(reason),
            "{}",
            reply.text()
        );
    }
}

#[test]
fn a_call_is_judged_by_its_command_and_a_changed_tool_loses_its_allow() {
    let (daemon, client) = impatient();
    let tool =
        json!({ "name": "show", "command": "echo {{it:raw}}", "params": [{ "name": "it" }] });
    assert_eq!(client.call("create_custom_tool", tool.clone()).code(), "APPROVAL_PENDING");
    assert!(daemon.answer(&["approve"])["detail"].as_str().unwrap().ends_with("echo {{it:raw}}"));
    client.call("create_custom_tool", tool).ok();
    add_rule(&daemon, "allow", "--command", "echo");
    add_rule(&daemon, "deny", "--command", "touch");
    client.call("show", json!({ "it": "a b" })).ok();
    daemon.owner(&["policy", "tool", "show", "allow"]);
    assert_eq!(client.call("show", json!({ "it": "; touch x" })).code(), "DENIED_BY_POLICY");

    daemon.owner(&["policy", "set", "tools.manage", "allow"]);
    client.call("update_custom_tool", json!({ "name": "show", "title": "Show" })).ok();
    client.call("show", json!({ "it": "; id" })).ok();
    client.call("update_custom_tool", json!({ "name": "show", "command": "id" })).ok();
    assert_eq!(client.call("show", json!({})).code(), "APPROVAL_PENDING");
}

#[test]
fn an_export_of_mcpbox_is_imported_however_it_was_saved() {
    let (daemon, client) = trusting();
    let export = json!({ "_type": "mcpbox.custom-tools", "version": 1, "exportedAt": 1, "note": "", "tools": [
        { "id": "a1b2c3d4", "name": "battery", "title": "电池", "description": "查看电池状态和剩余电量", "kind": "shell",
          "params": [{ "name": "level", "type": "integer", "description": "", "required": false, "default": "7" }],
          "command": "echo 电量 {{ level }}", "cwd": "", "backend": "auto", "timeoutMs": 60000, "enabled": true,
          "createdAt": 1, "runCount": 3, "note": "" },
        { "name": "Bad Name", "command": "id" },
    ] });
    let text = format!("{export:#}").replace('\n', "\r\n");
    let utf16: Vec<_> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        text.clone().into(),
        format!("\u{feff}{text}").into(),
        utf16,
        export["tools"].to_string().into(),
    ] {
        fs::write(daemon.root().join("in.json"), bytes).unwrap();
        let report = client.call("import_custom_tools", json!({ "path": "in.json" })).ok().json();
        assert!(
            report["added"] == 1 && report["skipped"][0].as_str().unwrap().contains("Bad Name")
        );
        assert_eq!(client.call("battery", json!({})).ok().rows(), "电量 7\n");
        daemon.owner(&["custom-tools", "remove", "battery"]);
    }
}

#[test]
fn an_export_comes_back_and_a_bad_file_replaces_nothing() {
    let (daemon, client) = trusting();
    client.call("create_custom_tool", greeter()).ok();
    let before = daemon.owner(&["custom-tools"]);
    client.call("export_custom_tools", json!({})).ok();
    client.call("create_custom_tool", json!({ "name": "extra", "command": "id" })).ok();

    let bad = daemon.root().join("bad.json");
    for text in ["{", "{}", "[1]"] {
        fs::write(&bad, text).unwrap();
        let message =
            refusal(&daemon, &["custom-tools", "import", bad.to_str().unwrap(), "--replace"]);
        assert!(message.contains("no export"), "{message}");
    }
    assert_eq!(names(&daemon), ["greet", "extra"]);
    client
        .call("import_custom_tools", json!({ "path": "xtt/mcp-tools.json", "replace": true }))
        .ok();
    assert_eq!(daemon.owner(&["custom-tools"]), before);

    add_rule(&daemon, "deny", "--path", "bad.json");
    assert_eq!(
        client.call("import_custom_tools", json!({ "path": "bad.json" })).code(),
        "DENIED_BY_POLICY"
    );
}

#[test]
fn an_imported_timeout_may_be_text_or_have_a_fraction() {
    let daemon = huahua_e2e::harness::Daemon::start();
    let file = daemon.root().join("tools.json");
    for (written, stored) in [(json!("5000"), 5000), (json!(7000.0), 7000), (json!("0"), 0)] {
        let tools = json!([{ "name": "hello", "command": "id", "timeoutMs": written }]);
        std::fs::write(&file, tools.to_string()).unwrap();
        daemon.owner(&["custom-tools", "import", file.to_str().unwrap()]);
        assert_eq!(daemon.owner(&["custom-tools"])[0]["timeoutMs"], stored);
    }
}
