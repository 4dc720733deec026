//! The console.

use crate::daemon::{Daemon, Ports};

pub(crate) fn sign_in_url(_: &Daemon, ports: Ports) -> String {
    format!("http://{}/", ports.owner)
}
