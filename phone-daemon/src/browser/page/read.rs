//! Reading a page, and waiting for what it should show.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::tools::browser::Mode;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::Page;
use super::script::Script;

/// The longest text that is taken from a page.
const MAX_CHARS: usize = 8_000_000;
/// How long results may take to appear on a page that has settled without any.
const LATE_RESULTS: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub(crate) struct PageText {
    pub(crate) text: String,
    /// Whether the page has more than is ever taken.
    pub(crate) cut: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SearchResult {
    title: String,
    url: String,
    snippet: String,
}

impl Page {
    /// Links come one to a line. For elements, see [`Self::elements`].
    pub(crate) async fn read(&self, mode: Mode) -> Result<PageText, Failure> {
        self.script(Script::Read, json!([mode, MAX_CHARS])).await
    }

    /// One row for each element. From now on this client may act on their numbers.
    pub(crate) async fn elements(
        &self,
        client: &str,
        only_interactive: bool,
    ) -> Result<Vec<String>, Failure> {
        self.script(Script::ListElements, json!([client, only_interactive])).await
    }

    pub(crate) async fn search_results(&self, limit: usize) -> Result<Vec<SearchResult>, Failure> {
        let deadline = Instant::now() + LATE_RESULTS;
        loop {
            let results: Vec<_> = self.script(Script::SearchResults, json!([limit])).await?;
            if !results.is_empty() || Instant::now() >= deadline {
                return Ok(results);
            }
            sleep(LATE_RESULTS / 20).await;
        }
    }

    /// Waits until the selector and the text are both shown, or no longer.
    pub(crate) async fn wait_for(
        &self,
        (selector, text): (Option<&str>, Option<&str>),
        shown: bool,
        limit: Duration,
        interval: Duration,
    ) -> Result<(), Failure> {
        let deadline = Instant::now() + limit;
        while self.script::<bool>(Script::Shows, json!([selector, text])).await? != shown {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                let (state, millis) = (if shown { "not" } else { "still" }, limit.as_millis());
                let detail = format!("It is {state} there after {millis} ms. Read the page.");
                return Err(Failure::new(TIMEOUT, detail));
            }
            sleep(interval.min(left)).await;
        }
        Ok(())
    }
}
