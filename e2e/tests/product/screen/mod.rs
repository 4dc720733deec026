mod actions;
mod aim;
mod apps;
mod diffs;
mod drivers;
mod dumps;
mod errands;
mod observations;
mod owner;
mod privacy;
mod recorded;
mod risks;
mod shortcuts;
mod staleness;
mod tasks;
mod ui;

use huahua_e2e::harness::{Agent, Client, Driver, Rig, Stdio};
use huahua_e2e::phone::Replay;

/// An agent in a new task, looking at an app.
fn in_app<'a>(client: &'a dyn Client, package: &str) -> Agent<'a> {
    let mut agent = Agent::start(client, "Test the phone");
    agent.launch(package).ok();
    agent
}

/// A host that has all three screen packs.
fn pair_for_all(rig: &Rig) -> Stdio {
    rig.computer.pair(&rig.daemon, &rig.daemon.card(&["--packs", "device,device.extra,ui"]))
}

/// A phone that shows these dumps, of which each input brings up the next.
fn replaying(dumps: &[String]) -> Rig {
    let folder = tempfile::tempdir().unwrap();
    for (index, xml) in dumps.iter().enumerate() {
        std::fs::write(folder.path().join(format!("{index}.xml")), xml).unwrap();
    }
    let rig = Rig::start(Driver::Bridge);
    rig.phone.state().replay = Some(Replay::load(folder.path(), "").unwrap());
    rig
}
