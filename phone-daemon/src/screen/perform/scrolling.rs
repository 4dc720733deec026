//! Scrolls a list, without a swipe that could set off one of its rows.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::tools::ui::Direction;

use super::Run;
use super::gesture::{above_keyboard, stroke};
use super::planned::Planned;
use crate::gate::Gesture;
use crate::screen::action::Spot;
use crate::screen::selector::Selector;
use crate::screen::target::{Comparison, not_possible};
use crate::screen::tree::Point;
use crate::screen::view::volatile::stable_text;
use crate::screen::view::{Role, Row, View};

/// Slow enough not to fling the list past a row.
const SCROLL: Duration = Duration::from_millis(700);
/// In percent of the list's length. The rest is shown twice, so that no row is missed.
pub(super) const SCROLL_PERCENT: i32 = 60;

impl Run<'_, '_> {
    /// One swipe on the main list. Returns false if there is none.
    pub(in crate::screen) async fn scroll_main_list(
        &mut self,
        towards: Direction,
    ) -> Result<bool, Failure> {
        let now = self.compare()?;
        let Some(list) = main_list(now.live, towards) else { return Ok(false) };
        let outcome = self.send_part(scroll(&now, Some(list), towards)?).await;
        self.finish_act(outcome.as_ref().err());
        outcome.map(|()| true)
    }

    pub(super) async fn scroll_to(
        &mut self,
        selector: &Selector,
        towards: Direction,
        most: u32,
    ) -> Result<(), Failure> {
        let mut former = None;
        for swipes in 0.. {
            let now = self.compare()?;
            if !selector.all(now.live).is_empty() {
                break;
            }
            let rows =
                now.live.rows.iter().map(|row| (stable_text(&row.label).into_owned(), row.bounds));
            let rows = Some(rows.collect::<Vec<_>>());
            if rows == former {
                return Err(selector.missing("The list ends here"));
            }
            if swipes == most {
                return Err(
                    selector.missing(&format!("The list may go on after these {most} swipes"))
                );
            }
            former = rows;
            let list = main_list(now.live, towards);
            if list.is_none() && is_sideways(towards) && now.live.rows.iter().any(is_list) {
                // A sideways swipe on a row of another list may delete or archive it.
                return Err(not_possible("No list on this screen scrolls sideways"));
            }
            self.send_part(scroll(&now, list, towards)?).await?;
        }
        Ok(())
    }
}

pub(super) fn is_sideways(direction: Direction) -> bool {
    matches!(direction, Direction::Left | Direction::Right)
}

fn is_list(row: &Row) -> bool {
    row.role == Role::List
}

/// The largest list that scrolls this way. A pager counts last, since it holds the other lists.
pub(super) fn main_list(view: &View, towards: Direction) -> Option<&Row> {
    let is_pager = |list: &Row| view.nodes(list).any(|node| node.class.contains("Pager"));
    let lists =
        view.rows.iter().filter(|row| is_list(row) && row.is_sideways == is_sideways(towards));
    lists.max_by_key(|list| (!is_pager(list), list.bounds.area()))
}

/// A swipe that brings more of the list, or else of the screen, into view on that side.
pub(super) fn scroll(
    now: &Comparison,
    list: Option<&Row>,
    towards: Direction,
) -> Result<Planned, Failure> {
    let (view, area) = (now.live, above_keyboard(now.live, list));
    let at = |along: i32, across: i32| match towards {
        Direction::Down => area.at(across, along),
        Direction::Up => area.at(across, 100 - along),
        Direction::Right => area.at(along, across),
        Direction::Left => area.at(100 - along, across),
    };
    let inside: Vec<_> =
        list.into_iter().flat_map(|list| view.rows_in(list).chain([list])).collect();
    let reaches_the_list = |point: Point| {
        let is_inside = |row: &Row| list.is_none() || inside.contains(&row);
        let receiver = view.receivers_at(point).into_iter().next();
        receiver.is_none_or(|row| is_inside(row) && row.role != Role::Slider)
    };
    let plan = |(start, across): (i32, i32)| {
        let (from, to) = (at(start, across), at(start - SCROLL_PERCENT, across));
        let (from, to) = now.stroke(Spot::Pixel(from), Spot::Pixel(to))?;
        let planned = Planned::touch(view, Gesture::Swipe, vec![stroke(from, to, SCROLL)], list);
        if planned.act.risk.is_some() || !reaches_the_list(from) {
            return Err(not_possible("Other controls cover the list, so it cannot be scrolled"));
        }
        // Scrolling presses no control, so the receipt has no hit to name.
        Ok(Planned { hit: None, ..planned })
    };
    let starts =
        [80, 72, 64].into_iter().flat_map(|start| [50, 25, 75].map(|across| (start, across)));
    starts.map(plan).find(Result::is_ok).unwrap_or_else(|| plan((80, 50)))
}
