//! `/download`: a file, or a folder as a zip.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::response::Builder;
use axum::http::{Method, header};
use axum::response::Response;
use huahua_protocol::tools::files::Algorithm;
use huahua_protocol::{Failure, say};
use tokio::runtime::Handle;
use tokio::sync::{SemaphorePermit, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;

use super::{DOWNLOAD, Options, Transfer, encoded, send, take_slot};
use crate::access::Caller;
use crate::daemon::Daemon;
use crate::files::{Access, At, Facts, Kind, Monitor, Node, archive, checksum};
use crate::gate::{Intent, Permit};
use crate::platform::blocking;

/// The checksum goes in a header, so a larger file would wait for a whole pass before its first byte.
const MAX_HASHED_BYTES: u64 = 16_000_000;
/// Packing a zip occupies a thread, so a client that stops reading for this long is cut off.
const READER_TIMEOUT: Duration = Duration::from_secs(120);

enum Content {
    File(File, Facts),
    /// With the number of entries that the headers say are left out.
    Folder(Node, Box<Permit>, usize),
}

pub(super) async fn serve(
    State(daemon): State<Arc<Daemon>>,
    caller: Caller,
    request: Parts,
) -> Response {
    let transfer = Transfer::begin(daemon, caller, DOWNLOAD);
    match open(&transfer, &request).await {
        Ok((response, Content::File(file, facts))) => {
            send::file(transfer, &request, (file, facts), response).await
        }
        Ok((response, _)) if request.method == Method::HEAD => send::bodiless(transfer, response),
        Ok((response, Content::Folder(folder, permit, left_out))) => match take_slot().await {
            Ok(slot) => send::with_body(response, zip(transfer, (folder, left_out), *permit, slot)),
            Err(failure) => transfer.refuse(failure),
        },
        Err(failure) => transfer.refuse(failure),
    }
}

async fn open(transfer: &Transfer, request: &Parts) -> Result<(Builder, Content), Failure> {
    let options = Options(&request.uri, &request.headers);
    let path = options.text("path").ok_or_else(|| Failure::invalid("Name the file: ?path=…"))?;
    let (zips, md5) = (options.flag("zip")? == Some(true), options.flag("md5")?);
    let is_partial = request.headers.contains_key(header::RANGE);
    let planning = transfer.authorize(move |files| {
        let located = files.locate(&path, Access::Read)?;
        let summary = if located.is_folder() {
            say!(
                "Download {path} and all in it",
                "下载 {path} 及其中的全部内容",
                path = located.label()
            )
        } else {
            say!("Download {path}", "下载 {path}", path = located.label())
        };
        let intent = Intent::new(summary, [located.operation()]);
        Ok((located, intent))
    });
    let (located, permit) = planning.await?;
    let (files, monitor) = (transfer.files(&permit), Monitor::new(transfer.ended.clone(), |_| {}));
    blocking(move || {
        let scope = files.scope(&permit)?;
        let node = scope.open(&located)?;
        let mut name = node.name().to_owned();
        let response = Response::builder().header("x-file-path", encoded(node.path()));
        if node.kind == Kind::Folder {
            if !zips || !located.is_folder() {
                return Err(Failure::invalid(format!(
                    "{located} is a folder. Add zip=1 to get it."
                )));
            }
            let left_out = archive::count_left_out(&scope, &node)?;
            name.push(".zip");
            let response = attachment(response, &name).header("x-files-withheld", left_out);
            return Ok((response, Content::Folder(node, permit.into(), left_out)));
        }
        let (file, facts) = node.open().at(node.path())?;
        let mut response = attachment(response, &name);
        if md5.unwrap_or(facts.bytes <= MAX_HASHED_BYTES && !is_partial) {
            response = response
                .header("x-file-md5", checksum(Algorithm::Md5, &file, &monitor).at(node.path())?);
        }
        Ok((response, Content::File(file, facts)))
    })
    .await
}

/// Makes a browser save the file and never run it, since a script could read the token in the URL.
fn attachment(response: Builder, name: &std::ffi::OsStr) -> Builder {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " .-_()".contains(c);
    let plain = name.to_string_lossy().replace(|c| !is_plain(c), "_");
    let disposition =
        format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", encoded(name));
    response
        .header(header::CONTENT_TYPE, mime_guess::from_path(name).first_or_octet_stream().as_ref())
        .header(header::CONTENT_DISPOSITION, disposition)
        .header(header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'")
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "private, no-cache")
}

/// Packs on a thread while the client reads. A failure breaks the connection, so that part of an
/// archive never passes for all of it.
fn zip(
    transfer: Transfer,
    (folder, left_out): (Node, usize),
    permit: Permit,
    slot: SemaphorePermit<'static>,
) -> Body {
    let (chunks, receiver) = mpsc::channel(4);
    let writer = ChunkWriter { chunks: chunks.clone(), ended: transfer.ended.clone() };
    let files = transfer.files(&permit);
    tokio::spawn(async move {
        let out = BufWriter::with_capacity(128_000, writer);
        let packed = blocking(move || {
            archive::pack(&files.scope(&permit)?, &folder, out, Some(left_out), &Monitor::default())
        })
        .await;
        drop(slot);
        transfer.finish(packed.as_ref().err());
        if let Err(failure) = packed {
            let _ = chunks.send(Err(io::Error::other(failure))).await;
        }
    });
    Body::from_stream(ReceiverStream::new(receiver))
}

struct ChunkWriter {
    chunks: mpsc::Sender<io::Result<Bytes>>,
    ended: CancellationToken,
}

impl Write for ChunkWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sending = self.chunks.send_timeout(Ok(Bytes::copy_from_slice(bytes)), READER_TIMEOUT);
        match Handle::current().block_on(self.ended.run_until_cancelled(sending)) {
            Some(Ok(())) => Ok(bytes.len()),
            _ => {
                self.ended.cancel();
                Err(io::ErrorKind::BrokenPipe.into())
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
