//! `--serve`: the newcomer is the phone's owner, with their own agent or a scripted one.

use std::io::stdin;
use std::time::Duration;

use huahua_e2e::harness::{Agent, Client, Reply, Rig, binary};
use huahua_e2e::phone::NOTES;
use serde_json::{Value, json};

use super::Narrated;

/// Files and commands too, since they are what asks the owner.
pub(super) const PACKS: &str = "device,core,file.read,file.write,shell";

const PACKING_LIST: &str = "Passport\nCharger\n";
/// Slow enough to follow.
const PACE: Duration = Duration::from_millis(1200);

pub(super) fn run(rig: &Rig, card: &str) -> anyhow::Result<()> {
    std::fs::write(rig.daemon.root().join("packing.txt"), PACKING_LIST)?;
    let server = json!({
        "command": binary("huahua-host"),
        "args": ["connect", card],
        "env": { "XDG_CONFIG_HOME": rig.computer.config_home() },
    });
    let settings = json!({ "mcpServers": { "huahua": server } });
    let (daemon, state) = (binary("huahua-daemon"), rig.daemon.state_dir());
    println!("# Paste this into your AI client's MCP settings:\n{settings:#}\n");
    println!("# Open the console, to watch the screen and answer the agent's requests:");
    println!("{}\n", rig.daemon.ready["console_url"].as_str().unwrap_or_default());
    println!("# The link works once. For another, and for the owner's other commands:");
    println!("{} --state-dir {} console\n", daemon.display(), state.display());
    println!("# The phone's files are in {}.", rig.daemon.root().display());
    println!("# A command that you allow runs on this computer, as you.\n");
    loop {
        println!("# Type `play` to watch a scripted agent, or press Enter to stop.");
        match stdin().lines().next().transpose()? {
            Some(line) if line.trim().is_empty() => return Ok(()),
            Some(line) if line.trim() == "play" => play(rig, card),
            Some(_) => {}
            // Started without a terminal: stay until the process is ended.
            None => loop {
                std::thread::park();
            },
        }
    }
}

fn play(rig: &Rig, card: &str) {
    let host = rig.computer.host(&["connect", card]);
    let client = Patient(Narrated(&host));
    if errand(&mut Agent::new(&client)).is_none() {
        println!("# The agent was refused or stopped, so it gives up.");
    }
}

/// Ends at the first refusal, since the owner may say no at any step.
fn errand(agent: &mut Agent) -> Option<()> {
    let command = "Get me ready for my flight: airplane mode on, and note the gate";
    done(agent.call("device_wait_ready", json!({})))?;
    done(agent.call("device_task_start", json!({ "original_user_command": command })))?;
    done(agent.act("device_home", json!({ "step_summary": "Go to the home screen" })))?;
    done(
        agent.act(
            "device_launch_app",
            json!({ "packageName": NOTES, "step_summary": "Open Notes" }),
        ),
    )?;
    tap(agent, "Write a note")?;
    done(
        agent.act(
            "device_input_text",
            json!({ "text": "Gate 12", "step_summary": "Type the gate" }),
        ),
    )?;
    tap(agent, "Save")?;
    done(agent.act("device_home", json!({ "step_summary": "Go to the home screen" })))?;
    for label in ["Settings", "Network & internet", "Airplane mode"] {
        tap(agent, label)?;
    }
    let list = format!("{PACKING_LIST}Boarding pass, gate 12\n");
    done(agent.call("write_file", json!({ "path": "packing.txt", "content": list })))?;
    done(agent.call("run_shell", json!({ "command": "wc -l packing.txt" })))?;
    done(agent.call("device_task_complete", json!({ "summary": "You are ready to board" })))
}

fn tap(agent: &mut Agent, label: &str) -> Option<()> {
    agent.rows.contains(&format!("\"{label}")).then(|| agent.tap(label)).and_then(done)
}

fn done(reply: Reply) -> Option<()> {
    std::thread::sleep(PACE);
    (!reply.is_error() && reply.code().is_empty()).then_some(())
}

/// Repeats a call for as long as its prompt is up.
struct Patient<'a>(Narrated<'a>);

impl Client for Patient<'_> {
    fn request(&self, method: &str, params: Value) -> Value {
        loop {
            let response = self.0.request(method, params.clone());
            if Reply(response["result"].clone()).code() != "APPROVAL_PENDING" {
                return response;
            }
        }
    }
}
