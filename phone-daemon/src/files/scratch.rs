//! Hidden names for work in progress, and moves across file systems, which need them.
//!
//! Each name is in the store before it is used, so the next start clears away what a kill left.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use huahua_protocol::{Failure, secret};

use super::errors::changed_meanwhile;
use super::history::Stamp;
use super::resolve::stored_place;
use super::tree::Copier;
use super::{At, Files, Monitor, Node};

const PREFIX: &str = ".huahua-draft-";

impl Files {
    /// Moves a node to a free name, across file systems too.
    pub(super) fn move_to_free_name(&self, from: &Node, to: &Node) -> Result<(), Failure> {
        match from.rename(to) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                self.copy_across(from, to, &Monitor::default(), |copy| {
                    copy.rename(to).at(to.path())
                })
            }
            renamed => renamed.at(from.path()),
        }
    }

    /// The original is removed only once its copy is complete, up to date, synced and in place. It
    /// is renamed to a scratch name first, so that a crash never leaves half of it.
    pub(super) fn copy_across<T>(
        &self,
        from: &Node,
        to: &Node,
        monitor: &Monitor,
        place: impl FnOnce(&Node) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let state = || from.refreshed().and_then(|now| Stamp::of_all(&now)).at(from.path());
        let copied_state = state()?;
        self.with_scratch(from, |discarded| {
            self.with_scratch(to, |copy| {
                Copier::faithful(monitor).copy(from, copy, 0).at(to.path())?;
                let _guard = self.renaming.lock();
                if state()? != copied_state {
                    return Err(changed_meanwhile(from.path()));
                }
                let placed = place(&copy.refreshed().at(to.path())?)?;
                to.sync_name();
                from.rename(discarded).at(from.path()).map(|()| placed)
            })
        })
    }

    /// Gives `work` a hidden name beside a node. What is left under that name is removed.
    pub(super) fn with_scratch<T>(
        &self,
        beside: &Node,
        work: impl FnOnce(&Node) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let scratch = self.reserve_scratch(beside)?;
        let result = work(&scratch);
        self.release_scratch(&scratch);
        result
    }

    pub(super) fn reserve_scratch(&self, beside: &Node) -> Result<Node, Failure> {
        let name = format!("{PREFIX}{}", secret::id());
        let scratch = beside.sibling(name.as_ref()).at(beside.path())?;
        let path = scratch.path().as_os_str().as_bytes();
        self.store.write_quickly(|db| db.execute("INSERT INTO drafts VALUES (?)", [path]))?;
        Ok(scratch)
    }

    /// If this fails, the row stays and the next start tries again.
    pub(super) fn release_scratch(&self, scratch: &Node) {
        if scratch.refreshed().and_then(|scratch| scratch.remove()).is_ok() {
            let _ = self.forget_scratch(scratch.path());
        }
    }

    fn forget_scratch(&self, path: &Path) -> Result<usize, Failure> {
        let path = path.as_os_str().as_bytes();
        self.store.write_quickly(|db| db.execute("DELETE FROM drafts WHERE path = ?", [path]))
    }

    pub(super) fn remove_stale_drafts(&self) -> Result<(), Failure> {
        let paths: Vec<Vec<u8>> = self.store.read(|db| {
            db.prepare("SELECT path FROM drafts")?.query_map([], |row| row.get(0))?.collect()
        })?;
        for path in paths.into_iter().map(|path| PathBuf::from(OsString::from_vec(path))) {
            let is_ours =
                path.file_name().is_some_and(|name| name.as_bytes().starts_with(PREFIX.as_bytes()));
            match Node::at(&stored_place(&path)) {
                Ok(scratch) if is_ours => self.release_scratch(&scratch),
                _ => drop(self.forget_scratch(&path)?),
            }
        }
        Ok(())
    }
}
