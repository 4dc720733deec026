//! Which entries of the journal an undo takes.

use huahua_protocol::{Text, say};
use rusqlite::{Connection, OptionalExtension, Result};
use serde::Serialize;

use crate::text::{shortened, visible};

const MAX_LISTED: u32 = 1_000;
const MAX_SUBJECT_CHARS: usize = 200;

/// Each entry with changes that have not been undone. `task` is the one whose changes it carries,
/// and `is_forward` is false for an undo that has not been undone in turn.
const OPEN_ENTRIES: &str = "
    WITH open_entries AS (
        SELECT id, client_id, summary, ifnull(summary_zh, summary) AS summary_zh,
               iif(undos.entry_id IS NULL, journal.task_id, undos.task_id) AS task,
               ifnull(is_redo, 1) AS is_forward
        FROM journal LEFT JOIN undos ON undos.entry_id = journal.id
        WHERE changes AND (
            EXISTS (SELECT 1 FROM file_changes AS c WHERE c.entry_id = journal.id AND undone = 0)
            OR EXISTS (SELECT 1 FROM memory_changes AS c WHERE c.entry_id = journal.id AND undone = 0)
        )
    )";

/// A client's selection takes only its own work. The owner's has no client.
pub(crate) enum Selection {
    Entry(i64),
    Task {
        task: i64,
        client: Option<String>,
    },
    /// The latest entry, even if that was an undo.
    Latest {
        client: Option<String>,
    },
    /// The latest entries that were not undos.
    Last {
        count: u32,
        client: String,
    },
}

pub(super) struct SelectedEntries {
    pub(super) entries: Vec<i64>,
    pub(super) subject: Text,
    /// The task that first made the changes.
    pub(super) task: Option<i64>,
    pub(super) is_redo: bool,
}

/// What the owner can be offered to undo, newest first.
#[derive(Serialize)]
pub(crate) struct Undoable {
    entries: Vec<i64>,
    tasks: Vec<i64>,
}

struct OpenEntry {
    id: i64,
    summary: Text,
    task: Option<i64>,
    is_forward: bool,
}

impl Selection {
    pub(super) fn choose(&self, db: &Connection) -> Result<Option<SelectedEntries>> {
        let (condition, number, client, limit) = match self {
            Self::Entry(id) => ("id = ?1 AND ?2 IS NULL", *id, None, 1),
            // The list of ids spares a pass over the whole journal.
            Self::Task { task, client } => (
                "task = ?1 AND is_forward
                 AND id IN (SELECT id FROM journal WHERE task_id = ?1
                            UNION SELECT entry_id FROM undos WHERE task_id = ?1)
                 AND (?2 IS NULL OR ?2 IN (SELECT client_id FROM journal WHERE task_id = ?1))",
                *task,
                client.as_ref(),
                -1,
            ),
            Self::Latest { client } => ("client_id = ifnull(?2, client_id)", 0, client.as_ref(), 1),
            Self::Last { count, client } => {
                ("client_id = ?2 AND is_forward", 0, Some(client), i64::from(*count))
            }
        };
        let sql = format!(
            "{OPEN_ENTRIES} SELECT * FROM open_entries WHERE {condition} ORDER BY id DESC LIMIT ?3"
        );
        let mut query = db.prepare(&sql)?;
        let entries = query.query_map((number, client, limit), |row| {
            let summary = Text { en: row.get("summary")?, zh: row.get("summary_zh")? };
            Ok(OpenEntry {
                id: row.get("id")?,
                summary,
                task: row.get("task")?,
                is_forward: row.get("is_forward")?,
            })
        })?;
        let entries = entries.collect::<Result<Vec<_>>>()?;
        let Some(newest) = entries.first() else { return Ok(None) };
        let subject = match (self, entries.len()) {
            (Self::Task { task, .. }, _) => {
                let sql = "SELECT command FROM tasks WHERE id = ? AND command != ''";
                match db.query_row(sql, [task], |row| row.get::<_, String>(0)).optional()? {
                    Some(command) => say!(
                        "task {task}, {name}",
                        "任务 {task}{name}",
                        name = quoted(&Text::verbatim(visible(&command)))
                    ),
                    None => say!("task {task}", "任务 {task}"),
                }
            }
            (_, 1) => quoted(&newest.summary),
            (_, count) => say!("the last {count} changes", "最近 {count} 次改动"),
        };
        let ids = entries.iter().map(|entry| entry.id).collect();
        Ok(Some(SelectedEntries {
            entries: ids,
            subject,
            task: newest.task,
            is_redo: !newest.is_forward,
        }))
    }
}

impl Undoable {
    pub(super) fn read(db: &Connection) -> Result<Self> {
        let mut query = db.prepare(&format!(
            "{OPEN_ENTRIES} SELECT id, iif(is_forward, task, NULL) FROM open_entries AS e
             WHERE EXISTS (SELECT 1 FROM file_changes WHERE entry_id = e.id AND undone = 0 AND reversible)
                OR EXISTS (SELECT 1 FROM memory_changes WHERE entry_id = e.id AND undone = 0)
             ORDER BY id DESC LIMIT {MAX_LISTED}"
        ))?;
        let rows = query.query_map([], |row| <(i64, Option<i64>)>::try_from(row))?;
        let (entries, tasks): (Vec<_>, Vec<_>) =
            rows.collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let mut tasks: Vec<_> = tasks.into_iter().flatten().collect();
        tasks.sort_unstable_by(|a, b| b.cmp(a));
        tasks.dedup();
        Ok(Self { entries, tasks })
    }
}

fn quoted(text: &Text) -> Text {
    let [en, zh] = [&text.en, &text.zh].map(|text| shortened(text, MAX_SUBJECT_CHARS));
    say!("“{en}”", "“{zh}”")
}
