//! Reverses one change to a file, unless the file has changed since.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::files::{ALREADY_EXISTS, PATH_CHANGED};
use huahua_protocol::{Failure, Text, say, secret};
use rusqlite::OptionalExtension;

use crate::files::history::{Change, ChangeKind, Stamp};
use crate::files::resolve::stored_place;
use crate::files::{Access, At, Destination, Files, Kind, Located, Monitor, Node, Scope};

impl Files {
    /// Returns whether there was anything to do. A failure says why the change is left.
    pub(super) fn reverse_row(
        self: &Arc<Self>,
        scope: &Scope,
        id: i64,
        change: &Change,
        monitor: &Monitor,
    ) -> Result<bool, Failure> {
        let open = self.store.read(|db| {
            let mut query =
                db.prepare_cached("SELECT 1 FROM file_changes WHERE id = ? AND undone = 0")?;
            query.query_row([id], |_| Ok(())).optional()
        })?;
        if open.is_none() {
            return Ok(false);
        }
        let acted = self.reverse(scope, change, monitor).map_err(|failure| {
            if failure.code != ALREADY_EXISTS {
                return failure;
            }
            Failure::new(
                ALREADY_EXISTS,
                say!("something else is in its old place now", "原来的位置已有别的文件"),
            )
        })?;
        self.store.write_quickly(|db| {
            db.prepare_cached("UPDATE file_changes SET undone = 1 WHERE id = ?")?.execute([id])
        })?;
        Ok(acted)
    }

    fn reverse(
        self: &Arc<Self>,
        scope: &Scope,
        change: &Change,
        monitor: &Monitor,
    ) -> Result<bool, Failure> {
        let Change { action, path, before, after, .. } = change;
        // Located before the stamps are compared, so that a change in between is noticed too.
        let here = self.locate_stored(path);
        let is = |stamp| has_stamp(path, stamp);
        match action {
            ChangeKind::Destroyed => return Err(Failure::new(NOT_FOUND, not_kept())),
            ChangeKind::Created { .. } | ChangeKind::MadeFolder if is(&Stamp::Missing)? => {
                return Ok(false);
            }
            ChangeKind::Created { restored } if is(after)? => {
                self.delete_as(scope, &here, true, &restored.clone().unwrap_or_else(secret::id))?;
            }
            ChangeKind::Replaced { item, restored } if is(after)? => {
                let Ok(item) = self.trash_item(item) else {
                    return fail_unless_restored(is(before)?);
                };
                let mut destination = Destination::new(&here, true);
                destination.trash_id = restored.as_deref();
                self.restore(scope, &item, &destination, monitor)?;
            }
            ChangeKind::Trashed { item } => {
                let Ok(item) = self.trash_item(item) else {
                    return fail_unless_restored(is(before)?);
                };
                self.restore(scope, &item, &Destination::new(&here, false), monitor)?;
            }
            ChangeKind::Appended if *after != Stamp::Missing && is(after)? => {
                self.undo_append(scope, &here, before, monitor)?;
            }
            ChangeKind::Replaced { .. } | ChangeKind::Appended if is(before)? => return Ok(false),
            ChangeKind::Moved => {
                let source = change.source.as_ref().unwrap_or(path);
                if !is(after)? {
                    return if has_stamp(source, after)? {
                        Ok(false)
                    } else {
                        Err(changed_since(path))
                    };
                }
                let home = self.locate_stored(source);
                self.relocate(scope, &here, &Destination::new(&home, false), monitor)?;
            }
            ChangeKind::MadeFolder if is(after)? => self.remove_folder(scope, &here)?,
            ChangeKind::RemovedFolder => return self.make_folder(scope, &here, true),
            _ => return Err(changed_since(path)),
        }
        Ok(true)
    }

    /// Replaces the file with its first part, so that the longer one is kept in the trash.
    fn undo_append(
        self: &Arc<Self>,
        scope: &Scope,
        located: &Located,
        before: &Stamp,
        monitor: &Monitor,
    ) -> Result<(), Failure> {
        let path = located.path();
        let Stamp::File { bytes, modified } = *before else { return Err(changed_since(path)) };
        let (file, _) = scope.open(located)?.open().at(path)?;
        let mut draft = self.create_in(scope, located, false)?;
        monitor.copy(&mut file.take(bytes), draft.content()).at(path)?;
        // The stamps of earlier changes hold this time, and must still match.
        let _ = draft.content().set_modified(modified);
        draft.commit().map(drop)
    }

    fn remove_folder(&self, scope: &Scope, located: &Located) -> Result<(), Failure> {
        let path = located.path();
        scope.require(&located.place, Access::Write)?;
        let folder = Node::at(&located.place).at(path)?;
        if folder.entries().at(path)?.next().is_some()
            || self.roots().iter().any(|root| root == path)
        {
            return Err(Failure::new(PATH_CHANGED, say!("it is still in use", "里面还有别的内容")));
        }
        let change = Change::new(ChangeKind::RemovedFolder, path, Stamp::FOLDER, Stamp::Missing);
        scope.recorder.record(&[change], || folder.remove_empty_folder().at(path))
    }

    /// The entry itself, never what a link there leads to. The scope applies the hard limits.
    fn locate_stored(&self, path: &Path) -> Located {
        let located = self.located(stored_place(path), Access::Delete);
        let is_folder = located.seen.is_some_and(|facts| facts.is_folder);
        located.for_folder(is_folder)
    }
}

pub(super) fn not_kept() -> Text {
    say!(
        "it was deleted for good, or replaced with the trash off",
        "它已被永久删除，或在回收站关闭时被替换"
    )
}

fn has_stamp(path: &Path, stamp: &Stamp) -> Result<bool, Failure> {
    match Node::at(&stored_place(path)) {
        Err(error)
            if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) =>
        {
            Ok(*stamp == Stamp::Missing)
        }
        node => node.and_then(|node| stamp.fits(&node)).at(path),
    }
}

fn fail_unless_restored(is_back: bool) -> Result<bool, Failure> {
    let gone = say!("it is no longer in the trash", "它已不在回收站中");
    if is_back { Ok(false) } else { Err(Failure::new(NOT_FOUND, gone)) }
}

fn changed_since(path: &Path) -> Failure {
    let reason = match Node::at(&stored_place(path)) {
        Ok(node) if node.kind != Kind::Missing => say!("it has changed since", "它后来又被改动过"),
        _ => say!("it has been moved or deleted since", "它后来被移走或删除了"),
    };
    Failure::new(PATH_CHANGED, reason)
}
