//! What a list shows at one moment, and how far it has moved between two such moments.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use huahua_protocol::tools::ui::Direction;

use super::gesture::above_keyboard;
use super::scrolling::SCROLL_PERCENT;
use crate::screen::tree::Rect;
use crate::screen::view::volatile::stable_text;
use crate::screen::view::{Role, Row, SEPARATOR, View};

/// Joining compares each row of a screenful with each of the next.
const MAX_ROWS_AT_ONCE: usize = 300;
/// In percent of the rows that two screenfuls share. Some change as they scroll, or load late.
const MAX_DISAGREEMENT: usize = 33;

/// The list's rows at one moment. Places count in the direction of reading.
#[derive(Default)]
pub(super) struct Screenful {
    pub(super) span: Range<i32>,
    pub(super) items: Vec<Item>,
    /// Whether the list says that it goes on.
    pub(super) has_more: bool,
}

pub(super) struct Item {
    pub(super) line: String,
    /// The line without its volatile figures.
    key: String,
    label: String,
    role: Role,
    pub(super) span: Range<i32>,
    /// Its place across the list.
    offset: i32,
    /// Its index among the lines that were read.
    pub(super) position: usize,
}

impl Item {
    /// Whether it is where the old one was, in a list that has moved this far.
    pub(super) fn lies_on(&self, old: &Self, shift: i32) -> bool {
        let (start, end) = (self.span.start + shift, self.span.end + shift);
        let overlap = end.min(old.span.end) - start.max(old.span.start);
        let shorter = self.span.len().min(old.span.len()) as i32;
        self.role == old.role && self.offset == old.offset && overlap * 2 > shorter
    }

    pub(super) fn has_texts_of(&self, other: &Self) -> bool {
        let is_own =
            |text: &str| text.is_empty() || self.label.split(SEPARATOR).any(|own| own == text);
        other.label.split(SEPARATOR).all(is_own)
    }
}

impl Screenful {
    pub(super) fn of(view: &View, list: &Row, towards: Direction) -> Self {
        let place = |Rect { left, top, right, bottom }: Rect| match towards {
            Direction::Down => (top..bottom, left),
            Direction::Up => (-bottom..-top, left),
            Direction::Right => (left..right, top),
            Direction::Left => (-right..-left, top),
        };
        let area = above_keyboard(view, Some(list));
        let rows =
            view.rows_in(list).filter(|row| row.role != Role::List && row.bounds.overlaps(area));
        let items = rows.take(MAX_ROWS_AT_ONCE).map(|row| {
            // Without a ref, it is of no use to know that a labelled row is a button.
            let is_plain = row.role == Role::Button && !row.label.is_empty();
            let role = if is_plain { Role::Text } else { row.role };
            let line = view.describe(&Row { role, needs_position: false, ..row.clone() });
            let ((span, offset), key) =
                (place(row.bounds.intersection(area)), stable_text(&line).into());
            Item {
                line,
                key,
                label: stable_text(&row.label).into(),
                role: row.role,
                span,
                offset,
                position: 0,
            }
        });
        let mut items: Vec<_> = items.collect();
        let side = match towards {
            Direction::Down => "below",
            Direction::Right => "right",
            Direction::Up => "above",
            Direction::Left => "left",
        };
        if matches!(towards, Direction::Up | Direction::Left) {
            items.reverse();
        }
        let has_more = list.more.contains(&side) && list.tells_its_ends(view);
        Self { span: place(area).0, items, has_more }
    }

    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let is_same = |(one, other): (&Item, &Item)| one.key == other.key && one.span == other.span;
        self.items.len() == other.items.len() && self.items.iter().zip(&other.items).all(is_same)
    }

    /// The rows that no edge touches, and that are therefore whole.
    fn whole(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| self.surrounds(&item.span))
    }

    fn surrounds(&self, span: &Range<i32>) -> bool {
        self.span.start < span.start && span.end < self.span.end
    }

    /// The index in `next` of a heading that stays at the list's start while the rest scrolls.
    pub(super) fn fixed_header(&self, next: &Self) -> Option<usize> {
        let first = self.items.first()?;
        let count =
            |screenful: &Self| screenful.items.iter().filter(|item| item.key == first.key).count();
        let is_fixed = |item: &Item| item.key == first.key && item.span == first.span;
        next.items.iter().position(is_fixed).filter(|_| count(self) == 1 && count(next) == 1)
    }

    /// How many pixels the list has moved. `None` if no distance makes the two agree.
    ///
    /// Each pair of rows that read alike suggests a distance, and the one under which the fewest
    /// rows disagree wins. Where rows repeat, several may fit. A list that goes on has moved about
    /// as far as the last time (`stride`), or as the finger. One that may have reached its end has moved less, so there the
    /// distance wins that explains the most changes from one row to the next.
    pub(super) fn shift_to(&self, next: &Self, stride: Option<i32>) -> Option<i32> {
        let expected = stride.unwrap_or(self.span.len() as i32 * SCROLL_PERCENT / 100);
        let is_unmoved = self.looks_like(next);
        if is_unmoved && !self.has_more {
            return Some(0);
        }
        let fixed =
            self.fixed_header(next).filter(|_| !is_unmoved).map(|index| &next.items[index].key);
        let [before, after] = [self, next].map(|screenful| {
            screenful.items.iter().filter(|item| Some(&item.key) != fixed).collect::<Vec<_>>()
        });
        let suggested = |item: &Item| -> Vec<i32> {
            before.iter().filter_map(|old| self.shift_between(old, next, item)).collect()
        };
        let suggestions: Vec<_> = after.iter().map(|item| suggested(item)).collect();
        let shifts: HashSet<_> =
            suggestions.iter().flatten().copied().filter(|&shift| shift >= 0).collect();
        let may_have_stopped = !next.has_more && !next.is_periodic();
        let rank = |shift: i32| {
            let (mut agreeing, mut disagreeing) = (Vec::new(), 0);
            for (item, suggested) in after.iter().zip(&suggestions) {
                let is_whole_in_both = next.surrounds(&item.span)
                    && self.surrounds(&(item.span.start + shift..item.span.end + shift));
                if suggested.iter().any(|own| (own - shift).abs() <= 2) {
                    agreeing.push(&item.key);
                } else if is_whole_in_both || before.iter().any(|old| item.lies_on(old, shift)) {
                    disagreeing += 1;
                }
            }
            let disagreement = disagreeing * 100 / (agreeing.len() + disagreeing).max(1);
            let shared = next.span.start + shift + 1..self.span.end;
            let [old_edges, new_edges] = [(&before, 0), (&after, shift)].map(|(items, shift)| {
                let edges =
                    items.iter().flat_map(|item| [item.span.start + shift, item.span.end + shift]);
                edges.filter(|edge| shared.contains(edge)).collect::<HashSet<_>>()
            });
            let misplaced_edges = old_edges.symmetric_difference(&new_edges).count();
            let changes = agreeing.windows(2).filter(|pair| pair[0] != pair[1]).count();
            let evidence = Reverse(if may_have_stopped { changes } else { 0 });
            let rank = (disagreement, misplaced_edges, evidence, (shift - expected).abs(), shift);
            (disagreement <= MAX_DISAGREEMENT).then_some(rank)
        };
        // A row that fills the whole overlap is cut in both, and so suggests nothing.
        let by_long_row = || {
            let (last, first) = (before.last()?, after.first()?);
            let overlap = last.span.len().min(first.span.len());
            let is_cut = last.span.end >= self.span.end && first.span.start <= next.span.start;
            (is_cut && overlap >= self.span.len() / 5)
                .then_some(self.span.end - next.span.start - overlap as i32)
        };
        let best = shifts.into_iter().filter_map(rank).min().map(|(.., shift)| shift);
        best.or(is_unmoved.then_some(0)).or_else(by_long_row)
    }

    /// The distance if the two are one row. A row that an edge cuts may lack some of its texts, and
    /// only its other end tells where it is.
    fn shift_between(&self, old: &Item, next: &Self, item: &Item) -> Option<i32> {
        let (was_cut, is_cut) = (old.span.end >= self.span.end, item.span.start <= next.span.start);
        match (was_cut, is_cut) {
            _ if old.role != item.role => None,
            (false, false) => (old.key == item.key).then_some(old.span.end - item.span.end),
            (true, false) => item.has_texts_of(old).then_some(old.span.start - item.span.start),
            (false, true) => old.has_texts_of(item).then_some(old.span.end - item.span.end),
            (true, true) => None,
        }
    }

    /// Whether its rows are one short run of rows, again and again.
    fn is_periodic(&self) -> bool {
        let keys: Vec<_> = self.whole().map(|item| &item.key).collect();
        (1..=keys.len() / 3).any(|period| keys[period..] == keys[..keys.len() - period])
    }
}
