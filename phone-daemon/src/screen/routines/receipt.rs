//! The reply to a routine's run: the screen and, if it stopped, where and how to go on.

use huahua_protocol::failure::{APPROVAL_PENDING, DENIED_BY_OWNER, DENIED_BY_POLICY, TIMEOUT};
use huahua_protocol::observation::{Outcome, STOPPED_BY_OWNER};
use huahua_protocol::{Failure, say};
use serde_json::Value;

use super::Invocation;
use super::step::Step;
use crate::screen::report::{Report, Rows};
use crate::screen::turn::Turn;
use crate::screen::view::View;

/// What came of one call.
pub(super) struct ReplayResult {
    /// The index of the first step that is not done.
    pub(super) next: usize,
    pub(super) failure: Option<Failure>,
    pub(super) live: Option<View>,
    pub(super) notes: Vec<(&'static str, Value)>,
    pub(super) listed: Option<String>,
}

pub(super) fn receipt(
    turn: &mut Turn<'_>,
    invocation: &Invocation,
    result: ReplayResult,
) -> Report {
    let ReplayResult { next, failure, live, notes, listed } = result;
    let mut report = match (failure, live) {
        (None, Some(view)) if listed.is_some() => {
            let report = turn.show(view, Outcome::Succeeded);
            turn.reader.has_rows = false;
            Report { rows: Rows::Other(listed), ..report }
        }
        (None, Some(view)) => turn.show(view, Outcome::Succeeded),
        (None, None) => Report::new(Outcome::Succeeded),
        (Some(failure), live) => {
            let live = live.filter(|_| failure.code != APPROVAL_PENDING);
            let report = Report::from(stopped_at(invocation, next, &failure));
            let report = Report { observation: live.map(|view| turn.publish(view)), ..report };
            report
                .noting("stopped_at_step", next + 1)
                .noting("to_go_on", remedy(invocation, next, &failure))
        }
    };
    report.notes.extend(notes);
    report.noting("steps_done", next)
}

fn stopped_at(invocation: &Invocation, index: usize, failure: &Failure) -> Failure {
    let (number, count) = (index + 1, invocation.steps.len());
    let step = invocation.steps.get(index).map(Step::sentence).unwrap_or_default();
    let detail = say!(
        "Stopped at step {number} of {count}, {step}: {cause}",
        "停在了第 {number} 步（共 {count} 步）：{step}。{cause}",
        step = step,
        cause = failure.text()
    );
    Failure::new(failure.code.clone(), detail)
}

fn remedy(invocation: &Invocation, index: usize, failure: &Failure) -> String {
    let (number, after) = (index + 1, index + 2);
    match &failure.code {
        code if *code == APPROVAL_PENDING => "Repeat this call".into(),
        code if [DENIED_BY_OWNER, DENIED_BY_POLICY, STOPPED_BY_OWNER].contains(code) => {
            "Do not. Tell the user".into()
        }
        code if *code == TIMEOUT || number == invocation.steps.len() => {
            format!("Pass from_step {number}")
        }
        _ => format!("Pass from_step {number}, or {after} once this step is done"),
    }
}
