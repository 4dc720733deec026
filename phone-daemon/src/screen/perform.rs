//! Carries out actions. Each input is checked against the screen as it was read just before.

use std::time::{Duration, Instant};

use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::observation::{ACTION_FAILED, TEXT_MISMATCH};
use huahua_protocol::tools::ui::Direction;
use huahua_protocol::{Failure, Text, say};
use url::Url;

use super::action::{Action, Spot, Typing};
use super::apps;
use super::driver::{Input, Key, Settle};
use super::observation::Observation;
use super::selector::Selector;
use super::target::{Comparison, PASSWORD, WITHHELD, handoff, pointless, stale};
use super::tree::{Point, Rect, WindowKind};
use super::turn::{Turn, off_limits};
use super::view::ticking::steady;
use super::view::{Role, Row, View};
use crate::gate::{Act, Control, Gesture, Intent, Operation, is_package};
use crate::tasks::Heard;
use crate::text::shortened;

const TAP: Duration = Duration::from_millis(40);
const LONG_PRESS: Duration = Duration::from_millis(800);
/// Slow enough not to fling the list past a row.
const SCROLL: Duration = Duration::from_millis(700);
const EXPECT_PATIENCE: Duration = Duration::from_secs(5);
const EXPECT_INTERVAL: Duration = Duration::from_millis(250);
/// No input starts later than this into a call, because clients give up near 60 s.
const MAX_RUN: Duration = Duration::from_secs(45);

pub(super) struct Run<'a, 'b> {
    turn: &'a mut Turn<'b>,
    /// The screen as last read; `None` if it could not be read after an input.
    pub(super) live: Option<View>,
    /// What the agent saw, until the first input makes that history.
    seen: Option<&'a Observation>,
    heard: Heard,
    pub(super) inputs: usize,
    started: Instant,
    /// A line for each act so far.
    summaries: Vec<Text>,
    /// The position in the journal of the act that is under way.
    open_act: Option<u32>,
}

impl<'a, 'b> Run<'a, 'b> {
    pub(super) fn new(
        turn: &'a mut Turn<'b>,
        seen: Option<&'a Observation>,
        live: View,
        heard: Heard,
    ) -> Self {
        Self {
            turn,
            live: Some(live),
            seen,
            heard,
            inputs: 0,
            started: Instant::now(),
            summaries: Vec::new(),
            open_act: None,
        }
    }

    pub(super) async fn perform(&mut self, action: &Action) -> Result<(), Failure> {
        let outcome = self.carry_out(action).await;
        self.finish_act(outcome.as_ref().err());
        outcome
    }

    async fn carry_out(&mut self, action: &Action) -> Result<(), Failure> {
        let leaves = matches!(action, Action::Press(Key::HOME) | Action::Launch(_));
        let now = self.compare(leaves)?;
        let input = match action {
            Action::Tap { target, long } => tap(now.point(target)?, *long),
            Action::Swipe { from, to, duration } => {
                let (from, to) = now.stroke(*from, *to)?;
                Input::Stroke { from, to, duration: *duration }
            }
            Action::Flick { direction, x, y, distance, duration } => {
                let (area, View { width, height, .. }) = (uncovered(now.live, None), now.live);
                let centre = area.at(50, 50);
                let from = Point { x: x.unwrap_or(centre.x), y: y.unwrap_or(centre.y) };
                let to = moved(from, *direction, distance.unwrap_or(height / 3));
                let to = Point { x: to.x.clamp(0, width - 1), y: to.y.clamp(0, height - 1) };
                let (from, to) = now.stroke(Spot::Pixel(from), Spot::Pixel(to))?;
                Input::Stroke { from, to, duration: *duration }
            }
            Action::Press(key) if now.live.awaits_password() && !key.is_harmless() => {
                return Err(handoff(PASSWORD));
            }
            Action::Press(key) => Input::Key(*key),
            Action::Open(url) => Input::Open(url.to_string()),
            Action::Launch(name) => return self.launch(name).await,
            Action::Type(typing) => return self.type_text(typing).await,
            Action::Expect(selector) => return self.expect(selector).await,
            Action::ScrollTo { selector, towards, most } => {
                return self.scroll_to(selector, *towards, *most).await;
            }
        };
        self.enter_and_send(input).await
    }

    async fn launch(&mut self, name: &str) -> Result<(), Failure> {
        let package = match name.trim() {
            name if is_package(name) => name.to_owned(),
            label => apps::by_label(&self.turn.driver.apps().await?, label)?,
        };
        if self.turn.protected()?.covers(&package) || self.turn.is_denied(&package) {
            return Err(handoff(WITHHELD));
        }
        self.turn.ask_for_app(&package).await?;
        self.enter_and_send(Input::Launch(package)).await
    }

    async fn type_text(&mut self, typing: &Typing) -> Result<(), Failure> {
        self.turn.driver.check_typable(&typing.text)?;
        let now = self.compare(false)?;
        if let Some(target) = &typing.into {
            match now.row(target)? {
                row if row.password => return Err(handoff(PASSWORD)),
                row if row.focused => {}
                row if row.role != Role::Textbox => {
                    return Err(pointless("That element is not a text field. Tap it, then type"));
                }
                _ => {
                    let former = now.live.field().map(|row| row.reference);
                    self.enter_and_send(tap(now.point(target)?, false)).await?;
                    if Some(self.compare(false)?.field()?.reference) == former {
                        let detail = "The field did not take the focus, so nothing was typed.";
                        return Err(Failure::new(ACTION_FAILED, detail));
                    }
                }
            }
        }
        let now = self.compare(false)?;
        let field = now.field()?;
        let (reference, id, before) = (field.reference, field.id.clone(), content(now.live, field));
        let is_it = |row: &&Row| row.reference == reference || !id.is_empty() && row.id == id;
        let mismatch = |what: &str| {
            let detail = format!(
                "{what}, and nothing was submitted. See this observation before you type again."
            );
            Failure::new(TEXT_MISMATCH, detail)
        };
        let mut erase = typing.clear.then(|| before.chars().count());
        let whole = Input::Text { text: typing.text.clone(), erase };
        self.enter(act_of(self.live()?, &whole)).await?;
        for piece in self.turn.driver.pieces(&typing.text) {
            let field = self.compare(false)?.field().ok().filter(is_it);
            field.ok_or_else(|| mismatch("The focus moved on part-way through the text"))?;
            self.send(Input::Text { text: piece.to_owned(), erase: erase.take() }).await?;
        }
        let live = self.live()?;
        let field = live.field().filter(is_it).or_else(|| live.row(reference));
        let field = field.ok_or_else(|| mismatch("The field went before it could be read back"))?;
        let after = content(live, field);
        let arrived = match typing.text.as_str() {
            "" => !typing.clear || after.is_empty() || field.may_be_hint,
            text if typing.clear => after == text,
            text => after.contains(text) && (after != before || field.may_be_hint),
        };
        if !arrived {
            return Err(mismatch("The field does not hold the text as it was typed"));
        }
        if typing.submit {
            self.compare(false)?.field()?;
            self.enter_and_send(Input::Key(Key::ENTER)).await?;
        }
        Ok(())
    }

    async fn scroll_to(
        &mut self,
        selector: &Selector,
        towards: Direction,
        most: u32,
    ) -> Result<(), Failure> {
        let mut former = None;
        for swipes in 0.. {
            let now = self.compare(false)?;
            if !selector.all(now.live).is_empty() {
                break;
            }
            let rows =
                now.live.rows.iter().map(|row| (steady(&row.label).into_owned(), row.bounds));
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
            let lists = now.live.rows.iter().filter(|row| row.role == Role::List);
            let area = uncovered(now.live, lists.max_by_key(|row| row.bounds.area()));
            let (from, to) = match towards {
                Direction::Down => (area.at(50, 80), area.at(50, 20)),
                Direction::Up => (area.at(50, 20), area.at(50, 80)),
                Direction::Right => (area.at(80, 50), area.at(20, 50)),
                Direction::Left => (area.at(20, 50), area.at(80, 50)),
            };
            let (from, to) = now.stroke(Spot::Pixel(from), Spot::Pixel(to))?;
            self.enter_and_send(Input::Stroke { from, to, duration: SCROLL }).await?;
        }
        Ok(())
    }

    async fn expect(&mut self, selector: &Selector) -> Result<(), Failure> {
        let started = Instant::now();
        while selector.all(self.compare(false)?.live).is_empty() {
            if started.elapsed() > EXPECT_PATIENCE || self.started.elapsed() > MAX_RUN {
                return Err(selector.missing("It did not come in time"));
            }
            tokio::time::sleep(EXPECT_INTERVAL).await;
            self.turn.screen.tasks.use_screen(self.turn.caller, true)?;
            self.look_again(Settle::No).await;
        }
        Ok(())
    }

    /// The screen to aim at, if the agent may act on it at all.
    fn compare(&self, leaves: bool) -> Result<Comparison<'_>, Failure> {
        let live = self.live()?;
        if let Some(refusal) = off_limits(&live.capture).filter(|_| live.capture.locked || !leaves)
        {
            return Err(refusal);
        }
        self.check_owner()?;
        let (seen, elapsed) =
            self.seen.map_or((live, Duration::ZERO), |seen| (&seen.view, seen.captured.elapsed()));
        let comparison = Comparison { seen, live, elapsed };
        comparison.same_window().map(|()| comparison)
    }

    fn live(&self) -> Result<&View, Failure> {
        self.live.as_ref().ok_or_else(|| {
            Failure::new(
                ACTION_FAILED,
                "The screen could not be read after the last input. Observe it.",
            )
        })
    }

    fn check_owner(&self) -> Result<(), Failure> {
        let Turn { screen, caller, .. } = *self.turn;
        screen.tasks.use_screen(caller, true)?;
        if screen.tasks.was_interrupted(caller, self.heard) {
            return Err(stale("The owner has stepped in, as control_events tells"));
        }
        Ok(())
    }

    async fn enter_and_send(&mut self, input: Input) -> Result<(), Failure> {
        self.enter(act_of(self.live()?, &input)).await?;
        self.send(input).await
    }

    /// Takes an act through the gate and into the journal. Only then may its input be sent.
    async fn enter(&mut self, act: Act) -> Result<(), Failure> {
        self.finish_act(None);
        let (permit, summary) = (self.turn.permit, act.summary());
        if self.summaries.last() != Some(&summary) {
            self.summaries.push(summary.clone());
            permit.record().set_summary(Text::join(self.summaries.clone(), &say!("; ", "；")));
        }
        self.open_act = Some(permit.extend(&Intent::new(summary, [Operation::Act(act)])).await?);
        Ok(())
    }

    fn finish_act(&mut self, failure: Option<&Failure>) {
        if let Some(position) = self.open_act.take() {
            self.turn
                .permit
                .record()
                .finish_operation(position, failure.map(|failure| &failure.code));
        }
    }

    async fn send(&mut self, input: Input) -> Result<(), Failure> {
        if self.inputs > 0 && self.started.elapsed() > MAX_RUN {
            let detail = "The call ran out of time. Go on from this observation.";
            return Err(Failure::new(TIMEOUT, detail));
        }
        let performed = {
            let _no_prompt = self.turn.permit.keep_prompts_away().await?;
            // Reading the screen can take seconds, in which the owner may have stepped in.
            self.check_owner()?;
            self.turn.driver.perform(&input).await
        };
        self.inputs += 1;
        self.look_again(Settle::AfterInput).await;
        performed
    }

    async fn look_again(&mut self, settle: Settle) {
        self.seen = None;
        self.live = self.turn.look(settle, self.live.as_ref()).await.ok();
    }
}

/// What an input will hit on this screen.
fn act_of(view: &View, input: &Input) -> Act {
    let on = |row: Option<&Row>, gesture| {
        let app = row.map_or(&view.window.package, |row| &view.capture.windows[row.window].package);
        let control = row.map(|row| Control {
            role: row.role.name().into(),
            label: shortened(&row.label, 500),
            id: shortened(&row.id, 200),
            item: shortened(&row.context, 500),
        });
        Act { control, ..Act::new(app, gesture) }
    };
    match input {
        Input::Stroke { from, to, duration } => {
            let gesture = if from != to {
                Gesture::Swipe
            } else if *duration >= LONG_PRESS {
                Gesture::LongPress
            } else {
                Gesture::Tap
            };
            on(view.row_at(*from), gesture)
        }
        Input::Gesture(strokes) => {
            on(strokes.first().and_then(|stroke| view.row_at(stroke.from)), Gesture::Swipe)
        }
        Input::Key(key) => Act { text: Some(key.name()), ..on(view.field(), Gesture::Key) },
        Input::Text { text, .. } => {
            Act { text: Some(text.clone()), ..on(view.field(), Gesture::Type) }
        }
        Input::Launch(package) => Act::new(package, Gesture::Launch),
        Input::Open(link) => {
            // The rest of a link may hold a secret.
            let site =
                Url::parse(link).ok().map(|url| url.host_str().unwrap_or(url.scheme()).into());
            Act { text: site, ..on(None, Gesture::OpenLink) }
        }
    }
}

fn tap(point: Point, long: bool) -> Input {
    Input::Stroke { from: point, to: point, duration: if long { LONG_PRESS } else { TAP } }
}

/// A field's whole text, of which its row may hold only the start.
fn content(view: &View, field: &Row) -> String {
    view.nodes(field).next().map(|node| node.content().to_owned()).unwrap_or_default()
}

/// The part of a row, or of the screen, that lies above the keyboard.
fn uncovered(view: &View, row: Option<&Row>) -> Rect {
    let keyboard = view.capture.windows.iter().find(|it| it.kind == WindowKind::InputMethod);
    let free = Rect::from([0, 0, view.width, keyboard.map_or(view.height, |it| it.bounds.top)]);
    row.map_or(free, |row| row.bounds.intersection(free))
}

fn moved(Point { x, y }: Point, direction: Direction, distance: i32) -> Point {
    match direction {
        Direction::Up => Point { x, y: y - distance },
        Direction::Down => Point { x, y: y + distance },
        Direction::Left => Point { x: x - distance, y },
        Direction::Right => Point { x: x + distance, y },
    }
}
