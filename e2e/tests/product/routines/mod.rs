//! Saving and running routines.

mod cafe;
mod changed_layouts;
mod interrupted;
mod owner;
mod running;
mod saving;
mod sharing;

use huahua_e2e::harness::{Client, Driver, Http, Reply, Rig};
use serde_json::{Value, json};

use cafe::{CAFE, Cafe};

/// A phone with the cafe, and a client that may pay and save routines unasked.
fn rig(driver: Driver) -> (Rig, Http) {
    let rig = Rig::start(driver);
    rig.phone.state().apps.install(CAFE, Cafe::new());
    for switch in ["ui.control", "ui.pay", "tools.manage"] {
        rig.daemon.owner(&["policy", "set", switch, "allow"]);
    }
    let client = rig.daemon.client("Barista", "device,device.extra");
    (rig, client)
}

/// The same with the routine `order` saved, and the phone as it was before.
fn rig_with_routine(driver: Driver) -> (Rig, Http) {
    let (rig, client) = rig(driver);
    cafe::order_and_save(&client);
    reset(&rig, Cafe::new());
    (rig, client)
}

fn reset(rig: &Rig, cafe: Cafe) {
    let mut state = rig.phone.state();
    (state.apps, state.dialog, state.inputs) = Default::default();
    state.apps.install(CAFE, cafe);
}

fn cafe(rig: &Rig) -> Cafe {
    rig.phone.state().apps.program::<Cafe>().clone()
}

fn arguments([drink, size, name]: [&str; 3]) -> Value {
    let pairs = [("drink", drink), ("size", size), ("name", name)];
    pairs.map(|(name, value)| json!({ "name": name, "value": value })).into()
}

fn order(client: &dyn Client, values: [&str; 3], from_step: Option<u64>) -> Reply {
    let mut call = json!({ "name": "order", "arguments": arguments(values) });
    from_step.into_iter().for_each(|step| call["from_step"] = step.into());
    client.call("device_run_routine", call)
}
