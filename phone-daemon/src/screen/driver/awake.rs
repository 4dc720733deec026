//! Wakes the screen at a task's start, and keeps it on while the task runs.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::{Driver, Key, bridge, commands};
use crate::bridge::{AppMethod, Bridge};
use crate::changes::Watcher;
use crate::platform::APP_PACKAGE;
use crate::tasks::Tasks;

/// Under the 15 s that is the shortest timeout in Android's settings.
const KEEP_ON_INTERVAL: Duration = Duration::from_secs(10);
const WAKE_TIMEOUT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Tells when a task has begun to use the screen.
pub(super) struct NewTasks {
    tasks: Arc<Tasks>,
    known: Mutex<BTreeSet<i64>>,
}

impl NewTasks {
    pub(super) fn of(tasks: Arc<Tasks>) -> Self {
        Self { tasks, known: Mutex::default() }
    }

    /// Whether one has begun since the last call.
    fn take(&self) -> bool {
        let mut known = self.known.lock();
        let running = self.tasks.on_screen().iter().map(|task| task.id).collect();
        let former = std::mem::replace(&mut *known, running);
        !known.is_subset(&former)
    }
}

impl Driver<'_> {
    /// Only once for each task, so that an owner who turns the screen off is not overruled.
    ///
    /// A failure is not reported here: the capture that follows says that the screen is locked.
    pub(super) async fn wake_for_new_task(self) {
        if !self.drivers.new_tasks.as_ref().is_some_and(NewTasks::take)
            || !self.read_windows().await.is_ok_and(|capture| capture.locked)
        {
            return;
        }
        // The shell comes first, since some makers' phones drop the activity that the app needs.
        let is_waking = match self.shell() {
            Some(_) => commands::wake().await.unwrap_or(false),
            None => bridge::act(self.app(), &AppMethod::Wake).await.is_ok(),
        };
        let deadline = Instant::now() + WAKE_TIMEOUT;
        while is_waking && !self.is_awake().await && Instant::now() < deadline {
            sleep(POLL_INTERVAL).await;
        }
    }

    /// The activity with which the app wakes the screen stays in front for a moment afterwards.
    async fn is_awake(self) -> bool {
        self.read_windows().await.is_ok_and(|capture| {
            !capture.locked
                && capture.active_window().is_some_and(|window| window.package != APP_PACKAGE)
        })
    }
}

/// With the accessibility service on, the app's stop button holds the screen. Without it, only
/// input resets Android's timer, so this presses a key that means nothing.
pub(super) async fn keep_screen_on(tasks: Arc<Tasks>, bridge: Arc<Bridge>, mut changes: Watcher) {
    let is_needed =
        || !bridge.status().screen && !tasks.is_paused() && !tasks.on_screen().is_empty();
    loop {
        while is_needed() {
            // A phone that refuses input says so to the agent, at its next action.
            let _ = commands::press(Key::UNKNOWN).await;
            sleep(KEEP_ON_INTERVAL).await;
        }
        changes.next().await;
    }
}
