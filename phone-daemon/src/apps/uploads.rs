//! APKs that clients have sent for installing, and the temporary folders that hold APKs.

use std::fs;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::tools::apps::MAX_PARTS;
use huahua_protocol::tools::files::{FILE_FAILED, NO_SPACE};
use parking_lot::Mutex;
use tempfile::{NamedTempFile, TempDir, TempPath};

use crate::platform;
use crate::text::size;

const LIFETIME: Duration = Duration::from_secs(15 * 60);
const PREFIX: &str = "huahua-apk-";
/// What a daemon that was killed has left behind is removed at this age.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// Android stops working well on a full disk.
const SPARE_BYTES: u64 = 500_000_000;

#[derive(Default)]
pub(crate) struct Uploads(Mutex<Vec<Upload>>);

struct Upload {
    client_id: String,
    md5: String,
    file: Arc<TempPath>,
}

impl Uploads {
    /// An empty file with room for this many bytes. Blocking.
    pub(crate) fn draft(bytes: u64) -> Result<NamedTempFile, Failure> {
        tempfile::Builder::new().prefix(PREFIX).tempfile_in(make_room(bytes)?).map_err(failed)
    }

    /// Keeps the file for its client until it is installed or expires.
    pub(crate) fn keep(
        self: &Arc<Self>,
        client_id: &str,
        md5: String,
        file: TempPath,
    ) -> Result<(), Failure> {
        let (mut kept, file) = (self.0.lock(), Arc::new(file));
        if kept.iter().filter(|upload| upload.client_id == client_id).count() >= 2 * MAX_PARTS {
            let detail = "Too many APKs are waiting to be installed. Try again in 15 minutes.";
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        let (uploads, expiring) = (Arc::downgrade(self), Arc::downgrade(&file));
        kept.push(Upload { client_id: client_id.into(), md5, file });
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            if let Some((uploads, file)) = uploads.upgrade().zip(expiring.upgrade()) {
                uploads.discard(&file);
            }
        });
        Ok(())
    }

    pub(crate) fn find(&self, client_id: &str, md5: &str) -> Option<Arc<TempPath>> {
        let is_wanted = |upload: &&Upload| {
            upload.client_id == client_id && upload.md5.eq_ignore_ascii_case(md5)
        };
        self.0.lock().iter().find(is_wanted).map(|upload| upload.file.clone())
    }

    pub(crate) fn discard(&self, file: &Arc<TempPath>) {
        self.0.lock().retain(|upload| !Arc::ptr_eq(&upload.file, file));
    }
}

/// An empty folder with room for this many bytes. Blocking.
pub(super) fn folder(bytes: u64) -> Result<TempDir, Failure> {
    tempfile::Builder::new().prefix(PREFIX).tempdir_in(make_room(bytes)?).map_err(failed)
}

pub(super) fn failed(error: io::Error) -> Failure {
    let detail = format!("The phone could not keep a copy of the APK: {error}. Check its storage.");
    Failure::new(FILE_FAILED, detail)
}

fn make_room(bytes: u64) -> Result<std::path::PathBuf, Failure> {
    // Android's package service reads a shell's files only from its scratch folder.
    let parent = if super::has_shell() { platform::scratch_dir() } else { std::env::temp_dir() };
    for entry in fs::read_dir(&parent).map_err(failed)?.flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && age() > Some(ABANDONED_AFTER)
        {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
    let disk = rustix::fs::statvfs(&parent).map_err(|error| failed(error.into()))?;
    let needed = bytes.saturating_add(SPARE_BYTES);
    if disk.f_bavail.saturating_mul(disk.f_frsize) < needed {
        let detail =
            format!("Installing this needs {} of free storage on the phone.", size(needed));
        return Err(Failure::new(NO_SPACE, detail));
    }
    Ok(parent)
}
