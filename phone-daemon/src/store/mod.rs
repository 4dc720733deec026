//! The daemon's state: one SQLite file in a private folder.
//!
//! There is one connection that writes, and others that read, so no reader waits for a long write.
//! Every method may be called from async code: it first hands the thread's other tasks to another.

mod open;
mod reserve;
mod settings;

use std::any::Any;
use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use huahua_protocol::failure::STORE_FAILED;
use huahua_protocol::{Failure, say};
use parking_lot::{Mutex, RwLock};
use rusqlite::{Connection, Transaction};
use tokio::task::block_in_place;

use crate::changes::{Changes, Topic};
pub(crate) use open::OpenError;
use reserve::is_out_of_space;
pub(crate) use settings::{Setting, Staged};

/// How many connections for reading stay open between reads.
const IDLE_READERS: usize = 2;
/// How long the writes of a burst are gathered.
const BATCH_TIME: Duration = Duration::from_millis(20);

pub(crate) struct Store {
    dir: PathBuf,
    /// Before the writer, so that it is closed last and empties SQLite's log into the file.
    readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
    /// Writes that nobody waits for, oldest first. They stay here while the disk is full.
    queued: Mutex<Vec<QueuedWrite>>,
    is_flush_due: AtomicBool,
    is_batching: AtomicBool,
    /// Set from the write that found the disk full until the reserve is back.
    is_full: AtomicBool,
    settings: RwLock<HashMap<&'static str, Arc<dyn Any + Send + Sync>>>,
    /// Held from reading a setting to storing its new value.
    updating: Mutex<()>,
    pub(crate) changes: Changes,
    /// Held for as long as the store is open, so that two daemons never share one.
    _lock: File,
}

struct QueuedWrite {
    /// Announced once it is written.
    topic: Topic,
    write: Box<Write>,
}

type Write = dyn Fn(&Transaction) -> rusqlite::Result<()> + Send;

impl Store {
    pub(crate) fn open(dir: &Path) -> Result<Self, OpenError> {
        let (dir, lock) = open::lock(dir)?;
        let writer = match open::connect(&dir) {
            Err(OpenError::Write(..)) if reserve::release(&dir) => open::connect(&dir)?,
            connection => connection?,
        };
        Ok(Self {
            readers: Mutex::default(),
            writer: Mutex::new(writer),
            queued: Mutex::default(),
            is_flush_due: AtomicBool::new(false),
            is_batching: AtomicBool::new(false),
            is_full: AtomicBool::new(!reserve::claim(&dir)),
            dir,
            settings: RwLock::default(),
            updating: Mutex::default(),
            changes: Changes::default(),
            _lock: lock,
        })
    }

    /// The state folder, with symlinks resolved.
    pub(crate) fn dir(&self) -> &Path {
        &self.dir
    }

    /// All that `query` reads is from one moment. It does not see writes that are still queued.
    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        block_in_place(|| {
            let idle = self.readers.lock().pop();
            let mut reader = idle.map_or_else(|| open::reader(&self.dir), Ok).map_err(failed)?;
            let value = reader.transaction().and_then(|snapshot| query(&snapshot));
            let mut readers = self.readers.lock();
            if readers.len() < IDLE_READERS {
                readers.push(reader);
            }
            value.map_err(failed)
        })
    }

    /// One transaction that is on the disk when this returns.
    pub(crate) fn write<T>(
        &self,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        self.with_writer(|writer| {
            writer.pragma_update(None, "synchronous", "FULL")?;
            let result = transact(writer, change);
            writer.pragma_update(None, "synchronous", "NORMAL")?;
            result
        })
    }

    /// One transaction that outlives the process but maybe not a power cut, and costs no `fsync`.
    pub(crate) fn write_quickly<T>(
        &self,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        self.with_writer(|writer| transact(writer, change))
    }

    /// Queues a write and returns at once. It is made before any write that is asked for later.
    pub(crate) fn write_later(
        self: &Arc<Self>,
        topic: Topic,
        write: impl Fn(&Transaction) -> rusqlite::Result<()> + Send + 'static,
    ) {
        self.queued.lock().push(QueuedWrite { topic, write: Box::new(write) });
        if let Ok(runtime) = tokio::runtime::Handle::try_current()
            && !self.is_flush_due.swap(true, Ordering::AcqRel)
        {
            let store = self.clone();
            runtime.spawn_blocking(move || {
                let mut writer = store.writer.lock();
                store.is_flush_due.store(false, Ordering::Release);
                store.write_queued(&mut writer)
            });
        }
    }

    /// As [`Self::write_later`], for a write that comes in bursts. The first is made at once, and
    /// those that follow it closely share a transaction.
    pub(crate) fn write_in_batch(
        self: &Arc<Self>,
        topic: Topic,
        write: impl Fn(&Transaction) -> rusqlite::Result<()> + Send + 'static,
    ) {
        self.queued.lock().push(QueuedWrite { topic, write: Box::new(write) });
        if let Ok(runtime) = tokio::runtime::Handle::try_current()
            && !self.is_batching.swap(true, Ordering::SeqCst)
        {
            let store = self.clone();
            runtime.spawn_blocking(move || store.write_batches());
        }
    }

    fn write_batches(&self) {
        loop {
            let written = self.write_queued(&mut self.writer.lock());
            std::thread::sleep(BATCH_TIME);
            self.is_batching.store(false, Ordering::SeqCst);
            let is_done = written.is_err() || self.queued.lock().is_empty();
            if is_done || self.is_batching.swap(true, Ordering::SeqCst) {
                return;
            }
        }
    }

    /// Makes the queued writes, unless another write keeps the store for longer than `timeout`.
    /// Returns whether none is left.
    pub(crate) fn flush(&self, timeout: Duration) -> bool {
        block_in_place(|| {
            let writer = self.writer.try_lock_for(timeout);
            writer.is_some_and(|mut writer| self.write_queued(&mut writer).is_ok())
        })
    }

    /// Fails while the disk is full, so that what space there is stays for the owner's own changes.
    pub(crate) fn require_room(&self) -> Result<(), Failure> {
        if !self.is_full.load(Ordering::Acquire) {
            return Ok(());
        }
        self.with_writer(|_| {
            self.is_full.store(!reserve::claim(&self.dir), Ordering::Release);
            Ok(())
        })?;
        if !self.is_full.load(Ordering::Acquire) {
            return Ok(());
        }
        let detail = say!(
            "The phone's storage is full, so nothing can be recorded, and nothing ran. The owner \
             has to free some space.",
            "手机存储空间已满，无法记录，因此没有执行任何操作。请先腾出一些空间。"
        );
        Err(Failure::new(STORE_FAILED, detail))
    }

    /// Moves SQLite's log into the file, which is then all of the store. Returns whether it could.
    pub(crate) fn checkpoint(&self) -> Result<bool, Failure> {
        let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
        self.with_writer(|writer| writer.query_row(sql, [], |row| Ok(!row.get::<_, bool>(0)?)))
    }

    fn with_writer<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        block_in_place(|| {
            let mut writer = self.writer.lock();
            self.write_queued(&mut writer).map_err(failed)?;
            work(&mut writer).inspect_err(|error| _ = self.make_room_after(error)).map_err(failed)
        })
    }

    fn write_queued(&self, writer: &mut Connection) -> rusqlite::Result<()> {
        let writes = std::mem::take(&mut *self.queued.lock());
        if writes.is_empty() {
            return Ok(());
        }
        let write_all = |db: &Transaction| {
            writes.iter().try_for_each(|queued| match (queued.write)(db) {
                // It would fail again, and hold up the others for good.
                Err(error) if !is_out_of_space(&error) => {
                    tracing::error!("a change of {} is not stored: {error}", queued.topic.0);
                    Ok(())
                }
                written => written,
            })
        };
        let written = match transact(writer, write_all) {
            Err(error) if self.make_room_after(&error) => transact(writer, write_all),
            written => written,
        };
        match written {
            Ok(()) => writes.iter().for_each(|queued| self.changes.announce(queued.topic)),
            Err(_) => drop(self.queued.lock().splice(..0, writes)),
        }
        written
    }

    /// If the disk was full, gives up the reserve. Returns whether that freed any space.
    fn make_room_after(&self, error: &rusqlite::Error) -> bool {
        is_out_of_space(error) && {
            self.is_full.store(true, Ordering::Release);
            reserve::release(&self.dir)
        }
    }
}

fn transact<T>(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = connection.transaction()?;
    let value = change(&transaction)?;
    transaction.commit()?;
    Ok(value)
}

fn failed(cause: impl std::fmt::Display) -> Failure {
    let detail = say!(
        "The daemon's store failed: {cause}. Check the phone's free space.",
        "无法读写 HuAHua 的数据（{cause}）。请检查手机的剩余空间。"
    );
    Failure::new(STORE_FAILED, detail)
}
