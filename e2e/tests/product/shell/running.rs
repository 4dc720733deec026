//! Output, exit codes, and how a command ends.

use std::fs;
use std::io::{BufRead, BufReader};

use huahua_e2e::harness::{http_client, wait_for, wait_until};
use huahua_protocol::reply::MAX_TEXT_BYTES;
use rustix::process::{Pid, Signal, kill_process};

use super::*;

/// Starts a grandchild that ignores polite signals, and leaves its process id in `pid`.
const FAMILY: &str = "(trap '' TERM HUP; sleep 600 & echo $! > pid; wait) & echo started; wait";

fn grandchild(daemon: &Daemon) -> i32 {
    wait_for("a process id", || {
        fs::read_to_string(daemon.root().join("pid")).ok()?.trim().parse().ok()
    })
}

fn is_alive(pid: i32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn a_reply_has_the_exit_code_and_both_streams() {
    let (daemon, client) = trusting();
    let reply = run(&client, "pwd; echo $MCPBOX 你好; cat; echo oops >&2; exit 3");
    assert!(reply.is_error());
    assert_eq!((reply.code().as_str(), &reply.json()["exit_code"]), ("COMMAND_FAILED", &json!(3)));
    assert_eq!(
        reply.rows(),
        format!("{}\n1 你好\n", daemon.root().canonicalize().unwrap().display())
    );
    assert!(reply.text().ends_with("[stderr]\noops\n"));
    assert!(run(&client, "kill -9 $$").text().contains("Signal 9"));
    for nothing in ["", " # only a comment", "a\0b"] {
        assert_eq!(run(&client, nothing).code(), "INVALID_ARGUMENTS");
    }
    let missing = client.call("run_shell", json!({ "command": "id", "cwd": "missing" }));
    assert_eq!(missing.code(), "NOT_FOUND");
}

#[test]
fn long_output_keeps_its_start_and_end_and_endless_output_is_stopped() {
    let (_daemon, client) = trusting();
    let long = run(&client, "seq 200000; seq 100000 >&2").ok();
    assert!(long.rows().starts_with("1\n2\n") && long.rows().ends_with("\n200000\n"));
    assert!(long.text().ends_with("\n100000\n") && long.json()["cut"].is_string());
    let binary =
        run(&client, r"head -c 50000 /dev/zero | tr '\0' '\377'; yes 文 | head -c 99999 >&2");
    let endless = client.call("run_shell", json!({ "command": "yes", "timeoutMs": 0 }));
    assert_eq!(endless.code(), "LIMIT_EXCEEDED");
    for reply in [long, binary, endless] {
        assert!(reply.text().len() <= MAX_TEXT_BYTES);
    }
    assert!(run(&client, "seq 5000").json()["cut"].is_null());
}

#[test]
fn a_timeout_kills_the_whole_group_and_keeps_the_output() {
    let (daemon, client) = trusting();
    // A busy machine may not get as far as the grandchild within a second.
    let reply = wait_for("a command that got under way", || {
        let reply = client.call("run_shell", json!({ "command": FAMILY, "timeoutMs": 1000 }));
        assert_eq!(reply.code(), "TIMEOUT");
        let has_pid =
            fs::metadata(daemon.root().join("pid")).is_ok_and(|metadata| metadata.len() > 0);
        (has_pid && !reply.rows().is_empty()).then_some(reply)
    });
    assert_eq!(reply.rows(), "started\n");
    let pid = grandchild(&daemon);
    wait_until("the grandchild's end", || !is_alive(pid));

    daemon.owner(&["policy", "timeout", "command", "0.05"]);
    assert_eq!(run(&client, "sleep 600").code(), "TIMEOUT");
    client.call("run_shell", json!({ "command": "sleep 0.2", "timeoutMs": 0 })).ok();
    daemon.owner(&["policy", "timeout", "command", "0"]);
    run(&client, "sleep 0.2").ok();
}

#[test]
fn a_long_command_reports_progress_and_dies_with_its_call() {
    let (daemon, client) = trusting();
    let arguments = json!({ "command": FAMILY, "timeoutMs": 0 });
    let params =
        json!({ "name": "run_shell", "arguments": arguments, "_meta": { "progressToken": 7 } });
    let request = http_client().post(&client.url).bearer_auth(&client.token);
    let request = request.header("accept", "application/json, text/event-stream");
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let mut events =
        BufReader::new(request.json(&message).send().unwrap()).lines().map(Result::unwrap);
    assert!(
        events.any(|event| event.contains("notifications/progress") && event.contains("started"))
    );

    let pid = grandchild(&daemon);
    assert!(is_alive(pid));
    daemon.owner(&["clients", "revoke", &client.id]);
    wait_until("the grandchild's end", || !is_alive(pid));
}

#[test]
fn a_background_job_stays_only_if_its_output_is_redirected() {
    let (daemon, client) = trusting();
    assert!(run(&client, "sleep 600 & echo $! > pid").ok().json()["note"].is_string());
    let pid = grandchild(&daemon);
    wait_until("the job's end", || !is_alive(pid));

    run(&client, "exec > log 2>&1; sleep 600 & echo $! > pid").ok();
    let pid = grandchild(&daemon);
    run(&client, "true").ok();
    assert!(is_alive(pid));
    kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap();
}
