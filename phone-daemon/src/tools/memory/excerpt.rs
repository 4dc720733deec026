//! Fits a part of the graph into one result, and says what was left out and how to get it.

use std::collections::BTreeMap;

use huahua_protocol::reply::MAX_TEXT_BYTES;
use huahua_protocol::tools::memory::{Entity, Relation};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::memory::read;

/// Entities may fill this much, which leaves room for their relations.
const ENTITY_BYTES: usize = MAX_TEXT_BYTES * 3 / 4;
/// Kept free for the notes.
const NOTE_BYTES: usize = 1_000;

pub(super) struct Excerpt<'a> {
    db: &'a Connection,
    /// The name of the client that reads.
    reader: &'a str,
    result: Value,
    bytes: usize,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(db: &'a Connection, reader: &'a str) -> Self {
        Self { db, reader, result: Value::Null, bytes: 0 }
    }

    /// Adds as many as fit under `key`, without their first `skip` observations. Returns how many.
    pub(super) fn add_entities(
        &mut self,
        key: &str,
        entities: &[Entity],
        skip: usize,
    ) -> rusqlite::Result<usize> {
        let mut shown = Vec::new();
        for entity in entities {
            let (first, rest) =
                (self.bytes == 0, entity.observations.get(skip..).unwrap_or_default());
            let mut row = json!({ "name": entity.name, "entityType": entity.kind });
            if !entity.folder.is_empty() {
                row["folder"] = json!(entity.folder);
            }
            let mut bytes = self.bytes + size(&row) + r#","observations":[]"#.len();
            let authors = read::authors(self.db, &entity.name)?;
            // What another client wrote is marked, so that it cannot pass for the reader's own note.
            let other_author = |index: usize| {
                authors
                    .get(skip + index)
                    .filter(|author| !author.is_empty() && *author != self.reader)
            };
            let fitting = rest.iter().enumerate().take_while(|(index, text)| {
                bytes +=
                    size(&json!(text)) + other_author(*index).map_or(0, |name| name.len() + 24);
                bytes <= ENTITY_BYTES
            });
            // The first entity always makes headway, so that paging ends.
            let count = fitting.count().max(usize::from(first)).min(rest.len());
            if !first && bytes > ENTITY_BYTES {
                break;
            }
            row["observations"] = json!(rest[..count]);
            let mut written_by = BTreeMap::<_, Vec<_>>::new();
            for (index, author) in
                (0..count).filter_map(|index| Some((index, other_author(index)?)))
            {
                written_by.entry(author).or_default().push(index);
            }
            if !written_by.is_empty() {
                row["writtenBy"] = json!(written_by);
            }
            if count < rest.len() {
                row["more"] = json!(format!("Call open_nodes with offset {}.", skip + count));
            }
            self.bytes += size(&row);
            shown.push(row);
        }
        let count = shown.len();
        self.result[key] = shown.into();
        if count < entities.len() {
            self.result["more"] = json!(format!(
                "{} more {key} did not fit: ask for fewer, or by name.",
                entities.len() - count
            ));
        }
        Ok(count)
    }

    pub(super) fn with_relations(mut self, relations: &[Relation]) -> Value {
        let fitting = relations.iter().map(|relation| json!(relation)).take_while(|relation| {
            self.bytes += size(relation);
            self.bytes <= MAX_TEXT_BYTES - NOTE_BYTES
        });
        let shown: Vec<_> = fitting.collect();
        if shown.len() < relations.len() {
            let left = relations.len() - shown.len();
            self.result["more_relations"] =
                json!(format!("{left} did not fit: open fewer entities, or use memory_export."));
        }
        self.result["relations"] = shown.into();
        self.result
    }
}

/// With its comma.
fn size(value: &Value) -> usize {
    value.to_string().len() + 1
}
