//! Opens an app, and checks that it has come to the front.

use std::sync::atomic::Ordering;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::observation::ACTION_FAILED;
use tokio::time::{Instant, sleep};

use super::{Driver, TreeSource, bridge, commands};
use crate::bridge::AppMethod;

/// A cold start of a large app can take this long to draw.
const TIMEOUT: Duration = Duration::from_secs(6);
/// How long another window has to stay in front to count as what the launch led to. An app may open
/// with a permission dialog, or behind the phone's own app lock.
const OTHER_WINDOW_WAIT: Duration = Duration::from_millis(1500);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

impl Driver<'_> {
    pub(super) async fn launch(self, package: &str) -> Result<(), Failure> {
        let before = self.package_in_front().await;
        let by_app = self.launches_by_app();
        if by_app {
            bridge::act(self.app(), &AppMethod::Launch { package }).await?;
            if self.comes_to_front(package, before.as_deref()).await {
                return Ok(());
            }
        }
        if self.shell().is_none() {
            return Err(not_in_front(package, remedy(&self.app().status().manufacturer)));
        }
        commands::launch(package).await?;
        if !self.comes_to_front(package, before.as_deref()).await {
            return Err(not_in_front(package, "It may have crashed. Ask the user to open it."));
        }
        self.drivers.drops_app_launches.fetch_or(by_app, Ordering::Relaxed);
        Ok(())
    }

    /// Android lets an app start another from the background only while its service is bound.
    pub(super) fn launches_by_app(self) -> bool {
        matches!(self.tree_source, TreeSource::Service)
            && !self.drivers.drops_app_launches.load(Ordering::Relaxed)
    }

    async fn comes_to_front(self, package: &str, before: Option<&str>) -> bool {
        let (started, mut other_since) = (Instant::now(), None);
        loop {
            match self.package_in_front().await.as_deref() {
                Some(front) if front == package => return true,
                front if front.is_some() && front != before => {
                    if other_since.get_or_insert_with(Instant::now).elapsed() >= OTHER_WINDOW_WAIT {
                        return true;
                    }
                }
                _ => other_since = None,
            }
            if started.elapsed() >= TIMEOUT {
                return other_since.is_some();
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    async fn package_in_front(self) -> Option<String> {
        Some(self.read_windows().await.ok()?.active_window()?.package.clone())
    }
}

fn not_in_front(package: &str, remedy: &str) -> Failure {
    Failure::new(ACTION_FAILED, format!("{package} did not come to the front. {remedy}"))
}

/// Some makers drop an app's launches without an error, unless a permission of their own is given.
fn remedy(manufacturer: &str) -> &'static str {
    if manufacturer.eq_ignore_ascii_case("xiaomi") {
        "On a Xiaomi phone the user has to allow HuAHua \"Display pop-up windows while running in \
         the background\" (后台弹出界面); the app's checklist leads there. Until then, press Home \
         and tap the app's icon."
    } else {
        "The phone may keep HuAHua from opening apps: the user can allow background pop-ups or \
         autostart in its App info. Until then, press Home and tap the app's icon."
    }
}
