//! `/upload`, `/download` and `/web`. They stream, so they are not tools, but they pass the same
//! gate and leave the same record, as `http_upload` and `http_download`.

mod buffers;
mod download;
mod send;
mod upload;
mod web;

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use huahua_protocol::failure::{LIMIT_EXCEEDED, TIMEOUT};
use huahua_protocol::tools::{files as codes, unknown_argument};
use huahua_protocol::{Failure, packs};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::access::Caller;
use crate::daemon::Daemon;
use crate::files::{Files, Reader};
use crate::gate::policy::{HTTP_DOWNLOAD, HTTP_UPLOAD};
use crate::gate::{Intent, Permit};
use crate::http::respond::Refusal;
use crate::platform::blocking;
use crate::tasks::Role;
use crate::tools::Call;
use crate::tools::dispatch::{RecordedCall, revoked};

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
    recorded: RecordedCall,
    route: Route,
    /// Fires when the transfer is over or cut off.
    ended: CancellationToken,
    /// The owner's stop or pause, if that is what cut it off.
    interruption: Arc<OnceLock<Failure>>,
    _ends: DropGuard,
}

impl Transfer {
    fn begin(daemon: Arc<Daemon>, caller: Caller, route: Route) -> Self {
        let call = Call::new(daemon, caller);
        let ended = call.ended.clone();
        let (recorded, _ends) = (RecordedCall::begin(call, route.tool), ended.clone().drop_guard());
        Self { recorded, route, ended, interruption: Arc::default(), _ends }
    }

    /// Has `plan` state the operations, and takes them to the gate.
    async fn authorize<T: Send + 'static>(
        &self,
        plan: impl FnOnce(&Reader) -> Result<(T, Intent), Failure> + Send + 'static,
    ) -> Result<(T, Permit), Failure> {
        let (recorded, Route { tool, pack }) = (&self.recorded, self.route);
        let passed = self.ended.run_until_cancelled(async {
            recorded.check_caller().await?;
            recorded.call.require_grant(tool, pack)?;
            let files = recorded.call.files();
            let (planned, intent) = blocking(move || plan(&files)).await?;
            Ok::<_, Failure>((planned, recorded.authorize(intent, Role::Joins, Value::Null).await?))
        });
        let (planned, (permit, member)) = passed.await.ok_or_else(revoked)??;
        if let Some(member) = member {
            let (ended, interruption) = (self.ended.clone(), self.interruption.clone());
            tokio::spawn(async move {
                if let Some(failure) = ended.run_until_cancelled(member.interruption(true)).await {
                    interruption.get_or_init(|| failure);
                    ended.cancel();
                }
            });
        }
        Ok((planned, permit))
    }

    fn files(&self, permit: &Permit) -> Arc<Files> {
        self.recorded.call.daemon(permit).files.clone()
    }

    /// Why `ended` has fired before the end.
    fn cut_off(&self) -> Failure {
        self.interruption.get().cloned().unwrap_or_else(revoked)
    }

    fn finish(&self, failure: Option<&Failure>) {
        self.recorded.finish(failure.map(|failure| self.interruption.get().unwrap_or(failure)));
    }

    fn refuse(self, failure: Failure) -> Response {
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

/// One of the slots for long transfers. It fails after 10 s, before a client would time out.
async fn take_slot() -> Result<SemaphorePermit<'static>, Failure> {
    static SLOTS: Semaphore = Semaphore::const_new(MAX_TRANSFERS);
    let slot = tokio::time::timeout(std::time::Duration::from_secs(10), SLOTS.acquire()).await;
    slot.ok().and_then(Result::ok).ok_or_else(|| {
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

    /// A misspelt `append` or `overwrite=0` must not cost a file its content.
    fn refuse_others_than(&self, known: &[&str]) -> Result<(), Failure> {
        let mut query = url::form_urlencoded::parse(self.0.query().unwrap_or_default().as_bytes());
        match query.find(|(key, _)| key != "token" && !known.contains(&&**key)) {
            Some((key, _)) => {
                Err(Failure::invalid(unknown_argument(&key, known.iter().copied()) + "."))
            }
            None => Ok(()),
        }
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
