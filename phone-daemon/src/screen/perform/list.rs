//! Reads a whole list: scrolls through it, and joins what each screenful shows.
//!
//! Two screenfuls overlap. How far the list moved between them is worked out from the rows that are
//! in both, and a row is new if it lies beyond the earlier one's edge. So rows are told apart by
//! place and not by text, and those that really repeat are all kept.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use huahua_protocol::Failure;
use huahua_protocol::tools::ui::Direction;

use super::Run;
use super::gesture::above_keyboard;
use super::scrolling::{SCROLL_PERCENT, is_sideways, main_list, scroll};
use crate::screen::action::{ListPage, Target};
use crate::screen::observation::{pages, room_for_rows};
use crate::screen::target::{not_possible, stale};
use crate::screen::tree::Rect;
use crate::screen::view::ticking::steady;
use crate::screen::view::{Role, Row, View, WindowId};

const MAX_ROWS: usize = 20_000;
/// Joining compares each row of a screenful with each of the next.
const MAX_ROWS_AT_ONCE: usize = 300;
/// In percent of the rows that two screenfuls share. Some change as they scroll, or load late.
const MAX_DISAGREEMENT: usize = 33;

/// A list that is being read, kept between the calls for its pages.
pub(in crate::screen) struct Reading {
    window: WindowId,
    /// The list's ref, and its place in case it gets another.
    list: (u32, Rect),
    towards: Direction,
    stage: Stage,
    lines: Vec<String>,
    /// Where each page that has been given out ends.
    page_ends: Vec<usize>,
    latest: Screenful,
    may_have_gaps: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Rewinding,
    Collecting,
    Done,
}

/// The list's rows at one moment. Places count in the direction of reading.
#[derive(Default)]
struct Screenful {
    span: Range<i32>,
    items: Vec<Item>,
    /// Whether the list says that it goes on.
    has_more: bool,
}

struct Item {
    line: String,
    /// The line without its ticking figures.
    key: String,
    role: Role,
    span: Range<i32>,
    /// Its place across the list.
    offset: i32,
    /// Its index among the lines that were read.
    position: usize,
}

impl Run<'_, '_> {
    pub(super) async fn read_list(
        &mut self,
        list: Option<&Target>,
        towards: Direction,
        page: ListPage,
    ) -> Result<(), Failure> {
        let kept = self.turn.sight.reading.take().filter(|_| page.number > 1);
        let mut reading = match kept {
            Some(reading) if page.number <= reading.page_ends.len() + 1 => reading,
            kept if page.number > 1 => {
                self.turn.sight.reading = kept;
                return Err(Failure::invalid("Read the list's pages in order, from page 1."));
            }
            _ => self.begin_reading(list, towards)?,
        };
        let outcome = self.read_page(&mut reading, page).await;
        self.turn.sight.reading = Some(reading);
        outcome
    }

    fn begin_reading(&self, list: Option<&Target>, towards: Direction) -> Result<Reading, Failure> {
        let now = self.compare()?;
        let list =
            list.map(|list| now.row(list)).transpose()?.or_else(|| main_list(now.live, towards));
        let list = list.filter(|list| list.role == Role::List).ok_or_else(|| {
            not_possible("There is no such list that scrolls, so the observation has all its rows")
        })?;
        let towards = match towards {
            Direction::Down if list.is_sideways => Direction::Right,
            Direction::Up if list.is_sideways => Direction::Left,
            Direction::Left | Direction::Right if !list.is_sideways => {
                return Err(not_possible("That list does not scroll sideways"));
            }
            towards => towards,
        };
        let mut reading = Reading {
            window: now.live.window.clone(),
            list: (list.reference, list.bounds),
            towards,
            stage: Stage::Rewinding,
            lines: Vec::new(),
            page_ends: Vec::new(),
            latest: Screenful::default(),
            may_have_gaps: false,
        };
        // Reading backwards is for a chat or a log, whose end is where the agent is.
        if matches!(towards, Direction::Up | Direction::Left) {
            reading.begin(Screenful::of(now.live, list, towards));
        }
        Ok(reading)
    }

    async fn read_page(&mut self, reading: &mut Reading, page: ListPage) -> Result<(), Failure> {
        let room = room_for_rows(page.reply_bytes);
        let start = page.number.checked_sub(2).map_or(0, |before| reading.page_ends[before]);
        if page.number > reading.page_ends.len() {
            // The last screenful's rows may still be completed by the next.
            let is_full = |reading: &Reading| {
                let settled = reading.latest.items.iter().map(|item| item.position).min();
                let lines = reading.lines.get(start..settled.unwrap_or(start)).unwrap_or_default();
                lines.iter().map(|line| line.len() + 1).sum::<usize>() > room
            };
            while reading.stage != Stage::Done && !is_full(reading) && self.check_time().is_ok() {
                self.scroll_once(reading).await?;
            }
            reading.page_ends.push(start + pages(&reading.lines[start..], room)[0].end);
        }
        let end = reading.page_ends[page.number - 1];
        let mut lines = reading.lines[start..end].to_vec();
        if matches!(reading.towards, Direction::Up | Direction::Left) {
            lines.reverse();
        }
        self.notes.push(("rows", lines.len().into()));
        if reading.stage != Stage::Done || end < reading.lines.len() {
            let more = format!("Call device_read_list with page={}.", page.number + 1);
            self.notes.push(("more", more.into()));
        } else if reading.lines.len() >= MAX_ROWS {
            self.notes.push(("incomplete", format!("Reading stops at {MAX_ROWS} rows.").into()));
        }
        if reading.may_have_gaps {
            let note = "The list jumped or changed while it was read, so rows may be missing.";
            self.notes.push(("incomplete", note.into()));
        }
        self.listed = Some(lines.join("\n"));
        Ok(())
    }

    async fn scroll_once(&mut self, reading: &mut Reading) -> Result<(), Failure> {
        let now = self.compare()?;
        let (list, towards) = (reading.list_in(now.live)?, reading.towards);
        if reading.stage == Stage::Rewinding {
            let back = if is_sideways(towards) { Direction::Left } else { Direction::Up };
            let before = Screenful::of(now.live, list, back);
            // Only the accessibility service tells for sure that a list is at its start.
            if before.has_more || !list.tells_its_ends(now.live) {
                self.send_part(scroll(&now, Some(list), back)?).await?;
            }
            let live = self.compare()?.live;
            let after = Screenful::of(live, reading.list_in(live)?, back);
            if before.shift_to(&after) == Some(0) {
                reading.begin(Screenful::of(live, reading.list_in(live)?, towards));
            }
            return Ok(());
        }
        if !reading.latest.looks_like(&Screenful::of(now.live, list, towards)) {
            return Err(stale("The list has moved since the last page. Read it from page 1"));
        }
        self.send_part(scroll(&now, Some(list), towards)?).await?;
        let live = self.compare()?.live;
        reading.add(Screenful::of(live, reading.list_in(live)?, towards));
        Ok(())
    }
}

impl Reading {
    fn list_in<'a>(&self, view: &'a View) -> Result<&'a Row, Failure> {
        let (reference, bounds) = self.list;
        let lists =
            || view.rows.iter().filter(|row| row.role == Role::List && view.window == self.window);
        let list = lists().find(|list| list.reference == reference);
        let list = list.or_else(|| lists().find(|list| list.bounds == bounds));
        list.ok_or_else(|| stale("The list has gone from the screen"))
    }

    fn begin(&mut self, mut first: Screenful) {
        first.items.iter_mut().for_each(|item| self.push(item));
        (self.latest, self.stage) = (first, Stage::Collecting);
    }

    fn add(&mut self, mut next: Screenful) {
        let before = std::mem::take(&mut self.latest);
        let found = before.shift_to(&next);
        self.may_have_gaps |= found.is_none();
        let shift = found.unwrap_or(next.span.end - before.span.start + before.span.len() as i32);
        let fixed = before.fixed_header(&next).filter(|_| shift > 0);
        let mut is_taken = vec![false; before.items.len()];
        for (index, item) in next.items.iter_mut().enumerate() {
            let (start, end) = (item.span.start + shift, item.span.end + shift);
            let is_same = |(was, old): &(usize, &Item)| {
                let overlap = end.min(old.span.end) - start.max(old.span.start);
                let shorter = item.span.len().min(old.span.len()) as i32;
                !is_taken[*was]
                    && old.role == item.role
                    && old.offset == item.offset
                    && overlap * 2 > shorter
            };
            let first = before.items.first().filter(|_| fixed == Some(index)).map(|old| (0, old));
            match first.or_else(|| before.items.iter().enumerate().find(is_same)) {
                Some((was, old)) => {
                    (item.position, is_taken[was]) = (old.position, true);
                    // A row that the edge had cut has more of its text now.
                    if item.span.len() > old.span.len()
                        && item.line.len() > self.lines[old.position].len()
                    {
                        self.lines[old.position].clone_from(&item.line);
                    }
                }
                None => self.push(item),
            }
        }
        if shift == 0
            && is_taken.iter().all(|&taken| taken)
            && next.items.len() == before.items.len()
            || self.lines.len() >= MAX_ROWS
        {
            self.stage = Stage::Done;
        }
        self.latest = next;
    }

    fn push(&mut self, item: &mut Item) {
        item.position = self.lines.len();
        self.lines.push(item.line.clone());
    }
}

impl Screenful {
    fn of(view: &View, list: &Row, towards: Direction) -> Self {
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
            let line = view.describe(&Row { needs_position: false, ..row.clone() });
            let ((span, offset), key) =
                (place(row.bounds.intersection(area)), steady(&line).into());
            Item { line, key, role: row.role, span, offset, position: 0 }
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

    fn looks_like(&self, other: &Self) -> bool {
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
    fn fixed_header(&self, next: &Self) -> Option<usize> {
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
    /// as far as the finger. One that may have reached its end has moved less, so there the
    /// distance wins that explains the most changes from one row to the next.
    fn shift_to(&self, next: &Self) -> Option<i32> {
        let expected = self.span.len() as i32 * SCROLL_PERCENT / 100;
        let is_unmoved = self.looks_like(next);
        if is_unmoved && !self.has_more {
            return Some(0);
        }
        let fixed =
            self.fixed_header(next).filter(|_| !is_unmoved).map(|index| &next.items[index].key);
        let may_have_stopped = !next.has_more && !next.is_periodic();
        let movable: Vec<_> = next.whole().filter(|item| Some(&item.key) != fixed).collect();
        let pairs = movable.iter().flat_map(|item| {
            let alike = self.whole().filter(|old| old.key == item.key);
            alike.map(|old| old.span.start - item.span.start)
        });
        let mut shifts: Vec<_> = pairs.filter(|&shift| shift >= 0).collect();
        shifts.sort_unstable();
        shifts.dedup();
        let rank = |shift: i32| {
            let shared = movable
                .iter()
                .filter(|item| self.surrounds(&(item.span.start + shift..item.span.end + shift)));
            let agrees = |item: &&&Item| {
                let is_there = |old: &Item| (old.span.start - item.span.start - shift).abs() <= 2;
                self.items.iter().any(|old| old.key == item.key && is_there(old))
            };
            let (agreeing, others): (Vec<&&Item>, Vec<_>) = shared.partition(agrees);
            let disagreement = others.len() * 100 / (agreeing.len() + others.len()).max(1);
            let changes = agreeing.windows(2).filter(|pair| pair[0].key != pair[1].key).count();
            let evidence = Reverse(if may_have_stopped { changes } else { 0 });
            let distance = (shift - expected).abs();
            let rank = (disagreement, self.misplaced_edges(next, shift), evidence, distance, shift);
            (disagreement <= MAX_DISAGREEMENT).then_some(rank)
        };
        let best = shifts.into_iter().filter_map(rank).min().map(|(.., shift)| shift);
        // Rows that are longer than the overlap are never whole in both.
        let has_long_rows =
            || !self.whole().any(|item| item.span.start > self.span.start + expected);
        match best {
            None if is_unmoved => Some(0),
            None if has_long_rows() => Some(self.shift_of_cut_row(next).unwrap_or(expected)),
            best => best,
        }
    }

    /// How many of the rows' edges that both screenfuls should have are in only one of them.
    fn misplaced_edges(&self, next: &Self, shift: i32) -> usize {
        let shared = next.span.start + shift + 1..self.span.end;
        let [before, after] = [(self, 0), (next, shift)].map(|(screenful, shift)| {
            let edges = screenful.items.iter().flat_map(|item| [item.span.start, item.span.end]);
            let edges = edges.map(|edge| edge + shift).filter(|edge| shared.contains(edge));
            edges.collect::<HashSet<_>>()
        });
        before.symmetric_difference(&after).count()
    }

    /// Whether its rows are one short run of rows, again and again.
    fn is_periodic(&self) -> bool {
        let keys: Vec<_> = self.whole().map(|item| &item.key).collect();
        (1..=keys.len() / 3).any(|period| keys[period..] == keys[..keys.len() - period])
    }

    /// By the far edge of a row that is in both, or by its near edge.
    fn shift_of_cut_row(&self, next: &Self) -> Option<i32> {
        let mut pairs = self.items.iter().rev().flat_map(|old| {
            next.items.iter().filter(|item| item.key == old.key).map(move |item| (old, item))
        });
        pairs.find_map(|(old, item)| {
            let by_end = (old.span.end < self.span.end).then_some(old.span.end - item.span.end);
            let by_start =
                (item.span.start > next.span.start).then_some(old.span.start - item.span.start);
            by_end.or(by_start).filter(|&shift| shift > 0)
        })
    }
}
