use std::io::{Read, Write};
use std::net::TcpStream;

use huahua_e2e::harness::{Client, Daemon, http_client};
use huahua_e2e::phone::{Attachment, VirtualPhone};
use reqwest::blocking::RequestBuilder;
use serde_json::json;

fn status(request: RequestBuilder) -> u16 {
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    request
        .header("accept", "application/json, text/event-stream")
        .json(&ping)
        .send()
        .unwrap()
        .status()
        .as_u16()
}

#[test]
fn a_token_works_in_three_places_until_it_is_revoked() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "device");
    let post = || http_client().post(&client.url);
    assert_eq!(status(post().bearer_auth(&client.token)), 200);
    assert_eq!(status(post().header("x-mcp-token", &client.token)), 200);
    assert_eq!(status(post().query(&[("token", &client.token)])), 200);
    assert_eq!(status(post()), 401);
    daemon.owner(&["clients", "revoke", &client.id]);
    assert_eq!(status(post().bearer_auth(&client.token)), 410);
    assert_eq!(post().bearer_auth(&client.token).send().unwrap().status(), 401);
}

#[test]
fn a_client_has_only_its_packs() {
    let daemon = Daemon::start();
    let client = daemon.client("Reader", "file.read");
    assert!(!client.tool_names().contains(&"device_observe".into()));
    assert_eq!(client.call("device_observe", json!({})).code(), "PACK_NOT_GRANTED");
    assert_eq!(client.call("no_such_tool", json!({})).code(), "UNKNOWN_TOOL");
    let mistyped = daemon.try_owner(&["clients", "add", "x", "--packs", "files"]);
    assert!(String::from_utf8_lossy(&mistyped.stderr).contains("file.read"));
}

#[test]
fn web_pages_are_kept_out() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "device");
    let post = || http_client().post(&client.url).bearer_auth(&client.token);
    assert_eq!(status(post().header("host", "rebound.example")), 403);
    assert_eq!(status(post().header("origin", "http://other.example")), 403);
    assert_eq!(status(post().header("origin", "null")), 403);
}

#[test]
fn an_agent_cannot_be_the_owner() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "all");
    let approvals = |port| http_client().get(format!("http://127.0.0.1:{port}/api/approvals"));
    assert_eq!(status(approvals(daemon.owner_port())), 401);
    assert_eq!(status(approvals(daemon.owner_port()).bearer_auth(&client.token)), 401);
    assert_eq!(status(approvals(daemon.port()).bearer_auth(&client.token)), 404);
}

#[test]
fn each_end_of_the_bridge_must_know_the_secret() {
    let daemon = Daemon::start();
    let wrong = Attachment::open(&VirtualPhone::default(), daemon.owner_port(), "another secret");
    assert_eq!(wrong.err().unwrap().to_string(), "the daemon does not know the secret");

    let mut socket = TcpStream::connect(("127.0.0.1", daemon.owner_port())).unwrap();
    for json in [r#"{"hello":1,"nonce":"n"}"#, r#"{"proof":"a guess"}"#] {
        socket
            .write_all(&[&(json.len() as u32).to_be_bytes(), &[0; 4], json.as_bytes()].concat())
            .unwrap();
    }
    let mut answer = Vec::new();
    socket.read_to_end(&mut answer).unwrap();
    assert!(!String::from_utf8_lossy(&answer).contains(&daemon.bridge_secret));
    assert_eq!(daemon.owner(&["status"])["app_attached"], false);
}
