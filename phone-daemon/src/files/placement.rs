//! Puts a file or a folder at its destination: the last step of a write, a copy, a move or a restore.
//!
//! Under the `renaming` lock it checks what is at the destination, records the change, moves what
//! is in the way to the trash, and renames.

use std::io;
use std::path::Path;

use huahua_protocol::{Code, Failure, say, secret};

use super::errors::changed_meanwhile;
use super::folders::{open_for_writing, remove_unused};
use super::history::{Change, ChangeKind, Recorder, Stamp};
use super::trash::{TrashItem, TrashRequest};
use super::tree::survey;
use super::{At, Facts, Files, Kind, Located, Monitor, Node, Scope, already_exists, storage};
use crate::text::shown;

/// A rename cannot cross file systems. No caller sees this: a copy follows.
const OTHER_FILE_SYSTEM: Code = Code::new("OTHER_FILE_SYSTEM");

/// Where something goes, and whether it may replace what is there.
pub(crate) struct Destination<'a> {
    pub(super) located: &'a Located,
    overwrite: bool,
    /// The id in the trash for what is replaced, if not a new one.
    pub(super) trash_id: Option<&'a str>,
}

/// How a node is put at its destination.
pub(super) struct Placement<'a> {
    pub(super) recorder: &'a Recorder,
    pub(super) source: ComesFrom<'a>,
    pub(super) overwrite: bool,
    pub(super) expected: Expected,
    pub(super) always_trashes: bool,
    pub(super) trash_id: Option<&'a str>,
}

/// Where the node comes from, which decides what undo will do with it.
#[derive(Clone, Copy)]
pub(super) enum ComesFrom<'a> {
    New,
    Moved(&'a Path),
    /// From the trash, where it had this id.
    Restored(&'a str),
}

/// What must be at the path for a change to go ahead.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    Anything,
    /// Nothing, or what was there when the path was located.
    NothingOr(Option<Facts>),
    Exactly(Facts),
}

impl Files {
    /// Moves a node onto another, across file systems too.
    pub(super) fn move_into_place(
        &self,
        from: &Node,
        to: &Node,
        placement: &Placement,
        monitor: &Monitor,
    ) -> Result<Option<TrashItem>, Failure> {
        match self.rename_into_place(from, to, placement) {
            Err(failure) if failure.code == OTHER_FILE_SYSTEM => {
                self.copy_across(from, to, monitor, |copy| {
                    self.rename_into_place(copy, to, placement)
                })
            }
            installed => installed,
        }
    }

    /// Renames within one file system. What was in the way goes to the trash.
    pub(super) fn rename_into_place(
        &self,
        from: &Node,
        to: &Node,
        placement: &Placement,
    ) -> Result<Option<TrashItem>, Failure> {
        let Placement { recorder, source, always_trashes, .. } = *placement;
        let path = to.path();
        let _guard = self.renaming.lock();
        let old = to.refreshed().at(path)?;
        if old.kind != Kind::Missing && !placement.overwrite {
            return Err(already_exists(path));
        }
        placement.expected.check(&old)?;
        let id = placement.trash_id.map_or_else(secret::id, str::to_owned);
        let item = (always_trashes || self.settings()?.trash).then(|| id.clone());
        let changes = source.changes(from, &old, item).at(path)?;
        let rename = || match from.rename(to) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                Err(Failure::new(OTHER_FILE_SYSTEM, "The two ends are on different storage."))
            }
            renamed => renamed.at(path),
        };
        recorder.record(&changes, || match old.kind {
            Kind::Missing => rename().map(|()| None),
            _ => self.replace(&old, &TrashRequest { id: &id, recorder, always_trashes }, rename),
        })
    }

    /// Storage that ignores case treats the two names as one, so the rename goes through a third.
    /// That name is not hidden, so the owner finds the file if the daemon is killed halfway.
    pub(super) fn change_case(
        &self,
        recorder: &Recorder,
        from: &Node,
        to: &Node,
    ) -> Result<(), Failure> {
        let _guard = self.renaming.lock();
        let name = format!("renaming-{}", secret::id());
        let between = from.sibling(name.as_ref()).at(from.path())?;
        recorder.record(&[moved(from.path(), from, to.path()).at(from.path())?], || {
            from.rename(&between).at(from.path())?;
            between.rename(to).inspect_err(|_| drop(between.rename(from))).at(to.path())
        })
    }
}

impl<'a> Destination<'a> {
    pub(crate) fn new(located: &'a Located, overwrite: bool) -> Self {
        Self { located, overwrite, trash_id: None }
    }

    pub(super) fn placement(&self, scope: &'a Scope, source: ComesFrom<'a>) -> Placement<'a> {
        Placement {
            recorder: &scope.recorder,
            source,
            overwrite: self.overwrite,
            expected: Expected::of(scope, self.located),
            always_trashes: scope.always_trashes,
            trash_id: self.trash_id,
        }
    }

    /// Opens it for `fill`, if `from` may replace what is there. If `fill` fails, the folders that
    /// were made for it are removed.
    pub(super) fn open<T>(
        &self,
        scope: &Scope,
        from: &Node,
        fill: impl FnOnce(&Node) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (to, new_folders) = open_for_writing(scope, self.located, true)?;
        if to.kind != Kind::Missing {
            self.check_replaceable(scope, from, &to)?;
        }
        fill(&to).inspect_err(|_| remove_unused(&scope.recorder, &new_folders))
    }

    fn check_replaceable(&self, scope: &Scope, from: &Node, to: &Node) -> Result<(), Failure> {
        if !self.overwrite {
            return Err(already_exists(to.path()));
        }
        if (from.kind == Kind::Folder) != (to.kind == Kind::Folder)
            || storage::holds(to.path(), from.path(), to.place().ignores_case)
        {
            let to = shown(to.path());
            return Err(Failure::invalid(say!(
                "This cannot replace {to}: one is a folder and the other is not, or it lies in that. Delete that first.",
                "无法替换 {to}：文件和文件夹不能互相替换，文件夹也不能被其中的内容替换。请先删除它。"
            )));
        }
        if to.kind == Kind::Folder {
            survey(to, &|entry| scope.may_move_or_replace(entry.place()))?;
        }
        Ok(())
    }
}

impl ComesFrom<'_> {
    /// The changes to record when `new` replaces `old`. `item` is the trash's id for `old`, if it is kept.
    fn changes(self, new: &Node, old: &Node, item: Option<String>) -> io::Result<Vec<Change>> {
        let (path, before) = (old.path(), Stamp::of(old)?);
        let restored = match self {
            Self::New => None,
            Self::Restored(id) => Some(id.to_owned()),
            Self::Moved(source) => {
                let action =
                    item.map_or(ChangeKind::Destroyed, |item| ChangeKind::Trashed { item });
                let displaced = (old.kind != Kind::Missing)
                    .then(|| Change::new(action, path, before, Stamp::Missing));
                return Ok(displaced.into_iter().chain([moved(source, new, path)?]).collect());
            }
        };
        let action = match item {
            _ if old.kind == Kind::Missing => ChangeKind::Created { restored },
            Some(item) => ChangeKind::Replaced { item, restored },
            None => ChangeKind::Destroyed,
        };
        Ok(vec![Change::new(action, path, before, Stamp::of_all(new)?)])
    }
}

impl Expected {
    pub(super) fn of(scope: &Scope, located: &Located) -> Self {
        if scope.requires_unchanged { Self::NothingOr(located.seen) } else { Self::Anything }
    }

    pub(super) fn check(self, node: &Node) -> Result<(), Failure> {
        let is_met = match (self, node.facts().ok()) {
            (Self::Anything, _) | (Self::NothingOr(_), None) => true,
            (Self::NothingOr(Some(seen)) | Self::Exactly(seen), Some(now)) => seen.is_same_as(&now),
            _ => false,
        };
        if is_met { Ok(()) } else { Err(changed_meanwhile(node.path())) }
    }
}

fn moved(source: &Path, node: &Node, to: &Path) -> io::Result<Change> {
    let change = Change::new(ChangeKind::Moved, to, Stamp::Missing, Stamp::of(node)?);
    Ok(Change { source: Some(source.to_owned()), ..change })
}
