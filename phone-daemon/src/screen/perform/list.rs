//! Reads a whole list: scrolls through it, and joins what each screenful shows.
//!
//! Two screenfuls overlap. How far the list moved between them is worked out from the rows that are
//! in both, and a row is new if it lies beyond the earlier one's edge. So rows are told apart by
//! place and not by text, and those that really repeat are all kept.

use huahua_protocol::Failure;
use huahua_protocol::tools::ui::Direction;

use super::Run;
use super::screenful::{Item, Screenful};
use super::scrolling::{is_sideways, main_list, scroll};
use crate::screen::action::{ListPage, Target};
use crate::screen::observation::{pages, room_for_rows};
use crate::screen::target::{not_possible, stale};
use crate::screen::tree::Rect;
use crate::screen::view::{Role, Row, View, WindowId};

const MAX_ROWS: usize = 20_000;

/// A list that is being read, kept between the calls for its pages.
pub(in crate::screen) struct ListReading {
    window: WindowId,
    /// The list's ref, and its place in case it gets another.
    list: (u32, Rect),
    towards: Direction,
    stage: Stage,
    lines: Vec<String>,
    /// Where each page that has been given out ends.
    page_ends: Vec<usize>,
    latest: Screenful,
    /// How far the last swipe moved the list, coasting included.
    stride: Option<i32>,
    may_have_gaps: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Rewinding,
    Collecting,
    Done,
}

impl Run<'_, '_> {
    pub(super) async fn read_list(
        &mut self,
        list: Option<&Target>,
        towards: Direction,
        page: ListPage,
    ) -> Result<(), Failure> {
        let kept = self.turn.reader.reading.take().filter(|_| page.number > 1);
        let mut reading = match kept {
            Some(reading) if page.number <= reading.page_ends.len() + 1 => reading,
            kept if page.number > 1 => {
                self.turn.reader.reading = kept;
                return Err(Failure::invalid("Read the list's pages in order, from page 1."));
            }
            _ => self.begin_reading(list, towards)?,
        };
        let outcome = self.read_page(&mut reading, page).await;
        self.turn.reader.reading = Some(reading);
        outcome
    }

    fn begin_reading(
        &self,
        list: Option<&Target>,
        towards: Direction,
    ) -> Result<ListReading, Failure> {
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
        let mut reading = ListReading {
            window: now.live.window.clone(),
            list: (list.reference, list.bounds),
            towards,
            stage: Stage::Rewinding,
            lines: Vec::new(),
            page_ends: Vec::new(),
            latest: Screenful::default(),
            stride: None,
            may_have_gaps: false,
        };
        // Reading backwards is for a chat or a log, whose end is where the agent is.
        if matches!(towards, Direction::Up | Direction::Left) {
            reading.begin(Screenful::of(now.live, list, towards));
        }
        Ok(reading)
    }

    async fn read_page(
        &mut self,
        reading: &mut ListReading,
        page: ListPage,
    ) -> Result<(), Failure> {
        let room = room_for_rows(page.reply_bytes);
        let start = page.number.checked_sub(2).map_or(0, |before| reading.page_ends[before]);
        if page.number > reading.page_ends.len() {
            // The last screenful's rows may still be completed by the next.
            let is_full = |reading: &ListReading| {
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

    async fn scroll_once(&mut self, reading: &mut ListReading) -> Result<(), Failure> {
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
            if before.shift_to(&after, None) == Some(0) {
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

impl ListReading {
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
        let found = before.shift_to(&next, self.stride);
        self.stride = found.filter(|&shift| shift > 0).or(self.stride);
        self.may_have_gaps |= found.is_none();
        let shift = found.unwrap_or(next.span.end - before.span.start + before.span.len() as i32);
        let fixed = before.fixed_header(&next).filter(|_| shift > 0);
        let mut is_taken = vec![false; before.items.len()];
        for (index, item) in next.items.iter_mut().enumerate() {
            // Two ends of a long row may show different texts, and then both are kept.
            let is_cut = item.span.start <= next.span.start;
            let is_same = |(was, old): &(usize, &Item)| {
                let adds_texts = is_cut && !old.has_texts_of(item) && !item.has_texts_of(old);
                !is_taken[*was] && item.lies_on(old, shift) && !(adds_texts && shift > 0)
            };
            let first = before.items.first().filter(|_| fixed == Some(index)).map(|old| (0, old));
            match first.or_else(|| before.items.iter().enumerate().find(is_same)) {
                Some((was, old)) => {
                    (item.position, is_taken[was]) = (old.position, true);
                    // A row that the edge had cut has more of its text now.
                    if item.has_texts_of(old) && item.line.len() > self.lines[old.position].len() {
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
