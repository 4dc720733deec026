//! The live re-check: finds, on the screen that is there now, what the agent chose on the screen
//! that it saw, or refuses because the two differ where it matters.
//!
//! Seconds pass between an observation and the action on it, in which a list can scroll, a dialog
//! can open and a view can be reused for another item. So every action reads the screen again, and
//! [`Comparison`] holds both readings. Refs were carried over from the first to the second, so a row
//! that is in both has the same ref. The checks are, in order:
//!
//! 1. **The window.** The same window is in front, and the display has the same size.
//! 2. **The row.** The target is looked up in what the agent saw, and then by its ref in the live
//!    screen. Its label, its on or off, and its context (the text of its list item or dialog) must
//!    be the same. It may have moved. Clocks and progress figures in it may have advanced.
//! 3. **The point.** For a named row, a pixel is chosen that Android will dispatch to that row, as
//!    `view::layers` explains. For coordinates, the same row must be under them in both readings.
//!    Either way the pixel must not lie on the keyboard, on anything withheld, or under a control
//!    that the agent has not seen, which is how a dialog inside the window shows.
//! 4. **The whole window,** only for an action that has a risk: every row must read the same,
//!    because the amount or the recipient is seldom a part of the button. This is checked against
//!    what the agent saw, and again after the owner's answer against what the owner was asked about.
//!
//! After the first input of a call the agent has seen nothing newer, so its later inputs are aimed
//! at the live screen alone, and of these checks only the point's is left. Just before each input,
//! `perform` also checks that the owner has not touched the screen, paused or stopped, and that no
//! prompt is up.
//!
//! Other changes do not refuse an action, since real screens never hold still. The reading and the
//! input cannot be made one step, so a change in the milliseconds between them goes unnoticed.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::observation::{ACTION_FAILED, HANDOFF_REQUIRED, STALE_OBSERVATION};

use super::action::{Spot, Target};
use super::tree::{Point, Rect, Window, WindowKind};
use super::view::volatile::{same_but_for_ticks, stable_text};
use super::view::{Obstruction, Role, Row, View};

pub(super) const WITHHELD: &str = "That is HuAHua's own window or an app that the owner keeps from \
    you. Ask the user to do this step, or go Home";
pub(super) const PASSWORD: &str = "This is a password field. Ask the user to type it themselves, \
    with device_wait if you have it";

/// The screen is not what the agent saw.
pub(super) fn stale(cause: &str) -> Failure {
    let detail = format!("{cause}. Nothing was touched. Decide again from this observation.");
    Failure::new(STALE_OBSERVATION, detail)
}

/// Only the owner may do this.
pub(super) fn handoff(cause: &str) -> Failure {
    Failure::new(HANDOFF_REQUIRED, format!("{cause}. Nothing was touched."))
}

/// The screen is as it was seen, but the action makes no sense on it.
pub(super) fn not_possible(cause: &str) -> Failure {
    Failure::new(ACTION_FAILED, format!("{cause}. Nothing was touched."))
}

/// The screen at two moments. A row that is in both has the same ref in both.
pub(super) struct Comparison<'a> {
    pub(super) seen: &'a View,
    pub(super) live: &'a View,
    pub(super) elapsed: Duration,
}

impl<'a> Comparison<'a> {
    pub(super) fn same_window(&self) -> Result<(), Failure> {
        let Self { seen, live, .. } = self;
        if seen.window != live.window || (seen.width, seen.height) != (live.width, live.height) {
            return Err(stale("Another window is in front, or the screen has turned"));
        }
        Ok(())
    }

    /// Whether all rows of the apps' windows read the same, volatile figures aside.
    pub(super) fn is_same_throughout(&self) -> bool {
        let [seen, live] = [self.seen, self.live].map(|view| {
            let counts = |row: &&Row| {
                let window = &view.capture.windows[row.window];
                row.role != Role::Progress
                    && (window.active || window.kind == WindowKind::Application)
            };
            view.rows.iter().filter(counts).collect::<Vec<_>>()
        });
        let state = |row: &'a Row| (row.role, &row.value, row.checked, row.selected, row.focused);
        let is_same = |(seen, live): (&&'a Row, &&'a Row)| {
            state(seen) == state(live)
                && (seen.label == live.label || self.has_only_ticked(seen, live))
        };
        seen.len() == live.len() && seen.iter().zip(&live).all(is_same)
    }

    /// Where to touch the target.
    pub(super) fn point(&self, target: &Target) -> Result<Point, Failure> {
        let Target::Spot(spot) = target else { return self.free_point(self.row(target)?) };
        let point = self.reachable(*spot)?;
        self.same_at(point)?;
        Ok(point)
    }

    /// The ends of a drag.
    pub(super) fn stroke(&self, from: Spot, to: Spot) -> Result<(Point, Point), Failure> {
        let (from, to) = (self.reachable(from)?, self.pixel(to)?);
        // A long upright swipe only scrolls; any other acts on the row under the finger.
        if (to.y - from.y).abs() <= (to.x - from.x).abs().max(self.live.height / 20) {
            self.same_at(from)?;
        }
        Ok((from, to))
    }

    /// The live row that a ref or a selector names.
    pub(super) fn row(&self, target: &Target) -> Result<&'a Row, Failure> {
        let seen = match target {
            Target::Spot(spot) => self.seen.row_at(self.pixel(*spot)?),
            Target::Ref(name) => by_ref(self.seen, name.trim()),
            Target::Match(selector) => Some(selector.one(self.seen)?),
        };
        let seen = seen.ok_or_else(|| stale("That ref is not in the latest observation"))?;
        let live = self.live.row(seen.reference).filter(|live| self.same(seen, live));
        live.ok_or_else(|| stale("That element has changed or gone"))
    }

    /// The field that typing would go to.
    pub(super) fn field(&self) -> Result<&'a Row, Failure> {
        match (self.seen.field(), self.live.field()) {
            _ if self.live.awaits_password() => Err(handoff(PASSWORD)),
            (Some(seen), Some(live)) if self.same(seen, live) => Ok(live),
            (None, None) => Err(not_possible("No text field has the focus, so tap one first")),
            _ => Err(stale("Another field has the focus now")),
        }
    }

    /// A point of the live row that no other control or window covers.
    fn free_point(&self, row: &Row) -> Result<Point, Failure> {
        if row.disabled {
            return Err(not_possible("That element is disabled"));
        }
        let point = self.live.tap_point(row).map_err(|obstruction| {
            let mut others = self.live.rows.iter().filter(|other| other.bounds.overlaps(row.bounds));
            if others.any(|other| self.is_new_control(other)) {
                return stale("Something new lies over that element");
            }
            not_possible(match obstruction {
                Obstruction::Covered => {
                    "The keyboard, a window or another control covers that one. Close it, or scroll"
                }
                Obstruction::OrderUnknown => {
                    "Another control overlaps that one, and Android does not say which is in front. \
                     Scroll it clear, or check in a picture and tap its point"
                }
            })
        })?;
        if self.live.is_withheld_at(point) {
            return Err(handoff(WITHHELD));
        }
        self.nothing_new_at(point).map(|()| point)
    }

    fn pixel(&self, spot: Spot) -> Result<Point, Failure> {
        let View { width, height, .. } = *self.live;
        match spot {
            Spot::Scaled(x, y) => Ok(self.live.pixel(x, y)),
            Spot::Pixel(point) if Rect::from([0, 0, width, height]).contains(point) => Ok(point),
            Spot::Pixel(_) => {
                Err(not_possible(&format!("The screen is only {width}x{height} pixels")))
            }
        }
    }

    /// The pixel, if it lies in the same window as before and the agent may touch that.
    fn reachable(&self, spot: Spot) -> Result<Point, Failure> {
        let point = self.pixel(spot)?;
        let [seen, live] = [self.seen, self.live]
            .map(|view| view.window_at(point).map(|index| &view.capture.windows[index]));
        let identity = |window: &'a Window| (window.kind, &window.package);
        match live {
            Some(window) if window.withheld || self.live.is_withheld_at(point) => {
                Err(handoff(WITHHELD))
            }
            _ if seen.map(identity) != live.map(identity) => {
                Err(stale("The keyboard or another window has come or gone at that point"))
            }
            Some(window) if window.kind == WindowKind::InputMethod => Err(not_possible(
                "The keyboard is at that point. Type with the text tool, or close it with Back",
            )),
            _ => Ok(point),
        }
    }

    fn same_at(&self, point: Point) -> Result<(), Failure> {
        // An agent that saw no rows went by the picture, so only the window can be compared.
        match (self.seen.row_at(point), self.live.row_at(point)) {
            _ if self.seen.rows.is_empty() => Ok(()),
            (None, None) => Ok(()),
            (Some(seen), Some(live)) if self.same(seen, live) => self.nothing_new_at(point),
            _ => Err(stale("Something else is at that point now")),
        }
    }

    /// A dialog inside the window shows as a new control, its scrim, over the old ones.
    fn nothing_new_at(&self, point: Point) -> Result<(), Failure> {
        if self.live.rows_at(point).any(|row| self.is_new_control(row)) {
            return Err(stale("Something new lies over that point"));
        }
        Ok(())
    }

    fn is_new_control(&self, row: &Row) -> bool {
        row.role.takes_taps() && self.seen.row(row.reference).is_none()
    }

    fn same(&self, seen: &Row, live: &Row) -> bool {
        seen.reference == live.reference
            && seen.checked == live.checked
            && self.has_only_ticked(seen, live)
    }

    fn has_only_ticked(&self, seen: &Row, live: &Row) -> bool {
        // Where only a figure tells rows apart, as in "Tip 10%" and "Tip 20%", it is no progress.
        let (label, context) = (stable_text(&seen.label), stable_text(&seen.context));
        let is_twin =
            |row: &&Row| stable_text(&row.label) == label && stable_text(&row.context) == context;
        let alone = self.seen.rows.iter().filter(is_twin).count() == 1;
        same_but_for_ticks(&seen.label, &live.label, self.elapsed, alone)
            && same_but_for_ticks(&seen.context, &live.context, self.elapsed, alone)
    }
}

/// `e7`, or a row of plain text as it is written, quotes and all.
fn by_ref<'a>(view: &'a View, name: &str) -> Option<&'a Row> {
    if let Some(digits) = name.strip_prefix('e') {
        return view.row(digits.parse().ok()?);
    }
    let label: String = serde_json::from_str(name).ok()?;
    let mut rows = view.rows.iter().filter(|row| row.label == label);
    rows.next().filter(|_| rows.next().is_none())
}
