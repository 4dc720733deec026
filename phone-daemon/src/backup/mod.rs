//! Backups: a zip of JSON parts, ours or MCPBox's. A restore is one transaction.

mod archive;
pub(crate) mod mcpbox;
mod pack_ids;
mod policy;
mod report;
mod seal;
mod secrets;
mod settings;

use std::fmt::Display;

use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, Text, say};
use rusqlite::Transaction;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::changes::Topic;
use crate::daemon::Daemon;
use crate::gate::policy::Policy;
use crate::memory;
use crate::memory::file::Graph;
use crate::shell::custom::CustomTools;
use crate::stats::Totals;
use crate::store::Staged;
pub(crate) use archive::{BackupFile, MAX_BYTES, Part};
pub(crate) use report::RestoreReport;
pub(crate) use seal::PASSPHRASE_NEEDED;
use seal::Sealed;
use secrets::Secrets;

const VERSION: u64 = 1;
/// The version of a `secrets.json` that is encrypted. In version 1 it is plain.
const SEALED_VERSION: u64 = 2;

/// How to restore a file.
pub(crate) struct RestoreOptions<'a> {
    pub(crate) parts: &'a [Part],
    pub(crate) mode: Mode,
    /// Empty if none was given.
    pub(crate) passphrase: &'a str,
    /// Only reports what would happen.
    pub(crate) dry_run: bool,
}

/// `passphrase` seals the secrets, if they are among the parts.
pub(crate) fn export(
    daemon: &Daemon,
    parts: &[Part],
    passphrase: &str,
) -> Result<Vec<u8>, Failure> {
    let store = &daemon.store;
    let mut archive = BackupFile::default();
    for &part in parts {
        let text = match part {
            Part::Memory => serde_json::to_string(&store.read(Graph::export_with_authors)?)
                .map_err(Failure::internal)?,
            Part::Settings => with_header(part, VERSION, settings::export(store)?),
            Part::CustomTools => format!("{:#}", store.setting::<CustomTools>()?.export()),
            Part::Stats => with_header(part, VERSION, json!(daemon.stats.totals()?)),
            Part::Secrets => {
                let secrets = json!(Secrets::export(store)?).to_string();
                with_header(part, SEALED_VERSION, json!(Sealed::of(secrets.into(), passphrase)?))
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
    options: &RestoreOptions,
) -> Result<RestoreReport<Text>, Failure> {
    let BackupFile { parts: found, ignored } = BackupFile::read(file)?;
    let mut restore = Restore {
        daemon,
        mode: options.mode,
        staged: Staged::default(),
        graph: None,
        policy: None,
        tools: None,
        secrets: options.parts.contains(&Part::Secrets).then(Secrets::default),
        report: RestoreReport { left_out: ignored, ..RestoreReport::default() },
    };
    daemon.stats.save();
    for (part, text) in found {
        if !options.parts.contains(&part) {
            let line = say!("{part}: it was not chosen", "{part}：没有勾选", part = part.title());
            restore.report.left_out.push(line);
            continue;
        }
        restore.prepare(part, &text, options.passphrase).map_err(|failure| {
            let file = part.file();
            let detail = say!("In {file}: {why}", "{file}：{why}", why = failure.text());
            Failure::new(failure.code, detail)
        })?;
        restore.report.restored.push(part.title());
    }
    restore.finish(options.dry_run)
}

struct Restore<'a> {
    daemon: &'a Daemon,
    mode: Mode,
    staged: Staged,
    graph: Option<Graph>,
    /// As the backup has it.
    policy: Option<Policy>,
    /// As they will be.
    tools: Option<CustomTools>,
    /// Unset unless the owner asked for secrets.
    secrets: Option<Secrets>,
    report: RestoreReport<Text>,
}

impl Restore<'_> {
    fn prepare(&mut self, part: Part, text: &str, passphrase: &str) -> Result<(), Failure> {
        match part {
            Part::Memory => self.graph = Some(Graph::parse(text)?),
            Part::Settings => match own_values(text, part)? {
                Some(values) => settings::restore(self, values)?,
                None => mcpbox::restore_settings(self, &parse(text)?)?,
            },
            Part::CustomTools => self.stage_tools(&parse(text)?)?,
            Part::Stats => {
                let now = self.daemon.store.setting::<Totals>()?;
                let mut totals = Totals::clone(&now);
                totals
                    .merge(own_values(text, part)?.map_or_else(|| mcpbox::read_totals(text), Ok)?);
                self.staged.put(&totals)?;
                self.report.changed.extend((json!(totals) != json!(now)).then(|| {
                    say!("Statistics: the larger of each figure", "统计：每项数字取较大值")
                }));
            }
            Part::Secrets => self.secrets = Some(read_secrets(text, passphrase)?.checked()?),
        }
        Ok(())
    }

    fn stage_tools(&mut self, export: &Value) -> Result<(), Failure> {
        let now = self.daemon.store.setting::<CustomTools>()?;
        let mut tools = CustomTools::clone(&now);
        let imported = tools.import(export, self.mode == Mode::Replace)?;
        if self.mode == Mode::Merge {
            for tool in &mut tools.tools {
                tool.enabled &= now.find(&tool.name).map_or(true, |here| here.enabled);
            }
        }
        let title = |name: &String| say!("The custom tool {name}", "自定义工具 {name}");
        let differs = |name: &&String| now.find(name).ok() != tools.find(name).ok();
        self.report.added.extend(imported.added.iter().map(title));
        self.report.changed.extend(imported.updated.iter().filter(differs).map(title));
        self.report.removed.extend(imported.removed.iter().map(title));
        self.report.left_out.extend(imported.reasons);
        self.staged.put(self.tools.insert(tools))
    }

    fn finish(mut self, dry_run: bool) -> Result<RestoreReport<Text>, Failure> {
        let secrets = self.secrets.take().unwrap_or_default();
        let clients = secrets.plan(&self.daemon.store, self.mode, &mut self.report)?;
        self.stage_policy(&clients)?;
        let Self { daemon, mode, staged, graph, mut report, .. } = self;
        let mut import_graph = |db: &Transaction| match &graph {
            Some(graph) => import_memory(db, graph, mode, &mut report),
            None => Ok(()),
        };
        if dry_run {
            // Only the import itself can tell what it would add, so it is run and rolled back.
            daemon.store.write_quickly(|db| {
                db.execute_batch("SAVEPOINT preview")?;
                import_graph(db)?;
                db.execute_batch("ROLLBACK TO preview; RELEASE preview")
            })?;
            return Ok(report);
        }
        daemon.store.write_with(&staged, |db| import_graph(db).and_then(|()| clients.write(db)))?;
        daemon.clients.reload()?;
        for topic in [Topic::TOOLS, memory::CHANGED] {
            daemon.store.changes.announce(topic);
        }
        Ok(report)
    }
}

fn import_memory(
    db: &Transaction,
    graph: &Graph,
    mode: Mode,
    report: &mut RestoreReport<Text>,
) -> rusqlite::Result<()> {
    let (_, present) = memory::read::page(db, (None, None), 0, 0)?;
    if mode == Mode::Replace && present > 0 {
        report.removed.push(say!(
            "Memory: all that is here now ({present} entities)",
            "记忆库：现有的全部内容（{present} 个实体）"
        ));
    }
    let done = graph.import(memory::GraphEditor { db, author: "", entry: None }, mode, || false)?;
    let (created, extended, relations) =
        (done.entities_created, done.entities_extended, done.relations_created);
    if created + extended + relations > 0 {
        report.added.push(say!(
            "Memory: {created} entities added, {extended} extended; {relations} relations added",
            "记忆库：新增 {created} 个实体，补充 {extended} 个实体，新增 {relations} 条关系"
        ));
    }
    Ok(())
}

fn read_secrets(text: &str, passphrase: &str) -> Result<Secrets, Failure> {
    let mut part = parse(text)?;
    if part["version"] == SEALED_VERSION {
        let sealed: Sealed = serde_json::from_value(part["values"].take()).map_err(malformed)?;
        return serde_json::from_slice(&sealed.open(passphrase)?).map_err(malformed);
    }
    let secrets = own_values(text, Part::Secrets)?.map(Secrets::with_renamed_packs);
    secrets.ok_or_else(|| cannot_restore(say!("it is of another kind", "文件类型不对")))
}

fn with_header(part: Part, version: u64, values: Value) -> String {
    format!("{:#}", json!({ "_type": part.type_name(), "version": version, "values": values }))
}

/// The values of a part that is ours; `None` for one that is not.
fn own_values<T: DeserializeOwned>(text: &str, kind: Part) -> Result<Option<T>, Failure> {
    let mut part = parse(text)?;
    if part["_type"] != kind.type_name() {
        return Ok(None);
    }
    if part["version"] != VERSION {
        return Err(cannot_restore(say!(
            "a newer HuAHua wrote it, so update this one",
            "它由更新版本的 HuAHua 生成，请先升级"
        )));
    }
    serde_json::from_value(part["values"].take()).map(Some).map_err(malformed)
}

fn parse(text: &str) -> Result<Value, Failure> {
    text.parse().map_err(malformed)
}

/// A library's error is in English, so the Chinese text leaves it out.
fn malformed(error: impl Display) -> Failure {
    cannot_restore(say!("{error}", "内容已损坏或格式不对"))
}

fn cannot_restore(cause: Text) -> Failure {
    Failure::invalid(say!(
        "This cannot be restored: {cause}. Nothing was changed.",
        "无法恢复：{cause}。没有做任何改动。",
        cause = cause
    ))
}
