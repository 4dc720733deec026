//! Making, copying, moving, deleting and restoring. Each is recorded before it happens, and happens
//! whole or not at all, wherever it is cut off.

use std::io;
use std::path::Path;

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Code, Failure, say, secret};
use rustix::io::Errno;

use super::errors::changed_meanwhile;
use super::history::{Action, Change, Recorder, Stamp};
use super::scope::existing;
use super::trash::{Admission, Item, Reason};
use super::tree::{Copier, survey, transposed};
use super::{
    Access, At, Facts, Files, Kind, Located, Monitor, Node, Scope, already_exists, storage,
};
use crate::text::shown;

/// A rename cannot cross file systems. No caller sees this: a copy follows.
const OTHER_FILE_SYSTEM: Code = Code::new("OTHER_FILE_SYSTEM");

/// Where something goes, and whether it may replace what is there.
pub(crate) struct Destination<'a> {
    located: &'a Located,
    overwrite: bool,
    /// The id in the trash for what is replaced, if not a new one.
    pub(super) trash_id: Option<&'a str>,
}

/// The terms on which a node takes its place.
pub(super) struct Arrival<'a> {
    pub(super) recorder: &'a Recorder,
    pub(super) source: Source<'a>,
    pub(super) overwrite: bool,
    pub(super) expected: Expected,
    pub(super) keeps_all: bool,
    pub(super) trash_id: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    New,
    Moved(&'a Path),
    /// From the trash, where it had this id.
    Restored(&'a str),
}

/// What a change may find at its path.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    Anything,
    NothingOr(Option<Facts>),
    Exactly(Facts),
}

/// Folders that were made on the way to a destination, each with its row in the record.
pub(super) type NewFolders = Vec<(Node, Vec<i64>)>;

impl Files {
    /// Returns whether the folder is new.
    pub(crate) fn make_folder(
        &self,
        scope: &Scope,
        located: &Located,
        make_parents: bool,
    ) -> Result<bool, Failure> {
        let (node, _) = open_for_writing(scope, located, make_parents)?;
        match node.kind {
            Kind::Folder => Ok(false),
            Kind::Missing => make_recorded_folder(&scope.recorder, &node).map(|_| true),
            _ => Err(Errno::NOTDIR).at(node.path()),
        }
    }

    /// Entries that the call may not read, or not write at the other end, are left out and counted
    /// in the scope. Returns what was replaced.
    pub(crate) fn copy(
        &self,
        scope: &Scope,
        source: &Located,
        destination: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        let from = scope.open(source)?;
        if source.holds(destination.located) {
            return Err(into_itself(source));
        }
        let replaced = destination.open(scope, &from, |to| {
            let admits = |entry: &Node| {
                let admitted = entry.kind != Kind::Special
                    && scope.admits_entry(entry.place(), Access::Read)
                    && scope.admits_entry(&transposed(entry, &from, to.place()), Access::Write);
                if !admitted {
                    scope.withhold();
                }
                admitted
            };
            let copier =
                Copier { admits: &admits, monitor, is_only_copy: to.kind != Kind::Missing };
            self.with_scratch(to, |scratch| {
                copier.copy(&from, scratch, 0).at(to.path())?;
                let arrival = destination.arrival(scope, Source::New);
                self.install(&scratch.again().at(to.path())?, to, &arrival)
            })
        })?;
        self.media.rescan(&[destination.located.path()]);
        Ok(replaced)
    }

    /// Refuses a folder unless all in it may go. Returns what was replaced.
    pub(crate) fn relocate(
        &self,
        scope: &Scope,
        source: &Located,
        destination: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        scope.require(&source.place, Access::Read)?;
        let (from, place) = (existing(source)?, &destination.located.place);
        Expected::of(scope, source).check(&from)?;
        survey(&from, &|entry| {
            scope.admits_entry(entry.place(), Access::Read)
                && scope.lets_go(entry.place())
                && scope.admits_entry(&transposed(entry, &from, place), Access::Write)
        })?;
        let replaced = if !source.holds(destination.located) {
            let arrival = destination.arrival(scope, Source::Moved(from.path()));
            destination.open(scope, &from, |to| self.deliver(&from, to, &arrival, monitor))?
        } else if destination.located.holds(source)
            && from.path().file_name() != place.path.file_name()
        {
            let (to, _) = open_for_writing(scope, destination.located, false)?;
            self.change_case(&scope.recorder, &from, &to)?;
            None
        } else {
            return Err(into_itself(source));
        };
        self.media.rescan(&[from.path(), &place.path]);
        Ok(replaced)
    }

    /// Refuses a folder unless all in it may go. Returns the trash's item, unless the permit is one
    /// to delete for good.
    pub(crate) fn delete(
        &self,
        scope: &Scope,
        located: &Located,
        recursive: bool,
    ) -> Result<Option<Item>, Failure> {
        self.delete_as(scope, located, recursive, &secret::id())
    }

    /// `id` is the one that it gets in the trash.
    pub(super) fn delete_as(
        &self,
        scope: &Scope,
        located: &Located,
        recursive: bool,
        id: &str,
    ) -> Result<Option<Item>, Failure> {
        scope.require(&located.place, Access::Delete)?;
        let (node, path) = (existing(located)?, located.path());
        if node.kind == Kind::Folder && !recursive && node.entries().at(path)?.next().is_some() {
            let detail = format!("{located} is not empty. Set recursive to delete all in it.");
            return Err(Failure::invalid(detail));
        }
        let bytes = survey(&node, &|entry| scope.admits_entry(entry.place(), Access::Delete))?;
        let (recorder, turn) = (&scope.recorder, self.renaming.lock());
        Expected::of(scope, located).check(&node)?;
        let before = Stamp::of(&node).at(path)?;
        let change = |action| [Change::new(action, path, before, Stamp::Missing)];
        let item = if scope.purges {
            drop(turn);
            recorder.record(&change(Action::Destroyed), || node.remove().at(path))?;
            None
        } else {
            let admission = Admission { id, recorder, keeps_all: scope.keeps_all };
            let carry = |slot: &Node| self.carry(&node, slot);
            let trash = || self.put_in_trash(&node, bytes, Reason::Deleted, &admission, carry);
            Some(recorder.record(&change(Action::Trashed { item: id.into() }), trash)?)
        };
        self.media.rescan(&[path]);
        Ok(item)
    }

    /// Where an item would be restored to: its old place, unless another is named.
    pub(crate) fn restored_place(
        &self,
        item: &Item,
        named: Option<&str>,
    ) -> Result<Located, Failure> {
        let located = match named.filter(|name| !name.is_empty()) {
            Some(destination) => self.landing(destination, &item.path)?,
            None => self.locate_exact(&item.path, Access::Write)?,
        };
        Ok(located.for_folder(item.is_folder))
    }

    /// Every entry is judged as a read at its old place and a write at its new one. Returns what
    /// was replaced, which goes to the trash even when that is full or off.
    pub(crate) fn restore(
        &self,
        scope: &Scope,
        item: &Item,
        destination: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        let (origin, place) = (item.origin(), &destination.located.place);
        let node = item.node().ok().filter(|node| node.kind != Kind::Missing).ok_or_else(|| {
            let path = shown(&item.path);
            let detail = say!(
                "Something else removed {path} from the trash.",
                "{path} 已被其他程序从回收站中移除。"
            );
            Failure::new(NOT_FOUND, detail)
        })?;
        survey(&node, &|entry| {
            scope.permits(&transposed(entry, &node, &origin), Access::Read)
                && scope.admits_entry(&transposed(entry, &node, place), Access::Write)
        })?;
        let arrival =
            Arrival { keeps_all: true, ..destination.arrival(scope, Source::Restored(&item.id)) };
        let replaced =
            destination.open(scope, &node, |to| self.deliver(&node, to, &arrival, monitor))?;
        self.forget(item)?;
        self.media.rescan(&[&place.path]);
        Ok(replaced)
    }

    /// Moves a node onto another, across file systems too.
    pub(super) fn deliver(
        &self,
        from: &Node,
        to: &Node,
        arrival: &Arrival,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        match self.install(from, to, arrival) {
            Err(failure) if failure.code == OTHER_FILE_SYSTEM => {
                self.copy_across(from, to, monitor, |copy| self.install(copy, to, arrival))
            }
            installed => installed,
        }
    }

    /// Renames within one file system. What was in the way goes to the trash.
    pub(super) fn install(
        &self,
        from: &Node,
        to: &Node,
        arrival: &Arrival,
    ) -> Result<Option<Item>, Failure> {
        let Arrival { recorder, source, keeps_all, .. } = *arrival;
        let path = to.path();
        let _turn = self.renaming.lock();
        let old = to.again().at(path)?;
        if old.kind != Kind::Missing && !arrival.overwrite {
            return Err(already_exists(path));
        }
        arrival.expected.check(&old)?;
        let id = arrival.trash_id.map_or_else(secret::id, str::to_owned);
        let item = (keeps_all || self.settings()?.trash).then(|| id.clone());
        let changes = source.changes(from, &old, item).at(path)?;
        let rename = || match from.rename(to) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                Err(Failure::new(OTHER_FILE_SYSTEM, "The two ends are on different storage."))
            }
            renamed => renamed.at(path),
        };
        recorder.record(&changes, || match old.kind {
            Kind::Missing => rename().map(|()| None),
            _ => self.replace(&old, &Admission { id: &id, recorder, keeps_all }, rename),
        })
    }

    /// Storage that ignores case takes the two names for one, so the rename goes by a third. That
    /// one is in plain sight, should the daemon be killed halfway.
    fn change_case(&self, recorder: &Recorder, from: &Node, to: &Node) -> Result<(), Failure> {
        let _turn = self.renaming.lock();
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

    pub(super) fn arrival(&self, scope: &'a Scope, source: Source<'a>) -> Arrival<'a> {
        Arrival {
            recorder: &scope.recorder,
            source,
            overwrite: self.overwrite,
            expected: Expected::of(scope, self.located),
            keeps_all: scope.keeps_all,
            trash_id: self.trash_id,
        }
    }

    /// Opens it for `fill`, if what is there may make way for `from`. If that fails, the folders
    /// that were made for it go again.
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
            survey(to, &|entry| scope.lets_go(entry.place()))?;
        }
        Ok(())
    }
}

impl Source<'_> {
    /// What it means for `new` to take the place of `old`, which is kept as `item`, if at all.
    fn changes(self, new: &Node, old: &Node, item: Option<String>) -> io::Result<Vec<Change>> {
        let (path, before) = (old.path(), Stamp::of(old)?);
        let restored = match self {
            Self::New => None,
            Self::Restored(id) => Some(id.to_owned()),
            Self::Moved(source) => {
                let action = item.map_or(Action::Destroyed, |item| Action::Trashed { item });
                let displaced = (old.kind != Kind::Missing)
                    .then(|| Change::new(action, path, before, Stamp::Missing));
                return Ok(displaced.into_iter().chain([moved(source, new, path)?]).collect());
            }
        };
        let action = match item {
            _ if old.kind == Kind::Missing => Action::Created { restored },
            Some(item) => Action::Replaced { item, restored },
            None => Action::Destroyed,
        };
        Ok(vec![Change::new(action, path, before, Stamp::of_all(new)?)])
    }
}

impl Expected {
    pub(super) fn of(scope: &Scope, located: &Located) -> Self {
        if scope.is_exact { Self::NothingOr(located.seen) } else { Self::Anything }
    }

    fn check(self, node: &Node) -> Result<(), Failure> {
        let is_met = match (self, node.facts().ok()) {
            (Self::Anything, _) | (Self::NothingOr(_), None) => true,
            (Self::NothingOr(Some(seen)) | Self::Exactly(seen), Some(now)) => seen.is_same_as(&now),
            _ => false,
        };
        if is_met { Ok(()) } else { Err(changed_meanwhile(node.path())) }
    }
}

/// Opens a place that something is to be put in.
pub(super) fn open_for_writing(
    scope: &Scope,
    located: &Located,
    make_parents: bool,
) -> Result<(Node, NewFolders), Failure> {
    let Located { place, access, .. } = located;
    scope.require(place, Access::Write)?;
    storage::check_new_name(&place.path)?;
    let mut new_folders = Vec::new();
    let make = |folder: &Node| {
        let rows = make_recorded_folder(&scope.recorder, folder).map_err(io::Error::other)?;
        new_folders.push((folder.clone(), rows));
        Ok(())
    };
    let node = if make_parents { Node::below_new_folders(place, make) } else { Node::at(place) };
    let node = node.inspect_err(|_| remove_unused(&scope.recorder, &new_folders));
    match node.at(place.path.parent().unwrap_or(&place.path))? {
        node if node.kind == Kind::Link && *access != Access::Delete => {
            Err(Errno::LOOP).at(&place.path)
        }
        node => Ok((node, new_folders)),
    }
}

/// Removes those of the folders that have stayed empty.
pub(super) fn remove_unused(recorder: &Recorder, folders: &NewFolders) {
    for (folder, rows) in folders.iter().rev() {
        if folder.remove_empty_folder().is_ok() {
            recorder.retract(rows);
        }
    }
}

fn make_recorded_folder(recorder: &Recorder, node: &Node) -> Result<Vec<i64>, Failure> {
    let change = Change::new(Action::MadeFolder, node.path(), Stamp::Missing, Stamp::FOLDER);
    let rows = recorder.note(&[change])?;
    node.make_folder(0o777).inspect_err(|_| recorder.retract(&rows)).at(node.path())?;
    Ok(rows)
}

fn moved(source: &Path, node: &Node, to: &Path) -> io::Result<Change> {
    let change = Change::new(Action::Moved, to, Stamp::Missing, Stamp::of(node)?);
    Ok(Change { source: Some(source.to_owned()), ..change })
}

fn into_itself(source: &Located) -> Failure {
    Failure::invalid(say!(
        "The destination is {source} itself, or lies in it. Name another.",
        "目标就是 {source} 本身，或位于它里面。"
    ))
}
