use huahua_e2e::harness::{Client, Daemon, Http};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::json;

use super::{lists, refusal, with_agent_control};

#[test]
fn a_profile_narrows_the_list_but_grants_nothing() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "memory,file.read");
    daemon.owner(&["profiles", "set", "写作 1", "--packs", "memory,device"]);
    assert_eq!(daemon.owner(&["profiles"])[1]["path"], "/mcp/p/%E5%86%99%E4%BD%9C%201");
    let writing = client.in_profile("写作 1");
    assert!(lists(&writing, "read_graph") && lists(&writing, "server_info"));
    assert!(!lists(&writing, "list_dir") && !lists(&writing, "device_observe"));
    assert_eq!(writing.call("device_observe", json!({})).code(), "PACK_NOT_GRANTED");
    assert!(lists(&client, "list_dir"));
    daemon.owner(&["profiles", "delete", "写作 1"]);
    assert!(lists(&writing, "list_dir"));
}

#[test]
fn a_bad_name_is_an_error() {
    let daemon = Daemon::start();
    let client = daemon.client("Cursor", "core");
    for name in ["a%2Fb", "a..b", "%FF", &"a".repeat(33)] {
        let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
        let response = client.in_profile(name).bare(Method::POST).json(&ping).send().unwrap();
        assert_eq!(response.status(), 400, "{name}");
    }
    let said = refusal(&daemon, &["profiles", "set", "a/b", "--packs", "core"]);
    assert!(said.contains("cannot name a profile"));
    assert!(refusal(&daemon, &["profiles", "set", "a", "--packs", "files"]).contains("file.read"));
    assert!(refusal(&daemon, &["profiles", "reset", "a"]).contains("no profile"));
}

#[test]
fn an_adjustment_outlasts_a_restart_and_idleness_returns_to_the_owners_choice() {
    let mut daemon = with_agent_control();
    let client = daemon.client("Cursor", "all");
    daemon.owner(&["profiles", "set", "work", "--packs", "device"]);
    client.in_profile("work").call("activate_pack", json!({ "pack": "memory" })).ok();
    let mut after_idle_minutes = |minutes: i64| {
        daemon.process.end(Signal::KILL);
        let store = rusqlite::Connection::open(daemon.state_dir().join("huahua.db")).unwrap();
        let sql = "UPDATE settings SET value = json_set(value, '$[0].used_at_ms',
                   (value ->> '$[0].used_at_ms') - ?) WHERE key = 'pack_adjustments'";
        assert_eq!(store.execute(sql, [minutes * 60_000]), Ok(1));
        drop(store);
        daemon.restart(Signal::KILL, 0);
        let work = Http::new(String::new(), daemon.url(), client.token.clone()).in_profile("work");
        ["device_tap", "read_graph", "list_dir"].map(|tool| lists(&work, tool))
    };
    assert_eq!(after_idle_minutes(20), [true, true, false]);
    assert_eq!(after_idle_minutes(20), [true, true, false], "a use puts the reset off");
    assert_eq!(after_idle_minutes(31), [true, false, false]);
}
