//! New content takes shape under a hidden name beside its destination, and arrives by one rename.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use huahua_protocol::{Failure, secret};
use rustix::io::Errno;

use super::trash::Item;
use super::{Access, At, Files, Kind, Located, Node, Scope, storage};
use crate::gate::{Permit, Place};

const PREFIX: &str = ".huahua-draft-";

/// A file that is being written. Dropping it leaves the destination as it was.
pub(crate) struct Draft {
    files: Arc<Files>,
    file: File,
    scratch: Node,
    target: Node,
}

impl Files {
    /// Starts a file, making the folders above it.
    pub(crate) fn create(
        self: &Arc<Self>,
        permit: &Permit,
        located: &Located,
    ) -> Result<Draft, Failure> {
        self.create_in(&self.scope(permit)?, located, true)
    }

    pub(crate) fn create_in(
        self: &Arc<Self>,
        scope: &Scope,
        located: &Located,
        make_parents: bool,
    ) -> Result<Draft, Failure> {
        let target = destination(scope, located, make_parents)?;
        let old = match target.kind {
            Kind::Missing => None,
            Kind::File => Some(target.facts().at(target.path())?),
            Kind::Folder => return Err(Errno::ISDIR).at(target.path()),
            _ => return Err(io::Error::other("it is not an ordinary file")).at(target.path()),
        };
        let scratch = self.reserve_scratch(&target)?;
        let file = scratch.create(old.map_or(0o666, |_| 0o600));
        let file = file.inspect_err(|_| self.release_scratch(&scratch)).at(target.path())?;
        old.inspect(|old| old.impose_on(&file));
        Ok(Draft { files: self.clone(), file, scratch, target })
    }

    /// Lends `work` a hidden name beside a node. What is left under that name is removed.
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

    fn reserve_scratch(&self, beside: &Node) -> Result<Node, Failure> {
        let name = format!("{PREFIX}{}", secret::id());
        let scratch = beside.sibling(name.as_ref()).at(beside.path())?;
        let path = scratch.path().as_os_str().as_bytes();
        self.store.write_quickly(|db| db.execute("INSERT INTO drafts VALUES (?)", [path]))?;
        Ok(scratch)
    }

    /// If this fails, the row stays and the next start tries again.
    fn release_scratch(&self, scratch: &Node) {
        if scratch.again().and_then(|scratch| scratch.remove()).is_ok() {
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
                path.file_name().is_some_and(|it| it.as_bytes().starts_with(PREFIX.as_bytes()));
            match Node::at(&stored_place(&path)) {
                Ok(scratch) if is_ours => self.release_scratch(&scratch),
                _ => drop(self.forget_scratch(&path)?),
            }
        }
        Ok(())
    }
}

impl Draft {
    /// Puts the file in place. Returns what it replaced, which is now in the trash.
    pub(crate) fn commit(self) -> Result<Option<Item>, Failure> {
        self.install(true)
    }

    /// Adds the content to the end of the destination, all of it or none.
    pub(crate) fn append(mut self) -> Result<(), Failure> {
        let (files, path) = (self.files.clone(), self.target.path().to_owned());
        let _turn = files.editing.lock();
        let target = self.target.again().at(&path)?;
        if target.kind == Kind::Missing {
            return self.install(false).map(drop);
        }
        let (mut file, before) = target.open_to_append().at(&path)?;
        let added = self.file.rewind().and_then(|()| io::copy(&mut self.file, &mut file));
        added.inspect_err(|_| drop(file.set_len(before.bytes))).at(&path)?;
        files.announce_media(&[&path]);
        Ok(())
    }

    /// What has been written, for reading.
    pub(crate) fn content(&mut self) -> &mut File {
        &mut self.file
    }

    /// Refuses now what would be refused after the last byte.
    pub(crate) fn check_room(&self, bytes: u64, replaces: bool) -> Result<(), Failure> {
        let path = self.target.path();
        if replaces && self.target.kind == Kind::File {
            self.files.check_fits_trash(path, self.target.facts().at(path)?.bytes)?;
        }
        match rustix::fs::fstatvfs(&self.file) {
            Ok(disk)
                if disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < bytes =>
            {
                Err(Errno::NOSPC).at(path)
            }
            _ => Ok(()),
        }
    }

    /// Like [`Self::commit`], but without `overwrite` it fails if the name is taken.
    pub(crate) fn install(self, overwrite: bool) -> Result<Option<Item>, Failure> {
        let path = self.target.path();
        match self.target.again().at(path)?.kind {
            Kind::Missing => {}
            Kind::Folder => return Err(Errno::ISDIR).at(path),
            Kind::Link => return Err(Errno::LOOP).at(path),
            // A power cut must not leave an empty file where a good one was.
            _ => self.file.sync_data().at(path)?,
        }
        let replaced =
            self.files.install(&self.scratch.again().at(path)?, &self.target, overwrite)?;
        self.files.announce_media(&[path]);
        Ok(replaced)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.files.release_scratch(&self.scratch);
    }
}

/// Opens a place that something is to be put in.
pub(super) fn destination(
    scope: &Scope,
    located: &Located,
    make_parents: bool,
) -> Result<Node, Failure> {
    let Located { place, access, .. } = located;
    scope.require(place, Access::Write)?;
    storage::check_new_name(&place.path)?;
    let node = if make_parents { Node::below_new_folders(place) } else { Node::at(place) };
    match node.at(place.path.parent().unwrap_or(&place.path))? {
        node if node.kind == Kind::Link && *access != Access::Delete => {
            Err(Errno::LOOP).at(&place.path)
        }
        node => Ok(node),
    }
}

/// A path from the store, which was resolved when it was put there.
pub(super) fn stored_place(path: &Path) -> Place {
    let ignores_case = super::resolve::place(path, false).is_ok_and(|place| place.ignores_case);
    Place { path: path.to_owned(), is_folder: false, ignores_case }
}
