//! Reverses the changes that entries of the journal made to the graph.
//!
//! `entries` is a JSON list of their ids throughout.

use std::collections::BTreeSet;

use huahua_protocol::tools::memory::Relation;
use huahua_protocol::{Text, now_ms, say};
use rusqlite::{Connection, OptionalExtension, Result};

use super::change::Table;
use super::{GraphEditor, read};
use crate::text::{shortened, visible};

/// What an undo would do, before it is known what has changed since.
#[derive(Default)]
pub(crate) struct UndoPreview {
    pub(crate) remembers: bool,
    pub(crate) forgets: bool,
    pub(crate) steps: Vec<Text>,
}

/// A row of `memory_changes`, whose migration says what the three texts are.
struct ChangeRow {
    id: i64,
    entry: i64,
    added: bool,
    table: Table,
    name: String,
    value: String,
    extra: String,
    /// For an entity whose type or folder changed: the row with what they were.
    former: Option<Box<ChangeRow>>,
}

pub(crate) fn preview(db: &Connection, entries: &str) -> Result<UndoPreview> {
    let mut preview = UndoPreview::default();
    for change in in_reverse(db, entries)? {
        preview.forgets |= change.added;
        preview.remembers |= !change.added;
        preview.steps.push(change.step());
    }
    Ok(preview)
}

impl GraphEditor<'_> {
    /// Returns each step, with the reason if it was left.
    pub(crate) fn reverse(&self, entries: &str) -> Result<Vec<(Text, Option<Text>)>> {
        let (mut outcomes, mut touched) = (Vec::new(), BTreeSet::new());
        let mut mark =
            self.db.prepare("UPDATE memory_changes SET undone = 1 WHERE id IN (?, ?)")?;
        for change in in_reverse(self.db, entries)? {
            let obstacle = match change.table {
                Table::Entities => self.reverse_entity(&change)?,
                Table::Observations => self.reverse_observation(&change)?,
                Table::Relations => self.reverse_relation(&change).map(|()| None)?,
            };
            if obstacle.is_none() {
                mark.execute((change.id, change.former.as_ref().map(|former| former.id)))?;
                touched.extend((change.table != Table::Relations).then(|| change.name.clone()));
            }
            outcomes.push((change.step(), obstacle));
        }
        for name in touched {
            read::id_of(self.db, &name)?.map(|id| self.touch(id, 1)).transpose()?;
        }
        Ok(outcomes)
    }

    fn reverse_entity(&self, change: &ChangeRow) -> Result<Option<Text>> {
        let (db, ChangeRow { name, value, extra, .. }) = (self.db, change);
        let sql = "SELECT id, type = ?2 AND folder = ?3,
                          EXISTS (SELECT 1 FROM observations WHERE entity_id = entities.id)
                   FROM entities WHERE name = ?1";
        let now = db
            .prepare_cached(sql)?
            .query_row((name, value, extra), |row| <(i64, bool, bool)>::try_from(row));
        let changed = Some(say!("it has changed since", "它后来又被改动过"));
        match (now.optional()?, &change.former) {
            (Some((_, false, _)), _) | (None, Some(_)) => return Ok(changed),
            (Some((id, ..)), Some(former)) => {
                self.note(false, Table::Entities, "id = ?", [id])?;
                let sql = "UPDATE entities SET type = ?, folder = ? WHERE id = ?";
                db.execute(sql, (&former.value, &former.extra, id))?;
                self.note(true, Table::Entities, "id = ?", [id])?;
            }
            (Some((_, _, true)), None) if change.added => return Ok(changed),
            (Some((id, ..)), None) if change.added => {
                super::index::remove(db, id)?;
                self.delete(Table::Entities, "id = ?", [id])?;
            }
            (None, None) if !change.added => {
                let mut insert =
                    db.prepare_cached("INSERT INTO entities VALUES (NULL, ?1, ?2, ?3, ?4, ?4)")?;
                let id = insert.insert((name, value, extra, now_ms()))?;
                self.note(true, Table::Entities, "id = ?", [id])?;
            }
            _ => {}
        }
        Ok(None)
    }

    fn reverse_observation(&self, change: &ChangeRow) -> Result<Option<Text>> {
        let ChangeRow { name, value, extra, .. } = change;
        match (read::id_of(self.db, name)?, change.added) {
            (None, false) => return Ok(Some(say!("its entity is gone", "它所属的条目已不存在"))),
            (None, true) => 0,
            (Some(id), true) => {
                self.delete(Table::Observations, "entity_id = ? AND text = ?", (id, value))?
            }
            (Some(id), false) => self.insert_observations(
                id,
                std::slice::from_ref(value),
                std::slice::from_ref(extra),
            )?,
        };
        Ok(None)
    }

    fn reverse_relation(&self, change: &ChangeRow) -> Result<()> {
        let ChangeRow { name, value, extra, .. } = change;
        let relation = Relation { from: name.clone(), to: value.clone(), kind: extra.clone() };
        if change.added {
            self.delete_relation(&relation).map(drop)
        } else {
            self.add_relation(&relation).map(drop)
        }
    }
}

impl ChangeRow {
    fn step(&self) -> Text {
        let [name, value] = [&self.name, &self.value].map(|text| visible(&shortened(text, 100)));
        match (self.table, self.added) {
            _ if self.former.is_some() => {
                say!("Give {name} its former type and folder", "恢复 {name} 原来的类型和分组")
            }
            (Table::Entities, true) => say!("Forget {name}", "忘记 {name}"),
            (Table::Entities, false) => say!("Remember {name} again", "重新记住 {name}"),
            (Table::Observations, true) => {
                say!("Forget of {name}: {value}", "删除 {name} 的记忆：{value}")
            }
            (Table::Observations, false) => {
                say!("Remember of {name}: {value}", "恢复 {name} 的记忆：{value}")
            }
            (Table::Relations, true) => {
                say!("Unlink {name} → {value}", "取消关联 {name} → {value}")
            }
            (Table::Relations, false) => {
                say!("Link {name} → {value} again", "恢复关联 {name} → {value}")
            }
        }
    }
}

/// The changes in the order in which they are reversed. Rows that went together come back in their
/// old order, since that of an entity's observations shows.
fn in_reverse(db: &Connection, entries: &str) -> Result<Vec<ChangeRow>> {
    let mut query = db.prepare(
        "SELECT id, entry_id, added, kind, name, value, extra FROM memory_changes
         WHERE entry_id IN (SELECT value FROM json_each(?)) AND undone = 0 ORDER BY id",
    )?;
    let (mut rows, mut changes) = (query.query([entries])?, Vec::<ChangeRow>::new());
    while let Some(row) = rows.next()? {
        let (id, entry, added, table, name, value, extra): (_, _, bool, Table, String, _, _) =
            row.try_into()?;
        let is_former = |last: &mut ChangeRow| {
            added
                && table == Table::Entities
                && (last.entry, last.added, last.table, &last.name) == (entry, false, table, &name)
        };
        let former = changes.pop_if(is_former).map(Box::new);
        changes.push(ChangeRow { id, entry, added, table, name, value, extra, former });
    }
    changes.reverse();
    let went_together = |a: &ChangeRow, b: &ChangeRow| {
        !a.added && !b.added && (a.entry, a.table) == (b.entry, b.table)
    };
    changes.chunk_by_mut(went_together).for_each(<[ChangeRow]>::reverse);
    Ok(changes)
}
