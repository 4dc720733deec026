//! Asks Android's media index to scan changed paths. It does not notice what root writes.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::IgnoredAny;

use crate::bridge::{AppMethod, Bridge};

const PATHS_PER_REQUEST: usize = 100;

/// One request runs at a time, so that a batch of thousands does not flood the app.
pub(super) struct MediaIndex {
    bridge: Arc<Bridge>,
    /// The paths that wait, while a task is sending them.
    waiting: Mutex<Option<Vec<String>>>,
}

impl MediaIndex {
    pub(super) fn new(bridge: Arc<Bridge>) -> Arc<Self> {
        Arc::new(Self { bridge, waiting: Mutex::default() })
    }

    pub(super) fn rescan(self: &Arc<Self>, paths: &[&Path]) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        if !self.bridge.is_attached() {
            return;
        }
        let mut waiting = self.waiting.lock();
        if waiting.is_none() {
            runtime.spawn(self.clone().send_all());
        }
        let paths = paths.iter().map(|path| path.to_string_lossy().into_owned());
        waiting.get_or_insert_default().extend(paths);
    }

    async fn send_all(self: Arc<Self>) {
        while let Some(paths) = self.next_paths() {
            let scan = AppMethod::ScanMedia { paths: &paths };
            let _ = self.bridge.call::<IgnoredAny>(&scan, Duration::from_secs(30)).await;
        }
    }

    fn next_paths(&self) -> Option<Vec<String>> {
        let mut waiting = self.waiting.lock();
        waiting.take_if(|paths| paths.is_empty());
        let paths = waiting.as_mut()?;
        Some(paths.drain(..paths.len().min(PATHS_PER_REQUEST)).collect())
    }
}
