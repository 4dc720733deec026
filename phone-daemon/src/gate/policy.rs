//! The owner's standing choices.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use huahua_protocol::secret;
use serde::{Deserialize, Serialize};

use super::Switch;
use crate::store::Setting;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Policy {
    /// A preset stands in for every switch, and leaves the custom values under it as they are.
    pub(crate) preset: Option<Action>,
    pub(crate) switches: BTreeMap<Switch, Action>,
    /// Tools that do not follow their switch.
    pub(crate) tools: BTreeMap<String, Action>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) read_only: bool,
    /// How long a prompt stays up; 0 for no limit.
    pub(crate) approval_timeout_ms: u64,
    /// How long a call waits before it returns `APPROVAL_PENDING`. Clients give up near 60 s.
    pub(crate) pending_after_ms: u64,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            preset: None,
            switches: BTreeMap::new(),
            tools: BTreeMap::new(),
            rules: Vec::new(),
            read_only: false,
            approval_timeout_ms: 120_000,
            pending_after_ms: 45_000,
        }
    }
}

impl Setting for Policy {
    const KEY: &'static str = "policy";
}

impl Policy {
    pub(crate) fn switch(&self, switch: Switch) -> Action {
        self.preset.or(self.switches.get(&switch).copied()).unwrap_or(match switch {
            Switch::FsRead | Switch::SystemInfo | Switch::Memory => Action::Allow,
            _ => Action::Ask,
        })
    }

    pub(crate) fn approval_timeout(&self) -> Option<Duration> {
        (self.approval_timeout_ms > 0).then(|| Duration::from_millis(self.approval_timeout_ms))
    }

    /// Stores an answer of "always". It replaces an older rule on the same subject.
    pub(super) fn remember(&mut self, habit: &Habit, action: Action) {
        match habit {
            Habit::Tool(name) => {
                self.tools.insert(name.clone(), action);
            }
            Habit::Rule(subject) => {
                self.rules.retain(|rule| rule.subject != *subject);
                self.rules.push(Rule { id: secret::id(), subject: subject.clone(), action });
            }
        }
    }
}

/// Ordered from the most lenient to the strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Allow,
    Ask,
    Deny,
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) subject: Subject,
    pub(crate) action: Action,
}

/// What a rule is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Subject {
    /// A resolved path and all below it, for one file switch or for all three.
    Path { path: PathBuf, switch: Option<Switch> },
    /// One client's use of the screen.
    Screen { client_id: String, client: String },
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path { path, switch: None } => write!(f, "files in {}", path.display()),
            Self::Path { path, switch: Some(switch) } => {
                write!(f, "{switch} in {}", path.display())
            }
            Self::Screen { client, .. } => write!(f, "screen control by {client}"),
        }
    }
}

/// What an answer of "always" is remembered for: the narrowest useful thing, never a switch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Habit {
    Tool(String),
    Rule(Subject),
}

impl fmt::Display for Habit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tool(name) => write!(f, "the tool {name}"),
            Self::Rule(subject) => subject.fmt(f),
        }
    }
}
