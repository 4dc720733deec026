//! What a call says that it will do, before it may do any of it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::command::Step;

#[derive(Clone, Debug)]
pub(crate) struct Intent {
    /// One line for the prompt and the audit log. No secret belongs here.
    pub(crate) summary: String,
    /// The rest of what the owner needs in order to decide, such as a diff. Never stored.
    pub(crate) detail: String,
    pub(crate) effects: Vec<Effect>,
}

impl Intent {
    pub(crate) fn new(summary: impl Into<String>, effects: impl Into<Vec<Effect>>) -> Self {
        Self { summary: summary.into(), detail: String::new(), effects: effects.into() }
    }

    pub(crate) fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Uses what a switch guards, with nothing finer to judge.
    Use(Switch),
    /// Reads, writes or deletes at a place.
    Path(Switch, Place),
    /// A place that a command names. Only read-only mode and path rules have a say in it.
    Reach(Switch, Place),
    /// One part of a command line.
    Command(Step),
    /// Sees the screen, and gives it input if `touches`.
    Screen { touches: bool, consent: Consent },
}

impl Effect {
    pub(crate) fn switch(&self) -> Switch {
        match self {
            Self::Use(switch) | Self::Path(switch, _) | Self::Reach(switch, _) => *switch,
            Self::Command(_) => Switch::ShellExec,
            Self::Screen { .. } => Switch::UiControl,
        }
    }

    /// Whether the effect could be turned against a prompt on the phone's screen.
    pub(crate) fn can_press_buttons(&self) -> bool {
        matches!(self, Self::Screen { touches: true, .. } | Self::Command(_))
    }

    pub(super) fn changes_files(&self) -> bool {
        match self {
            Self::Command(step) => step.part.file().is_some_and(|(_, writes)| writes),
            _ => matches!(self.switch(), Switch::FsWrite | Switch::FsDelete),
        }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Use(switch) => write!(f, "use {switch}"),
            Self::Path(switch, place) | Self::Reach(switch, place) => {
                write!(f, "{switch} at {}", place.path.display())
            }
            Self::Command(step) => step.fmt(f),
            Self::Screen { touches: true, .. } => write!(f, "touch the screen"),
            Self::Screen { .. } => write!(f, "see the screen"),
        }
    }
}

/// A path with every symlink and alias resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) path: PathBuf,
    pub(crate) is_folder: bool,
    /// True on shared storage, where `DCIM` and `dcim` are one folder.
    pub(crate) ignores_case: bool,
}

/// Whether the owner has agreed to this use of the screen. It is asked once for a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Consent {
    /// By approving the pairing, or the task.
    Given,
    Missing,
    /// The owner stopped this client's last task, so its next one asks whatever the policy allows.
    Withdrawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Switch {
    #[serde(rename = "fs.read")]
    FsRead,
    #[serde(rename = "fs.write")]
    FsWrite,
    #[serde(rename = "fs.delete")]
    FsDelete,
    #[serde(rename = "shell.exec")]
    ShellExec,
    #[serde(rename = "tools.manage")]
    ToolsManage,
    #[serde(rename = "ui.control")]
    UiControl,
    #[serde(rename = "browser.control")]
    BrowserControl,
    #[serde(rename = "system.info")]
    SystemInfo,
    #[serde(rename = "memory")]
    Memory,
}

impl Switch {
    pub(crate) const ALL: [Self; 9] = [
        Self::FsRead,
        Self::FsWrite,
        Self::FsDelete,
        Self::ShellExec,
        Self::ToolsManage,
        Self::UiControl,
        Self::BrowserControl,
        Self::SystemInfo,
        Self::Memory,
    ];

    pub(crate) fn guards_files(self) -> bool {
        matches!(self, Self::FsRead | Self::FsWrite | Self::FsDelete)
    }
}

impl FromStr for Switch {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = Self::ALL.map(|switch| switch.to_string());
        let index = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
        index.map(|index| Self::ALL[index]).ok_or_else(|| format!("use {}", names.join(", ")))
    }
}

impl fmt::Display for Switch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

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
}

impl fmt::Display for RunAs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
