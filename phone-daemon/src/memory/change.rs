//! Changes to the graph. Each keeps the search index in step, and returns how much it changed.

use huahua_protocol::now_ms;
use huahua_protocol::tools::memory::{Entity, Relation};
use rusqlite::{Result, Transaction};

use super::{index, read};

const DEFAULT_RELATION: &str = "RELATED_TO";
/// MCPBox's name for "no folder".
pub(super) const UNCATEGORISED: &str = "未分类";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Merged {
    Created,
    Extended,
    Unchanged,
}

/// Creates the entity, or fills the blanks of the one with its name and adds its new observations.
pub(crate) fn merge_entity(db: &Transaction, entity: &Entity) -> Result<Merged> {
    let folder = if entity.folder == UNCATEGORISED { "" } else { &entity.folder };
    let Some(id) = read::id_of(db, &entity.name)? else {
        db.prepare_cached("INSERT INTO entities VALUES (NULL, ?1, ?2, ?3, ?4, ?4)")?.execute((
            &entity.name,
            &entity.kind,
            folder,
            now_ms(),
        ))?;
        let id = db.last_insert_rowid();
        insert_observations(db, id, &entity.observations)?;
        return index::put(db, id, &read::entity(db, id)?).map(|()| Merged::Created);
    };
    let mut fill = db.prepare_cached(
        "UPDATE entities SET type = iif(type = '', ?2, type), folder = iif(folder = '', ?3, folder)
         WHERE id = ?1 AND ((type = '' AND ?2 != '') OR (folder = '' AND ?3 != ''))",
    )?;
    let changes = fill.execute((id, &entity.kind, folder))?
        + insert_observations(db, id, &entity.observations)?;
    touch(db, id, changes)
        .map(|changes| if changes > 0 { Merged::Extended } else { Merged::Unchanged })
}

/// `None` if there is no such entity.
pub(crate) fn add_observations(
    db: &Transaction,
    name: &str,
    texts: &[String],
) -> Result<Option<usize>> {
    read::id_of(db, name)?.map(|id| touch(db, id, insert_observations(db, id, texts)?)).transpose()
}

pub(crate) fn delete_observations(db: &Transaction, name: &str, texts: &[String]) -> Result<usize> {
    let Some(id) = read::id_of(db, name)? else { return Ok(0) };
    let mut delete =
        db.prepare_cached("DELETE FROM observations WHERE entity_id = ? AND text = ?")?;
    touch(db, id, texts.iter().map(|text| delete.execute((id, text))).sum::<Result<_>>()?)
}

/// Its relations go with it.
pub(crate) fn delete_entity(db: &Transaction, name: &str) -> Result<usize> {
    if let Some(id) = read::id_of(db, name)? {
        index::remove(db, id)?;
    }
    db.prepare_cached("DELETE FROM relations WHERE source = ?1 OR target = ?1")?.execute([name])?;
    db.prepare_cached("DELETE FROM entities WHERE name = ?")?.execute([name])
}

/// Puts `entity` in the place of the one with this id. If the name changes, its relations follow.
pub(crate) fn rewrite_entity(db: &Transaction, id: i64, entity: &Entity) -> Result<()> {
    let names = (&entity.name, read::entity(db, id)?.name);
    db.execute("UPDATE OR REPLACE relations SET source = ? WHERE source = ?", names.clone())?;
    db.execute("UPDATE OR REPLACE relations SET target = ? WHERE target = ?", names)?;
    let fields = (&entity.name, &entity.kind, &entity.folder, id);
    db.execute("UPDATE entities SET name = ?, type = ?, folder = ? WHERE id = ?", fields)?;
    db.execute("DELETE FROM observations WHERE entity_id = ?", [id])?;
    touch(db, id, 1 + insert_observations(db, id, &entity.observations)?).map(drop)
}

pub(crate) fn add_relation(db: &Transaction, relation: &Relation) -> Result<usize> {
    let kind = if relation.kind.is_empty() { DEFAULT_RELATION } else { &relation.kind };
    db.prepare_cached("INSERT OR IGNORE INTO relations VALUES (NULL, ?, ?, ?, ?)")?.execute((
        &relation.from,
        &relation.to,
        kind,
        now_ms(),
    ))
}

/// A relation without a type stands for every type.
pub(crate) fn delete_relation(db: &Transaction, relation: &Relation) -> Result<usize> {
    db.prepare_cached(
        "DELETE FROM relations WHERE source = ?1 AND target = ?2 AND ?3 IN ('', type)",
    )?
    .execute((&relation.from, &relation.to, &relation.kind))
}

pub(super) fn clear(db: &Transaction) -> Result<()> {
    db.execute_batch(
        "DELETE FROM relations; DELETE FROM observations; DELETE FROM entities;
         INSERT INTO entity_index (entity_index) VALUES ('delete-all');",
    )
}

fn insert_observations(db: &Transaction, id: i64, texts: &[String]) -> Result<usize> {
    let mut insert = db.prepare_cached("INSERT OR IGNORE INTO observations VALUES (NULL, ?, ?)")?;
    texts.iter().map(|text| insert.execute((id, text))).sum()
}

/// If there were changes, dates and indexes the entity anew.
fn touch(db: &Transaction, id: i64, changes: usize) -> Result<usize> {
    if changes > 0 {
        db.prepare_cached("UPDATE entities SET updated_at_ms = ? WHERE id = ?")?
            .execute((now_ms(), id))?;
        index::put(db, id, &read::entity(db, id)?)?;
    }
    Ok(changes)
}
