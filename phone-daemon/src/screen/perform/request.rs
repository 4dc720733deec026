//! One call's actions, from the check of its observation id to its receipt.

use huahua_protocol::Failure;
use huahua_protocol::failure::APPROVAL_PENDING;
use huahua_protocol::observation::Outcome;
use serde_json::Value;

use super::{Run, changed_window};
use crate::screen::action::{Action, Basis, Request};
use crate::screen::driver::Settle;
use crate::screen::report::{Report, Rows};
use crate::screen::target::stale;
use crate::screen::turn::{Turn, off_limits};
use crate::screen::view::View;
use crate::tasks::KnownInterventions;

const NO_VISIBLE_CHANGE: &str = "Nothing on the screen changed. If it should have, Android may keep \
    this control from automation: hand the step to the user.";

/// What came of a call's actions.
struct CallResult {
    steps_done: usize,
    failure: Option<Failure>,
    live: Option<View>,
    inputs: usize,
    notes: Vec<(&'static str, Value)>,
    listed: Option<String>,
}

pub(in crate::screen) async fn attempt(
    turn: &mut Turn<'_>,
    request: &Request,
    known: KnownInterventions,
) -> Result<Report, Failure> {
    let call = format!("{request:?}");
    if let Some((run, step, outcome)) = Run::resume(turn, &call).await {
        let result = run.perform_from(step, outcome, request, call).await;
        return Ok(receipt(turn, request, result));
    }
    let leaves = request.actions.first().is_some_and(Action::leaves_the_app);
    let live = if leaves { turn.look(Settle::No, None).await? } else { turn.look_asking().await? };
    let unused = turn.reader.latest.clone().filter(|_| !turn.reader.is_id_used);
    let seen = match (&request.basis, &unused) {
        (Basis::Live, _) => None,
        // An agent that was refused the app in front has no observation of it.
        _ if leaves && off_limits(&live.capture).is_some() => None,
        (Basis::Latest, Some(latest)) => Some(&**latest),
        (Basis::Id(Some(id)), Some(latest)) if *id == latest.id => Some(&**latest),
        (basis, _) => {
            // An id that is still good stays, so that a stray call does not spoil the next one.
            let still_good = unused.filter(|latest| {
                latest.view.rows == live.rows && latest.view.window == live.window
            });
            let refusal = stale(match basis {
                Basis::Id(_) => "The observation_id is missing, spent or not your latest",
                _ => "Coordinates and refs need an observation first",
            });
            let shown = still_good.unwrap_or_else(|| turn.publish(live));
            return Ok(Report::from(refusal).showing(shown));
        }
    };
    turn.reader.is_id_used = true;
    // Only an id proves that the caller has the rows on which a diff would build.
    turn.reader.has_rows &= matches!(request.basis, Basis::Id(_));
    let is_one_tap = matches!(request.actions[..], [Action::Tap { .. } | Action::Open(_)]);
    let before = is_one_tap.then(|| (live.window.clone(), live.rows.clone()));
    // A selector finds its row on the live screen, but the agent chose it on the one that it saw.
    let changed =
        unused.as_ref().filter(|_| seen.is_none()).and_then(|latest| changed_window(latest, &live));
    let mut run = Run::new(turn, seen, live, known);
    run.changed_window = run.changed_window.or(changed);
    let mut result = run.perform_from(0, Ok(()), request, call).await;
    if let (Some((window, rows)), Some(after), None) = (before, &result.live, &result.failure)
        && (&window, &rows) == (&after.window, &after.rows)
        && !rows.is_empty()
        && !turn.has_toasts()
    {
        result.notes.push(("no_visible_change", NO_VISIBLE_CHANGE.into()));
    }
    Ok(receipt(turn, request, result))
}

impl Run<'_, '_> {
    /// Performs the actions from this index on, unless `outcome` is a failure already.
    async fn perform_from(
        mut self,
        mut step: usize,
        mut outcome: Result<(), Failure>,
        request: &Request,
        call: String,
    ) -> CallResult {
        while let (Ok(()), Some(action)) = (&outcome, request.actions.get(step)) {
            outcome = self.perform(action).await;
            step += usize::from(outcome.is_ok());
        }
        self.suspend(call, step);
        let Self { live, inputs, hits, mut notes, listed, .. } = self;
        if inputs > 0 && !hits.is_empty() && listed.is_none() {
            notes.insert(0, ("hit", hits.join("; ").into()));
        }
        CallResult { steps_done: step, failure: outcome.err(), live, inputs, notes, listed }
    }
}

fn receipt(turn: &mut Turn<'_>, request: &Request, result: CallResult) -> Report {
    let CallResult { steps_done, failure, live, inputs, notes, listed } = result;
    let has_steps = request.actions.len() > 1;
    let mut report = match (failure, live) {
        (None, Some(view)) if listed.is_some() => {
            let report = turn.show(view, Outcome::Succeeded);
            turn.reader.has_rows = false;
            Report { rows: Rows::Other(listed), ..report }
        }
        (None, Some(view)) => turn.show_changes(view),
        (None, None) => Report::new(Outcome::Succeeded),
        (Some(mut failure), live) => {
            // The repeat of a pending call has the same id, so no new one is given out.
            let live = live.filter(|_| failure.code != APPROVAL_PENDING);
            if has_steps {
                failure.detail = format!("Stopped at step {}: {}", steps_done + 1, failure.detail);
            }
            if inputs > 0 {
                failure.detail += " The inputs that this call had sent by then stand.";
            }
            Report { observation: live.map(|view| turn.publish(view)), ..failure.into() }
        }
    };
    report.notes.extend(notes);
    if has_steps { report.noting("steps_done", steps_done) } else { report }
}
