use std::io::{Read, Write};
use std::path::Path;

use huahua_e2e::harness::{Client, Computer, Daemon, Http, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{remember, search};
use crate::console::passphrase_file;

fn export(daemon: &Daemon, options: &[&str]) -> String {
    let file =
        daemon.root().join(format!("backup{}.zip", options.len())).to_str().unwrap().to_owned();
    let passphrase = passphrase_file(daemon);
    daemon
        .owner(&[&["backup", "export", &file, "--passphrase-file", &passphrase], options].concat());
    file
}

fn import(daemon: &Daemon, file: &str, options: &[&str]) -> Value {
    let passphrase = passphrase_file(daemon);
    daemon.owner(&[&["backup", "import", file, "--passphrase-file", &passphrase], options].concat())
}

/// All that a backup carries but the statistics, which grow by themselves.
fn state(daemon: &Daemon) -> Value {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(export(daemon, &[])).unwrap()).unwrap();
    let parts = ["memory.json", "settings.json", "custom-tools.json"].map(|name| {
        let mut text = String::new();
        zip.by_name(name).unwrap().read_to_string(&mut text).unwrap();
        let mut part: Value = text.parse().unwrap();
        part["exportedAt"].take();
        // Each phone gives a custom tool an id of its own.
        for tool in part["tools"].as_array_mut().into_iter().flatten() {
            tool["id"].take();
        }
        part
    });
    let clients = daemon.owner(&["clients"]);
    let clients = clients.as_array().unwrap().iter();
    let clients: Vec<_> =
        clients.map(|client| [&client["id"], &client["name"], &client["packs"]]).collect();
    json!([parts[0], parts[1], parts[2], clients])
}

fn write_zip(path: &Path, entries: &[(&str, &[u8])]) -> String {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    for (name, content) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap();
    path.to_str().unwrap().to_owned()
}

fn furnished() -> (Daemon, Http) {
    let daemon = Daemon::start();
    let client = daemon.client("Agent", "all");
    daemon.owner(&["policy", "preset", "allow"]);
    daemon.owner(&["policy", "rule", "add", "--command", "reboot", "--action", "deny"]);
    daemon.owner(&["profiles", "set", "写作", "--packs", "memory"]);
    remember(&client, json!([{ "name": "Ada", "observations": ["喜欢猫"] }]));
    client.call("create_custom_tool", json!({ "name": "greet", "command": "echo hello" })).ok();
    (daemon, client)
}

#[test]
fn a_backup_with_secrets_makes_a_new_phone_the_old_one() {
    let ((old, client), computer) = (furnished(), Computer::default());
    let card = old.card(&[]);
    drop(computer.pair(&old, &card));
    let (backup, port, before) = (export(&old, &["--secrets"]), old.port(), state(&old));
    let mut new = Daemon::start();
    remember(&new.client("Stranger", "memory"), json!([{ "name": "Gone" }]));
    import(&new, &backup, &["--secrets", "--replace"]);
    assert_eq!(state(&new), before);

    drop(old);
    new.restart(Signal::TERM, port);
    let client = Http::new(client.id, new.url(), client.token);
    assert!(client.call("greet", json!({})).ok().text().contains("hello"));
    let host = computer.host(&["connect", &card]);
    wait_until("the old pairing", || {
        host.call("device_status", json!({})).json()["health"].is_object()
    });
}

#[test]
fn a_merge_keeps_what_is_there_has_no_secrets_and_changes_nothing_twice() {
    let (old, old_client) = furnished();
    let backup = export(&old, &[]);
    assert!(
        zip::ZipArchive::new(std::fs::File::open(&backup).unwrap())
            .unwrap()
            .by_name("secrets.json")
            .is_err()
    );
    let new = Daemon::start();
    let client = new.client("Own", "memory");
    remember(&client, json!([{ "name": "Ada", "observations": ["Own fact"] }]));
    new.owner(&["policy", "rule", "add", "--command", "rm", "--action", "deny"]);

    new.owner(&["backup", "import", &export(&old, &["--secrets"])]);
    let once = state(&new);
    assert_eq!(once[0]["entities"][0]["observations"], json!(["Own fact", "喜欢猫"]));
    assert_eq!(once[1]["values"]["policy"]["rules"].as_array().unwrap().len(), 2);
    assert!(!once.to_string().contains(&old_client.id));
    new.owner(&["backup", "import", &backup]);
    assert_eq!(state(&new), once);
}

#[test]
fn a_restore_does_not_bring_a_revoked_client_back() {
    let (daemon, client) = furnished();
    let backup = export(&daemon, &["--secrets"]);
    daemon.owner(&["clients", "revoke", &client.id]);
    import(&daemon, &backup, &["--secrets", "--replace"]);
    assert_eq!(daemon.owner(&["clients"]), json!([]));
}

#[test]
fn one_bad_part_restores_nothing() {
    let (daemon, _) = furnished();
    let before = state(&daemon);
    let memory = ("memory.json", &br#"{"entities":[{"name":"New"}]}"#[..]);
    let bomb = vec![b' '; 17 << 20];
    for (name, content, words) in [
        ("stats.json", &b"{"[..], "In stats.json"),
        ("settings.json", br#"{"_type":"huahua.settings","version":2}"#, "newer HuAHua"),
        ("secrets.json", br#"{"_type":"huahua.secrets","version":1,"values":{"device":{"id":"a","private_key":""},"clients":[]}}"#, "device key"),
        ("custom-tools.json", &bomb, "over 16 MB"),
    ] {
        let file = write_zip(&daemon.root().join("bad.zip"), &[memory, (name, content)]);
        let output = daemon.try_owner(&["backup", "import", &file, "--replace", "--secrets"]);
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
        assert_eq!(state(&daemon), before);
    }
}

#[test]
fn a_kill_during_a_restore_leaves_the_old_state_or_the_new() {
    let (mut daemon, _) = furnished();
    let before = state(&daemon);
    let entities: Vec<_> =
        (0..30_000).map(|index| json!({ "name": format!("Entity {index}") })).collect();
    let memory = json!({ "entities": entities }).to_string();
    let file = write_zip(
        &daemon.root().join("big.zip"),
        &[
            ("memory.json", memory.as_bytes()),
            ("custom-tools.json", br#"{"_type":"mcpbox.custom-tools","tools":[]}"#),
        ],
    );
    let (log, pid) = (
        daemon.state_dir().join("huahua.db-wal"),
        rustix::process::Pid::from_child(&daemon.process.child),
    );
    let length = log.metadata().unwrap().len();
    std::thread::scope(|scope| {
        scope.spawn(|| daemon.try_owner(&["backup", "import", &file, "--replace"]));
        wait_until("the restore to reach the disk", || {
            log.metadata().unwrap().len() > length + 100_000
        });
        rustix::process::kill_process(pid, Signal::KILL).unwrap();
    });
    daemon.restart(Signal::KILL, 0);
    let after = state(&daemon);
    let is_new =
        after[0]["entities"].as_array().unwrap().len() == 30_000 && after[2]["tools"] == json!([]);
    assert!(after == before || is_new);
}

#[test]
fn an_mcpbox_backup_is_carried_over_and_the_rest_reported() {
    let daemon = Daemon::start();
    let permissions = json!({
        "switches": { "shell.exec": "ALLOW" },
        "rules": [{ "id": "a1b2c3d4", "type": "command", "perm": "shell.exec", "pattern": "uname", "match": "prefix", "action": "deny" }],
    });
    let token = "abcdefghijkmnpqrstuvwxyz";
    let settings = json!({ "_type": "mcpbox.settings", "version": 1, "values": {
        "permissions_json": permissions.to_string(), "token": token, "port": 8720, "trash": "false",
        "roots": format!("{}\n/no/such/folder", daemon.root().display()), "ai_pack_control": true,
        "tool_packs_json": r#"[{"id":"photos","title":"相册","tools":["list_dir"]},{"id":"a,b","title":"Two"}]"#,
    } });
    let parts = [
        ("settings/settings.json", settings),
        (
            "memory/graph.json",
            json!({ "entities": [{ "name": "花花", "type": "猫" }], "relations": [] }),
        ),
        (
            "custom-tools.json",
            json!({ "_type": "mcpbox.custom-tools", "tools": [{ "name": "greet", "command": "echo hi" }, { "name": "Bad Name" }] }),
        ),
        (
            "stats.json",
            json!({ "_type": "mcpbox.stats", "requestsTotal": 900, "requests": { "2026-01-01": 900 } }),
        ),
        ("plugins/one.json", json!({})),
    ];
    let texts = parts.map(|(name, part)| (name, part.to_string()));
    let file = write_zip(
        &daemon.root().join("mcpbox.zip"),
        &texts.each_ref().map(|(name, text)| (*name, text.as_bytes())),
    );
    let left_out = daemon.owner(&["backup", "import", &file, "--secrets", "--replace"])["left_out"]
        .to_string();
    for word in ["port", "/no/such/folder", "Bad Name", "plugins/one.json", "a,b"] {
        assert!(left_out.contains(word), "{left_out}");
    }
    assert!(!left_out.contains(token));
    let once = state(&daemon);
    daemon.owner(&["backup", "import", &file, "--secrets"]);
    assert_eq!(state(&daemon), once);
    assert_eq!(once[1]["values"]["files"]["trash"], false);
    assert_eq!(once[1]["values"]["custom_packs"][0]["title"], "相册");

    assert_eq!(search(&Http::new(String::new(), daemon.url(), token.into()), "猫"), ["花花"]);
    let client = daemon.client("Agent", "all");
    client.call("greet", json!({})).ok();
    assert_eq!(
        client.call("run_shell", json!({ "command": "uname -a" })).code(),
        "DENIED_BY_POLICY"
    );
    assert!(daemon.owner(&["stats"]).to_string().contains("2026-01-01"));

    let lone = daemon.root().join("lone.json");
    std::fs::write(&lone, "\u{feff}{\r\n\"entities\":[{\"name\":\"Lone\"}]}").unwrap();
    daemon.owner(&["backup", "import", lone.to_str().unwrap()]);
    assert_eq!(search(&client, "lone"), ["Lone"]);
}
