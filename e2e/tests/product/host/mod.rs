//! `huahua-host`, as an AI client and its user meet it.

mod calls;
mod clients;
mod commands;
mod install;
mod sessions;
mod several;
mod transfer;

use huahua_e2e::harness::{Daemon, Relay};

fn relay_to(daemon: &Daemon) -> Relay {
    Relay::to(([127, 0, 0, 1], daemon.port()).into())
}
