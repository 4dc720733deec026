//! The daemon's state: one SQLite file in a private folder.

pub(crate) mod audit;
mod open;
mod settings;

use std::any::Any;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use huahua_protocol::Failure;
use huahua_protocol::failure::STORE_FAILED;
use parking_lot::{Mutex, RwLock};
use rusqlite::{Connection, Transaction};

use crate::changes::Changes;
pub(crate) use open::OpenError;
pub(crate) use settings::{Setting, Staged};

pub(crate) struct Store {
    dir: PathBuf,
    connection: Mutex<Connection>,
    settings: RwLock<HashMap<&'static str, Arc<dyn Any + Send + Sync>>>,
    pub(crate) changes: Changes,
    /// Held for as long as the store is open, so that two daemons never share one.
    _lock: File,
}

impl Store {
    pub(crate) fn open(dir: &Path) -> Result<Self, OpenError> {
        let (dir, lock) = open::lock(dir)?;
        Ok(Self {
            connection: Mutex::new(open::connect(&dir)?),
            dir,
            settings: RwLock::default(),
            changes: Changes::default(),
            _lock: lock,
        })
    }

    /// The state folder, with symlinks resolved.
    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        query(&self.connection.lock()).map_err(failed)
    }

    /// One transaction that is on the disk when this returns.
    pub(crate) fn write<T>(
        &self,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        let mut connection = self.connection.lock();
        connection.pragma_update(None, "synchronous", "FULL").map_err(failed)?;
        let result = transact(&mut connection, change);
        connection.pragma_update(None, "synchronous", "NORMAL").map_err(failed)?;
        result
    }

    /// One transaction that outlives the process but maybe not a power cut, and costs no `fsync`.
    pub(crate) fn write_quickly<T>(
        &self,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        transact(&mut self.connection.lock(), change)
    }
}

fn transact<T>(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
) -> Result<T, Failure> {
    let transaction = connection.transaction().map_err(failed)?;
    let value = change(&transaction).map_err(failed)?;
    transaction.commit().map_err(failed)?;
    Ok(value)
}

fn failed(cause: impl std::fmt::Display) -> Failure {
    let detail = format!("The daemon's store failed: {cause}. Check the phone's free space.");
    Failure::new(STORE_FAILED, detail)
}
