//! Command rules in the running daemon.

use std::fs;
use std::os::unix::fs::symlink;

use huahua_e2e::harness::{Driver, Rig};

use super::*;

#[test]
fn an_allowed_command_still_asks_for_whatever_follows_it() {
    let rig = Rig::start(Driver::Commands);
    let (daemon, client) = (&rig.daemon, rig.daemon.client("agent", "shell"));
    add_rule(daemon, "allow", "--command", "pm list packages");
    assert!(run(&client, "pm list packages -3").ok().text().contains("\"exit_code\":0"));

    let rests = [
        "; touch x",
        " && touch x",
        " | tee x",
        "\ntouch x",
        " $(touch x)",
        " `touch x`",
        " > x",
        " >> x",
        " < x",
    ];
    for rest in rests {
        let line = format!("pm list packages{rest}");
        let (reply, prompt) = daemon.answering(&["deny"], || run(&client, &line));
        assert_eq!(reply.code(), "DENIED_BY_OWNER", "{line}");
        assert!(prompt["detail"].as_str().unwrap().ends_with(&line), "{prompt}");
        assert!(!prompt["remembers"].to_string().contains("start with `pm list"), "{prompt}");
        assert!(!daemon.root().join("x").exists());
    }
}

#[test]
fn a_deny_outweighs_the_preset_and_the_tools_own_state() {
    let (daemon, client) = impatient();
    daemon.owner(&["policy", "preset", "allow"]);
    daemon.owner(&["policy", "tool", "run_shell", "allow"]);
    let rule = add_rule(&daemon, "deny", "--command", "touch");
    let reply = run(&client, "env X=1 sh -c '/usr/bin/to\"uch\" x'");
    assert_eq!(reply.code(), "DENIED_BY_POLICY");
    assert!(reply.text().contains(rule["id"].as_str().unwrap()));
    assert_eq!(run(&client, "echo touch x | sh").code(), "APPROVAL_PENDING");
    daemon.answer(&["deny"]);
    assert!(!daemon.root().join("x").exists());

    daemon.owner(&["policy", "rule", "remove", rule["id"].as_str().unwrap()]);
    run(&client, "touch x").ok();
    assert!(daemon.root().join("x").exists());
}

#[test]
fn path_rules_and_read_only_mode_reach_redirections_and_the_folder() {
    let (daemon, client) = impatient();
    daemon.owner(&["policy", "preset", "allow"]);
    fs::create_dir(daemon.root().join("private")).unwrap();
    symlink("private", daemon.root().join("door")).unwrap();
    add_rule(&daemon, "deny", "--path", "private");
    add_rule(&daemon, "deny", "--path", "/sdcard/DCIM");
    for line in ["echo > door/x", "cat < ./private/x", "cat < /sdcard/dcim/x"] {
        assert_eq!(run(&client, line).code(), "DENIED_BY_POLICY", "{line}");
    }
    let ls_in = |cwd: &str| client.call("run_shell", json!({ "command": "ls", "cwd": cwd }));
    assert_eq!(ls_in("door").code(), "DENIED_BY_POLICY");
    assert!(ls_in("..").is_error());

    daemon.owner(&["policy", "read-only", "on"]);
    assert!(run(&client, "echo > $(echo x)").text().contains("read-only"));
    run(&client, "echo > /dev/null 2>&1").ok();
}

#[test]
fn a_folder_that_is_swapped_while_the_prompt_is_up_is_not_entered() {
    let daemon = Daemon::start();
    let (client, work) = (daemon.client("agent", "shell"), daemon.root().join("work"));
    fs::create_dir(&work).unwrap();
    std::thread::scope(|scope| {
        let call = scope
            .spawn(|| client.call("run_shell", json!({ "command": "touch x", "cwd": "work" })));
        daemon.prompt();
        fs::remove_dir(&work).unwrap();
        symlink(daemon.state_dir(), &work).unwrap();
        daemon.answer(&["approve"]);
        assert!(call.join().unwrap().is_error());
    });
    assert!(!daemon.state_dir().join("x").exists());
}
