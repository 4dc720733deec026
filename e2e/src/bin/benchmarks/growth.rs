//! Ten times the work: time and memory should grow no faster.

use std::fs;

use huahua_e2e::harness::{Client, Daemon, Driver, Rig};
use huahua_e2e::phone::{FEED, Feed, Replay};
use rustix::process::Signal;
use serde_json::json;

use crate::measure::{elapsed_ms, median, median_ms, row};

/// Noise must not turn linear growth into a miss.
const ALLOWED: f64 = 12.0;
const ROUNDS: usize = 21;

/// Milliseconds for the work, and the daemon's peak memory in kB.
type Cost = (f64, u64);

pub(crate) fn run() {
    compare("files under `search_files`", 5_000, files);
    compare("path rules, for a `read_file`", 1_000, rules);
    compare("journal entries, for a filtered `log`", 10_000, log_rows);
    compare("nodes, for the daemon's part of a `device_observe`", 1_000, nodes);
    compare("clients, for a call", 100, clients);
    compare("routines, for a task's start", 50, routines);
    compare("files in a batch, moved and moved back by undo", 300, batch);
    compare("rows, for a `device_read_list`", 100, list);
}

fn compare(what: &str, size: u32, cost: fn(u32) -> Cost) {
    let ((small_ms, small_kb), (large_ms, large_kb)) = (cost(size), cost(10 * size));
    let (time, memory) = (large_ms / small_ms, large_kb as f64 / small_kb as f64);
    let ours =
        format!("{small_ms:.2} to {large_ms:.2} ms; {} to {} MB", small_kb / 1024, large_kb / 1024);
    let figure = format!("time {time:.1} times, memory {memory:.1} times");
    row(
        &format!("{size} to {} {what}", 10 * size),
        &ours,
        "",
        "about 10 times at most",
        &figure,
        time.max(memory) <= ALLOWED,
    );
}

fn cost_of(daemon: &Daemon, work: impl FnMut()) -> Cost {
    (median_ms(ROUNDS, work), daemon.process.memory_kb("VmHWM"))
}

fn files(count: u32) -> Cost {
    let daemon = Daemon::start();
    for index in 0..count {
        let folder = daemon.root().join((index / 100).to_string());
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(index.to_string()), "hay\n"))
            .expect("a file");
    }
    let client = daemon.client("Agent", "file.read");
    cost_of(&daemon, || drop(client.call("search_files", json!({ "content": "needle" })).ok()))
}

fn rules(count: u32) -> Cost {
    let daemon = Daemon::start();
    let rule = |index| json!({ "id": format!("r{index}"), "type": "path", "path": daemon.root().join(format!("d{index}")), "action": "deny" });
    let policy = json!({ "rules": (0..count).map(rule).collect::<Vec<_>>() });
    let file = daemon.root().join("settings.json");
    fs::write(
        &file,
        json!({ "_type": "huahua.settings", "version": 1, "values": { "policy": policy } })
            .to_string(),
    )
    .expect("a file");
    daemon.owner(&["backup", "import", &file.to_string_lossy()]);
    fs::write(daemon.root().join("small"), "text").expect("a file");
    let client = daemon.client("Agent", "file.read");
    assert_eq!(client.call("list_dir", json!({ "path": "d7" })).code(), "DENIED_BY_POLICY");
    cost_of(&daemon, || drop(client.call("read_file", json!({ "path": "small" })).ok()))
}

fn log_rows(count: u32) -> Cost {
    let daemon = filled(
        count,
        "journal (at_ms, kind, client_id, client, name, summary, decision, outcome, duration_ms)
         SELECT n, 'call', 'c', 'Agent', 'read_file', 'Read ' || n, '', 'ok', 1",
    );
    cost_of(&daemon, || drop(daemon.owner(&["log", "--search", "absent"])))
}

fn clients(count: u32) -> Cost {
    let daemon =
        filled(count - 1, "clients SELECT n, 'Client', 'memory', 'hash' || n, NULL, NULL, n, NULL");
    let client = daemon.client("Agent", "memory");
    cost_of(&daemon, || drop(client.call("memory_stats", json!({})).ok()))
}

/// A daemon whose store has that many rows more, numbered by `n`.
fn filled(count: u32, rows: &str) -> Daemon {
    let mut daemon = Daemon::start();
    daemon.process.end(Signal::TERM);
    let numbers = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {count})"
    );
    let store = rusqlite::Connection::open(daemon.state_dir().join("huahua.db"));
    store
        .and_then(|db| db.execute(&format!("{numbers} INSERT INTO {rows} FROM numbers"), []))
        .expect("the rows");
    daemon.restart(Signal::TERM, 0);
    daemon
}

fn nodes(count: u32) -> Cost {
    let rig = Rig::start(Driver::Bridge);
    let node = |index| {
        let (x, y) = (index % 100 * 10, index / 100 * 20);
        format!(
            r#"<node class="Button" text="B{index}" clickable="true" enabled="true" bounds="[{x},{y}][{},{}]"/>"#,
            x + 10,
            y + 20
        )
    };
    let all: String = (0..count).map(node).collect();
    let dump = format!(
        r#"<hierarchy><node package="com.example" bounds="[0,0][1080,2400]">{all}</node></hierarchy>"#
    );
    fs::write(rig.daemon.root().join("grid.xml"), dump).expect("a file");
    rig.phone.state().replay = Some(Replay::load(&rig.daemon.root(), "grid").expect("a dump"));
    let host = rig.pair();
    // Most of the clock's time is the virtual phone's, which builds the tree.
    let busy_ms = || rig.daemon.process.sum_over_threads("schedstat", "") as f64 / 1e6;
    let observe = |_| {
        let before = busy_ms();
        host.call("device_observe", json!({})).ok();
        busy_ms() - before
    };
    (median((0..ROUNDS).map(observe).collect()), rig.daemon.process.memory_kb("VmHWM"))
}

fn routines(count: u32) -> Cost {
    let mut rig = Rig::start(Driver::Commands);
    rig.daemon.process.end(Signal::TERM);
    let routine = |index| {
        let step = json!({ "action": "launch", "app": "com.example.notes" });
        json!({ "name": format!("errand {index}"), "description": "Writes a note", "steps": [step] })
    };
    let stored = json!({ "routines": Vec::from_iter((0..count).map(routine)) }).to_string();
    rusqlite::Connection::open(rig.daemon.state_dir().join("huahua.db"))
        .and_then(|db| db.execute("INSERT INTO settings VALUES ('routines', ?)", [stored]))
        .expect("the routines");
    rig.daemon.restart(Signal::TERM, 0);
    rig.daemon.owner(&["policy", "preset", "allow"]);
    let client = rig.daemon.client("Agent", "all");
    let start = json!({ "original_user_command": "Write a note for errand 7" });
    cost_of(&rig.daemon, || {
        assert!(client.call("device_task_start", start.clone()).json()["routines"].is_array());
    })
}

fn batch(count: u32) -> Cost {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let album = daemon.root().join("DCIM");
    fs::create_dir(&album).expect("a folder");
    for index in 0..count {
        fs::write(album.join(format!("{index}.txt")), "a note").expect("a file");
    }
    let client = daemon.client("Agent", "all");
    let held = || fs::read_dir(&album).expect("the folder").count();
    let time = median_ms(3, || {
        let order = json!({ "action": "move", "path": "DCIM", "destination": "Pictures/{year}" });
        client.call("batch_files", order).ok();
        assert_eq!(held(), 0);
        client.call("undo_changes", json!({})).ok();
        assert_eq!(held(), count as usize);
    });
    (time, daemon.process.memory_kb("VmHWM"))
}

fn list(count: u32) -> Cost {
    let rig = Rig::start(Driver::Bridge);
    let rows = (0..count).map(|index| (format!("Shop {index}"), "$3".to_owned(), 120)).collect();
    rig.phone.state().apps.start(FEED, Feed { rows, ..Feed::default() });
    rig.daemon.owner(&["policy", "preset", "allow"]);
    let client = rig.daemon.client("Agent", "all");
    let time = elapsed_ms(|| {
        let read = client.call("device_read_list", json!({})).ok();
        assert_eq!(read.rows().matches("Shop").count(), count as usize);
    });
    (time, rig.daemon.process.memory_kb("VmHWM"))
}
