//! One page, and what can be done to it. No command waits longer than the owner's time limit.

mod activity;
mod eval;
mod input;
mod navigate;
mod press;
mod read;
mod script;
pub(crate) mod storage;
mod user_agent;

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::TIMEOUT;
use serde_json::{Value, json};
use tokio::sync::{MutexGuard, watch};
use url::Url;

use super::address;
use super::devtools::{COMMAND_TIMEOUT, DevTools, DevToolsError};
use super::network::AddressFilter;
use super::settings::Settings;
use crate::gate::Risk;
use crate::store::Store;
use activity::{Activity, EventListener};
pub(crate) use input::{Locator, Upload};
pub(crate) use press::{Press, Question};

/// What all pages of one browser have in common.
pub(super) struct PageContext {
    pub(super) devtools: DevTools,
    pub(super) store: Arc<Store>,
    pub(super) filter: Arc<AddressFilter>,
    pub(super) own_user_agent: String,
}

pub(crate) struct Page {
    pub(crate) id: String,
    pub(super) target: String,
    session: String,
    context: Arc<PageContext>,
    activity: watch::Sender<Activity>,
    calls: tokio::sync::Mutex<()>,
}

/// Keeps other calls off a page.
pub(crate) struct PageLock<'a> {
    page: &'a Page,
    _held: MutexGuard<'a, ()>,
}

impl Drop for PageLock<'_> {
    fn drop(&mut self) {
        self.page.accept_dialogs(None);
    }
}

impl Page {
    pub(super) async fn attach(
        context: &Arc<PageContext>,
        id: &str,
        target: &str,
    ) -> Result<Arc<Self>, Failure> {
        let flat = json!({ "targetId": target, "flatten": true });
        let attached = context.devtools.call("Target.attachToTarget", flat).await?;
        let page = Arc::new(Self {
            id: id.to_owned(),
            target: target.to_owned(),
            session: attached["sessionId"].as_str().unwrap_or_default().to_owned(),
            context: context.clone(),
            // A page's main frame has the id of its target.
            activity: watch::Sender::new(Activity::of_frame(target)),
            calls: tokio::sync::Mutex::default(),
        });
        let listener = EventListener(Arc::downgrade(&page));
        context
            .devtools
            .listen(&page.session, move |event, params| listener.on_event(event, params));
        for (method, params) in [
            ("Inspector.enable", json!({})),
            ("Page.enable", json!({})),
            // No body is ever asked for, so none is kept.
            ("Network.enable", json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1 })),
            ("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script::PRELUDE })),
        ] {
            page.call_within(COMMAND_TIMEOUT, method, params).await?;
        }
        page.apply_user_agent().await?;
        Ok(page)
    }

    /// Finds out the site of a window that loaded before it was attached, and so sent no event. A
    /// window that is still blank holds only what its opener wrote, so it gets the opener's site.
    pub(super) async fn learn_url(&self, opener_url: Option<Url>) -> Result<(), Failure> {
        let tree = self.call("Page.getFrameTree", json!({})).await?;
        let loaded = tree["frameTree"]["frame"]["url"].as_str().and_then(address::of_document);
        let url = loaded.or(opener_url);
        self.change(|activity| activity.url = activity.url.take().or(url));
        Ok(())
    }

    /// Calls on one page run one after the other.
    pub(crate) async fn lock(&self) -> PageLock<'_> {
        PageLock { page: self, _held: self.calls.lock().await }
    }

    /// With `Some`, says yes to the page's questions until the lock is released: to the harmless ones, and
    /// to those with one of these risks.
    pub(crate) fn accept_dialogs(&self, risks: Option<Vec<Risk>>) {
        self.change(|activity| (activity.accepted_risks, activity.declined) = (risks, None));
    }

    /// The question that was declined because its risk was not among those accepted.
    pub(crate) fn take_declined(&self) -> Option<Question> {
        self.change(|activity| activity.declined.take())
    }

    /// The address of a document that has been asked for and has not come yet.
    pub(super) fn loading(&self) -> Option<String> {
        self.activity.borrow().loading()
    }

    /// Where the document came from, if from the web.
    pub(crate) fn url(&self) -> Option<Url> {
        self.activity.borrow().url.clone()
    }

    /// The HTTP status of the document.
    pub(crate) fn status(&self) -> Option<u64> {
        self.activity.borrow().status
    }

    /// What has happened since the last reply: dialogs, downloads, blocked requests.
    pub(crate) fn take_notes(&self) -> Vec<String> {
        self.change(|activity| std::mem::take(&mut activity.notes))
    }

    pub(super) fn take_opened_window(&self) -> bool {
        self.change(|activity| std::mem::take(&mut activity.opened_window))
    }

    pub(crate) fn note(&self, note: String) {
        self.change(|activity| activity.note(note));
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.activity.borrow().gone
    }

    /// A command to the page. If the page holds it up, whatever the page is doing is stopped.
    pub(super) async fn call(&self, method: &str, params: Value) -> Result<Value, Failure> {
        Ok(self.try_call(method, params).await??)
    }

    /// The inner error is the browser's refusal, which some callers expect.
    async fn try_call(
        &self,
        method: &str,
        params: Value,
    ) -> Result<Result<Value, DevToolsError>, Failure> {
        match self.call_within(self.time_limit()?, method, params).await {
            Err(DevToolsError::TimedOut) => Err(self.interrupt().await),
            Err(DevToolsError::Gone) => Err(DevToolsError::Gone.into()),
            answer => Ok(answer),
        }
    }

    async fn call_within(
        &self,
        limit: Duration,
        method: &str,
        params: Value,
    ) -> Result<Value, DevToolsError> {
        tokio::select! {
            biased;
            () = self.until(|activity| activity.gone) => Err(DevToolsError::Gone),
            answer = self.context.devtools.call_in(Some(&self.session), method, params, limit) => answer,
        }
    }

    async fn interrupt(&self) -> Failure {
        let limit = self.time_limit().unwrap_or_default();
        self.send("Page.stopLoading", json!({}));
        self.send("Runtime.terminateExecution", json!({}));
        // With no script running, `terminateExecution` ends the next one. So give it a dummy.
        let _ = self.call_within(limit, "Runtime.evaluate", json!({ "expression": "0" })).await;
        self.change(Activity::stop_waiting);
        let detail = format!(
            "The page did not finish within {} s, so its loading and its script were stopped. Read \
             it as it is, reload it or close it.",
            limit.as_secs()
        );
        Failure::new(TIMEOUT, detail)
    }

    fn send(&self, method: &str, params: Value) {
        // If the browser has ended, the next call says so.
        let _ = self.context.devtools.send(Some(&self.session), method, params);
    }

    async fn until(&self, condition: impl Fn(&Activity) -> bool) {
        // The sender lives as long as `self`.
        let _ = self
            .activity
            .subscribe()
            .wait_for(|activity| activity.gone || condition(activity))
            .await;
    }

    fn change<T: Default>(&self, change: impl FnOnce(&mut Activity) -> T) -> T {
        let mut result = T::default();
        self.activity.send_modify(|activity| result = change(activity));
        result
    }

    fn time_limit(&self) -> Result<Duration, Failure> {
        Ok(self.context.store.setting::<Settings>()?.timeout())
    }
}
