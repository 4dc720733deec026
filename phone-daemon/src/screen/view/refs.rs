//! Refs: a row keeps its number while it stays on screen, and no number is used twice.

use std::collections::{HashMap, VecDeque};

use super::ticking::without_clocks;
use super::{Role, Row, View};

/// One reader's supply of refs.
#[derive(Debug, Default)]
pub struct Refs {
    last: u32,
}

impl Refs {
    pub fn assign(&mut self, view: &mut View, previous: Option<&View>) {
        if let Some(previous) = previous.filter(|previous| previous.window == view.window) {
            let mut unmatched: Vec<&Row> = previous.rows.iter().collect();
            // Twins such as each item's "Delete" are told apart by their context first.
            for by_context in [true, false] {
                unmatched = carry_over(&mut view.rows, unmatched, by_context);
            }
        }
        for row in view.rows.iter_mut().filter(|row| row.reference == 0) {
            self.last += 1;
            row.reference = self.last;
        }
    }
}

/// Hands refs to equal rows, in order, and returns the old rows that are left.
fn carry_over<'a>(rows: &mut [Row], old: Vec<&'a Row>, by_context: bool) -> Vec<&'a Row> {
    let key = |row: &Row| -> (Role, String, String, String) {
        let context = if by_context { without_clocks(&row.context) } else { String::new() };
        (row.role, row.id.clone(), without_clocks(&row.label), context)
    };
    let mut waiting = HashMap::<_, VecDeque<&Row>>::new();
    old.into_iter().for_each(|row| waiting.entry(key(row)).or_default().push_back(row));
    for row in rows.iter_mut().filter(|row| row.reference == 0) {
        let twin = waiting.get_mut(&key(row)).and_then(VecDeque::pop_front);
        row.reference = twin.map_or(0, |twin| twin.reference);
    }
    waiting.into_values().flatten().collect()
}
