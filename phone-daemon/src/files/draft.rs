//! New content takes shape under a hidden name beside its destination, and arrives by one rename.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::Arc;

use huahua_protocol::Failure;
use rustix::io::Errno;

use super::change::{Arrival, Expected, NewFolders, Source, open_for_writing, remove_unused};
use super::history::{Action, Change, Recorder, Stamp};
use super::trash::Item;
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
    keeps_all: bool,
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
        old.inspect(|old| old.impose_on(&file));
        Ok(Draft {
            files: self.clone(),
            recorder: scope.recorder.clone(),
            file,
            scratch,
            target,
            new_folders,
            expected: Expected::of(scope, located),
            keeps_all: scope.keeps_all,
        })
    }
}

impl Draft {
    /// Puts the file in place. Returns what it replaced, which is now in the trash.
    pub(crate) fn commit(self) -> Result<Option<Item>, Failure> {
        self.install(true)
    }

    /// Like [`Self::commit`], but fails with `PATH_CHANGED` unless it replaces this very version.
    pub(crate) fn commit_over(mut self, original: Facts) -> Result<Option<Item>, Failure> {
        self.expected = Expected::Exactly(original);
        self.install(true)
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
        let arrival = Arrival {
            recorder: &self.recorder,
            source: Source::New,
            overwrite,
            expected: self.expected,
            keeps_all: self.keeps_all,
            trash_id: None,
        };
        let replaced =
            self.files.install(&self.scratch.again().at(path)?, &self.target, &arrival)?;
        self.files.media.rescan(&[path]);
        Ok(replaced)
    }

    /// Adds the content to the end of the destination, all of it or none.
    pub(crate) fn append(mut self) -> Result<(), Failure> {
        let (files, path) = (self.files.clone(), self.target.path().to_owned());
        let _turns = (files.editing.lock(), files.renaming.lock());
        let target = self.target.again().at(&path)?;
        if target.kind == Kind::Missing {
            return self.install(false).map(drop);
        }
        let (mut file, old) = target.open_to_append().at(&path)?;
        let before = Stamp::File { bytes: old.bytes, modified: old.modified };
        // The system sets the file's time, so the first row cannot say what the file will be.
        let change = |after| [Change::new(Action::Appended, &path, before.clone(), after)];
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

    /// Refuses now what would be refused after the last byte.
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
