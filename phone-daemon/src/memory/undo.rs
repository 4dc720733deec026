//! Reverses the changes that entries of the journal made to the graph.
//!
//! `entries` is a JSON list of their ids throughout.

use std::collections::BTreeSet;

use huahua_protocol::tools::memory::Relation;
use huahua_protocol::{Text, now_ms, say};
use rusqlite::{Connection, OptionalExtension, Result};

use super::change::Table;
use super::{Editor, read};
use crate::text::{shortened, visible};

/// What an undo would do, before it is known what has changed since.
#[derive(Default)]
pub(crate) struct Preview {
    pub(crate) remembers: bool,
    pub(crate) forgets: bool,
    pub(crate) steps: Vec<Text>,
}

/// A row of `memory_changes`, whose migration says what the three texts are.
struct Noted {
    id: i64,
    entry: i64,
    added: bool,
    table: Table,
    name: String,
    value: String,
    extra: String,
    /// For an entity whose type or folder changed: the row with what they were.
    former: Option<Box<Noted>>,
}

pub(crate) fn preview(db: &Connection, entries: &str) -> Result<Preview> {
    let mut preview = Preview::default();
    for noted in in_reverse(db, entries)? {
        preview.forgets |= noted.added;
        preview.remembers |= !noted.added;
        preview.steps.push(noted.step());
    }
    Ok(preview)
}

impl Editor<'_> {
    /// Returns each step, with the reason if it was left.
    pub(crate) fn reverse(&self, entries: &str) -> Result<Vec<(Text, Option<Text>)>> {
        let (mut outcomes, mut touched) = (Vec::new(), BTreeSet::new());
        let mut mark =
            self.db.prepare("UPDATE memory_changes SET undone = 1 WHERE id IN (?, ?)")?;
        for noted in in_reverse(self.db, entries)? {
            let obstacle = match noted.table {
                Table::Entities => self.reverse_entity(&noted)?,
                Table::Observations => self.reverse_observation(&noted)?,
                Table::Relations => self.reverse_relation(&noted).map(|()| None)?,
            };
            if obstacle.is_none() {
                mark.execute((noted.id, noted.former.as_ref().map(|former| former.id)))?;
                touched.extend((noted.table != Table::Relations).then(|| noted.name.clone()));
            }
            outcomes.push((noted.step(), obstacle));
        }
        for name in touched {
            read::id_of(self.db, &name)?.map(|id| self.touch(id, 1)).transpose()?;
        }
        Ok(outcomes)
    }

    fn reverse_entity(&self, noted: &Noted) -> Result<Option<Text>> {
        let (db, Noted { name, value, extra, .. }) = (self.db, noted);
        let sql = "SELECT id, type = ?2 AND folder = ?3,
                          EXISTS (SELECT 1 FROM observations WHERE entity_id = entities.id)
                   FROM entities WHERE name = ?1";
        let now = db
            .prepare_cached(sql)?
            .query_row((name, value, extra), |row| <(i64, bool, bool)>::try_from(row));
        let changed = Some(say!("it has changed since", "它后来又被改动过"));
        match (now.optional()?, &noted.former) {
            (Some((_, false, _)), _) | (None, Some(_)) => return Ok(changed),
            (Some((id, ..)), Some(former)) => {
                self.note(false, Table::Entities, "id = ?", [id])?;
                let sql = "UPDATE entities SET type = ?, folder = ? WHERE id = ?";
                db.execute(sql, (&former.value, &former.extra, id))?;
                self.note(true, Table::Entities, "id = ?", [id])?;
            }
            (Some((_, _, true)), None) if noted.added => return Ok(changed),
            (Some((id, ..)), None) if noted.added => {
                super::index::remove(db, id)?;
                self.delete(Table::Entities, "id = ?", [id])?;
            }
            (None, None) if !noted.added => {
                let mut insert =
                    db.prepare_cached("INSERT INTO entities VALUES (NULL, ?1, ?2, ?3, ?4, ?4)")?;
                let id = insert.insert((name, value, extra, now_ms()))?;
                self.note(true, Table::Entities, "id = ?", [id])?;
            }
            _ => {}
        }
        Ok(None)
    }

    fn reverse_observation(&self, noted: &Noted) -> Result<Option<Text>> {
        let Noted { name, value, extra, .. } = noted;
        match (read::id_of(self.db, name)?, noted.added) {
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

    fn reverse_relation(&self, noted: &Noted) -> Result<()> {
        let Noted { name, value, extra, .. } = noted;
        let relation = Relation { from: name.clone(), to: value.clone(), kind: extra.clone() };
        if noted.added {
            self.delete_relation(&relation).map(drop)
        } else {
            self.add_relation(&relation).map(drop)
        }
    }
}

impl Noted {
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
fn in_reverse(db: &Connection, entries: &str) -> Result<Vec<Noted>> {
    let mut query = db.prepare(
        "SELECT id, entry_id, added, kind, name, value, extra FROM memory_changes
         WHERE entry_id IN (SELECT value FROM json_each(?)) AND undone = 0 ORDER BY id",
    )?;
    let (mut rows, mut changes) = (query.query([entries])?, Vec::<Noted>::new());
    while let Some(row) = rows.next()? {
        let (id, entry, added, kind, name, value, extra): (_, _, bool, String, String, _, _) =
            row.try_into()?;
        let table = match kind.as_str() {
            "entity" => Table::Entities,
            "observation" => Table::Observations,
            _ => Table::Relations,
        };
        let is_former = |last: &mut Noted| {
            added
                && table == Table::Entities
                && (last.entry, last.added, last.table, &last.name) == (entry, false, table, &name)
        };
        let former = changes.pop_if(is_former).map(Box::new);
        changes.push(Noted { id, entry, added, table, name, value, extra, former });
    }
    changes.reverse();
    let went_together =
        |a: &Noted, b: &Noted| !a.added && !b.added && (a.entry, a.table) == (b.entry, b.table);
    changes.chunk_by_mut(went_together).for_each(<[Noted]>::reverse);
    Ok(changes)
}
