//! Locks, checks and migrates the store. A file that is not understood is never written to.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

const FILE: &str = "huahua.db";

#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("another huahua-daemon is using {0}: stop it, or pass another --state-dir")]
    InUse(PathBuf),
    #[error(
        "cannot use the state folder {0}: {1}. Pass a folder that you can write as --state-dir"
    )]
    Folder(PathBuf, io::Error),
    #[error(
        "{0} is damaged ({1}) and was left as it is. Put back a copy, or move it away to start \
         anew and import a backup"
    )]
    Damaged(PathBuf, String),
    #[error("{0} was written by a newer huahua-daemon and was left as it is. Update the daemon")]
    Newer(PathBuf),
    #[error("cannot open {0}: {1}. Nothing in it is lost: free some space, and start again")]
    Write(PathBuf, rusqlite::Error),
}

/// Makes the folder if need be, and returns its real path with the lock on it.
pub(super) fn lock(dir: &Path) -> Result<(PathBuf, File), OpenError> {
    let unusable = |error| OpenError::Folder(dir.to_owned(), error);
    DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(unusable)?;
    let lock = File::create(dir.join("lock")).map_err(unusable)?;
    match lock.try_lock() {
        Ok(()) => Ok((dir.canonicalize().map_err(unusable)?, lock)),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(dir.to_owned())),
        Err(TryLockError::Error(error)) => Err(unusable(error)),
    }
}

pub(super) fn connect(dir: &Path) -> Result<Connection, OpenError> {
    let path = dir.join(FILE);
    if !path.exists() {
        create(dir, &path)?;
    }
    let (mut connection, version) = match inspect(&path) {
        Ok((_, _, report)) if report != "ok" => return Err(OpenError::Damaged(path, report)),
        Ok((_, 0, _)) => return Err(OpenError::Damaged(path, "it holds no HuAHua data".into())),
        Ok((connection, version, _)) => (connection, version),
        Err(error) if is_damage(&error) => return Err(OpenError::Damaged(path, error.to_string())),
        Err(error) => return Err(OpenError::Write(path, error)),
    };
    if migrations().iter().all(|&(number, _)| number < version) {
        return Err(OpenError::Newer(path));
    }
    let mut prepare = || {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        connection.set_prepared_statement_cache_capacity(64);
        // Android has no /tmp for SQLite's temporary tables.
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;",
        )?;
        migrate(&mut connection, version)
    };
    prepare().map_err(|error| OpenError::Write(path, error))?;
    Ok(connection)
}

/// One more connection to a store that [`connect`] has opened.
pub(super) fn reader(dir: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(dir.join(FILE), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.set_prepared_statement_cache_capacity(32);
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    // Each concurrent read has a connection, and one pass over a table would fill its cache of
    // 2 MB. This is 128 KiB; the system's page cache holds the rest.
    connection.pragma_update(None, "cache_size", -128)?;
    Ok(connection)
}

/// As opposed to a sound file that cannot be used now, as on a full disk.
fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, ReadOnly, SystemIoFailure};
    !matches!(
        error.sqlite_error_code(),
        Some(DiskFull | SystemIoFailure | CannotOpen | ReadOnly | DatabaseBusy)
    )
}

/// Builds the file under another name, so that an empty `huahua.db` always means damage.
/// The temporary file's mode is 0600, which SQLite passes on to its log.
fn create(dir: &Path, path: &Path) -> Result<(), OpenError> {
    let unusable = |error| OpenError::Folder(dir.to_owned(), error);
    let draft = tempfile::NamedTempFile::new_in(dir).map_err(unusable)?;
    Connection::open(draft.path())
        .and_then(|mut connection| migrate(&mut connection, 0))
        .map_err(|error| OpenError::Write(path.to_owned(), error))?;
    // A log left by a store that was moved away belongs to that store, not to this one.
    let _ = fs::rename(dir.join("huahua.db-wal"), dir.join("huahua.db-wal.orphaned"));
    draft.persist(path).map_err(|error| unusable(error.error))?;
    Ok(())
}

/// Opens the file, and reads its version and SQLite's verdict on it.
fn inspect(path: &Path) -> rusqlite::Result<(Connection, u32, String)> {
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let report = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    Ok((connection, version, report))
}

fn migrate(connection: &mut Connection, from: u32) -> rusqlite::Result<()> {
    let transaction = connection.transaction()?;
    for (number, sql) in migrations().into_iter().filter(|&(number, _)| number > from) {
        transaction.execute_batch(sql)?;
        transaction.pragma_update(None, "user_version", number)?;
    }
    transaction.commit()
}

/// The files `NNNN_name.sql`, in order.
fn migrations() -> Vec<(u32, &'static str)> {
    static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations");
    let mut all: Vec<_> = (FOLDER.files())
        .filter_map(|file| {
            let (number, _) = file.path().to_str()?.split_once('_')?;
            Some((number.parse().ok()?, file.contents_utf8()?))
        })
        .collect();
    all.sort_unstable();
    all
}
