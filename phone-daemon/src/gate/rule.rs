//! A rule: what one client, or every client, may do with one subject.

use std::fmt;
use std::path::{Path, PathBuf};

use huahua_protocol::{Text, say, secret};
use serde::{Deserialize, Serialize};

use super::{Feature, RunAs, SiteAction, Switch, masked};
use crate::text::{from_root, shortened, visible};

/// In a rule, stands for every app or every site.
pub(crate) const ANY: &str = "*";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) id: String,
    #[serde(flatten)]
    pub(crate) subject: Subject,
    pub(crate) action: Action,
    /// Unset for a rule that covers every client.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) client_id: Option<String>,
    /// That client's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) client: Option<String>,
    #[serde(default)]
    pub(crate) origin: Origin,
    /// A path as the owner wrote it, where a symlink or an alias led elsewhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) written_as: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) note: String,
}

/// Ordered from the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

impl Action {
    pub(crate) fn title(self) -> Text {
        match self {
            Self::Allow => say!("allow", "允许"),
            Self::Ask => say!("ask", "询问"),
            Self::Deny => say!("deny", "拒绝"),
        }
    }
}

/// How a rule came to be. One that the owner did not write can allow only what would have asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    #[default]
    Owner,
    Answer,
    Pairing,
}

/// What a rule is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Subject {
    /// A resolved path and all below it, for one file switch or for all three.
    Path {
        path: PathBuf,
        switch: Option<Switch>,
    },
    /// Commands that run as one identity, or as any.
    Command {
        command: String,
        #[serde(rename = "match")]
        kind: Match,
        identity: Option<RunAs>,
        /// The working folder that a remembered answer is limited to, since relative paths in the
        /// command would name other files elsewhere.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cwd: Option<PathBuf>,
    },
    Screen,
    App {
        package: String,
    },
    /// Sending, posting and calling in one app.
    Send {
        package: String,
    },
    /// A host. Without `only`, its subdomains too: a rule that allows then covers browsing alone,
    /// and any other covers scripts and cookies as well.
    Site {
        host: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        only: Option<SiteAction>,
    },
    Feature {
        feature: Feature,
    },
}

/// How a rule's text is compared with a part of a command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Match {
    /// The part starts with these words.
    #[default]
    Prefix,
    /// The part, or the whole line, is exactly this.
    Exact,
    /// The part holds this text, in any letter case.
    Contains,
    /// The part matches this regular expression, in any letter case.
    Regex,
}

impl Rule {
    /// The owner's own rule, for every client.
    pub(crate) fn new(subject: Subject, action: Action) -> Self {
        Self {
            id: secret::id(),
            subject,
            action,
            client_id: None,
            client: None,
            origin: Origin::Owner,
            written_as: None,
            note: String::new(),
        }
    }

    pub(crate) fn for_client(self, id: &str, name: &str) -> Self {
        Self { client_id: Some(id.into()), client: Some(name.into()), ..self }
    }

    /// Lets a computer that the owner has just paired use the screen.
    pub(crate) fn of_pairing(id: &str, name: &str) -> Self {
        Self { origin: Origin::Pairing, ..Self::new(Subject::Screen, Action::Allow) }
            .for_client(id, name)
    }

    pub(crate) fn applies_to(&self, client_id: &str) -> bool {
        self.client_id.as_deref().is_none_or(|id| id == client_id)
    }

    /// Whether it is a remembered yes, which can only replace a prompt.
    pub(super) fn is_approval(&self) -> bool {
        self.origin != Origin::Owner && self.action == Action::Allow
    }

    /// Its subject and its client, for the owner. Paths are written from `root`.
    pub(crate) fn text(&self, root: Option<&Path>) -> Text {
        let subject = match (&self.subject, self.origin) {
            (Subject::Path { path, switch: Some(Switch::FsDelete) }, Origin::Answer) => {
                let path = from_root(path, root);
                say!("move files in {path} to the trash", "把 {path} 中的文件移到回收站")
            }
            (subject, _) => subject.text(root),
        };
        match &self.client {
            Some(client) => say!("{client}: {subject}", "{client}：{subject}", subject = subject),
            None => subject,
        }
    }

    /// For the journal and for agents: a remembered line may be long, and may hold a secret.
    pub(crate) fn brief_text(&self, root: Option<&Path>) -> Text {
        let text = self.text(root);
        match self.subject {
            Subject::Command { .. } => {
                let [en, zh] = [text.en, text.zh].map(|text| shortened(&masked(&text), 300));
                Text { en, zh }
            }
            _ => text,
        }
    }
}

impl Subject {
    /// Whether both name the same thing, whichever use of it each covers.
    pub(super) fn has_target_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Path { path: ours, switch }, Self::Path { path: theirs, switch: other }) => {
                ours == theirs && (switch.is_none() || switch == other)
            }
            (Self::Command { command: ours, .. }, Self::Command { command: theirs, .. })
            | (Self::Site { host: ours, .. }, Self::Site { host: theirs, .. }) => ours == theirs,
            _ => self == other,
        }
    }

    fn text(&self, root: Option<&Path>) -> Text {
        match self {
            Self::Path { path, switch } => {
                let path = from_root(path, root);
                match switch {
                    Some(Switch::FsRead) => say!("read files in {path}", "读取 {path} 中的文件"),
                    Some(Switch::FsWrite) => say!("write files in {path}", "写入 {path} 中的文件"),
                    Some(_) => say!("delete files in {path}", "删除 {path} 中的文件"),
                    None => say!("files in {path}", "{path} 中的文件"),
                }
            }
            Self::Command { command, kind, identity, cwd } => {
                let command = visible(command);
                let which = match kind {
                    Match::Prefix => {
                        say!("commands that start with `{command}`", "以 `{command}` 开头的命令")
                    }
                    Match::Exact => say!("exactly `{command}`", "命令 `{command}`"),
                    Match::Contains => {
                        say!("commands that contain `{command}`", "包含 `{command}` 的命令")
                    }
                    Match::Regex => {
                        say!("commands that match `{command}`", "匹配 `{command}` 的命令")
                    }
                };
                let who = identity.map_or_else(|| say!("any identity", "任何"), RunAs::title);
                let place = cwd.as_ref().map(|cwd| from_root(cwd, root));
                let place =
                    place.map(|cwd| say!(", in {cwd}", "，在 {cwd} 中")).unwrap_or_default();
                say!(
                    "{which} as {who}{place}",
                    "{which}（身份：{who}{place}）",
                    which = which,
                    who = who,
                    place = place
                )
            }
            Self::Screen => say!("see and control the screen", "查看并操作屏幕"),
            Self::App { package } if package == ANY => say!("every app", "所有应用"),
            Self::App { package } => say!("use the app {package}", "使用应用 {package}"),
            Self::Send { package } => {
                say!("send, post or call in {package}", "在 {package} 中发送、发布或拨号")
            }
            Self::Site { host, only: Some(action) } => action.on(host),
            Self::Site { host, .. } if host == ANY => say!("every site", "所有网站"),
            Self::Site { host, .. } => say!("the site {host}", "网站 {host}"),
            Self::Feature { feature } => feature.title(),
        }
    }
}
