//! The `browser` pack.

mod acting;
mod pages;
mod reading;
mod report;
mod saving;
mod searching;
mod storage;

use std::sync::Arc;

use huahua_protocol::{Failure, Reply};

use super::{Call, Plan, Tool};
use crate::browser::page::Page;
use crate::browser::{Session, Visit, address};
use crate::gate::{Effect, Intent, Permit, Switch};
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
        Tool::new(acting::click),
        Tool::new(acting::input),
        Tool::new(acting::scroll),
        Tool::new(reading::wait),
        Tool::new(acting::eval),
        Tool::new(saving::screenshot),
        Tool::new(searching::search),
        Tool::new(saving::save),
        Tool::new(storage::storage),
        Tool::new(searching::engines),
        Tool::new(saving::download),
    ]
}

fn intent(summary: impl Into<String>) -> Intent {
    Intent::new(summary, [Effect::Use(Switch::BrowserControl)])
}

fn plan<F>(
    call: Call,
    intent: Intent,
    work: impl FnOnce(Visit) -> F + Send + 'static,
) -> Result<Plan, Failure>
where
    F: Future<Output = Result<Reply, Failure>> + Send + 'static,
{
    Plan::new(intent, async move |permit| {
        let ports = call.daemon.ports.get().ok_or_else(|| Failure::internal("no port is open"))?;
        call.daemon.browser.visit(permit, [ports.agent.port(), ports.owner.port()], work).await
    })
}

/// What a tool that works on one page is given.
struct Tab {
    session: Arc<Session>,
    page: Arc<Page>,
    permit: Arc<Permit>,
    client: String,
}

/// Plans work on an open page. The page that the prompt names is the one that is used, whichever
/// is current by then.
fn on_page<F>(
    call: Call,
    name: Option<String>,
    mut intent: Intent,
    work: impl FnOnce(Tab) -> F + Send + 'static,
) -> Result<Plan, Failure>
where
    F: Future<Output = Result<Report, Failure>> + Send + 'static,
{
    let page = peek(&call, name.as_deref());
    if let Some(url) = page.as_ref().and_then(|page| page.url()) {
        intent.summary += &format!(" (page {})", address::without_secrets(&url));
    }
    let (name, client) = (page.map(|page| page.id.clone()).or(name), call.caller.client.id.clone());
    plan(call, intent, async move |visit| {
        let session = visit.session()?;
        let page = session.find(name.as_deref())?;
        Tab { session, page, permit: visit.permit, client }.run(work).await
    })
}

/// The page as it is before the gate has spoken. For the owner's prompt, never for the agent.
fn peek(call: &Call, name: Option<&str>) -> Option<Arc<Page>> {
    call.daemon.browser.running()?.find(name).ok()
}

impl Tab {
    async fn run<F>(self, work: impl FnOnce(Self) -> F) -> Result<Reply, Failure>
    where
        F: Future<Output = Result<Report, Failure>>,
    {
        let (session, page) = (self.session.clone(), self.page.clone());
        let _turn = page.take_turn().await;
        let outcome = async {
            session.show(&page).await?;
            work(self).await
        };
        let outcome = outcome.await;
        if page.is_gone() {
            session.close(&page).await;
        }
        let report = outcome?;
        session.adopt_windows(&page).await?;
        Ok(report.into_reply(session.row(&page).await?, &page))
    }
}
