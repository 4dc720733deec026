//! A file that only takes up space. It is deleted when the disk is full, so that the owner can
//! still revoke, deny and stop, and the daemon can still start.

use std::fs;
use std::path::Path;

use rusqlite::ErrorCode;

const FILE: &str = "reserve";
/// A change by the owner adds some tens of kilobytes to SQLite's log.
const BYTES: usize = 2 << 20;

/// Makes the file if it is missing. Returns whether it is there.
pub(super) fn claim(dir: &Path) -> bool {
    let path = dir.join(FILE);
    fs::metadata(&path).is_ok_and(|file| file.len() == BYTES as u64)
        || fs::write(&path, vec![0; BYTES]).inspect_err(|_| _ = release(dir)).is_ok()
}

/// Returns whether there was a file to delete.
pub(super) fn release(dir: &Path) -> bool {
    fs::remove_file(dir.join(FILE)).is_ok()
}

/// SQLite reports a quota, and a full disk under its shared memory, as a failure of I/O.
pub(super) fn is_out_of_space(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
}
