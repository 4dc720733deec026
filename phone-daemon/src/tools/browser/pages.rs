//! Opening, loading, listing and closing pages.

use std::time::Duration;

use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::tools::browser::{Close, History, Navigate, Open, Pages, Switch, Travel};
use huahua_protocol::{Failure, Reply, say};
use serde_json::json;
use url::Url;

use super::storage::not_stored_note;
use super::{Report, Tab, browse_intent, on_page, plan, site, site_of_page};
use crate::browser::page::Page;
use crate::browser::{BrowserAccess, address};
use crate::gate::{Feature, Intent, Permit, SiteAction};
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
    plan(call.clone(), intent, |access| load.run(call, access, async |_| Ok(Report::default())))
}

impl Load {
    /// Loads the URL and goes on with `then`. A new page whose load failed is closed again.
    pub(super) async fn run<F>(
        self,
        call: Call,
        access: BrowserAccess,
        then: impl FnOnce(Tab) -> F,
    ) -> Result<Reply, Failure>
    where
        F: Future<Output = Result<Report, Failure>>,
    {
        let instance = access.start().await?;
        let existing = match &self.place {
            Place::New => None,
            Place::Current => instance.find(None).ok().filter(|page| !page.is_gone()),
            Place::Named(name) => Some(instance.find(Some(name))?),
        };
        let (is_new, page) = match existing {
            Some(page) => (false, page),
            None => (true, instance.open().await?),
        };
        let tab = Tab { instance, page, permit: access.permit, call };
        let work = async move |tab: Tab| match self.navigate(&tab.page).await {
            Ok(()) => {
                tab.ask_for_site(SiteAction::Visit).await?;
                then(tab).await
            }
            Err(failure) if failure.code == TIMEOUT && is_new && tab.page.url().is_none() => {
                let detail = format!(
                    "The site did not answer in time. Page {} stays open and is blank. Try again \
                     with browser_navigate, or close it.",
                    tab.page.id
                );
                Err(Failure::new(TIMEOUT, detail))
            }
            Err(failure) => {
                // What arrived before the time ran out can still be read.
                if is_new && failure.code != TIMEOUT {
                    tab.instance.close(&tab.page).await;
                }
                Err(failure)
            }
        };
        tab.run(work).await
    }

    async fn navigate(&self, page: &Page) -> Result<(), Failure> {
        if let Some(choice) = self.user_agent.as_ref().filter(|choice| !choice.is_empty()) {
            page.set_user_agent(choice).await?;
        }
        if let Some(cookies) = &self.cookies {
            let stored = page.set_cookies(&self.url, cookies).await?;
            not_stored_note(&stored.missing).into_iter().for_each(|note| page.note(note));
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
    on_page(call, args.page, browse_intent(summary), async move |tab| {
        tab.page.go_in_history(args.action).await.map(|()| Report::default())
    })
}

pub(super) async fn list(call: Call, _: Pages) -> Result<Plan, Failure> {
    let summary = say!("List the browser's pages", "查看浏览器的页面列表");
    plan(call.clone(), Intent::new(summary, [Feature::BrowserPages.into()]), async move |access| {
        let browser = &call.daemon(&access.permit).browser;
        let mut pages = browser.pages().await?;
        for row in &mut pages {
            // The two differ while a page loads, and for a blank window that its opener wrote to.
            let shown = call.page(Some(&row.page)).and_then(|(_, url)| url);
            let urls = [shown, address::of_document(&row.url)];
            if !urls.into_iter().all(|url| may_see(&access.permit, url)) {
                (row.url, row.title) =
                    (String::new(), "A site that you have not been allowed".into());
            }
        }
        Ok(Reply::json(&json!({ "pages": pages })))
    })
}

pub(super) async fn switch(call: Call, args: Switch) -> Result<Plan, Failure> {
    on_page(
        call,
        Some(args.page),
        browse_intent(say!("Switch pages in the browser", "在浏览器中切换页面")),
        async |tab| tab.instance.switch(&tab.page).await.map(|()| Report::default()),
    )
}

pub(super) async fn close(call: Call, args: Close) -> Result<Plan, Failure> {
    let name = args.page.filter(|name| !name.trim().eq_ignore_ascii_case("all"));
    let summary = if name.is_some() {
        say!("Close a browser page", "关闭一个浏览器页面")
    } else {
        say!("Close every browser page", "关闭全部浏览器页面")
    };
    let closing = Intent::new(summary.clone(), [Feature::CloseBrowserPages.into()]);
    plan(call, Intent::new(summary, [Feature::BrowserPages.into()]), async move |access| {
        let Ok(instance) = access.instance() else {
            return Ok(Reply::json(&json!({ "closed": [] })));
        };
        let pages = match name {
            Some(name) => vec![instance.find(Some(&name))?],
            None => instance.all(),
        };
        // A client closes the pages of its own sites without asking.
        if !pages.iter().all(|page| may_see(&access.permit, page.url())) {
            access.permit.extend(&closing).await?;
        }
        for page in &pages {
            instance.close(page).await;
        }
        let closed: Vec<_> = pages.iter().map(|page| &page.id).collect();
        Ok(Reply::json(&json!({ "closed": closed })))
    })
}

fn may_see(permit: &Permit, url: Option<Url>) -> bool {
    site_of_page(url.as_ref(), SiteAction::Visit).is_none_or(|operation| permit.admits(&operation))
}
