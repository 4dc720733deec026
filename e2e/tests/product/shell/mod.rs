mod custom_tools;
mod running;

use huahua_e2e::harness::{Client, Daemon, Http};
use serde_json::{Value, json};

use crate::policy::run;

/// A daemon that allows everything, and a client with every pack.
fn trusting() -> (Daemon, Http) {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let client = daemon.client("agent", "all");
    (daemon, client)
}
