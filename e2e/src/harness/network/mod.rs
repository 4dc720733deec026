//! A private network for each test, and ways to break it.

#[cfg(target_os = "linux")]
mod lan;
mod relay;

use std::cell::Cell;

#[cfg(target_os = "linux")]
pub use lan::{Lan, Station};
pub use relay::Relay;

/// Moves this thread, and all that it starts from now on, into a network namespace that has only
/// loopback. Then no packet leaves the machine, and no other test can take a port that was freed.
///
/// That takes root. Returns whether it worked; without it, tests share the machine's loopback.
pub fn isolate_network() -> bool {
    thread_local!(static ISOLATED: Cell<bool> = const { Cell::new(false) });
    // Build while the package cache can still be reached.
    super::binary("android-command");
    ISOLATED.set(ISOLATED.get() || unshare());
    ISOLATED.get()
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn unshare() -> bool {
    use std::os::fd::AsRawFd;

    // SAFETY: a new network namespace leaves every open descriptor and all memory as they are.
    if unsafe { libc::unshare(libc::CLONE_NEWNET) } != 0 {
        return false;
    }
    let socket = std::os::unix::net::UnixDatagram::unbound().expect("a socket");
    let mut name = [0; libc::IFNAMSIZ];
    name[..2].copy_from_slice(&b"lo".map(|letter| letter as libc::c_char));
    let flags = libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as libc::c_short };
    let request = libc::ifreq { ifr_name: name, ifr_ifru: flags };
    // SAFETY: SIOCSIFFLAGS reads one `ifreq`, and `request` is one that outlives the call.
    let status = unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) };
    assert_eq!(status, 0, "loopback does not come up");
    true
}

#[cfg(not(target_os = "linux"))]
fn unshare() -> bool {
    false
}
