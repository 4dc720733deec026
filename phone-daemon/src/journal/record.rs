//! One entry of the journal, from the start of its work to the end.

use std::sync::Arc;
use std::time::Instant;

use huahua_protocol::failure::CANCELLED;
use huahua_protocol::{Code, Failure, Text, now_ms};
use parking_lot::Mutex;
use rusqlite::{Transaction, params};
use serde::{Deserialize, Serialize};

use super::{Journal, RUNNING, next};
use crate::changes::Topic;
use crate::text::shortened;

/// Older entries are dropped, except for recent changes: no flood of reads can push those out
/// before they can be undone.
const MAX_ENTRIES: i64 = 100_000;
const CHANGES_KEPT_MS: i64 = 30 * 24 * 60 * 60 * 1000;
const PRUNE_EVERY: i64 = 1_000;
const MAX_TEXT_CHARS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Call,
    /// Pairing, signing in, or asking for a token.
    Access,
    Owner,
    /// A step of a task from before the journal, which only a migrated store has.
    Step,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// A handle on an entry. The entry is written when it is finished or its last handle is dropped,
/// so that a call which is cut short leaves one too.
#[derive(Clone)]
pub(crate) struct Record(Arc<Shared>);

struct Shared {
    journal: Journal,
    started: Instant,
    state: Mutex<State>,
}

struct State {
    entry: Entry,
    /// The operations that have not been written as they are now.
    unwritten: Vec<OperationRow>,
    operation_count: u32,
    is_finished: bool,
}

#[derive(Clone)]
struct Entry {
    /// Given when it is first written, so that the log is in the order in which things were done.
    id: Option<i64>,
    at_ms: i64,
    kind: Kind,
    task_id: Option<i64>,
    client_id: String,
    client: String,
    name: String,
    summary: Text,
    note: String,
    decision: Text,
    outcome: String,
    duration_ms: i64,
    changes: bool,
}

#[derive(Clone)]
struct OperationRow {
    position: u32,
    operation: String,
    ruling: String,
}

impl Record {
    pub(super) fn new(journal: Journal, kind: Kind, client: (&str, &str), name: &str) -> Self {
        let entry = Entry {
            id: None,
            at_ms: now_ms(),
            kind,
            task_id: None,
            client_id: client.0.into(),
            client: client.1.into(),
            name: shortened(name, 100),
            summary: Text::default(),
            note: String::new(),
            decision: Text::default(),
            outcome: RUNNING.into(),
            duration_ms: 0,
            changes: false,
        };
        let state = State { entry, unwritten: Vec::new(), operation_count: 0, is_finished: false };
        Self(Arc::new(Shared { journal, started: Instant::now(), state: Mutex::new(state) }))
    }

    pub(crate) fn about(self, summary: Text) -> Self {
        self.set_summary(summary);
        self
    }

    /// For work that causes entries of its own, such as an eviction from the trash.
    pub(crate) fn journal(&self) -> &Journal {
        &self.0.journal
    }

    pub(crate) fn set_summary(&self, summary: Text) {
        self.0.state.lock().entry.summary = bounded(&summary);
    }

    pub(crate) fn has_summary(&self) -> bool {
        !self.0.state.lock().entry.summary.is_empty()
    }

    /// The agent's own words for what it does. Nothing vouches for them.
    pub(crate) fn set_note(&self, note: &str) {
        self.0.state.lock().entry.note = shortened(note, MAX_TEXT_CHARS);
    }

    pub(crate) fn set_decision(&self, decision: &Text) {
        self.0.state.lock().entry.decision = bounded(decision);
    }

    pub(crate) fn set_task(&self, task_id: Option<i64>) {
        self.0.state.lock().entry.task_id = task_id;
    }

    /// Adds an operation with what the gate decided about it. Returns its position in the entry.
    pub(crate) fn add_operation(&self, operation: &impl Serialize, ruling: &impl Serialize) -> u32 {
        let operation = serde_json::to_string(operation).unwrap_or_default();
        let ruling = serde_json::to_string(ruling).unwrap_or_default();
        let mut state = self.0.state.lock();
        let position = state.operation_count;
        state.operation_count += 1;
        state.unwritten.push(OperationRow { position, operation, ruling });
        position
    }

    /// Writes the entry as it stands, before a change is made. If this fails, the change must not
    /// be made. Returns the entry's id.
    pub(crate) fn enter(&self) -> Result<i64, Failure> {
        let store = &self.0.journal.store;
        let (entry, operations) = {
            let mut state = self.0.state.lock();
            state.entry.changes = true;
            state.take(&self.0.journal)
        };
        store.write_quickly(|db| entry.write(db, &operations)).inspect_err(|_| {
            self.0.state.lock().unwritten.extend(operations.iter().cloned());
        })?;
        store.changes.announce(Topic::LOG);
        Ok(entry.id.unwrap_or_default())
    }

    /// Notes how an operation ended that has been entered, apart from the rest of its entry.
    pub(crate) fn finish_operation(&self, position: u32, refusal: Option<&Code>) {
        let (id, outcome) = (self.0.state.lock().entry.id, outcome(refusal));
        self.0.journal.store.write_later(Topic::LOG, move |db| {
            let sql = "UPDATE operations SET outcome = ? WHERE entry_id = ? AND position = ?";
            db.prepare_cached(sql)?.execute((&outcome, id, position)).map(drop)
        });
    }

    /// Only the first outcome counts.
    pub(crate) fn finish(&self, refusal: Option<&Code>) {
        self.0.finish(refusal);
    }
}

impl Shared {
    fn finish(&self, refusal: Option<&Code>) {
        let mut state = self.state.lock();
        if std::mem::replace(&mut state.is_finished, true) {
            return;
        }
        state.entry.outcome = outcome(refusal);
        state.entry.duration_ms = self.started.elapsed().as_millis().try_into().unwrap_or(i64::MAX);
        let (entry, operations) = state.take(&self.journal);
        // A crash may cost the last few reads their entries, but a change must not read as cut off.
        let (store, is_read) = (&self.journal.store, !entry.changes && entry.kind == Kind::Call);
        let write = move |db: &Transaction| entry.write(db, &operations);
        if is_read {
            store.write_in_batch(Topic::LOG, write);
        } else {
            store.write_later(Topic::LOG, write);
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.finish(Some(&CANCELLED));
    }
}

impl State {
    fn take(&mut self, journal: &Journal) -> (Entry, Vec<OperationRow>) {
        self.entry.id.get_or_insert_with(|| next(&journal.last_entry));
        (self.entry.clone(), std::mem::take(&mut self.unwritten))
    }
}

impl Entry {
    fn write(&self, db: &Transaction, operations: &[OperationRow]) -> rusqlite::Result<()> {
        let Self { summary, decision, .. } = self;
        // Work that a cancelled call left on another thread may enter its entry after the end.
        let mut upsert = db.prepare_cached(
            "INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET
                 summary = excluded.summary, summary_zh = excluded.summary_zh,
                 decision = excluded.decision, decision_zh = excluded.decision_zh,
                 outcome = excluded.outcome, duration_ms = excluded.duration_ms
             WHERE outcome = 'running'",
        )?;
        upsert.execute(params![
            self.id,
            self.at_ms,
            self.kind.to_string(),
            self.client_id,
            self.client,
            self.name,
            summary.en,
            decision.en,
            self.outcome,
            self.duration_ms,
            self.task_id,
            (summary.zh != summary.en).then_some(&summary.zh),
            (decision.zh != decision.en).then_some(&decision.zh),
            self.note,
            self.changes,
        ])?;
        let mut insert = db.prepare_cached("INSERT INTO operations VALUES (?, ?, ?, ?, NULL)")?;
        for row in operations {
            insert.execute((self.id, row.position, &row.operation, &row.ruling))?;
        }
        if let Some(id) = self.id.filter(|id| id % PRUNE_EVERY == 0) {
            let sql = "DELETE FROM journal WHERE id <= ? AND NOT (changes AND at_ms > ?)";
            db.execute(sql, (id - MAX_ENTRIES, now_ms() - CHANGES_KEPT_MS))?;
        }
        Ok(())
    }
}

fn outcome(refusal: Option<&Code>) -> String {
    refusal.map_or("ok", Code::as_str).into()
}

fn bounded(text: &Text) -> Text {
    Text { en: shortened(&text.en, MAX_TEXT_CHARS), zh: shortened(&text.zh, MAX_TEXT_CHARS) }
}
