//! The roots, the limits on files, the trash, and undo.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::{delete, get, post};
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Failure, Language, Text, say};
use serde::{Deserialize, Serialize};

use super::language::Lang;
use crate::daemon::Daemon;
use crate::files::trash::{TrashItem, TrashReason};
use crate::files::undo::{Selection, UndoReport, Undoable};
use crate::files::{Destination, Monitor, PrivateAccess, Scope, Settings};
use crate::http::respond::{Answer, Json};
use crate::platform::blocking;
use crate::text::{from_root, shown};

const MAX_REPORTED_LINES: usize = 100;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/files", get(settings).patch(configure))
        .route("/trash", get(trash).delete(empty))
        .route("/trash/{id}", delete(purge))
        .route("/trash/{id}/restore", post(restore))
        .route("/undo", get(undoable).post(undo))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FilesOverview {
    #[serde(flatten)]
    pub(crate) settings: Settings,
    /// With those of the command line, or the default.
    pub(crate) active_roots: Vec<String>,
}

async fn settings(State(daemon): State<Arc<Daemon>>) -> Answer<Json<FilesOverview>> {
    let active_roots =
        daemon.files.roots().iter().map(|root| root.to_string_lossy().into()).collect();
    Ok(Json(FilesOverview { settings: Settings::clone(&*daemon.files.settings()?), active_roots }))
}

/// What is left out stays as it is.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FileSettingsChange {
    pub(crate) roots: Option<Vec<PathBuf>>,
    pub(crate) private_access: Option<PrivateAccess>,
    pub(crate) trash: Option<bool>,
    pub(crate) trash_quota_mb: Option<u64>,
    pub(crate) max_upload_mb: Option<u64>,
    pub(crate) upload_stall_seconds: Option<u64>,
}

impl FileSettingsChange {
    fn text(&self) -> Text {
        let roots = self.roots.as_ref().map(|roots| {
            let list = Text::list(roots.iter().map(|root| Text::verbatim(shown(root))));
            let list = if list.is_empty() { say!("none", "无") } else { list };
            say!("added folders: {list}", "添加的文件夹：{list}", list = list)
        });
        let private = self.private_access.map(|tier| match tier {
            PrivateAccess::Off => say!("private folders closed", "私有文件夹不可访问"),
            PrivateAccess::Read => say!("private folders can be read", "私有文件夹可读取"),
            PrivateAccess::Full => say!("private folders can be changed", "私有文件夹可读写"),
        });
        let trash = self.trash.map(|on| {
            if on {
                say!("trash on", "回收站开启")
            } else {
                say!("trash off", "回收站关闭")
            }
        });
        let quota = self.trash_quota_mb.map(|mb| say!("trash up to {mb} MB", "回收站容量 {mb} MB"));
        let upload = self.max_upload_mb.map(|mb| say!("uploads up to {mb} MB", "上传上限 {mb} MB"));
        let stall = self.upload_stall_seconds.map(|seconds| {
            say!("uploads may stand still for {seconds} s", "上传停滞时限 {seconds} 秒")
        });
        Text::join(
            [roots, private, trash, quota, upload, stall].into_iter().flatten(),
            &say!("; ", "；"),
        )
    }
}

async fn configure(
    State(daemon): State<Arc<Daemon>>,
    Json(change): Json<FileSettingsChange>,
) -> Answer<Json<FilesOverview>> {
    let summary = say!(
        "Changed the settings for files: {parts}",
        "修改了文件设置：{parts}",
        parts = change.text()
    );
    daemon.files.configure(|settings| {
        settings.roots = change.roots.unwrap_or_else(|| settings.roots.clone());
        settings.private_access = change.private_access.unwrap_or(settings.private_access);
        settings.trash = change.trash.unwrap_or(settings.trash);
        settings.trash_quota_mb = change.trash_quota_mb.unwrap_or(settings.trash_quota_mb);
        settings.max_upload_mb = change.max_upload_mb.unwrap_or(settings.max_upload_mb);
        settings.upload_stall_seconds =
            change.upload_stall_seconds.unwrap_or(settings.upload_stall_seconds);
    })?;
    daemon.journal.owner_did("files", summary);
    settings(State(daemon)).await
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TrashRow {
    pub(crate) id: String,
    pub(crate) path: String,
    pub(crate) is_folder: bool,
    pub(crate) bytes: u64,
    pub(crate) reason: TrashReason,
    pub(crate) at_ms: i64,
    /// Until then it does not have to make room for another.
    pub(crate) kept_until_ms: i64,
}

impl From<TrashItem> for TrashRow {
    fn from(item: TrashItem) -> Self {
        let kept_until_ms = item.kept_until_ms();
        let TrashItem { id, path, is_folder, bytes, reason, at_ms, .. } = item;
        let path = path.to_string_lossy().into();
        Self { id, path, is_folder, bytes, reason, at_ms, kept_until_ms }
    }
}

async fn trash(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Vec<TrashRow>>> {
    Ok(Json(daemon.files.trash()?.into_iter().map(Into::into).collect()))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RestoreRequest {
    pub(crate) destination: Option<String>,
    #[serde(default)]
    pub(crate) overwrite: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Restored {
    pub(crate) path: String,
}

async fn restore(
    State(daemon): State<Arc<Daemon>>,
    Path(id): Path<String>,
    Json(request): Json<RestoreRequest>,
) -> Answer<Json<Restored>> {
    let work = move || {
        let (files, item) = (&daemon.files, daemon.files.trash_item(&id)?);
        let located = files.restored_place(&item, request.destination.as_deref())?;
        let destination = Destination::new(&located, request.overwrite);
        let summary = say!("Restored {path}", "恢复了 {path}", path = located.label());
        recorded(&daemon, "restore", summary, |scope| {
            files.restore(&scope, &item, &destination, &Monitor::default())
        })?;
        Ok(Restored { path: located.path().to_string_lossy().into() })
    };
    Ok(Json(blocking(work).await?))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Purged {
    pub(crate) purged: usize,
}

async fn purge(State(daemon): State<Arc<Daemon>>, Path(id): Path<String>) -> Answer<Json<Purged>> {
    let item = daemon.files.trash_item(&id)?;
    let path = from_root(&item.path, daemon.files.first_root().as_deref());
    purge_all(daemon, say!("Deleted {path} for good", "永久删除了 {path}"), vec![item]).await
}

async fn empty(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Purged>> {
    let items = daemon.files.trash()?;
    let count = items.len();
    purge_all(daemon, say!("Emptied the trash: {count} items", "清空了回收站：{count} 项"), items)
        .await
}

async fn purge_all(
    daemon: Arc<Daemon>,
    summary: Text,
    items: Vec<TrashItem>,
) -> Answer<Json<Purged>> {
    let work = move || {
        // One item that cannot go does not keep the others.
        let results: Vec<_> = items.iter().map(|item| daemon.files.purge(item)).collect();
        daemon.journal.owner_did("purge", summary);
        results.into_iter().collect::<Result<(), _>>()?;
        Ok(Purged { purged: items.len() })
    };
    Ok(Json(blocking(work).await?))
}

async fn undoable(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Undoable>> {
    Ok(Json(daemon.files.reader().undoable()?))
}

/// With neither a task nor an entry, it is the latest change of anyone.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UndoRequest {
    pub(crate) task: Option<i64>,
    pub(crate) entry: Option<i64>,
    #[serde(default)]
    pub(crate) dry_run: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Undone {
    pub(crate) summary: String,
    pub(crate) undone: usize,
    pub(crate) left: usize,
    /// What was left comes first.
    pub(crate) lines: Vec<UndoLine>,
    /// The undo's own entry in the journal. Undoing that makes the changes again.
    pub(crate) entry: Option<i64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct UndoLine {
    pub(crate) undone: bool,
    pub(crate) text: String,
}

async fn undo(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Json(request): Json<UndoRequest>,
) -> Answer<Json<Undone>> {
    let work = move || {
        let selection = match (request.task, request.entry) {
            (None, None) => Selection::Latest { client: None },
            (Some(task), None) => Selection::Task { task, client: None },
            (None, Some(entry)) => Selection::Entry(entry),
            _ => {
                return Err(Failure::invalid(say!(
                    "Name a task or an entry, not both.",
                    "任务和记录只能指定一个。"
                )));
            }
        };
        let undo = daemon.files.reader().plan_undo(&selection)?.ok_or_else(|| {
            Failure::new(
                NOT_FOUND,
                say!(
                    "There is no change to files or the memory left to undo here.",
                    "这里没有可以撤销的文件或记忆改动。"
                ),
            )
        })?;
        if request.dry_run {
            return Ok(Undone::new(&undo.summary(), &undo.preview(), None, language));
        }
        let (report, entry) = recorded(&daemon, "undo", undo.summary(), |scope| {
            undo.run(scope, "", &Monitor::default())
        })?;
        Ok(Undone::new(&undo.outcome(&report), &report, Some(entry), language))
    };
    Ok(Json(blocking(work).await?))
}

impl Undone {
    fn new(summary: &Text, report: &UndoReport, entry: Option<i64>, language: Language) -> Self {
        let lines = (report.left.iter().map(|text| (false, text)))
            .chain(report.undone.iter().map(|text| (true, text)));
        let lines =
            lines.map(|(undone, text)| UndoLine { undone, text: text.get(language).into() });
        Self {
            summary: summary.get(language).into(),
            undone: report.undone.len(),
            left: report.left.len(),
            lines: lines.take(MAX_REPORTED_LINES).collect(),
            entry,
        }
    }
}

/// Makes a change of the owner's under an entry of its own, whose id it also returns.
fn recorded<T>(
    daemon: &Daemon,
    name: &str,
    summary: Text,
    change: impl FnOnce(Scope) -> Result<T, Failure>,
) -> Result<(T, i64), Failure> {
    let record = daemon.journal.begin_for_owner(name, summary);
    let entry = record.enter()?;
    let changed = daemon.files.owners_scope(&record).and_then(change);
    record.finish(changed.as_ref().err().map(|failure| &failure.code));
    Ok((changed?, entry))
}
