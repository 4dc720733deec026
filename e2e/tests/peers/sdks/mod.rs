//! The official MCP clients and the conformance suite, against the agent port.

mod clients;
mod conformance;

use std::process::Command;

/// What the command printed. It must succeed.
#[track_caller]
fn stdout_of(command: &mut Command) -> String {
    let output = command.env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1").output();
    let output = output.unwrap_or_else(|error| panic!("{error}: run .ci/setup"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{stdout}\n{}", String::from_utf8_lossy(&output.stderr));
    stdout
}

/// A program that `.ci/setup` installed, by its path in the cache.
fn installed(path: &str) -> Command {
    let script = r#"source scripts/env.sh && exec "$HUAHUA_CACHE/$0" "$@""#;
    let mut command = Command::new("bash");
    command.current_dir(huahua_e2e::harness::repository()).args(["-c", script, path]);
    command
}
