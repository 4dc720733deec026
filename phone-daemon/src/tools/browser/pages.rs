//! Opening, loading, listing and closing pages.

use std::time::Duration;

use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::tools::browser::{Close, History, Navigate, Open, Pages, Switch, Travel};
use huahua_protocol::{Failure, Reply, say};
use serde_json::json;
use url::Url;

use super::{Report, Tab, browsing, on_page, plan, site};
use crate::browser::page::Page;
use crate::browser::{Visit, address};
use crate::gate::{Feature, Intent, SiteAction};
use crate::tools::{Call, Plan};

/// A URL to load, and where.
pub(super) struct Load {
    pub(super) url: Url,
    pub(super) place: Place,
    pub(super) wait_ms: u64,
    pub(super) user_agent: Option<String>,
    pub(super) cookies: Option<String>,
}

pub(super) enum Place {
    New,
    /// A new page if there is none.
    Current,
    Named(String),
}

pub(super) async fn open(call: Call, args: Open) -> Result<Plan, Failure> {
    let Open { url, wait_ms, ua: user_agent, cookies } = args;
    load(call, Load { url: address::parse(&url)?, place: Place::New, wait_ms, user_agent, cookies })
}

pub(super) async fn navigate(call: Call, args: Navigate) -> Result<Plan, Failure> {
    let Navigate { url, page, wait_ms, ua: user_agent, cookies } = args;
    let place = page.filter(|name| !name.is_empty()).map_or(Place::Current, Place::Named);
    load(call, Load { url: address::parse(&url)?, place, wait_ms, user_agent, cookies })
}

fn load(call: Call, load: Load) -> Result<Plan, Failure> {
    let url = address::without_secrets(&load.url);
    let summary = say!("Open {url} in the browser", "在浏览器中打开 {url}");
    let mut intent =
        Intent::new(summary, [site(Some(&load.url), SiteAction::Visit)]).showing(load.url.as_str());
    if load.cookies.as_ref().is_some_and(|cookies| !cookies.is_empty()) {
        intent.operations.push(site(Some(&load.url), SiteAction::Cookies));
    }
    plan(call, intent, |visit| load.run(visit, async |_| Ok(Report::default())))
}

impl Load {
    /// Loads the URL and goes on with `then`. A new page that did not load is closed again.
    pub(super) async fn run<F>(
        self,
        visit: Visit,
        then: impl FnOnce(Tab) -> F,
    ) -> Result<Reply, Failure>
    where
        F: Future<Output = Result<Report, Failure>>,
    {
        let session = visit.start().await?;
        let existing = match &self.place {
            Place::New => None,
            Place::Current => session.find(None).ok().filter(|page| !page.is_gone()),
            Place::Named(name) => Some(session.find(Some(name))?),
        };
        let (is_new, page) = match existing {
            Some(page) => (false, page),
            None => (true, session.open().await?),
        };
        let tab = Tab { session, page, permit: visit.permit, client: String::new() };
        let work = async move |tab: Tab| match self.navigate(&tab.page).await {
            Ok(()) => {
                tab.ask_for_site(SiteAction::Visit).await?;
                then(tab).await
            }
            Err(failure) => {
                // What arrived before the time ran out can still be read.
                if is_new && (failure.code != TIMEOUT || tab.page.url().is_none()) {
                    tab.session.close(&tab.page).await;
                }
                Err(failure)
            }
        };
        tab.run(work).await
    }

    async fn navigate(&self, page: &Page) -> Result<(), Failure> {
        if let Some(choice) = self.user_agent.as_ref().filter(|it| !it.is_empty()) {
            page.set_user_agent(choice).await?;
        }
        if let Some(cookies) = &self.cookies {
            page.set_cookies(&self.url, cookies).await?;
        }
        page.navigate(&self.url, Duration::from_millis(self.wait_ms)).await
    }
}

pub(super) async fn history(call: Call, args: History) -> Result<Plan, Failure> {
    let summary = match args.action {
        Travel::Back => say!("Go back in the browser", "在浏览器中后退"),
        Travel::Forward => say!("Go forward in the browser", "在浏览器中前进"),
        Travel::Reload => say!("Reload in the browser", "在浏览器中刷新"),
    };
    on_page(call, args.page, browsing(summary), async move |tab| {
        tab.page.travel(args.action).await.map(|()| Report::default())
    })
}

pub(super) async fn list(call: Call, _: Pages) -> Result<Plan, Failure> {
    let summary = say!("List the browser's pages", "查看浏览器的页面列表");
    plan(call.clone(), Intent::new(summary, [Feature::BrowserPages.into()]), async move |visit| {
        let browser = &call.daemon(&visit.permit).browser;
        Ok(Reply::json(&json!({ "pages": browser.pages().await? })))
    })
}

pub(super) async fn switch(call: Call, args: Switch) -> Result<Plan, Failure> {
    on_page(
        call,
        Some(args.page),
        browsing(say!("Switch pages in the browser", "在浏览器中切换页面")),
        async |tab| tab.session.switch(&tab.page).await.map(|()| Report::default()),
    )
}

pub(super) async fn close(call: Call, args: Close) -> Result<Plan, Failure> {
    let name = args.page.filter(|name| !name.trim().eq_ignore_ascii_case("all"));
    let summary = if name.is_some() {
        say!("Close a browser page", "关闭一个浏览器页面")
    } else {
        say!("Close every browser page", "关闭全部浏览器页面")
    };
    plan(call, Intent::new(summary, [Feature::CloseBrowserPages.into()]), async move |visit| {
        let Ok(session) = visit.session() else { return Ok(Reply::json(&json!({ "closed": [] }))) };
        let pages = match name {
            Some(name) => vec![session.find(Some(&name))?],
            None => session.all(),
        };
        for page in &pages {
            session.close(page).await;
        }
        let closed: Vec<_> = pages.iter().map(|page| &page.id).collect();
        Ok(Reply::json(&json!({ "closed": closed })))
    })
}
