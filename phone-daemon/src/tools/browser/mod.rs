//! The `browser` pack.

mod acting;
mod downloading;
mod output_file;
mod pages;
mod pressing;
mod reading;
mod report;
mod saving;
mod searching;
mod storage;
mod uploading;

use std::sync::Arc;

use huahua_protocol::{Failure, Reply, Text, say};
use serde_json::json;
use url::Url;

use super::{Call, Plan, Tool};
use crate::browser::page::Page;
use crate::browser::{BrowserAccess, Instance, address};
use crate::gate::{Feature, Intent, Operation, Permit, SiteAction};
use report::Report;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![
        Tool::new(pages::open),
        Tool::new(pages::navigate),
        Tool::new(pages::history),
        Tool::new(pages::list),
        Tool::new(pages::switch),
        Tool::new(pages::close),
        Tool::new(reading::content),
        Tool::new(pressing::click),
        Tool::new(pressing::input),
        Tool::new(acting::scroll),
        Tool::new(reading::wait),
        Tool::new(acting::eval),
        Tool::new(saving::screenshot),
        Tool::new(searching::search),
        Tool::new(saving::save),
        Tool::new(storage::storage),
        Tool::new(searching::engines),
        Tool::new(downloading::download),
    ]
}

/// The operation on the site of this address. A page without one is blank.
fn site(url: Option<&Url>, action: SiteAction) -> Operation {
    Operation::Site { host: host_of(url), action }
}

/// A blank page has nothing to read, so looking at it takes no site's permission.
fn site_of_page(url: Option<&Url>, action: SiteAction) -> Option<Operation> {
    (url.is_some() || action != SiteAction::Visit).then(|| site(url, action))
}

fn host_of(url: Option<&Url>) -> String {
    url.and_then(Url::host_str).unwrap_or("about:blank").trim_end_matches('.').to_owned()
}

fn plan<F>(
    call: Call,
    intent: Intent,
    work: impl FnOnce(BrowserAccess) -> F + Send + 'static,
) -> Result<Plan, Failure>
where
    F: Future<Output = Result<Reply, Failure>> + Send + 'static,
{
    Plan::new(intent, async move |permit| {
        let daemon = call.daemon(&permit);
        let ports = daemon.ports.get().ok_or_else(|| Failure::internal("no port is open"))?;
        daemon.browser.with_access(permit, [ports.agent.port(), ports.owner.port()], work).await
    })
}

/// What a tool that works on one page is given.
struct Tab {
    instance: Arc<Instance>,
    page: Arc<Page>,
    permit: Arc<Permit>,
    call: Call,
}

/// An intent for [`on_page`], which adds the page's site to it.
fn intent(summary: Text) -> Intent {
    Intent::new(summary, [])
}

/// Plans work on an open page. The page that the prompt names is the one that is used, whichever
/// is current by then.
fn on_page<F>(
    call: Call,
    name: Option<String>,
    (action, mut intent): (SiteAction, Intent),
    work: impl FnOnce(Tab) -> F + Send + 'static,
) -> Result<Plan, Failure>
where
    F: Future<Output = Result<Report, Failure>> + Send + 'static,
{
    let page = call.page(name.as_deref());
    let main = page.as_ref().and_then(|(_, url)| site_of_page(url.as_ref(), action));
    intent.operations.insert(0, main.unwrap_or(Feature::BrowserPages.into()));
    if let Some((_, Some(url))) = &page {
        let url = address::without_secrets(url);
        intent.summary =
            say!("{summary} (page {url})", "{summary}（页面 {url}）", summary = intent.summary);
    }
    let name = page.map(|(id, _)| id).or(name);
    plan(call.clone(), intent, async move |access| {
        let instance = access.instance()?;
        let page = instance.find(name.as_deref())?;
        let checked_work = async move |tab: Tab| {
            // The page may have gone elsewhere while the owner was asked.
            tab.ask_for_site(action).await?;
            work(tab).await
        };
        Tab { instance, page, permit: access.permit, call }.run(checked_work).await
    })
}

impl Tab {
    /// The bytes that a reply has for what was read.
    fn byte_budget(&self) -> usize {
        report::byte_budget(&self.call)
    }

    /// Whose element numbers count.
    fn client(&self) -> &str {
        &self.call.caller.client.id
    }

    /// Takes the site that the page is at now through the gate, unless the permit holds it.
    async fn ask_for_site(&self, action: SiteAction) -> Result<(), Failure> {
        let url = self.page.url();
        let (operation, host) = (site_of_page(url.as_ref(), action), host_of(url.as_ref()));
        if let Some(operation) = operation.filter(|operation| !self.permit.holds(operation)) {
            let summary =
                say!("Go on at {host}, where the page has led", "页面已转到 {host}，在那里继续");
            self.permit.extend(&Intent::new(summary, [operation])).await?;
        }
        Ok(())
    }

    async fn run<F>(self, work: impl FnOnce(Self) -> F) -> Result<Reply, Failure>
    where
        F: Future<Output = Result<Report, Failure>>,
    {
        let (instance, page, permit) =
            (self.instance.clone(), self.page.clone(), self.permit.clone());
        let _lock = page.lock().await;
        let outcome = async {
            instance.show(&page).await?;
            work(self).await
        };
        let outcome = outcome.await;
        if page.is_gone() {
            instance.close(&page).await;
        }
        let report = outcome?;
        instance.adopt_windows(&page).await?;
        // The work is done and must not be repeated, so a new site is withheld and not asked for.
        let url = page.url();
        let [browse, script] =
            [SiteAction::Visit, SiteAction::Script].map(|action| site(url.as_ref(), action));
        if url.is_some() && !permit.admits(&browse) && !permit.holds(&script) {
            let note = "It was done, and led to a site that the owner has not allowed. Reading the \
                        page asks them, unless they deny the site.";
            return Ok(Reply::json(
                &json!({ "page": page.id, "site": host_of(url.as_ref()), "note": note }),
            ));
        }
        Ok(report.into_reply(instance.row(&page).await?, &page))
    }
}

/// Browsing a page, as opposed to running a script in it.
fn browse_intent(summary: Text) -> (SiteAction, Intent) {
    (SiteAction::Visit, intent(summary))
}
