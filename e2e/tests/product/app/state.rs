use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use huahua_e2e::harness::{Daemon, binary};
use rustix::process::Signal;
use tempfile::TempDir;

/// Runs `state STEP`, and returns its stdout or else its stderr.
fn state(dir: &Path, step: &str, input: &[u8]) -> Result<Vec<u8>, String> {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input).unwrap();
    stdin.rewind().unwrap();
    let mut command = Command::new(binary("huahua-daemon"));
    let run = command.arg("--state-dir").arg(dir).args(["state", step]).stdin(stdin).output();
    let run = run.unwrap();
    if run.status.success() { Ok(run.stdout) } else { Err(String::from_utf8(run.stderr).unwrap()) }
}

/// A daemon that had one client when it was killed, so that its last writes are in the log.
fn killed_with(client: &str) -> Daemon {
    let mut daemon = Daemon::start();
    daemon.client(client, "device");
    daemon.process.end(Signal::KILL);
    daemon
}

#[test]
fn a_move_keeps_the_identity_and_the_clients_and_what_it_replaces() {
    let (source, mut target) = (killed_with("Moved"), killed_with("Replaced"));
    let parcel = state(&source.state_dir(), "export", b"").unwrap();
    state(&target.state_dir(), "import", &parcel).unwrap();
    state(&source.state_dir(), "erase", &parcel).unwrap();
    assert!(state(&source.state_dir(), "export", b"").unwrap_err().contains("there is no state"));

    target.restart(Signal::KILL, 0);
    assert_eq!(target.device_id(), source.device_id());
    assert_eq!(target.owner(&["clients"])[0]["name"], "Moved");
    let mode = target.state_dir().join("huahua.db").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    let mut files = fs::read_dir(target.state_dir()).unwrap().map(|entry| entry.unwrap().path());
    let kept = files.find(|path| path.to_string_lossy().contains("db.replaced-")).unwrap();
    fs::copy(kept, source.state_dir().join("huahua.db")).unwrap();
    assert_eq!(source.owner(&["clients"])[0]["name"], "Replaced");
}

#[test]
fn a_damaged_parcel_changes_nothing() {
    let (daemon, empty) = (killed_with("Kept"), TempDir::new().unwrap());
    let parcel = state(&daemon.state_dir(), "export", b"").unwrap();
    let mut flipped = parcel.clone();
    flipped[parcel.len() / 2] ^= 1;
    let with_banner = [b"su: granted\n", parcel.as_slice()].concat();
    for damaged in [&parcel[..parcel.len() - 1], &flipped, &with_banner, b""] {
        for dir in [&daemon.state_dir(), empty.path()] {
            assert!(state(dir, "import", damaged).unwrap_err().contains("nothing was imported"));
        }
        assert!(state(&daemon.state_dir(), "erase", damaged).is_err());
    }
    assert_eq!(state(&daemon.state_dir(), "export", b"").unwrap(), parcel);
    assert!(!empty.path().join("huahua.db").exists());
}

#[test]
fn a_state_that_is_in_use_or_has_changed_stays() {
    let mut daemon = killed_with("First");
    let parcel = state(&daemon.state_dir(), "export", b"").unwrap();
    daemon.restart(Signal::KILL, 0);
    daemon.client("Second", "device");
    for step in ["export", "import", "erase"] {
        assert!(state(&daemon.state_dir(), step, &parcel).unwrap_err().contains("stop it first"));
    }
    daemon.process.end(Signal::TERM);
    assert!(state(&daemon.state_dir(), "erase", &parcel).unwrap_err().contains("has changed"));
    assert_eq!(daemon.owner(&["clients"]).as_array().unwrap().len(), 2);
}
