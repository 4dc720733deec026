//! Rules for one client, for apps and sites, and the rule that a pairing makes.

use huahua_e2e::harness::{Agent, Client, Driver, Rig};
use huahua_e2e::phone::CLOCK;
use serde_json::json;

use super::{add_rule, explain, impatient, put, refusal, write};

#[test]
fn one_client_is_confined_to_a_folder_while_another_has_everything() {
    let (daemon, free) = impatient();
    let confined = daemon.client("Writer", "file.read,file.write");
    daemon.owner(&["policy", "preset", "allow"]);
    ["Notes/a.txt", "DCIM/a.jpg"].into_iter().for_each(|path| put(&daemon, path));
    for (path, action) in [("/", "deny"), ("Notes", "allow")] {
        daemon.owner(&[
            "policy", "rule", "add", "--client", "writer", "--path", path, "--action", action,
        ]);
    }
    write(&confined, "Notes/b.txt").ok();
    write(&free, "DCIM/b.jpg").ok();
    for (tool, arguments) in [
        ("read_file", json!({ "path": "DCIM/a.jpg" })),
        ("list_dir", json!({})),
        ("move_path", json!({ "source": "Notes/a.txt", "destination": "DCIM" })),
    ] {
        assert_eq!(confined.call(tool, arguments).code(), "DENIED_BY_POLICY", "{tool}");
    }
    let told =
        |client| explain(&daemon, &["--path", "DCIM/a.jpg", "--client", client])["action"].take();
    assert_eq!([told("Writer"), told("agent")], ["deny", "allow"]);
    assert!(!free.call("server_info", json!({})).text().contains("Notes"));

    daemon.owner(&["clients", "revoke", &confined.id]);
    assert_eq!(daemon.owner(&["policy"])["rules"], json!([]));
}

#[test]
fn explain_counts_tool_states_and_custom_packs() {
    let (daemon, _) = impatient();
    daemon.owner(&["packs", "set", "reading", "--tools", "read_file"]);
    daemon.client("Reader", "reading");
    let case = ["--path", "a.txt", "--switch", "fs.read", "--client", "Reader"];
    assert_eq!(explain(&daemon, &case)["action"], "allow");
    daemon.owner(&["policy", "tool", "read_file", "deny"]);
    assert_eq!(explain(&daemon, &case)["reason"], "the tool's own state is deny");
}

#[test]
fn a_site_rule_covers_its_subdomains_however_it_is_typed() {
    let (daemon, _) = impatient();
    for typed in
        ["Bank.Example ", "https://bank.example/login?x", "*.bank.example", "bank.example."]
    {
        assert_eq!(add_rule(&daemon, "deny", "--site", typed)["host"], "bank.example");
    }
    let told = |site| explain(&daemon, &["--site", site])["action"].take();
    assert_eq!([told("www.bank.example."), told("mybank.example")], ["deny", "ask"]);
    assert!(
        refusal(&daemon, &["policy", "rule", "add", "--site", "a b", "--action", "deny"])
            .contains("not a site")
    );
}

#[test]
fn a_path_rule_as_people_type_it_protects_what_they_mean() {
    let (daemon, client) = impatient();
    put(&daemon, "Bank/pin.txt");
    for typed in ["Bank ", " Bank/", "Bank/*", "Bank/**", "\"Bank\"", "Bank\u{3000}", "Bank/*.*"] {
        let rule = add_rule(&daemon, "deny", "--path", typed);
        let reply = client.call("read_file", json!({ "path": "Bank/pin.txt" }));
        assert_eq!(reply.code(), "DENIED_BY_POLICY", "{typed:?}");
        daemon.owner(&["policy", "rule", "remove", rule["id"].as_str().unwrap()]);
    }
    let add =
        |path| refusal(&daemon, &["policy", "rule", "add", "--path", path, "--action", "deny"]);
    assert!(add("Bank/*.txt").contains("pattern"));
    assert!(
        add_rule(&daemon, "deny", "--path", "Bnak")["warning"].as_str().unwrap().contains("Bnak")
    );
    put(&daemon, "Odd /a.txt");
    assert!(
        add_rule(&daemon, "deny", "--path", "Odd ")["path"].as_str().unwrap().ends_with("Odd ")
    );
}

#[test]
fn a_pairing_makes_a_rule_and_without_it_every_way_to_the_screen_asks() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    Agent::start(&host, "Unasked").launch(CLOCK).ok();
    let rule = rig.daemon.owner(&["policy"])["rules"][0].take();
    assert_eq!([&rule["type"], &rule["origin"], &rule["action"]], ["screen", "pairing", "allow"]);
    rig.daemon.owner(&["policy", "rule", "remove", rule["id"].as_str().unwrap()]);

    for (tool, arguments) in [
        ("device_observe", json!({})),
        ("device_observe_visual", json!({})),
        ("device_task_start", json!({ "original_user_command": "Asked" })),
    ] {
        let (reply, _) = rig.daemon.answering(&["deny"], || host.call(tool, arguments));
        assert_eq!((reply.code().as_str(), reply.rows()), ("DENIED_BY_OWNER", ""));
    }
    assert_eq!(rig.daemon.owner(&["tasks"])[0]["state"], "refused");
    let warning = |package| add_rule(&rig.daemon, "deny", "--app", package)["warning"].take();
    assert!(warning("com.example.absent").is_string() && warning(CLOCK).is_null());
}

#[test]
fn explain_knows_that_a_bank_asks() {
    let daemon = huahua_e2e::harness::Daemon::start();
    daemon.owner(&["policy", "set", "ui.control", "allow"]);
    assert_eq!(explain(&daemon, &["--app", "com.example.notes"])["action"], "allow");
    let bank = explain(&daemon, &["--app", "com.examplebank.mobile"]);
    assert_eq!(bank["reason"], "the app holds money or secrets");
}
