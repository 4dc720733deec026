//! The store under a kill, and when it is not as the daemon left it.

use std::sync::atomic::{AtomicUsize, Ordering};

use huahua_e2e::harness::{Client, Daemon, Http, http_client, repository, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::remember;

#[test]
fn a_hundred_kills_lose_no_acknowledged_write() {
    let mut daemon = Daemon::start();
    let client = daemon.client("Agent", "memory");
    let (http, mut acknowledged) = (http_client(), Vec::new());
    for round in 0..100 {
        let (url, written) = (format!("{}/mcp", daemon.url()), AtomicUsize::new(0));
        let write = |name: &String| {
            let params = json!({ "name": "create_entities", "arguments": { "entities": [{ "name": name }] } });
            let request = http
                .post(&url)
                .bearer_auth(&client.token)
                .header("accept", "application/json, text/event-stream");
            let answer = request
                .json(
                    &json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }),
                )
                .send();
            let done = answer
                .and_then(|response| response.text())
                .is_ok_and(|text| text.contains(r#"created\":1"#));
            written.fetch_add(1, Ordering::Relaxed);
            done
        };
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| {
                (0..).map(|index| format!("{round}-{index}")).take_while(write).collect::<Vec<_>>()
            });
            wait_until("some writes", || written.load(Ordering::Relaxed) > round % 3);
            daemon.process.end(Signal::KILL);
            acknowledged.extend(writer.join().unwrap());
        });
        daemon.restart(Signal::KILL, 0);
    }
    assert!(acknowledged.len() >= 100);
    let reader = daemon.client("Reader", "memory");
    for names in acknowledged.chunks(200) {
        assert_eq!(
            super::names(&reader.call("open_nodes", json!({ "names": names })), "entities"),
            names
        );
    }
}

#[test]
fn a_damaged_or_newer_store_is_refused_and_left_alone() {
    let mut daemon = Daemon::start();
    remember(&daemon.client("Agent", "memory"), json!([{ "name": "Ada" }]));
    daemon.process.end(Signal::TERM);
    let path = daemon.state_dir().join("huahua.db");
    let pragma = |sql: &str| rusqlite::Connection::open(&path).unwrap().execute_batch(sql).unwrap();
    pragma("PRAGMA wal_checkpoint(TRUNCATE)");
    let sound = std::fs::read(&path).unwrap();
    pragma("PRAGMA user_version = 9999");
    let newer = std::fs::read(&path).unwrap();
    let mut scribbled = sound.clone();
    scribbled[4096..3 * 4096].fill(0xaa);

    let cut = sound[..sound.len() / 2].to_vec();
    for (content, words) in [
        (newer, "Update the daemon"),
        (scribbled, "damaged"),
        (cut, "damaged"),
        (Vec::new(), "damaged"),
    ] {
        std::fs::write(&path, &content).unwrap();
        let output = daemon.try_owner(&["serve", "--no-mdns", "--port", "0", "--owner-port", "0"]);
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
        assert!(std::fs::read(&path).unwrap() == content, "the file was changed");
    }
    std::fs::write(&path, sound).unwrap();
    daemon.restart(Signal::TERM, 0);
    let stats: Value = daemon.client("Reader", "memory").call("memory_stats", json!({})).json();
    assert_eq!(stats["entities"], 1);
}

/// Each fixture was written by the release that it is named for, and is never changed.
#[test]
fn the_store_of_every_release_opens_whole() {
    let fixtures: Vec<_> =
        repository().join("e2e/fixtures").read_dir().unwrap().flatten().collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        let mut daemon = Daemon::start();
        daemon.process.end(Signal::TERM);
        std::fs::remove_dir_all(daemon.state_dir()).unwrap();
        std::fs::create_dir(daemon.state_dir()).unwrap();
        std::fs::copy(fixture.path(), daemon.state_dir().join("huahua.db")).unwrap();
        daemon.restart(Signal::TERM, 0);

        let client = Http::new(String::new(), daemon.url(), "the-token-of-the-fixture".into());
        assert_eq!(super::search(&client, "北京"), ["Ada"]);
        assert_eq!(client.call("memory_stats", json!({})).json()["relations"], 1);
        assert!(client.call("greet", json!({})).ok().text().contains("hello"));
        assert_eq!(
            client.call("run_shell", json!({ "command": "uname" })).code(),
            "DENIED_BY_POLICY"
        );
        assert_eq!(daemon.owner(&["clients"])[1]["kind"], "host");
        assert_eq!(daemon.owner(&["log", "--name", "pairing"])[0]["outcome"], "ok");
        assert!(daemon.owner(&["profiles"]).to_string().contains("写作"));
    }
}

#[test]
fn the_first_releases_rules_log_and_history_are_migrated_whole() {
    let mut daemon = Daemon::start();
    daemon.process.end(Signal::TERM);
    std::fs::remove_dir_all(daemon.state_dir()).unwrap();
    std::fs::create_dir(daemon.state_dir()).unwrap();
    let path = daemon.state_dir().join("huahua.db");
    std::fs::copy(repository().join("e2e/fixtures/store-0.1.0.db"), &path).unwrap();
    let old = rusqlite::Connection::open(path).unwrap();
    // The fixture has no screen task, so one is added in that release's own tables.
    let task = "INSERT INTO tasks VALUES (7, 'Laptop', '打开飞行模式', 'completed', 'Done', 1, 9);
                INSERT INTO steps VALUES (1, 7, 2, 'device_tap', 'Tap it', 'ok'),
                                         (2, 7, 3, 'device_back', 'Leave', 'STALE_OBSERVATION')";
    old.execute_batch(task).unwrap();
    // A custom pack whose id is a built-in one's by now.
    let pack = r#"INSERT OR REPLACE INTO settings VALUES ('custom_packs',
                    '[{"id":"apps","title":"Mine","description":"","tools":["read_file"]}]');
                  UPDATE clients SET packs = 'device,apps' WHERE name = 'Laptop'"#;
    old.execute_batch(pack).unwrap();
    let sql = "SELECT json_group_array(json_array(id, at_ms, client, name, summary, decision, outcome)) FROM audit";
    let log: String = old.query_row(sql, [], |row| row.get(0)).unwrap();
    drop(old);
    daemon.restart(Signal::TERM, 0);

    let columns = |rows: &Value, names: &[&str]| -> Value {
        let row = |row: &Value| names.iter().map(|name| row[name].clone()).collect::<Value>();
        rows.as_array().unwrap().iter().map(row).collect()
    };
    let names = ["id", "at_ms", "client", "name", "summary", "decision", "outcome"];
    assert_eq!(columns(&daemon.owner(&["log"]), &names), log.parse::<Value>().unwrap());
    assert!(daemon.owner(&["clients"]).to_string().contains("apps.custom"));
    assert!(daemon.owner(&["packs"]).to_string().contains("apps.custom"));
    let tasks = daemon.owner(&["tasks"]);
    let heading = columns(&tasks, &["id", "command", "state", "summary"]);
    assert_eq!(heading, json!([[7, "打开飞行模式", "completed", "Done"]]));
    assert_eq!(
        columns(&tasks[0]["steps"], &["action", "summary", "outcome"]),
        json!([["device_tap", "Tap it", "ok"], ["device_back", "Leave", "STALE_OBSERVATION"]])
    );
    assert_eq!(
        columns(&daemon.owner(&["policy"])["rules"], &["type", "action", "client", "origin"]),
        json!([["command", "deny", null, "owner"], ["screen", "allow", "Laptop", "pairing"]])
    );
}
