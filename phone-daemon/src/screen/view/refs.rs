//! Refs: a row keeps its number while it stays on screen, and no number is used twice.

use std::borrow::Cow;
use std::collections::HashMap;

use super::volatile::stable_text;
use super::{Role, Row, View, label};
use crate::screen::tree::Rect;

/// One reader's supply of refs.
#[derive(Debug, Default)]
pub struct Refs {
    last: u32,
}

impl Refs {
    pub fn assign(&mut self, view: &mut View, previous: Option<&View>) {
        if let Some(previous) = previous.filter(|previous| previous.window == view.window) {
            let mut old: Vec<&Row> = previous.rows.iter().collect();
            for likeness in Likeness::CLOSEST_FIRST {
                carry_over(&mut view.rows, &mut old, likeness);
            }
        }
        for row in view.rows.iter_mut().filter(|row| row.reference == 0) {
            self.last += 1;
            row.reference = self.last;
        }
    }
}

/// The ways in which a row can be the one that was there before.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Unmoved,
    Moved,
    /// A clock or a progress figure in it has gone on.
    Ticked,
    /// Its title is the same. This one is a guess, so it is not made among twins such as each
    /// item's "Delete".
    Titled,
    /// A field, whose label may go when it is filled.
    Field,
}

type Key<'a> = (Role, &'a str, Cow<'a, str>, Cow<'a, str>, Rect);

impl Likeness {
    const CLOSEST_FIRST: [Self; 5] =
        [Self::Unmoved, Self::Moved, Self::Ticked, Self::Titled, Self::Field];

    fn key(self, row: &Row) -> Option<Key<'_>> {
        let (none, nowhere) = (Cow::from(""), Rect::default());
        let (label, context, bounds) = match self {
            Self::Unmoved => (Cow::from(&row.label), Cow::from(&row.context), row.bounds),
            Self::Moved => (Cow::from(&row.label), Cow::from(&row.context), nowhere),
            Self::Ticked => (stable_text(&row.label), stable_text(&row.context), row.bounds),
            Self::Titled => (stable_text(row.label.split(label::SEPARATOR).next()?), none, nowhere),
            Self::Field if row.role == Role::Textbox => (none.clone(), none, row.bounds),
            Self::Field => return None,
        };
        Some((row.role, &row.id, label, context, bounds))
    }
}

/// Hands the refs of old rows to new rows that are like them, in order.
fn carry_over(rows: &mut [Row], old: &mut Vec<&Row>, likeness: Likeness) {
    let mut groups = HashMap::<Key, (Vec<usize>, Vec<usize>)>::new();
    for (index, row) in old.iter().enumerate() {
        likeness.key(row).into_iter().for_each(|key| groups.entry(key).or_default().0.push(index));
    }
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.reference == 0) {
        likeness.key(row).into_iter().for_each(|key| groups.entry(key).or_default().1.push(index));
    }
    let is_sure = |(was, is): &(Vec<usize>, Vec<usize>)| {
        likeness != Likeness::Titled || was.len() == 1 && is.len() == 1
    };
    let pairs = groups.into_values().filter(is_sure).flat_map(|(was, is)| was.into_iter().zip(is));
    let mut taken = vec![false; old.len()];
    for (was, is) in pairs.collect::<Vec<_>>() {
        (rows[is].reference, taken[was]) = (old[was].reference, true);
    }
    let mut taken = taken.into_iter();
    old.retain(|_| taken.next() == Some(false));
}
