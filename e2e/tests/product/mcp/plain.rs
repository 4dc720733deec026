use huahua_e2e::harness::{Daemon, Reply, http_client};
use serde_json::json;

use super::{body, open_session, status};

#[test]
fn health_needs_no_token() {
    let daemon = Daemon::start();
    open_session(&daemon.client("Cursor", "core"));
    let health = body(http_client().get(format!("{}/health/", daemon.url())));
    assert_eq!((&health["status"], &health["sessions"]), (&json!("ok"), &json!(1)));
    assert_eq!(health["port"], daemon.port());
}

#[test]
fn api_call_takes_the_same_way_as_mcp() {
    let daemon = Daemon::start();
    let client = daemon.client("Tasker", "core");
    let post = |query: &str| http_client().post(format!("{}/api/call{query}", daemon.url()));
    let call = |query, order| Reply(body(post(query).bearer_auth(&client.token).json(&order)));
    let info = call("?profile=work", json!({ "tool": "server_info" })).ok();
    assert_eq!(info.json()["client"]["profile"], "work");
    call("", json!({ "name": "notify_user", "args": { "message": "Done" } })).ok();
    assert_eq!(call("", json!({ "tool": "device_observe" })).code(), "PACK_NOT_GRANTED");

    let order = json!({ "tool": "server_info" });
    assert_eq!(status(post("").json(&order)), 401);
    assert_eq!(status(post("?profile=a/b").bearer_auth(&client.token).json(&order)), 400);
    assert_eq!(status(post("").bearer_auth(&client.token).body("server_info")), 400);
}
