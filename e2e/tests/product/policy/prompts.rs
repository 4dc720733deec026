//! The four answers, and a prompt's life.

use std::fs;

use huahua_e2e::harness::{http_client, wait_until};

use super::*;

const COUNT: &str = "echo ran >> count";

fn runs(daemon: &Daemon) -> usize {
    fs::read_to_string(daemon.root().join("count")).unwrap_or_default().lines().count()
}

#[test]
fn once_is_for_one_call_and_always_makes_a_rule() {
    let daemon = Daemon::start();
    let client = daemon.client("agent", "shell");
    let switches = daemon.owner(&["policy"])["switches"].clone();
    let answered = |answer: &[&str], line| daemon.answering(answer, || run(&client, line));

    assert_eq!(answered(&["approve"], "echo one 1").0.ok().rows(), "one 1\n");
    assert_eq!(answered(&["deny"], "echo one 1").0.code(), "DENIED_BY_OWNER");
    let (reply, prompt) = answered(&["approve", "--always"], "echo one 1");
    reply.ok();
    assert!(prompt["remembers"][0].as_str().unwrap().contains("start with `echo`"), "{prompt}");
    run(&client, "echo one 2").ok();
    assert_eq!(answered(&["deny", "--always"], "id -u").0.code(), "DENIED_BY_OWNER");
    assert_eq!(run(&client, "id -g").code(), "DENIED_BY_POLICY");

    let policy = daemon.owner(&["policy"]);
    assert_eq!((&policy["switches"], policy["rules"].as_array().unwrap().len()), (&switches, 2));
    assert_eq!(policy["rules"][0]["identity"], policy["identity"]);
}

#[test]
fn a_repeat_joins_its_prompt_and_a_late_approval_runs_nothing() {
    let (daemon, client) = impatient();
    for _ in 0..3 {
        assert_eq!(run(&client, COUNT).code(), "APPROVAL_PENDING");
    }
    assert_eq!(prompts(&daemon), 1);
    daemon.answer(&["approve"]);
    // The approval is for that client and that call alone.
    let other = daemon.client("other", "shell");
    for (caller, line) in [(&other, COUNT), (&client, "echo ran  >> count")] {
        assert_eq!(run(caller, line).code(), "APPROVAL_PENDING");
        daemon.answer(&["deny"]);
    }
    assert_eq!(runs(&daemon), 0);

    run(&client, COUNT).ok();
    assert_eq!(run(&client, COUNT).code(), "APPROVAL_PENDING");
    assert_eq!(runs(&daemon), 1);
}

#[test]
fn an_answer_of_always_leaves_no_spare_approval() {
    let (daemon, client) = impatient();
    run(&client, "id");
    daemon.answer(&["approve", "--always"]);
    run(&client, "id").ok();
    let rules = daemon.owner(&["policy", "rule", "list"]);
    daemon.owner(&["policy", "rule", "remove", rules[0]["id"].as_str().unwrap()]);
    assert_eq!(run(&client, "id").code(), "APPROVAL_PENDING");
}

#[test]
fn no_command_runs_while_a_prompt_shows_and_no_approval_is_lost_to_that() {
    let (daemon, client) = impatient();
    add_rule(&daemon, "allow", "--command", "id");
    run(&client, COUNT);
    run(&client, "uname");
    assert_eq!(run(&client, "id").code(), "PROMPT_SHOWING");
    daemon.answer(&["approve"]);
    assert_eq!((run(&client, COUNT).code().as_str(), runs(&daemon)), ("PROMPT_SHOWING", 0));
    daemon.answer(&["deny"]);
    run(&client, COUNT).ok();
    run(&client, "id").ok();
}

#[test]
fn a_deny_that_comes_while_the_prompt_is_up_beats_the_approval() {
    let daemon = Daemon::start();
    let client = daemon.client("agent", "shell");
    daemon.owner(&["policy", "timeout", "pending", "0"]);
    std::thread::scope(|scope| {
        let call = scope.spawn(|| run(&client, COUNT));
        daemon.prompt();
        add_rule(&daemon, "deny", "--command", "echo");
        daemon.answer(&["approve"]);
        assert_eq!(call.join().unwrap().code(), "DENIED_BY_POLICY");
    });
    assert_eq!(runs(&daemon), 0);
}

#[test]
fn an_unanswered_prompt_denies_unless_there_is_no_limit() {
    let (daemon, client) = impatient();
    run(&client, "id");
    assert_eq!(daemon.prompt()["expires_at_ms"], Value::Null);
    daemon.owner(&["policy", "timeout", "approval", "0.05"]);
    daemon.owner(&["policy", "timeout", "pending", "0"]);
    assert_eq!(run(&client, COUNT).code(), "APPROVAL_TIMEOUT");
    assert_eq!((prompts(&daemon), runs(&daemon)), (1, 0));
}

#[test]
fn prompts_are_limited_for_each_client_and_in_all() {
    let (daemon, _) = impatient();
    for index in 0..5 {
        let client = daemon.client(&format!("agent {index}"), "shell");
        let codes: Vec<_> = (0..9).map(|n| run(&client, &format!("echo {n}")).code()).collect();
        let pending = codes.iter().take_while(|code| *code == "APPROVAL_PENDING").count();
        assert_eq!((pending, codes[8].as_str()), (if index < 4 { 8 } else { 0 }, "LIMIT_EXCEEDED"));
    }
    assert_eq!(prompts(&daemon), 32);
}

#[test]
fn no_agent_credential_answers_a_prompt_or_changes_the_policy() {
    let (daemon, client) = impatient();
    run(&client, COUNT);
    let (before, prompt) = (daemon.owner(&["policy"]), daemon.prompt());
    let answer = format!("approvals/{}", prompt["id"].as_str().unwrap());
    let requests = [
        ("POST", answer.as_str(), json!({ "decision": "allow_always" })),
        ("POST", "approve", json!({ "id": prompt["id"], "decision": "allow_always" })),
        ("PATCH", "policy", json!({ "preset": "allow" })),
        ("POST", "policy/rules", json!({ "command": "echo", "action": "allow" })),
        ("POST", "custom-tools", json!({ "name": "mine", "command": "id" })),
    ];
    let (http, token) = (http_client(), &client.token);
    for port in [daemon.port(), daemon.owner_port()] {
        for (method, path, body) in &requests {
            let url = format!("http://127.0.0.1:{port}/api/{path}?token={token}");
            let request = http.request(method.parse().unwrap(), &url).json(body);
            let status =
                request.bearer_auth(token).header("x-mcp-token", token).send().unwrap().status();
            assert!([401, 403, 404, 405].contains(&status.as_u16()), "{method} {url}: {status}");
        }
    }
    assert_eq!((daemon.owner(&["policy"]), daemon.prompt()), (before, prompt));
    assert_eq!(daemon.owner(&["custom-tools"]), json!([]));
}

#[test]
fn a_token_in_a_command_is_shown_to_the_owner_and_never_logged() {
    let (daemon, client) = impatient();
    let line = format!("true {0} 'Bearer {0}' \"$X\"", client.token);
    run(&client, &line);
    assert!(daemon.answer(&["approve", "--always"])["detail"].as_str().unwrap().contains(&line));
    run(&client, &line).ok();
    let rules = daemon.owner(&["policy", "rule", "list"]);
    daemon.owner(&["policy", "rule", "remove", rules[0]["id"].as_str().unwrap()]);
    let log = || daemon.owner(&["log"]).to_string();
    wait_until("the log", || log().contains("remove_rule"));
    assert!(log().contains("true …") && !log().contains(&client.token), "{}", log());
}
