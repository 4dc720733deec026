//! `get_token`, with and without a credential.

use std::thread;

use huahua_e2e::harness::{
    Agent, Client, Daemon, Driver, Http, Reply, Rig, http_client, isolate_network, wait_until,
};
use reqwest::blocking::RequestBuilder;
use serde_json::json;

use super::{body, post, request, status};

fn asking(daemon: &Daemon) -> RequestBuilder {
    let params = json!({ "name": "get_token", "arguments": { "name": "Laptop" } });
    http_client().post(format!("{}/mcp", daemon.url())).json(&request(1, "tools/call", params))
}

fn reply(request: RequestBuilder) -> Reply {
    Reply(body(request)["result"].take())
}

#[test]
fn a_stranger_gets_a_new_client_only_from_the_owner_whatever_the_policy_allows() {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let (minted, prompt) = daemon.answering(&["approve", "--always"], || reply(asking(&daemon)));
    assert_eq!(
        (&prompt["kind"], &prompt["client"]),
        (&json!("token"), &json!("Laptop (127.0.0.1)"))
    );
    let token = minted.ok().json()["token"].as_str().unwrap().to_owned();
    let client = Http::new(String::new(), daemon.url(), token.clone());
    let info = client.call("server_info", json!({})).ok().json();
    assert_eq!(info["client"]["packs"], json!(["core", "file.read", "memory"]));

    let plain = http_client().post(format!("{}/api/call", daemon.url()));
    let (second, _) =
        daemon.answering(&["deny"], || body(plain.json(&json!({ "tool": "get_token" }))));
    assert_eq!(Reply(second).code(), "DENIED_BY_OWNER");
    assert_eq!(daemon.owner(&["clients"]).as_array().unwrap().len(), 1);
}

#[test]
fn strangers_get_one_prompt_at_a_time_and_silence_after_a_refusal() {
    let daemon = Daemon::start();
    thread::scope(|scope| {
        let first = scope.spawn(|| reply(asking(&daemon)));
        daemon.prompt();
        assert_eq!(reply(asking(&daemon)).code(), "LIMIT_EXCEEDED");
        daemon.answer(&["deny"]);
        assert_eq!(first.join().unwrap().code(), "DENIED_BY_OWNER");
    });
    assert_eq!(reply(asking(&daemon)).code(), "LIMIT_EXCEEDED");
    assert_eq!(daemon.owner(&["approvals"]), json!([]));
}

#[test]
fn a_strangers_prompt_makes_way_for_a_paired_host() {
    let rig = Rig::start(Driver::Bridge);
    let (host, daemon) = (rig.pair(), &rig.daemon);
    let mut agent = Agent::start(&host, "Open the settings");
    thread::scope(|scope| {
        let stranger = scope.spawn(|| reply(asking(daemon)));
        daemon.prompt();
        agent.tap("Settings").ok();
        assert_eq!(stranger.join().unwrap().code(), "APPROVAL_TIMEOUT");
    });
}

#[test]
fn a_page_cannot_ask_and_a_denial_raises_no_prompt() {
    let daemon = Daemon::start();
    assert_eq!(reply(asking(&daemon).header("origin", daemon.url())).code(), "FORBIDDEN");
    let other = request(1, "tools/call", json!({ "name": "server_info" }));
    assert_eq!(status(asking(&daemon).json(&other)), 401);
    daemon.owner(&["policy", "set", "system.info", "deny"]);
    assert_eq!(reply(asking(&daemon)).code(), "DENIED_BY_POLICY");
}

fn ticket(client: &Http) -> String {
    client.call("get_token", json!({})).ok().json()["token"].as_str().unwrap().to_owned()
}

fn download(daemon: &Daemon, token: &str) -> RequestBuilder {
    http_client().get(format!("{}/download?path=a.txt&token={token}", daemon.url()))
}

#[test]
fn a_ticket_only_moves_files_and_only_as_its_client_may() {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let client = daemon.client("Cursor", "file.read,file.write");
    let ticket = ticket(&client);
    let upload = || {
        let request = http_client().put(format!("{}/upload?path=a.txt", daemon.url()));
        request.bearer_auth(&ticket).body("hello")
    };
    assert_eq!(status(upload()), 200);
    assert_eq!(download(&daemon, &ticket).send().unwrap().text().unwrap(), "hello");

    let as_token = Http::new(String::new(), daemon.url(), ticket.clone());
    assert_eq!(status(post(&as_token, &request(1, "ping", json!({})))), 401);
    for path in ["/sse", "/web/a.txt"] {
        let request = http_client().get(format!("{}{path}", daemon.url()));
        assert_eq!(status(request.bearer_auth(&ticket)), 401, "{path}");
    }
    daemon.owner(&["clients", "packs", &client.id, "file.read"]);
    assert_eq!(status(upload()), 403);
    daemon.owner(&["clients", "revoke", &client.id]);
    assert_eq!(status(download(&daemon, &ticket)), 401);
}

#[test]
fn a_ticket_runs_out() {
    isolate_network();
    let daemon = Daemon::start_with(&["--no-mdns", "--session-lifetime", "1"], None);
    let ticket = ticket(&daemon.client("Cursor", "file.read"));
    wait_until("the expiry", || status(download(&daemon, &ticket)) == 401);
}

#[test]
fn no_token_is_written_anywhere() {
    let mut daemon = Daemon::start();
    let (minted, _) = daemon.answering(&["approve"], || reply(asking(&daemon)).ok().json());
    let token = minted["token"].as_str().unwrap();
    let mut client = Http::new(String::new(), daemon.url(), token.to_owned());
    client.url = format!("{}?token={token}", client.url);
    let ticket = ticket(&client);
    status(download(&daemon, &ticket));
    client.request("no/such", json!({}));
    daemon.process.end(rustix::process::Signal::TERM);

    let mut written = daemon.process.stderr();
    for entry in std::fs::read_dir(daemon.state_dir()).unwrap() {
        written +=
            &String::from_utf8_lossy(&std::fs::read(entry.unwrap().path()).unwrap_or_default());
    }
    assert!(written.contains("Laptop (127.0.0.1)"));
    assert!(!written.contains(token) && !written.contains(&ticket));
}

#[test]
fn a_stranger_names_its_packs_the_owner_sees_them_and_the_token_uploads() {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let ask = |packs| {
        let order = json!({ "tool": "get_token", "arguments": { "packs": packs } });
        Reply(body(http_client().post(format!("{}/api/call", daemon.url())).json(&order)))
    };
    assert_eq!(ask(json!(["files"])).code(), "INVALID_ARGUMENTS");
    let (minted, prompt) =
        daemon.answering(&["approve"], || ask(json!(["file.write"])).ok().json());
    assert_eq!(prompt["summary"], "Get a token, for: Change files");
    let token = minted["token"].as_str().unwrap();
    let upload =
        http_client().put(format!("{}?path=a.txt", minted["upload_url"].as_str().unwrap()));
    assert_eq!(status(upload.bearer_auth(token).body("hello")), 200);
    assert_eq!(status(download(&daemon, token)), 403);

    let signed_in = daemon.client("Cursor", "file.read");
    let ticket = signed_in.call("get_token", json!({ "packs": ["file.write"] }));
    assert_eq!(ticket.code(), "PACK_NOT_GRANTED");
}
