//! Rows as JSON objects, for programs.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Role, Row, View};

impl View {
    /// Each row, with its place.
    pub(crate) fn objects(&self) -> Vec<Value> {
        let objects = self.rows.iter().zip(self.current_refs()).map(|(row, place)| {
            let mut object = self.object(row);
            for (key, value) in place.as_object().into_iter().flatten() {
                object[key] = value.clone();
            }
            object
        });
        objects.collect()
    }

    /// Every ref in order, with the index of its row and of the list that holds it.
    pub(crate) fn current_refs(&self) -> Vec<Value> {
        let mut lists: Vec<usize> = Vec::new();
        let places = self.rows.iter().enumerate().map(|(index, row)| {
            lists.truncate(row.depth);
            let mut place = json!({ "ref": format!("e{}", row.reference), "source_index": index });
            if let Some(parent) = lists.last() {
                place["parent_source_index"] = json!(parent);
            }
            lists.extend((row.role == Role::List).then_some(index));
            place
        });
        places.collect()
    }

    /// The rows that were added, removed and changed.
    pub(crate) fn changes(&self, previous: &Self) -> [Vec<Value>; 3] {
        let old =
            previous.rows.iter().enumerate().map(|(index, row)| (row.reference, (index, row)));
        let mut old: HashMap<_, _> = old.collect();
        let (mut added, mut changed) = (Vec::new(), Vec::new());
        for (row, mut object) in self.rows.iter().zip(self.objects()) {
            match old.remove(&row.reference) {
                None => added.push(object),
                Some((index, was)) if previous.object(was) != self.object(row) => {
                    if object["source_index"] != index {
                        object["previous_source_index"] = json!(index);
                    }
                    changed.push(object);
                }
                Some(_) => {}
            }
        }
        let before = previous.rows.iter().zip(previous.objects());
        let gone = before.filter(|(row, _)| old.contains_key(&row.reference));
        [added, gone.map(|(_, object)| object).collect(), changed]
    }

    fn object(&self, row: &Row) -> Value {
        let mut object = json!({
            "ref": format!("e{}", row.reference), "depth": row.depth, "role": row.role.name(),
        });
        let id = if row.label.is_empty() { row.id.as_str() } else { "" };
        let value = if row.may_be_hint { "shows" } else { "value" };
        for (key, text) in [("label", row.label.as_str()), ("id", id), (value, &row.value)] {
            if !text.is_empty() {
                object[key] = json!(text);
            }
        }
        let abilities = [(Role::Textbox, "editable"), (Role::List, "scrollable")];
        let ability =
            abilities.into_iter().find(|(role, _)| *role == row.role).map(|found| found.1);
        row.states().chain(ability).for_each(|flag| object[flag] = json!(true));
        let extras = [
            ("checked", row.checked.map(Value::from)),
            ("at", row.needs_position.then(|| json!(self.position(row)))),
            ("side", row.is_on_right.then(|| json!("right"))),
            ("risk", row.risk.map(|risk| json!(risk))),
            ("more", (!row.more.is_empty()).then(|| json!(row.more))),
        ];
        for (key, value) in extras {
            value.into_iter().for_each(|value| object[key] = value);
        }
        object
    }
}
