//! Moves, copies or deletes many files as one change.
//!
//! The set is fixed before the owner is asked. Each entry is then judged and made like a single
//! change, and is left if its file is no longer the one that was shown.

pub(crate) mod template;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use huahua_protocol::failure::{CANCELLED, DENIED_BY_POLICY};
use huahua_protocol::tools::files::{BatchAction, SearchFiles, SearchFilters, TOO_LARGE};
use huahua_protocol::{Failure, say};

use super::duplicates::{self, Candidate, MAX_COMPARED_FILES};
use super::errors::changed_meanwhile;
use super::scope::existing;
use super::search::{Search, Skipped};
use super::tree::survey;
use super::{Access, Destination, Files, Located, Monitor, Reader, Scope, already_exists};
use crate::gate::{FileAction, Operation, Place};
use template::Template;

pub(crate) const MAX_ENTRIES: usize = 20_000;

pub(crate) struct Batch {
    pub(crate) action: BatchAction,
    /// Whether what it deletes is gone for good, because the trash is off.
    pub(crate) purges: bool,
    pub(crate) entries: Vec<BatchEntry>,
    /// Sources that are at their destination already.
    pub(crate) in_place: usize,
}

pub(crate) struct BatchEntry {
    pub(crate) source: Located,
    pub(crate) destination: Option<Located>,
    pub(crate) bytes: u64,
    /// Why it is skipped: as predicted before the batch runs, and as it turned out afterwards.
    pub(crate) obstacle: Option<Failure>,
    /// The file of which this is a copy, and which must still be there when the copy goes.
    original: Option<Located>,
}

impl Reader {
    /// The files that a search selects, with the counts of what it skipped and of hidden entries.
    pub(crate) fn select(
        &self,
        top: &Located,
        filters: SearchFilters,
        monitor: &Monitor,
    ) -> Result<(Vec<Located>, Skipped, usize), Failure> {
        let scope = self.0.planning_scope()?;
        let search = Search::for_files(SearchFiles { filters, max_results: MAX_COMPARED_FILES })?;
        // The error is reported later, once the gate has allowed the read.
        let Ok(top) = scope.open(top) else { return Ok(Default::default()) };
        let found = search.run(&scope, &top, monitor)?;
        if found.hits.len() > MAX_COMPARED_FILES {
            return Err(too_many());
        }
        let sources = found.hits.into_iter().map(|hit| self.0.located(hit.place, Access::Delete));
        Ok((sources.collect(), found.skipped, scope.hidden()))
    }

    /// Works out what becomes of each source. With `only_copies`, only duplicates are taken, and
    /// the original of each group stays.
    pub(crate) fn plan_batch(
        &self,
        action: BatchAction,
        mut sources: Vec<Located>,
        destination: Option<&str>,
        only_copies: bool,
        monitor: &Monitor,
    ) -> Result<Batch, Failure> {
        let files = &self.0;
        let template = destination.map(Template::parse).transpose()?;
        sources.sort_by(|a, b| a.path().cmp(b.path()));
        sources.dedup_by(|inner, outer| outer.holds(inner));
        let sources = match only_copies {
            true => files.copies_among(sources, monitor)?,
            false => sources.into_iter().map(|source| (source, None)).collect(),
        };
        if sources.len() > MAX_ENTRIES {
            return Err(too_many());
        }
        let purges = action == BatchAction::Delete && !files.settings()?.trash;
        let mut batch = Batch { action, purges, entries: Vec::new(), in_place: 0 };
        let (mut folders, mut taken, total) = (HashMap::new(), HashSet::new(), sources.len());
        for (index, (source, original)) in sources.into_iter().enumerate() {
            monitor.step(index, total)?;
            let bytes = existing(&source).and_then(|node| survey(&node, &|_| true));
            let (bytes, obstacle) =
                bytes.map_or_else(|failure| (0, Some(failure)), |bytes| (bytes, None));
            let mut entry = BatchEntry { source, destination: None, bytes, obstacle, original };
            if let Some(template) = template.as_ref().filter(|_| entry.obstacle.is_none()) {
                let (folder, name) = template.expand(&entry.source);
                if !folders.contains_key(&folder) {
                    folders.insert(folder.clone(), files.locate(&folder, Access::Write)?);
                }
                let place = folders[&folder].place();
                let place = Place {
                    path: place.path.join(&name),
                    is_folder: entry.source.is_folder(),
                    ..*place
                };
                let to = files.located(place, Access::Write);
                if to.path() == entry.source.path() {
                    batch.in_place += 1;
                    continue;
                }
                let is_case_change = action == BatchAction::Move
                    && to.holds(&entry.source)
                    && entry.source.holds(&to);
                if Path::new(&name).file_name() != Some(&name) {
                    entry.obstacle = Some(Failure::invalid("The destination gives it no name."));
                } else if (to.seen.is_some() && !is_case_change)
                    || !taken.insert(clash_key(to.place()))
                {
                    entry.obstacle = Some(already_exists(to.path()));
                }
                entry.destination = Some(to);
            }
            batch.entries.push(entry);
        }
        Ok(batch)
    }

    /// What the gate is asked: the batch's work on the folders that hold its entries.
    pub(crate) fn operations_of(&self, batch: &Batch) -> Vec<Operation> {
        let sources = self.0.folders_holding(batch.runnable().map(|entry| entry.source.place()));
        let destinations = batch.runnable().filter_map(|entry| entry.destination.as_ref());
        let destinations = self.0.folders_holding(destinations.map(Located::place));
        let on = |action: FileAction, places: &[Place]| -> Vec<_> {
            let action = action.on_entries();
            places.iter().map(|place| Operation::File { action, place: place.clone() }).collect()
        };
        let taken = batch.source_action().map(|action| on(action, &sources)).unwrap_or_default();
        [taken, on(FileAction::Write, &destinations), on(FileAction::Read, &sources)].concat()
    }
}

impl Batch {
    /// The entries without an obstacle. After the run, those that were done.
    pub(crate) fn runnable(&self) -> impl Iterator<Item = &BatchEntry> + Clone {
        self.entries.iter().filter(|entry| entry.obstacle.is_none())
    }

    /// Three operations for each entry: reading it, and what it does at its source and destination.
    pub(crate) fn operations_of_entries(&self) -> Vec<Operation> {
        let all = self.entries.iter().flat_map(|BatchEntry { source, destination, .. }| {
            let read = source.operation_of(Access::Read);
            let taken = self
                .source_action()
                .map(|action| Operation::File { action, place: source.place().clone() });
            let placed = destination.as_ref().map(Located::operation);
            [taken.unwrap_or(read.clone()), placed.unwrap_or(read.clone()), read]
        });
        all.collect()
    }

    /// Leaves the entries for which one of [`Self::operations_of_entries`] is denied.
    pub(crate) fn leave_denied(&mut self, denials: &[bool]) {
        for (entry, denials) in self.entries.iter_mut().zip(denials.chunks(3)) {
            if denials.contains(&true) {
                entry.obstacle = Some(protected());
            }
        }
    }

    /// Drops the entries that the call may not know of.
    pub(crate) fn hide_unreadable(&mut self, scope: &Scope) {
        self.entries.retain(|entry| scope.permits(entry.source.place(), Access::Read));
    }

    /// Tells this set from any other, so that an approval covers no other.
    pub(crate) fn version(&self) -> String {
        let entries = self.runnable().map(|BatchEntry { source, destination, .. }| {
            format!(
                "{:?}{}{:?}",
                source.path(),
                source.version(),
                destination.as_ref().map(Located::path)
            )
        });
        huahua_protocol::secret::hash(entries.collect::<String>())
    }

    /// If it is cut off, the entries that it did not reach get that as their obstacle.
    pub(crate) fn run(
        &mut self,
        files: &Files,
        scope: &Scope,
        monitor: &Monitor,
    ) -> Result<(), Failure> {
        if let Some(first) = self.runnable().next().filter(|_| self.action == BatchAction::Delete) {
            let folder = first.source.path().parent().unwrap_or(first.source.path());
            let (bytes, count) =
                (self.runnable().map(|entry| entry.bytes).sum(), self.runnable().count());
            files.room_in_trash(&folder.join("…"), bytes, count as u64)?;
        }
        let (action, total) = (self.action, self.entries.len());
        for (index, entry) in
            self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.obstacle.is_none())
        {
            entry.obstacle = monitor
                .step(index, total)
                .and_then(|()| entry.run(action, files, scope, monitor))
                .err();
        }
        Ok(())
    }

    pub(crate) fn was_cut_off(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.obstacle.as_ref().is_some_and(|failure| failure.code == CANCELLED))
    }

    fn source_action(&self) -> Option<FileAction> {
        match self.action {
            BatchAction::Copy => None,
            BatchAction::Move => Some(FileAction::Write),
            BatchAction::Delete if self.purges => Some(FileAction::Purge),
            BatchAction::Delete => Some(FileAction::Trash),
        }
    }
}

impl BatchEntry {
    fn run(
        &self,
        action: BatchAction,
        files: &Files,
        scope: &Scope,
        monitor: &Monitor,
    ) -> Result<(), Failure> {
        let source = &self.source;
        for located in self.original.iter().chain([source]) {
            let now = existing(located)?.facts().ok();
            if !located.seen.zip(now).is_some_and(|(seen, now)| seen.is_same_as(&now)) {
                return Err(changed_meanwhile(located.path()));
            }
        }
        let destination = self.destination.as_ref().map(|located| Destination::new(located, false));
        match (action, destination) {
            (BatchAction::Delete, _) => files.delete(scope, source, true),
            (BatchAction::Move, Some(to)) => files.relocate(scope, source, &to, monitor),
            (BatchAction::Copy, Some(to)) => files.copy(scope, source, &to, monitor),
            (_, None) => Err(Failure::internal("an entry has no destination")),
        }
        .map(drop)
    }
}

impl Files {
    /// Each file that is a copy of another among these, with that original.
    fn copies_among(
        &self,
        sources: Vec<Located>,
        monitor: &Monitor,
    ) -> Result<Vec<(Located, Option<Located>)>, Failure> {
        let candidates = sources.into_iter().filter_map(|Located { place, seen, .. }| {
            Some(Candidate { place, facts: seen.filter(|facts| !facts.is_folder)? })
        });
        // What was compared is what must still be there.
        let located = |file: &Candidate| Located {
            seen: Some(file.facts),
            ..self.located(file.place.clone(), Access::Delete)
        };
        let groups = duplicates::group(&self.planning_scope()?, candidates.collect(), monitor)?;
        let copies = groups.iter().flat_map(|group| {
            group[1..].iter().map(|copy| (located(copy), Some(located(&group[0]))))
        });
        Ok(copies.collect())
    }
}

fn protected() -> Failure {
    Failure::new(DENIED_BY_POLICY, say!("The owner's rules protect it.", "它受到规则保护。"))
}

fn clash_key(place: &Place) -> Vec<u8> {
    match place.path.to_str().filter(|_| place.ignores_case) {
        Some(text) => text.to_lowercase().into(),
        None => place.path.as_os_str().as_encoded_bytes().into(),
    }
}

fn too_many() -> Failure {
    let detail =
        format!("A batch may have {MAX_ENTRIES} entries. Narrow it by folder, name or date.");
    Failure::new(TOO_LARGE, detail)
}
