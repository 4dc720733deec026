//! Path and command rules.

use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{Path, State};
use huahua_protocol::Failure;
use serde::{Deserialize, Serialize};

use crate::daemon::Daemon;
use crate::gate::command::{self, Pattern};
use crate::gate::policy::{Action, Policy};
use crate::gate::rule::{Match, Rule, Subject};
use crate::gate::{RunAs, Switch};
use crate::http::respond::{Answer, Json};
use crate::store::audit;
use crate::text::shortened;

const MAX_NOTE_CHARS: usize = 500;

#[derive(Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(group(clap::ArgGroup::new("subject").required(true).args(["path", "command"])))]
pub(crate) struct RuleOrder {
    /// A file, or a folder with all below it. A relative path starts at the first root
    #[arg(long)]
    path: Option<String>,
    /// A command, such as "pm list packages"
    #[arg(long)]
    command: Option<String>,
    #[arg(long, ignore_case = true)]
    action: Action,
    /// For a path: only fs.read, fs.write or fs.delete [default: all three]
    #[arg(long, conflicts_with = "command")]
    switch: Option<Switch>,
    /// For a command: how it is compared [default: prefix]
    #[arg(long = "match", value_name = "KIND", conflicts_with = "path")]
    #[serde(rename = "match")]
    kind: Option<Match>,
    /// For a command: as whom [default: the daemon's own to allow, any to ask or deny]
    #[arg(long, conflicts_with = "path")]
    identity: Option<Covers>,
    /// A reminder of why the rule is there
    #[arg(long)]
    note: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
enum Covers {
    Root,
    Shizuku,
    App,
    Any,
}

pub(super) async fn add(
    State(daemon): State<Arc<Daemon>>,
    Json(order): Json<RuleOrder>,
) -> Answer<Json<Rule>> {
    let added = crate::platform::blocking(move || {
        let rule = order.into_rule(&daemon)?;
        daemon.store.update(|policy: &mut Policy| policy.add_rule(rule.clone()))?;
        note(&daemon, "add_rule", &rule);
        Ok(rule)
    });
    Ok(Json(added.await?))
}

pub(super) async fn remove(
    State(daemon): State<Arc<Daemon>>,
    Path(id): Path<String>,
) -> Answer<Json<Rule>> {
    let rule = daemon.store.update(|policy: &mut Policy| policy.remove_rule(&id))?;
    note(&daemon, "remove_rule", &rule);
    Ok(Json(rule))
}

fn note(daemon: &Daemon, event: &str, rule: &Rule) {
    audit::owner_did(&daemon.store, event, format!("{} {}", rule.action, rule.subject.briefly()));
}

impl RuleOrder {
    fn into_rule(self, daemon: &Daemon) -> Result<Rule, Failure> {
        let mut rule = match (&self.path, &self.command) {
            (Some(path), None) => self.for_path(daemon, path)?,
            (None, Some(command)) => self.for_command(command)?,
            _ => return Err(Failure::invalid("Give a rule either a path or a command.")),
        };
        rule.note = shortened(&self.note.unwrap_or_default(), MAX_NOTE_CHARS);
        Ok(rule)
    }

    fn for_path(&self, daemon: &Daemon, written: &str) -> Result<Rule, Failure> {
        if self.switch.is_some_and(|switch| !switch.guards_files()) {
            return Err(Failure::invalid("A path rule is for fs.read, fs.write or fs.delete."));
        }
        if written.trim().is_empty() {
            return Err(Failure::invalid("The path is empty. Name a file or a folder."));
        }
        let path = daemon.files.resolve_for_rule(written)?;
        let written_as = Some(PathBuf::from(written)).filter(|it| it.is_absolute() && *it != path);
        Ok(Rule {
            written_as,
            ..Rule::new(Subject::Path { path, switch: self.switch }, self.action)
        })
    }

    fn for_command(&self, command: &str) -> Result<Rule, Failure> {
        let identity = match self.identity {
            Some(Covers::Root) => Some(RunAs::Root),
            Some(Covers::Shizuku) => Some(RunAs::Shizuku),
            Some(Covers::App) => Some(RunAs::App),
            Some(Covers::Any) => None,
            None => (self.action == Action::Allow).then(RunAs::own),
        };
        let kind = self.kind.unwrap_or_default();
        let command = command::trimmed(command).to_owned();
        Pattern::new(&command, kind, identity).map_err(Failure::invalid)?;
        Ok(Rule::new(Subject::Command { command, kind, identity }, self.action))
    }
}
