use huahua_e2e::harness::{Client, Daemon, http_client};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Events, SESSION, body, initialize, open_session, post, request, status};

const LIST_CHANGED: &str = "notifications/tools/list_changed";

fn ping() -> Value {
    request(1, "ping", json!({}))
}

#[test]
fn every_version_with_a_handshake_is_spoken() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "memory");
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let hello = &body(post(&client, &initialize(version)))["result"];
        assert_eq!(hello["protocolVersion"], version);
        assert_eq!(hello["serverInfo"]["name"], "mcp-file-box");
        assert_eq!(hello["capabilities"]["tools"]["listChanged"], true);
        let call = request(1, "tools/call", json!({ "name": "server_info" }));
        let reply = body(post(&client, &call).header("mcp-protocol-version", version));
        assert_eq!(reply["result"]["isError"], false, "{reply}");
    }
    let older = body(post(&client, &initialize("2023-01-01")));
    assert_eq!(older["result"]["protocolVersion"], "2025-11-25");
    assert_eq!(status(post(&client, &ping()).header("mcp-protocol-version", "1999-01-01")), 400);
}

#[test]
fn the_version_without_a_handshake_discovers_calls_and_subscribes() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "memory");
    let send = |method: &str, mut params: Value| {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": { "name": "by hand", "version": "0" },
        });
        let request = post(&client, &request(1, method, params));
        request.header("mcp-protocol-version", "2026-07-28").header("mcp-method", method)
    };
    let discovered = &body(send("server/discover", json!({})))["result"];
    assert!(discovered["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    assert!(discovered["instructions"].as_str().unwrap().contains("memory"));
    let call = || send("tools/call", json!({ "name": "server_info" }));
    assert_eq!(body(call().header("mcp-name", "server_info"))["result"]["resultType"], "complete");
    assert_eq!(status(call().header("mcp-name", "another")), 400);

    let filter = json!({ "notifications": { "toolsListChanged": true } });
    let mut events = Events::open(send("subscriptions/listen", filter));
    assert_eq!(events.message()["method"], "notifications/subscriptions/acknowledged");
    daemon.owner(&["clients", "packs", &client.id, "device"]);
    assert_eq!(events.message()["method"], LIST_CHANGED);
}

#[test]
fn curl_needs_no_handshake_and_no_headers() {
    let daemon = Daemon::start();
    let client = daemon.client("curl", "core");
    for (path, mark) in [("/mcp", ""), ("/mcp/", "\u{feff}"), ("/mcp/p/work/", "")] {
        let request = http_client().post(format!("{}{path}", daemon.url()));
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let message = format!(r#"{mark}{{"jsonrpc":"2.0","id":"a","method":"tools/list"}}"#);
        let reply = body(request.bearer_auth(&client.token).body(message));
        assert_eq!(reply["result"]["tools"][0]["name"], "server_info", "{reply}");
    }
    let only_events = client.bare(Method::POST).header("accept", "text/event-stream");
    assert_eq!(Events::open(only_events.json(&ping())).message()["result"], json!({}));
}

#[test]
fn the_same_port_speaks_tls() {
    let daemon = Daemon::start();
    let mut client = daemon.client("Cursor", "core");
    client.url = client.url.replace("http:", "https:");
    let endpoint = &client.call("server_info", json!({})).ok().json()["endpoint"];
    assert_eq!(*endpoint, daemon.url().replace("http:", "https:"));
}

#[test]
fn a_batch_gets_one_reply_for_each_request() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "core");
    let note = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let call = request(2, "tools/call", json!({ "name": "server_info" }));
    let batch = json!([ping(), note, call, request(3, "no/such", json!({}))]);
    let mut replies = body(post(&client, &batch)).as_array().unwrap().clone();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(replies.len(), 3);
    assert_eq!(replies[0]["result"], json!({}));
    assert_eq!(replies[1]["result"]["isError"], false);
    assert_eq!(replies[2]["error"]["code"], -32601);
    assert_eq!(status(post(&client, &json!([note]))), 202);
}

#[test]
fn a_bad_body_gets_a_json_rpc_error() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "core");
    let too_many = json!(vec![ping(); 101]).to_string();
    let deep = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"ping","params":{{"a":{}{}}}}}"#,
        "[".repeat(9999),
        "]".repeat(9999)
    );
    let bodies: [(&[u8], i32); 9] = [
        (b"", -32700),
        (b"{", -32700),
        (b"\"\xff\"", -32700),
        (b"7", -32600),
        (b"[]", -32600),
        (br#"{"id":1,"method":"ping"}"#, -32600),
        (too_many.as_bytes(), -32600),
        (br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":7}}"#, -32602),
        (deep.as_bytes(), -32700),
    ];
    for (index, (bytes, code)) in bodies.into_iter().enumerate() {
        let text = client.bare(Method::POST).body(bytes.to_vec()).send().unwrap().text().unwrap();
        let reply: Value = text.parse().unwrap_or_default();
        assert_eq!(reply["error"]["code"], code, "body {index}: {text}");
    }
    assert_eq!(body(http_client().post(&client.url).json(&ping()))["error"]["code"], -32001);
}

#[test]
fn a_session_is_its_clients_alone_until_it_is_ended() {
    let daemon = Daemon::start();
    let (client, other) = (daemon.client("Cursor", "core"), daemon.client("Other", "core"));
    let session = open_session(&client);
    assert_eq!(status(post(&client, &ping()).header(SESSION, &session)), 200);
    assert_eq!(status(post(&other, &ping()).header(SESSION, &session)), 404);
    assert_eq!(status(other.bare(Method::DELETE).header(SESSION, &session)), 404);
    assert_eq!(status(client.bare(Method::GET)), 400);

    let mut events = Events::open(client.bare(Method::GET).header(SESSION, &session));
    assert_eq!(status(client.bare(Method::DELETE).header(SESSION, &session)), 200);
    assert_eq!(events.next(), None);
    assert_eq!(status(post(&client, &ping()).header(SESSION, &session)), 404);
}

#[test]
fn a_session_outlasts_a_restart() {
    let mut daemon = Daemon::start();
    let (mut client, mut other) = (daemon.client("Cursor", "core"), daemon.client("Other", "core"));
    let session = open_session(&client);
    daemon.restart(Signal::KILL, 0);
    client.url = format!("{}/mcp", daemon.url());
    other.url.clone_from(&client.url);
    assert_eq!(status(post(&other, &ping()).header(SESSION, &session)), 404);
    assert_eq!(status(post(&client, &ping()).header(SESSION, &session)), 200);
}

#[test]
fn one_session_too_many_ends_the_clients_idlest() {
    let daemon = Daemon::start();
    let (client, other) = (daemon.client("Cursor", "core"), daemon.client("Other", "core"));
    let (others, listening) = (open_session(&other), open_session(&client));
    let _stream = Events::open(client.bare(Method::GET).header(SESSION, &listening));
    let sessions: Vec<_> = (0..64).map(|_| open_session(&client)).collect();
    let pinged = |client, session| status(post(client, &ping()).header(SESSION, session));
    assert_eq!(pinged(&client, &sessions[0]), 404);
    assert_eq!(pinged(&client, &sessions[1]), 200);
    assert_eq!(pinged(&client, &listening), 200);
    assert_eq!(pinged(&other, &others), 200);
}

#[test]
fn only_the_client_whose_list_changed_is_told_and_revoking_ends_its_stream() {
    let daemon = Daemon::start();
    let clients = [daemon.client("Cursor", "core"), daemon.client("Other", "core")];
    let [mut events, mut others] = clients
        .each_ref()
        .map(|client| Events::open(client.bare(Method::GET).header(SESSION, open_session(client))));
    daemon.owner(&["clients", "packs", &clients[0].id, "device"]);
    assert_eq!(events.message()["method"], LIST_CHANGED);
    daemon.owner(&["clients", "revoke", &clients[1].id]);
    assert_eq!(others.next(), None);
}

#[test]
fn the_instructions_speak_only_of_the_clients_packs() {
    let daemon = Daemon::start();
    let told = |packs| {
        let hello = body(post(&daemon.client("Cursor", packs), &initialize("2025-11-25")));
        let text = hello["result"]["instructions"].as_str().unwrap().to_owned();
        (text.contains("device_task_start"), text.contains(daemon.root().to_str().unwrap()))
    };
    assert_eq!(told("device"), (true, false));
    assert_eq!(told("file.read"), (false, true));
}
