//! The log: the journal's entries, one after the other.

use huahua_protocol::{Failure, Language};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Journal, Kind, variant};

const MAX_PAGE: u32 = 10_000;

/// An entry, in one language.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: i64,
    pub(crate) at_ms: i64,
    pub(crate) kind: Kind,
    pub(crate) task_id: Option<i64>,
    pub(crate) client_id: String,
    pub(crate) client: String,
    /// The tool, or the kind of event.
    pub(crate) name: String,
    /// What was done or tried, as the daemon resolved it.
    pub(crate) summary: String,
    /// What the agent said that it was doing.
    pub(crate) note: String,
    /// What in the policy, or which answer of the owner, decided the call.
    pub(crate) decision: String,
    /// `ok`, `running`, or a failure code.
    pub(crate) outcome: String,
    pub(crate) duration_ms: i64,
    /// Whether the gate let it change anything.
    pub(crate) changes: bool,
}

/// One operation of an entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OperationRow {
    pub(crate) operation: Value,
    pub(crate) ruling: Value,
    pub(crate) outcome: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Filter {
    /// An id, or a part of a name.
    pub(crate) client: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) search: Option<String>,
    pub(crate) failed: bool,
    pub(crate) before: Option<i64>,
    pub(crate) limit: Option<u32>,
}

impl Journal {
    /// The newest entries that pass the filter, newest first.
    pub(crate) fn log(&self, filter: &Filter, language: Language) -> Result<Vec<Entry>, Failure> {
        self.read(|db| {
            let mut query = db.prepare_cached(
                "SELECT * FROM journal
                 WHERE kind != 'step' AND id < ?5
                   AND (?1 IS NULL OR client_id = ?1 OR instr(lower(client), lower(?1)))
                   AND (?2 IS NULL OR instr(lower(name), lower(?2)))
                   AND (?3 IS NULL
                        OR instr(lower(concat_ws(' ', summary, summary_zh, note, outcome)), lower(?3)))
                   AND (NOT ?4 OR outcome NOT IN ('ok', 'running'))
                 ORDER BY id DESC LIMIT ?6",
            )?;
            let Filter { client, name, search, failed, before, limit } = filter;
            let (before, limit) = (before.unwrap_or(i64::MAX), limit.unwrap_or(100).min(MAX_PAGE));
            let values = (client, name, search, failed, before, limit);
            query.query_map(values, |row| Entry::from_row(row, language))?.collect()
        })
    }
}

impl Entry {
    pub(super) fn from_row(row: &Row, language: Language) -> rusqlite::Result<Self> {
        let text = |english: &str, chinese: &str| match (language, row.get(chinese)?) {
            (Language::Zh, Some(text)) => Ok(text),
            _ => row.get(english),
        };
        Ok(Self {
            id: row.get("id")?,
            at_ms: row.get("at_ms")?,
            kind: variant(row, "kind")?,
            task_id: row.get("task_id")?,
            client_id: row.get("client_id")?,
            client: row.get("client")?,
            name: row.get("name")?,
            summary: text("summary", "summary_zh")?,
            note: row.get("note")?,
            decision: text("decision", "decision_zh")?,
            outcome: row.get("outcome")?,
            duration_ms: row.get("duration_ms")?,
            changes: row.get("changes")?,
        })
    }

    pub(super) fn operations(&self, db: &Connection) -> rusqlite::Result<Vec<OperationRow>> {
        let mut query = db.prepare_cached(
            "SELECT operation, ruling, ifnull(outcome, ?) FROM operations WHERE entry_id = ?
             ORDER BY position",
        )?;
        let rows = query.query_map((&self.outcome, self.id), |row| {
            let (operation, ruling, outcome): (String, String, _) = row.try_into()?;
            let [operation, ruling] =
                [operation, ruling].map(|json| json.parse().unwrap_or_default());
            Ok(OperationRow { operation, ruling, outcome })
        })?;
        rows.collect()
    }
}
