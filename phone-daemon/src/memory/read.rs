//! Reading the graph.

use std::collections::{BTreeMap, HashSet};

use huahua_protocol::tools::memory::{Entity, Relation};
use rusqlite::{Connection, OptionalExtension, Result, Row};
use serde::Serialize;

/// The most relations read for one entity, in each direction.
const MAX_RELATIONS: u32 = 5_000;
/// The most folders and types that the counts name.
const MAX_GROUPS: u32 = 100;

pub(crate) fn id_of(db: &Connection, name: &str) -> Result<Option<i64>> {
    let mut query = db.prepare_cached("SELECT id FROM entities WHERE name = ?")?;
    query.query_row([name], |row| row.get(0)).optional()
}

pub(crate) fn named(db: &Connection, name: &str) -> Result<Option<Entity>> {
    id_of(db, name)?.map(|id| entity(db, id)).transpose()
}

pub(super) fn entity(db: &Connection, id: i64) -> Result<Entity> {
    let mut head = db.prepare_cached("SELECT name, type, folder FROM entities WHERE id = ?")?;
    let (name, kind, folder) = head.query_row([id], |row| row.try_into())?;
    let mut texts =
        db.prepare_cached("SELECT text FROM observations WHERE entity_id = ? ORDER BY id")?;
    let observations = texts.query_map([id], |row| row.get(0))?.collect::<Result<_>>()?;
    Ok(Entity { name, kind, folder, observations })
}

/// Who wrote each of an entity's observations, in their order. Empty where that is not known.
pub(crate) fn authors(db: &Connection, name: &str) -> Result<Vec<String>> {
    let mut query = db.prepare_cached(
        "SELECT author FROM observations WHERE entity_id = (SELECT id FROM entities WHERE name = ?)
         ORDER BY id",
    )?;
    query.query_map([name], |row| row.get(0))?.collect()
}

/// A page of entities, oldest first, and how many pass the filter in all.
pub(crate) fn page(
    db: &Connection,
    (folder, kind): (Option<&str>, Option<&str>),
    offset: u32,
    limit: u32,
) -> Result<(Vec<Entity>, u32)> {
    let folder = folder.map(|folder| if folder == super::UNCATEGORISED { "" } else { folder });
    let filter = "FROM entities WHERE (?1 IS NULL OR folder = ?1) AND (?2 IS NULL OR type = ?2)";
    let mut ids =
        db.prepare_cached(&format!("SELECT id {filter} ORDER BY id LIMIT ?3 OFFSET ?4"))?;
    let entities = ids.query_map((folder, kind, limit, offset), |row| entity(db, row.get(0)?))?;
    let total =
        db.query_row(&format!("SELECT count(*) {filter}"), (folder, kind), |row| row.get(0))?;
    Ok((entities.collect::<Result<_>>()?, total))
}

/// The relations with at least one end among the entities.
pub(crate) fn relations_of(db: &Connection, entities: &[Entity]) -> Result<Vec<Relation>> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    for entity in entities {
        for end in ["source", "target"] {
            let sql = format!(
                "SELECT source, target, type FROM relations WHERE {end} = ? LIMIT {MAX_RELATIONS}"
            );
            for relation in db.prepare_cached(&sql)?.query_map([&entity.name], relation)? {
                let relation = relation?;
                found.extend(seen.insert(relation.clone()).then_some(relation));
            }
        }
    }
    Ok(found)
}

pub(super) fn relation(row: &Row) -> Result<Relation> {
    Ok(Relation { from: row.get("source")?, to: row.get("target")?, kind: row.get("type")? })
}

#[derive(Serialize)]
pub(crate) struct Counts {
    entities: i64,
    observations: i64,
    relations: i64,
    /// The largest, with how many entities each has.
    folders: BTreeMap<String, i64>,
    types: BTreeMap<String, i64>,
}

pub(crate) fn counts(db: &Connection) -> Result<Counts> {
    let count =
        |table| db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0));
    let groups = |column| {
        let sql = format!(
            "SELECT {column}, count(*) FROM entities WHERE {column} != '' GROUP BY 1 ORDER BY 2 DESC LIMIT {MAX_GROUPS}"
        );
        db.prepare(&sql)?.query_map([], |row| row.try_into())?.collect::<Result<_>>()
    };
    Ok(Counts {
        entities: count("entities")?,
        observations: count("observations")?,
        relations: count("relations")?,
        folders: groups("folder")?,
        types: groups("type")?,
    })
}
