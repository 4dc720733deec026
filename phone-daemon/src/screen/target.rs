//! The live re-check: finds, on the screen that is there now, what the agent chose on the screen
//! that it saw, or refuses because they differ where it matters.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::observation::{ACTION_FAILED, HANDOFF_REQUIRED, STALE_OBSERVATION};

use super::action::{Spot, Target};
use super::tree::{Point, WindowKind};
use super::view::ticking::{same_but_for_ticks, steady};
use super::view::{Row, View};

pub(super) const WITHHELD: &str =
    "That is HuAHua's own window or an app that the owner protects. Ask the user to do this step";
pub(super) const PASSWORD: &str = "This is a password field. Ask the user to type it themselves";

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
pub(super) fn pointless(cause: &str) -> Failure {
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
            (None, None) => Err(pointless("No text field has the focus, so tap one first")),
            _ => Err(stale("Another field has the focus now")),
        }
    }

    /// A point of the live row that no other control or window covers.
    fn free_point(&self, row: &Row) -> Result<Point, Failure> {
        if row.disabled {
            return Err(pointless("That element is disabled"));
        }
        let parts = [50, 25, 75, 8, 92];
        let points =
            parts.into_iter().flat_map(|down| parts.map(|across| row.bounds.at(across, down)));
        let on_screen = |it: &Point| self.pixel(Spot::Pixel(*it)).is_ok();
        let mut points = points.filter(|&it| on_screen(&it) && self.live.row_at(it) == Some(row));
        let point = points.next().ok_or_else(|| {
            pointless(
                "The keyboard, a window or other elements cover that one. Close them, or scroll",
            )
        })?;
        self.nothing_new_at(point).map(|()| point)
    }

    fn pixel(&self, spot: Spot) -> Result<Point, Failure> {
        let View { width, height, .. } = *self.live;
        match spot {
            Spot::Scaled(x, y) => Ok(self.live.pixel(x, y)),
            Spot::Pixel(it) if (0..width).contains(&it.x) && (0..height).contains(&it.y) => Ok(it),
            Spot::Pixel(_) => {
                Err(pointless(&format!("The screen is only {width}x{height} pixels")))
            }
        }
    }

    /// The pixel, if it lies in the same window as before and the agent may touch that.
    fn reachable(&self, spot: Spot) -> Result<Point, Failure> {
        let point = self.pixel(spot)?;
        let [seen, live] = [self.seen, self.live]
            .map(|view| view.window_at(point).map(|index| &view.capture.windows[index]));
        match live {
            Some(window) if window.withheld => Err(handoff(WITHHELD)),
            _ if seen.map(|it| (it.kind, &it.package)) != live.map(|it| (it.kind, &it.package)) => {
                Err(stale("The keyboard or another window has come or gone at that point"))
            }
            Some(window) if window.kind == WindowKind::InputMethod => Err(pointless(
                "The keyboard is at that point. Type with the text tool, or close it with Back",
            )),
            _ => Ok(point),
        }
    }

    fn same_at(&self, point: Point) -> Result<(), Failure> {
        // An agent that saw no rows went by the picture, which only the window can vouch for.
        match (self.seen.row_at(point), self.live.row_at(point)) {
            _ if self.seen.rows.is_empty() => Ok(()),
            (None, None) => Ok(()),
            (Some(seen), Some(live)) if self.same(seen, live) => self.nothing_new_at(point),
            _ => Err(stale("Something else is at that point now")),
        }
    }

    /// A dialog inside the window shows as a new control, its scrim, over the old ones.
    fn nothing_new_at(&self, point: Point) -> Result<(), Failure> {
        let is_new = |row: &Row| row.role.takes_taps() && self.seen.row(row.reference).is_none();
        if self.live.rows_at(point).any(is_new) {
            return Err(stale("Something new lies over that point"));
        }
        Ok(())
    }

    fn same(&self, seen: &Row, live: &Row) -> bool {
        // Where only a figure tells rows apart, as in "Tip 10%" and "Tip 20%", it is no progress.
        let (label, context) = (steady(&seen.label), steady(&seen.context));
        let is_twin = |row: &&Row| steady(&row.label) == label && steady(&row.context) == context;
        let alone = self.seen.rows.iter().filter(is_twin).count() == 1;
        seen.reference == live.reference
            && seen.checked == live.checked
            && same_but_for_ticks(&seen.label, &live.label, self.elapsed, alone)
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
