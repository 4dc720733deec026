//! `cargo demo`: the real daemon and host, with the virtual phone between them.

mod serve;

use std::path::PathBuf;

use clap::Parser;
use huahua_e2e::harness::{Agent, Client, Driver, Reply, Rig, Stdio};
use huahua_e2e::phone::{Apps, Fault, NOTES, Replay, SHOP, Shop};
use serde_json::{Value, json};

/// Plays a short task on a virtual phone, over real MCP
#[derive(Parser)]
struct Demo {
    /// Stay up, with the console, for an AI client of your own
    #[arg(long)]
    serve: bool,
    /// With --serve, show a folder of `uiautomator dump` files; each action moves to the next
    #[arg(long, value_name = "DIR", requires = "serve")]
    replay: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let demo = Demo::parse();
    let rig = Rig::start_with(Driver::Bridge, &["--no-mdns", "--name", "Virtual phone"]);
    rig.phone.state().replay = demo.replay.map(|folder| Replay::load(&folder, "")).transpose()?;
    let packs = if demo.serve { serve::PACKS } else { "device,device.extra" };
    let card = rig.daemon.owner(&["card", "--packs", packs]);
    let card = card["uri"].as_str().unwrap_or_default().to_owned();
    let host = pair(&rig, &card);
    if demo.serve {
        drop(host);
        serve::run(&rig, &card)?;
    } else {
        play(&rig, &host);
        repeat(&rig, &host);
        pay(&rig, &host);
    }
    Ok(())
}

fn pair(rig: &Rig, card: &str) -> Stdio {
    println!("# The computer connects with a card from the phone.");
    let host = rig.computer.host(&["connect", card]);
    let prompt = rig.daemon.prompt();
    show("device_status", &json!({}), &host.call("device_status", json!({})));
    println!("# The phone shows the code {} too, and its owner approves.", prompt["code"]);
    rig.daemon.answer(&["approve"]);
    show("device_wait_ready", &json!({}), &host.call("device_wait_ready", json!({})).ok());
    host
}

fn play(rig: &Rig, host: &Stdio) {
    let narrated = Narrated(host);
    let mut agent = Agent::start(&narrated, "Turn on airplane mode, then note 登机前关机");
    agent.tap("Settings").ok();
    agent.tap("Network & internet").ok();
    agent.tap("Airplane mode").ok();

    println!("# A dialog comes up that the agent has not seen, so its next tap is refused.");
    rig.phone.state().dialog = Some("Battery low".into());
    assert_eq!(agent.tap("Wi-Fi").code(), "STALE_OBSERVATION");
    agent.tap("OK").ok();

    agent.launch(NOTES).ok();
    agent.tap("Write a note").ok();
    agent.type_text("登机前关机").ok();
    agent.tap("Save").ok();

    println!("# The agent saves the errand as a routine, and the owner agrees to that.");
    let routine = json!({
        "name": "boarding",
        "description": "Turns on airplane mode and writes a note",
        "parameters": [{ "name": "note", "example": "登机前关机" }],
    });
    rig.daemon.answering(&["approve"], || agent.call("device_save_routine", routine)).0.ok();
    agent
        .call(
            "device_task_complete",
            json!({ "summary": "Airplane mode is on and the note is saved" }),
        )
        .ok();

    let apps = rig.phone.state().apps.clone();
    println!(
        "# The phone itself says: airplane mode {}, Wi-Fi {}, notes {:?}.",
        apps.airplane_mode, apps.wifi, apps.notes
    );
    assert!(apps.airplane_mode && !apps.wifi && apps.notes == ["登机前关机"]);
}

fn repeat(rig: &Rig, host: &Stdio) {
    println!("\n# Another day, on a phone that is turned sideways, the same errand is one call.");
    rig.phone.state().apps = Apps::default();
    rig.phone.set(Fault::Rotated, true);
    let narrated = Narrated(host);
    let mut agent = Agent::start(&narrated, "Airplane mode, and note: seat 14A");
    let arguments = json!([{ "name": "note", "value": "Seat 14A" }]);
    agent.call("device_run_routine", json!({ "name": "boarding", "arguments": arguments })).ok();

    let Apps { airplane_mode, notes, .. } = &rig.phone.state().apps;
    println!("# The phone itself says: airplane mode {airplane_mode}, notes {notes:?}.");
    assert!(*airplane_mode && *notes == ["Seat 14A"]);
}

fn pay(rig: &Rig, host: &Stdio) {
    println!(
        "\n# No tap has asked the owner so far. One that pays does, and this time they say no."
    );
    rig.phone.set(Fault::Rotated, false);
    rig.phone.state().apps.start(SHOP, Shop::default());
    let narrated = Narrated(host);
    let mut agent = Agent::start(&narrated, "Pay for my basket");
    let (refusal, prompt) = rig.daemon.answering(&["deny"], || agent.tap("Place order and pay"));
    let [summary, detail] =
        ["summary", "detail"].map(|key| prompt[key].as_str().unwrap_or_default());
    println!("# The owner's prompt read:\n{summary}\n{detail}");
    assert_eq!(refusal.code(), "DENIED_BY_OWNER");
    assert!(rig.phone.state().apps.program::<Shop>().paid.is_empty());
}

/// Prints each call and its reply as the agent sees it.
struct Narrated<'a>(&'a Stdio);

impl Client for Narrated<'_> {
    fn request(&self, method: &str, params: Value) -> Value {
        let response = self.0.request(method, params.clone());
        show(
            params["name"].as_str().unwrap_or(method),
            &params["arguments"],
            &Reply(response["result"].clone()),
        );
        response
    }
}

fn show(tool: &str, arguments: &Value, reply: &Reply) {
    println!("> {tool} {arguments}\n{}\n", reply.text());
}
