use huahua_e2e::harness::{Client, Daemon};
use rustix::process::Signal;
use serde_json::json;

#[test]
fn requests_and_starts_add_up_across_restarts() {
    let mut daemon = Daemon::start();
    let client = daemon.client("Cursor", "core");
    client.tool_names();
    client.call("server_info", json!({})).ok();
    let first = daemon.owner(&["stats"]);
    assert_eq!((&first["requests"], &first["starts"]), (&json!(2), &json!(1)));

    daemon.restart(Signal::TERM, 0);
    daemon.client("Other", "core").tool_names();
    daemon.process.end(Signal::TERM);
    let stats = daemon.owner(&["stats"]);
    assert_eq!((&stats["requests"], &stats["starts"]), (&json!(3), &json!(2)));
    let by_day = stats["days"].as_object().unwrap().values().filter_map(|count| count.as_u64());
    assert_eq!(by_day.sum::<u64>(), 3);
    assert_eq!(stats["first_at_ms"], first["first_at_ms"]);
    assert!(stats["running_ms"].as_u64() > first["running_ms"].as_u64());
}
