//! The owner's `policy` commands.

use std::fs;
use std::os::unix::fs::symlink;

use rustix::process::Signal;

use super::*;

#[test]
fn custom_brings_the_owners_values_back_after_a_preset_and_a_restart() {
    let mut daemon = Daemon::start();
    let own = daemon.owner(&["policy", "set", "FS.READ", "Deny"])["switches"].clone();
    assert_eq!(own["fs.read"], "deny");
    daemon.owner(&["policy", "preset", "allow"]);
    let now = daemon.owner(&["policy", "set", "memory", "ask"])["switches"].clone();
    assert_eq!([&now["fs.read"], &now["shell.exec"], &now["memory"]], ["allow", "allow", "ask"]);
    daemon.restart(Signal::KILL, 0);
    assert_eq!(daemon.owner(&["policy"])["switches"], now);
    assert_eq!(daemon.owner(&["policy", "preset", "deny"])["switches"]["memory"], "deny");
    assert!(refusal(&daemon, &["policy", "set", "shell.exec", "allow"]).contains("locks"));
    assert_eq!(daemon.owner(&["policy"])["switches"]["shell.exec"], "deny");
    assert_eq!(daemon.owner(&["policy", "preset", "custom"])["switches"], own);
}

#[test]
fn mistakes_are_refused_with_a_remedy_and_change_nothing() {
    let daemon = Daemon::start();
    let before = daemon.owner(&["policy"]);
    let add = ["rule", "add", "--action", "deny"];
    for (arguments, remedy) in [
        (vec!["set", "fs.exec", "allow"], "fs.read, fs.write"),
        (vec!["tool", "run_shel", "deny"], "no tool"),
        (vec!["timeout", "command", "999999"], "24 hours"),
        (vec!["rule", "remove", "nothing"], "lists them"),
        ([&add[..], &["--command", "a; b"]].concat(), "each part"),
        ([&add[..], &["--command", "(", "--match", "regex"]].concat(), "not valid"),
        ([&add[..], &["--command", " "]].concat(), "bytes"),
        ([&add[..], &["--path", "x", "--switch", "memory"]].concat(), "fs.delete"),
    ] {
        let message = refusal(&daemon, &[&["policy"], &arguments[..]].concat());
        assert!(message.contains(remedy), "{arguments:?}: {message}");
    }
    assert_eq!(daemon.owner(&["policy"]), before);
}

#[test]
fn a_deny_keeps_matching_when_symlinks_change() {
    let daemon = Daemon::start();
    let at = |name: &str| daemon.root().join(name);
    let reading =
        |path| explain(&daemon, &["--path", path, "--switch", "fs.read"])["action"].clone();
    for folder in ["first", "second", "secret"] {
        fs::create_dir(at(folder)).unwrap();
    }
    symlink("first", at("link")).unwrap();
    let rule = add_rule(&daemon, "deny", "--path", at("link").to_str().unwrap());
    assert!(rule["path"].as_str().unwrap().ends_with("/first"));
    add_rule(&daemon, "deny", "--path", "secret");
    assert_eq!(
        [reading("first/x"), reading("second/x"), reading("secrets")],
        ["deny", "allow", "allow"]
    );

    fs::remove_file(at("link")).unwrap();
    symlink("second", at("link")).unwrap();
    fs::rename(at("secret"), at("moved")).unwrap();
    symlink("moved", at("secret")).unwrap();
    for path in ["first/x", "link/x", "second/x", "secret/x", "moved/x"] {
        assert_eq!(reading(path), "deny", "{path}");
    }
}

#[test]
fn explain_names_what_decides_and_does_nothing() {
    let daemon = Daemon::start();
    let reason = |case: &[&str]| explain(&daemon, case)["reason"].as_str().unwrap().to_owned();
    let rule = add_rule(&daemon, "allow", "--command", "touch");
    let told = explain(&daemon, &["--command", "touch x; id"]);
    assert_eq!([&told["action"], &told["effects"][0]["action"]], ["ask", "allow"]);
    assert_eq!(told["effects"][0]["rule_id"], rule["id"]);
    assert_eq!(told["reason"], "the switch “Run commands” says ask");
    assert_eq!(told["effects"][1]["switch"], "shell.exec");

    daemon.client("reader", "file.read");
    assert!(reason(&["--command", "touch x", "--client", "reader"]).contains("PACK_NOT_GRANTED"));
    assert!(reason(&["--path", daemon.state_dir().to_str().unwrap()]).starts_with("a hard limit"));
    daemon.owner(&["policy", "tool", "export_custom_tools", "allow"]);
    let export = ["export_custom_tools", r#"{"path":"x"}"#];
    assert_eq!(reason(&export), "the tool's own state is allow");
    daemon.owner(&["policy", "read-only", "on"]);
    assert_eq!(reason(&export), "read-only mode is on");
    assert!(
        refusal(&daemon, &["policy", "explain", "run_shell"]).contains("missing field `command`")
    );
    assert_eq!((prompts(&daemon), daemon.root().join("x").exists()), (0, false));
}
