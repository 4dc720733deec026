//! What a real phone does that an ideal one does not.

mod launching;
mod sources;
mod typing;
mod waking;
mod windows;

use huahua_e2e::harness::{Agent, Client, Driver, Rig, Stdio, isolate_network, wait_until};
use huahua_e2e::phone::Fault;

/// What the daemon has at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sources {
    /// It runs as the app, whose accessibility service is on.
    Service,
    ServiceAndShell,
    /// The app is attached, with its service off.
    AppAndShell,
    Shell,
}

/// A phone that has these faults from the start, and a host with the `device` and `ui` packs.
fn phone_with(sources: Sources, faults: &[Fault]) -> (Rig, Stdio) {
    isolate_network();
    let choice = if sources == Sources::Service { "bridge" } else { "auto" };
    let mut rig = Rig::start_with(Driver::Commands, &["--no-mdns", "--screen", choice]);
    faults.iter().for_each(|&fault| rig.phone.set(fault, true));
    if sources != Sources::Shell {
        rig.attach();
    }
    if let (Sources::AppAndShell, Some(app)) = (sources, &rig.app) {
        app.report_service(&rig.phone, false);
        wait_until("the service's end", || {
            rig.daemon.owner(&["status"])["health"]["driver"] == "commands"
        });
    }
    let host = rig.computer.pair(&rig.daemon, &rig.daemon.card(&["--packs", "device,ui"]));
    (rig, host)
}

/// An agent in a new task, on a phone where the owner has opened an app.
fn agent_in<'a>(rig: &Rig, host: &'a dyn Client, package: &str) -> Agent<'a> {
    rig.phone.state().apps.open(package);
    Agent::start(host, "Test the phone")
}
