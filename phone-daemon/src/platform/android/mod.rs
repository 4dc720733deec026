//! What a static musl program has to do for itself in order to live on Android.

#[cfg(any(target_env = "musl", test))]
mod interfaces;
#[cfg(target_arch = "x86_64")]
mod legacy_calls;
#[cfg(target_env = "musl")]
mod libc_overrides;
pub(crate) mod sigsys;

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use rustix::process::{self, DumpableBehavior};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};

/// The roots of the hierarchies in which Android groups an app's processes, by version.
const CGROUP_ROOTS: [&str; 4] = ["/acct", "/dev/cg2_bpf", "/sys/fs/cgroup", "/dev/memcg/apps"];

pub(crate) fn is_android() -> bool {
    Path::new("/system/bin/sh").exists()
}

/// Sets the process up. It must run before any thread starts.
///
/// `with_app` says that the app started this process, and holds its stdin.
pub(crate) fn prepare(state_dir: Option<&Path>, with_app: bool) {
    sigsys::catch();
    if !is_android() {
        return;
    }
    // Commands run as the daemon's own user, and could otherwise read its memory and descriptors.
    let _ = process::set_dumpable_behavior(DumpableBehavior::NotDumpable);
    if with_app && process::geteuid().is_root() {
        leave_app().unwrap_or_else(|error| {
            eprintln!("huahua-daemon: still in the app's mount namespace: {error}")
        });
    }
    if let Some(state_dir) = state_dir.filter(|_| tempfile::NamedTempFile::new().is_err()) {
        use_as_temporary_folder(&state_dir.join("tmp"));
    }
}

/// The app holds the other end of stdin, so this is how the daemon learns that the app is gone.
#[allow(unsafe_code)]
pub(crate) fn stop_when_stdin_closes() {
    // Waiting only for the hang-up leaves the bridge's secret unread.
    let mut stdin = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLRDHUP, revents: 0 };
    while stdin.revents == 0 {
        // SAFETY: the pointer is to one `pollfd`, as the count says.
        unsafe { libc::poll(&mut stdin, 1, -1) };
    }
    let _ = process::kill_process(process::getpid(), process::Signal::TERM);
}

/// A root process that an app started is still counted and killed as one of the app's, and sees
/// only the app's view of `/data`.
fn leave_app() -> io::Result<()> {
    let _ = process::setsid();
    for root in CGROUP_ROOTS {
        let members = File::options().append(true).open(Path::new(root).join("cgroup.procs"));
        // Each version has only some of them.
        let _ = members.and_then(|mut file| {
            io::Write::write_all(&mut file, std::process::id().to_string().as_bytes())
        });
    }
    let init = File::open("/proc/1/ns/mnt")?;
    Ok(move_into_link_name_space(init.as_fd(), Some(LinkNameSpaceType::Mount))?)
}

#[allow(unsafe_code)]
fn use_as_temporary_folder(folder: &Path) {
    if DirBuilder::new().recursive(true).mode(0o700).create(folder).is_ok() {
        // SAFETY: `prepare` runs before any other thread exists.
        unsafe {
            std::env::set_var("TMPDIR", fs::canonicalize(folder).as_deref().unwrap_or(folder))
        };
    }
}
