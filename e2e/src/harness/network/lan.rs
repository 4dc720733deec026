//! A local network of namespaces, with real multicast. It takes root and iproute2.

use std::fs::File;
use std::os::fd::AsFd;
use std::process::Command;

use rustix::thread::{gettid, move_into_link_name_space};

/// A switch with the calling thread on it, as the computer at 10.77.0.1.
pub struct Lan {
    computer: File,
}

/// Another machine on the switch.
pub struct Station {
    namespace: File,
}

impl Lan {
    /// Nothing if namespaces cannot be made here.
    pub fn start() -> Option<Self> {
        super::isolate_network().then(|| {
            ip("link add name switch type bridge mcast_snooping 0");
            ip("address add 10.77.0.1/24 dev switch");
            ip("link set switch up");
            Self { computer: namespace() }
        })
    }

    /// Plugs in a machine at 10.77.0.`number`.
    pub fn join(&self, number: u8) -> Station {
        let computer = gettid().as_raw_nonzero();
        let plug_in = || {
            assert!(super::unshare(), "a second namespace");
            ip(&format!("link add name wlan0 type veth peer name port{number} netns {computer}"));
            ip(&format!("address add 10.77.0.{number}/24 dev wlan0"));
            ip("link set wlan0 up");
            Station { namespace: namespace() }
        };
        let station = std::thread::scope(|scope| scope.spawn(plug_in).join().expect("a station"));
        within(&self.computer, || ip(&format!("link set port{number} master switch up")));
        station
    }
}

impl Station {
    /// Does the work on this machine. What it starts stays there.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        within(&self.namespace, work)
    }

    /// Takes a new address, as after DHCP.
    pub fn move_to(&self, number: u8) {
        self.run(|| {
            ip("-4 address flush dev wlan0");
            ip(&format!("address add 10.77.0.{number}/24 dev wlan0"));
        });
    }

    /// Turns Wi-Fi on or off, which the machine notices.
    pub fn set_link(&self, up: bool) {
        self.run(|| ip(if up { "link set wlan0 up" } else { "link set wlan0 down" }));
    }

    /// Loses every packet to the machine, which neither end is told.
    pub fn set_deaf(&self, deaf: bool) {
        let rules = match deaf {
            true => {
                "add table ip cut; add chain ip cut in { type filter hook input priority 0; }; \
                 add rule ip cut in iifname wlan0 drop"
            }
            false => "delete table ip cut",
        };
        self.run(|| run("nft", rules));
    }
}

fn within<T>(other: &File, work: impl FnOnce() -> T) -> T {
    let enter = |it: &File| move_into_link_name_space(it.as_fd(), None).expect("the namespace");
    let own = namespace();
    enter(other);
    let result = work();
    enter(&own);
    result
}

fn namespace() -> File {
    File::open("/proc/thread-self/ns/net").expect("procfs")
}

fn ip(arguments: &str) {
    run("ip", arguments);
}

fn run(program: &str, arguments: &str) {
    let output = Command::new(program).args(arguments.split_whitespace()).output();
    let output = output.unwrap_or_else(|error| panic!("{program}: {error}; run .ci/setup"));
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
}
