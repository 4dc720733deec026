//! Takes a screenshot, and withholds it if it may show something that the agent may not see.
//!
//! A picture cannot be filtered as rows are, so it is given whole or not at all. The screen is read
//! before and after it, since either reading alone could miss a window that was coming or going.

use std::time::{Duration, Instant};

use bytes::Bytes;
use huahua_protocol::Failure;
use huahua_protocol::observation::CAPTURE_FAILED;

use super::driver::Settle;
use super::target::handoff;
use super::tree::{Toast, UnlistedWindow, Window, WindowKind};
use super::turn::{Turn, off_limits};
use super::view::View;
use crate::platform::APP_PACKAGE;

/// Android removes a toast's window after this long at the latest.
const TOAST_LIFETIME: Duration = Duration::from_secs(7);

impl Turn<'_> {
    /// A view, with the screenshot that goes with it or the reason why there is none.
    pub(super) async fn look_with_picture(
        &mut self,
    ) -> Result<(View, Result<Bytes, Failure>), Failure> {
        let mut before = self.look_at_windows().await?;
        // Reading nodes takes seconds under the commands driver, so it is done only where it counts.
        if self.has_restricted_apps()? || off_limits(&before.capture).is_some() {
            before = self.look_asking().await?;
        }
        let picture = self.driver.screenshot().await;
        // A notification could be gone again by the time that the nodes have been read.
        let just_after = self.look_at_windows().await?;
        let view = self.look(Settle::No, None).await?;
        let picture = self.check_picture([&before, &just_after, &view]).and(picture);
        Ok((view, picture))
    }

    /// Remembers whose toasts these are. A capture reports each only once, and to one agent.
    pub(super) fn note_toasts(&self, toasts: &[Toast]) {
        let mut toasts_at = self.screen.toasts_at.lock();
        toasts_at.retain(|_, reported| reported.elapsed() < TOAST_LIFETIME);
        toasts_at.extend(toasts.iter().map(|toast| (toast.package.clone(), Instant::now())));
    }

    async fn look_at_windows(&mut self) -> Result<View, Failure> {
        let windows = self.driver.windows().await?;
        Ok(View::of(self.withhold(windows).await?))
    }

    fn check_picture(&self, views: [&View; 3]) -> Result<(), Failure> {
        let protected = self.protected()?;
        let is_withheld = |package: &String| self.is_withheld(&protected, package);
        let unlisted = || views.iter().flat_map(|view| &view.capture.unlisted);
        if views.into_iter().any(shows_withheld)
            || unlisted()
                .any(|window| matches!(window, UnlistedWindow::Overlay(app) if is_withheld(app)))
        {
            return Err(handoff(
                "The picture would show a protected app, HuAHua itself or the lock screen",
            ));
        }
        let toasting: Vec<_> = self.screen.toasts_at.lock().keys().cloned().collect();
        let has_notice = unlisted().any(|window| matches!(window, UnlistedWindow::Notice));
        let cause =
            if toasting.iter().any(is_withheld) || has_notice && self.has_restricted_apps()? {
                "A notification or a toast is showing, and it may be a protected app's"
            } else if views.into_iter().any(has_unnamed_app) && self.has_restricted_apps()? {
                "Android does not say which app is showing, and it may be a protected one"
            } else {
                return Ok(());
            };
        Err(Failure::new(CAPTURE_FAILED, format!("{cause}. Try again in a few seconds.")))
    }
}

fn shows_withheld(view: &View) -> bool {
    // The app keeps its own overlays out of screenshots.
    let is_in_picture =
        |window: &Window| window.kind != WindowKind::Overlay || window.package != APP_PACKAGE;
    let mut windows = view.capture.windows.iter().filter(|window| window.withheld);
    view.capture.locked || view.has_withheld_card() || windows.any(is_in_picture)
}

fn has_unnamed_app(view: &View) -> bool {
    let mut apps =
        view.capture.windows.iter().filter(|window| window.kind == WindowKind::Application);
    view.window.package.is_empty() || apps.any(|window| window.package.is_empty())
}
