//! What a page is doing, followed through its DevTools events.

use std::collections::HashMap;
use std::sync::Weak;

use huahua_protocol::Failure;
use huahua_protocol::failure::DENIED_BY_POLICY;
use huahua_protocol::tools::browser::{ADDRESS_BLOCKED, LOAD_FAILED};
use serde_json::{Value, json};
use url::Url;

use super::{Page, Press, Question};
use crate::browser::network::AddressFilter;
use crate::browser::{PAGES, address};
use crate::gate::Risk;
use crate::text::shortened;

const MAX_NOTES: usize = 8;
const MAX_FOLLOWED_REQUESTS: usize = 1000;
const MAX_URL_CHARS: usize = 2000;

#[derive(Default)]
pub(super) struct Activity {
    pub(super) frame: String,
    pub(super) url: Option<Url>,
    pub(super) gone: bool,
    /// From the start of a navigation until its document has been parsed.
    pub(super) navigating: bool,
    /// The URL of each request under way, by id.
    pub(super) requests: HashMap<String, String>,
    /// Counts the requests that have ended, so that a waiter can tell that one came and went.
    pub(super) ended_requests: u64,
    document: Option<Document>,
    pub(super) status: Option<u64>,
    /// Why the latest navigation failed.
    pub(super) failure: Option<Failure>,
    /// The execution context of our scripts in the present document.
    pub(super) world: Option<i64>,
    /// The page's own, if it differs from the setting.
    pub(super) user_agent: Option<String>,
    /// `None` declines every question.
    pub(super) accepted_risks: Option<Vec<Risk>>,
    pub(super) declined: Option<Question>,
    /// The target and text of an entry that still waits for its Enter, and what that would press.
    pub(super) unsubmitted: Option<(Value, Press)>,
    pub(super) opened_window: bool,
    pub(super) notes: Vec<String>,
}

/// The request for the main frame's next document.
struct Document {
    request: String,
    status: Option<u64>,
}

/// Passes a page's events to its [`Activity`]. It is dropped when the page crashes or closes.
pub(super) struct EventListener(pub(super) Weak<Page>);

impl EventListener {
    pub(super) fn on_event(&self, event: &str, params: &Value) {
        let Some(page) = self.0.upgrade() else { return };
        if event == "Page.javascriptDialogOpening" {
            // An open dialog stops the page, and every command with it.
            let accept = page.change(|activity| activity.answer_dialog(params));
            let answer = json!({ "accept": accept, "promptText": text(&params["defaultPrompt"]) });
            page.send("Page.handleJavaScriptDialog", answer);
        } else {
            page.change(|activity| activity.follow(event, params, &page.context.filter));
        }
        let asks_for_document =
            event == "Network.requestWillBeSent" && params["type"] == "Document";
        if asks_for_document || matches!(event, "Page.frameNavigated" | "Page.loadEventFired") {
            page.context.store.changes.announce(PAGES);
        }
    }
}

impl Drop for EventListener {
    fn drop(&mut self) {
        if let Some(page) = self.0.upgrade() {
            page.change(|activity| activity.gone = true);
            page.context.store.changes.announce(PAGES);
        }
    }
}

impl Activity {
    pub(super) fn of_frame(frame: &str) -> Self {
        Self { frame: frame.to_owned(), ..Self::default() }
    }

    pub(super) fn note(&mut self, note: String) {
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(super) fn loading(&self) -> Option<String> {
        self.requests.get(&self.document.as_ref()?.request).cloned()
    }

    pub(super) fn stop_waiting(&mut self) {
        (self.navigating, self.document, self.failure) = (false, None, None);
        self.requests.clear();
    }

    fn follow(&mut self, event: &str, params: &Value, filter: &AddressFilter) {
        let in_main_frame = params["frameId"] == self.frame;
        let request = text(&params["requestId"]);
        match event {
            "Network.requestWillBeSent" => {
                let is_document = in_main_frame && params["type"] == "Document";
                if is_document {
                    self.document = Some(Document { request: request.into(), status: None });
                    (self.navigating, self.failure) = (true, None);
                }
                let endless = matches!(text(&params["type"]), "EventSource" | "Media" | "Ping");
                // Frames and workers may finish these in another process, which sends us no event.
                let elsewhere =
                    !is_document && params["type"] == "Document" || params["loaderId"] == "";
                let is_under_limit = self.requests.len() < MAX_FOLLOWED_REQUESTS;
                if is_document || (is_under_limit && !endless && !elsewhere) {
                    let url = shortened(text(&params["request"]["url"]), MAX_URL_CHARS);
                    self.requests.insert(request.into(), url);
                }
            }
            "Network.responseReceived" => {
                if let Some(document) =
                    self.document.as_mut().filter(|document| document.request == request)
                {
                    document.status = params["response"]["status"].as_u64();
                }
            }
            "Network.loadingFinished" => drop(self.end_request(request)),
            "Network.loadingFailed" => self.request_failed(request, params, filter),
            "Page.frameNavigated" if params["frame"]["parentId"].is_null() => {
                self.frame = text(&params["frame"]["id"]).into();
                self.status = self.document.take().and_then(|document| document.status);
                self.url = address::of_document(text(&params["frame"]["url"]));
                self.world = None;
                self.requests.clear();
            }
            "Page.frameStartedLoading" if in_main_frame => self.navigating = true,
            "Page.frameStoppedLoading" | "Page.navigatedWithinDocument" if in_main_frame => {
                self.navigating &= self.document.is_some();
            }
            "Page.domContentEventFired" => self.navigating &= self.document.is_some(),
            "Page.downloadWillBegin" => self.note(download_note(text(&params["url"]))),
            "Page.windowOpen" => self.opened_window = true,
            _ => {}
        }
    }

    fn end_request(&mut self, request: &str) -> Option<String> {
        self.requests.remove(request).inspect(|_| self.ended_requests += 1)
    }

    fn request_failed(&mut self, request: &str, params: &Value, filter: &AddressFilter) {
        let Some(url) = self.end_request(request) else { return };
        let error = text(&params["errorText"]);
        let reason = filter.failure_for(&url).filter(|_| error.contains("SOCKS"));
        let Some(document) = self.document.take_if(|document| document.request == request) else {
            if let Some(blocked) =
                reason.filter(|why| [ADDRESS_BLOCKED, DENIED_BY_POLICY].contains(&why.code))
            {
                self.note(format!("A request of the page was blocked. {}", blocked.detail));
            }
            return;
        };
        if error == "net::ERR_ABORTED" {
            // The old document stays. A 200 that was not shown is a download.
            self.navigating = false;
            if document.status == Some(200) {
                self.note(download_note(&url));
            }
        } else {
            let status =
                document.status.map(|status| format!(", status {status}")).unwrap_or_default();
            let detail = format!("{url} did not load ({error}{status}). Check the URL.");
            self.failure = Some(reason.unwrap_or_else(|| Failure::new(LOAD_FAILED, detail)));
        }
    }

    /// Whether to accept. A question is declined unless the agent has said yes beforehand.
    fn answer_dialog(&mut self, dialog: &Value) -> bool {
        let message = shortened(text(&dialog["message"]), 500);
        let (accept, note) = match text(&dialog["type"]) {
            "beforeunload" => return true,
            "alert" => (true, format!("The page showed an alert: {message:?}")),
            _ if self.accepted_risks.is_some() => {
                let is_new = |question: &Question| {
                    !self.accepted_risks.iter().flatten().any(|risk| *risk == question.risk)
                };
                if let Some(question) = Question::if_risky(&message).filter(is_new) {
                    self.declined = Some(question);
                    return false;
                }
                (true, format!("The page asked {message:?}: accepted."))
            }
            _ => (
                false,
                format!(
                    "The page asked {message:?}: declined. To accept, click with accept_dialog."
                ),
            ),
        };
        self.note(note);
        accept
    }
}

pub(super) fn download_note(url: &str) -> String {
    let url = shortened(url, MAX_URL_CHARS);
    format!("{url} is a file, not a page, and was not saved. Use browser_download.")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
