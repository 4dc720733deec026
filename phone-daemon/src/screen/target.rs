//! The live re-check: turns an action on the screen that the agent saw into input for the screen
//! that is there now, or refuses because they differ where it matters.

use std::time::Duration;

use super::driver::{Input, Key};
use super::tree::Point;
use super::view::ticking::same_but_for_ticks;
use super::view::{Row, View};

const TAP: Duration = Duration::from_millis(40);
const SWIPE: Duration = Duration::from_millis(300);

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Tap(Spot),
    TapElement(String),
    Swipe(Spot, Spot),
    Press(Key),
    Launch(String),
    Type(String),
}

/// A position from 0 to 1000 on both axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot(pub(crate) u32, pub(crate) u32);

pub(super) enum Miss {
    /// The screen is not what the agent saw.
    Stale(&'static str),
    /// Only the owner may do this.
    Handoff(&'static str),
    /// The screen is as it was seen, but the action makes no sense on it.
    Pointless(&'static str),
}

/// The screen at two moments. A row that is in both has the same ref in both.
pub(super) struct Comparison<'a> {
    pub(super) seen: &'a View,
    pub(super) live: &'a View,
    pub(super) elapsed: Duration,
}

impl Comparison<'_> {
    pub(super) fn aim(&self, action: &Action) -> Result<Input, Miss> {
        let Self { seen, live, .. } = self;
        if seen.window != live.window || (seen.width, seen.height) != (live.width, live.height) {
            return Err(Miss::Stale("Another window is in front, or the screen has turned"));
        }
        let pixel = |Spot(x, y): Spot| live.pixel(x, y);
        match action {
            Action::Tap(spot) => {
                self.same_at(pixel(*spot))?;
                Ok(Input::Stroke { from: pixel(*spot), to: pixel(*spot), duration: TAP })
            }
            Action::TapElement(reference) => {
                let point = self.locate(reference)?;
                Ok(Input::Stroke { from: point, to: point, duration: TAP })
            }
            Action::Swipe(from, to) => {
                let (from, to) = (pixel(*from), pixel(*to));
                // A long upright swipe only scrolls; any other acts on the row under the finger.
                let rise = (to.y - from.y).abs();
                if rise <= (to.x - from.x).abs().max(live.height / 20) {
                    self.same_at(from)?;
                }
                Ok(Input::Stroke { from, to, duration: SWIPE })
            }
            Action::Press(key) => Ok(Input::Key(*key)),
            Action::Launch(package) => Ok(Input::Launch(package.clone())),
            Action::Type(text) => self.same_field().map(|()| Input::Text(text.clone())),
        }
    }

    /// A point of the live row that no other control covers.
    fn locate(&self, reference: &str) -> Result<Point, Miss> {
        let number = reference.trim().strip_prefix('e').and_then(|digits| digits.parse().ok());
        let seen = number.and_then(|number| self.seen.row(number));
        let seen = seen.ok_or(Miss::Stale("That ref is not in the latest observation"))?;
        let live = self.live.row(seen.reference).filter(|live| self.same(seen, live));
        let live = live.ok_or(Miss::Stale("That element has changed or gone"))?;
        if live.disabled {
            return Err(Miss::Pointless("That element is disabled"));
        }
        let spots = [50, 25, 75, 8, 92].into_iter();
        let points = spots.clone().flat_map(|down| spots.clone().map(move |across| (across, down)));
        let mut points = points.map(|(across, down)| live.bounds.at(across, down));
        points
            .find(|&point| self.live.row_at(point) == Some(live))
            .ok_or(Miss::Pointless("Other elements cover that one, so tap one of them"))
    }

    fn same_at(&self, point: Point) -> Result<(), Miss> {
        // An agent that saw no rows went by the picture, which only the window can vouch for.
        match (self.seen.row_at(point), self.live.row_at(point)) {
            _ if self.seen.unreadable.is_some() => Ok(()),
            (None, None) => Ok(()),
            (Some(seen), Some(live)) if self.same(seen, live) => Ok(()),
            _ => Err(Miss::Stale("Something else is at that point now")),
        }
    }

    fn same_field(&self) -> Result<(), Miss> {
        let [seen, live] =
            [self.seen, self.live].map(|view| view.rows.iter().find(|row| row.focused));
        match (seen, live) {
            (_, Some(field)) if field.password => {
                Err(Miss::Handoff("This is a password field. Ask the user to type it themselves"))
            }
            (Some(seen), Some(live)) if self.same(seen, live) => Ok(()),
            (None, None) => Err(Miss::Pointless("No text field has the focus, so tap one first")),
            _ => Err(Miss::Stale("Another field has the focus now")),
        }
    }

    fn same(&self, seen: &Row, live: &Row) -> bool {
        seen.reference == live.reference
            && seen.checked == live.checked
            && same_but_for_ticks(&seen.label, &live.label, self.elapsed)
            && same_but_for_ticks(&seen.context, &live.context, self.elapsed)
    }
}
