//! What real clients send, and what they can take.

use huahua_e2e::harness::{
    Client, Computer, Daemon, Driver, Reply, Rig, Stdio, wait_for, wait_until,
};
use huahua_protocol::reply::{MAX_TEXT_BYTES, MIN_TEXT_BYTES};
use serde_json::{Value, json};

/// The params with what revision 2026-07-28 wants in every request.
fn from_client(name: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": name, "version": "0" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    params
}

#[test]
fn every_request_gets_a_reply() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let host = computer.pair(&daemon, &daemon.card(&[]));
    // The id is last, as the official SDK writes it.
    let answer = |id: u64, arguments: &[u8]| {
        let start = br#"{"method":"tools/call","params":{"name":"device_status","arguments":"#;
        let end = format!(r#"}},"jsonrpc":"2.0","id":{id}}}"#);
        host.send_line(&[start, arguments, end.as_bytes()].concat());
        host.response(id)
    };
    let long = |megabytes: usize| format!(r#"{{"a":"{}"}}"#, "a".repeat(megabytes << 20));
    assert_eq!(
        Reply(answer(101, b"null")["result"].take()).ok().json()["device"]["id"],
        daemon.device_id()
    );
    assert_eq!(
        Reply(answer(102, long(17).as_bytes())["result"].take()).code(),
        "INVALID_ARGUMENTS"
    );
    let deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(500), "]".repeat(500));
    for (arguments, cause) in [
        (&br#"{"a":"\ud83d"}"#[..], "surrogate"),
        (br#"{"a":"\ude00 b"}"#, "surrogate"),
        (b"{\"a\":\"\xbb\xa8\"}", "UTF-8"),
        (deep.as_bytes(), "recursion"),
        (long(33).as_bytes(), "over 32 MB"),
    ] {
        let error = answer(103, arguments)["error"]["message"].to_string();
        assert!(error.contains(cause), "{error}");
    }
    host.send_line(b"{\"broken");
    host.wait_connected();
}

#[test]
fn a_result_fits_what_the_client_keeps() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    daemon.owner(&["policy", "preset", "allow"]);
    let card = daemon.card(&["--packs", "shell"]);
    computer.pair(&daemon, &card);
    let host = Stdio::without_handshake(&mut computer.command(&["connect", &card]));
    for (name, room) in [("@cline/core", MIN_TEXT_BYTES), ("decliner", MAX_TEXT_BYTES)] {
        let call = json!({ "name": "run_shell", "arguments": { "command": "seq 99999" } });
        let text = wait_for("the connection", || {
            let reply = host.reply(host.begin("tools/call", from_client(name, call.clone())));
            (!reply.is_error()).then(|| reply.text())
        });
        assert!((room - 1_000..=room).contains(&text.len()) && text.ends_with("99999\n"), "{name}");
    }
}

#[test]
fn under_the_newest_revision_the_host_says_only_what_was_subscribed_to() {
    let rig = Rig::start(Driver::Bridge);
    let card = rig.daemon.card(&[]);
    rig.computer.pair(&rig.daemon, &card);
    let host = Stdio::without_handshake(&mut rig.computer.command(&["connect", &card]));
    let ask = |method, params| host.request(method, from_client("newest", params))["result"].take();
    let call =
        |name, arguments| Reply(ask("tools/call", json!({ "name": name, "arguments": arguments })));
    let id = rig.daemon.owner(&["clients"])[0]["id"].as_str().unwrap().to_owned();
    call("device_wait_ready", json!({})).ok();
    call("device_task_start", json!({ "original_user_command": "Wait" })).ok();

    rig.daemon.owner(&["pause"]);
    rig.daemon.owner(&["clients", "packs", &id, "device,memory"]);
    wait_until("the new list", || ask("tools/list", json!({})).to_string().contains("read_graph"));
    let filter = json!({ "notifications": { "toolsListChanged": true } });
    host.begin("subscriptions/listen", from_client("newest", filter));
    wait_until("the subscription", || {
        !host.notifications("notifications/subscriptions/acknowledged").is_empty()
    });
    assert!(host.notifications("notifications/message").is_empty());
    assert!(host.notifications("notifications/tools/list_changed").is_empty());
    rig.daemon.owner(&["clients", "packs", &id, "device"]);
    wait_until("the notice", || !host.notifications("notifications/tools/list_changed").is_empty());
}

#[test]
fn a_wait_sends_progress_and_a_restarted_host_knows_at_once_that_its_prompt_is_up() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let card = daemon.card(&[]);
    let first = computer.host(&["connect", &card]);
    let prompt = daemon.prompt();
    drop(first);

    let host = computer.host(&["connect", &card]);
    let status = host.call("device_status", json!({})).json();
    assert_eq!(
        (&status["state"], &status["pairing_code"]),
        (&json!("awaiting_approval"), &prompt["code"])
    );
    host.begin(
        "tools/call",
        json!({ "name": "device_wait_ready", "_meta": { "progressToken": 7 } }),
    );
    wait_until("progress", || host.notifications("notifications/progress").len() >= 2);
}
