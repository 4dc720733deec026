//! What each answer covers, and what it does not.

use huahua_e2e::harness::{Client, wait_until};
use serde_json::json;

use super::{add_rule, approved, assert_asks, impatient, prompts, put, run, write};

#[test]
fn always_on_trashing_covers_no_other_client_and_nothing_for_good() {
    let (daemon, client) = impatient();
    let other = daemon.client("other", "all");
    ["DCIM/a.jpg", "DCIM/b.jpg", "DCIM/c.jpg"].into_iter().for_each(|path| put(&daemon, path));
    let trash = |path: &str| client.call("delete_path", json!({ "path": path, "recursive": true }));
    let prompt = approved(&daemon, &["--always"], || trash("DCIM/a.jpg"));
    assert_eq!(prompt["remembers"], json!(["agent: move files in DCIM to the trash"]));
    trash("DCIM/b.jpg").ok();

    assert_asks(&daemon, trash("DCIM"));
    assert_asks(&daemon, other.call("delete_path", json!({ "path": "DCIM/c.jpg" })));
    let purge = |path: &str| client.call("delete_path", json!({ "path": path, "permanent": true }));
    let prompt = approved(&daemon, &["--always"], || purge("DCIM/c.jpg"));
    assert_eq!(prompt["answers"], json!(["allow_once", "deny_once"]));
    put(&daemon, "DCIM/d.jpg");
    assert_asks(&daemon, purge("DCIM/d.jpg"));
    assert_asks(&daemon, client.call("empty_trash", json!({ "confirm": true })));
    daemon.owner(&["files", "set", "--trash", "false"]);
    assert_asks(&daemon, trash("DCIM/d.jpg"));
    assert!(daemon.root().join("DCIM/d.jpg").exists());
}

#[test]
fn always_on_trashing_in_a_folder_covers_batches_and_undo_there() {
    let (daemon, client) = impatient();
    let photos: Vec<_> = (0..20).map(|number| format!("DCIM/{number}.jpg")).collect();
    photos.iter().for_each(|path| put(&daemon, path));
    let batch = |paths: &[String]| {
        client.call("batch_files", json!({ "action": "delete", "paths": paths }))
    };
    let prompt = approved(&daemon, &["--always"], || batch(&photos[..2]));
    assert_eq!(prompt["remembers"], json!(["agent: move files in DCIM to the trash"]));
    assert!(batch(&photos[2..]).ok().text().starts_with("Moved to the trash 18 entries"));
    assert_asks(&daemon, batch(&["DCIM".into()]));

    daemon.owner(&["policy", "set", "fs.write", "allow"]);
    photos.iter().for_each(|path| drop(write(&client, path).ok()));
    client.call("undo_changes", json!({ "count": 20 })).ok();
    assert_eq!(std::fs::read_dir(daemon.root().join("DCIM")).unwrap().count(), 0);
}

#[test]
fn always_on_trashing_in_a_subfolder_takes_nothing_from_the_answer_for_its_parent() {
    let (daemon, client) = impatient();
    let trash = |path: &str| client.call("delete_path", json!({ "path": path, "recursive": true }));
    for path in ["DCIM/2024/May/a.jpg", "DCIM/b.jpg"] {
        put(&daemon, path);
        approved(&daemon, &["--always"], || trash(path));
    }
    for folder in ["DCIM/2024/May", "DCIM/2024"] {
        put(&daemon, "DCIM/2024/May/c.jpg");
        trash(folder).ok();
    }
}

#[test]
fn for_this_task_ends_with_the_task_and_leaves_no_rule() {
    let (daemon, client) = impatient();
    approved(&daemon, &["--task"], || write(&client, "Notes/a.txt"));
    write(&client, "Notes/b.txt").ok();
    assert_asks(&daemon, write(&client, "c.txt"));
    assert_asks(&daemon, write(&daemon.client("other", "all"), "Notes/c.txt"));
    assert_eq!(daemon.owner(&["policy"])["rules"], json!([]));
    client.call("device_task_complete", json!({ "summary": "Done" })).ok();
    assert_asks(&daemon, write(&client, "Notes/c.txt"));
}

#[test]
fn an_answer_in_the_browser_covers_no_file_no_cookie_and_no_other_site() {
    let (daemon, client) = impatient();
    daemon.owner(&["browser", "set", "--chromium", "no-such-browser"]);
    let always = |tool: &str, arguments| {
        assert_eq!(client.call(tool, arguments).code(), "APPROVAL_PENDING");
        daemon.answer(&["approve", "--always"]);
    };
    // An address that the browser refuses, so that an allowed call reaches no network.
    let download = |path: &str| json!({ "url": "http://127.0.0.1:9/a", "path": path });
    always("browser_download", download("Download/a"));
    always("browser_storage", json!({ "action": "get_ua" }));
    assert_eq!(daemon.owner(&["policy"])["tools"], json!({}));
    let cookies = json!({ "action": "get_cookies", "url": "http://127.0.0.1:9/" });
    assert_asks(&daemon, client.call("browser_storage", cookies));
    assert_asks(&daemon, client.call("browser_open", json!({ "url": "http://127.0.0.2:9/" })));
    assert_asks(&daemon, client.call("browser_download", download("DCIM/a.jpg")));

    daemon.owner(&["policy", "set", "fs.write", "deny"]);
    daemon.owner(&["policy", "tool", "browser_download", "allow"]);
    for path in ["DCIM/a.jpg", "Download/b"] {
        assert_eq!(client.call("browser_download", download(path)).code(), "DENIED_BY_POLICY");
    }
}

#[test]
fn a_new_custom_tool_does_not_inherit_the_allow_of_a_deleted_one() {
    let (daemon, client) = impatient();
    daemon.owner(&["policy", "set", "tools.manage", "allow"]);
    let create =
        || client.call("create_custom_tool", json!({ "name": "mine", "command": "id" })).ok();
    for by_owner in [true, false] {
        create();
        daemon.owner(&["policy", "tool", "mine", "allow"]);
        client.call("mine", json!({})).ok();
        match by_owner {
            true => drop(daemon.owner(&["custom-tools", "remove", "mine"])),
            false => drop(client.call("delete_custom_tool", json!({ "name": "mine" })).ok()),
        }
        assert_eq!(daemon.owner(&["policy"])["tools"], json!({}));
    }
    create();
    assert_asks(&daemon, client.call("mine", json!({})));
}

#[test]
fn a_remembered_command_reaches_no_denied_path_and_no_other_app() {
    let (daemon, client) = impatient();
    ["a.txt", "Bank/pin.txt"].into_iter().for_each(|path| put(&daemon, path));
    add_rule(&daemon, "deny", "--path", "Bank");
    approved(&daemon, &["--always"], || run(&client, "cat a.txt | grep old"));
    run(&client, "cat a.txt").ok();
    for line in [
        "cat Bank/pin.txt",
        "grep old Bank/pin.txt",
        "grep -r old",
        "cd Bank; cat a.txt",
        "cat */*",
    ] {
        assert_asks(&daemon, run(&client, line));
    }
    std::fs::remove_file(daemon.root().join("a.txt")).unwrap();
    std::os::unix::fs::symlink("Bank/pin.txt", daemon.root().join("a.txt")).unwrap();
    assert_asks(&daemon, run(&client, "cat a.txt"));

    run(&client, "pm clear com.example.a");
    daemon.answer(&["approve", "--always"]);
    assert_eq!(run(&client, "pm clear com.example.a").code(), "COMMAND_FAILED");
    assert_asks(&daemon, run(&client, "pm clear com.example.b"));
    daemon.owner(&["protect", "com.example.a"]);
    assert_asks(&daemon, run(&client, "pm clear com.example.a"));
}

#[test]
fn replacing_the_memory_asks_and_each_observation_shows_its_author() {
    let (daemon, client) = impatient();
    let entity = |text| json!({ "entities": [{ "name": "Ada", "observations": [text] }] });
    client.call("create_entities", entity("mine")).ok();
    daemon.client("Other", "memory").call("create_entities", entity("theirs")).ok();
    let open = || client.call("open_nodes", json!({ "names": ["Ada"] })).json()["entities"].take();
    assert_eq!(open()[0]["writtenBy"], json!({ "Other": [1] }));

    std::fs::write(daemon.root().join("empty.json"), r#"{"entities":[]}"#).unwrap();
    let replace =
        || client.call("memory_import", json!({ "path": "empty.json", "mode": "replace" }));
    assert_asks(&daemon, replace());
    assert_eq!(replace().code(), "DENIED_BY_OWNER");
    assert_eq!(open()[0]["observations"], json!(["mine", "theirs"]));
    assert_eq!(approved(&daemon, &["--always"], replace)["remembers"], json!([]));
    assert_eq!(open(), json!([]));
}

#[test]
fn an_unknown_argument_stops_the_call_and_names_the_nearest() {
    let (daemon, client) = impatient();
    daemon.owner(&["policy", "preset", "allow"]);
    put(&daemon, "Download/a.txt");
    let parameters = json!([{ "name": "folder", "required": false }]);
    let tool =
        json!({ "name": "wipe", "command": "rm -rf Download/{{folder}}", "params": parameters });
    client.call("create_custom_tool", tool).ok();
    let relation = json!({ "from": "a", "to": "b", "relation_type": "x" });
    for (tool, arguments, words) in [
        ("delete_path", json!({ "path": "Download/a.txt", "dry_run": true }), "dry_run"),
        (
            "edit_file",
            json!({ "path": "Download/a.txt", "oldText": "old", "new_text": "x" }),
            "`newText`",
        ),
        ("delete_relations", json!({ "relations": [relation] }), "`relationType`"),
        ("wipe", json!({ "fodler": "old" }), "`folder`"),
    ] {
        let reply = client.call(tool, arguments);
        assert!(
            reply.code() == "INVALID_ARGUMENTS" && reply.text().contains(words),
            "{}",
            reply.text()
        );
    }
    assert_eq!(std::fs::read(daemon.root().join("Download/a.txt")).unwrap(), b"old");
}

#[test]
fn a_prompt_goes_with_its_pack_its_task_and_its_caller() {
    let (daemon, client) = impatient();
    write(&client, "a.txt");
    daemon.owner(&["clients", "packs", &client.id, "file.write,device"]);
    assert_eq!(prompts(&daemon), 1);
    daemon.owner(&["clients", "packs", &client.id, "device"]);
    assert_eq!(prompts(&daemon), 0);

    client.call("device_observe", json!({}));
    assert_eq!(prompts(&daemon), 1);
    client.call("device_task_complete", json!({ "summary": "Gave up" })).ok();
    assert_eq!(prompts(&daemon), 0);

    daemon.owner(&["policy", "timeout", "pending", "0"]);
    let computer = huahua_e2e::harness::Computer::default();
    let host = computer.pair(&daemon, &daemon.card(&["--packs", "file.write"]));
    host.begin_call("write_file", json!({ "path": "a.txt", "content": "x" }));
    daemon.prompt();
    drop(host);
    wait_until("the prompt to go", || prompts(&daemon) == 0);
}
