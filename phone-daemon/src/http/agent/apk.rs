//! `/apk/MD5`: takes an APK from a client, for an `app_install` that follows. The file goes to a
//! temporary folder and does nothing there, so the owner is asked only about the install.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, header};
use axum::routing::get;
use fast_md5::Md5;
use futures_util::StreamExt;
use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::apps::{APK_ROUTE, AppInstall};
use huahua_protocol::tools::files::{HASH_MISMATCH, TOO_LARGE};
use huahua_protocol::{Failure, packs};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::access::Caller;
use crate::apps::Uploads;
use crate::daemon::Daemon;
use crate::files::At;
use crate::http::guard;
use crate::http::respond::{Answer, Json};
use crate::platform::blocking;
use crate::text::size;
use crate::tools::catalog;

const MAX_APK_BYTES: u64 = 4_000_000_000;
const STALL_TIMEOUT: Duration = Duration::from_secs(60);

/// One at a time, so that the check for free space holds.
static RECEIVING: Semaphore = Semaphore::const_new(1);

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new().route(&format!("{APK_ROUTE}/{{md5}}"), get(look_up).put(receive))
}

async fn look_up(
    State(daemon): State<Arc<Daemon>>,
    caller: Caller,
    Path(md5): Path<String>,
) -> Answer<Json<Value>> {
    admit(&daemon, &caller).await?;
    Ok(Json(json!({ "kept": daemon.apps.uploads.find(&caller.client.id, &md5).is_some() })))
}

async fn receive(
    State(daemon): State<Arc<Daemon>>,
    caller: Caller,
    Path(md5): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Json<Value>> {
    admit(&daemon, &caller).await?;
    let length = guard::text(&headers, header::CONTENT_LENGTH).and_then(|text| text.parse().ok());
    let length: u64 = length.ok_or_else(|| Failure::invalid("Send a Content-Length."))?;
    if length > MAX_APK_BYTES {
        return Err(
            Failure::new(TOO_LARGE, format!("An APK may be {}.", size(MAX_APK_BYTES))).into()
        );
    }
    let _turn = RECEIVING.acquire().await.map_err(Failure::internal)?;
    let (file, path) = blocking(move || Uploads::draft(length)).await?.into_parts();
    let (mut file, mut hash) = (tokio::fs::File::from_std(file), Md5::new());
    let mut chunks = body.into_data_stream();
    let broken = || Failure::new(TIMEOUT, "The upload broke off. Send it again.");
    while let Some(chunk) = timeout(STALL_TIMEOUT, chunks.next()).await.map_err(|_| broken())? {
        let chunk = chunk.map_err(|_| broken())?;
        hash.update(&chunk);
        file.write_all(&chunk).await.at(&path)?;
    }
    file.flush().await.at(&path)?;
    let received: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    if !received.eq_ignore_ascii_case(&md5) {
        let detail = format!("What arrived has the MD5 {received}. Send the file again.");
        return Err(Failure::new(HASH_MISMATCH, detail).into());
    }
    daemon.apps.uploads.keep(&caller.client.id, received, path)?;
    Ok(Json(json!({ "kept": true })))
}

async fn admit(daemon: &Daemon, caller: &Caller) -> Result<(), Failure> {
    daemon.addresses.require_approved(caller).await?;
    catalog::require_grant(daemon, &caller.client, AppInstall::NAME, packs::APPS)
}
