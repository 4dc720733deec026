//! The commands that a user types.

use std::process::Command;

use huahua_e2e::harness::{Computer, Daemon, Driver, Rig, Stdio, binary};
use huahua_protocol::card::Card;
use rustix::process::Signal;
use serde_json::{Value, json};

/// The exit code, stdout and stderr.
fn run(computer: &Computer, arguments: &[&str]) -> (i32, String, String) {
    let output = computer.command(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json_of(computer: &Computer, arguments: &[&str]) -> Value {
    run(computer, arguments).1.parse().unwrap()
}

#[test]
fn devices_lists_and_forget_removes() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    assert_eq!(json_of(&computer, &["devices", "--json"]), json!([]));
    computer.pair(&daemon, &daemon.card(&["--packs", "memory"]));
    assert_eq!(
        json_of(&computer, &["devices", "--json"]),
        json!([{ "id": daemon.device_id(), "name": "Android phone", "packs": ["device", "device.extra", "memory"] }])
    );
    assert!(run(&computer, &["devices"]).1.starts_with(daemon.device_id()));

    assert_eq!(run(&computer, &["forget", "android phone"]).0, 0);
    assert_eq!(json_of(&computer, &["devices", "--json"]), json!([]));
    for arguments in [&["forget", daemon.device_id()][..], &["serve", "--all"]] {
        let (code, _, error) = run(&computer, arguments);
        assert!(code == 2 && error.contains("no phone"), "{error}");
    }
}

#[test]
fn a_state_file_is_read_as_editors_save_it_and_left_alone_when_damaged() {
    let computer = Computer::default();
    let prepared = json_of(&computer, &["prepare"]);
    let path = computer.config_home().join("huahua-mcp/host-identity.json");
    let text = format!("\u{feff}{}", std::fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.into_bytes(), utf16] {
        std::fs::write(&path, saved).unwrap();
        assert_eq!(json_of(&computer, &["prepare"]), prepared);
    }
    for damaged in ["{\"hostId\":", "null", ""] {
        std::fs::write(&path, damaged).unwrap();
        assert!(run(&computer, &["prepare"]).2.contains("is damaged"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), damaged);
    }
}

#[test]
fn the_entry_that_config_prints_starts_a_host_that_pairs() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let card = daemon.card(&[]);
    let config = json_of(&computer, &["config", "claude-desktop", &card]);
    let entry = &config["mcpServers"]["huahua"];
    let mut launch = Command::new(entry["command"].as_str().unwrap());
    launch.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    launch.env_clear().env("XDG_CONFIG_HOME", entry["env"]["XDG_CONFIG_HOME"].as_str().unwrap());
    let host = Stdio::start(&mut launch);
    daemon.answer(&["approve"]);
    host.wait_connected();

    let serve = json!(["serve", format!("--device={}", daemon.device_id())]);
    for (client, section) in
        [("cursor", "mcpServers"), ("cline", "mcpServers"), ("vscode", "servers")]
    {
        assert_eq!(json_of(&computer, &["config", client])[section]["huahua"]["args"], serve);
    }
    let codex = run(&computer, &["config", "codex"]).1;
    assert!(
        codex.starts_with("[mcp_servers.huahua]\n") && codex.contains(&format!("args = {serve}\n"))
    );
}

#[test]
fn the_command_for_claude_code_survives_the_shell() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let folder = daemon.root().canonicalize().unwrap().join("it's $HOME & more");
    std::fs::create_dir(&folder).unwrap();
    let (card, folder) = (daemon.card(&[]), folder.to_str().unwrap());
    let line = run(&computer, &["config", "claude-code", &card, "--folder", folder]).1;
    let script = format!("claude() {{ printf '%s\\n' \"$@\"; }}; {line}");
    let words = Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
    let word = card.parse::<Card>().unwrap().word();
    let host = binary("huahua-host");
    let end = format!("--\n{}\nconnect\n{word}\n--folder\n{folder}\n", host.display());
    assert!(String::from_utf8(words).unwrap().ends_with(&end), "{line}");
}

#[test]
fn doctor_names_the_step_that_fails() {
    let mut rig = Rig::start(Driver::Bridge);
    let (blind, computer) = (Daemon::start(), &rig.computer);
    let last_step = |arguments: &[&str]| {
        let (code, findings, _) = run(computer, &[&["doctor", "--json"], arguments].concat());
        let findings: Vec<Value> = serde_json::from_str(&findings).unwrap();
        let last = findings.last().unwrap();
        assert_eq!(last["ok"], code == 0);
        format!("{} {code}: {}", last["step"].as_str().unwrap(), last["detail"])
    };
    let ends = |arguments: &[&str], start: &str, words: &str| {
        let last = last_step(arguments);
        assert!(last.starts_with(start) && last.contains(words), "{last}");
    };
    ends(&[], "phone 1", "no phone is paired");
    let card = rig.daemon.card(&[]);
    ends(&[&card], "sign-in 0", "not paired yet");
    computer.pair(&rig.daemon, &card);
    ends(&[&card], "screen 0", "bridge");
    ends(&[], "address 1", "--endpoint");
    ends(&[&card, "--endpoint", blind.url()], "connect 1", "another key");

    let blind_card = blind.card(&[]);
    computer.pair(&blind, &blind_card);
    ends(&[&blind_card], "screen 1", "PHONE_SETUP_REQUIRED");
    blind.owner(&["clients", "revoke", blind.owner(&["clients"])[0]["id"].as_str().unwrap()]);
    ends(&[&blind_card], "sign-in 1", "revoked");
    rig.daemon.process.end(Signal::KILL);
    ends(&[&card], "connect 1", "refused");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(run(&Computer::default(), &["completions", shell]).1.contains("endpoint"));
    }
}
