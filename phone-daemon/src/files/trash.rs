//! The trash. An item lies in a bin at the top of its root, so that getting there is a rename. The
//! index is in the store, out of an agent's reach, and its row is written before the item moves.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::files::TOO_LARGE;
use huahua_protocol::{Failure, now_ms, secret};
use rusqlite::Row;

use super::change::{Copier, open_destination, survey, transposed};
use super::draft::stored_place;
use super::limits::is_private;
use super::{Access, At, Destination, Files, Kind, Located, Monitor, Node, Scope};
use crate::changes::Topic;
use crate::gate::Place;
use crate::text::{shown, size};

const TOPIC: Topic = Topic("trash");
const BIN: &str = ".huahua-trash";
const MAX_ITEMS: u32 = 50_000;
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

    fn node(&self) -> Result<Node, Failure> {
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
        let detail = "The trash has no item with that id. List it again.";
        found.into_iter().next().ok_or_else(|| Failure::new(NOT_FOUND, detail))
    }

    /// Where an item would be restored to: its old place, unless another is named.
    pub(crate) fn restored_place(
        &self,
        item: &Item,
        named: Option<&str>,
    ) -> Result<Located, Failure> {
        let located = match named.filter(|it| !it.is_empty()) {
            Some(destination) => self.landing(destination, &item.path)?,
            None => self.locate_exact(&item.path, Access::Write)?,
        };
        Ok(located.for_folder(item.is_folder))
    }

    /// Every entry is judged as a read at its old place and a write at its new one. Returns what
    /// was replaced.
    pub(crate) fn restore(
        &self,
        scope: &Scope,
        item: &Item,
        target: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        let (origin, place) = (item.origin(), &target.located.place);
        let node = item.node().ok().filter(|node| node.kind != Kind::Missing).ok_or_else(|| {
            let detail = format!("Something else removed {} from the trash.", shown(&item.path));
            Failure::new(NOT_FOUND, detail)
        })?;
        let admits = |entry: &Node| {
            scope.permits(&transposed(entry, &node, &origin), Access::Read)
                && scope.admits_entry(&transposed(entry, &node, place), Access::Write)
        };
        survey(&node, &admits)?;
        let to = open_destination(scope, &node, target)?;
        // What it replaces may push the trash over its quota, which must not cost this item.
        self.restoring.lock().push(item.id.clone());
        let delivered = self.deliver(&node, &to, target.overwrite, monitor);
        self.restoring.lock().retain(|id| *id != item.id);
        let replaced = delivered?;
        self.forget(item)?;
        self.announce_media(&[to.path()]);
        Ok(replaced)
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
        rename: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<Option<Item>, Failure> {
        let keeps = self.settings()?.trash;
        if !keeps && old.kind != Kind::Folder {
            return rename().map(|()| None);
        }
        let bytes = if keeps { survey(old, &|_| true)? } else { 0 };
        let item = self.put_in_trash(old, bytes, Reason::Replacing, |slot| {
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
        self.enforce_quota();
        Ok(Some(item))
    }

    /// Indexes a node, and has `fill` bring it to its slot in a bin.
    pub(super) fn put_in_trash(
        &self,
        node: &Node,
        bytes: u64,
        reason: Reason,
        fill: impl FnOnce(&Node) -> Result<(), Failure>,
    ) -> Result<Item, Failure> {
        self.check_fits_trash(node.path(), bytes)?;
        let id = secret::id();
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

    pub(super) fn check_fits_trash(&self, path: &Path, bytes: u64) -> Result<(), Failure> {
        let settings = self.settings()?;
        if !settings.trash || bytes <= settings.trash_quota() {
            return Ok(());
        }
        let detail = format!(
            "{} has {}, and the trash holds {}. Delete it with permanent set, or have the owner \
             raise the quota.",
            shown(path),
            size(bytes),
            size(settings.trash_quota())
        );
        Err(Failure::new(TOO_LARGE, detail))
    }

    /// Drops the oldest items until the rest fit.
    pub(super) fn enforce_quota(&self) {
        let beyond = "SELECT * FROM (
                SELECT *, sum(bytes) OVER newer AS total, count(*) OVER newer AS position
                FROM trash WINDOW newer AS (ORDER BY rowid DESC)
            ) WHERE total > ? OR position > ?";
        let evict = || {
            let quota = i64::try_from(self.settings()?.trash_quota()).unwrap_or(i64::MAX);
            let items = self.items(beyond, (quota, MAX_ITEMS))?;
            let restoring = self.restoring.lock().clone();
            items.iter().filter(|it| !restoring.contains(&it.id)).try_for_each(|it| self.purge(it))
        };
        if let Err(failure) = evict() {
            tracing::warn!("cannot bring the trash under its quota: {failure}");
        }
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

    fn forget(&self, item: &Item) -> Result<(), Failure> {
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
