//! The trash. An item lies in a bin at the top of its root, so that getting there is a rename. The
//! index is in the store, out of an agent's reach, and its row is written before the item moves.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::files::{TOO_LARGE, TRASH_FULL};
use huahua_protocol::{Failure, now_ms, say};
use rusqlite::Row;

use super::history::Recorder;
use super::limits::is_private;
use super::resolve::stored_place;
use super::tree::{Copier, survey, transposed};
use super::{Access, At, Files, Kind, Monitor, Node, Scope};
use crate::changes::Topic;
use crate::gate::Place;
use crate::text::{from_root, shown, size};

const TOPIC: Topic = Topic("trash");
const BIN: &str = ".huahua-trash";
const MAX_ITEMS: u64 = 50_000;
/// No item makes room for another before it is this old.
const KEPT_MS: i64 = 7 * 24 * 60 * 60 * 1000;
/// Without hard links, a file up to this size is copied to the trash, so that its name never
/// stands empty. A larger one is renamed there just before its successor arrives.
const MAX_COPIED_BYTES: u64 = 16_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub(crate) id: String,
    bin: PathBuf,
    /// Where it was.
    pub(crate) path: PathBuf,
    pub(crate) is_folder: bool,
    pub(crate) bytes: u64,
    pub(crate) reason: Reason,
    pub(crate) at_ms: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Deleted,
    Replaced,
    /// Its successor is not in place yet.
    Replacing,
}

/// How something enters the trash.
pub(super) struct Admission<'a> {
    pub(super) id: &'a str,
    pub(super) recorder: &'a Recorder,
    /// See [`Scope::keeps_all`].
    pub(super) keeps_all: bool,
}

impl Reason {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Deleted => "deleted",
            Self::Replaced => "replaced",
            Self::Replacing => "replacing",
        }
    }
}

impl Item {
    /// Its old place, by which rules still judge it.
    pub(crate) fn origin(&self) -> Place {
        Place { is_folder: self.is_folder, ..stored_place(&self.path) }
    }

    pub(crate) fn kept_until_ms(&self) -> i64 {
        self.at_ms.saturating_add(KEPT_MS)
    }

    pub(super) fn node(&self) -> Result<Node, Failure> {
        let path = self.bin.join(BIN).join(&self.id);
        // Nothing but these very names ever leads to a bin, so letter case cannot mislead.
        Node::at(&Place { path, is_folder: false, ignores_case: true }).at(&self.path)
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let path = |column| row.get(column).map(|bytes| PathBuf::from(OsString::from_vec(bytes)));
        let reason: String = row.get("reason")?;
        let known =
            [Reason::Replaced, Reason::Replacing].into_iter().find(|it| it.as_str() == reason);
        Ok(Self {
            id: row.get("id")?,
            bin: path("bin")?,
            path: path("path")?,
            is_folder: row.get("is_folder")?,
            bytes: row.get::<_, i64>("bytes")?.unsigned_abs(),
            reason: known.unwrap_or(Reason::Deleted),
            at_ms: row.get("at_ms")?,
        })
    }
}

impl Scope<'_> {
    /// Whether the call may know of the item.
    pub(crate) fn sees(&self, item: &Item) -> bool {
        self.require_allowed(&item.origin(), Access::Read).is_ok()
    }

    /// Whether the call may destroy the item and all in it.
    pub(crate) fn may_purge(&self, item: &Item) -> bool {
        let origin = item.origin();
        let all_may_go = |node: Node| {
            let admits =
                |it: &Node| self.admits_entry(&transposed(it, &node, &origin), Access::Delete);
            node.kind != Kind::Folder || survey(&node, &admits).is_ok()
        };
        self.require_allowed(&origin, Access::Delete).is_ok()
            && item.node().map_or(true, all_may_go)
    }
}

impl Files {
    /// Newest first.
    pub(crate) fn trash(&self) -> Result<Vec<Item>, Failure> {
        self.items("SELECT * FROM trash WHERE reason != 'replacing' ORDER BY rowid DESC", [])
    }

    pub(crate) fn trash_item(&self, id: &str) -> Result<Item, Failure> {
        let found =
            self.items("SELECT * FROM trash WHERE id = ? AND reason != 'replacing'", [id])?;
        let detail = say!(
            "That item is no longer in the trash. List it again.",
            "回收站中已没有这一项，请刷新列表。"
        );
        found.into_iter().next().ok_or_else(|| Failure::new(NOT_FOUND, detail))
    }

    /// Deletes an item for good.
    pub(crate) fn purge(&self, item: &Item) -> Result<(), Failure> {
        match item.node() {
            Err(failure) if failure.code == NOT_FOUND => {}
            node => node?.remove().at(&item.path)?,
        }
        self.forget(item)
    }

    /// Puts `old` in the trash and has `rename` fill its place. If that fails, `old` stays.
    pub(super) fn replace(
        &self,
        old: &Node,
        admission: &Admission,
        rename: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<Option<Item>, Failure> {
        let keeps = admission.keeps_all || self.settings()?.trash;
        if !keeps && old.kind != Kind::Folder {
            return rename().map(|()| None);
        }
        let bytes = if keeps { survey(old, &|_| true)? } else { 0 };
        let item = self.put_in_trash(old, bytes, Reason::Replacing, admission, |slot| {
            let copy = |scratch: &Node| {
                let copied = Copier::faithful(&Monitor::default()).copy(old, scratch, 0);
                copied.and_then(|()| scratch.rename(slot)).at(old.path())
            };
            let stays = old.kind == Kind::File
                && (old.link_as(slot).is_ok()
                    || (bytes <= MAX_COPIED_BYTES && self.with_scratch(slot, copy).is_ok()));
            if stays { Ok(()) } else { self.carry(old, slot) }
        })?;
        if let Err(failure) = rename() {
            match old.again().at(old.path())?.kind {
                Kind::Missing => self.put_back(&item)?,
                _ => self.purge(&item)?,
            }
            return Err(failure);
        }
        if !keeps {
            return self.purge(&item).map(|()| None);
        }
        self.mark_replaced(&item)?;

        Ok(Some(item))
    }

    /// Indexes a node, and has `fill` bring it to its slot in a bin.
    pub(super) fn put_in_trash(
        &self,
        node: &Node,
        bytes: u64,
        reason: Reason,
        admission: &Admission,
        fill: impl FnOnce(&Node) -> Result<(), Failure>,
    ) -> Result<Item, Failure> {
        if !admission.keeps_all {
            for item in self.room_in_trash(node.path(), bytes, 1)? {
                self.evict(&item, admission.recorder)?;
            }
        }
        let id = admission.id.to_owned();
        // What is in no root is in a private folder, and must not come to lie on shared storage.
        let limits = self.limits()?;
        let in_root = limits.root_of(node.place()).filter(|_| !is_private(node.path()));
        let open = |top: &Path| Ok((top.to_owned(), open_bin(top)?.child(id.as_ref())?));
        let opened = in_root.and_then(|root| open(root).ok());
        let opened: std::io::Result<_> = opened.map_or_else(|| open(&limits.state), Ok);
        let (bin, slot) = opened.at(node.path())?;
        let (path, is_folder) = (node.path().to_owned(), node.kind == Kind::Folder);
        let item = Item { id, bin, path, is_folder, bytes, reason, at_ms: now_ms() };
        self.store.write(|db| {
            let (bin, path) = (item.bin.as_os_str().as_bytes(), item.path.as_os_str().as_bytes());
            let row = (&item.id, bin, path, is_folder, bytes as i64, reason.as_str(), item.at_ms);
            db.execute("INSERT INTO trash VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        })?;
        fill(&slot).inspect_err(|_| drop(self.purge(&item)))?;
        self.store.changes.announce(TOPIC);
        Ok(item)
    }

    /// The old items that have to go for `count` more of `bytes` in all to fit. Fails if they
    /// cannot fit. `path` names them in that failure.
    pub(super) fn room_in_trash(
        &self,
        path: &Path,
        bytes: u64,
        count: u64,
    ) -> Result<Vec<Item>, Failure> {
        let settings = self.settings()?;
        if !settings.trash {
            return Ok(Vec::new());
        }
        let quota = settings.trash_quota();
        let (path, needed, limit) = (shown(path), size(bytes), size(quota));
        if bytes > quota {
            let detail = say!(
                "{path} has {needed}, and the trash holds {limit}. Delete it with permanent set, or \
                 have the owner raise the quota.",
                "{path} 有 {needed}，而回收站只能容纳 {limit}。请调大回收站的容量，或将它永久删除。"
            );
            return Err(Failure::new(TOO_LARGE, detail));
        }
        let (held_items, held_bytes): (i64, i64) = self.store.read(|db| {
            db.prepare_cached("SELECT items, bytes FROM trash_totals")?
                .query_row([], |row| row.try_into())
        })?;
        let mut excess_items = (held_items.unsigned_abs() + count).saturating_sub(MAX_ITEMS);
        let mut excess_bytes = (held_bytes.unsigned_abs() + bytes).saturating_sub(quota);
        let mut leaving = Vec::new();
        self.store.read(|db| {
            let sql =
                "SELECT * FROM trash WHERE at_ms <= ? AND reason != 'replacing' ORDER BY rowid";
            let mut query = db.prepare_cached(sql)?;
            let mut old = query.query_map([now_ms() - KEPT_MS], Item::from_row)?;
            while excess_items + excess_bytes > 0
                && let Some(item) = old.next().transpose()?
            {
                excess_items = excess_items.saturating_sub(1);
                excess_bytes = excess_bytes.saturating_sub(item.bytes);
                leaving.push(item);
            }
            Ok(())
        })?;
        if excess_items + excess_bytes == 0 {
            return Ok(leaving);
        }
        let held = size(held_bytes.unsigned_abs());
        let detail = say!(
            "The trash has no room for {path} ({needed}), so nothing was changed. It holds {held} of \
             {limit} in {held_items} items, and keeps each for 7 days. Have the owner empty it or raise \
             the quota, or delete with permanent set.",
            "回收站放不下 {path}（{needed}），因此没有改动。回收站已用 {held}（上限 {limit}），共 \
             {held_items} 项，每项至少保留 7 天。请清空回收站或调大它的容量。"
        );
        Err(Failure::new(TRASH_FULL, detail))
    }

    fn evict(&self, item: &Item, recorder: &Recorder) -> Result<(), Failure> {
        let (path, bytes) = (from_root(&item.path, self.first_root().as_deref()), size(item.bytes));
        let summary = say!(
            "The trash was full, so {path} ({bytes}) was deleted for good after more than 7 days",
            "回收站已满，存放超过 7 天的 {path}（{bytes}）已被永久删除"
        );
        let record = recorder.journal_record()?.journal().begin_for_owner("evict", summary);
        record.enter()?;
        let purged = self.purge(item);
        record.finish(purged.as_ref().err().map(|failure| &failure.code));
        purged
    }

    /// Squares the index with the bins after a run that was cut short.
    pub(super) fn mend_trash(&self) -> Result<(), Failure> {
        for item in self.items("SELECT * FROM trash", [])? {
            // A bin that cannot be opened may be on a card that is out.
            let Ok(node) = item.node() else { continue };
            if node.kind == Kind::Missing {
                self.forget(&item)?;
            } else if item.reason == Reason::Replacing && self.put_back(&item).is_err() {
                self.mark_replaced(&item)?;
            }
        }
        Ok(())
    }

    fn put_back(&self, item: &Item) -> Result<(), Failure> {
        let home = Node::at(&item.origin()).at(&item.path)?;
        if home.kind != Kind::Missing {
            return Err(super::already_exists(&item.path));
        }
        self.carry(&item.node()?, &home)?;
        self.forget(item)
    }

    fn mark_replaced(&self, item: &Item) -> Result<(), Failure> {
        self.change_row("UPDATE trash SET reason = 'replaced' WHERE id = ?", item)
    }

    pub(super) fn forget(&self, item: &Item) -> Result<(), Failure> {
        self.change_row("DELETE FROM trash WHERE id = ?", item)
    }

    fn change_row(&self, sql: &str, item: &Item) -> Result<(), Failure> {
        self.store.write_quickly(|db| db.execute(sql, [&item.id]))?;
        self.store.changes.announce(TOPIC);
        Ok(())
    }

    fn items(&self, sql: &str, values: impl rusqlite::Params) -> Result<Vec<Item>, Failure> {
        self.store.read(|db| db.prepare_cached(sql)?.query_map(values, Item::from_row)?.collect())
    }
}

fn open_bin(top: &Path) -> std::io::Result<Node> {
    let bin = Node::at(&stored_place(&top.join(BIN)))?;
    if bin.kind == Kind::Missing {
        bin.make_folder(0o700)?;
        // Keeps deleted photos out of the gallery.
        let _ = bin.child(".nomedia".as_ref())?.create(0o600);
    }
    Ok(bin)
}
