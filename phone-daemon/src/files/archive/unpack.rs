//! Unpacks a zip. All entries are judged and extracted to a hidden folder before the first is moved
//! into place, so a bad entry changes nothing.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use huahua_protocol::tools::files::{PATH_NOT_ALLOWED, TOO_LARGE};
use huahua_protocol::{Failure, secret};

use super::{Archive, ZipEntry, damaged};
use crate::files::node::MAX_DEPTH;
use crate::files::placement::ComesFrom;
use crate::files::{
    Access, At, Destination, Draft, Files, Kind, Located, Monitor, Node, Scope, already_exists,
    storage,
};
use crate::gate::Place;
use crate::text::encoding::TextEncoding;
use crate::text::{shown, size};

pub(crate) struct Unpacked {
    pub(crate) files: usize,
    pub(crate) replaced: usize,
    /// Of the entries' names, if it had to be guessed.
    pub(crate) guessed: Option<TextEncoding>,
}

impl Files {
    /// A draft in the folder, which is never put in place. It gives [`Self::unpack`] somewhere to
    /// work, and an upload somewhere to keep the archive.
    pub(crate) fn workspace_in(
        self: &Arc<Self>,
        scope: &Scope,
        folder: &Located,
    ) -> Result<Draft, Failure> {
        let spare = self.locate_exact(&folder.path().join(secret::id()), Access::Write)?;
        self.create_in(scope, &spare, true)
    }

    pub(crate) fn unpack(
        &self,
        scope: &Scope,
        (zip, mut workspace): (File, Draft),
        folder: &Located,
        overwrite: bool,
        monitor: &Monitor,
    ) -> Result<Unpacked, Failure> {
        let mut archive = Archive::open(zip)?;
        let targets = self.judge_entries(scope, &archive.entries, folder, overwrite)?;
        let total =
            archive.entries.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.bytes));
        let limit = self.settings()?.max_upload().saturating_mul(4);
        if total > limit {
            let detail = format!("The archive unpacks to more than {}. Split it.", size(limit));
            return Err(Failure::new(TOO_LARGE, detail));
        }
        workspace.check_room(total, false)?;
        let replaced = targets.iter().filter_map(|target| target.seen).filter(|old| !old.is_folder);
        let (replaced, replaced_bytes) =
            replaced.fold((0, 0), |(count, bytes), old| (count + 1, bytes + old.bytes));
        if replaced > 0 {
            self.room_in_trash(folder.path(), replaced_bytes, replaced as u64)?;
        }

        self.with_scratch(&workspace.scratch().clone(), |stage| {
            let staged = |target: &Located| {
                let below: PathBuf =
                    target.path().iter().skip(folder.path().iter().count()).collect();
                Place { path: stage.path().iter().chain(&below).collect(), ..*target.place() }
            };
            for (index, target) in targets.iter().enumerate() {
                monitor.step(index, targets.len())?;
                archive.extract(index, &staged(target), target, monitor)?;
            }
            workspace.keep_folders();
            let mut files = 0;
            for (entry, target) in archive.entries.iter().zip(&targets) {
                if entry.is_folder() {
                    self.make_folder(scope, target, true)
                        .map_err(|failure| with_unpacked_count(failure, files))?;
                    continue;
                }
                let destination = Destination::new(target, overwrite);
                let file = Node::at(&staged(target)).at(target.path())?;
                let placement = destination.placement(scope, ComesFrom::New);
                let placed = destination
                    .open(scope, &file, |to| self.move_into_place(&file, to, &placement, monitor));
                placed.map_err(|failure| with_unpacked_count(failure, files))?;
                self.media.rescan(&[target.path()]);
                files += 1;
            }
            Ok(Unpacked { files, replaced, guessed: archive.guessed })
        })
    }

    /// Where each entry goes, if all may.
    fn judge_entries(
        &self,
        scope: &Scope,
        entries: &[ZipEntry],
        folder: &Located,
        overwrite: bool,
    ) -> Result<Vec<Located>, Failure> {
        let judge = |entry: &ZipEntry| {
            let inner = Path::new(&entry.name);
            if !inner
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            {
                return Err(leads_out(inner));
            }
            if entry.is_link || inner.iter().count() >= MAX_DEPTH {
                return Err(damaged(format!("{} is a link, or is nested too deep", shown(inner))));
            }
            let target = self.locate_exact(&folder.path().join(inner), Access::Write)?;
            if !folder.holds(&target) {
                return Err(leads_out(inner));
            }
            scope.require(target.place(), Access::Write)?;
            storage::check_new_name(target.path())?;
            let kind = match Node::at(target.place()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Kind::Missing,
                node => node.at(target.path())?.kind,
            };
            match (kind, entry.is_folder()) {
                (Kind::Missing, _) | (Kind::Folder, true) => Ok(target),
                (Kind::File, false) if overwrite => Ok(target),
                _ => Err(already_exists(target.path())),
            }
        };
        entries.iter().map(judge).collect()
    }
}

impl Archive {
    fn extract(
        &mut self,
        index: usize,
        staged: &Place,
        target: &Located,
        monitor: &Monitor,
    ) -> Result<(), Failure> {
        let (entry, path) = (&self.entries[index], target.path());
        let name = shown(entry.name.as_ref());
        let clash = || damaged(format!("{name} clashes with another entry"));
        let node = match Node::below_new_folders(staged, |folder| folder.make_folder(0o700)) {
            Err(error) if error.kind() == io::ErrorKind::NotADirectory => return Err(clash()),
            node => node.at(path)?,
        };
        match (node.kind, entry.is_folder()) {
            (Kind::Missing | Kind::Folder, true) => return node.make_folder(0o700).at(path),
            (Kind::Missing, false) => {}
            _ => return Err(clash()),
        }
        let mut file = node.create(0o666).at(path)?;
        let content = self.zip.by_index(index).map_err(damaged)?;
        let written =
            match monitor.copy(&mut content.take(entry.bytes.saturating_add(1)), &mut file) {
                Err(error) if error.raw_os_error().is_none() => {
                    return Err(error
                        .downcast::<Failure>()
                        .unwrap_or_else(|error| damaged(format!("{name}: {error}"))));
                }
                written => written.at(path)?,
            };
        if written != entry.bytes {
            return Err(damaged(format!("{name} is not of the size that it states")));
        }
        if let Some(old) = target.seen {
            old.copy_owner_and_mode_to(&file);
            // A power cut must not leave an empty file where a good one was.
            file.sync_data().at(path)?;
        }
        let _ = entry.modified.map(|modified| file.set_modified(modified));
        Ok(())
    }
}

impl ZipEntry {
    fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }
}

/// Only the storage, or another change at the same moment, can fail this late.
fn with_unpacked_count(failure: Failure, files: usize) -> Failure {
    let detail = format!(
        "{} {files} files were unpacked before that; undo_changes takes them back.",
        failure.detail
    );
    Failure::new(failure.code, detail)
}

fn leads_out(name: &Path) -> Failure {
    let detail =
        format!("The entry {} leads out of the folder, so nothing was unpacked.", shown(name));
    Failure::new(PATH_NOT_ALLOWED, detail)
}
