use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Output, Stdio};

use huahua_e2e::harness::{Daemon, binary, http_client};
use huahua_e2e::phone::{Attachment, VirtualPhone};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Browser, api, get, parts, sign_in, status};

const PASSWORD: &str = "正确的 horse battery";

fn try_turn_on(daemon: &Daemon, password: &str) -> Output {
    let mut command = Command::new(binary("huahua-daemon"));
    command
        .arg("--state-dir")
        .arg(daemon.state_dir())
        .args(["console", "lan", "on", "--port", "0"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    write!(child.stdin.take().unwrap(), "{password}\r\n").unwrap();
    child.wait_with_output().unwrap()
}

fn turn_on(daemon: &Daemon) -> String {
    assert!(try_turn_on(daemon, PASSWORD).status.success());
    address(daemon).unwrap()
}

fn address(daemon: &Daemon) -> Option<String> {
    daemon.owner(&["console", "lan"])["urls"][0].as_str().map(str::to_owned)
}

#[test]
fn it_is_off_until_a_good_password_is_set_and_stays_as_it_was_left() {
    let mut daemon = Daemon::start();
    assert!(String::from_utf8_lossy(&try_turn_on(&daemon, "short").stderr).contains("10 to"));
    assert_eq!(address(&daemon), None);
    turn_on(&daemon);
    daemon.restart(Signal::TERM, 0);
    let base = address(&daemon).unwrap();
    let browser = Browser::from(sign_in(&base, json!({ "password": PASSWORD })));

    // A connection that is already open must lose its access too.
    let connection = http_client();
    assert_eq!(browser.sends(connection.get(format!("{base}api/status"))), 200);
    daemon.owner(&["console", "lan", "off"]);
    let again = connection.get(format!("{base}api/status")).header("cookie", &browser.cookie);
    let again = again.header("x-console-key", &browser.key).send();
    assert!(!again.is_ok_and(|response| response.status() != 401));
    daemon.restart(Signal::TERM, 0);
    assert_eq!(address(&daemon), None);
}

#[test]
fn what_belongs_to_loopback_does_not_work_on_the_networks_port() {
    let daemon = Daemon::start();
    let base = turn_on(&daemon);
    let published = std::fs::read(daemon.state_dir().join("owner.json")).unwrap();
    let published: Value = serde_json::from_slice(&published).unwrap();
    let token = published["token"].as_str().unwrap();
    let (loopback, code) = parts(&daemon.ready["console_url"]);
    assert_eq!(status(get(loopback, "api/status").bearer_auth(token)), 200);
    assert_eq!(status(get(&base, "api/status").bearer_auth(token)), 401);
    assert!(sign_in(&base, json!({ "code": code })).status().is_client_error());
    let port = reqwest::Url::parse(&base).unwrap().port().unwrap();
    assert!(Attachment::open(&VirtualPhone::default(), port, &daemon.bridge_secret).is_err());

    let browser = Browser::from(sign_in(&base, json!({ "password": PASSWORD })));
    assert_eq!(browser.sends(get(&base, "api/console/lan")), 404);
    let plain = sign_in(&base.replace("https", "http"), json!({ "password": PASSWORD }));
    assert_eq!(plain.headers()["location"], base);
}

#[test]
fn guessing_is_cut_off_and_logged() {
    let daemon = Daemon::start();
    let base = turn_on(&daemon);
    for guess in 0..5 {
        assert_eq!(sign_in(&base, json!({ "password": guess.to_string() })).status(), 401);
    }
    assert_eq!(sign_in(&base, json!({ "password": PASSWORD })).status(), 429);
    let log = daemon.owner(&["log", "--name", "console_sign_in", "--failed"]);
    assert_eq!(log.as_array().unwrap().len(), 5);
    assert_eq!(sign_in(&turn_on(&daemon), json!({ "password": PASSWORD })).status(), 200);
}

#[test]
fn an_open_connection_takes_the_new_password_and_loses_its_session() {
    let daemon = Daemon::start();
    let (base, connection) = (turn_on(&daemon), http_client());
    let try_password = |password: &str| {
        let request = connection.post(format!("{base}api/console/sign-in"));
        request.json(&json!({ "password": password })).send().unwrap()
    };
    let browser = Browser::from(try_password(PASSWORD));
    assert!(try_turn_on(&daemon, "another password").status.success());
    assert_eq!(browser.sends(connection.get(format!("{base}api/status"))), 401);
    assert_eq!(try_password(PASSWORD).status(), 401);
    let browser = Browser::from(try_password("another password"));
    assert_eq!(browser.sends(connection.get(format!("{base}api/status"))), 200);
}

#[test]
fn a_taken_port_changes_nothing_and_is_not_shown_as_off() {
    let mut daemon = Daemon::start();
    let set = |daemon: &Daemon, port: u16| {
        api(
            daemon,
            Method::PUT,
            "console/lan",
            &json!({ "password": "another password", "port": port }),
        )
    };
    let base = turn_on(&daemon);
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    assert!(set(&daemon, port).unwrap_err().contains("another program"));
    assert_eq!(sign_in(&base, json!({ "password": PASSWORD })).status(), 200);

    drop(taken);
    set(&daemon, port).unwrap();
    daemon.process.end(Signal::TERM);
    let _taken = TcpListener::bind(("127.0.0.1", port)).unwrap();
    daemon.restart(Signal::TERM, 0);
    let problem = daemon.owner(&["console", "lan"])["problem"].clone();
    assert!(problem.as_str().unwrap().contains("another program"));
    assert_eq!(daemon.owner(&["console", "lan", "off"]), json!({ "urls": [], "problem": null }));
}
