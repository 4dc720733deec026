//! Changes to the graph. Each keeps the search index in step, and returns how much it changed.

use huahua_protocol::now_ms;
use huahua_protocol::tools::memory::{Entity, Relation};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, Result, Transaction};

use super::{UNCATEGORISED, index, read};

const DEFAULT_RELATION: &str = "RELATED_TO";

/// Makes changes in one transaction, on behalf of one author.
#[derive(Clone, Copy)]
pub(crate) struct GraphEditor<'a> {
    pub(crate) db: &'a Transaction<'a>,
    /// The client's name, which new observations keep.
    pub(crate) author: &'a str,
    /// The entry of the journal under which each change is noted, so that it can be reversed.
    pub(crate) entry: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Merged {
    Created,
    Extended,
    Unchanged,
}

/// A table of the graph, and how its rows are noted in `memory_changes`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Table {
    Entities,
    Observations,
    Relations,
}

impl GraphEditor<'_> {
    /// Creates the entity, or fills the blanks of the one with its name and adds its new
    /// observations. `authors` are those of the observations, where they are not the editor's.
    pub(crate) fn merge_entity(&self, entity: &Entity, authors: &[String]) -> Result<Merged> {
        let db = self.db;
        let folder = if entity.folder == UNCATEGORISED { "" } else { &entity.folder };
        let Some(id) = read::id_of(db, &entity.name)? else {
            let mut insert =
                db.prepare_cached("INSERT INTO entities VALUES (NULL, ?1, ?2, ?3, ?4, ?4)")?;
            let id = insert.insert((&entity.name, &entity.kind, folder, now_ms()))?;
            self.note(true, Table::Entities, "id = ?", [id])?;
            self.insert_observations(id, &entity.observations, authors)?;
            return index::put(db, id, &read::entity(db, id)?).map(|()| Merged::Created);
        };
        let has_blanks = "id = ?1 AND ((type = '' AND ?2 != '') OR (folder = '' AND ?3 != ''))";
        self.note(false, Table::Entities, has_blanks, (id, &entity.kind, folder))?;
        let mut fill = db.prepare_cached(&format!(
            "UPDATE entities SET type = iif(type = '', ?2, type), folder = iif(folder = '', ?3, folder)
             WHERE {has_blanks}"
        ))?;
        let filled = fill.execute((id, &entity.kind, folder))?;
        if filled > 0 {
            self.note(true, Table::Entities, "id = ?", [id])?;
        }
        let changes =
            self.touch(id, filled + self.insert_observations(id, &entity.observations, authors)?)?;
        Ok(if changes > 0 { Merged::Extended } else { Merged::Unchanged })
    }

    /// `None` if there is no such entity.
    pub(crate) fn add_observations(&self, name: &str, texts: &[String]) -> Result<Option<usize>> {
        let add = |id| self.touch(id, self.insert_observations(id, texts, &[])?);
        read::id_of(self.db, name)?.map(add).transpose()
    }

    pub(crate) fn delete_observations(&self, name: &str, texts: &[String]) -> Result<usize> {
        let Some(id) = read::id_of(self.db, name)? else { return Ok(0) };
        let delete =
            |text| self.delete(Table::Observations, "entity_id = ? AND text = ?", (id, text));
        self.touch(id, texts.iter().map(delete).sum::<Result<_>>()?)
    }

    /// Its relations go with it.
    pub(crate) fn delete_entity(&self, name: &str) -> Result<usize> {
        self.delete(Table::Relations, "source = ?1 OR target = ?1", [name])?;
        let Some(id) = read::id_of(self.db, name)? else { return Ok(0) };
        index::remove(self.db, id)?;
        self.delete(Table::Observations, "entity_id = ?", [id])?;
        self.delete(Table::Entities, "id = ?", [id])
    }

    /// Puts `entity` in the place of the one with this id. If the name changes, its relations follow.
    pub(crate) fn rewrite_entity(&self, id: i64, entity: &Entity) -> Result<()> {
        let (db, former) = (self.db, read::entity(self.db, id)?);
        let former_authors = read::authors(db, &former.name)?;
        let author_of = |text| {
            let kept =
                former.observations.iter().zip(&former_authors).find(|(kept, _)| *kept == text);
            kept.map_or(self.author, |(_, author)| author).to_owned()
        };
        let authors: Vec<_> = entity.observations.iter().map(author_of).collect();
        let linked = "source = ?1 OR target = ?1";
        self.note(false, Table::Relations, linked, [&former.name])?;
        self.delete(Table::Observations, "entity_id = ?", [id])?;
        self.note(false, Table::Entities, "id = ?", [id])?;

        let names = (&entity.name, &former.name);
        db.execute("UPDATE OR REPLACE relations SET source = ? WHERE source = ?", names)?;
        db.execute("UPDATE OR REPLACE relations SET target = ? WHERE target = ?", names)?;
        let fields = (&entity.name, &entity.kind, &entity.folder, id);
        db.execute("UPDATE entities SET name = ?, type = ?, folder = ? WHERE id = ?", fields)?;
        self.note(true, Table::Entities, "id = ?", [id])?;
        self.note(true, Table::Relations, linked, [&entity.name])?;
        self.touch(id, 1 + self.insert_observations(id, &entity.observations, &authors)?).map(drop)
    }

    /// Returns the new relation's id, unless it was there already.
    pub(crate) fn add_relation(&self, relation: &Relation) -> Result<Option<i64>> {
        let kind = if relation.kind.is_empty() { DEFAULT_RELATION } else { &relation.kind };
        let mut insert =
            self.db.prepare_cached("INSERT OR IGNORE INTO relations VALUES (NULL, ?, ?, ?, ?)")?;
        if insert.execute((&relation.from, &relation.to, kind, now_ms()))? == 0 {
            return Ok(None);
        }
        let id = self.db.last_insert_rowid();
        self.note(true, Table::Relations, "id = ?", [id]).map(|()| Some(id))
    }

    /// A relation without a type stands for every type.
    pub(crate) fn delete_relation(&self, relation: &Relation) -> Result<usize> {
        let which = "source = ?1 AND target = ?2 AND ?3 IN ('', type)";
        self.delete(Table::Relations, which, (&relation.from, &relation.to, &relation.kind))
    }

    pub(super) fn clear(&self) -> Result<()> {
        for table in [Table::Relations, Table::Observations, Table::Entities] {
            self.delete(table, "true", ())?;
        }
        self.db.execute_batch("INSERT INTO entity_index (entity_index) VALUES ('delete-all')")
    }

    pub(super) fn insert_observations(
        &self,
        id: i64,
        texts: &[String],
        authors: &[String],
    ) -> Result<usize> {
        let mut insert =
            self.db.prepare_cached("INSERT OR IGNORE INTO observations VALUES (NULL, ?, ?, ?)")?;
        let (mut count, mut first) = (0, None);
        for (index, text) in texts.iter().enumerate() {
            let author = authors.get(index).map_or(self.author, String::as_str);
            if insert.execute((id, text, author))? > 0 {
                first = first.or(Some(self.db.last_insert_rowid()));
                count += 1;
            }
        }
        if let Some(first) = first {
            self.note(true, Table::Observations, "id >= ?", [first])?;
        }
        Ok(count)
    }

    pub(super) fn delete(
        &self,
        table: Table,
        which: &str,
        values: impl Params + Copy,
    ) -> Result<usize> {
        self.note(false, table, which, values)?;
        self.db
            .prepare_cached(&format!("DELETE FROM {} WHERE {which}", table.name()))?
            .execute(values)
    }

    /// Notes the rows that `which` picks as just added, or as about to be removed.
    pub(super) fn note(
        &self,
        added: bool,
        table: Table,
        which: &str,
        values: impl Params,
    ) -> Result<()> {
        let Some(entry) = self.entry else { return Ok(()) };
        let columns = match table {
            Table::Entities => "'entity', name, type, folder",
            Table::Observations => {
                "'observation', (SELECT name FROM entities WHERE entities.id = entity_id), text, author"
            }
            Table::Relations => "'relation', source, target, type",
        };
        let sql = format!(
            "INSERT INTO memory_changes SELECT NULL, {entry}, {added}, {columns}, 0
             FROM {} WHERE {which} ORDER BY id",
            table.name()
        );
        self.db.prepare_cached(&sql)?.execute(values).map(drop)
    }

    /// If there were changes, dates and indexes the entity anew.
    pub(super) fn touch(&self, id: i64, changes: usize) -> Result<usize> {
        if changes > 0 {
            let mut date =
                self.db.prepare_cached("UPDATE entities SET updated_at_ms = ? WHERE id = ?")?;
            date.execute((now_ms(), id))?;
            index::put(self.db, id, &read::entity(self.db, id)?)?;
        }
        Ok(changes)
    }
}

/// From the `kind` of a row of `memory_changes`.
impl FromSql for Table {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        match value.as_str()? {
            "entity" => Ok(Self::Entities),
            "observation" => Ok(Self::Observations),
            "relation" => Ok(Self::Relations),
            _ => Err(FromSqlError::InvalidType),
        }
    }
}

impl Table {
    fn name(self) -> &'static str {
        match self {
            Self::Entities => "entities",
            Self::Observations => "observations",
            Self::Relations => "relations",
        }
    }
}
