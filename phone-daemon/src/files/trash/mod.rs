//! The trash. Items are kept in a hidden *bin* at the top of their root, so that trashing is a
//! rename. The index is in the store, where agents cannot change it.

mod put;
mod quota;

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Failure, say};
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::resolve::stored_place;
use super::tree::{survey, transposed};
use super::{Access, At, Files, Kind, Node, Scope};
use crate::changes::Topic;
use crate::gate::Place;
pub(super) use put::TrashRequest;

const TOPIC: Topic = Topic("trash");
const BIN: &str = ".huahua-trash";
/// No item is evicted before it is this old.
const KEPT_MS: i64 = 7 * 24 * 60 * 60 * 1000;

#[derive(Clone, Debug)]
pub(crate) struct TrashItem {
    pub(crate) id: String,
    /// The folder that holds its bin: a root, or the state folder.
    bin: PathBuf,
    /// Where it was.
    pub(crate) path: PathBuf,
    pub(crate) is_folder: bool,
    pub(crate) bytes: u64,
    pub(crate) reason: TrashReason,
    pub(crate) at_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TrashReason {
    Deleted,
    Replaced,
    /// Its replacement is not in place yet.
    Replacing,
}

impl TrashReason {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Deleted => "deleted",
            Self::Replaced => "replaced",
            Self::Replacing => "replacing",
        }
    }
}

impl TrashItem {
    /// Its old place, by which rules still judge it.
    pub(crate) fn origin(&self) -> Place {
        Place { is_folder: self.is_folder, ..stored_place(&self.path) }
    }

    pub(crate) fn kept_until_ms(&self) -> i64 {
        self.at_ms.saturating_add(KEPT_MS)
    }

    pub(super) fn node(&self) -> Result<Node, Failure> {
        let path = self.bin.join(BIN).join(&self.id);
        // Only the daemon makes these paths, so there is no need to probe the storage for case.
        Node::at(&Place { path, is_folder: false, ignores_case: true }).at(&self.path)
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let path = |column| row.get(column).map(|bytes| PathBuf::from(OsString::from_vec(bytes)));
        let reason: String = row.get("reason")?;
        let known = [TrashReason::Replaced, TrashReason::Replacing]
            .into_iter()
            .find(|known| known.as_str() == reason);
        Ok(Self {
            id: row.get("id")?,
            bin: path("bin")?,
            path: path("path")?,
            is_folder: row.get("is_folder")?,
            bytes: row.get::<_, i64>("bytes")?.unsigned_abs(),
            reason: known.unwrap_or(TrashReason::Deleted),
            at_ms: row.get("at_ms")?,
        })
    }
}

impl Scope<'_> {
    /// Whether the call may know of the item.
    pub(crate) fn sees(&self, item: &TrashItem) -> bool {
        self.require_allowed(&item.origin(), Access::Read).is_ok()
    }

    /// Whether the call may destroy the item and all in it.
    pub(crate) fn may_purge(&self, item: &TrashItem) -> bool {
        let origin = item.origin();
        let all_may_go = |node: Node| {
            let admits = |entry: &Node| {
                self.admits_entry(&transposed(entry, &node, &origin), Access::Delete)
            };
            node.kind != Kind::Folder || survey(&node, &admits).is_ok()
        };
        self.require_allowed(&origin, Access::Delete).is_ok()
            && item.node().map_or(true, all_may_go)
    }
}

impl Files {
    /// Newest first.
    pub(crate) fn trash(&self) -> Result<Vec<TrashItem>, Failure> {
        self.scan_trash("/".as_ref(), |items| items.collect())
    }

    /// Hands `read` the items that were in or below a folder, newest first, one at a time. A full
    /// trash takes some megabytes, and many clients may look at once.
    pub(crate) fn scan_trash<T>(
        &self,
        folder: &Path,
        read: impl FnOnce(&mut dyn Iterator<Item = TrashItem>) -> T,
    ) -> Result<T, Failure> {
        self.store.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT * FROM trash WHERE reason != 'replacing' AND substr(path, 1, length(?1)) = ?1
                 ORDER BY rowid DESC",
            )?;
            let rows = query.query_map([folder.as_os_str().as_encoded_bytes()], TrashItem::from_row)?;
            let mut error = None;
            let items = rows.map_while(|row| row.map_err(|cause| error = Some(cause)).ok());
            let value = read(&mut items.filter(|item| item.path.starts_with(folder)));
            error.map_or(Ok(value), Err)
        })
    }

    pub(crate) fn trash_item(&self, id: &str) -> Result<TrashItem, Failure> {
        let found =
            self.items("SELECT * FROM trash WHERE id = ? AND reason != 'replacing'", [id])?;
        let detail = say!(
            "That item is no longer in the trash. List it again.",
            "回收站中已没有这一项，请刷新列表。"
        );
        found.into_iter().next().ok_or_else(|| Failure::new(NOT_FOUND, detail))
    }

    /// Deletes an item for good.
    pub(crate) fn purge(&self, item: &TrashItem) -> Result<(), Failure> {
        match item.node() {
            Err(failure) if failure.code == NOT_FOUND => {}
            node => node?.remove().at(&item.path)?,
        }
        self.forget(item)
    }

    pub(super) fn forget(&self, item: &TrashItem) -> Result<(), Failure> {
        self.change_row("DELETE FROM trash WHERE id = ?", item)
    }

    fn change_row(&self, sql: &str, item: &TrashItem) -> Result<(), Failure> {
        self.store.write_quickly(|db| db.execute(sql, [&item.id]))?;
        self.store.changes.announce(TOPIC);
        Ok(())
    }

    fn items(&self, sql: &str, values: impl rusqlite::Params) -> Result<Vec<TrashItem>, Failure> {
        self.store
            .read(|db| db.prepare_cached(sql)?.query_map(values, TrashItem::from_row)?.collect())
    }
}
