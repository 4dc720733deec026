//! Loading documents, and waiting until a page has stopped changing.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::browser::{LOAD_FAILED, Travel};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::Page;
use super::activity::download_note;
use super::script::Script;
use crate::browser::devtools::COMMAND_TIMEOUT;

/// How long a document must stay unchanged to count as settled.
const QUIET: Duration = Duration::from_millis(120);
/// How long a page may keep changing after a step that has no `wait_ms`.
pub(super) const DEFAULT_WAIT: Duration = Duration::from_millis(1500);

impl Page {
    pub(crate) async fn navigate(&self, url: &Url, wait: Duration) -> Result<(), Failure> {
        self.forget_failure();
        let answer = self.call("Page.navigate", json!({ "url": url.as_str() })).await?;
        let error = answer["errorText"].as_str().unwrap_or_default();
        self.settle(wait).await?;
        let detail = match error {
            "" => return Ok(()),
            "net::ERR_ABORTED" => download_note(url.as_str()),
            _ => format!("The page did not load ({error}). Check the URL."),
        };
        self.take_notes();
        Err(Failure::new(LOAD_FAILED, detail))
    }

    /// Asks for a URL, whatever comes of it.
    pub(in crate::browser) async fn probe(&self, url: &str) -> Result<(), Failure> {
        Ok(self
            .call_within(COMMAND_TIMEOUT, "Page.navigate", json!({ "url": url }))
            .await
            .map(drop)?)
    }

    pub(crate) async fn go_in_history(&self, way: Travel) -> Result<(), Failure> {
        let (method, params) = match way {
            Travel::Reload => ("Page.reload", json!({})),
            Travel::Back => ("Page.navigateToHistoryEntry", self.history_entry(-1).await?),
            Travel::Forward => ("Page.navigateToHistoryEntry", self.history_entry(1).await?),
        };
        self.forget_failure();
        // These commands answer before the navigation has started.
        self.change(|activity| activity.navigating = true);
        self.call(method, params)
            .await
            .inspect_err(|_| self.change(|activity| activity.navigating = false))?;
        self.settle(DEFAULT_WAIT).await
    }

    /// Waits for a navigation under way, and then up to `wait` for requests and changes to end.
    pub(super) async fn settle(&self, wait: Duration) -> Result<(), Failure> {
        let give_up = Instant::now() + self.time_limit()? + wait;
        let mut deadline = None;
        loop {
            self.loaded().await?;
            if let Some(failure) = self.change(|activity| activity.failure.take()) {
                return Err(failure);
            }
            let until = *deadline.get_or_insert_with(|| Instant::now() + wait);
            let _ = timeout_at(
                until,
                self.until(|activity| activity.requests.is_empty() || activity.navigating),
            )
            .await;
            let before = self.activity.borrow().ended_requests;
            let left = until.saturating_duration_since(Instant::now()).min(self.time_limit()? / 2);
            let millis = json!([QUIET.as_millis(), left.as_millis()]);
            let quiet = self.try_script(Script::Quiet, &millis).await?;
            let now = self.activity.borrow();
            if quiet.is_none() || now.navigating || now.failure.is_some() {
                // A new document gets the whole wait.
                deadline = None;
            } else if Instant::now() >= until
                || (quiet == Some(true.into())
                    && now.requests.is_empty()
                    && now.ended_requests == before)
            {
                return Ok(());
            }
            if Instant::now() >= give_up {
                return Ok(());
            }
        }
    }

    pub(super) async fn loaded(&self) -> Result<(), Failure> {
        match timeout(self.time_limit()?, self.until(|activity| !activity.navigating)).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.interrupt().await),
        }
    }

    /// A navigation that failed between calls is not the fault of the next step.
    pub(super) fn forget_failure(&self) {
        self.change(|activity| activity.failure = None);
    }

    async fn history_entry(&self, step: isize) -> Result<Value, Failure> {
        let history = self.call("Page.getNavigationHistory", json!({})).await?;
        let index = history["currentIndex"].as_u64().unwrap_or_default() as usize;
        let entry = &history["entries"][index.wrapping_add_signed(step)];
        if entry["url"].as_str().is_none_or(|url| url.starts_with("about:blank")) {
            return Err(Failure::new(NOT_FOUND, "The page's history goes no further that way."));
        }
        Ok(json!({ "entryId": entry["id"] }))
    }
}
