//! Making and restoring a backup.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::post;
use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, say};
use serde::Deserialize;

use super::language::Lang;
use crate::backup::{self, Part, RestoreOptions, RestoreReport};
use crate::daemon::Daemon;
use crate::http::respond::{Answer, Json};
use crate::platform::blocking;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/backup", post(restore).layer(DefaultBodyLimit::max(backup::MAX_BYTES)))
        .route("/backup-export", post(export))
}

#[derive(Deserialize)]
struct BackupQuery {
    /// Comma-separated.
    parts: String,
    #[serde(default)]
    mode: Mode,
    #[serde(default)]
    dry_run: bool,
    /// The body starts with a passphrase of this length, which so stays out of the address.
    #[serde(default)]
    passphrase_bytes: usize,
}

impl BackupQuery {
    fn parts(&self) -> Result<Vec<Part>, Failure> {
        let part = |name: &str| serde_json::from_value(name.to_lowercase().into());
        self.parts.split(',').map(part).collect::<Result<_, _>>().map_err(|_| {
            Failure::invalid(say!(
                "Choose at least one of memory, settings, custom_tools, stats and secrets.",
                "请至少勾选一项内容。"
            ))
        })
    }

    /// The passphrase, and the rest of the body.
    fn split(&self, mut body: Bytes) -> (String, Bytes) {
        let passphrase = body.split_to(self.passphrase_bytes.min(body.len()));
        (String::from_utf8_lossy(&passphrase).into(), body)
    }
}

async fn export(
    State(daemon): State<Arc<Daemon>>,
    Query(query): Query<BackupQuery>,
    body: Bytes,
) -> Answer<impl IntoResponse> {
    let zip = blocking(move || {
        let zip = backup::export(&daemon, &query.parts()?, &query.split(body).0)?;
        daemon.journal.owner_did("export_backup", say!("Made a backup", "导出了备份"));
        Ok(zip)
    });
    Ok(([(header::CONTENT_TYPE, "application/zip")], zip.await?))
}

async fn restore(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Query(query): Query<BackupQuery>,
    body: Bytes,
) -> Answer<Json<RestoreReport>> {
    let report = blocking(move || {
        let ((passphrase, file), BackupQuery { mode, dry_run, .. }) = (query.split(body), &query);
        let options = RestoreOptions {
            parts: &query.parts()?,
            mode: *mode,
            passphrase: &passphrase,
            dry_run: *dry_run,
        };
        let report = backup::restore(&daemon, &file, &options)?;
        if !dry_run {
            daemon.journal.owner_did("import_backup", say!("Restored a backup", "恢复了备份"));
        }
        Ok(report.in_language(language))
    });
    Ok(Json(report.await?))
}
