//! Each way of installing gives a host that pairs and completes a task, outside the checkout.

use std::path::Path;
use std::process::Command;

use huahua_e2e::harness::{Agent, Client, Driver, Rig, Stdio, binary, repository, tool_cache};
use huahua_e2e::phone::CLOCK;
use serde_json::json;
use tempfile::TempDir;

#[test]
fn the_npm_tarball_runs_under_npx_without_a_registry() {
    let folder = TempDir::new().unwrap();
    let platform = run(Command::new("node").args(["-p", "process.platform + '-' + process.arch"]));
    let mut pack = Command::new("node");
    pack.arg(repository().join("host-adapter/npm/pack.js")).arg("--out").arg(folder.path());
    pack.arg(format!("{platform}={}", binary("huahua-host").display()));
    // Another platform's package is in the tarball too, and must not get in the way.
    let tarball = run(pack.arg(format!("win32-x64={}", repository().join("LICENSE").display())));

    let mut npx = Command::new("npx");
    npx.args(["--yes", "--offline", "--package", &tarball, "huahua-host"]);
    completes_a_task(npx.env("npm_config_cache", folder.path().join("cache")), folder.path());
}

#[test]
fn cargo_installs_from_a_git_url_and_from_a_path() {
    let cache = tool_cache().join("install");
    let (url, path) = (snapshot(&cache.join("huahua.git")), repository().join("host-adapter"));
    let sources = [vec!["--git", &url, "huahua-host"], vec!["--path", path.to_str().unwrap()]];
    let installed = sources.map(|source| {
        let root = TempDir::new().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(root.path()).args(["install", "--debug", "--locked", "--root", "."]);
        // Cargo refuses every git URL when it is offline, a local one too.
        cargo.args((source[0] == "--path").then_some("--offline"));
        run(cargo.args(source).arg("--target-dir").arg(cache.join("target")));
        root
    });
    for root in installed {
        completes_a_task(&mut Command::new(root.path().join("bin/huahua-host")), root.path());
    }
}

/// Commits the working tree to a repository of its own, and returns that one's URL.
fn snapshot(folder: &Path) -> String {
    run(Command::new("git").args(["init", "--bare", "--quiet"]).arg(folder));
    for arguments in [&["add", "--all"][..], &["commit", "--allow-empty", "-m", "Snapshot"]] {
        let mut git = Command::new("git");
        git.current_dir(repository()).env("GIT_DIR", folder).env("GIT_WORK_TREE", repository());
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        run(git.args(["-c", "commit.gpgSign=false"]).args(arguments));
    }
    format!("file://{}", folder.display())
}

fn completes_a_task(program: &mut Command, folder: &Path) {
    let rig = Rig::start(Driver::Bridge);
    program.args(["connect", &rig.daemon.card(&[])]).current_dir(folder);
    let mut host = Stdio::start(program.env("XDG_CONFIG_HOME", rig.computer.config_home()));
    rig.daemon.answer(&["approve"]);
    host.wait_connected();
    let mut agent = Agent::start(&host, "Take a lap");
    agent.launch(CLOCK).ok();
    agent.tap("Lap").ok();
    host.call("device_task_complete", json!({ "summary": "Done" })).ok();
    assert_eq!(rig.phone.state().apps.laps, 1);
    host.close_stdin();
    assert!(host.process.child.wait().unwrap().success());
}

/// The last line that a command prints, which must succeed.
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().last().unwrap_or_default().to_owned()
}
