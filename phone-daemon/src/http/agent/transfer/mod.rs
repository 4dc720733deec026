//! `/upload`, `/download` and `/web`. They stream, so they are not tools, but they pass the same
//! gate and leave the same record, as `http_upload` and `http_download`.

mod buffers;
mod download;
mod send;
mod upload;
mod web;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use huahua_protocol::failure::{LIMIT_EXCEEDED, TIMEOUT};
use huahua_protocol::tools::files as codes;
use huahua_protocol::{Failure, packs};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::access::Caller;
use crate::daemon::Daemon;
use crate::files::Files;
use crate::gate::policy::{HTTP_DOWNLOAD, HTTP_UPLOAD};
use crate::gate::{Intent, Permit};
use crate::http::respond::Refusal;
use crate::platform::blocking;
use crate::store::audit::Record;
use crate::tools::dispatch::revoked;
use crate::tools::{Call, catalog, dispatch};

const UPLOAD: Route = Route { tool: HTTP_UPLOAD, pack: packs::FILE_WRITE };
const DOWNLOAD: Route = Route { tool: HTTP_DOWNLOAD, pack: packs::FILE_READ };

/// Each long transfer holds a megabyte or two.
const MAX_TRANSFERS: usize = 32;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    let upload = get(upload::form).post(upload::receive).put(upload::receive);
    Router::new()
        .route("/upload", upload.clone())
        .route("/upload/", upload)
        .route("/download", get(download::serve))
        .route("/download/", get(download::serve))
        .merge(web::routes())
}

#[derive(Clone, Copy)]
struct Route {
    tool: &'static str,
    pack: &'static str,
}

/// One request on its way through the gate. Dropping it records the transfer as cancelled.
struct Transfer {
    call: Call,
    record: Option<Record>,
    route: Route,
    _ends: tokio_util::sync::DropGuard,
}

impl Transfer {
    fn begin(daemon: Arc<Daemon>, caller: Caller, route: Route) -> Self {
        let call = Call::new(daemon, caller);
        let record = Some(dispatch::begin_record(&call, route.tool));
        Self { _ends: call.ended.clone().drop_guard(), call, record, route }
    }

    /// Has `plan` state the effects, and takes them to the gate.
    async fn authorize<T: Send + 'static>(
        &mut self,
        plan: impl FnOnce(&Files) -> Result<(T, Intent), Failure> + Send + 'static,
    ) -> Result<(T, Permit), Failure> {
        let (call, Route { tool, pack }) = (&self.call, self.route);
        catalog::require_grant(&call.daemon, &call.caller, tool, pack)?;
        let files = call.daemon.files.clone();
        let (planned, intent) = blocking(move || plan(&files)).await?;
        let record =
            self.record.as_mut().ok_or_else(|| Failure::internal("the transfer is over"))?;
        let permit = dispatch::authorize(call, &intent, Value::Null, record);
        Ok((planned, call.ended.run_until_cancelled(permit).await.ok_or_else(revoked)??))
    }

    fn finish(&mut self, failure: Option<&Failure>) {
        if let Some(mut record) = self.record.take() {
            failure.inspect(|failure| dispatch::explain(&mut record, failure));
            record.finish(failure.map(|it| &it.code));
        }
    }

    fn refuse(mut self, failure: Failure) -> Response {
        self.finish(Some(&failure));
        let statuses = [
            (codes::TOO_LARGE, StatusCode::PAYLOAD_TOO_LARGE),
            (codes::NO_SPACE, StatusCode::INSUFFICIENT_STORAGE),
            (codes::ALREADY_EXISTS, StatusCode::CONFLICT),
            (codes::PATH_CHANGED, StatusCode::CONFLICT),
            (codes::HASH_MISMATCH, StatusCode::BAD_REQUEST),
            (codes::WRONG_FORMAT, StatusCode::BAD_REQUEST),
            (codes::FILE_FAILED, StatusCode::INTERNAL_SERVER_ERROR),
            (TIMEOUT, StatusCode::REQUEST_TIMEOUT),
        ];
        match statuses.into_iter().find(|(code, _)| *code == failure.code) {
            Some((_, status)) => (status, Refusal(failure)).into_response(),
            None => Refusal(failure).into_response(),
        }
    }
}

/// A place among the long transfers. The wait for one is short, since a client's patience is.
async fn take_seat() -> Result<SemaphorePermit<'static>, Failure> {
    static SEATS: Semaphore = Semaphore::const_new(MAX_TRANSFERS);
    let seat = tokio::time::timeout(std::time::Duration::from_secs(10), SEATS.acquire()).await;
    seat.ok().and_then(Result::ok).ok_or_else(|| {
        let detail = format!("{MAX_TRANSFERS} transfers are running. Wait for one to end.");
        Failure::new(LIMIT_EXCEEDED, detail)
    })
}

/// What a request says in its query or, failing that, in an `X-File-…` header.
struct Options<'a>(&'a Uri, &'a HeaderMap);

impl Options<'_> {
    fn text(&self, key: &str) -> Option<String> {
        let mut query = url::form_urlencoded::parse(self.0.query().unwrap_or_default().as_bytes());
        let in_query = query.find(|(name, _)| name == key).map(|(_, value)| value.into_owned());
        in_query.or_else(|| {
            let value = self.1.get(format!("x-file-{key}"))?;
            Some(percent_decode(value.as_bytes()).decode_utf8_lossy().into_owned())
        })
    }

    fn flag(&self, key: &str) -> Result<Option<bool>, Failure> {
        let read = |value: String| match value.to_ascii_lowercase().as_str() {
            "" | "1" | "true" | "yes" | "on" => Ok(true),
            "0" | "false" | "no" | "off" => Ok(false),
            _ => Err(Failure::invalid(format!("`{key}` must be 1 or 0."))),
        };
        self.text(key).map(read).transpose()
    }
}

/// A path as it can stand in a URL or a header.
fn encoded(path: impl AsRef<std::ffi::OsStr>) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encode(path.as_ref().as_encoded_bytes(), ESCAPED).to_string()
}
