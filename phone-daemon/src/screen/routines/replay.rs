//! Runs a routine's steps, and keeps its place when a call ends before they do.

use std::time::{Duration, Instant};

use huahua_protocol::failure::{APPROVAL_PENDING, DENIED_BY_OWNER, DENIED_BY_POLICY, TIMEOUT};
use huahua_protocol::observation::{
    ACTION_FAILED, OUTCOME_UNKNOWN, Outcome, PAUSED_BY_OWNER, STOPPED_BY_OWNER,
};
use huahua_protocol::tools::ui::Direction;
use huahua_protocol::{Failure, Language, say};
use serde_json::{Value, json};

use super::finder::{Finder, Found};
use super::pattern::fingerprint;
use super::routine::{Mode, Routine, Step, Verb};
use crate::access::Caller;
use crate::gate::{Intent, Operation, Permit};
use crate::screen::action::{Action, ListPage, Motion, Target, Typing};
use crate::screen::driver::{Key, Settle};
use crate::screen::perform::Run;
use crate::screen::report::{Report, Rows};
use crate::screen::turn::Turn;
use crate::screen::view::{Row, View};
use crate::screen::{Screen, risk};

const SWIPE: Duration = Duration::from_millis(400);

/// A routine with its arguments filled in.
#[derive(Debug)]
pub(crate) struct Errand {
    name: String,
    steps: Vec<Step>,
    /// The index of the step to start from.
    start: usize,
}

/// How far a run has got, so that the repeat of a call that did not finish does not start over.
pub(in crate::screen) struct Progress {
    /// The task and the errand.
    call: String,
    /// The index of the step to do next.
    next: usize,
    /// That step's input was on its way when the call was cut off.
    in_flight: bool,
    /// The screen that the latest input is to change.
    outgoing: Option<String>,
}

impl Errand {
    /// `from_step` counts from 1.
    pub(crate) fn new(
        routine: &Routine,
        arguments: &[(String, String)],
        from_step: Option<i32>,
    ) -> Result<Self, Failure> {
        let (steps, name) = (routine.steps_with(arguments)?, routine.name.clone());
        let count = steps.len();
        let number = usize::try_from(from_step.unwrap_or(1)).unwrap_or(0);
        let start = number.checked_sub(1).filter(|start| *start < count);
        let start = start.ok_or_else(|| {
            Failure::invalid(say!(
                "{name} has the steps 1 to {count}. Nothing was touched.",
                "{name} 只有第 1 到 {count} 步。没有进行任何操作。"
            ))
        })?;
        Ok(Self { name, steps, start })
    }

    /// What each step really hits is known only on the live screen, and passes the gate then.
    pub(crate) fn intent(&self) -> Intent {
        let name = &self.name;
        let summary = say!("Run the routine {name}", "运行例程 {name}");
        Intent::new(summary, [Operation::Screen { touches: true }])
    }

    /// How a run ended, for the console.
    pub(crate) fn result_for_owner(report: &Report, language: Language) -> Value {
        let mut result = json!({ "outcome": report.outcome });
        report.notes.iter().for_each(|(key, value)| result[key] = value.clone());
        if let Some(failure) = &report.failure {
            result["code"] = json!(failure.code);
            result["detail"] = json!(failure.text().get(language));
        }
        if let Rows::Other(Some(list)) = &report.rows {
            result["list"] = json!(list);
        }
        result
    }
}

impl Screen {
    /// `reply_bytes` is the room for a list that the routine reads.
    pub(crate) async fn run_routine(
        &self,
        caller: &Caller,
        permit: &Permit,
        errand: &Errand,
        reply_bytes: usize,
    ) -> Report {
        let started = Instant::now();
        let ran = async {
            permit.require(Operation::Screen { touches: true })?;
            self.tasks.wait_for_hands_off().await?;
            let mut turn = self.turn(caller, permit).await?;
            self.tasks.use_screen(caller, true)?;
            attempt(&mut turn, errand, started, reply_bytes).await
        };
        self.conclude(caller, ran.await)
    }
}

async fn attempt(
    turn: &mut Turn<'_>,
    errand: &Errand,
    started: Instant,
    reply_bytes: usize,
) -> Result<Report, Failure> {
    let (tasks, caller) = (&turn.screen.tasks, turn.caller);
    // A routine goes by the live screen, so an earlier touch of the owner's is no reason to refuse.
    tasks.forget_touches(caller);
    let (call, heard) = (format!("{:?} {errand:?}", tasks.current(caller)), tasks.heard_by(caller));
    let kept = turn.sight.routine.take().filter(|progress| progress.call == call);
    let (next, in_flight, outgoing) = kept.map_or((errand.start, false, None), |progress| {
        (progress.next, progress.in_flight, progress.outgoing)
    });
    turn.sight.routine = Some(Progress { call: call.clone(), next, in_flight: true, outgoing });
    turn.sight.spent = true;
    let play = Play { errand, call: &call, started, reply_bytes };
    if let Some((run, step, outcome)) = Run::resume(turn, &call).await {
        let ending = play.go_on(run, step, step > next, outcome).await;
        return Ok(receipt(turn, errand, ending));
    }
    let live = turn.look(Settle::No, None).await.inspect_err(|_| {
        turn.sight.routine.iter_mut().for_each(|progress| progress.in_flight = in_flight);
    })?;
    let outcome = if in_flight {
        let detail = say!(
            "The last call was cut off at this step, which may have run.",
            "上一次调用在这一步被中断，它可能已经执行。"
        );
        Err(Failure::new(OUTCOME_UNKNOWN, detail))
    } else {
        Ok(())
    };
    let ending = play.go_on(Run::new(turn, None, live, heard), next, false, outcome).await;
    Ok(receipt(turn, errand, ending))
}

struct Play<'a> {
    errand: &'a Errand,
    call: &'a str,
    started: Instant,
    reply_bytes: usize,
}

struct Ending {
    /// The index of the first step that is not done.
    next: usize,
    failure: Option<Failure>,
    live: Option<View>,
    notes: Vec<(&'static str, Value)>,
    listed: Option<String>,
}

impl Play<'_> {
    /// Does the steps from `next` on, unless `outcome` is a failure already.
    async fn go_on(
        &self,
        mut run: Run<'_, '_>,
        mut next: usize,
        follows_an_input: bool,
        mut outcome: Result<(), Failure>,
    ) -> Ending {
        let kept = run.turn.sight.routine.as_ref().filter(|_| follows_an_input);
        let outgoing = kept.and_then(|progress| progress.outgoing.clone());
        let mut finder = Finder::new(&mut run, self.started);
        finder.outgoing = outgoing;
        while outcome.is_ok() && next < self.errand.steps.len() {
            self.note(&mut finder, next, false);
            outcome = self.step(&mut finder, next).await;
            next += usize::from(outcome.is_ok());
        }
        self.note(&mut finder, next, false);
        run.suspend(self.call.to_owned(), next);
        let failure = outcome.err();
        let comes_again = |failure: &Failure| {
            [APPROVAL_PENDING, TIMEOUT, PAUSED_BY_OWNER].contains(&failure.code)
        };
        run.turn.sight.routine.take_if(|_| !failure.as_ref().is_some_and(comes_again));
        let summary = self.errand.intent().summary;
        let (from, count) = (self.errand.start + 1, self.errand.steps.len());
        run.turn.permit.record().set_summary(say!(
            "{what}: from step {from}, {next} of {count} done",
            "{what}：从第 {from} 步开始，已完成 {next}/{count} 步",
            what = summary
        ));
        let Run { live, notes, listed, .. } = run;
        Ending { next, failure, live, notes, listed }
    }

    fn note(&self, finder: &mut Finder, next: usize, in_flight: bool) {
        let (call, outgoing) = (self.call.to_owned(), finder.outgoing.clone());
        finder.run.turn.sight.routine = Some(Progress { call, next, in_flight, outgoing });
    }

    async fn step(&self, finder: &mut Finder<'_, '_, '_>, index: usize) -> Result<(), Failure> {
        let (step, later) = (&self.errand.steps[index], &self.errand.steps[index + 1..]);
        finder.check_time()?;
        let goes_home = step.action == Verb::Key && Key::named(&step.text)? == Key::HOME;
        let row = match step.action {
            Verb::Launch => return finder.launch(&step.app).await,
            Verb::OpenLink => None,
            _ if goes_home => None,
            _ => match finder.find(step, later).await? {
                Found::Row(row) => Some(*row),
                Found::Window => None,
                Found::Nothing => return Ok(()),
            },
        };
        let view = finder.view()?;
        let Some(action) = self.action(view, step, row.as_ref())? else { return Ok(()) };
        // The tab that is open already takes its tap without a change.
        let changes = step.changes && !row.is_some_and(|row| row.selected);
        finder.outgoing = changes.then(|| fingerprint(view));
        self.note(finder, index, true);
        finder.run.perform(&action).await?;
        if step.on.is_some() {
            finder.confirm_toggle(step).await?;
        }
        Ok(())
    }

    /// The input that a step needs, if it needs one.
    fn action(
        &self,
        view: &View,
        step: &Step,
        row: Option<&Row>,
    ) -> Result<Option<Action>, Failure> {
        let target = || Target::Ref(format!("e{}", row.map_or(0, |row| row.reference)));
        let gesture = |motion| Action::Gesture { target: target(), motion };
        let unfit =
            || Failure::invalid(say!("Its text is not what it needs.", "它的内容不符合要求。"));
        let direction = step.direction.map_or(Direction::Down, Into::into);
        let action = match (step.action, row) {
            (Verb::Launch | Verb::ScrollTo | Verb::Expect, _) => return Ok(None),
            (Verb::Tap, Some(row)) if step.on.is_some() && row.checked == step.on => {
                return Ok(None);
            }
            (Verb::Tap, _) => Action::Tap { target: target(), long: false },
            (Verb::LongPress, _) => Action::Tap { target: target(), long: true },
            (Verb::DoubleTap, _) => gesture(Motion::DoubleTap),
            (Verb::Swipe, _) => gesture(Motion::Swipe { direction, duration: SWIPE }),
            (Verb::SetValue, _) => gesture(Motion::SetValue(step.percent().ok_or_else(unfit)?)),
            (Verb::OpenLink, _) => Action::Open(step.link().ok_or_else(unfit)?),
            (Verb::Key, Some(row)) if !row.focused && step.role == "textbox" => {
                let detail = say!("Its field does not have the focus.", "它的输入框没有获得焦点。");
                return Err(Failure::new(ACTION_FAILED, detail));
            }
            (Verb::Key, _) => Action::Press(Key::named(&step.text)?),
            (Verb::Type, field) => {
                let clear = field.map_or(Ok(false), |field| must_clear(view, step, field))?;
                Action::Type(Typing {
                    text: step.text.clone(),
                    into: Some(target()),
                    clear,
                    submit: false,
                })
            }
            (Verb::ReadList, _) => {
                let page = ListPage { number: 1, reply_bytes: self.reply_bytes };
                Action::ReadList { list: None, towards: direction, page }
            }
        };
        Ok(Some(action))
    }
}

/// A field that was empty when the routine was saved may hold something now. A search is
/// replaced, but any other text may be the owner's draft.
fn must_clear(view: &View, step: &Step, field: &Row) -> Result<bool, Failure> {
    let is_empty = field.value.is_empty() || field.may_be_hint && field.value == step.label;
    match step.mode {
        Some(mode) => Ok(mode == Mode::Replace),
        None if is_empty => Ok(false),
        None if field.value == step.text || risk::is_search_field(view, field) => Ok(true),
        None => {
            let detail = say!("Its field holds text already.", "它的输入框里已经有文字了。");
            Err(Failure::new(ACTION_FAILED, detail))
        }
    }
}

fn receipt(turn: &mut Turn<'_>, errand: &Errand, ending: Ending) -> Report {
    let Ending { next, failure, live, notes, listed } = ending;
    let mut report = match (failure, live) {
        (None, Some(view)) if listed.is_some() => {
            let report = turn.show(view, Outcome::Succeeded);
            turn.sight.has_rows = false;
            Report { rows: Rows::Other(listed), ..report }
        }
        (None, Some(view)) => turn.show(view, Outcome::Succeeded),
        (None, None) => Report::new(Outcome::Succeeded),
        (Some(failure), live) => {
            let live = live.filter(|_| failure.code != APPROVAL_PENDING);
            let report = Report::from(stopped_at(errand, next, &failure));
            let report = Report { observation: live.map(|view| turn.publish(view)), ..report };
            report
                .noting("stopped_at_step", next + 1)
                .noting("to_go_on", remedy(errand, next, &failure))
        }
    };
    report.notes.extend(notes);
    report.noting("steps_done", next)
}

fn stopped_at(errand: &Errand, index: usize, failure: &Failure) -> Failure {
    let (number, count) = (index + 1, errand.steps.len());
    let step = errand.steps.get(index).map(Step::sentence).unwrap_or_default();
    let detail = say!(
        "Stopped at step {number} of {count}, {step}: {cause}",
        "停在了第 {number} 步（共 {count} 步）：{step}。{cause}",
        step = step,
        cause = failure.text()
    );
    Failure::new(failure.code.clone(), detail)
}

fn remedy(errand: &Errand, index: usize, failure: &Failure) -> String {
    let (number, after) = (index + 1, index + 2);
    match &failure.code {
        code if *code == APPROVAL_PENDING => "Repeat this call".into(),
        code if [DENIED_BY_OWNER, DENIED_BY_POLICY, STOPPED_BY_OWNER].contains(code) => {
            "Do not. Tell the user".into()
        }
        code if *code == TIMEOUT || number == errand.steps.len() => {
            format!("Pass from_step {number}")
        }
        _ => format!("Pass from_step {number}, or {after} once this step is done"),
    }
}
