//! The journal: who did what, why it was let through, and how it ended.
//!
//! An entry is one call, one request for access or one action of the owner, and holds a row for
//! each of its operations. The log and the history of tasks are views of it. It never holds a
//! call's arguments, which may be passwords or the contents of files.

pub(crate) mod log;
mod record;
pub(crate) mod tasks;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use huahua_protocol::failure::INTERRUPTED;
use huahua_protocol::{Failure, Text};
use rusqlite::types::FromSqlError;
use rusqlite::{Connection, Row};
use serde::de::DeserializeOwned;

use crate::changes::Topic;
use crate::store::Store;
pub(crate) use record::{Kind, Record};

/// The outcome of an entry whose work has not ended.
const RUNNING: &str = "running";
/// How long a view or an action of the owner waits for queued rows while a long write runs.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Journal {
    store: Arc<Store>,
    /// Ids are given out here, so that nobody has to wait for a row to be written to know its id.
    last_entry: Arc<AtomicI64>,
    last_task: Arc<AtomicI64>,
}

impl Journal {
    /// Marks the entries and tasks that the last run left open as interrupted or ended.
    pub(crate) fn open(store: Arc<Store>) -> Result<Self, Failure> {
        let (last_entry, last_task) = store.read(|db| {
            let sql = "SELECT (SELECT ifnull(max(id), 0) FROM journal),
                              (SELECT ifnull(max(id), 0) FROM tasks)";
            db.query_row(sql, [], |row| <(i64, i64)>::try_from(row))
        })?;
        store.write_later(Topic::LOG, |db| {
            let sql = "UPDATE journal SET outcome = ? WHERE outcome = ?";
            db.execute(sql, (INTERRUPTED.as_str(), RUNNING))?;
            tasks::end_all(db)
        });
        store.flush(FLUSH_TIMEOUT);
        let [last_entry, last_task] = [last_entry, last_task].map(|id| Arc::new(id.into()));
        Ok(Self { store, last_entry, last_task })
    }

    /// Starts an entry. `client` is an id and a name.
    pub(crate) fn begin(&self, kind: Kind, client: (&str, &str), name: &str) -> Record {
        Record::new(self.clone(), kind, client, name)
    }

    /// Starts the entry of something that the owner does.
    pub(crate) fn begin_for_owner(&self, name: &str, summary: Text) -> Record {
        self.begin(Kind::Owner, ("", "owner"), name).about(summary)
    }

    /// Notes something that the owner has done.
    pub(crate) fn owner_did(&self, name: &str, summary: Text) {
        self.begin_for_owner(name, summary).finish(None);
        self.store.flush(FLUSH_TIMEOUT);
    }

    /// Reads the journal with the entries of all calls that have returned.
    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        self.store.flush(FLUSH_TIMEOUT);
        self.store.read(query)
    }
}

fn next(last: &AtomicI64) -> i64 {
    last.fetch_add(1, Ordering::Relaxed) + 1
}

/// The variant of an enum whose name a column holds.
fn variant<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    let name = serde_json::Value::String(row.get(column)?);
    Ok(T::deserialize(name).map_err(FromSqlError::other)?)
}
