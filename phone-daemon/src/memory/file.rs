//! The graph as a file. It writes MCPBox's `graph.json`, and also reads the reference server's JSONL.

use huahua_protocol::tools::memory::{Entity, Mode, Relation};
use huahua_protocol::{Failure, say};
use rusqlite::{Connection, Result, ffi};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::change::{GraphEditor, Merged};
use super::{limits, read};

pub(crate) const MAX_FILE_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Graph {
    entities: Vec<Dated<StoredEntity>>,
    #[serde(default)]
    relations: Vec<Dated<StoredRelation>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dated<T> {
    #[serde(flatten)]
    item: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    created_at: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_at: Option<i64>,
    /// Of an entity's observations. Only a backup has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    authors: Vec<String>,
}

/// The file says `type` where the tools say `entityType` and `relationType`.
#[derive(Deserialize)]
struct StoredEntity(Entity);

#[derive(Deserialize)]
struct StoredRelation(Relation);

impl Serialize for StoredEntity {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        let Entity { name, kind, folder, observations } = &self.0;
        serde_json::json!({ "name": name, "type": kind, "folder": folder, "observations": observations })
            .serialize(serializer)
    }
}

impl Serialize for StoredRelation {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        let Relation { from, to, kind } = &self.0;
        serializer.collect_map([("from", from), ("to", to), ("type", kind)])
    }
}

/// What an import changed.
#[derive(Debug, Default, Serialize)]
pub(crate) struct ImportCounts {
    pub(crate) entities_created: usize,
    pub(crate) entities_extended: usize,
    pub(crate) relations_created: usize,
}

impl Graph {
    /// Reads and checks the whole text before anything is changed.
    pub(crate) fn parse(text: &str) -> std::result::Result<Self, Failure> {
        let graph = Self::from_any_form(text).map_err(|problem| {
            Failure::invalid(say!(
                "This is not a memory file: {problem}. It takes JSON with `entities` and `relations`, \
                 or one entity or relation a line. Nothing was changed.",
                "这不是记忆文件（{problem}）。它应当是含有 entities 和 relations 的 JSON，或每行一个条目或关联。\
                 没有做任何改动。"
            ))
        })?;
        graph.entities.iter().try_for_each(|entity| limits::check_entity(&entity.item.0))?;
        graph.relations.iter().try_for_each(|relation| limits::check_relation(&relation.item.0))?;
        Ok(graph)
    }

    fn from_any_form(text: &str) -> std::result::Result<Self, String> {
        let lines = text.lines().flat_map(|line| line.split('\r'));
        let first = lines.clone().find(|line| !line.trim().is_empty()).unwrap_or_default();
        if first.trim_start().starts_with('[') {
            let list: Vec<&RawValue> =
                serde_json::from_str(text).map_err(|error| error.to_string())?;
            if list.is_empty() {
                return Err("it is an empty list".into());
            }
            Self::from_records("in item", list.iter().map(|record| record.get()))
        } else if first.parse::<Value>().is_ok_and(|line| line["type"].is_string()) {
            Self::from_records("on line", lines)
        } else {
            serde_json::from_str(text).map_err(|error| error.to_string())
        }
    }

    fn from_records<'a>(
        place: &str,
        records: impl Iterator<Item = &'a str>,
    ) -> std::result::Result<Self, String> {
        let mut graph = Self::default();
        for (index, record) in records.enumerate().filter(|(_, record)| !record.trim().is_empty()) {
            let mut add = || -> serde_json::Result<()> {
                let mut fields: Map<_, _> = serde_json::from_str(record)?;
                match fields.remove("type").as_ref().and_then(Value::as_str) {
                    Some("entity") => graph.entities.push(serde_json::from_value(fields.into())?),
                    Some("relation") => {
                        graph.relations.push(serde_json::from_value(fields.into())?)
                    }
                    _ => return Err(serde::de::Error::custom("`type` must be entity or relation")),
                }
                Ok(())
            };
            add().map_err(|error| format!("{place} {}, {error}", index + 1))?;
        }
        Ok(graph)
    }

    pub(crate) fn export(db: &Connection) -> Result<Self> {
        let mut entities =
            db.prepare("SELECT id, created_at_ms, updated_at_ms FROM entities ORDER BY id")?;
        let entities = entities.query_map([], |row| {
            let (id, created_at, updated_at) = row.try_into()?;
            Ok(Dated {
                item: StoredEntity(read::entity(db, id)?),
                created_at,
                updated_at,
                authors: Vec::new(),
            })
        })?;
        let mut relations = db.prepare("SELECT * FROM relations ORDER BY id")?;
        let relations = relations.query_map([], |row| {
            Ok(Dated {
                item: StoredRelation(read::relation(row)?),
                created_at: row.get("created_at_ms")?,
                updated_at: None,
                authors: Vec::new(),
            })
        })?;
        Ok(Self {
            entities: entities.collect::<Result<_>>()?,
            relations: relations.collect::<Result<_>>()?,
        })
    }

    pub(crate) fn export_with_authors(db: &Connection) -> Result<Self> {
        let mut graph = Self::export(db)?;
        for entity in &mut graph.entities {
            entity.authors = read::authors(db, &entity.item.0.name)?;
        }
        Ok(graph)
    }

    /// For a file from an agent, which could name anyone as an author.
    pub(crate) fn without_authors(mut self) -> Self {
        self.entities.iter_mut().for_each(|entity| entity.authors.clear());
        self
    }

    /// Fails, so that the transaction is rolled back, as soon as it `is_cancelled`.
    pub(crate) fn import(
        &self,
        editor: GraphEditor,
        mode: Mode,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<ImportCounts> {
        let db = editor.db;
        let interrupted =
            || rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_INTERRUPT), None);
        let go_on = || if is_cancelled() { Err(interrupted()) } else { Ok(()) };
        if mode == Mode::Replace {
            editor.clear()?;
        }
        let mut imported = ImportCounts::default();
        let mut date_entity = db.prepare_cached(
            "UPDATE entities SET created_at_ms = ifnull(?, created_at_ms), updated_at_ms = ifnull(?, updated_at_ms)
             WHERE name = ?",
        )?;
        for Dated { item: StoredEntity(entity), created_at, updated_at, authors } in &self.entities
        {
            go_on()?;
            match editor.merge_entity(entity, authors)? {
                Merged::Created => {
                    imported.entities_created +=
                        date_entity.execute((created_at, updated_at, &entity.name))?
                }
                Merged::Extended => imported.entities_extended += 1,
                Merged::Unchanged => {}
            }
        }
        let mut date_relation = db.prepare_cached(
            "UPDATE relations SET created_at_ms = ifnull(?, created_at_ms) WHERE id = ?",
        )?;
        for Dated { item: StoredRelation(relation), created_at, .. } in &self.relations {
            go_on()?;
            if let Some(id) = editor.add_relation(relation)? {
                imported.relations_created += date_relation.execute((created_at, id))?;
            }
        }
        Ok(imported)
    }
}
