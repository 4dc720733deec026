//! From the computer to the phone.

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
use super::folders::failed;
use super::meter::Meter;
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
}

pub(super) async fn push(
    link: &Link,
    folders: &Folders,
    request: Push,
    progress: &Reporter,
) -> Result<Reply, Failure> {
    let source = folders.resolve(&request.local_path)?;
    // Hashing in a pass of its own also catches a file that changes while it is sent.
    let (bytes, md5) = measure(&source, progress).await.map_err(failed(&source))?;
    let name = request.local_path.file_name().unwrap_or_default().to_string_lossy();
    let query = [("path", request.path.as_str()), ("name", &name), ("expect_md5", &md5)];
    let upload = async |Session { phone, token, .. }| {
        let mut meter = Meter::new("Sending", bytes, progress);
        let chunks = read(&source, bytes).await.map_err(failed(&source))?;
        let body = Body::wrap_stream(chunks.inspect_ok(move |chunk| meter.count(chunk)));
        let upload = phone.request(Method::PUT, wire::UPLOAD).bearer_auth(token).query(&query);
        phone.json::<Stored>(upload.header(CONTENT_LENGTH, bytes).body(body)).await
    };
    let stored = link.perform(Nature::Alters, progress, upload).await?;
    Ok(Reply::json(
        &json!({ "outcome": "succeeded", "path": stored.path, "bytes": bytes, "md5": md5 }),
    ))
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
        return Err(io::Error::other("it is not a plain file; pack a folder into a zip first"));
    }
    Ok(ReaderStream::with_capacity(File::open(path).await?.take(limit), CHUNK_BYTES))
}
