//! What real clients send over HTTP, and what they can take and show.

use std::thread;

use huahua_e2e::harness::{Daemon, Reply, http_client};
use huahua_protocol::reply::{MAX_TEXT_BYTES, MIN_TEXT_BYTES};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{SESSION, body, initialize, open_session, post, request};

#[test]
fn null_arguments_are_none_and_an_unreadable_request_is_answered_with_its_id() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "core");
    for (open, close) in [("", ""), ("[", "]")] {
        let answer = |arguments: &str| {
            let params = format!(r#"{{"name":"server_info","arguments":{arguments}}}"#);
            let call =
                format!(r#"{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{params}}}"#);
            let answer = body(client.bare(Method::POST).body(format!("{open}{call}{close}")));
            answer.get(0).unwrap_or(&answer).clone()
        };
        Reply(answer("null")["result"].take()).ok();
        let refusal = answer(r#"{"a":"\ud83d"}"#);
        assert!(
            refusal["id"] == 7 && refusal["error"].to_string().contains("surrogate"),
            "{refusal}"
        );
    }
}

#[test]
fn a_session_keeps_its_clients_room_through_a_restart() {
    let mut daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let client = daemon.client("Editor", "shell");
    let mut greeting = initialize("2025-06-18");
    greeting["params"]["clientInfo"]["name"] = "Cline".into();
    let of_cline =
        post(&client, &greeting).send().unwrap().headers()[SESSION].to_str().unwrap().to_owned();
    let sessions = [(of_cline, MIN_TEXT_BYTES), (open_session(&client), MAX_TEXT_BYTES)];
    daemon.restart(Signal::TERM, daemon.port());
    for (session, room) in sessions {
        let call = json!({ "name": "run_shell", "arguments": { "command": "seq 99999" } });
        let call = post(&client, &request(1, "tools/call", call)).header(SESSION, session);
        let length = Reply(body(call)["result"].take()).ok().text().len();
        assert!((room - 1_000..=room).contains(&length), "{length}");
    }
}

#[test]
fn a_revoked_client_is_told_so_in_its_running_call_and_ever_after() {
    let mut daemon = Daemon::start();
    daemon.owner(&["policy", "set", "system.info", "ask"]);
    let client = daemon.client("Cursor", "core");
    let session = open_session(&client);
    let call = request(1, "tools/call", json!({ "name": "server_info" }));
    let call = || post(&client, &call).header(SESSION, &session);
    thread::scope(|scope| {
        let running = scope.spawn(|| Reply(body(call())["result"].take()));
        daemon.prompt();
        daemon.owner(&["clients", "revoke", &client.id]);
        assert!(running.join().unwrap().text().contains("revoked"));
    });
    for _ in 0..2 {
        let response = call().send().unwrap();
        assert!(response.status() == 410 && !response.headers().contains_key("www-authenticate"));
        assert!(response.text().unwrap().contains("has revoked"));
        daemon.restart(Signal::TERM, daemon.port());
    }
    let sign_in: Value = body(http_client().post(format!("{}/register", daemon.url())));
    assert!(sign_in["error_description"].as_str().unwrap().contains("token"));
}
