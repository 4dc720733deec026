use std::sync::mpsc::{Receiver, channel};

use huahua_e2e::harness::{Computer, Daemon, PATIENCE, wait_for};
use huahua_e2e::phone::{Attachment, VirtualPhone};
use serde_json::{Value, json};

/// The app's end of the owner's channel.
struct App {
    bridge: Attachment,
    events: Receiver<(String, Value)>,
}

impl App {
    fn attach(daemon: &Daemon) -> Self {
        let phone = VirtualPhone::default();
        let bridge = Attachment::open(&phone, daemon.owner_port(), &daemon.bridge_secret).unwrap();
        let (sender, events) = channel();
        bridge.extend("owner.", move |_, name, (params, _)| {
            let _ = sender.send((name.to_owned(), params.clone()));
            Ok(Default::default())
        });
        Self { bridge, events }
    }

    fn next(&self, wanted: &str, matching: impl Fn(&Value) -> bool) -> Value {
        loop {
            let (name, params) = self.events.recv_timeout(PATIENCE).expect(wanted);
            if name == wanted && matching(&params) {
                return params;
            }
        }
    }

    fn request(&self, method: &str, path: &str, body: Value) -> Value {
        let params = json!({ "id": 7, "method": method, "path": path, "body": body });
        self.bridge.event("owner.request", params, &[]);
        self.next("owner.response", |response| response["id"] == 7)
    }
}

#[test]
fn the_app_hears_of_a_prompt_and_answers_it() {
    let daemon = Daemon::start();
    let (app, computer) = (App::attach(&daemon), Computer::default());
    assert_eq!(app.request("GET", "/api/approvals", Value::Null)["body"], json!([]));
    let _host = computer.host(&["connect", &daemon.card(&[])]);
    app.next("owner.changed", |change| change["topic"] == "approvals");

    let prompt = &app.request("GET", "/api/approvals", Value::Null)["body"][0];
    let path = format!("/api/approvals/{}", prompt["id"].as_str().unwrap());
    assert_eq!(app.request("POST", &path, json!({ "decision": "allow_once" }))["status"], 200);
    let client = wait_for("the pairing", || daemon.owner(&["clients"]).get(0).cloned());
    assert_eq!(client["name"], "Laptop");
}

#[test]
fn a_bad_request_gets_an_answer() {
    let daemon = Daemon::start();
    let app = App::attach(&daemon);
    for (method, path, status) in [
        ("GET", "/api/nothing", 404),
        ("GET", "not a path", 400),
        ("NOT A METHOD", "/api/approvals", 400),
        ("POST", "/api/approvals/1", 422),
    ] {
        let response = app.request(method, path, Value::Null);
        assert_eq!(response["status"], status, "{response}");
        assert!(response["body"]["code"].is_string(), "{response}");
    }
}

#[test]
fn the_app_can_end_the_daemon() {
    let mut daemon = Daemon::start();
    let app = App::attach(&daemon);
    app.bridge.event("owner.quit", json!({}), &[]);
    assert!(wait_for("the end", || daemon.process.child.try_wait().unwrap()).success());
}
