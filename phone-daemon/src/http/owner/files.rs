//! The roots, the limits on files, and the trash.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::routing::{delete, get, post};
use huahua_protocol::{Text, say};
use serde::{Deserialize, Serialize};

use crate::daemon::Daemon;
use crate::files::trash::Item;
use crate::files::{Destination, Monitor, PrivateAccess, Settings};
use crate::http::respond::{Answer, Json};
use crate::platform::blocking;
use crate::text::from_root;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/files", get(settings).patch(configure))
        .route("/trash", get(trash).delete(empty))
        .route("/trash/{id}", delete(purge))
        .route("/trash/{id}/restore", post(restore))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Overview {
    #[serde(flatten)]
    pub(crate) settings: Settings,
    /// With those of the command line, or the default.
    pub(crate) active_roots: Vec<String>,
}

async fn settings(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Overview>> {
    let active_roots = daemon.files.roots().iter().map(|it| it.to_string_lossy().into()).collect();
    Ok(Json(Overview { settings: Settings::clone(&*daemon.files.settings()?), active_roots }))
}

/// What is left out stays as it is.
#[derive(Default, Serialize, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
pub(crate) struct Change {
    #[arg(skip)]
    pub(crate) roots: Option<Vec<PathBuf>>,
    /// How far agents may go in the private folders of apps and the system
    #[arg(long, value_enum, value_name = "TIER")]
    pub(crate) private_access: Option<PrivateAccess>,
    /// Whether what is deleted or replaced is kept
    #[arg(long, value_name = "BOOL")]
    pub(crate) trash: Option<bool>,
    /// The oldest items go when the trash holds more
    #[arg(long, value_name = "MB")]
    pub(crate) trash_quota_mb: Option<u64>,
    /// The largest upload
    #[arg(long, value_name = "MB")]
    pub(crate) max_upload_mb: Option<u64>,
    /// How long an upload may stand still
    #[arg(long, value_name = "SECONDS")]
    pub(crate) upload_stall_seconds: Option<u64>,
}

async fn configure(
    State(daemon): State<Arc<Daemon>>,
    Json(change): Json<Change>,
) -> Answer<Json<Overview>> {
    let mut summary = serde_json::json!(change);
    summary.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| !value.is_null()));
    daemon.files.configure(|it| {
        it.roots = change.roots.unwrap_or_else(|| it.roots.clone());
        it.private_access = change.private_access.unwrap_or(it.private_access);
        it.trash = change.trash.unwrap_or(it.trash);
        it.trash_quota_mb = change.trash_quota_mb.unwrap_or(it.trash_quota_mb);
        it.max_upload_mb = change.max_upload_mb.unwrap_or(it.max_upload_mb);
        it.upload_stall_seconds = change.upload_stall_seconds.unwrap_or(it.upload_stall_seconds);
    })?;
    daemon.journal.owner_did(
        "files",
        say!("Changed the settings for files: {summary}", "修改了文件设置：{summary}"),
    );
    settings(State(daemon)).await
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TrashRow {
    pub(crate) id: String,
    pub(crate) path: String,
    pub(crate) is_folder: bool,
    pub(crate) bytes: u64,
    /// `deleted` or `replaced`.
    pub(crate) reason: String,
    pub(crate) at_ms: i64,
}

impl From<Item> for TrashRow {
    fn from(Item { id, path, is_folder, bytes, reason, at_ms, .. }: Item) -> Self {
        let (path, reason) = (path.to_string_lossy().into(), reason.as_str().into());
        Self { id, path, is_folder, bytes, reason, at_ms }
    }
}

async fn trash(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Vec<TrashRow>>> {
    Ok(Json(daemon.files.trash()?.into_iter().map(Into::into).collect()))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Restoration {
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
    Json(order): Json<Restoration>,
) -> Answer<Json<Restored>> {
    let work = move || {
        let (files, item) = (&daemon.files, daemon.files.trash_item(&id)?);
        let located = files.restored_place(&item, order.destination.as_deref())?;
        let target = Destination { located: &located, overwrite: order.overwrite };
        files.restore(&files.owners_scope()?, &item, &target, &Monitor::default())?;
        daemon
            .journal
            .owner_did("restore", say!("Restored {path}", "恢复了 {path}", path = located.label()));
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

async fn purge_all(daemon: Arc<Daemon>, summary: Text, items: Vec<Item>) -> Answer<Json<Purged>> {
    let work = move || {
        // One item that cannot go does not keep the others.
        let results: Vec<_> = items.iter().map(|item| daemon.files.purge(item)).collect();
        daemon.journal.owner_did("purge", summary);
        results.into_iter().collect::<Result<(), _>>()?;
        Ok(Purged { purged: items.len() })
    };
    Ok(Json(blocking(work).await?))
}
