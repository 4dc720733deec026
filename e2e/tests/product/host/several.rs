//! `serve --all`.

use huahua_e2e::harness::{Client, Computer, Daemon, Stdio, isolate_network, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

fn schema(host: &Stdio, tool: &str) -> Value {
    let tools = host.request("tools/list", json!({}))["result"]["tools"].take();
    tools.as_array().unwrap().iter().find(|listed| listed["name"] == tool).unwrap()["inputSchema"]
        .clone()
}

#[test]
fn each_call_goes_to_the_phone_that_it_names() {
    isolate_network();
    let named = |name| Daemon::start_with(&["--name", name], None);
    let (work, mut home, computer) = (named("Work"), named("Home"), Computer::default());
    let alone = computer.pair(&work, &work.card(&["--packs", "shell"]));
    assert!(schema(&alone, "device_session")["properties"].get("device").is_none());
    computer.pair(&home, &home.card(&[]));

    let host = computer.host(&["serve", "--all"]);
    let session = schema(&host, "device_session");
    assert_eq!(session["properties"]["device"]["enum"].as_array().unwrap().len(), 2);
    assert_eq!(session["required"], json!(["device"]));
    assert_eq!(schema(&host, "run_shell")["properties"]["device"]["enum"], json!(["Work"]));
    let reaches = |device: &str, daemon: &Daemon| {
        wait_until(device, || {
            let session = host.call("device_session", json!({ "device": device })).json();
            session["device"]["id"] == daemon.device_id()
        });
    };
    reaches("work", &work);
    reaches(home.device_id(), &home);
    for arguments in [json!({}), json!({ "device": "Tablet" })] {
        let refusal = host.call("device_session", arguments);
        assert!(refusal.code() == "INVALID_ARGUMENTS" && refusal.text().contains("Home"));
    }

    home.process.end(Signal::KILL);
    wait_until("the overview to show it", || {
        let overview = host.call("device_status", json!({})).json();
        let away = |it: &&Value| it["state"] == "reconnecting";
        let away = overview["devices"].as_array().unwrap().iter().filter(away);
        away.map(|phone| &phone["device"]).eq(["Home"])
    });
    reaches("Work", &work);
}

#[test]
fn phones_with_one_name_go_by_their_ids_and_keys_sort_out_the_endpoints() {
    let (daemons, computer) = ([Daemon::start(), Daemon::start()], Computer::default());
    daemons.iter().for_each(|daemon| drop(computer.pair(daemon, &daemon.card(&[]))));
    let [first, second] = [0, 1].map(|index| daemons[index].url());
    let host = computer.host(&["serve", "--all", "--endpoint", first, "--endpoint", second]);
    for daemon in &daemons {
        let (id, choices) = (json!(daemon.device_id()), schema(&host, "device_session"));
        assert!(choices["properties"]["device"]["enum"].as_array().unwrap().contains(&id));
        wait_until("that phone", || {
            host.call("device_session", json!({ "device": id })).json()["device"]["id"] == id
        });
    }
}
