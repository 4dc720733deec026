//! Moves things into the trash. An item's row is written before the item moves, so the next start
//! can finish or roll back what a crash interrupted.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use huahua_protocol::{Failure, now_ms};

use super::{BIN, TOPIC, TrashItem, TrashReason};
use crate::files::history::Recorder;
use crate::files::limits::is_private;
use crate::files::resolve::stored_place;
use crate::files::tree::{Copier, survey};
use crate::files::{At, Files, Kind, Monitor, Node, already_exists};

/// Without hard links, a file up to this size is copied to the trash, so that its path exists
/// throughout. A larger one is renamed there just before its replacement takes its name.
const MAX_COPIED_BYTES: u64 = 16_000_000;

/// How something enters the trash.
pub(in crate::files) struct TrashRequest<'a> {
    pub(in crate::files) id: &'a str,
    pub(in crate::files) recorder: &'a Recorder,
    /// See `Scope::always_trashes`.
    pub(in crate::files) always_trashes: bool,
}

impl Files {
    /// Puts `old` in the trash and has `rename` put the new node at its path. If that fails, `old` stays.
    pub(in crate::files) fn replace(
        &self,
        old: &Node,
        request: &TrashRequest,
        rename: impl FnOnce() -> Result<(), Failure>,
    ) -> Result<Option<TrashItem>, Failure> {
        let keeps = request.always_trashes || self.settings()?.trash;
        if !keeps && old.kind != Kind::Folder {
            return rename().map(|()| None);
        }
        let bytes = if keeps { survey(old, &|_| true)? } else { 0 };
        let item = self.put_in_trash(old, bytes, TrashReason::Replacing, request, |slot| {
            let copy = |scratch: &Node| {
                let copied = Copier::faithful(&Monitor::default()).copy(old, scratch, 0);
                copied.and_then(|()| scratch.rename(slot)).at(old.path())
            };
            let stays = old.kind == Kind::File
                && (old.link_as(slot).is_ok()
                    || (bytes <= MAX_COPIED_BYTES && self.with_scratch(slot, copy).is_ok()));
            if stays { Ok(()) } else { self.move_to_free_name(old, slot) }
        })?;
        if let Err(failure) = rename() {
            match old.refreshed().at(old.path())?.kind {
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
    pub(in crate::files) fn put_in_trash(
        &self,
        node: &Node,
        bytes: u64,
        reason: TrashReason,
        request: &TrashRequest,
        fill: impl FnOnce(&Node) -> Result<(), Failure>,
    ) -> Result<TrashItem, Failure> {
        if !request.always_trashes {
            for item in self.room_in_trash(node.path(), bytes, 1)? {
                self.evict(&item, request.recorder)?;
            }
        }
        let id = request.id.to_owned();
        // A file from a private folder must not end up on shared storage, so it goes to the
        // state folder's bin.
        let limits = self.limits()?;
        let in_root = limits.root_of(node.place()).filter(|_| !is_private(node.path()));
        let open = |top: &Path| Ok((top.to_owned(), open_bin(top)?.child(id.as_ref())?));
        let opened = in_root.and_then(|root| open(root).ok());
        let opened: std::io::Result<_> = opened.map_or_else(|| open(&limits.state), Ok);
        let (bin, slot) = opened.at(node.path())?;
        let (path, is_folder) = (node.path().to_owned(), node.kind == Kind::Folder);
        let item = TrashItem { id, bin, path, is_folder, bytes, reason, at_ms: now_ms() };
        self.store.write(|db| {
            let (bin, path) = (item.bin.as_os_str().as_bytes(), item.path.as_os_str().as_bytes());
            let row = (&item.id, bin, path, is_folder, bytes as i64, reason.as_str(), item.at_ms);
            db.execute("INSERT INTO trash VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        })?;
        fill(&slot).inspect_err(|_| drop(self.purge(&item)))?;
        self.store.changes.announce(TOPIC);
        Ok(item)
    }

    /// Makes the index agree with the bins after a crash.
    pub(in crate::files) fn recover_trash(&self) -> Result<(), Failure> {
        for item in self.items("SELECT * FROM trash", [])? {
            // A bin that cannot be opened may be on a card that is out.
            let Ok(node) = item.node() else { continue };
            if node.kind == Kind::Missing {
                self.forget(&item)?;
            } else if item.reason == TrashReason::Replacing && self.put_back(&item).is_err() {
                self.mark_replaced(&item)?;
            }
        }
        Ok(())
    }

    fn put_back(&self, item: &TrashItem) -> Result<(), Failure> {
        let home = Node::at(&item.origin()).at(&item.path)?;
        if home.kind != Kind::Missing {
            return Err(already_exists(&item.path));
        }
        self.move_to_free_name(&item.node()?, &home)?;
        self.forget(item)
    }

    fn mark_replaced(&self, item: &TrashItem) -> Result<(), Failure> {
        self.change_row("UPDATE trash SET reason = 'replaced' WHERE id = ?", item)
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
