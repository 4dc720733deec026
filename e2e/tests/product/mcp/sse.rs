use huahua_e2e::harness::{Daemon, http_client, wait_until};
use serde_json::json;

use super::{Events, initialize, open_session, request, status};

#[test]
fn replies_and_news_go_down_the_stream() {
    let daemon = Daemon::start();
    let client = daemon.client("RikkaHub", "device,memory");
    daemon.owner(&["profiles", "set", "写作", "--packs", "device"]);
    let url = format!("{}/sse/p/写作?token={}", daemon.url(), client.token);
    let mut events = Events::open(http_client().get(url));
    let endpoint = events.next().unwrap();
    assert!(!endpoint.contains(&client.token));
    let post = || http_client().post(format!("{}{endpoint}", daemon.url()));
    let mut ask = |message| {
        assert_eq!(status(post().json(&message)), 202);
        events.message()["result"].take()
    };
    assert_eq!(ask(initialize("2024-11-05"))["protocolVersion"], "2024-11-05");
    let tools = ask(request(1, "tools/list", json!({}))).to_string();
    assert!(tools.contains("device_tap") && !tools.contains("search_nodes"));

    daemon.owner(&["clients", "packs", &client.id, "core"]);
    assert_eq!(events.message()["method"], "notifications/tools/list_changed");
    status(post().json(&request(2, "tools/call", json!({ "name": "memory_stats" }))));
    assert!(events.message().to_string().contains("PACK_NOT_GRANTED"));
}

#[test]
fn messages_need_a_live_stream_of_the_same_client() {
    let daemon = Daemon::start();
    let (client, other) = (daemon.client("RikkaHub", "core"), daemon.client("Other", "core"));
    let open = || http_client().get(format!("{}/sse/", daemon.url()));
    assert_eq!(status(open()), 401);
    let mut events = Events::open(open().bearer_auth(&client.token));
    let endpoint = events.next().unwrap();
    let post = |path: &str| {
        http_client().post(format!("{}{path}", daemon.url())).json(&request(1, "ping", json!({})))
    };
    assert_eq!(status(post(&endpoint.replace("sessionId", "session_id"))), 202);
    assert_eq!(status(post(&endpoint).bearer_auth(&other.token)), 404);
    assert_eq!(status(post(&endpoint).bearer_auth("wrong")), 401);
    assert_eq!(status(post("/messages")), 404);
    assert_eq!(status(post(&format!("/messages?sessionId={}", open_session(&client)))), 404);
    drop(events);
    wait_until("the session's end", || status(post(&endpoint)) == 404);
}
