//! `--serve`: the newcomer is the phone's owner, with their own agent or a scripted one.

use std::fs::File;
use std::io::stdin;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use huahua_e2e::harness::{Agent, Reply, Rig, binary};
use huahua_e2e::phone::{NOTES, SHOP, Shop};
use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use super::Narrated;

/// Files and commands too, since they are what asks the owner.
pub(super) const PACKS: &str = "device,device.extra,core,file.read,file.write,shell";

const PACKING_LIST: &str = "Passport\nCharger\n";
/// Slow enough to follow.
const PACE: Duration = Duration::from_millis(800);
/// How often a step is tried on a screen that keeps changing.
const MAX_STALE_TRIES: usize = 3;

pub(super) fn run(rig: &Rig, card: &str) -> anyhow::Result<()> {
    std::fs::write(rig.daemon.root().join("packing.txt"), PACKING_LIST)?;
    add_photos(&rig.daemon.root().join("DCIM"))?;
    for folder in ["Download", "Documents/Tax"] {
        std::fs::create_dir_all(rig.daemon.root().join(folder))?;
    }
    rig.phone.state().apps.install(SHOP, Shop::default());
    let at_start = rig.phone.state().apps.clone();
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
            Some(line) if line.trim() == "play" => {
                // The script expects the phone as it was, and would turn airplane mode off again.
                rig.phone.state().apps = at_start.clone();
                std::fs::write(rig.daemon.root().join("packing.txt"), PACKING_LIST)?;
                play(rig, card);
            }
            Some(_) => {}
            // Started without a terminal: stay until the process is ended.
            None => loop {
                std::thread::park();
            },
        }
    }
}

/// Three photos, three weeks apart, for the guide's tidy-up.
fn add_photos(folder: &Path) -> anyhow::Result<()> {
    const MAY_5_2024: Duration = Duration::from_secs(1_714_910_400);
    const THREE_WEEKS: Duration = Duration::from_hours(21 * 24);
    std::fs::create_dir_all(folder)?;
    for index in 0..3 {
        let path = folder.join(format!("IMG_{}.jpg", index + 1));
        RgbImage::from_pixel(64, 48, Rgb([80 * index, 160, 200])).save(&path)?;
        File::open(path)?.set_modified(UNIX_EPOCH + MAY_5_2024 + THREE_WEEKS * index.into())?;
    }
    Ok(())
}

fn play(rig: &Rig, card: &str) {
    let host = rig.computer.host(&["connect", card]);
    match errand(&mut Agent::new(&Narrated(&host))) {
        Some(()) => println!("# The errand is done."),
        None => println!("# The agent was refused or stopped, so it gives up."),
    }
}

/// Ends at the first refusal, since the owner may say no at any step.
fn errand(agent: &mut Agent) -> Option<()> {
    let command = "Get me ready for my flight: airplane mode on, and note the gate";
    let list = format!("{PACKING_LIST}Boarding pass, gate 12\n");
    let home = json!({ "step_summary": "Go to the home screen" });
    let script = [
        Step::Call("device_wait_ready", json!({})),
        Step::Call("device_task_start", json!({ "original_user_command": command })),
        Step::Call(
            "device_launch_app",
            json!({ "packageName": NOTES, "step_summary": "Open Notes" }),
        ),
        Step::Tap("Write a note"),
        Step::Call(
            "device_input_text",
            json!({ "text": "Gate 12", "step_summary": "Type the gate" }),
        ),
        Step::Tap("Save"),
        Step::Call("device_home", home),
        Step::Tap("Settings"),
        Step::Tap("Network & internet"),
        Step::Tap("Airplane mode"),
        Step::Call("write_file", json!({ "path": "packing.txt", "content": list })),
        Step::Call("run_shell", json!({ "command": "wc -l packing.txt" })),
        Step::Call("device_task_complete", json!({ "summary": "You are ready to board" })),
    ];
    script.iter().try_for_each(|step| step.take(agent))
}

enum Step {
    Call(&'static str, Value),
    /// On the control whose label starts with this.
    Tap(&'static str),
}

impl Step {
    /// Tries again for as long as the owner pauses or has a prompt to answer.
    fn take(&self, agent: &mut Agent) -> Option<()> {
        let mut stale_tries = 0;
        loop {
            let reply = self.try_once(agent)?;
            std::thread::sleep(PACE);
            match &*reply.code() {
                "" if !reply.is_error() => return Some(()),
                "APPROVAL_PENDING" | "PROMPT_SHOWING" | "NEW_INSTRUCTION" => {}
                "PAUSED_BY_OWNER" => println!("# The owner has paused, so the agent waits."),
                "STALE_OBSERVATION" if stale_tries < MAX_STALE_TRIES => {
                    stale_tries += 1;
                    agent.observe();
                }
                _ => return None,
            }
        }
    }

    /// `None` if the control is not on the screen.
    fn try_once(&self, agent: &mut Agent) -> Option<Reply> {
        match self {
            Self::Call(tool, arguments) => Some(agent.act(tool, arguments.clone())),
            Self::Tap(label) => {
                let is_it = |row: &str| row.starts_with('e') && row.contains(&format!("\"{label}"));
                agent.rows.lines().map(str::trim).any(is_it).then(|| agent.tap(label))
            }
        }
    }
}
