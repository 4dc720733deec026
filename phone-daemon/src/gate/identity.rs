//! As whom a command runs.

use std::fmt;

use huahua_protocol::tools::shell::Backend;
use huahua_protocol::{Text, say};
use serde::{Deserialize, Serialize};

/// Whose powers a command has. Ordered from the least to the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RunAs {
    /// The app's user on a phone, and any ordinary user elsewhere.
    App,
    /// Android's `shell` user, which Shizuku and `adb shell` give.
    Shizuku,
    Root,
}

impl RunAs {
    pub(crate) const SHELL_UID: u32 = 2000;

    /// The identity of this process.
    pub(crate) fn own() -> Self {
        match rustix::process::geteuid().as_raw() {
            0 => Self::Root,
            Self::SHELL_UID => Self::Shizuku,
            _ => Self::App,
        }
    }

    pub(crate) fn title(self) -> Text {
        match self {
            Self::App => say!("app", "应用自身"),
            Self::Shizuku => say!("shizuku", "Shizuku"),
            Self::Root => say!("root", "Root"),
        }
    }
}

impl From<Backend> for RunAs {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Auto => Self::own(),
            Backend::Root => Self::Root,
            Backend::Shizuku => Self::Shizuku,
            Backend::App => Self::App,
        }
    }
}

impl fmt::Display for RunAs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
