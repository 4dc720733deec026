//! What a restore may change, and what it says before it does.

use huahua_e2e::harness::{Client, Computer, Daemon};
use reqwest::Method;
use serde_json::{Value, json};

use super::{api, passphrase_file};
use crate::policy::{add_rule, refusal};

fn file_of(daemon: &Daemon, name: &str, content: &Value) -> String {
    let file = daemon.state_dir().with_file_name(name);
    std::fs::write(&file, content.to_string()).unwrap();
    file.to_str().unwrap().to_owned()
}

fn part(kind: &str, values: Value) -> Value {
    json!({ "_type": format!("huahua.{kind}"), "version": 1, "values": values })
}

/// A seeded generator, so that a failure can be run again.
struct Dice(u64);

impl Dice {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.0 = self.0 * 48_271 % 2_147_483_647;
        choices[(self.0 >> 8) as usize % choices.len()].clone()
    }

    fn policy(&mut self, root: &str, client: &str) -> Value {
        let actions = ["allow", "ask", "deny"];
        let switch = [None, Some("fs.read"), Some("fs.write")];
        let rules: Vec<_> = (0..self.pick(&[0, 2, 4, 8]))
            .map(|_| {
                let path = format!("{root}{}", self.pick(&["", "/a", "/a/b"]));
                let (command, kind) = (self.pick(&["ls", "ls -l"]), self.pick(&["prefix", "exact"]));
                let subjects = [
                    json!({ "type": "path", "path": path, "switch": self.pick(&switch) }),
                    json!({ "type": "command", "command": command, "match": kind }),
                    json!({ "type": "app", "package": self.pick(&["*", "com.example.notes"]) }),
                    json!({ "type": "site", "host": self.pick(&["*", "example.com", "a.example.com"]) }),
                ];
                let mut rule = self.pick(&subjects);
                rule["action"] = json!(self.pick(&actions));
                rule["client_id"] = json!(self.pick(&[None, Some(client)]));
                rule["id"] = json!(self.0.to_string());
                rule
            })
            .collect();
        let mut some = |names: &[&str]| -> Value {
            let chosen =
                names.iter().map(|name| (*name, self.pick(&actions), self.pick(&[0, 1, 2])));
            chosen.filter(|(.., roll)| *roll == 0).map(|(name, action, _)| (name, action)).collect()
        };
        let switches =
            some(&["fs.read", "fs.write", "shell.exec", "ui.control", "browser.control"]);
        let tools = some(&["read_file", "write_file", "run_shell"]);
        json!({
            "rules": rules, "switches": switches, "tools": tools,
            "read_only": self.pick(&[false, false, false, true]),
            "preset": self.pick(&[None, None, None, Some("allow"), Some("ask"), Some("deny")]),
        })
    }
}

#[test]
fn a_merge_never_loosens_any_decision() {
    let daemon = Daemon::start();
    let (client, root) = (daemon.client("Agent", "all"), daemon.root().canonicalize().unwrap());
    std::fs::create_dir_all(root.join("a/b")).unwrap();
    let mut cases = vec![
        json!({ "command": "ls -l" }),
        json!({ "app": "com.example.notes" }),
        json!({ "site": "a.example.com" }),
    ];
    for (path, switch) in [("x", "fs.read"), ("a/b/x", "fs.read"), ("a/x", "fs.write")] {
        std::fs::write(root.join(path), "").unwrap();
        cases.push(json!({ "path": path, "switch": switch }));
    }
    cases.iter_mut().for_each(|case| case["client"] = json!("Agent"));
    let strictness = || -> Vec<_> {
        let ask = |case| api(&daemon, Method::POST, "policy/explain", case).unwrap();
        let rank =
            |told: Value| ["allow", "ask", "deny"].iter().position(|word| told["action"] == *word);
        cases.iter().map(ask).map(rank).collect()
    };
    let restore = |policy: &Value, mode: &str| {
        let route = format!("backup?parts=settings&mode={mode}");
        api(&daemon, Method::POST, &route, &part("settings", json!({ "policy": policy }))).unwrap()
    };
    let (mut dice, mut tightened) = (Dice(21), 0);
    for _ in 0..40 {
        let [ours, theirs] = [(); 2].map(|()| dice.policy(root.to_str().unwrap(), &client.id));
        restore(&ours, "replace");
        let before = strictness();
        restore(&theirs, "merge");
        let after = strictness();
        let is_as_strict = before.iter().zip(&after).all(|(before, after)| after >= before);
        assert!(is_as_strict, "{before:?} became {after:?}\n{ours}\n{theirs}");
        tightened += usize::from(after != before);
        let again = restore(&theirs, "merge");
        assert_eq!([&again["added"], &again["changed"], &again["removed"]], [&json!([]); 3]);
    }
    assert!(tightened > 10, "a merge takes what restricts");
}

#[test]
fn a_merge_reaches_no_further_and_a_preview_tells_what_the_restore_does() {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "read-only", "on"]);
    add_rule(&daemon, "deny", "--command", "reboot");
    let lenient = json!({
        "policy": { "preset": "allow" },
        "files": { "roots": ["/"], "trash": false, "private_access": "full" },
        "browser": { "allow_lan": true, "allowed": ["192.0.2.1"] },
        "protected_apps": { "packages": ["com.example.bank"] },
    });
    let file = file_of(&daemon, "lenient.json", &part("settings", lenient));
    let settings =
        || ["policy", "files", "browser"].map(|route| api(&daemon, Method::GET, route, &json!({})));
    let before = settings();

    let merged = daemon.owner(&["backup", "import", &file]);
    assert_eq!(merged["added"], json!(["The protected app com.example.bank"]));
    assert!(merged["left_out"].to_string().contains("The root /"), "{merged}");
    let preview = daemon.owner(&["backup", "import", &file, "--replace", "--dry-run"]);
    assert_eq!(settings(), before);
    assert!(preview["changed"].to_string().contains("Read-only mode: on → off"), "{preview}");
    assert!(preview["removed"].to_string().contains("reboot"), "{preview}");
    assert_eq!(daemon.owner(&["backup", "import", &file, "--replace"]), preview);
    assert_eq!(daemon.owner(&["policy"])["preset"], "allow");
}

#[test]
fn an_old_custom_pack_does_not_become_the_built_in_one_of_its_id() {
    let daemon = Daemon::start();
    let settings = json!({
        "custom_packs": [{ "id": "apps", "title": "Mine", "tools": ["read_file"] }],
        "profiles": { "work": ["apps", "clipboard"] },
    });
    let client = json!({ "id": "c1", "name": "Old", "packs": "core,apps", "token_hash": "h", "created_at_ms": 1 });
    for content in [part("settings", settings), part("secrets", json!({ "clients": [client] }))] {
        daemon.owner(&["backup", "import", &file_of(&daemon, "old.json", &content), "--secrets"]);
    }
    let get = |route| api(&daemon, Method::GET, route, &json!({})).unwrap();
    assert!(get("packs").as_array().unwrap().iter().any(|pack| pack["id"] == "apps.custom"));
    assert_eq!(get("profiles")[1]["packs"], json!(["apps.custom", "clipboard"]));
    assert_eq!(get("clients")[0]["packs"], json!(["core", "apps.custom"]));
}

#[test]
fn other_json_and_values_out_of_range_replace_nothing() {
    let daemon = Daemon::start();
    add_rule(&daemon, "deny", "--command", "reboot");
    api(&daemon, Method::POST, "custom-tools", &json!({ "name": "greet", "command": "id" }))
        .unwrap();
    let state = || [daemon.owner(&["policy"]), daemon.owner(&["custom-tools"])];
    let before = state();
    let bad_rule =
        json!({ "id": "a", "type": "command", "command": "(", "match": "regex", "action": "deny" });
    let settings = [
        json!({ "policy": { "approval_timeout_ms": u32::MAX } }),
        json!({ "policy": { "rules": [bad_rule] } }),
        json!({ "files": { "trash_quota_mb": 0 } }),
        json!({ "browser": { "max_pages": 0 } }),
        json!({ "protected_apps": { "packages": ["bank"] } }),
        json!({ "pack_settings": { "idle_reset_minutes": 99_999 } }),
        json!({ "custom_packs": [{ "id": "shell", "title": "Mine", "tools": ["read_file"] }] }),
    ];
    let others = [json!({ "values": { "a": 1 } }), json!([]), json!([1]), json!({ "tools": [] })];
    for content in others.into_iter().chain(settings.map(|values| part("settings", values))) {
        let route = "backup?parts=settings,custom_tools&mode=replace&lang=zh";
        let detail = api(&daemon, Method::POST, route, &content).expect_err(&content.to_string());
        assert!(!detail.is_ascii() && !detail.contains("操作未能完成"), "{content}: {detail}");
        assert_eq!(state(), before);
    }
    let empty = file_of(&daemon, "empty.json", &json!([]));
    assert!(
        refusal(&daemon, &["custom-tools", "import", &empty, "--replace"]).contains("no export")
    );
}

#[test]
fn secrets_are_sealed_and_open_only_with_their_passphrase() {
    let (old, new) = (Daemon::start(), Daemon::start());
    old.client("Laptop", "memory");
    let (file, right) = (old.root().join("backup.zip"), passphrase_file(&old));
    let export = ["backup", "export", file.to_str().unwrap(), "--secrets"];
    assert!(refusal(&old, &export).contains("needs a passphrase") && !file.exists());
    old.owner(&[&export[..], &["--passphrase-file", &right]].concat());
    let mut zip = zip::ZipArchive::new(std::fs::File::open(&file).unwrap()).unwrap();
    let text = std::io::read_to_string(zip.by_name("secrets.json").unwrap()).unwrap();
    assert!(!text.contains("Laptop") && !text.contains(old.device_id()), "{text}");

    let import = ["backup", "import", file.to_str().unwrap(), "--secrets"];
    let wrong = file_of(&new, "wrong", &json!("another passphrase"));
    assert!(refusal(&new, &import).contains("sealed"));
    let with = |file| [&import[..], &["--passphrase-file", file]].concat();
    assert!(refusal(&new, &with(&wrong)).contains("not the backup's passphrase"));
    assert_eq!(new.owner(&["clients"]), json!([]));
    // As Notepad saves it.
    let typed = format!("\u{feff}{}\r\n", std::fs::read_to_string(&right).unwrap());
    std::fs::write(&wrong, typed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    new.owner(&with(&wrong));
    assert_eq!(new.owner(&["clients"])[0]["name"], "Laptop");
}

#[test]
fn a_restore_neither_strips_nor_invents_the_rule_of_a_pairing() {
    let pairing_rules = |daemon: &Daemon| -> Vec<Value> {
        let rules = daemon.owner(&["policy", "rule", "list"]).as_array().unwrap().clone();
        rules.into_iter().filter(|rule| rule["origin"] == "pairing").collect()
    };
    let daemon = Daemon::start();
    drop(Computer::default().pair(&daemon, &daemon.card(&[])));
    let (paired, passphrase) = (pairing_rules(&daemon), passphrase_file(&daemon));
    let sealed = ["--secrets", "--passphrase-file", &passphrase];
    let export = |name: &str| {
        let file = daemon.root().join(name).to_str().unwrap().to_owned();
        daemon.owner(&[&["backup", "export", &file], &sealed[..]].concat());
        file
    };
    let replace = |daemon: &Daemon, file: &str| {
        daemon.owner(&[&["backup", "import", file, "--replace"], &sealed[..]].concat());
        pairing_rules(daemon)
    };
    let with_rule = export("with.zip");
    let no_rules = file_of(&daemon, "old.json", &part("settings", json!({ "policy": {} })));
    assert_eq!((replace(&daemon, &no_rules), paired.len()), (paired.clone(), 1));

    daemon.owner(&["policy", "rule", "remove", paired[0]["id"].as_str().unwrap()]);
    assert!(replace(&daemon, &with_rule).is_empty());
    assert!(replace(&Daemon::start(), &export("without.zip")).is_empty());

    // Version 1 had neither a seal nor that rule, and every paired computer had the screen.
    let store = rusqlite::Connection::open(daemon.state_dir().join("huahua.db")).unwrap();
    let key: String =
        store.query_row("SELECT host_key FROM clients", [], |row| row.get(0)).unwrap();
    let host = json!({ "id": "c1", "name": "Old", "packs": "device", "host_id": "h", "host_key": key, "created_at_ms": 1 });
    let new = Daemon::start();
    let old = file_of(&new, "secrets.json", &part("secrets", json!({ "clients": [host] })));
    new.owner(&["backup", "import", &old, "--secrets"]);
    assert_eq!(pairing_rules(&new)[0]["client"], "Old");
}

#[test]
fn a_restored_tool_does_not_inherit_the_allow_of_another_of_its_name() {
    let (daemon, client) = crate::policy::impatient();
    let tool = |command: &str| json!({ "name": "greet", "command": command });
    let import = |route: &str, command: &str| {
        daemon.owner(&[route, "import", &file_of(&daemon, "tools.json", &json!([tool(command)]))]);
        daemon.owner(&["policy"])["tools"]["greet"].clone()
    };
    for route in ["backup", "custom-tools"] {
        import(route, "echo hello");
        daemon.owner(&["policy", "tool", "greet", "allow"]);
        assert_eq!(import(route, "echo hello"), "allow");
        assert_eq!(import(route, "touch other"), Value::Null);
    }
    assert_eq!(client.call("greet", json!({})).code(), "APPROVAL_PENDING");
}
