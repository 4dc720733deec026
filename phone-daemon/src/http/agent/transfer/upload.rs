//! `/upload`: the body becomes a file, or the end of one, or is unpacked.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use futures_util::StreamExt;
use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::tools::files::{Algorithm, HASH_MISMATCH, TOO_LARGE};
use huahua_protocol::{Failure, Text, say};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout, timeout_at};

use super::buffers::Buffers;
use super::{Options, Transfer, UPLOAD, take_slot};
use crate::access::Caller;
use crate::daemon::Daemon;
use crate::files::{Access, At, Hasher, Located, Monitor, Reader, Settings, already_exists};
use crate::gate::Intent;
use crate::http::guard;
use crate::http::respond::Json;
use crate::platform::blocking;
use crate::text::size;

const OPTIONS: [&str; 10] = [
    "path",
    "name",
    "folder",
    "append",
    "extract",
    "zip",
    "unzip",
    "overwrite",
    "md5",
    "expect_md5",
];
/// A sender that brings less than this within the stall time is cut off.
const MIN_PROGRESS_BYTES: u64 = 16_000;
/// How long a refused body is still read. Closing at once would reset the connection, and a client
/// that is still sending would never see the refusal.
const DRAIN_TIME: Duration = Duration::from_secs(5);

pub(super) async fn form(_: Caller) -> Response {
    let policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
                  connect-src 'self'; frame-ancestors 'none'";
    let headers = [
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, Html(include_str!("upload.html"))).into_response()
}

pub(super) async fn receive(
    State(daemon): State<Arc<Daemon>>,
    caller: Caller,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let transfer = Transfer::begin(daemon, caller, UPLOAD);
    let length = guard::text(&headers, header::CONTENT_LENGTH).and_then(|text| text.parse().ok());
    let upload = Upload::read(&Options(&uri, &headers), &method, length);
    let mut body = body.into_data_stream();
    match async { store(&transfer, upload?, &mut body).await }.await {
        Ok(receipt) => {
            transfer.finish(None);
            Json(receipt).into_response()
        }
        Err(failure) => {
            tokio::spawn(timeout(DRAIN_TIME, async move {
                while let Some(Ok(_)) = body.next().await {}
            }));
            transfer.refuse(failure)
        }
    }
}

#[derive(Clone)]
struct Upload {
    path: String,
    name: Option<String>,
    /// The name of the folder that an archive holds the content of.
    folder: Option<String>,
    length: Option<u64>,
    append: bool,
    extract: bool,
    overwrite: bool,
    md5: bool,
    expect_md5: Option<String>,
    may_be_empty: bool,
}

impl Upload {
    fn read(options: &Options, method: &Method, length: Option<u64>) -> Result<Self, Failure> {
        let kind = options.1.get(header::CONTENT_TYPE);
        if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/form-data")) {
            return Err(Failure::invalid("Send the file as the raw body: curl -T FILE, not -F."));
        }
        options.refuse_others_than(&OPTIONS)?;
        let expect_md5 = options.text("expect_md5");
        let upload = Self {
            path: options.text("path").unwrap_or_default(),
            name: options.text("name").filter(|name| !name.is_empty()),
            folder: options.text("folder"),
            length,
            append: options.flag("append")? == Some(true),
            extract: options.flag("extract")?.or(options.flag("zip")?).or(options.flag("unzip")?)
                == Some(true),
            overwrite: options.flag("overwrite")? != Some(false),
            md5: options.flag("md5")? != Some(false) || expect_md5.is_some(),
            expect_md5,
            may_be_empty: method == Method::PUT,
        };
        if upload.append && upload.extract {
            return Err(Failure::invalid("Set append or extract, not both."));
        }
        length.map_or(Ok(()), |bytes| upload.check_not_empty(bytes))?;
        Ok(upload)
    }

    /// A POST without a body is most often a mistake, which should not cost a file its content.
    fn check_not_empty(&self, bytes: u64) -> Result<(), Failure> {
        if bytes == 0 && !self.may_be_empty {
            return Err(Failure::invalid("The body is empty. To make an empty file, use PUT."));
        }
        Ok(())
    }

    fn check_md5(&self, md5: &str) -> Result<(), Failure> {
        if self.expect_md5.as_ref().is_some_and(|expected| !expected.eq_ignore_ascii_case(md5)) {
            let detail = format!(
                "What arrived has the MD5 {md5}, not the expected one, so nothing was changed. \
                 The file may have changed meanwhile. Send it again."
            );
            return Err(Failure::new(HASH_MISMATCH, detail));
        }
        Ok(())
    }

    fn plan(&self, files: &Reader) -> Result<(Located, Intent), Failure> {
        check_size(self.length.unwrap_or(0), &*files.settings()?)?;
        let mut located = files.locate(&self.path, Access::Write)?;
        let name = if self.extract { &self.folder } else { &self.name };
        if (!self.extract || name.is_some()) && (located.is_folder() || self.path.ends_with('/')) {
            let name =
                name.as_ref().filter(|name| !name.contains('/') && *name != ".." && *name != ".");
            let detail = "The path names a folder. Add the file's bare name as `name`.";
            let name = name.ok_or_else(|| Failure::invalid(detail))?;
            located = files.locate_exact(&located.path().join(name), Access::Write)?;
        }
        let located = located.for_folder(self.extract);
        let amount = self.length.map(|bytes| Text::verbatim(size(bytes)));
        let amount = amount.unwrap_or_else(|| say!("a stream of unknown size", "大小未知的数据"));
        let path = located.label();
        let summary = match self {
            Self { extract: true, overwrite: true, .. } => {
                say!(
                    "Unpack {amount} into {path}, replacing files of the same names",
                    "把 {amount} 解压到 {path}，并替换同名文件",
                    amount = amount,
                    path = path
                )
            }
            Self { extract: true, .. } => say!(
                "Unpack {amount} into {path}",
                "把 {amount} 解压到 {path}",
                amount = amount,
                path = path
            ),
            Self { append: true, .. } => say!(
                "Append {amount} to {path}",
                "向 {path} 追加 {amount}",
                amount = amount,
                path = path
            ),
            Self { overwrite: true, .. } if located.path().exists() => {
                say!(
                    "Replace {path} with an upload of {amount}",
                    "用上传的 {amount} 替换 {path}",
                    amount = amount,
                    path = path
                )
            }
            _ => say!(
                "Upload {amount} to {path}",
                "把 {amount} 上传到 {path}",
                amount = amount,
                path = path
            ),
        };
        let version = if self.append { String::new() } else { located.version() };
        let intent = Intent::new(summary, [located.operation()]).bound_to(version);
        Ok((located, intent))
    }
}

async fn store(
    transfer: &Transfer,
    upload: Upload,
    body: &mut BodyDataStream,
) -> Result<Value, Failure> {
    let planned = upload.clone();
    let (located, permit) = transfer.authorize(move |files| planned.plan(files)).await?;
    let _slot = take_slot().await?;
    let (files, ended) = (transfer.files(&permit), transfer.ended.clone());
    let Upload { length, append, extract, overwrite, .. } = upload;

    let (draft, files, located, permit) = blocking(move || {
        let scope = files.scope(&permit)?;
        let draft = if extract {
            files.workspace_in(&scope, &located)
        } else {
            files.create_in(&scope, &located, true)
        }?;
        if !(overwrite || append || extract) && located.path().exists() {
            return Err(already_exists(located.path()));
        }
        draft.check_room(length.unwrap_or(0), !append)?;
        Ok((draft, files, located, permit))
    })
    .await?;

    let (writer, hasher) = (
        ThreadWriter::new(draft),
        upload.md5.then(|| ThreadWriter::new(Hasher::new(Algorithm::Md5))),
    );
    let senders = [Some(&writer.sender), hasher.as_ref().map(|hasher| &hasher.sender)];
    let received =
        ended.run_until_cancelled(receive_body(body, senders, &*files.settings()?)).await;
    let mut draft = writer.finish().await.at(located.path())?;
    let bytes = received.ok_or_else(|| transfer.cut_off())??;
    upload.check_not_empty(bytes)?;
    let path = located.path().to_string_lossy();
    let mut receipt = json!({ "ok": true, "path": path, "bytes": bytes, "append": append });
    if let Some(hasher) = hasher {
        let md5 = hasher.finish().await.map_err(Failure::internal)?.finish();
        upload.check_md5(&md5)?;
        receipt["md5"] = md5.into();
    }

    blocking(move || {
        if extract {
            let (scope, monitor) = (files.scope(&permit)?, Monitor::new(ended, |_| {}));
            let zip = draft.content().try_clone().at(located.path())?;
            let unpacked = files.unpack(&scope, (zip, draft), &located, overwrite, &monitor)?;
            receipt["files"] = unpacked.files.into();
            if let Some(guessed) = unpacked.guessed {
                receipt["guessed_name_encoding"] = guessed.encoding.name().into();
            }
        } else if append {
            draft.append()?;
        } else if let Some(replaced) = draft.install(overwrite)? {
            receipt["replaced"] = replaced.id.into();
        }
        Ok(receipt)
    })
    .await
}

/// Feeds the body to the writers, and returns its length. It stops early if one of them has failed.
async fn receive_body(
    body: &mut BodyDataStream,
    senders: [Option<&mpsc::Sender<Bytes>>; 2],
    settings: &Settings,
) -> Result<u64, Failure> {
    let stall_timeout = Duration::from_secs(settings.upload_stall_seconds);
    let (mut bytes, mut milestone, mut deadline) =
        (0, MIN_PROGRESS_BYTES, Instant::now() + stall_timeout);
    let buffers = Buffers::default();
    let stalled =
        |_| Failure::new(TIMEOUT, "The upload stalled, and nothing was changed. Send it again.");
    while let Some(chunk) = timeout_at(deadline, body.next()).await.map_err(stalled)? {
        let broken =
            |_| Failure::invalid("The upload broke off, and nothing was changed. Send it again.");
        // A copy, so that the connection can read into the same memory again.
        let mut copy = buffers.take();
        copy.extend_from_slice(&chunk.map_err(broken)?);
        let chunk = buffers.lend(copy);
        bytes += chunk.len() as u64;
        check_size(bytes, settings)?;
        for sender in senders.into_iter().flatten() {
            sender.send(chunk.clone()).await.map_err(Failure::internal)?;
        }
        if bytes >= milestone {
            (milestone, deadline) = (bytes + MIN_PROGRESS_BYTES, Instant::now() + stall_timeout);
        }
    }
    Ok(bytes)
}

fn check_size(bytes: u64, settings: &Settings) -> Result<(), Failure> {
    if bytes > settings.max_upload() {
        let detail =
            format!("An upload may be {}. The owner can raise that.", size(settings.max_upload()));
        return Err(Failure::new(TOO_LARGE, detail));
    }
    Ok(())
}

/// A writer on a thread of its own, so that receiving, hashing and writing overlap.
struct ThreadWriter<W> {
    sender: mpsc::Sender<Bytes>,
    thread: JoinHandle<std::io::Result<W>>,
}

impl<W: Write + Send + 'static> ThreadWriter<W> {
    fn new(mut writer: W) -> Self {
        let (sender, mut chunks) = mpsc::channel::<Bytes>(4);
        let thread = tokio::task::spawn_blocking(move || {
            while let Some(chunk) = chunks.blocking_recv() {
                writer.write_all(&chunk)?;
            }
            Ok(writer)
        });
        Self { sender, thread }
    }

    async fn finish(self) -> std::io::Result<W> {
        drop(self.sender);
        self.thread.await?
    }
}
