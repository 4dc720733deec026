//! Sends an open file: whole, in part, or not at all if the client's copy is current.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::time::UNIX_EPOCH;

use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::response::Builder;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rustix::buffer::spare_capacity;
use rustix::io::{pread, retry_on_intr};
use tokio::task::{JoinHandle, spawn_blocking};

use super::buffers::Buffers;
use super::{Transfer, take_slot};
use crate::files::Facts;
use crate::http::guard;
use crate::http::listener::ConnectionInfo;

const CHUNK_BYTES: u64 = 512 << 10;

/// Completes a response that already has its type and other headers.
pub(super) async fn file(
    transfer: Transfer,
    request: &Parts,
    (file, facts): (File, Facts),
    response: Builder,
) -> Response {
    let asked = |name| guard::text(&request.headers, name);
    let age = facts.modified.duration_since(UNIX_EPOCH).unwrap_or_default();
    let tag = format!("\"{:x}-{:x}-{:x}\"", facts.inode, age.as_nanos(), facts.bytes);
    // HTTP has no dates beyond the year 9999.
    let date = httpdate::fmt_http_date(facts.modified.min(std::time::SystemTime::now()));
    let is_current =
        asked(header::IF_NONE_MATCH).is_some_and(|tags| tags == "*" || tags.contains(&tag));
    let same_file = asked(header::IF_RANGE).is_none_or(|known| known == tag || known == date);
    let range =
        asked(header::RANGE).filter(|_| same_file).and_then(|text| range(text, facts.bytes));
    let response = (response.header(header::ETAG, tag).header(header::LAST_MODIFIED, date))
        .header(header::ACCEPT_RANGES, "bytes");
    let (response, part) = match range {
        _ if is_current => return bodiless(transfer, response.status(StatusCode::NOT_MODIFIED)),
        None => (response, 0..facts.bytes),
        Some(part) if part.is_empty() => {
            let response =
                response.header(header::CONTENT_RANGE, format!("bytes */{}", facts.bytes));
            (response.status(StatusCode::RANGE_NOT_SATISFIABLE), 0..0)
        }
        Some(part) => {
            let which = format!("bytes {}-{}/{}", part.start, part.end - 1, facts.bytes);
            (
                response.status(StatusCode::PARTIAL_CONTENT).header(header::CONTENT_RANGE, which),
                part,
            )
        }
    };
    let left = part.end - part.start;
    let response = response.header(header::CONTENT_LENGTH, left);
    if part.is_empty() || request.method == Method::HEAD {
        return bodiless(transfer, response);
    }
    let slot = match left {
        ..=CHUNK_BYTES => None,
        _ => match take_slot().await {
            Ok(slot) => Some(slot),
            Err(failure) => return transfer.refuse(failure),
        },
    };
    let connection = request.extensions.get::<ConnectionInfo>();
    let chunks = match connection.and_then(|connection| connection.file_sender.clone()) {
        Some(sender) if left > CHUNK_BYTES => sender.send(file, part).boxed(),
        _ => read_chunks(file, part).boxed(),
    };
    let body = stream::try_unfold(Some((chunks, left, transfer, slot)), |state| async move {
        let Some((mut chunks, left, transfer, slot)) = state else { return Ok(None) };
        let Some(chunk) = transfer.ended.run_until_cancelled(chunks.try_next()).await else {
            transfer.finish(Some(&transfer.cut_off()));
            return Err(io::Error::other(transfer.cut_off()));
        };
        let chunk = chunk?.ok_or(io::ErrorKind::UnexpectedEof)?;
        let left = left - chunk.len() as u64;
        // hyper drops the body after its last byte, without asking for more.
        if left == 0 {
            transfer.finish(None);
        }
        Ok(Some((chunk, (left > 0).then_some((chunks, left, transfer, slot)))))
    });
    with_body(response, Body::from_stream(body))
}

pub(super) fn bodiless(transfer: Transfer, response: Builder) -> Response {
    transfer.finish(None);
    with_body(response, Body::empty())
}

pub(super) fn with_body(response: Builder, body: Body) -> Response {
    response.body(body).unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// The next chunk is read while the last one is on its way.
fn read_chunks(file: File, part: Range<u64>) -> impl Stream<Item = io::Result<Bytes>> {
    let buffers = Buffers::default();
    let first = read_ahead(file, part, buffers.clone());
    stream::try_unfold((Some(first), buffers), |(reading, buffers)| async move {
        let Some(reading) = reading else { return Ok(None) };
        let (chunk, file, rest) = reading.await??;
        let next = (!rest.is_empty()).then(|| read_ahead(file, rest, buffers.clone()));
        Ok(Some((chunk, (next, buffers))))
    })
}

/// The first chunk of a part, and the rest of the part.
fn read_ahead(
    file: File,
    part: Range<u64>,
    buffers: Buffers,
) -> JoinHandle<io::Result<(Bytes, File, Range<u64>)>> {
    let length = CHUNK_BYTES.min(part.end - part.start);
    let mut chunk = buffers.take();
    chunk.reserve_exact(length as usize);
    spawn_blocking(move || {
        // `read_to_end` would start with small reads, and take several calls for each chunk.
        while (chunk.len() as u64) < length {
            let offset = part.start + chunk.len() as u64;
            if retry_on_intr(|| pread(&file, spare_capacity(&mut chunk), offset))? == 0 {
                return Err(io::Error::other("the file has shrunk"));
            }
        }
        chunk.truncate(length as usize);
        Ok((buffers.lend(chunk), file, part.start + length..part.end))
    })
}

/// One range of bytes, empty if it is beyond the end. Any other header is ignored, as HTTP allows.
fn range(header: &str, length: u64) -> Option<Range<u64>> {
    use http_range_header::{EndPosition, StartPosition};
    let [one] = http_range_header::parse_range_header(header).ok()?.ranges[..] else { return None };
    let start = match one.start {
        StartPosition::Index(start) => start,
        StartPosition::FromLast(bytes) => length.saturating_sub(bytes),
    };
    Some(match one.end {
        EndPosition::Index(last) => start..length.min(last.saturating_add(1)),
        EndPosition::LastByte => start..length,
    })
}
