//! The hidden files and folders that a transfer writes before its result is complete.
//!
//! Each is noted in the state folder, in a file that is locked while its transfer runs. The system
//! drops the lock when a process dies, so a note that can be locked was left by a killed host.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const PREFIX: &str = ".huahua-";

/// A name for a file or a folder. What is under it is removed when this is dropped.
pub(super) struct PartialFile {
    pub(super) path: PathBuf,
    note: PathBuf,
    _lock: File,
}

impl PartialFile {
    pub(super) fn beside(target: &Path, state: &Path) -> io::Result<Self> {
        let (folder, id) =
            (target.parent().unwrap_or(target), uuid::Uuid::new_v4().simple().to_string());
        fs::create_dir_all(folder)?;
        fs::create_dir_all(notes(state))?;
        let (path, note) = (folder.join(format!("{PREFIX}{id}.part")), notes(state).join(id));
        let mut lock = File::create_new(&note)?;
        lock.lock()?;
        lock.write_all(path.to_string_lossy().as_bytes())?;
        Ok(Self { path, note, _lock: lock })
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        remove(&self.path, &self.note);
    }
}

/// Removes the partial files of hosts that were killed.
pub(super) fn remove_abandoned(state: &Path) {
    for note in fs::read_dir(notes(state)).into_iter().flatten().flatten().map(|entry| entry.path())
    {
        let (Ok(mut file), mut path) = (File::open(&note), String::new()) else { continue };
        // An empty note is one that is about to be locked.
        if file.try_lock().is_ok() && file.read_to_string(&mut path).is_ok() {
            let name = Path::new(&path).file_name().and_then(|name| name.to_str());
            if name.is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(".part")) {
                remove(path.as_ref(), &note);
            }
        }
    }
}

/// The note stays for another try if the part does.
fn remove(part: &Path, note: &Path) {
    let _ = fs::remove_file(part).or_else(|_| fs::remove_dir_all(part));
    if part.symlink_metadata().is_err() {
        let _ = fs::remove_file(note);
    }
}

fn notes(state: &Path) -> PathBuf {
    state.join("pulls")
}
