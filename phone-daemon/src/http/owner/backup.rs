//! Making and restoring a backup.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use clap::ValueEnum;
use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, say};
use serde::Deserialize;

use crate::backup::{self, Part, Report};
use crate::daemon::Daemon;
use crate::http::respond::{Answer, Json};
use crate::platform::blocking;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/backup", get(export).post(restore).layer(DefaultBodyLimit::max(backup::MAX_BYTES)))
}

#[derive(Deserialize)]
struct Choice {
    /// Comma-separated.
    parts: String,
    #[serde(default)]
    mode: Mode,
}

impl Choice {
    fn parts(&self) -> Result<Vec<Part>, Failure> {
        let wrong = |_| {
            Failure::invalid("Choose parts from memory, settings, custom_tools, stats and secrets.")
        };
        self.parts.split(',').map(|name| Part::from_str(name, true).map_err(wrong)).collect()
    }
}

async fn export(
    State(daemon): State<Arc<Daemon>>,
    Query(choice): Query<Choice>,
) -> Answer<impl IntoResponse> {
    let zip = blocking(move || {
        let zip = backup::export(&daemon, &choice.parts()?)?;
        daemon.journal.owner_did("export_backup", say!("Made a backup", "导出了备份"));
        Ok(zip)
    });
    Ok(([(header::CONTENT_TYPE, "application/zip")], zip.await?))
}

async fn restore(
    State(daemon): State<Arc<Daemon>>,
    Query(choice): Query<Choice>,
    file: Bytes,
) -> Answer<Json<Report>> {
    let report = blocking(move || {
        let report = backup::restore(&daemon, &file, &choice.parts()?, choice.mode)?;
        daemon.journal.owner_did("import_backup", say!("Restored a backup", "恢复了备份"));
        Ok(report)
    });
    Ok(Json(report.await?))
}
