//! Fits a part of the graph into one result, and says what was left out and how to get it.

use std::collections::BTreeMap;

use huahua_protocol::tools::memory::{Entity, Relation};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::memory::read;

/// Kept free for the notes.
const NOTE_BYTES: usize = 1_000;

pub(super) struct Excerpt<'a> {
    db: &'a Connection,
    /// The name of the client that reads.
    reader: &'a str,
    result: Value,
    bytes: usize,
    max_bytes: usize,
    /// How many characters of the first observation an earlier result has given.
    pub(super) skipped_chars: usize,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(db: &'a Connection, reader: &'a str, max_bytes: usize) -> Self {
        Self { db, reader, result: Value::Null, bytes: 0, max_bytes, skipped_chars: 0 }
    }

    /// Adds as many as fit under `key`, without their first `skip` observations. Returns how many.
    pub(super) fn add_entities(
        &mut self,
        key: &str,
        entities: &[Entity],
        skip: usize,
    ) -> rusqlite::Result<usize> {
        // The rest of the room is for their relations.
        let (mut shown, room) = (Vec::new(), self.max_bytes * 3 / 4);
        for entity in entities {
            let first = self.bytes == 0;
            let skipped_chars = if first { self.skipped_chars } else { 0 };
            let mut rest: Vec<_> =
                entity.observations.iter().skip(skip).map(String::as_str).collect();
            if let Some(text) = rest.first_mut() {
                *text = text.char_indices().nth(skipped_chars).map_or("", |(at, _)| &text[at..]);
            }
            let mut row = json!({ "name": entity.name, "entityType": entity.kind });
            if !entity.folder.is_empty() {
                row["folder"] = json!(entity.folder);
            }
            let mut bytes = self.bytes + size(&row) + r#","observations":[]"#.len();
            let room_for_text = room.saturating_sub(bytes);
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
                bytes <= room
            });
            // The first entity always gives at least one observation, so that paging ends.
            let count = fitting.count().max(usize::from(first)).min(rest.len());
            if !first && bytes > room {
                break;
            }
            let cut = rest.first().and_then(|text| cut_at(text, room_for_text));
            if let Some(end) = cut {
                rest[0] = &rest[0][..end];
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
            if cut.is_some() {
                let given = skipped_chars + rest[0].chars().count();
                row["more"] = json!(format!(
                    "The observation is cut. Call open_nodes with offset {skip} and skipChars {given}."
                ));
            } else if count < rest.len() {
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
            self.bytes <= self.max_bytes - NOTE_BYTES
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

/// Where a text has to end in order to fit the room as JSON. It keeps at least one character.
fn cut_at(text: &str, room: usize) -> Option<usize> {
    let mut bytes = 0;
    let is_beyond = |&(at, c): &(usize, char)| {
        bytes += if c < ' ' || c == '"' || c == '\\' { size(&json!(c)) - 3 } else { c.len_utf8() };
        bytes > room && at > 0
    };
    text.char_indices().find(is_beyond).map(|(at, _)| at)
}

/// With its comma.
fn size(value: &Value) -> usize {
    value.to_string().len() + 1
}
