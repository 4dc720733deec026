//! Claude Code, Codex and Gemini CLI from npm, each set up by `install` and led by a mock model.

use std::path::PathBuf;
use std::process::Command;

use huahua_e2e::harness::{
    Computer, Driver, Process, Rig, Stdio, isolate_network, repository, skip, tool_cache, wait_for,
};
use serde_json::Value;

#[test]
fn claude_code_pairs_reads_a_long_file_and_finishes_a_task() {
    runs_the_errand("claude-code", &[]);
}

#[test]
fn codex_pairs_reads_a_long_file_and_finishes_a_task() {
    runs_the_errand("codex", &["--trust"]);
}

#[test]
fn gemini_cli_pairs_reads_a_long_file_and_finishes_a_task() {
    runs_the_errand("gemini", &["--trust"]);
}

#[test]
fn the_bundle_is_valid_mcpb_and_starts_a_host_that_pairs() {
    let rig = Rig::start(Driver::Bridge);
    let home = rig.computer.config_home();
    succeeds(&mut rig.computer.at_home(&["bundle"]));
    for arguments in [&["unpack", "huahua.mcpb", "out"][..], &["validate", "out/manifest.json"]] {
        succeeds(node(&rig.computer).arg(modules().join(".bin/mcpb")).args(arguments));
    }
    let manifest: Value =
        std::fs::read_to_string(home.join("out/manifest.json")).unwrap().parse().unwrap();
    assert_eq!(manifest["user_config"]["card"]["required"], true);
    // A field of one line drops the line ends of what is pasted into it.
    let card = rig.daemon.card(&[]).replace('\n', " ");
    let filled = |word: &Value| {
        let word = word.as_str().unwrap().replace("${user_config.card}", &card);
        word.replace("${__dirname}", home.join("out").to_str().unwrap())
    };
    let launch = &manifest["server"]["mcp_config"];
    let mut program = Command::new(filled(&launch["command"]));
    program.args(launch["args"].as_array().unwrap().iter().map(filled));
    let host = Stdio::start(program.env("XDG_CONFIG_HOME", &home));
    rig.daemon.answer(&["approve"]);
    host.wait_connected();
}

fn runs_the_errand(client: &str, options: &[&str]) {
    if !isolate_network() {
        return skip("run as root, so that the client gets a network with only loopback");
    }
    let rig = Rig::start(Driver::Bridge);
    let rows =
        (1..=2000).map(|number| format!("row {number} 花花 {} end", "x".repeat(number % 50)));
    let file = rows.collect::<Vec<_>>().join("\n") + "\n";
    std::fs::write(rig.daemon.root().join("long.txt"), &file).unwrap();
    if client == "gemini" {
        let settings = rig.computer.config_home().join(".gemini/settings.json");
        std::fs::create_dir(settings.parent().unwrap()).unwrap();
        let signed_in = r#"{ "security": { "auth": { "selectedType": "gemini-api-key" } } }"#;
        std::fs::write(settings, signed_in).unwrap();
    }
    let card = rig.daemon.card(&["--packs", "file.read"]);
    succeeds(rig.computer.at_home(&["install", client, &card]).args(options));

    let mut run = node(&rig.computer);
    run.arg(repository().join("e2e/node/clients/run.mjs")).arg(client).arg(modules());
    let mut run = Process::spawn(&mut run);
    let code = wait_for("the model to tell the code", || {
        assert!(run.child.try_wait().unwrap().is_none(), "the client ended early");
        Some(run.stderr().split_once("PAIRING CODE ")?.1.get(..6)?.to_owned())
    });
    assert_eq!(rig.daemon.answer(&["approve"])["code"], code);
    let read = std::io::read_to_string(run.child.stdout.take().unwrap()).unwrap();
    assert!(run.child.wait().unwrap().success());
    assert!(read == file, "{} of 2000 lines reached the model", read.lines().count());
    assert_eq!(rig.phone.state().apps.laps, 1);
}

fn modules() -> PathBuf {
    tool_cache().join("clients/node_modules")
}

/// With none of this user's settings or keys.
fn node(computer: &Computer) -> Command {
    let mut node = Command::new(tool_cache().join("node22/bin/node"));
    node.env_clear().env("PATH", "/usr/bin:/bin").current_dir(computer.config_home());
    node.env("HOME", computer.config_home());
    node
}

#[track_caller]
fn succeeds(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{error}: run .ci/setup"));
    assert!(output.status.success(), "{output:?}");
}
