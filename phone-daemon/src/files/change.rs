//! Copying, moving, deleting and restoring. Each is recorded before it happens, and happens whole
//! or not at all, wherever it is cut off.

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Failure, say, secret};

use super::folders::open_for_writing;
use super::history::{Change, ChangeKind, Stamp};
use super::placement::{ComesFrom, Destination, Expected, Placement};
use super::scope::existing;
use super::trash::{TrashItem, TrashReason, TrashRequest};
use super::tree::{Copier, survey, transposed};
use super::{Access, At, Files, Kind, Located, Monitor, Node, Scope};
use crate::text::shown;

impl Files {
    /// Entries that the call may not read, or not write at the other end, are left out and counted
    /// in the scope. Returns what was replaced.
    pub(crate) fn copy(
        &self,
        scope: &Scope,
        source: &Located,
        destination: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<TrashItem>, Failure> {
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
                let placement = destination.placement(scope, ComesFrom::New);
                self.rename_into_place(&scratch.refreshed().at(to.path())?, to, &placement)
            })
        })?;
        self.media.rescan(&[destination.located.path()]);
        Ok(replaced)
    }

    /// Moves or renames. Refuses a folder unless every entry may be moved. Returns what was replaced.
    pub(crate) fn relocate(
        &self,
        scope: &Scope,
        source: &Located,
        destination: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<TrashItem>, Failure> {
        scope.require(&source.place, Access::Read)?;
        let (from, place) = (existing(source)?, &destination.located.place);
        Expected::of(scope, source).check(&from)?;
        survey(&from, &|entry| {
            scope.admits_entry(entry.place(), Access::Read)
                && scope.may_move_or_replace(entry.place())
                && scope.admits_entry(&transposed(entry, &from, place), Access::Write)
        })?;
        let replaced = if !source.holds(destination.located) {
            let placement = destination.placement(scope, ComesFrom::Moved(from.path()));
            destination
                .open(scope, &from, |to| self.move_into_place(&from, to, &placement, monitor))?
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

    /// Refuses a folder unless every entry may be deleted. Returns the trash's item, unless the
    /// permit is one to delete for good.
    pub(crate) fn delete(
        &self,
        scope: &Scope,
        located: &Located,
        recursive: bool,
    ) -> Result<Option<TrashItem>, Failure> {
        self.delete_as(scope, located, recursive, &secret::id())
    }

    /// `id` is the one that it gets in the trash.
    pub(super) fn delete_as(
        &self,
        scope: &Scope,
        located: &Located,
        recursive: bool,
        id: &str,
    ) -> Result<Option<TrashItem>, Failure> {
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
            recorder.record(&change(ChangeKind::Destroyed), || node.remove().at(path))?;
            None
        } else {
            let request = TrashRequest { id, recorder, always_trashes: scope.always_trashes };
            let move_to_free_name = |slot: &Node| self.move_to_free_name(&node, slot);
            let trash = || {
                self.put_in_trash(&node, bytes, TrashReason::Deleted, &request, move_to_free_name)
            };
            Some(recorder.record(&change(ChangeKind::Trashed { item: id.into() }), trash)?)
        };
        self.media.rescan(&[path]);
        Ok(item)
    }

    /// Where an item would be restored to: its old place, unless another is named.
    pub(crate) fn restored_place(
        &self,
        item: &TrashItem,
        named: Option<&str>,
    ) -> Result<Located, Failure> {
        let located = match named.filter(|name| !name.is_empty()) {
            Some(destination) => self.destination_for(destination, &item.path)?,
            None => self.locate_exact(&item.path, Access::Write)?,
        };
        Ok(located.for_folder(item.is_folder))
    }

    /// Every entry is judged as a read at its old place and a write at its new one. Returns what
    /// was replaced, which goes to the trash even when that is full or off.
    pub(crate) fn restore(
        &self,
        scope: &Scope,
        item: &TrashItem,
        destination: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<TrashItem>, Failure> {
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
        let placement = Placement {
            always_trashes: true,
            ..destination.placement(scope, ComesFrom::Restored(&item.id))
        };
        let replaced = destination
            .open(scope, &node, |to| self.move_into_place(&node, to, &placement, monitor))?;
        self.forget(item)?;
        self.media.rescan(&[&place.path]);
        Ok(replaced)
    }
}

fn into_itself(source: &Located) -> Failure {
    Failure::invalid(say!(
        "The destination is {source} itself, or lies in it. Name another.",
        "目标就是 {source} 本身，或位于它里面。"
    ))
}
