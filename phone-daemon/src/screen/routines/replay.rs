//! Runs a routine's steps, and keeps its place when a call ends before they do.

use std::time::Instant;

use huahua_protocol::failure::{APPROVAL_PENDING, TIMEOUT};
use huahua_protocol::observation::{OUTCOME_UNKNOWN, PAUSED_BY_OWNER};
use huahua_protocol::{Failure, say};

use super::Invocation;
use super::finder::{Finder, Found};
use super::pattern::fingerprint;
use super::receipt::{ReplayResult, receipt};
use super::step::Verb;
use super::step_action::action_for;
use crate::access::Caller;
use crate::gate::{Operation, Permit};
use crate::screen::Screen;
use crate::screen::driver::{Key, Settle};
use crate::screen::perform::Run;
use crate::screen::report::Report;
use crate::screen::turn::Turn;

/// How far a run has got, so that the repeat of a call that did not finish does not start over.
pub(in crate::screen) struct Progress {
    /// The task and the invocation, which are equal for a repeat of the call.
    call: String,
    /// The index of the step to do next.
    next: usize,
    /// That step's input was on its way when the call was cut off.
    in_flight: bool,
    /// The screen that the latest input is to change.
    outgoing: Option<String>,
}

impl Screen {
    /// `reply_bytes` is the room for a list that the routine reads.
    pub(crate) async fn run_routine(
        &self,
        caller: &Caller,
        permit: &Permit,
        invocation: &Invocation,
        reply_bytes: usize,
    ) -> Report {
        let started = Instant::now();
        let ran = async {
            permit.require(Operation::Screen { touches: true })?;
            self.tasks.wait_for_no_touch().await?;
            let mut turn = self.turn(caller, permit).await?;
            self.tasks.use_screen(caller, true)?;
            attempt(&mut turn, invocation, started, reply_bytes).await
        };
        self.finish_report(caller, ran.await)
    }
}

async fn attempt(
    turn: &mut Turn<'_>,
    invocation: &Invocation,
    started: Instant,
    reply_bytes: usize,
) -> Result<Report, Failure> {
    let (tasks, caller) = (&turn.screen.tasks, turn.caller);
    // A routine goes by the live screen, so an earlier touch of the owner's is no reason to refuse.
    tasks.forget_touches(caller);
    let (call, known) =
        (format!("{:?} {invocation:?}", tasks.current(caller)), tasks.known_interventions(caller));
    let kept = turn.reader.routine.take().filter(|progress| progress.call == call);
    let (next, in_flight, outgoing) = kept.map_or((invocation.start, false, None), |progress| {
        (progress.next, progress.in_flight, progress.outgoing)
    });
    turn.reader.routine = Some(Progress { call: call.clone(), next, in_flight: true, outgoing });
    turn.reader.is_id_used = true;
    let replay = Replay { invocation, call: &call, started, reply_bytes };
    if let Some((run, step, outcome)) = Run::resume(turn, &call).await {
        let result = replay.run_from(run, step, step > next, outcome).await;
        return Ok(receipt(turn, invocation, result));
    }
    let live = turn.look(Settle::No, None).await.inspect_err(|_| {
        turn.reader.routine.iter_mut().for_each(|progress| progress.in_flight = in_flight);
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
    let result = replay.run_from(Run::new(turn, None, live, known), next, false, outcome).await;
    Ok(receipt(turn, invocation, result))
}

struct Replay<'a> {
    invocation: &'a Invocation,
    call: &'a str,
    started: Instant,
    reply_bytes: usize,
}

impl Replay<'_> {
    /// Does the steps from `next` on, unless `outcome` is a failure already.
    async fn run_from(
        &self,
        mut run: Run<'_, '_>,
        mut next: usize,
        follows_an_input: bool,
        mut outcome: Result<(), Failure>,
    ) -> ReplayResult {
        let kept = run.turn.reader.routine.as_ref().filter(|_| follows_an_input);
        let outgoing = kept.and_then(|progress| progress.outgoing.clone());
        let mut finder = Finder::new(&mut run, self.started);
        finder.outgoing = outgoing;
        while outcome.is_ok() && next < self.invocation.steps.len() {
            self.save_progress(&mut finder, next, false);
            outcome = self.step(&mut finder, next).await;
            next += usize::from(outcome.is_ok());
        }
        self.save_progress(&mut finder, next, false);
        run.suspend(self.call.to_owned(), next);
        let failure = outcome.err();
        let can_be_repeated = |failure: &Failure| {
            [APPROVAL_PENDING, TIMEOUT, PAUSED_BY_OWNER].contains(&failure.code)
        };
        run.turn.reader.routine.take_if(|_| !failure.as_ref().is_some_and(can_be_repeated));
        let summary = self.invocation.intent().summary;
        let (from, count) = (self.invocation.start + 1, self.invocation.steps.len());
        run.turn.permit.record().set_summary(say!(
            "{what}: from step {from}, {next} of {count} done",
            "{what}：从第 {from} 步开始，已完成 {next}/{count} 步",
            what = summary
        ));
        let Run { live, notes, listed, .. } = run;
        ReplayResult { next, failure, live, notes, listed }
    }

    fn save_progress(&self, finder: &mut Finder, next: usize, in_flight: bool) {
        let (call, outgoing) = (self.call.to_owned(), finder.outgoing.clone());
        finder.run.turn.reader.routine = Some(Progress { call, next, in_flight, outgoing });
    }

    async fn step(&self, finder: &mut Finder<'_, '_, '_>, index: usize) -> Result<(), Failure> {
        let (step, later) = (&self.invocation.steps[index], &self.invocation.steps[index + 1..]);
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
        let Some(action) = action_for(view, step, row.as_ref(), self.reply_bytes)? else {
            return Ok(());
        };
        // The tab that is open already takes its tap without a change.
        let changes = step.changes && !row.is_some_and(|row| row.selected);
        finder.outgoing = changes.then(|| fingerprint(view));
        self.save_progress(finder, index, true);
        finder.run.perform(&action).await?;
        if step.on.is_some() {
            finder.confirm_toggle(step).await?;
        }
        Ok(())
    }
}
