//! Where the fingers go for a tap, a swipe and the other gestures.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::observation::ACTION_FAILED;
use huahua_protocol::tools::ui::Direction;

use super::Run;
use super::planned::Planned;
use crate::gate::Gesture;
use crate::screen::action::{Motion, Spot, Target};
use crate::screen::driver::Stroke;
use crate::screen::target::{Comparison, not_possible};
use crate::screen::tree::{Point, Rect, WindowKind};
use crate::screen::view::{Role, Row, View};

const TAP: Duration = Duration::from_millis(40);
const LONG_PRESS: Duration = Duration::from_millis(800);
/// Android takes a second tap as a double tap from 40 to 300 ms after the first has ended.
const SECOND_TAP: Duration = Duration::from_millis(140);
const PINCH: Duration = Duration::from_millis(400);
/// A slider's track is shorter than its view by an unknown margin, so a miss is corrected.
const SLIDER_TRIES: usize = 4;
/// In percent. A slider with few steps cannot come closer.
const SLIDER_TOLERANCE: i32 = 10;

pub(super) fn tap(now: &Comparison, target: &Target, long: bool) -> Result<Planned, Failure> {
    let (gesture, duration) =
        if long { (Gesture::LongPress, LONG_PRESS) } else { (Gesture::Tap, TAP) };
    let point = now.point(target)?;
    Ok(Planned::touch(now.live, gesture, vec![stroke(point, point, duration)], named(now, target)?))
}

pub(super) fn swipe(
    now: &Comparison,
    from: Spot,
    to: Spot,
    duration: Duration,
) -> Result<Planned, Failure> {
    let (from, to) = now.stroke(from, to)?;
    let gesture = match (from == to, duration >= LONG_PRESS) {
        (false, _) => Gesture::Swipe,
        (true, true) => Gesture::LongPress,
        (true, false) => Gesture::Tap,
    };
    Ok(Planned::touch(now.live, gesture, vec![stroke(from, to, duration)], None))
}

/// From the middle of the screen and by a third of its height, unless the call says otherwise.
pub(super) fn flick(
    now: &Comparison,
    direction: Direction,
    [x, y]: [Option<i32>; 2],
    distance: Option<i32>,
    duration: Duration,
) -> Result<Planned, Failure> {
    let centre = above_keyboard(now.live, None).at(50, 50);
    let from = Point { x: x.unwrap_or(centre.x), y: y.unwrap_or(centre.y) };
    let to = moved(now.live, from, direction, distance.unwrap_or(now.live.height / 3));
    swipe(now, Spot::Pixel(from), Spot::Pixel(to), duration)
}

impl Run<'_, '_> {
    pub(super) async fn gesture(
        &mut self,
        target: &Target,
        motion: &Motion,
    ) -> Result<(), Failure> {
        let now = self.compare()?;
        let (view, row) = (now.live, named(&now, target)?);
        let (gesture, strokes) = match motion {
            Motion::SetValue(percent) => return self.set_value(target, *percent).await,
            Motion::DoubleTap => {
                let point = now.point(target)?;
                let first = stroke(point, point, TAP);
                (Gesture::DoubleTap, vec![first, Stroke { start: SECOND_TAP, ..first }])
            }
            Motion::Pinch { spreads } => (Gesture::Pinch, pinch(&now, target, *spreads)?),
            Motion::Drag { to, duration } => {
                let (from, to) = (now.point(target)?, now.point(to)?);
                (Gesture::Drag, vec![Stroke { hold: LONG_PRESS, ..stroke(from, to, *duration) }])
            }
            Motion::Swipe { direction, duration } => {
                let (from, to) = across(&now, target, *direction)?;
                (Gesture::Swipe, vec![stroke(from, to, *duration)])
            }
        };
        self.turn.driver.check_gesture(&strokes)?;
        let mut planned = Planned::touch(view, gesture, strokes, row);
        if let Motion::Pinch { spreads } = motion {
            planned.act.text = Some(if *spreads { "out" } else { "in" }.into());
        }
        self.send_last(planned).await
    }

    async fn set_value(&mut self, target: &Target, wanted: i32) -> Result<(), Failure> {
        let now = self.compare()?;
        let slider = now.row(target)?;
        if slider.role != Role::Slider || slider.disabled {
            return Err(not_possible("That element is not a slider that can be moved"));
        }
        let (reference, track) = (slider.reference, slider.bounds);
        let (Point { y, .. }, width) = (track.at(50, 50), track.right - track.left);
        let touch = |now: &Comparison, x: i32| {
            let point = Point { x: x.clamp(track.left, track.right - 1), y };
            let slider = now.live.row_at(point).filter(|row| row.reference == reference);
            let slider =
                slider.ok_or_else(|| not_possible("Something covers that part of the slider"))?;
            let strokes = vec![stroke(point, point, TAP)];
            let mut planned = Planned::touch(now.live, Gesture::SetValue, strokes, Some(slider));
            planned.act.text = Some(wanted.to_string());
            Ok::<_, Failure>(planned)
        };
        let mut x = track.left + width * wanted / 100;
        let first = touch(&now, x)?;
        let has_risk = first.act.risk.is_some();
        self.send_last(first).await?;
        for tries in (1..=SLIDER_TRIES).filter(|_| !has_risk) {
            let Some(reached) = self.live()?.row(reference).and_then(percent) else {
                self.notes.push(("unverified", "The slider does not tell its value.".into()));
                break;
            };
            let miss = wanted - reached;
            if miss == 0 || tries == SLIDER_TRIES && miss.abs() <= SLIDER_TOLERANCE {
                break;
            }
            if tries == SLIDER_TRIES {
                let detail = format!("The slider stands at {reached}%, not at {wanted}%.");
                return Err(Failure::new(ACTION_FAILED, detail));
            }
            x += width * miss / 100;
            let input = touch(&self.compare()?, x)?.input;
            self.send(&input).await?;
        }
        Ok(())
    }
}

/// The row that the agent aimed at, unless it gave a point.
fn named<'a>(now: &Comparison<'a>, target: &Target) -> Result<Option<&'a Row>, Failure> {
    if matches!(target, Target::Spot(_)) { Ok(None) } else { now.row(target).map(Some) }
}

/// Two fingers, level with each other, that move from or towards the target's middle.
fn pinch(now: &Comparison, target: &Target, spreads: bool) -> Result<Vec<Stroke>, Failure> {
    let area = above_keyboard(now.live, named(now, target)?);
    let centre = match target {
        Target::Spot(_) => now.point(target)?,
        _ => area.at(50, 50),
    };
    let far = (centre.x - area.left).min(area.right - centre.x) * 4 / 5;
    let (start, end) = if spreads { (far / 4, far) } else { (far, far / 4) };
    let finger = |side: i32| {
        let [from, to] = [start, end].map(|offset| Point { x: centre.x + side * offset, ..centre });
        let (from, to) = now.stroke(Spot::Pixel(from), Spot::Pixel(to))?;
        Ok(stroke(from, to, PINCH))
    };
    [-1, 1].into_iter().map(finger).collect()
}

/// A swipe that starts on the target. On a row it crosses the row, and goes on as far as a swipe
/// has to for a narrow one such as a handle.
fn across(
    now: &Comparison,
    target: &Target,
    direction: Direction,
) -> Result<(Point, Point), Failure> {
    let view = now.live;
    let (x, y, length) = match direction {
        Direction::Up => (50, 85, view.height / 3),
        Direction::Down => (50, 15, view.height / 3),
        Direction::Left => (85, 50, view.width * 3 / 4),
        Direction::Right => (10, 50, view.width * 3 / 4),
    };
    let near_edge = named(now, target)?.and_then(|row| {
        let point = above_keyboard(view, Some(row)).at(x, y);
        let own = view.row_at(point).is_some_and(|hit| {
            hit == row || row.role == Role::List && view.rows_in(row).any(|inner| inner == hit)
        });
        own.then_some(point)
    });
    let from = near_edge.map_or_else(|| now.point(target), Ok)?;
    now.stroke(Spot::Pixel(from), Spot::Pixel(moved(view, from, direction, length)))
}

pub(super) fn stroke(from: Point, to: Point, duration: Duration) -> Stroke {
    Stroke { duration, ..Stroke::between(from, to) }
}

/// The part of a row, or of the screen, that lies above the keyboard.
pub(super) fn above_keyboard(view: &View, row: Option<&Row>) -> Rect {
    let mut windows = view.capture.windows.iter();
    let keyboard = windows.find(|window| window.kind == WindowKind::InputMethod);
    let free = Rect::from([0, 0, view.width, keyboard.map_or(view.height, |keys| keys.bounds.top)]);
    row.map_or(free, |row| row.bounds.intersection(free))
}

/// It stays on the screen.
fn moved(view: &View, Point { x, y }: Point, direction: Direction, distance: i32) -> Point {
    let (x, y) = match direction {
        Direction::Up => (x, y - distance),
        Direction::Down => (x, y + distance),
        Direction::Left => (x - distance, y),
        Direction::Right => (x + distance, y),
    };
    Point { x: x.clamp(0, view.width - 1), y: y.clamp(0, view.height - 1) }
}

fn percent(slider: &Row) -> Option<i32> {
    slider.value.strip_suffix('%')?.parse().ok().filter(|percent| (0..=100).contains(percent))
}
