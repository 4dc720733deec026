//! New content is written under a hidden name beside its destination, and then renamed onto it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::Arc;

use huahua_protocol::Failure;
use rustix::io::Errno;

use super::folders::{NewFolders, open_for_writing, remove_unused};
use super::history::{Change, ChangeKind, Recorder, Stamp};
use super::placement::{ComesFrom, Expected, Placement};
use super::trash::TrashItem;
use super::{At, Facts, Files, Kind, Located, Node, Scope};
use crate::gate::Permit;

/// A file that is being written. Dropping it leaves the destination as it was.
pub(crate) struct Draft {
    files: Arc<Files>,
    recorder: Recorder,
    file: File,
    scratch: Node,
    target: Node,
    new_folders: NewFolders,
    expected: Expected,
    always_trashes: bool,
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
        let (target, new_folders) = open_for_writing(scope, located, make_parents)?;
        let old = match target.kind {
            Kind::Missing => None,
            Kind::File => target.facts().ok(),
            Kind::Folder => return Err(Errno::ISDIR).at(target.path()),
            _ => return Err(io::Error::other("it is not an ordinary file")).at(target.path()),
        };
        let scratch = self.reserve_scratch(&target)?;
        let file = scratch.create(old.map_or(0o666, |_| 0o600));
        let file = file.inspect_err(|_| self.release_scratch(&scratch)).at(target.path())?;
        old.inspect(|old| old.copy_owner_and_mode_to(&file));
        Ok(Draft {
            files: self.clone(),
            recorder: scope.recorder.clone(),
            file,
            scratch,
            target,
            new_folders,
            expected: Expected::of(scope, located),
            always_trashes: scope.always_trashes,
        })
    }
}

impl Draft {
    /// Puts the file in place. Returns what it replaced, which is now in the trash.
    pub(crate) fn commit(self) -> Result<Option<TrashItem>, Failure> {
        self.install(true)
    }

    /// Like [`Self::commit`], but fails with `PATH_CHANGED` unless it replaces this very version.
    pub(crate) fn commit_over(mut self, original: Facts) -> Result<Option<TrashItem>, Failure> {
        self.expected = Expected::Exactly(original);
        self.install(true)
    }

    /// Like [`Self::commit`], but without `overwrite` it fails if the name is taken.
    pub(crate) fn install(self, overwrite: bool) -> Result<Option<TrashItem>, Failure> {
        let path = self.target.path();
        match self.target.refreshed().at(path)?.kind {
            Kind::Missing => {}
            Kind::Folder => return Err(Errno::ISDIR).at(path),
            Kind::Link => return Err(Errno::LOOP).at(path),
            // A power cut must not leave an empty file where a good one was.
            _ => self.file.sync_data().at(path)?,
        }
        let placement = Placement {
            recorder: &self.recorder,
            source: ComesFrom::New,
            overwrite,
            expected: self.expected,
            always_trashes: self.always_trashes,
            trash_id: None,
        };
        let replaced = self.files.rename_into_place(
            &self.scratch.refreshed().at(path)?,
            &self.target,
            &placement,
        )?;
        self.files.media.rescan(&[path]);
        Ok(replaced)
    }

    /// Adds the content to the end of the destination, all of it or none.
    pub(crate) fn append(mut self) -> Result<(), Failure> {
        let (files, path) = (self.files.clone(), self.target.path().to_owned());
        let _guards = (files.editing.lock(), files.renaming.lock());
        let target = self.target.refreshed().at(&path)?;
        if target.kind == Kind::Missing {
            return self.install(false).map(drop);
        }
        let (mut file, old) = target.open_to_append().at(&path)?;
        let before = Stamp::File { bytes: old.bytes, modified: old.modified };
        // The file's new time is known only after the write, so a provisional row covers a crash.
        let change = |after| [Change::new(ChangeKind::Appended, &path, before.clone(), after)];
        let provisional = self.recorder.note(&change(Stamp::Missing))?;
        let added = self.file.rewind().and_then(|()| io::copy(&mut self.file, &mut file));
        if added.is_err() {
            let _ = file.set_len(old.bytes).and_then(|()| file.set_modified(old.modified));
        } else {
            self.recorder.note(&change(Stamp::of(&target).at(&path)?))?;
        }
        self.recorder.retract(&provisional);
        added.at(&path)?;
        files.media.rescan(&[&path]);
        Ok(())
    }

    /// What has been written, for reading.
    pub(crate) fn content(&mut self) -> &mut File {
        &mut self.file
    }

    /// The file that it will replace or be added to, if there is one.
    pub(crate) fn original(&self) -> Option<File> {
        self.target.open().ok().map(|(file, _)| file)
    }

    /// Fails early if the content, or the file that it replaces, would not fit the disk or the trash.
    pub(crate) fn check_room(&self, bytes: u64, replaces: bool) -> Result<(), Failure> {
        let path = self.target.path();
        if replaces && self.target.kind == Kind::File {
            self.files.room_in_trash(path, self.target.facts().at(path)?.bytes, 1)?;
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

    pub(super) fn scratch(&self) -> &Node {
        &self.scratch
    }

    /// The folders that were made for it stay, even if they are empty when it is dropped.
    pub(super) fn keep_folders(&mut self) {
        self.new_folders.clear();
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
        remove_unused(&self.recorder, &self.new_folders);
    }
}
