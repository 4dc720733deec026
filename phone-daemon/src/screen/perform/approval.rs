//! Inputs and apps that the owner is asked about, part-way through a call.
//!
//! The screen is released while the prompt is up. After a yes, the prompt has to leave the screen
//! and the whole window has to read as it did when the owner was asked. Only then is the input sent.
//!
//! A call that would outlast its client's timeout fails with `APPROVAL_PENDING` and is kept as
//! [`Suspended`]. Its repeat starts at the question, so that no earlier step runs twice.

use std::time::{Duration, Instant};

use huahua_protocol::failure::APPROVAL_PENDING;
use huahua_protocol::{Failure, Text, say};

use super::Run;
use super::planned::Planned;
use crate::gate::policy::Action;
use crate::gate::{Feature, Intent, Operation};
use crate::screen::action::{Spot, Target};
use crate::screen::target::{Comparison, stale};
use crate::screen::turn::Turn;
use crate::screen::view::View;
use crate::text::{shortened, visible};

/// The gate waits up to 45 s for an answer, and clients give up near 60 s.
const LATEST_QUESTION: Duration = Duration::from_secs(10);
const MAX_DETAIL_LINE_CHARS: usize = 1_000;

pub(super) struct OpenQuestion {
    intent: Intent,
    subject: Subject,
    /// The screen when the question came up.
    view: View,
    asked: Instant,
}

/// What a yes allows.
enum Subject {
    /// Seeing and using an app.
    App,
    /// A paste that loses what is on the clipboard.
    Clipboard,
    /// This input, which ends its action.
    Input(Box<Planned>),
}

/// A call that waits for the owner's answer.
pub(in crate::screen) struct Suspended {
    /// Equal for a repeat of the call.
    call: String,
    task: Option<i64>,
    /// The index of the action that asks.
    step: usize,
    question: OpenQuestion,
}

impl<'a, 'b> Run<'a, 'b> {
    /// Keeps the question after action `step` has failed with `APPROVAL_PENDING`.
    pub(in crate::screen) fn suspend(&mut self, call: String, step: usize) {
        let task = self.turn.screen.tasks.current(self.turn.caller);
        if let Some(question) = self.unanswered.take() {
            self.turn.reader.suspended = Some(Suspended { call, task, step, question });
        }
    }

    /// Goes on with a suspended call, if this is its repeat. Returns the index of the action that
    /// comes next, or of the one that failed.
    pub(in crate::screen) async fn resume(
        turn: &'a mut Turn<'b>,
        call: &str,
    ) -> Option<(Self, usize, Result<(), Failure>)> {
        let tasks = &turn.screen.tasks;
        let (task, known) = (tasks.current(turn.caller), tasks.known_interventions(turn.caller));
        let Suspended { call, step, question, .. } =
            turn.reader.suspended.take_if(|kept| kept.call == call && kept.task == task)?;
        let mut run = Self::new(turn, None, question.view.clone(), known);
        let ends_its_action = matches!(question.subject, Subject::Input(_));
        let outcome = run.ask(question).await;
        run.finish_act(outcome.as_ref().err());
        run.suspend(call, step);
        Some((run, step + usize::from(ends_its_action && outcome.is_ok()), outcome))
    }

    /// Sends the input that ends an action. One that has a risk may ask the owner first.
    pub(super) async fn send_last(&mut self, planned: Planned) -> Result<(), Failure> {
        let Some(risk) = planned.act.risk else { return self.send_part(planned).await };
        // What went before, such as the typing before an Enter, is done whatever the answer is.
        self.finish_act(None);
        self.check_time()?;
        self.check_window_is_as_seen()?;
        let summary = planned.act.summary_in(&self.turn.app_name(&planned.act.app));
        let line = |text: &String| Text::verbatim(visible(&shortened(text, MAX_DETAIL_LINE_CHARS)));
        let detail =
            Text::lines([risk.warning()].into_iter().chain(planned.prompt_lines.iter().map(line)));
        let intent =
            Intent::new(summary, [Operation::Act(planned.act.clone())]).with_detail(detail);
        self.raise(intent, Subject::Input(planned.into())).await
    }

    pub(super) fn check_window_is_as_seen(&self) -> Result<(), Failure> {
        if self.changed_window.as_ref() == Some(&self.live()?.window) {
            return Err(stale(
                "This action has a risk, and the window has changed since you saw it",
            ));
        }
        Ok(())
    }

    /// Asks for the app, if it is one that asks.
    pub(in crate::screen) async fn ask_for_app(&mut self, package: &str) -> Result<(), Failure> {
        match self.turn.question_about(package) {
            Some(intent) if !self.live()?.capture.locked => self.raise(intent, Subject::App).await,
            _ => Ok(()),
        }
    }

    /// Takes a paste through the gate, once in a call.
    pub(super) async fn ask_to_discard_clip(&mut self) -> Result<(), Failure> {
        let operation = Feature::SetClipboard.into();
        if self.turn.permit.holds(&operation) {
            return Ok(());
        }
        let app = visible(&self.turn.app_name(&self.live()?.window.package));
        let summary = say!(
            "Paste text into {app}, which empties your clipboard",
            "把文字粘贴到 {app}，这会清空你的剪贴板"
        );
        let detail = say!(
            "This text can only be typed by pasting it, and Android does not let HuAHua save what you had copied.",
            "这段文字只能通过粘贴输入，而 Android 不允许 HuAHua 保存你之前复制的内容。"
        );
        self.raise(Intent::new(summary, [operation]).with_detail(detail), Subject::Clipboard).await
    }

    async fn raise(&mut self, intent: Intent, subject: Subject) -> Result<(), Failure> {
        let is_asking = |operation| self.turn.permit.action_for(operation) == Action::Ask;
        let is_late = self.inputs > 0
            && self.started.elapsed() > LATEST_QUESTION
            && intent.operations.iter().any(is_asking);
        let question =
            OpenQuestion { intent, subject, view: self.live()?.clone(), asked: Instant::now() };
        if is_late {
            self.unanswered = Some(question);
            return Err(pending());
        }
        self.ask(question).await
    }

    async fn ask(&mut self, question: OpenQuestion) -> Result<(), Failure> {
        match &question.subject {
            Subject::Input(planned) => self.begin_act(&planned.act),
            _ if self.summaries.is_empty() => {
                self.turn.permit.record().set_summary(question.intent.summary.clone());
            }
            _ => {}
        }
        // A yes that no call has collected counts only for the very screen that it was given for.
        let is_input = matches!(question.subject, Subject::Input(_));
        let rows = question.view.rows.iter().filter(|_| is_input);
        let screen: Vec<_> = rows.map(|row| question.view.describe(row)).collect();
        let answer = self.turn.ask(&question.intent, &screen.join("\n")).await;
        if answer.as_ref().is_err_and(|failure| failure.code == APPROVAL_PENDING) {
            self.unanswered = Some(question);
            return Err(pending());
        }
        self.live = self.turn.look_after_prompt(&question.view).await.ok();
        let position = answer?;
        let planned = match &question.subject {
            Subject::App => return Ok(()),
            Subject::Clipboard => return self.compare_with(&question).map(drop),
            Subject::Input(planned) => planned,
        };
        (self.open_act, self.seen) = (Some(position), None);
        let now = self.compare_with(&question)?;
        for point in planned.touches() {
            now.point(&Target::Spot(Spot::Pixel(point)))?;
        }
        self.note_hit(planned);
        self.send(&planned.input).await
    }

    /// Fails unless the window reads as it did when the owner was asked.
    fn compare_with<'c>(&'c self, question: &'c OpenQuestion) -> Result<Comparison<'c>, Failure> {
        let live = self.compare()?.live;
        let now = Comparison { seen: &question.view, live, elapsed: question.asked.elapsed() };
        if now.same_window().is_err() || !now.is_same_throughout() {
            return Err(stale("The window changed while the owner was being asked"));
        }
        Ok(now)
    }
}

fn pending() -> Failure {
    let detail = say!(
        "This step waits for the owner's answer, and has not run. Repeat the same call, with the \
         same arguments, to keep waiting. What it has done so far is not done again.",
        "这一步正在等待你的回答，尚未执行。"
    );
    Failure::new(APPROVAL_PENDING, detail)
}
