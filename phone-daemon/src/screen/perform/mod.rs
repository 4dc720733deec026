//! Carries out actions. Each input is checked against the screen as it was read just before, taken
//! through the gate and entered in the journal, and only then sent.

pub(crate) mod action;
mod approval;
mod gesture;
mod list;
mod planned;
mod request;
mod screenful;
mod scrolling;
mod typing;

use std::time::{Duration, Instant};

use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::observation::ACTION_FAILED;
use huahua_protocol::{Failure, Text, say};
use serde_json::Value;

use super::apps;
use super::driver::{Input, Key, Settle};
use super::observation::Observation;
use super::selector::Selector;
use super::target::{Comparison, PASSWORD, WITHHELD, handoff, not_possible, stale};
use super::turn::{Turn, off_limits};
use super::view::{View, WindowId};
use crate::gate::{Act, Intent, Operation, is_package};
use crate::tasks::KnownInterventions;
use action::Action;
use approval::OpenQuestion;
pub(super) use approval::Suspended;
pub(super) use list::ListReading;
use planned::Planned;
pub(super) use request::attempt;

const EXPECT_TIMEOUT: Duration = Duration::from_secs(5);
const EXPECT_INTERVAL: Duration = Duration::from_millis(250);
/// No input starts later than this into a call, because clients give up near 60 s.
const MAX_RUN: Duration = Duration::from_secs(45);

/// The actions of one call, as they are carried out.
pub(super) struct Run<'a, 'b> {
    pub(super) turn: &'a mut Turn<'b>,
    /// The screen as last read; `None` if it could not be read after an input.
    pub(super) live: Option<View>,
    /// What the agent saw, until the first input changes the screen.
    seen: Option<&'a Observation>,
    /// The window that had changed since the agent saw it. Nothing risky is done in it.
    changed_window: Option<WindowId>,
    known: KnownInterventions,
    pub(super) inputs: usize,
    started: Instant,
    /// A line for each act so far.
    summaries: Vec<Text>,
    /// The position in the journal of the act that is under way.
    open_act: Option<u32>,
    /// The question that the owner has yet to answer, when an action has failed for that reason.
    unanswered: Option<OpenQuestion>,
    /// The names of the controls that got an input.
    hits: Vec<String>,
    /// More fields for the receipt.
    pub(super) notes: Vec<(&'static str, Value)>,
    /// What `device_read_list` has read, in place of the receipt's rows.
    pub(super) listed: Option<String>,
}

impl<'a, 'b> Run<'a, 'b> {
    pub(super) fn new(
        turn: &'a mut Turn<'b>,
        seen: Option<&'a Observation>,
        live: View,
        known: KnownInterventions,
    ) -> Self {
        Self {
            turn,
            changed_window: seen.and_then(|seen| changed_window(seen, &live)),
            live: Some(live),
            seen,
            known,
            inputs: 0,
            started: Instant::now(),
            summaries: Vec::new(),
            open_act: None,
            unanswered: None,
            hits: Vec::new(),
            notes: Vec::new(),
            listed: None,
        }
    }

    pub(super) async fn perform(&mut self, action: &Action) -> Result<(), Failure> {
        let outcome = self.carry_out(action).await;
        self.finish_act(outcome.as_ref().err());
        outcome
    }

    async fn key_press(&self, key: Key) -> Result<Planned, Failure> {
        let live = if key == Key::HOME { self.live()? } else { self.compare()?.live };
        if !key.is_harmless() {
            // The key would go to whatever has the focus, which may be a withheld card's button.
            if live.has_withheld_card() {
                return Err(handoff(WITHHELD));
            }
            let editor = match live.field() {
                None => self.turn.driver.editor(&live.window.package).await?,
                Some(_) => None,
            };
            if live.awaits_password() || editor.as_ref().is_some_and(|editor| editor.is_password) {
                return Err(handoff(PASSWORD));
            }
            return Ok(Planned::key(live, key, editor.is_some()));
        }
        Ok(Planned::key(live, key, false))
    }

    async fn launch(&mut self, name: &str) -> Result<Planned, Failure> {
        let package = match name.trim() {
            name if is_package(name) => name.to_owned(),
            label => apps::by_label(&self.turn.driver.apps().await?, label)?,
        };
        self.turn.learn_apps([package.as_str()]).await;
        if self.turn.protected()?.covers(&package) || self.turn.is_denied(&package) {
            return Err(handoff(WITHHELD));
        }
        self.ask_for_app(&package).await?;
        Ok(Planned::launch(self.compare_to_leave()?.live, package))
    }

    async fn expect(&mut self, selector: &Selector) -> Result<(), Failure> {
        let started = Instant::now();
        while selector.all(self.compare()?.live).is_empty() {
            if started.elapsed() > EXPECT_TIMEOUT || self.started.elapsed() > MAX_RUN {
                return Err(selector.missing("It did not come in time"));
            }
            tokio::time::sleep(EXPECT_INTERVAL).await;
            self.turn.screen.tasks.use_screen(self.turn.caller, true)?;
            self.look_again(Settle::No).await;
            self.ask_for_app(&self.live()?.window.package.clone()).await?;
        }
        Ok(())
    }

    /// The screen to aim at, if the agent may act on it at all.
    fn compare(&self) -> Result<Comparison<'_>, Failure> {
        off_limits(&self.live()?.capture).map_or_else(|| self.compare_to_leave(), Err)
    }

    /// The same for Home and for opening another app, which work in a withheld app too.
    fn compare_to_leave(&self) -> Result<Comparison<'_>, Failure> {
        let live = self.live()?;
        if let Some(refusal) = off_limits(&live.capture).filter(|_| live.capture.locked) {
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
        let Turn { screen, caller, known_at_answer, .. } = *self.turn;
        screen.tasks.use_screen(caller, true)?;
        if screen.tasks.was_interrupted(caller, known_at_answer.unwrap_or(self.known)) {
            return Err(stale("The owner has stepped in, as control_events tells"));
        }
        Ok(())
    }

    /// Sends an input that more of its action follows. Only an action's last input can wait for
    /// the owner, since the repeat of a call goes on with the next action.
    async fn send_part(&mut self, planned: Planned) -> Result<(), Failure> {
        if planned.act.risk.is_some() {
            return Err(not_possible("The finger would come down on a control that has a risk"));
        }
        self.enter(&planned).await?;
        self.send(&planned.input).await
    }

    /// Takes an act without a risk through the gate and into the journal.
    async fn enter(&mut self, planned: &Planned) -> Result<(), Failure> {
        self.check_time()?;
        self.begin_act(&planned.act);
        let intent = Intent::new(planned.act.summary(), [Operation::Act(planned.act.clone())]);
        self.open_act = Some(self.turn.permit.extend(&intent).await?);
        self.note_hit(planned);
        Ok(())
    }

    fn begin_act(&mut self, act: &Act) {
        self.finish_act(None);
        let summary = act.summary();
        if self.summaries.last() != Some(&summary) {
            self.summaries.push(summary);
            let summaries = Text::join(self.summaries.clone(), &say!("; ", "；"));
            self.turn.permit.record().set_summary(summaries);
        }
    }

    fn finish_act(&mut self, failure: Option<&Failure>) {
        if let Some(position) = self.open_act.take() {
            let refusal = failure.map(|failure| &failure.code);
            self.turn.permit.record().finish_operation(position, refusal);
        }
    }

    fn note_hit(&mut self, planned: &Planned) {
        self.hits.extend(planned.hit.clone().filter(|hit| self.hits.last() != Some(hit)));
        if !planned.only_edits {
            self.changed_window = None;
        }
    }

    fn check_time(&self) -> Result<(), Failure> {
        if self.inputs > 0 && self.started.elapsed() > MAX_RUN {
            let detail = "The call ran out of time. Go on from this observation.";
            return Err(Failure::new(TIMEOUT, detail));
        }
        Ok(())
    }

    /// Sends an input whose act has passed the gate, and reads the screen again.
    async fn send(&mut self, input: &Input) -> Result<(), Failure> {
        let performed = {
            let _no_prompt = self.turn.permit.keep_prompts_away().await?;
            // Reading the screen can take seconds, in which the owner may have stepped in.
            self.check_owner()?;
            self.turn.reader.suspended = None;
            self.turn.driver.perform(input).await
        };
        self.inputs += 1;
        self.look_again(Settle::AfterInput).await;
        performed
    }

    pub(super) async fn look_again(&mut self, settle: Settle) {
        self.seen = None;
        self.live = self.turn.look(settle, self.live.as_ref()).await.ok();
    }
}

fn changed_window(seen: &Observation, live: &View) -> Option<WindowId> {
    let comparison = Comparison { seen: &seen.view, live, elapsed: seen.captured.elapsed() };
    let has_changed = seen.view.window == live.window
        && !seen.view.rows.is_empty()
        && !comparison.is_same_throughout();
    has_changed.then(|| live.window.clone())
}
