//! Backups: a zip of JSON parts, ours or MCPBox's. A restore is one transaction.

mod archive;
mod mcpbox;
mod secrets;
mod settings;

use huahua_protocol::Failure;
use huahua_protocol::tools::memory::Mode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::changes::Topic;
use crate::daemon::Daemon;
use crate::memory;
use crate::memory::file::Graph;
use crate::shell::custom::CustomTools;
use crate::stats::Totals;
use crate::store::Staged;
pub(crate) use archive::{Archive, MAX_BYTES, Part};
use secrets::Secrets;

/// What a restore did, and what it could not carry over.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Report {
    pub(crate) restored: Vec<String>,
    pub(crate) left_out: Vec<String>,
}

pub(crate) fn export(daemon: &Daemon, parts: &[Part]) -> Result<Vec<u8>, Failure> {
    let store = &daemon.store;
    let mut archive = Archive::default();
    for &part in parts {
        let text = match part {
            Part::Memory => serde_json::to_string(&store.read(Graph::export_with_authors)?)
                .map_err(Failure::internal)?,
            Part::Settings => format!("{:#}", stamped("settings", settings::export(store)?)),
            Part::CustomTools => format!("{:#}", store.setting::<CustomTools>()?.export()),
            Part::Stats => format!("{:#}", stamped("stats", json!(daemon.stats.totals()?))),
            Part::Secrets => {
                format!("{:#}", stamped("secrets", json!(store.read(Secrets::export)?)))
            }
        };
        archive.parts.insert(part, text);
    }
    archive.to_zip().map_err(Failure::internal)
}

/// Everything is read and checked before the one write.
pub(crate) fn restore(
    daemon: &Daemon,
    file: &[u8],
    parts: &[Part],
    mode: Mode,
) -> Result<Report, Failure> {
    let Archive { parts: found, ignored } = Archive::read(file)?;
    let mut restore = Restore {
        daemon,
        mode,
        staged: Staged::default(),
        graph: None,
        secrets: parts.contains(&Part::Secrets).then(Secrets::default),
        report: Report { left_out: ignored, ..Report::default() },
    };
    daemon.stats.save();
    for (part, text) in found {
        if parts.contains(&part) {
            let blame = |failure: Failure| {
                Failure::new(failure.code, format!("In {}: {}", part.file(), failure.detail))
            };
            restore.prepare(part, &text).map_err(blame)?;
        } else {
            restore.report.left_out.push(format!("{}: it was not chosen", part.file()));
        }
    }
    restore.commit()
}

struct Restore<'a> {
    daemon: &'a Daemon,
    mode: Mode,
    staged: Staged,
    graph: Option<Graph>,
    /// Unset unless the owner asked for secrets.
    secrets: Option<Secrets>,
    report: Report,
}

impl Restore<'_> {
    fn prepare(&mut self, part: Part, text: &str) -> Result<(), Failure> {
        let store = &self.daemon.store;
        match part {
            Part::Memory => self.graph = Some(Graph::parse(text)?),
            Part::Settings => {
                match own(text, "settings")? {
                    Some(values) => settings::restore(self, &values)?,
                    None => mcpbox::restore_settings(self, &parse(text)?)?,
                }
                self.report.restored.push("Settings.".into());
            }
            Part::CustomTools => {
                let mut tools = CustomTools::clone(&*store.setting()?);
                let imported = tools.import(&parse(text)?, self.mode == Mode::Replace)?;
                self.staged.put(&tools)?;
                self.report.restored.push(imported.to_string());
                self.report
                    .left_out
                    .extend(imported.skipped.iter().map(|why| format!("the custom tool {why}")));
            }
            Part::Stats => {
                let mut totals = Totals::clone(&*store.setting()?);
                totals.merge(own(text, "stats")?.map_or_else(|| Totals::from_mcpbox(text), Ok)?);
                self.staged.put(&totals)?;
                self.report.restored.push("Statistics, by the larger of each figure.".into());
            }
            Part::Secrets => {
                let secrets: Secrets =
                    own(text, "secrets")?.ok_or_else(|| unfit("it is of another kind"))?;
                self.secrets = Some(secrets.checked()?);
            }
        }
        Ok(())
    }

    fn commit(self) -> Result<Report, Failure> {
        let Self { daemon, mode, staged, graph, secrets, mut report } = self;
        daemon.store.write_with(&staged, |db| {
            if let Some(graph) = graph {
                let done =
                    graph.import(memory::Editor { db, author: "", entry: None }, mode, || false)?;
                report.restored.push(format!(
                    "Memory: {} entities added, {} extended; {} relations added.",
                    done.entities_created, done.entities_extended, done.relations_created
                ));
            }
            secrets.map_or(Ok(()), |secrets| secrets.import(db, mode, &mut report))
        })?;
        daemon.clients.reload()?;
        for topic in [Topic::TOOLS, memory::CHANGED] {
            daemon.store.changes.announce(topic);
        }
        Ok(report)
    }
}

const VERSION: u64 = 1;

fn stamped(kind: &str, values: Value) -> Value {
    json!({ "_type": format!("huahua.{kind}"), "version": VERSION, "values": values })
}

/// The values of a part that is ours; `None` for one that is not.
fn own<T: serde::de::DeserializeOwned>(text: &str, kind: &str) -> Result<Option<T>, Failure> {
    let mut part = parse(text)?;
    if part["_type"] != format!("huahua.{kind}") {
        return Ok(None);
    }
    if part["version"] != VERSION {
        return Err(unfit("a newer HuAHua wrote it, so update this one"));
    }
    serde_json::from_value(part["values"].take()).map(Some).map_err(unfit)
}

fn parse(text: &str) -> Result<Value, Failure> {
    text.parse().map_err(unfit)
}

fn unfit(cause: impl std::fmt::Display) -> Failure {
    Failure::invalid(format!("This cannot be restored: {cause}. Nothing was changed."))
}
