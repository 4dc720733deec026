//! The record of screen tasks and their steps, for the owner.

use std::sync::Arc;

use huahua_protocol::{Failure, now_ms};
use rusqlite::Transaction;
use serde::{Deserialize, Serialize};

use crate::changes::Topic;
use crate::store::Store;

/// Older tasks and steps are dropped.
const MAX_TASKS: i64 = 1_000;
const MAX_STEPS: i64 = 50_000;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) id: i64,
    pub(crate) client: String,
    /// The user's own words.
    pub(crate) command: String,
    /// `running`, `completed`, `stopped` or `abandoned`.
    pub(crate) state: String,
    pub(crate) summary: String,
    pub(crate) started_at_ms: i64,
    pub(crate) ended_at_ms: Option<i64>,
    pub(crate) steps: Vec<PastStep>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PastStep {
    pub(crate) at_ms: i64,
    pub(crate) action: String,
    pub(crate) summary: String,
    /// `ok`, or a failure code.
    pub(crate) outcome: String,
}

pub(crate) struct History(Arc<Store>);

impl History {
    /// Tasks that a former run left open are over.
    pub(super) fn open(store: Arc<Store>) -> Self {
        let history = Self(store);
        history.note(|db| {
            db.execute("UPDATE tasks SET state = 'abandoned' WHERE state = 'running'", [])
        });
        history
    }

    /// The newest tasks, newest first.
    pub(crate) fn tasks(&self, limit: u32) -> Result<Vec<Task>, Failure> {
        self.0.read(|db| {
            let mut steps = db.prepare_cached(
                "SELECT at_ms, action, summary, outcome FROM steps WHERE task_id = ? ORDER BY id",
            )?;
            let mut tasks = db.prepare_cached("SELECT * FROM tasks ORDER BY id DESC LIMIT ?")?;
            let tasks = tasks.query_map([limit], |row| {
                let (id, client, command, state, summary, started_at_ms, ended_at_ms) =
                    row.try_into()?;
                let steps = steps.query_map([id], |row| {
                    let (at_ms, action, summary, outcome) = row.try_into()?;
                    Ok(PastStep { at_ms, action, summary, outcome })
                })?;
                let steps = steps.collect::<Result<_, _>>()?;
                Ok(Task { id, client, command, state, summary, started_at_ms, ended_at_ms, steps })
            })?;
            tasks.collect()
        })
    }

    pub(super) fn begin(&self, client: &str, command: &str) -> Option<i64> {
        self.note(|db| {
            let sql = "INSERT INTO tasks (client, command, state, started_at_ms) VALUES (?, ?, 'running', ?)";
            db.execute(sql, (client, command, now_ms()))?;
            let id = db.last_insert_rowid();
            db.execute("DELETE FROM tasks WHERE id <= ?", [id - MAX_TASKS]).map(|_| id)
        })
    }

    pub(super) fn step(&self, task: Option<i64>, action: &str, summary: &str, outcome: &str) {
        let Some(task) = task else { return };
        self.note(|db| {
            db.prepare_cached("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?)")?.execute((
                task,
                now_ms(),
                action,
                summary,
                outcome,
            ))?;
            db.prepare_cached("DELETE FROM steps WHERE id <= ?")?
                .execute([db.last_insert_rowid() - MAX_STEPS])
        });
    }

    pub(super) fn end(&self, task: Option<i64>, state: &str, summary: &str) {
        let sql = "UPDATE tasks SET state = ?, summary = ?, ended_at_ms = ? WHERE id = ?";
        self.note(|db| db.execute(sql, (state, summary, now_ms(), task)));
    }

    /// A full disk must not keep the owner from stopping a task, so a failure is only logged.
    fn note<T>(&self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Option<T> {
        let written = self.0.write_quickly(change);
        self.0.changes.announce(Topic::TASKS);
        written.inspect_err(|failure| tracing::error!("task history: {failure}")).ok()
    }
}
