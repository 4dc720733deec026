//! Fits a part of the graph into one result, and says what was left out and how to get it.

use huahua_protocol::reply::MAX_TEXT_BYTES;
use huahua_protocol::tools::memory::{Entity, Relation};
use serde_json::{Value, json};

/// Entities may fill this much, which leaves room for their relations.
const ENTITY_BYTES: usize = MAX_TEXT_BYTES * 3 / 4;
/// Kept free for the notes.
const NOTE_BYTES: usize = 1_000;

#[derive(Default)]
pub(super) struct Excerpt {
    result: Value,
    bytes: usize,
}

impl Excerpt {
    /// Adds as many as fit under `key`, without their first `skip` observations. Returns how many.
    pub(super) fn add_entities(&mut self, key: &str, entities: &[Entity], skip: usize) -> usize {
        let mut shown = Vec::new();
        for entity in entities {
            let (first, rest) =
                (self.bytes == 0, entity.observations.get(skip..).unwrap_or_default());
            let mut row = json!({ "name": entity.name, "entityType": entity.kind });
            if !entity.folder.is_empty() {
                row["folder"] = json!(entity.folder);
            }
            let mut bytes = self.bytes + size(&row) + r#","observations":[]"#.len();
            let fitting = rest.iter().take_while(|text| {
                bytes += size(&json!(text));
                bytes <= ENTITY_BYTES
            });
            // The first entity always makes headway, so that paging ends.
            let count = fitting.count().max(usize::from(first)).min(rest.len());
            if !first && bytes > ENTITY_BYTES {
                break;
            }
            row["observations"] = json!(rest[..count]);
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
        count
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
