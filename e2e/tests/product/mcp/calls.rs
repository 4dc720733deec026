//! Calls that take long, or say too much.

use std::thread;

use huahua_e2e::harness::{Client, Daemon, Reply, wait_until};
use huahua_protocol::reply::MAX_TEXT_BYTES;
use serde_json::json;

use super::{Events, SESSION, body, open_session, post, request, status};

#[test]
fn a_cancellation_ends_only_the_call_that_it_names() {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "set", "system.info", "ask"]);
    let (client, other) = (daemon.client("Cursor", "core"), daemon.client("Other", "core"));
    let session = open_session(&client);
    let call = |id| {
        request(id, "tools/call", json!({ "name": "notify_user", "arguments": { "message": id } }))
    };
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
    thread::scope(|scope| {
        let [named, next, others] = [
            post(&client, &call(1)).header(SESSION, &session),
            post(&client, &call(2)).header(SESSION, &session),
            post(&other, &call(1)),
        ]
        .map(|request| scope.spawn(|| Reply(body(request)["result"].take()).code()));
        wait_until("three prompts", || daemon.owner(&["approvals"]).get(2).is_some());
        assert_eq!(status(post(&client, &cancel).header(SESSION, &session)), 202);
        assert_eq!(named.join().unwrap(), "CANCELLED");
        wait_until("its prompt to go", || daemon.owner(&["approvals"]).get(2).is_none());
        for _ in 0..2 {
            daemon.answer(&["approve"]);
        }
        assert_eq!([next.join().unwrap(), others.join().unwrap()], ["", ""]);
    });
    let log = daemon.owner(&["log", "--name", "notify_user", "--failed"]);
    assert_eq!((&log[0]["outcome"], log.get(1)), (&json!("CANCELLED"), None));
}

#[test]
fn a_silent_call_sends_progress_and_ends_when_its_client_leaves() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "device");
    let params = json!({
        "name": "device_wait_ready", "arguments": { "timeout_seconds": 300 },
        "_meta": { "progressToken": "p" },
    });
    let mut events = Events::open(post(&client, &request(1, "tools/call", params)));
    let progress = events.message();
    assert_eq!(progress["method"], "notifications/progress");
    assert_eq!(progress["params"]["progressToken"], "p");
    drop(events);
    wait_until("the call's end", || {
        daemon.owner(&["log", "--name", "device_wait_ready"])[0]["outcome"] == "CANCELLED"
    });
}

#[test]
fn a_reply_that_no_tool_paged_is_cut() {
    let daemon = Daemon::start();
    for pack in 0..18 {
        let description = "字".repeat(1200);
        let id = format!("pack{pack}");
        daemon.owner(&["packs", "set", &id, "--tools", "get_token", "--description", &description]);
    }
    daemon.owner(&["packs", "settings", "--agent-control", "on"]);
    let text = daemon.client("Cursor", "core").call("list_packs", json!({})).ok().text();
    assert!(text.len() <= MAX_TEXT_BYTES + 1 && text.ends_with("Ask for less at a time.]"));
}
