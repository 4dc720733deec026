//! The history: the journal's entries, by task.

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Failure, Language, now_ms, say};
use rusqlite::{Connection, OptionalExtension, Row, Transaction};
use serde::{Deserialize, Serialize};

use super::log::{Entry, OperationRow};
use super::{Journal, next, variant};
use crate::changes::Topic;

/// Older tasks are dropped.
const MAX_TASKS: i64 = 20_000;
const MAX_TASKS_LISTED: u32 = 1_000;
/// The latest steps that a task comes with: in a list, and by itself.
const STEPS_LISTED: u32 = 100;
const MAX_STEPS: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Running,
    /// Its agent said that it was done.
    Completed,
    /// It had no name, so there was nothing to complete, and its agent went quiet.
    Ended,
    /// By the owner's Stop, or by revoking its client.
    Stopped,
    /// It had a name, and its agent left without completing it.
    Abandoned,
    /// Its start was refused.
    Refused,
}

impl std::fmt::Display for State {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) id: i64,
    pub(crate) client_id: String,
    pub(crate) client: String,
    /// The user's own words, as the agent gave them. Empty for a task that a call started.
    pub(crate) command: String,
    pub(crate) state: State,
    /// The agent's closing words.
    pub(crate) summary: String,
    pub(crate) started_at_ms: i64,
    pub(crate) ended_at_ms: Option<i64>,
    /// Of all its steps, of which `steps` holds the latest, oldest first.
    pub(crate) step_count: u32,
    pub(crate) steps: Vec<Step>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    #[serde(flatten)]
    pub(crate) entry: Entry,
    /// The entry's name.
    pub(crate) action: String,
    pub(crate) operations: Vec<OperationRow>,
}

impl Journal {
    /// Returns the new task's id. `client` is an id and a name.
    pub(crate) fn begin_task(&self, client: (&str, &str), command: &str) -> i64 {
        let id = next(&self.last_task);
        let row = (id, client.0.to_owned(), client.1.to_owned(), command.to_owned(), now_ms());
        self.store.write_later(Topic::TASKS, move |db| {
            let sql = "INSERT INTO tasks (id, client_id, client, command, started_at_ms, state)
                       VALUES (?, ?, ?, ?, ?, 'running')";
            db.execute(sql, row.clone())?;
            db.execute("DELETE FROM tasks WHERE id <= ?", [id - MAX_TASKS]).map(drop)
        });
        id
    }

    pub(crate) fn end_task(&self, id: i64, state: State, summary: &str) {
        let row = (state.to_string(), summary.to_owned(), now_ms(), id);
        self.store.write_later(Topic::TASKS, move |db| {
            let sql = "UPDATE tasks SET state = ?, summary = ?, ended_at_ms = ? WHERE id = ?";
            db.execute(sql, row.clone()).map(drop)
        });
    }

    /// The newest tasks and all that are running, newest first.
    pub(crate) fn tasks(&self, limit: u32, language: Language) -> Result<Vec<Task>, Failure> {
        self.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT * FROM tasks
                 WHERE state = 'running' OR id IN (SELECT id FROM tasks ORDER BY id DESC LIMIT ?)
                 ORDER BY id DESC",
            )?;
            let read = |row: &Row| Task::from_row(db, row, STEPS_LISTED, language);
            query.query_map([limit.min(MAX_TASKS_LISTED)], read)?.collect()
        })
    }

    pub(crate) fn task(&self, id: i64, language: Language) -> Result<Task, Failure> {
        let task = self.read(|db| {
            let read = |row: &Row| Task::from_row(db, row, MAX_STEPS, language);
            db.query_row("SELECT * FROM tasks WHERE id = ?", [id], read).optional()
        })?;
        let detail = say!("There is no task {id}.", "没有编号为 {id} 的任务。");
        task.ok_or_else(|| Failure::new(NOT_FOUND, detail))
    }
}

impl Task {
    fn from_row(
        db: &Connection,
        row: &Row,
        most_steps: u32,
        language: Language,
    ) -> rusqlite::Result<Self> {
        let id = row.get("id")?;
        // A start and a completion that went through are the task's own heading and last line.
        let steps = "FROM journal WHERE task_id = ?1
            AND NOT (name IN ('device_task_start', 'device_task_complete') AND outcome = 'ok')";
        let mut count = db.prepare_cached(&format!("SELECT count(*) {steps}"))?;
        let mut latest = db.prepare_cached(&format!(
            "SELECT * FROM (SELECT * {steps} ORDER BY id DESC LIMIT ?2) ORDER BY id"
        ))?;
        let steps = latest.query_map((id, most_steps), |row| {
            let entry = Entry::from_row(row, language)?;
            Ok(Step { action: entry.name.clone(), operations: entry.operations(db)?, entry })
        })?;
        Ok(Self {
            id,
            client_id: row.get("client_id")?,
            client: row.get("client")?,
            command: row.get("command")?,
            state: variant(row, "state").unwrap_or(State::Abandoned),
            summary: row.get("summary")?,
            started_at_ms: row.get("started_at_ms")?,
            ended_at_ms: row.get("ended_at_ms")?,
            step_count: count.query_row([id], |row| row.get(0))?,
            steps: steps.collect::<Result<_, _>>()?,
        })
    }
}

pub(super) fn end_all(db: &Transaction) -> rusqlite::Result<()> {
    let sql =
        "UPDATE tasks SET state = iif(command = '', 'ended', 'abandoned') WHERE state = 'running'";
    db.execute(sql, []).map(drop)
}
