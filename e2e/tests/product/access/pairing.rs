use std::os::unix::fs::PermissionsExt;

use huahua_e2e::harness::{
    Agent, Client, Computer, Daemon, Driver, Rig, Stdio, isolate_network, wait_for, wait_until,
};
use huahua_protocol::card::Card;
use rustix::process::Signal;
use serde_json::{Value, json};

/// The host's status, once it reports this code.
fn status_with(host: &Stdio, code: &str) -> Value {
    wait_for(code, || {
        Some(host.call("device_status", json!({})).json()).filter(|status| status["code"] == code)
    })
}

fn assert_refused(host: &Stdio, code: &str, words: &str) {
    let status = status_with(host, code);
    assert!(status["detail"].as_str().unwrap().contains(words), "{status}");
    wait_until("the message on stderr", || host.process.stderr().contains(words));
    assert_eq!(host.call("device_observe", json!({})).code(), code);
}

#[test]
fn both_sides_show_one_code_and_nothing_works_before_approval() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.computer.host(&["connect", &rig.daemon.card(&[])]);
    assert!(host.tool_names().contains(&"device_task_start".into()));
    let (prompt, status) = (rig.daemon.prompt(), status_with(&host, "APPROVAL_PENDING"));
    assert_eq!((&prompt["kind"], &prompt["client"]), (&json!("pairing"), &json!("Laptop")));
    assert_eq!(prompt["code"].as_str().unwrap().len(), 6);
    assert_eq!(prompt["code"], status["pairing_code"]);
    assert_eq!(host.call("device_observe", json!({})).code(), "APPROVAL_PENDING");

    rig.daemon.answer(&["approve"]);
    assert_eq!(host.call("device_wait_ready", json!({})).ok().json()["state"], "connected");
    let session = host.call("device_session", json!({})).json();
    assert_eq!(session["endpoint"], rig.daemon.url().replace("http", "https"));
    let clients = rig.daemon.owner(&["clients"]);
    assert_eq!(
        (&clients[0]["packs"], &clients[0]["connected"]),
        (&json!(["device", "device.extra"]), &json!(true))
    );
}

#[test]
fn the_host_keeps_its_key_private_and_stores_no_card_or_address() {
    let rig = Rig::start(Driver::Bridge);
    let prepared: Value =
        serde_json::from_slice(&rig.computer.command(&["prepare"]).output().unwrap().stdout)
            .unwrap();
    let card = rig.daemon.card(&[]);
    let host = rig.computer.pair(&rig.daemon, &card);
    assert_eq!(prepared["state"], "prepared");
    assert_eq!(host.call("device_status", json!({})).json()["host_id"], prepared["host_id"]);

    let folder = rig.computer.config_home().join("huahua-mcp");
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    for file in folder.read_dir().unwrap().flatten() {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        let content = std::fs::read_to_string(file.path()).unwrap();
        assert!(
            !content.contains(&card.parse::<Card>().unwrap().token)
                && !content.contains("127.0.0.1")
        );
    }
}

#[test]
fn a_used_replaced_or_expired_card_fails() {
    let daemon = Daemon::start();
    let (replaced, used) = (daemon.card(&[]), daemon.card(&[]));
    let (first, second) = (Computer::default(), Computer::default());
    let _paired = first.pair(&daemon, &used);
    assert_refused(&second.host(&["connect", &used]), "CARD_USED", "Another computer has used");
    assert_refused(
        &second.host(&["connect", &replaced]),
        "CARD_UNKNOWN",
        "newer card has replaced",
    );

    // The phone goes by its own record, not by the date on the card.
    let mut expired: Card = daemon.card(&["--lifetime", "0"]).parse().unwrap();
    expired.expires_at_ms += 3_600_000;
    assert_refused(&second.host(&["connect", &expired.uri()]), "CARD_EXPIRED", "has expired");
    assert_eq!(daemon.owner(&["approvals"]), json!([]));
}

#[test]
fn a_denied_pairing_stays_denied() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let card = daemon.card(&[]);
    let host = computer.host(&["connect", &card]);
    daemon.answer(&["deny"]);
    assert_refused(&host, "PAIRING_DENIED", "The owner denied");
    assert_refused(&computer.host(&["connect", &card]), "PAIRING_DENIED", "The owner denied");
    assert_eq!(daemon.owner(&["clients"]), json!([]));
}

#[test]
fn a_revoked_host_is_cut_off_until_it_gets_a_new_card() {
    let rig = Rig::start(Driver::Bridge);
    let card = rig.daemon.card(&[]);
    let host = rig.computer.pair(&rig.daemon, &card);
    rig.daemon.owner(&[
        "clients",
        "revoke",
        rig.daemon.owner(&["clients"])[0]["id"].as_str().unwrap(),
    ]);
    assert_refused(&host, "HOST_REVOKED", "has revoked this computer");
    assert_refused(
        &rig.computer.host(&["connect", &card]),
        "HOST_REVOKED",
        "has revoked this computer",
    );
    Agent::start(&rig.pair(), "Carry on");
}

#[test]
fn a_daemon_with_another_key_is_told_nothing() {
    let (genuine, impostor, computer) = (Daemon::start(), Daemon::start(), Computer::default());
    let mut card: Card = genuine.card(&[]).parse().unwrap();
    card.endpoint = impostor.url().replace("http", "https");
    assert_refused(&computer.host(&["connect", &card.uri()]), "DEVICE_KEY_MISMATCH", "another key");
    assert_eq!(impostor.owner(&["log"]), json!([]));
}

#[test]
fn a_card_that_cannot_be_read_ends_the_host_with_the_reason() {
    let original = "huahua://device-agent/v1?connection_id=YQ";
    let output = Computer::default().command(&["connect", original]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("original HuAHua app"));
}

#[test]
fn restarts_and_a_new_port_need_no_new_card() {
    isolate_network();
    let mut rig = Rig::start_with(Driver::Commands, &[]);
    let card = rig.daemon.card(&[]);
    let host = rig.computer.pair(&rig.daemon, &card);
    let observes = |host: &Stdio| {
        wait_until("an observation", || !host.call("device_observe", json!({})).is_error())
    };

    rig.daemon.restart(Signal::KILL, rig.daemon.port());
    observes(&host);
    rig.daemon.process.end(Signal::TERM);
    assert_eq!(status_with(&host, "PHONE_UNREACHABLE")["state"], "reconnecting");
    rig.daemon.restart(Signal::TERM, 0);
    observes(&host);

    observes(&rig.computer.host(&["connect", &card]));
    observes(&rig.computer.host(&["serve", "--device", rig.daemon.device_id()]));
    assert_eq!(rig.daemon.owner(&["clients"]).as_array().unwrap().len(), 1);
}
