//! One caller's turn at the screen: its looks, and what it has been shown.

use std::sync::Arc;

use huahua_protocol::observation::{CAPTURE_FAILED, Outcome};
use huahua_protocol::{Failure, say};
use tokio::sync::{MutexGuard, OwnedMutexGuard};

use super::Screen;
use super::driver::{Driver, Settle};
use super::observation::Observation;
use super::report::{Report, Rows};
use super::target::{WITHHELD, handoff};
use super::tree::{Capture, WindowKind};
use super::view::{Refs, View};
use crate::access::Caller;
use crate::gate::policy::Action;
use crate::gate::{Intent, Operation, Permit, Protected};
use crate::platform::APP_PACKAGE;

/// While it lives, no other call uses the screen, except while the owner is being asked.
pub(super) struct Turn<'a> {
    pub(super) screen: &'a Screen,
    pub(super) driver: Driver<'a>,
    pub(super) caller: &'a Caller,
    pub(super) permit: &'a Permit,
    pub(super) sight: OwnedMutexGuard<Sight>,
    pub(super) in_use: Option<MutexGuard<'a, ()>>,
}

/// What one reader has been shown.
#[derive(Default)]
pub(super) struct Sight {
    refs: Refs,
    pub(super) latest: Option<Arc<Observation>>,
    /// An action has used the latest observation's id.
    pub(super) spent: bool,
    /// The reader got the latest observation's rows, so a diff can build on them.
    pub(super) has_rows: bool,
}

impl Turn<'_> {
    /// Reads the screen at the start of a call. If the app in front is one that asks, it asks.
    pub(super) async fn first_look(&mut self) -> Result<View, Failure> {
        let view = self.look(Settle::No, None).await?;
        if view.capture.locked || !self.ask_for_app(&view.window.package).await? {
            return Ok(view);
        }
        self.look(Settle::No, None).await
    }

    /// Returns whether the owner had to be asked, in which case the screen may have changed.
    pub(super) async fn ask_for_app(&mut self, package: &str) -> Result<bool, Failure> {
        if self.permit.action_for(&app(package)) != Action::Ask {
            return Ok(false);
        }
        let summary = say!("See and use the app {package}", "查看并使用应用 {package}");
        self.ask(&Intent::new(summary, [app(package)])).await.map(|_| true)
    }

    /// Takes more operations through the gate, and lets others have the screen meanwhile.
    pub(super) async fn ask(&mut self, intent: &Intent) -> Result<u32, Failure> {
        self.in_use = None;
        let position = self.permit.extend(intent).await;
        self.in_use = Some(self.screen.in_use.lock().await);
        position
    }

    pub(super) fn is_denied(&self, package: &str) -> bool {
        self.permit.action_for(&app(package)) == Action::Deny
    }

    /// Reads the screen. Refs carry over from `before`, or else from the latest observation.
    pub(super) async fn look(
        &mut self,
        settle: Settle,
        before: Option<&View>,
    ) -> Result<View, Failure> {
        let capture = self.withhold(self.driver.capture(settle).await?)?;
        let mut view = View::of(capture);
        if off_limits(&view.capture).is_some() {
            (view.rows, view.unreadable) = (Vec::new(), None);
        }
        let Sight { refs, latest, .. } = &mut *self.sight;
        refs.assign(&mut view, before.or(latest.as_ref().map(|latest| &latest.view)));
        Ok(view)
    }

    /// A view, with the screenshot that goes with it.
    ///
    /// The windows are read before and after the screenshot, since either reading alone could
    /// miss a protected app that was just coming or going.
    pub(super) async fn look_with_picture(
        &mut self,
    ) -> Result<(View, Result<bytes::Bytes, Failure>), Failure> {
        let mut before = self.driver.windows().await?;
        let in_front = before.active_window().map(|window| window.package.clone());
        if self.ask_for_app(&in_front.unwrap_or_default()).await? {
            before = self.driver.windows().await?;
        }
        let before = self.withhold(before)?;
        let picture = self.driver.screenshot().await;
        let view = self.look(Settle::No, None).await?;
        let shows_withheld = |capture: &Capture| {
            // The app keeps its own overlays out of screenshots.
            let mut windows = capture.windows.iter().filter(|window| window.withheld);
            capture.locked
                || windows.any(|it| it.kind != WindowKind::Overlay || it.package != APP_PACKAGE)
        };
        let picture = match picture {
            _ if shows_withheld(&before) || shows_withheld(&view.capture) => Err(handoff(
                "The picture would show a protected app, HuAHua itself or the lock screen",
            )),
            Ok(_) if view.window.package.is_empty() && self.protected()?.is_chosen() => {
                Err(Failure::new(
                    CAPTURE_FAILED,
                    "Android does not say which app is in front, and it may be a protected one. Try again.",
                ))
            }
            picture => picture,
        };
        Ok((view, picture))
    }

    /// Reports a view in full, or that it is off limits.
    pub(super) fn show(&mut self, view: View, outcome: Outcome) -> Report {
        let report = off_limits(&view.capture).map_or(Report::new(outcome), Report::from);
        report.showing(self.publish(view))
    }

    /// Reports a view by what has changed in it.
    pub(super) fn show_changes(&mut self, view: View) -> Report {
        let base = self.sight.latest.clone().filter(|_| self.sight.has_rows);
        let mut report = Report::new(Outcome::Succeeded);
        if let Some(failure) = off_limits(&view.capture) {
            // The action did run, so this is a note and not a refusal.
            report = report
                .noting("screen_withheld", failure.detail.replace(" Nothing was touched.", ""));
        }
        Report {
            rows: base.map_or(Rows::Page(1), Rows::Since),
            ..report.showing(self.publish(view))
        }
    }

    /// Gives the view an id, which makes every earlier id of this reader stale.
    pub(super) fn publish(&mut self, view: View) -> Arc<Observation> {
        (self.sight.spent, self.sight.has_rows) = (false, true);
        self.sight.latest.insert(Arc::new(Observation::new(self.screen.new_id(), view))).clone()
    }

    pub(super) fn protected(&self) -> Result<Arc<Protected>, Failure> {
        self.screen.store.setting()
    }

    /// Empties the windows that are not for agents, before anything else reads them.
    fn withhold(&self, mut capture: Capture) -> Result<Capture, Failure> {
        let protected = self.protected()?;
        for window in &mut capture.windows {
            window.withheld =
                protected.covers(&window.package) || !self.permit.admits(&app(&window.package));
        }
        let all = off_limits(&capture).is_some();
        for window in capture.windows.iter_mut().filter(|window| all || window.withheld) {
            window.nodes = Vec::new();
        }
        Ok(capture)
    }
}

fn app(package: &str) -> Operation {
    Operation::App { package: package.into(), sensitive: false }
}

/// The refusal, if an agent may neither see nor touch this screen.
pub(super) fn off_limits(capture: &Capture) -> Option<Failure> {
    if capture.locked {
        return Some(handoff("The screen is off or locked. Ask the user to unlock the phone"));
    }
    capture.active_window().filter(|window| window.withheld).map(|_| handoff(WITHHELD))
}
