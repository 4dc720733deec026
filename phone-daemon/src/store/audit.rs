//! The audit log: who did what, why it was let through, and how it ended.
//!
//! A row holds a summary, never a call's arguments, which may be passwords or file contents.

use std::sync::Arc;
use std::time::Instant;

use huahua_protocol::failure::CANCELLED;
use huahua_protocol::{Code, Failure, now_ms};
use serde::{Deserialize, Serialize};

use super::Store;
use crate::changes::Topic;
use crate::text::shortened;

/// Older rows are dropped.
const MAX_ROWS: i64 = 100_000;
const MAX_SUMMARY_CHARS: usize = 2_000;
const MAX_PAGE: u32 = 10_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: i64,
    pub(crate) at_ms: i64,
    /// `call`, `access` or `owner`.
    pub(crate) kind: String,
    pub(crate) client_id: String,
    pub(crate) client: String,
    /// The tool, or the kind of event.
    pub(crate) name: String,
    pub(crate) summary: String,
    /// What in the policy, or which answer of the owner, decided the call.
    pub(crate) decision: String,
    /// `ok`, or a failure code.
    pub(crate) outcome: String,
    pub(crate) duration_ms: i64,
}

/// Writes its row when it is dropped, so that a call which is cut short leaves one too.
pub(crate) struct Record {
    store: Arc<Store>,
    started: Instant,
    pub(crate) entry: Entry,
}

impl Record {
    pub(crate) fn begin(store: &Arc<Store>, kind: &str, client: (&str, &str), name: &str) -> Self {
        let entry = Entry {
            at_ms: now_ms(),
            kind: kind.into(),
            client_id: client.0.into(),
            client: client.1.into(),
            name: shortened(name, 100),
            outcome: CANCELLED.to_string(),
            ..Entry::default()
        };
        Self { store: store.clone(), started: Instant::now(), entry }
    }

    pub(crate) fn about(mut self, summary: impl Into<String>) -> Self {
        self.entry.summary = summary.into();
        self
    }

    pub(crate) fn finish(mut self, refusal: Option<&Code>) {
        self.entry.outcome = refusal.map_or("ok", Code::as_str).into();
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let entry = &self.entry;
        let written = self.store.write_quickly(|db| {
            db.prepare_cached("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
                .execute((
                    entry.at_ms,
                    &entry.kind,
                    &entry.client_id,
                    &entry.client,
                    &entry.name,
                    shortened(&entry.summary, MAX_SUMMARY_CHARS),
                    &entry.decision,
                    &entry.outcome,
                    i64::try_from(self.started.elapsed().as_millis()).unwrap_or(i64::MAX),
                ))?;
            db.prepare_cached("DELETE FROM audit WHERE id <= ?")?
                .execute([db.last_insert_rowid() - MAX_ROWS])
        });
        match written {
            Ok(_) => self.store.changes.announce(Topic::LOG),
            Err(failure) => tracing::error!("{} is not in the audit log: {failure}", entry.name),
        }
    }
}

/// Notes something that the owner did.
pub(crate) fn owner_did(store: &Arc<Store>, name: &str, summary: impl Into<String>) {
    Record::begin(store, "owner", ("", "owner"), name).about(summary).finish(None);
}

#[derive(Debug, Default, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct Filter {
    /// Only this client, by name or id
    #[arg(long)]
    pub(crate) client: Option<String>,
    /// Only this tool or event
    #[arg(long)]
    pub(crate) name: Option<String>,
    /// Only rows whose summary holds this text
    #[arg(long)]
    pub(crate) search: Option<String>,
    /// Only what was refused or failed
    #[arg(long)]
    pub(crate) failed: bool,
    /// Only rows older than the one with this id
    #[arg(long, value_name = "ID")]
    pub(crate) before: Option<i64>,
    /// How many rows [default: 100, at most 10000]
    #[arg(long)]
    pub(crate) limit: Option<u32>,
}

/// The newest rows that pass the filter, newest first.
pub(crate) fn entries(store: &Store, filter: &Filter) -> Result<Vec<Entry>, Failure> {
    store.read(|db| {
        let mut query = db.prepare_cached(
            "SELECT * FROM audit
             WHERE (?1 IS NULL OR ?1 IN (client, client_id)) AND (?2 IS NULL OR name = ?2)
               AND (?3 IS NULL OR instr(lower(summary), lower(?3)))
               AND (NOT ?4 OR outcome != 'ok') AND id < ?5
             ORDER BY id DESC LIMIT ?6",
        )?;
        let Filter { client, name, search, failed, before, limit } = filter;
        let page = (before.unwrap_or(i64::MAX), limit.unwrap_or(100).min(MAX_PAGE));
        let rows = query.query_map((client, name, search, failed, page.0, page.1), |row| {
            Ok(Entry {
                id: row.get("id")?,
                at_ms: row.get("at_ms")?,
                kind: row.get("kind")?,
                client_id: row.get("client_id")?,
                client: row.get("client")?,
                name: row.get("name")?,
                summary: row.get("summary")?,
                decision: row.get("decision")?,
                outcome: row.get("outcome")?,
                duration_ms: row.get("duration_ms")?,
            })
        })?;
        rows.collect()
    })
}
