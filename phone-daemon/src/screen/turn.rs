//! One call's exclusive use of the screen, and what its agent has been shown so far.

use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::Failure;
use huahua_protocol::failure::APPROVAL_PENDING;
use huahua_protocol::observation::Outcome;
use tokio::sync::{MutexGuard, OwnedMutexGuard};

use super::Screen;
use super::access::AppCache;
use super::driver::{Driver, Settle};
use super::observation::Observation;
use super::perform::{ListReading, Suspended};
use super::report::{ExplainedMarks, Report, Rows};
use super::routines;
use super::selector::Selector;
use super::target::{WITHHELD, handoff};
use super::tree::{Capture, Toast, Window};
use super::view::{Refs, View};
use crate::access::Caller;
use crate::gate::{Intent, Permit};
use crate::platform::APP_PACKAGE;
use crate::tasks::KnownInterventions;
use crate::text::shortened;

const LOCKED: &str = "The screen is off or locked. Ask the user to unlock the phone, with \
    device_wait if you have it";
const APP_ASKS: &str = "This app asks the owner before it is seen. device_observe asks them.";
/// How long an answered prompt gets to leave the screen, and how often that is checked.
const PROMPT_EXIT: Duration = Duration::from_secs(3);
const PROMPT_EXIT_INTERVAL: Duration = Duration::from_millis(100);
const MAX_TOASTS: usize = 3;
const MAX_TOAST_CHARS: usize = 200;

/// While it lives, no other call uses the screen, except while the owner is being asked.
pub(super) struct Turn<'a> {
    pub(super) screen: &'a Screen,
    pub(super) driver: Driver<'a>,
    pub(super) caller: &'a Caller,
    pub(super) permit: &'a Permit,
    pub(super) reader: OwnedMutexGuard<ReaderState>,
    pub(super) in_use: Option<MutexGuard<'a, ()>>,
    pub(super) installed: Arc<AppCache>,
    /// What the caller knew of the owner's doings when the owner last answered in this turn.
    pub(super) known_at_answer: Option<KnownInterventions>,
}

/// What one agent has been shown, and what it has left unfinished.
#[derive(Default)]
pub(super) struct ReaderState {
    refs: Refs,
    pub(super) latest: Option<Arc<Observation>>,
    /// An action has used the latest observation's id.
    pub(super) is_id_used: bool,
    /// The reader got the latest observation's rows, so a diff can build on them.
    pub(super) has_rows: bool,
    /// The toasts that no observation has carried yet.
    toasts: Vec<Toast>,
    /// A task, and the marks of a diff that its replies have explained.
    explained_marks: (Option<i64>, Arc<ExplainedMarks>),
    /// The app that a look has asked for, while that prompt is unanswered.
    awaited_app: Option<String>,
    pub(super) suspended: Option<Suspended>,
    pub(super) reading: Option<ListReading>,
    pub(super) routine: Option<routines::Progress>,
}

impl Turn<'_> {
    /// Reads the screen at the start of a call. If the app in front is one that asks, it asks.
    pub(super) async fn look_asking(&mut self) -> Result<View, Failure> {
        let view = self.look(Settle::No, None).await?;
        // The prompt from the last call may itself be in front.
        let awaited = self.reader.awaited_app.take().filter(|_| view.window.package == APP_PACKAGE);
        let package = awaited.unwrap_or_else(|| view.window.package.clone());
        let Some(intent) = self.question_about(&package).filter(|_| !view.capture.locked) else {
            return Ok(view);
        };
        if let Err(failure) = self.ask(&intent, "").await {
            self.reader.awaited_app = (failure.code == APPROVAL_PENDING).then_some(package);
            return Err(failure);
        }
        self.look_after_prompt(&view).await
    }

    /// Takes more operations through the gate, and lets others have the screen meanwhile.
    ///
    /// The owner's finger on the prompt is a touch like any other. It must not refuse the very
    /// action that it allows, so the caller checks the screen again instead.
    pub(super) async fn ask(&mut self, intent: &Intent, fingerprint: &str) -> Result<u32, Failure> {
        let tasks = &self.screen.tasks;
        self.in_use = None;
        let mut position = self.permit.extend(&intent.clone().bound_to(fingerprint.into())).await;
        if position.is_ok() {
            position = tasks.wait_for_no_touch().await.and(position);
        }
        self.in_use = Some(self.screen.in_use.lock().await);
        tasks.forget_touches(self.caller);
        self.known_at_answer = Some(tasks.known_interventions(self.caller));
        position
    }

    /// Reads the screen once HuAHua has no window on it but the overlays that it had `before`.
    pub(super) async fn look_after_prompt(&mut self, before: &View) -> Result<View, Failure> {
        let is_own = |window: &&Window| window.package == APP_PACKAGE;
        let own_before: Vec<_> = before.capture.windows.iter().filter(is_own).collect();
        let is_prompt = |window: &Window| {
            window.active || !own_before.iter().any(|own| own.bounds == window.bounds)
        };
        let started = Instant::now();
        loop {
            let view = self.look(Settle::No, Some(before)).await?;
            // For a moment after a prompt's activity has closed, no window is in front.
            let is_between = view.window.package.is_empty() && !before.window.package.is_empty();
            let is_showing =
                is_between || view.capture.windows.iter().filter(is_own).any(is_prompt);
            if !is_showing || started.elapsed() > PROMPT_EXIT {
                return Ok(view);
            }
            tokio::time::sleep(PROMPT_EXIT_INTERVAL).await;
        }
    }

    /// Reads the screen. Refs carry over from `before`, or else from the latest observation.
    pub(super) async fn look(
        &mut self,
        settle: Settle,
        before: Option<&View>,
    ) -> Result<View, Failure> {
        let capture = self.driver.capture(settle).await?;
        let mut view = View::of(self.withhold(capture).await?);
        if off_limits(&view.capture).is_some() {
            (view.rows, view.unreadable) = (Vec::new(), None);
        }
        let ReaderState { refs, latest, toasts, .. } = &mut *self.reader;
        let shorten =
            |toast: Toast| Toast { text: shortened(&toast.text, MAX_TOAST_CHARS), ..toast };
        toasts.extend(view.capture.toasts.drain(..).map(shorten));
        toasts.drain(..toasts.len().saturating_sub(MAX_TOASTS));
        refs.assign(&mut view, before.or(latest.as_ref().map(|latest| &latest.view)));
        Ok(view)
    }

    pub(super) fn has_toasts(&self) -> bool {
        !self.reader.toasts.is_empty()
    }

    pub(super) fn has_toast_for(&self, selector: &Selector) -> bool {
        self.reader.toasts.iter().any(|toast| selector.is_in(&toast.text))
    }

    /// Reports a view in full, or that it is off limits.
    pub(super) fn show(&mut self, view: View, outcome: Outcome) -> Report {
        let report = off_limits(&view.capture).map_or(Report::new(outcome), Report::from);
        report.showing(self.publish(view))
    }

    /// Reports a view by what has changed in it.
    pub(super) fn show_changes(&mut self, view: View) -> Report {
        let base = self.reader.latest.clone().filter(|_| self.reader.has_rows);
        let mut report = Report::new(Outcome::Succeeded);
        // The action did run, so this is a note and not a refusal.
        if let Some(cause) = cause_of_withholding(&view.capture) {
            let asks = !view.capture.locked && self.question_about(&view.window.package).is_some();
            let note = if asks { APP_ASKS.to_owned() } else { format!("{cause}.") };
            report = report.noting("screen_withheld", note);
        }
        let task = self.screen.tasks.current(self.caller);
        if self.reader.explained_marks.0 != task {
            self.reader.explained_marks = (task, Arc::default());
        }
        Report {
            rows: base.map_or(Rows::Page(1), Rows::Since),
            explained_marks: Some(self.reader.explained_marks.1.clone()),
            ..report.showing(self.publish(view))
        }
    }

    /// Gives the view an id, which makes every earlier id of this reader stale.
    pub(super) fn publish(&mut self, mut view: View) -> Arc<Observation> {
        view.capture.toasts = std::mem::take(&mut self.reader.toasts);
        (self.reader.is_id_used, self.reader.has_rows) = (false, true);
        self.reader.latest.insert(Arc::new(Observation::new(self.screen.new_id(), view))).clone()
    }
}

/// The refusal, if an agent may neither see nor touch this screen.
pub(super) fn off_limits(capture: &Capture) -> Option<Failure> {
    cause_of_withholding(capture).map(handoff)
}

fn cause_of_withholding(capture: &Capture) -> Option<&'static str> {
    if capture.locked {
        return Some(LOCKED);
    }
    capture.active_window().filter(|window| window.withheld).map(|_| WITHHELD)
}
