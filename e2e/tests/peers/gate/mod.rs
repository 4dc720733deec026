//! The gate on a full disk, and on a network with more than one computer.

use std::fs;
use std::process::Command;

use huahua_e2e::harness::{Client, Daemon, Http, Lan, binary, skip};
use rustix::process::Signal;
use serde_json::json;

#[test]
#[allow(unsafe_code)]
fn on_a_full_disk_the_owner_can_revoke_and_deny_and_nothing_runs_unrecorded() {
    binary("android-command");
    // SAFETY: a new mount namespace leaves every open descriptor and all memory as they are.
    if unsafe { libc::unshare(libc::CLONE_NEWNS) } != 0 {
        return skip("mounting a file system takes root");
    }
    let run =
        |line: &[&str]| assert!(Command::new(line[0]).args(&line[1..]).status().unwrap().success());
    run(&["mount", "--make-rprivate", "/"]);
    let mut daemon = Daemon::start();
    daemon.process.end(Signal::TERM);
    let (state, filler) = (daemon.state_dir(), daemon.state_dir().join("filler"));
    run(&["mount", "-t", "tmpfs", "-o", "size=8m", "none", state.to_str().unwrap()]);
    daemon.restart(Signal::TERM, 0);
    daemon.owner(&["policy", "set", "fs.write", "allow"]);
    let [agent, doomed] = ["agent", "doomed"].map(|name| daemon.client(name, "file.write"));
    fs::write(&filler, vec![0; 9_000_000]).unwrap_err();

    let write = |client: &Http, name: &str| {
        client.call("write_file", json!({ "path": name, "content": "x" }))
    };
    let written =
        (0..500).take_while(|number| !write(&agent, &number.to_string()).is_error()).count();
    assert_eq!(write(&agent, "more").code(), "STORE_FAILED");
    daemon.owner(&["clients", "revoke", &doomed.id]);
    daemon.owner(&["policy", "set", "shell.exec", "deny"]);
    daemon.owner(&["pause"]);

    daemon.restart(Signal::KILL, 0);
    assert_eq!(daemon.owner(&["clients"]).as_array().unwrap().len(), 1);
    assert_eq!(daemon.owner(&["policy"])["switches"]["shell.exec"], "deny");
    let log = daemon.owner(&["log", "--name", "write_file", "--limit", "1000"]);
    let recorded = log.as_array().unwrap().iter().filter(|row| row["outcome"] == "ok").count();
    assert_eq!([fs::read_dir(daemon.root()).unwrap().count(), recorded], [written; 2]);

    fs::remove_file(filler).unwrap();
    daemon.owner(&["resume"]);
    write(&Http::new(agent.id, daemon.url(), agent.token), "more").ok();
    daemon.process.end(Signal::TERM);
    run(&["umount", state.to_str().unwrap()]);
}

#[test]
fn a_token_from_a_new_address_asks_the_owner() {
    let Some(lan) = Lan::start() else { return skip("network namespaces take root") };
    let mut daemon = Daemon::start_with(&["--no-mdns", "--bind", "0.0.0.0"], None);
    let (token, port) = (daemon.client("Cursor", "file.read").token, daemon.port());
    let [laptop, desktop, thief] = [2, 3, 4].map(|number| lan.join(number));
    let client = |base: &str| Http::new(String::new(), &format!("{base}:{port}"), token.clone());
    let list = |base: &str| client(base).call("list_dir", json!({})).code();
    let plain = "http://10.77.0.1";

    assert_eq!(laptop.run(|| list(plain)), "");
    assert_eq!(list("http://127.0.0.1"), "");
    let (code, prompt) = daemon.answering(&["approve"], || desktop.run(|| list(plain)));
    assert_eq!((code.as_str(), &prompt["kind"]), ("", &json!("address")));
    assert!(prompt["summary"].as_str().unwrap().contains("10.77.0.3"));

    daemon.restart(Signal::TERM, port);
    assert_eq!([laptop.run(|| list(plain)), desktop.run(|| list(plain))], ["", ""]);
    // The token has crossed the network in the clear, so TLS proves nothing of whoever holds it.
    let (code, _) = daemon.answering(&["deny"], || thief.run(|| list("https://10.77.0.1")));
    assert_eq!([code, thief.run(|| list(plain))], ["DENIED_BY_OWNER"; 2]);
    let download = || {
        let url = format!("{plain}:{port}/download?path=.&zip=1&token={token}");
        huahua_e2e::harness::http_client().get(url).send().unwrap().status()
    };
    assert_eq!(thief.run(download), 403);
}
