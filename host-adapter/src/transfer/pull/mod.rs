//! From the phone to the computer. A file or folder appears whole and checked, or not at all.

mod folder;

use std::io;
use std::path::{Path, PathBuf};

use huahua_protocol::tools::Nature;
use huahua_protocol::tools::files::HASH_MISMATCH;
use huahua_protocol::{Failure, Reply, wire};
use reqwest::{Method, Response};
use serde::Deserialize;
use serde_json::json;
use tokio::fs::File;
use tokio::io::{AsyncWriteExt, BufWriter};

use super::folders::local_failure;
use super::meter::Meter;
use super::part::{PartialFile, remove_abandoned};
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
    part: PartialFile,
    /// For a folder, which comes as a zip: how many entries the phone left out.
    left_out: Option<u64>,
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
    remove_abandoned(folders.state());
    if target.exists() && !request.overwrite {
        let detail =
            format!("{} exists. Choose another local_path, or set overwrite.", target.display());
        return Err(Failure::new(LOCAL_FILE_EXISTS, detail));
    }
    let download = async |Session { phone, token, .. }| {
        let download = phone.request(Method::GET, wire::DOWNLOAD).bearer_auth(token);
        let response = phone
            .send(download.query(&[("path", &*request.path), ("md5", "1"), ("zip", "1")]))
            .await?;
        // The owner may have taken a while, and a link may have appeared meanwhile.
        receive(response, &folders.resolve(&target)?, folders.state(), progress).await
    };
    let Received { part, left_out, bytes, md5 } =
        link.perform(Nature::Reads, progress, download).await?;
    let mut result = json!({ "outcome": "succeeded", "local_path": target.to_string_lossy() });
    if let Some(left_out) = left_out {
        let folders = folders.clone();
        let unpack = move || {
            folder::unpack(&part.path, &target, request.overwrite, &folders).inspect(|_| drop(part))
        };
        result["files"] =
            tokio::task::spawn_blocking(unpack).await.map_err(Failure::internal)??.into();
        result["left_out"] = left_out.into();
    } else {
        let draft =
            tempfile::TempPath::try_from_path(&part.path).map_err(local_failure(&target))?;
        let kept = if request.overwrite {
            draft.persist(&target)
        } else {
            draft.persist_noclobber(&target)
        };
        kept.map_err(|error| local_failure(&target)(error.error))?;
        (result["bytes"], result["md5"]) = (bytes.into(), md5.into());
    }
    Ok(Reply::json(&result))
}

/// In a folder the file gets the name that the agent asked for, never one that the phone sends.
fn target(folders: &Folders, request: &Pull) -> Result<PathBuf, Failure> {
    let written = request.local_path.as_deref().unwrap_or(".");
    let local = folders.resolve(Path::new(written))?;
    if !local.is_dir() && !written.ends_with(std::path::is_separator) {
        return Ok(local);
    }
    let name = Path::new(&request.path).file_name();
    folders.resolve(&local.join(name.ok_or_else(|| {
        Failure::invalid("`path` must name a file or folder. For a root, give its full path.")
    })?))
}

async fn receive(
    mut response: Response,
    target: &Path,
    state: &Path,
    progress: &Reporter,
) -> Result<Received, Fault> {
    let expected_md5 = response.headers().get("x-file-md5").cloned();
    let left_out = response
        .headers()
        .get("x-files-withheld")
        .and_then(|count| count.to_str().ok()?.parse().ok());
    let mut meter = Meter::new("Receiving", response.content_length().unwrap_or(0), progress);
    let part = PartialFile::beside(target, state).map_err(local_failure(target))?;
    let file = create_like(target, &part.path).map_err(local_failure(target))?;
    let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
    while let Some(chunk) = response.chunk().await.map_err(Fault::lost)? {
        meter.add(&chunk);
        file.write_all(&chunk).await.map_err(local_failure(target))?;
    }
    file.flush().await.map_err(local_failure(target))?;
    file.get_ref().sync_all().await.map_err(local_failure(target))?;
    let (bytes, md5) = (meter.bytes, meter.md5());
    // Each entry of a zip has a checksum of its own.
    if left_out.is_none() && expected_md5.is_none_or(|expected_md5| expected_md5 != md5) {
        let detail =
            "The file changed on the phone while it was read. Nothing was kept; pull it again.";
        return Err(Failure::new(HASH_MISMATCH, detail).into());
    }
    Ok(Received { part, left_out, bytes, md5 })
}

/// A file that is replaced keeps its mode, and a new one gets the usual.
fn create_like(target: &Path, path: &Path) -> io::Result<File> {
    let file = std::fs::File::create_new(path)?;
    if let Some(replaced) =
        target.metadata().ok().filter(|metadata| cfg!(unix) && metadata.is_file())
    {
        file.set_permissions(replaced.permissions())?;
    }
    Ok(file.into())
}
