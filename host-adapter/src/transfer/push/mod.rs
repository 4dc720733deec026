//! From the computer to the phone.

mod folder;

use std::io;
use std::path::{Path, PathBuf};

use futures_util::{StreamExt, TryStreamExt};
use huahua_protocol::tools::Nature;
use huahua_protocol::{Failure, Reply, wire};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, Method};
use serde::Deserialize;
use serde_json::json;
use tokio::fs::File;
use tokio::io::{AsyncReadExt, Take};
use tokio_util::io::ReaderStream;

use super::Folders;
use super::folders::local_failure;
use super::meter::Meter;
use super::part::PartialFile;
use crate::link::{Link, Reporter, Session};

const CHUNK_BYTES: usize = 256 * 1024;

#[derive(Deserialize)]
pub(super) struct Push {
    local_path: PathBuf,
    path: String,
}

#[derive(Deserialize)]
struct Stored {
    path: String,
    files: Option<usize>,
}

pub(super) async fn push(
    link: &Link,
    folders: &Folders,
    request: Push,
    progress: &Reporter,
) -> Result<Reply, Failure> {
    let named = folders.resolve(&request.local_path)?;
    let packed = if named.is_dir() {
        Some(pack(&named, folders.state()).await.map_err(local_failure(&named))?)
    } else {
        None
    };
    let source = packed.as_ref().map_or(&named, |(zip, _)| &zip.path).clone();
    // Hashing in a pass of its own also catches a file that changes while it is sent.
    let (bytes, md5) = measure(&source, progress).await.map_err(local_failure(&source))?;
    let name =
        request.local_path.file_name().or(named.file_name()).unwrap_or_default().to_string_lossy();
    let mut query = vec![("path", request.path.as_str()), ("expect_md5", &md5)];
    match packed {
        Some(_) => query.extend([("folder", &*name), ("extract", "1")]),
        None => query.push(("name", &name)),
    }
    let upload = async |Session { phone, token, .. }| {
        let mut meter = Meter::new("Sending", bytes, progress);
        let chunks = read(&source, bytes).await.map_err(local_failure(&source))?;
        let body = Body::wrap_stream(chunks.inspect_ok(move |chunk| meter.count(chunk)));
        let upload = phone.request(Method::PUT, wire::UPLOAD).bearer_auth(token).query(&query);
        phone.json::<Stored>(upload.header(CONTENT_LENGTH, bytes).body(body)).await
    };
    let stored = link.perform(Nature::Alters, progress, upload).await?;
    Ok(Reply::json(&match packed {
        Some((_, left_out)) => {
            json!({ "outcome": "succeeded", "path": stored.path, "files": stored.files, "left_out": left_out })
        }
        None => json!({ "outcome": "succeeded", "path": stored.path, "bytes": bytes, "md5": md5 }),
    }))
}

/// The zip, and how many entries it lacks. It is kept in the state folder, which is private.
async fn pack(source: &Path, state: &Path) -> io::Result<(PartialFile, usize)> {
    let (source, state) = (source.to_owned(), state.to_owned());
    let work = move || {
        let zip = PartialFile::beside(&state.join("folder.zip"), &state)?;
        folder::pack(&source, &state, &zip.path).map(|left_out| (zip, left_out))
    };
    tokio::task::spawn_blocking(work).await?
}

pub(super) async fn measure(path: &Path, progress: &Reporter) -> io::Result<(u64, String)> {
    let mut meter = Meter::new("Reading", 0, progress);
    let mut chunks = read(path, u64::MAX).await?;
    while let Some(chunk) = chunks.next().await {
        meter.add(&chunk?);
    }
    Ok((meter.bytes, meter.md5()))
}

pub(super) async fn read(path: &Path, limit: u64) -> io::Result<ReaderStream<Take<File>>> {
    // Opening a pipe would wait for ever.
    if !tokio::fs::metadata(path).await?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    Ok(ReaderStream::with_capacity(File::open(path).await?.take(limit), CHUNK_BYTES))
}
