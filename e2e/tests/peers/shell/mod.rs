//! As whom commands run. These need root.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::Arc;

use huahua_e2e::harness::{Client, Driver, Http, Reply, Rig, binary, skip, wait_until};
use parking_lot::Mutex;
use serde_json::{Value, json};

fn is_root() -> bool {
    let is_root = rustix::process::geteuid().is_root();
    if !is_root {
        skip("run the tests as root");
    }
    is_root
}

fn run_as(client: &Http, backend: &str, command: &str) -> Reply {
    client.call("run_shell", json!({ "command": command, "backend": backend }))
}

#[test]
fn root_goes_down_to_the_shell_user_and_a_rule_stays_with_its_identity() {
    if !is_root() {
        return;
    }
    let rig = Rig::start(Driver::Commands);
    let (daemon, client) = (&rig.daemon, rig.daemon.client("agent", "shell"));
    daemon.owner(&[
        "policy",
        "rule",
        "add",
        "--command",
        "id",
        "--action",
        "allow",
        "--identity",
        "shizuku",
    ]);
    let ids = run_as(&client, "shizuku", "id -u; id -ru; id -G").ok();
    assert!(ids.rows().starts_with("2000\n2000\n2000 1004 "), "{}", ids.text());
    assert!(!ids.rows().split_whitespace().any(|id| id == "0"));

    let (reply, prompt) = daemon.answering(&["approve"], || run_as(&client, "auto", "id -u"));
    assert_eq!((reply.rows(), &prompt["summary"]), ("0\n", &json!("Run as root: id -u")));
    assert_eq!(run_as(&client, "app", "id").code(), "UNSUPPORTED");
    let info = client.call("shell_info", json!({})).ok().json();
    assert_eq!((&info["backends"], &info["auto"]), (&json!(["root", "shizuku"]), &json!("root")));
}

#[test]
fn a_lesser_daemon_never_goes_up() {
    if !is_root() {
        return;
    }
    for (uid, own, greater) in [(2000, "shizuku", "root"), (10_123, "app", "shizuku")] {
        // The build folder may be closed to other users.
        let home = tempfile::tempdir().unwrap();
        assert!(
            Command::new("cp")
                .arg(binary("huahua-daemon"))
                .arg(home.path())
                .status()
                .unwrap()
                .success()
        );
        std::os::unix::fs::chown(&home, Some(uid), Some(uid)).unwrap();
        let explain = |backend: &str| -> Value {
            let mut command = Command::new(home.path().join("huahua-daemon"));
            command.uid(uid).gid(uid).current_dir(&home).env("HOME", home.path());
            command.args([
                "--state-dir",
                "state",
                "--json",
                "policy",
                "explain",
                "--command",
                "id",
            ]);
            serde_json::from_slice(&command.args(["--backend", backend]).output().unwrap().stdout)
                .unwrap()
        };
        assert_eq!(explain("auto")["effects"][0]["effect"], format!("run `id` as {own}"));
        assert!(explain(greater)["reason"].as_str().unwrap().contains("never gets more"));
    }
}

#[test]
fn the_apps_identity_goes_through_the_bridge() {
    if !is_root() {
        return;
    }
    let rig = Rig::start(Driver::Bridge);
    let (daemon, app) = (&rig.daemon, rig.app.as_ref().unwrap());
    let (client, heard) = (daemon.client("agent", "shell"), Arc::new(Mutex::new(Vec::new())));
    let (release, released) = std::sync::mpsc::channel::<()>();
    let (log, released) = (heard.clone(), Mutex::new(released));
    app.extend("shell.", move |app, name, (params, _)| {
        log.lock().push((name.to_owned(), params.clone()));
        match params["command"].as_str() {
            Some("hang") => _ = released.lock().recv(),
            Some("crash") => app.kill(),
            _ => {}
        }
        Ok((json!({ "code": 4, "stdout": "out", "stderr": "err", "truncated": true }), Vec::new()))
    });
    daemon.owner(&["policy", "preset", "allow"]);

    let reply = run_as(&client, "app", "touch x");
    assert_eq!(
        (reply.rows(), &reply.json()["exit_code"], &reply.json()["backend"]),
        ("out", &json!(4), &json!("app"))
    );
    assert!(reply.json()["cut"].is_string() && !daemon.root().join("x").exists());
    let asked = heard.lock()[0].1.clone();
    assert_eq!([&asked["command"], &asked["env"]["HUAHUA"]], ["touch x", "1"]);

    let hang = json!({ "command": "hang", "backend": "app", "timeoutMs": 1000 });
    assert_eq!(client.call("run_shell", hang).code(), "TIMEOUT");
    drop(release);
    wait_until("the order to kill it", || heard.lock().len() == 3);
    let heard = heard.lock().clone();
    assert_eq!(heard[2], ("shell.cancel".into(), json!({ "job": heard[1].1["job"] })));

    assert!(run_as(&client, "app", "crash").text().contains("whether it took effect"));
}
