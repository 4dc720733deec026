//! Undo: reverses what entries of the journal did to files and the memory, newest first.
//!
//! It works by ordinary changes, which are judged and recorded like any other, so an undo can be
//! undone. What has changed since is left alone, and stays on record for another try.

mod reverse;
mod select;

use std::path::Path;
use std::sync::Arc;

use huahua_protocol::failure::CANCELLED;
use huahua_protocol::{Failure, Text, say};
use serde::Serialize;

use super::common_folders::outermost;
use super::history::{Change, ChangeKind};
use super::resolve::stored_place;
use super::{Access, Files, Monitor, Reader, Scope};
use crate::gate::{Feature, Intent, Operation, Place};
use crate::memory;
use crate::text::from_root;
use select::SelectedEntries;
pub(crate) use select::{Selection, Undoable};

/// With more places than this for one kind of access, the gate is asked about their folders.
const MAX_STATED_PLACES: usize = 16;
const MAX_SHOWN_STEPS: usize = 20;

/// What an undo will try.
pub(crate) struct Undo {
    files: Arc<Files>,
    selected: SelectedEntries,
    /// Newest first, each with the id of its row.
    changes: Vec<(i64, Change)>,
    memory: memory::undo::UndoPreview,
}

/// What became of each change.
#[derive(Default)]
pub(crate) struct UndoReport {
    pub(crate) undone: Vec<Text>,
    /// Each with its reason.
    pub(crate) left: Vec<Text>,
    /// Changes that something else had reversed, or that a kill had prevented.
    pub(crate) already_undone: usize,
}

impl Reader {
    /// `None` if the selection has nothing left to undo.
    pub(crate) fn plan_undo(&self, selection: &Selection) -> Result<Option<Undo>, Failure> {
        self.0.store.read(|db| {
            let Some(selected) = selection.choose(db)? else { return Ok(None) };
            let entries = json_list(&selected.entries);
            let mut query = db.prepare(
                "SELECT * FROM file_changes
                 WHERE entry_id IN (SELECT value FROM json_each(?)) AND undone = 0 ORDER BY id DESC",
            )?;
            let rows = query.query_map([&entries], |row| Ok((row.get("id")?, Change::from_row(row)?)))?;
            let changes = rows.collect::<Result<_, _>>()?;
            let memory = memory::undo::preview(db, &entries)?;
            Ok(Some(Undo { files: self.0.clone(), selected, changes, memory }))
        })
    }

    pub(crate) fn undoable(&self) -> Result<Undoable, Failure> {
        self.0.store.read(Undoable::read)
    }
}

impl Undo {
    pub(crate) fn summary(&self) -> Text {
        say!("Undo {subject}", "撤销{subject}", subject = self.selected.subject)
    }

    pub(crate) fn outcome(&self, report: &UndoReport) -> Text {
        say!(
            "{summary}: {counts}",
            "{summary}：{counts}",
            summary = self.summary(),
            counts = report.counts()
        )
    }

    pub(crate) fn changes_memory(&self) -> bool {
        self.memory.remembers || self.memory.forgets
    }

    pub(crate) fn intent(&self) -> Intent {
        let mut operations = Vec::new();
        for access in [Access::Write, Access::Delete, Access::Read] {
            let places = self.changes.iter().flat_map(|(_, change)| places(change, access));
            let (mut places, mut action) = (outermost(places.collect()), access.action());
            if places.len() > MAX_STATED_PLACES {
                (places, action) = (self.files.folders_holding(&places), action.on_entries());
            }
            operations.extend(places.into_iter().map(|place| Operation::File { action, place }));
        }
        operations.extend(self.memory.remembers.then_some(Operation::from(Feature::Remember)));
        operations.extend(self.memory.forgets.then_some(Operation::from(Feature::Forget)));
        let UndoReport { undone: mut steps, .. } = self.preview();
        if let Some(rest @ 1..) = steps.len().checked_sub(MAX_SHOWN_STEPS) {
            steps.truncate(MAX_SHOWN_STEPS);
            steps.push(say!("… and {rest} more", "……另有 {rest} 项"));
        }
        let rows: Vec<_> = self.changes.iter().map(|(id, _)| id).collect();
        let version = format!("{:?} {rows:?}", self.selected.entries);
        Intent::new(self.summary(), operations).with_detail(Text::lines(steps)).bound_to(version)
    }

    /// The steps as they will be tried. Whether a file has changed since is checked only then.
    pub(crate) fn preview(&self) -> UndoReport {
        let (mut report, root) = (UndoReport::default(), self.files.first_root());
        for (_, change) in &self.changes {
            let step = describe(change, root.as_deref());
            match change.action {
                ChangeKind::Destroyed => report.leave(&step, &reverse::not_kept()),
                _ => report.undone.push(step),
            }
        }
        report.undone.extend(self.memory.steps.iter().cloned());
        report
    }

    /// The scope's entry of the journal becomes that of the undo. `author` is for the memory.
    pub(crate) fn run(
        &self,
        mut scope: Scope,
        author: &str,
        monitor: &Monitor,
    ) -> Result<UndoReport, Failure> {
        let (files, SelectedEntries { entries, task, is_redo, .. }) = (&self.files, &self.selected);
        (scope.requires_unchanged, scope.always_trashes) = (true, true);
        let _guard = files.undoing.lock();
        // Waits for any change that is recorded but still under way.
        drop(files.renaming.lock());
        let entry = scope.recorder.entry()?;
        let sql = "INSERT OR REPLACE INTO undos VALUES (?, ?, ?)";
        files.store.write_quickly(|db| db.execute(sql, (entry, task, is_redo)))?;

        let (mut report, root) = (UndoReport::default(), files.first_root());
        for (index, (id, change)) in self.changes.iter().enumerate() {
            monitor.step(index, self.changes.len())?;
            let step = describe(change, root.as_deref());
            match files.reverse_row(&scope, *id, change, monitor) {
                Ok(true) => report.undone.push(step),
                Ok(false) => report.already_undone += 1,
                Err(failure) if failure.code == CANCELLED => return Err(failure),
                Err(failure) => report.leave(&step, &failure.text()),
            }
        }
        if self.changes_memory() {
            let (record, entries) = (scope.recorder.journal_record()?, json_list(entries));
            for (step, obstacle) in
                memory::edit(&files.store, record, author, |editor| editor.reverse(&entries))?
            {
                match obstacle {
                    Some(reason) => report.leave(&step, &reason),
                    None => report.undone.push(step),
                }
            }
        }
        if !report.left.is_empty() {
            scope.recorder.journal_record()?.set_summary(self.outcome(&report));
        }
        Ok(report)
    }
}

impl UndoReport {
    fn counts(&self) -> Text {
        let (undone, left, already) = (self.undone.len(), self.left.len(), self.already_undone);
        let mut parts = vec![say!("{undone} undone", "已撤销 {undone} 项")];
        parts.extend((left > 0).then(|| say!("{left} left", "{left} 项未撤销")));
        parts.extend(
            (already > 0).then(|| say!("{already} already as before", "{already} 项本来就是原样")),
        );
        Text::join(parts, &say!(", ", "，"))
    }

    fn leave(&mut self, step: &Text, reason: &Text) {
        self.left.push(say!("{step}: {reason}", "{step}：{reason}", step = step, reason = reason));
    }
}

/// The places that reversing a change reads, writes or moves to the trash.
fn places(change: &Change, access: Access) -> Vec<Place> {
    let is_needed = match (&change.action, access) {
        (ChangeKind::Created { .. }, access) => access == Access::Delete,
        (ChangeKind::Destroyed, access) => access == Access::Read,
        (ChangeKind::MadeFolder | ChangeKind::RemovedFolder, access) => access == Access::Write,
        (_, access) => access != Access::Delete,
    };
    let source = change.source.as_ref().filter(|_| access == Access::Write);
    let paths = is_needed.then_some(&change.path).into_iter().chain(source);
    paths.map(|path| Place { is_folder: change.is_of_folder(), ..stored_place(path) }).collect()
}

/// The step that reverses a change.
fn describe(change: &Change, root: Option<&Path>) -> Text {
    let path = from_root(&change.path, root);
    match change.action {
        ChangeKind::Created { .. } => say!("Move {path} to the trash", "把 {path} 移到回收站"),
        ChangeKind::Replaced { .. } | ChangeKind::Destroyed => {
            say!("Put back the earlier {path}", "恢复 {path} 原来的内容")
        }
        ChangeKind::Appended => {
            say!("Remove what was appended to {path}", "去掉追加到 {path} 的内容")
        }
        ChangeKind::Moved => {
            let source = from_root(change.source.as_ref().unwrap_or(&change.path), root);
            say!("Move {path} back to {source}", "把 {path} 移回 {source}")
        }
        ChangeKind::Trashed { .. } => say!("Restore {path} from the trash", "从回收站恢复 {path}"),
        ChangeKind::MadeFolder => say!("Remove the folder {path}", "删除新建的文件夹 {path}"),
        ChangeKind::RemovedFolder => say!("Make the folder {path} again", "重建文件夹 {path}"),
    }
}

/// SQLite takes a list as JSON.
fn json_list(values: &[impl Serialize]) -> String {
    serde_json::json!(values).to_string()
}
