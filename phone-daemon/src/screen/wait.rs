//! Waits for the screen to show something, or for the owner to finish a step.

use std::time::{Duration, Instant};

use huahua_protocol::Failure;
use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::observation::Outcome;

use super::Screen;
use super::driver::Settle;
use super::report::Report;
use super::selector::Selector;
use super::turn::off_limits;
use super::view::View;
use crate::access::Caller;
use crate::gate::Permit;

const HANDOFF_INTERVAL: Duration = Duration::from_millis(500);

/// A row that is to come, or to go.
pub(crate) struct Condition {
    pub(crate) selector: Selector,
    pub(crate) disappear: bool,
}

pub(crate) struct Wait {
    pub(crate) condition: Condition,
    pub(crate) timeout: Duration,
    pub(crate) interval: Duration,
}

impl Condition {
    /// A screen without rows proves nothing gone.
    fn holds(&self, view: &View) -> bool {
        self.selector.all(view).is_empty() == self.disappear && !view.rows.is_empty()
    }
}

impl Screen {
    /// Takes a turn for each look, so that others have the screen in between.
    pub(crate) async fn wait(&self, caller: &Caller, permit: &Permit, wait: Wait) -> Report {
        let (started, Wait { condition, timeout, interval }) = (Instant::now(), wait);
        let waited = async {
            loop {
                let mut turn = self.turn_to_look(caller, permit).await?;
                let view = turn.look_asking().await?;
                let is_toast = !condition.disappear && turn.has_toast_for(&condition.selector);
                if is_toast || condition.holds(&view) || off_limits(&view.capture).is_some() {
                    return Ok(turn.show(view, Outcome::Succeeded));
                }
                let Some(left) = timeout.checked_sub(started.elapsed()) else {
                    let state = if condition.disappear { "has not gone" } else { "has not come" };
                    let detail =
                        format!("A row with {} {state} in {timeout:?}.", condition.selector);
                    let failure = Failure::new(TIMEOUT, detail);
                    return Ok(Report::from(failure).showing(turn.publish(view)));
                };
                drop(turn);
                tokio::time::sleep(interval.min(left)).await;
            }
        };
        self.finish_report(caller, waited.await)
    }

    /// Waits while the owner does a step: until they say that it is `done`, or the screen shows it.
    ///
    /// Without a condition, the screen shows it when what only the owner can pass has gone from it.
    pub(crate) async fn wait_for_owner(
        &self,
        caller: &Caller,
        permit: &Permit,
        condition: Option<Condition>,
        timeout: Duration,
        done: impl Future<Output = Result<(), Failure>>,
    ) -> Report {
        let shown = async {
            let mut was_blocked = false;
            loop {
                let view = self.turn_to_look(caller, permit).await?.look(Settle::No, None).await?;
                let is_blocked =
                    off_limits(&view.capture).is_some() || view.rows.iter().any(|row| row.password);
                let has_passed = was_blocked && !is_blocked && !view.rows.is_empty();
                if condition.as_ref().map_or(has_passed, |condition| condition.holds(&view)) {
                    return Ok(());
                }
                was_blocked |= is_blocked;
                tokio::time::sleep(HANDOFF_INTERVAL).await;
            }
        };
        let waited = async {
            tokio::select! {
                // First, so that a prompt from an earlier call is joined, and goes with this one.
                biased;
                answer = done => answer,
                outcome = shown => outcome,
                () = tokio::time::sleep(timeout) => {
                    let detail = "The owner has not finished yet. Call again to keep waiting.";
                    Err(Failure::new(TIMEOUT, detail))
                }
            }?;
            self.tasks.wait_for_no_touch().await?;
            self.tasks.forget_touches(caller);
            let mut turn = self.turn_to_look(caller, permit).await?;
            let view = turn.look_asking().await?;
            Ok(turn.show(view, Outcome::Succeeded))
        };
        self.finish_report(caller, waited.await)
    }
}
