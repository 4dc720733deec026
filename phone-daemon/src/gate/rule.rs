//! A rule: an action for one folder, one command or one client's use of the screen.

use std::fmt;
use std::path::PathBuf;

use huahua_protocol::secret;
use serde::{Deserialize, Serialize};

use super::policy::Action;
use super::{RunAs, Switch, masked};
use crate::text::shortened;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) subject: Subject,
    pub(crate) action: Action,
    /// A path as the owner wrote it, where a symlink or an alias led elsewhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) written_as: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) note: String,
}

impl Rule {
    pub(crate) fn new(subject: Subject, action: Action) -> Self {
        Self { id: secret::id(), subject, action, written_as: None, note: String::new() }
    }
}

/// What a rule is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Subject {
    /// A resolved path and all below it, for one file switch or for all three.
    Path { path: PathBuf, switch: Option<Switch> },
    /// Commands that run as one identity, or as any.
    Command {
        command: String,
        #[serde(rename = "match")]
        kind: Match,
        identity: Option<RunAs>,
    },
    /// One client's use of the screen.
    Screen { client_id: String, client: String },
}

/// How a rule's text is compared with a part of a command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Match {
    /// The part starts with these words
    #[default]
    Prefix,
    /// The part, or the whole line, is exactly this
    Exact,
    /// The part holds this text, in any letter case
    Contains,
    /// The part matches this regular expression, in any letter case
    Regex,
}

impl Subject {
    /// For the audit log and for agents: a remembered line may be long, and may hold a secret.
    pub(crate) fn briefly(&self) -> String {
        match self {
            Self::Command { .. } => shortened(&masked(&self.to_string()), 300),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path { path, switch: None } => write!(f, "files in {}", path.display()),
            Self::Path { path, switch: Some(switch) } => {
                write!(f, "{switch} in {}", path.display())
            }
            Self::Command { command, kind, identity } => {
                let which = match kind {
                    Match::Prefix => "commands that start with",
                    Match::Exact => "exactly",
                    Match::Contains => "commands that contain",
                    Match::Regex => "commands that match",
                };
                let who = identity.map_or("any identity".into(), |it| it.to_string());
                write!(f, "{which} `{command}` as {who}")
            }
            Self::Screen { client, .. } => write!(f, "screen control by {client}"),
        }
    }
}
