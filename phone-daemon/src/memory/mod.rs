//! The agents' long-term memory: entities with observations, and relations between them.
//!
//! The functions take a connection or a transaction, so that a caller can put several of them, or
//! a whole restore, into one.

pub(crate) mod change;
pub(crate) mod file;
mod index;
pub(crate) mod limits;
pub(crate) mod read;
pub(crate) mod search;
pub(crate) mod undo;

use huahua_protocol::Failure;

use crate::changes::Topic;
use crate::journal::Record;
use crate::store::Store;
pub(crate) use change::GraphEditor;

pub(crate) const CHANGED: Topic = Topic("memory");
/// MCPBox's name for "no folder".
const UNCATEGORISED: &str = "未分类";

/// Changes the memory in one transaction, and notes each change under the record's entry.
pub(crate) fn edit<T>(
    store: &Store,
    record: &Record,
    author: &str,
    change: impl FnOnce(GraphEditor) -> rusqlite::Result<T>,
) -> Result<T, Failure> {
    let entry = Some(record.enter()?);
    let value = store.write(|db| change(GraphEditor { db, author, entry }))?;
    store.changes.announce(CHANGED);
    Ok(value)
}
