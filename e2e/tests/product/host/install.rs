//! `install` and `uninstall`, on configuration files as people have them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use huahua_e2e::harness::{Computer, Daemon, Stdio};
use serde_json::{Value, json};

const SETTINGS: &str = r#"{
    // My settings
    "theme": "花花",
    "big": 12345678901234567890.10,
    "mcpServers": {
        "other": { "command": "other" }
    }
}
"#;
const CODEX: &str =
    "# My settings\nmodel = 'mine'   # 花花\n\n[mcp_servers.other]\ncommand = \"other\"\n";

/// A computer whose home is its configuration folder, and a card.
struct User {
    computer: Computer,
    card: String,
    daemon: Daemon,
}

impl User {
    fn start() -> Self {
        let daemon = Daemon::start();
        Self { computer: Computer::default(), card: daemon.card(&[]), daemon }
    }

    fn file(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.computer.config_home().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The command's JSON, or its error.
    fn run(&self, arguments: &[&str]) -> Result<Value, String> {
        let output = self.computer.at_home(&[&["--json"], arguments].concat()).output().unwrap();
        serde_json::from_slice(&output.stdout)
            .map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())
    }

    fn install(&self, client: &str) -> Result<Value, String> {
        self.run(&["install", client, &self.card])
    }
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn each_clients_entry_is_the_one_that_config_prints_and_starts_a_host_that_pairs() {
    let user = User::start();
    let mut entry = Value::Null;
    for (client, path, section) in [
        ("claude-desktop", "Claude/claude_desktop_config.json", "mcpServers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("cursor", ".cursor/mcp.json", "mcpServers"),
        ("vscode", "Code/User/mcp.json", "servers"),
        ("cline", ".cline/data/settings/cline_mcp_settings.json", "mcpServers"),
    ] {
        assert_eq!(user.install(client).unwrap()["copy"], Value::Null);
        let written: Value = text(user.computer.config_home().join(path)).parse().unwrap();
        assert_eq!(written, user.run(&["config", client, &user.card]).unwrap());
        entry = written[section]["huahua"].clone();
    }
    assert_eq!(entry["timeout"], 330);

    // As Cline does on Windows: through a shell, and without quotes.
    let (command, arguments) = (entry["command"].as_str().unwrap(), &entry["args"]);
    let line = format!("exec '{command}' connect {}", arguments[1].as_str().unwrap());
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", &line])
        .env("XDG_CONFIG_HOME", entry["env"]["XDG_CONFIG_HOME"].as_str().unwrap());
    let host = Stdio::start(&mut shell);
    user.daemon.answer(&["approve"]);
    host.wait_connected();
}

#[test]
fn the_rest_of_a_file_stays_and_uninstall_brings_it_back() {
    let user = User::start();
    for (client, path, clean) in [
        ("gemini", ".gemini/settings.json", SETTINGS),
        ("claude-code", ".claude.json", "{\n  \"numStartups\": 3\n}\n"),
        ("codex", ".codex/config.toml", CODEX),
        ("codex", ".codex/config.toml", "model = 'mine'\n"),
    ] {
        for before in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
            let path = user.file(path, &before);
            let copy = user.install(client).unwrap()["copy"].take();
            assert_eq!(text(copy.as_str().unwrap()), before);
            let installed = text(&path);
            assert!(installed.contains("huahua-card."), "{installed}");
            let bare_line_ends = installed.replace("\r\n", "").contains('\n');
            assert_eq!(bare_line_ends, !before.contains('\r'), "{installed:?}");
            assert_eq!(user.install(client).unwrap()["changed"], false);

            assert_eq!(user.run(&["uninstall", client]).unwrap()["changed"], true);
            assert_eq!(text(&path), before);
            assert_eq!(user.run(&["uninstall", client]).unwrap()["changed"], false);
        }
    }
}

#[test]
fn an_older_entry_keeps_the_users_own_keys_and_a_link_stays_a_link() {
    let user = User::start();
    let old = json!({ "url": "http://old", "autoApprove": ["read_file"], "env": { "A": "b" } });
    let real =
        user.file("dotfiles/mcp.json", json!({ "mcpServers": { "huahua": old } }).to_string());
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let link = user.computer.config_home().join("mcp.json");
    symlink(&real, &link).unwrap();
    user.run(&["install", "cline", &user.card, "--file", link.to_str().unwrap()]).unwrap();

    let entry = text(&real).parse::<Value>().unwrap()["mcpServers"]["huahua"].take();
    assert_eq!((&entry["autoApprove"], &entry["env"]["A"]), (&old["autoApprove"], &json!("b")));
    assert!(entry["url"].is_null() && entry["args"][0] == "connect" && link.is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn codex_gets_the_line_for_exec_on_request_however_its_servers_are_written() {
    let user = User::start();
    let line = r#"default_tools_approval_mode = "approve""#;
    for before in [
        CODEX,
        "mcp_servers = { other = { command = 'x' } }\n",
        "mcp_servers.other.command = 'x'\n",
    ] {
        let path = user.file(".codex/config.toml", before);
        user.install("codex").unwrap();
        assert!(text(&path).contains("tool_timeout_sec = 330") && !text(&path).contains(line));
        user.run(&["install", "codex", &user.card, "--trust"]).unwrap();
        assert!(text(&path).contains(line) && text(&path).contains("other"), "{}", text(&path));
    }
}

#[test]
fn a_file_that_cannot_be_edited_is_named_and_left_alone() {
    let user = User::start();
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (client, path, content, cause) in [
        ("cursor", ".cursor/mcp.json", &b"{\"mcpServers\": {"[..], "not JSON"),
        ("cursor", ".cursor/mcp.json", b"{\"a\": 1 \"b\": 2}", "not JSON"),
        ("cursor", ".cursor/mcp.json", b"[]", "not a JSON object"),
        ("cursor", ".cursor/mcp.json", b"{\"mcpServers\": []}", "`mcpServers` is not an object"),
        ("cursor", ".cursor/mcp.json", &utf16, "UTF-16"),
        ("codex", ".codex/config.toml", b"# \xbb\xa8\xbb\xa8\n", "GBK"),
        ("codex", ".codex/config.toml", b"model = ", "not TOML"),
    ] {
        let path = user.file(path, content);
        let error = user.install(client).unwrap_err();
        assert!(error.contains(cause) && error.contains(path.to_str().unwrap()), "{error}");
        assert_eq!(fs::read(&path).unwrap(), content);
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    }
}

#[test]
fn the_original_adapters_phones_are_neither_counted_nor_touched_and_ours_carry_over() {
    let user = User::start();
    let theirs = json!({ "deviceId": "d1", "displayName": "Theirs", "hostId": "h1" });
    let ours = json!({ "deviceId": "d2", "displayName": "Ours", "deviceKey": "key" });
    let before = json!({ "d1": theirs, "d2": ours }).to_string();
    let shared = user.file("huahua-mcp/device-profiles.json", &before);
    let names = || {
        let phones = user.run(&["devices"]).unwrap();
        let names = phones.as_array().unwrap().iter().map(|phone| phone["name"].to_string());
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect::<String>()
    };
    assert_eq!(names(), r#""Ours""#);
    user.computer.pair(&user.daemon, &user.card);
    assert_eq!(names(), r#""Android phone""Ours""#);
    user.run(&["forget", "Ours"]).unwrap();
    assert_eq!(names(), r#""Android phone""#);
    assert_eq!(text(shared), before);
}
