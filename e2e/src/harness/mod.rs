//! Runs the real binaries as a user would. It panics on anything unexpected, as a test should.

mod agent;
mod binaries;
mod daemon;
mod host;
mod http;
mod network;
mod process;
mod reply;
mod rig;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use agent::{Agent, Client, taken_by};
pub use binaries::{binary, repository};
pub use daemon::Daemon;
pub use host::*;
pub use http::{Http, http_client};
pub use network::*;
pub use process::Process;
pub use reply::Reply;
pub use rig::{Driver, Rig};

/// How long anything may take. It is generous because it only decides when a failure is reported.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until the condition yields a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut condition: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = condition() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    wait_for(what, || condition().then_some(()));
}

/// The folder of real dumps that `HUAHUA_SCREENS` names. The repository does not carry them, so
/// without it the caller skips, loudly, even where nothing else may be skipped.
pub fn recorded_screens() -> Option<PathBuf> {
    let folder = std::env::var_os("HUAHUA_SCREENS").map(|folder| repository().join(folder));
    if folder.is_none() {
        report_skip("set HUAHUA_SCREENS to a folder of recorded dumps");
    }
    folder
}

/// Says that the running test is skipped. In CI it fails instead.
pub fn skip(remedy: &str) {
    assert!(std::env::var_os("HUAHUA_NO_SKIPS").is_none(), "this may not be skipped: {remedy}");
    report_skip(remedy);
}

/// Writes to stderr itself, since the test runner captures `eprintln!`.
fn report_skip(remedy: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let line = format!("SKIPPED {test}: {remedy}\n");
    let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
}
