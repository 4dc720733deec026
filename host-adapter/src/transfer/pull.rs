//! From the phone to the computer. The file appears whole and checked, or not at all.

use std::io;
use std::path::{Path, PathBuf};

use huahua_protocol::tools::Nature;
use huahua_protocol::tools::files::HASH_MISMATCH;
use huahua_protocol::{Failure, Reply, wire};
use reqwest::{Method, Response};
use serde::Deserialize;
use serde_json::json;
use tempfile::TempPath;
use tokio::fs::File;
use tokio::io::{AsyncWriteExt, BufWriter};

use super::folders::failed;
use super::meter::Meter;
use super::{Folders, LOCAL_FILE_EXISTS};
use crate::link::{Link, Reporter, Session};
use crate::phone::Fault;

const BUFFER_BYTES: usize = 1024 * 1024;

#[derive(Deserialize)]
pub(super) struct Pull {
    path: String,
    local_path: Option<String>,
    overwrite: bool,
}

struct Received {
    /// Deleted when it is dropped.
    draft: TempPath,
    bytes: u64,
    md5: String,
}

pub(super) async fn pull(
    link: &Link,
    folders: &Folders,
    request: Pull,
    progress: &Reporter,
) -> Result<Reply, Failure> {
    let target = target(folders, &request)?;
    if target.exists() && !request.overwrite {
        let detail =
            format!("{} exists. Choose another local_path, or set overwrite.", target.display());
        return Err(Failure::new(LOCAL_FILE_EXISTS, detail));
    }
    let download = async |Session { phone, token, .. }| {
        let download = phone.request(Method::GET, wire::DOWNLOAD).bearer_auth(token);
        let response =
            phone.send(download.query(&[("path", &*request.path), ("md5", "1")])).await?;
        // The owner may have taken a while, and a link may have appeared meanwhile.
        receive(response, &folders.resolve(&target)?, progress).await
    };
    let Received { draft, bytes, md5 } = link.perform(Nature::Reads, progress, download).await?;
    let kept = match request.overwrite {
        true => draft.persist(&target),
        false => draft.persist_noclobber(&target),
    };
    kept.map_err(|error| failed(&target)(error.error))?;
    let local_path = target.to_string_lossy();
    Ok(Reply::json(
        &json!({ "outcome": "succeeded", "local_path": local_path, "bytes": bytes, "md5": md5 }),
    ))
}

/// In a folder the file gets the name that the agent asked for, never one that the phone sends.
fn target(folders: &Folders, request: &Pull) -> Result<PathBuf, Failure> {
    let written = request.local_path.as_deref().unwrap_or(".");
    let local = folders.resolve(Path::new(written))?;
    if !local.is_dir() && !written.ends_with(std::path::is_separator) {
        return Ok(local);
    }
    let name = Path::new(&request.path).file_name();
    folders.resolve(&local.join(name.ok_or_else(|| Failure::invalid("`path` must name a file."))?))
}

async fn receive(
    mut response: Response,
    target: &Path,
    progress: &Reporter,
) -> Result<Received, Fault> {
    let promised = response.headers().get("x-file-md5").cloned();
    let mut meter = Meter::new("Receiving", response.content_length().unwrap_or(0), progress);
    let (file, draft) = draft_beside(target).map_err(failed(target))?;
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    while let Some(chunk) = response.chunk().await.map_err(Fault::lost)? {
        meter.add(&chunk);
        file.write_all(&chunk).await.map_err(failed(target))?;
    }
    file.flush().await.map_err(failed(target))?;
    file.get_ref().sync_all().await.map_err(failed(target))?;
    let (bytes, md5) = (meter.bytes, meter.md5());
    if promised.is_none_or(|promised| promised != md5) {
        let detail =
            "The file changed on the phone while it was read. Nothing was kept; pull it again.";
        return Err(Failure::new(HASH_MISMATCH, detail).into());
    }
    Ok(Received { draft, bytes, md5 })
}

fn draft_beside(target: &Path) -> io::Result<(File, TempPath)> {
    let folder = target.parent().unwrap_or(target);
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // A file that is replaced keeps its mode, and a new one gets the usual.
    #[cfg(unix)]
    builder.permissions(target.metadata().map_or_else(
        |_| std::os::unix::fs::PermissionsExt::from_mode(0o666),
        |replaced| replaced.permissions(),
    ));
    let (file, path) = builder.prefix(".huahua-").suffix(".part").tempfile_in(folder)?.into_parts();
    Ok((file.into(), path))
}
