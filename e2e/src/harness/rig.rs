//! A virtual phone with a daemon on it.

use super::{Computer, Daemon, Stdio, binary, isolate_network};
use crate::phone::{Attachment, Shell, VirtualPhone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    Bridge,
    Commands,
}

pub struct Rig {
    pub phone: VirtualPhone,
    pub daemon: Daemon,
    pub computer: Computer,
    /// The app, when the bridge is the driver.
    pub app: Option<Attachment>,
}

impl Rig {
    /// On a private network, without mDNS.
    pub fn start(driver: Driver) -> Self {
        isolate_network();
        Self::start_with(driver, &["--no-mdns"])
    }

    /// With more arguments for `serve`, on the calling thread's network. The commands are on the
    /// PATH under either driver, as they are on a phone.
    pub fn start_with(driver: Driver, arguments: &[&str]) -> Self {
        let phone = VirtualPhone::default();
        let shell =
            Shell::install(&phone, &binary("android-command")).expect("the commands are installed");
        let daemon = Daemon::start_with(arguments, Some(shell));
        let mut rig = Self { phone, daemon, computer: Computer::default(), app: None };
        if driver == Driver::Bridge {
            rig.attach();
        }
        rig
    }

    /// Attaches the app, and waits until the daemon has taken it on.
    pub fn attach(&mut self) {
        let app =
            Attachment::open(&self.phone, self.daemon.owner_port(), &self.daemon.bridge_secret);
        self.app = Some(app.expect("the app attaches"));
        super::wait_until("the bridge", || {
            self.daemon.owner(&["status"])["health"]["driver"] == "bridge"
        });
    }

    /// A host, paired for the `device` pack.
    pub fn pair(&self) -> Stdio {
        self.computer.pair(&self.daemon, &self.daemon.card(&[]))
    }
}

/// Declares tests that each run against both drivers. Each names a `fn(Driver)`.
#[macro_export]
macro_rules! on_both_drivers {
    ($($test:ident),+ $(,)?) => {
        mod bridge {
            $(#[test] fn $test() { super::$test($crate::harness::Driver::Bridge) })+
        }
        mod commands {
            $(#[test] fn $test() { super::$test($crate::harness::Driver::Commands) })+
        }
    };
}
