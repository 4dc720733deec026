//! Sessions that outlast their tokens, the computer's sleep and other AI clients.

use std::io::{BufRead, BufReader, Write};

use huahua_e2e::harness::{
    Agent, Client, Computer, Daemon, Driver, Process, Reply, Rig, isolate_network, wait_for,
    wait_until,
};
use huahua_e2e::phone::CLOCK;
use huahua_protocol::now_ms;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

/// On a busy machine, a token of a few seconds can run out between two requests.
#[track_caller]
fn once_reached(mut call: impl FnMut() -> Reply) {
    let missed = |reply: &Reply| ["PHONE_UNREACHABLE", "UNAUTHORIZED"].contains(&&*reply.code());
    wait_for("the phone", || Some(call()).filter(|reply| !missed(reply))).ok();
}

#[test]
fn tokens_are_renewed_unasked_and_a_task_outlasts_them_and_a_sleep() {
    isolate_network();
    let rig = Rig::start_with(Driver::Bridge, &["--no-mdns", "--session-lifetime", "4"]);
    let host = rig.pair();
    let mut agent = Agent::new(&host);
    once_reached(|| {
        agent.call("device_task_start", json!({ "original_user_command": "Take laps" }))
    });
    once_reached(|| agent.launch(CLOCK));
    wait_until("sign-ins that were not reconnections", || {
        let sign_ins = rig.daemon.owner(&["log"]).to_string().matches("\"sign_in\"").count();
        sign_ins >= host.process.stderr().matches("connected to").count() + 2
    });
    once_reached(|| agent.tap("Lap"));

    let pid = Pid::from_child(&host.process.child);
    kill_process(pid, Signal::STOP).unwrap();
    let stopped_at = now_ms();
    wait_until("the event stream to end with its token", || {
        rig.daemon.owner(&["clients"])[0]["connected"] == false && now_ms() > stopped_at + 4_000
    });
    kill_process(pid, Signal::CONT).unwrap();
    host.wait_connected();
    once_reached(|| agent.tap("Lap"));
    assert_eq!(rig.phone.state().apps.laps, 2);
}

#[test]
fn two_clients_share_one_identity_and_keep_their_own_observations() {
    let rig = Rig::start(Driver::Bridge);
    let card = rig.daemon.card(&[]);
    let start = || rig.computer.host(&["connect", &card]);
    let (first, second) = std::thread::scope(|scope| {
        let first = scope.spawn(start);
        let second = start();
        (first.join().unwrap(), second)
    });
    rig.daemon.answer(&["approve"]);
    first.wait_connected();
    second.wait_connected();
    assert_eq!(rig.daemon.owner(&["clients"]).as_array().unwrap().len(), 1);

    let mut agent = Agent::start(&first, "Take a lap");
    agent.launch(CLOCK).ok();
    Agent::new(&second).observe().ok();
    agent.tap("Lap").ok();
    assert_eq!(rig.phone.state().apps.laps, 1);
}

#[test]
fn a_refused_host_is_let_in_once_another_client_has_paired_anew() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let host = computer.pair(&daemon, &daemon.card(&[]));
    daemon.owner(&["clients", "revoke", daemon.owner(&["clients"])[0]["id"].as_str().unwrap()]);
    wait_until("the refusal", || host.call("device_status", json!({})).code() == "HOST_REVOKED");
    let _other = computer.pair(&daemon, &daemon.card(&[]));
    host.wait_connected();
}

#[test]
fn the_card_may_come_first_on_stdin_and_the_host_ends_with_stdin() {
    let (mut daemon, computer) = (Daemon::start(), Computer::default());
    let mut card = daemon.card(&[]).replace('\n', "\r\n");
    card.insert(card.len() - 6, '\n');
    daemon.process.end(Signal::KILL);
    let mut host = Process::spawn(&mut computer.command(&["connect", "-"]));
    let client = json!({ "name": "test", "version": "0" });
    let params =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let mut stdin = host.child.stdin.take().unwrap();
    writeln!(stdin, "{card}{request}").unwrap();

    let mut lines = BufReader::new(host.child.stdout.take().unwrap()).lines();
    let answer: Value = lines.next().unwrap().unwrap().parse().unwrap();
    assert_eq!(answer["result"]["serverInfo"]["name"], "huahua-device-agent");
    drop(stdin);
    assert!(lines.next().is_none());
    assert!(host.child.wait().unwrap().success());
}
