//! A running browser and its list of pages.

use std::sync::Arc;

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::{Failure, say, secret};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::backend::Backend;
use super::devtools::{DevTools, DevToolsError, TargetInfo};
use super::network::{AddressFilter, Proxy};
use super::page::{Page, PageContext};
use super::settings::Settings;
use super::{PAGES, unavailable};
use crate::bridge::Bridge;
use crate::journal::Journal;
use crate::store::Store;
use crate::text::shortened;

pub(crate) struct Instance {
    context: Arc<PageContext>,
    backend: Arc<Backend>,
    pages: Mutex<Pages>,
    /// Held while pages are added, so that the limit holds and none is mistaken for a pop-up.
    adding: tokio::sync::Mutex<()>,
    proxy: Proxy,
}

#[derive(Default)]
struct Pages {
    open: Vec<Arc<Page>>,
    current: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PageRow {
    pub(crate) page: String,
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) current: bool,
    /// Whether `url` has been asked for and has not answered yet.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) loading: bool,
}

impl Instance {
    pub(super) async fn start(
        store: &Arc<Store>,
        journal: &Journal,
        bridge: &Arc<Bridge>,
        filter: &Arc<AddressFilter>,
    ) -> Result<Self, Failure> {
        let proxy = Proxy::start(filter.clone()).await.map_err(Failure::internal)?;
        let (backend, devtools) = Backend::start(store, journal, bridge, proxy.address).await?;
        let version = devtools.call("Browser.getVersion", json!({})).await?;
        let own_user_agent = version["userAgent"].as_str().unwrap_or_default().to_owned();
        let instance = Self {
            context: Arc::new(PageContext {
                devtools,
                store: store.clone(),
                filter: filter.clone(),
                own_user_agent,
            }),
            backend: Arc::new(backend),
            pages: Mutex::default(),
            adding: tokio::sync::Mutex::default(),
            proxy,
        };
        instance.verify_proxy().await?;
        Ok(instance)
    }

    /// Checks that the browser uses the proxy, by loading the proxy's own port. The filter records a
    /// refusal only if the request came through the proxy. Browsers bypass proxies for loopback by
    /// default, so this is the case most likely to fail.
    async fn verify_proxy(&self) -> Result<(), Failure> {
        let url = format!("http://{}/", self.proxy.address);
        let probed = url.clone();
        self.on_scratch_page(async move |page| page.probe(&probed).await).await?;
        self.context.filter.failure_for(&url).map(drop).ok_or_else(|| {
            unavailable(
                "The browser does not send its traffic through HuAHua's address block, so it is \
                 not used. Update Android System WebView, or remove the proxy policy of Chromium.",
            )
        })
    }

    /// Opens a blank page and makes it the current one.
    pub(crate) async fn open(&self) -> Result<Arc<Page>, Failure> {
        let _lock = self.adding.lock().await;
        self.check_page_limit().await?;
        let (page, pending) = self.create().await?;
        pending.keep();
        self.pages.lock().open.push(page.clone());
        self.switch(&page).await?;
        self.context.store.changes.announce(PAGES);
        Ok(page)
    }

    /// For work on cookies, which WebView offers only through a page.
    pub(crate) async fn on_any_page<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        work: impl FnOnce(Arc<Page>) -> F,
    ) -> Result<T, Failure> {
        match self.find(None) {
            Ok(page) if !page.is_gone() => work(page).await,
            _ => self.on_scratch_page(work).await,
        }
    }

    async fn on_scratch_page<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        work: impl FnOnce(Arc<Page>) -> F,
    ) -> Result<T, Failure> {
        let _lock = self.adding.lock().await;
        let (page, _pending) = self.create().await?;
        work(page).await
    }

    /// By id, by position from 1, or by the start of an id. Without a name, the current page.
    pub(crate) fn find(&self, name: Option<&str>) -> Result<Arc<Page>, Failure> {
        let Pages { open, current } = &*self.pages.lock();
        let Some(name) = name.map(str::trim).filter(|name| !name.is_empty()) else {
            return open.iter().find(|page| page.id == *current).cloned().ok_or_else(no_page);
        };
        let matches: Vec<_> = match name.parse::<usize>() {
            Ok(position) => open.get(position.wrapping_sub(1)).into_iter().collect(),
            Err(_) => open.iter().filter(|page| page.id.starts_with(name)).collect(),
        };
        let [page] = matches[..] else {
            let name = shortened(name, 40);
            let detail = say!(
                "{name:?} does not name one page. List the pages with browser_pages.",
                "{name:?} 不对应唯一的页面。请先查看页面列表。"
            );
            return Err(Failure::new(NOT_FOUND, detail));
        };
        Ok(page.clone())
    }

    pub(crate) fn all(&self) -> Vec<Arc<Page>> {
        self.pages.lock().open.clone()
    }

    pub(crate) async fn switch(&self, page: &Page) -> Result<(), Failure> {
        self.pages.lock().current.clone_from(&page.id);
        self.show(page).await
    }

    /// Brings the page to the front, where it draws, and where the owner sees what the agent does.
    pub(crate) async fn show(&self, page: &Page) -> Result<(), Failure> {
        self.backend.show(page).await
    }

    pub(crate) async fn screenshot(&self, page: &Page) -> Result<Vec<u8>, Failure> {
        self.backend.screenshot(page).await
    }

    pub(crate) async fn close(&self, page: &Page) {
        {
            let Pages { open, current } = &mut *self.pages.lock();
            open.retain(|other| other.id != page.id);
            if *current == page.id {
                *current = open.last().map(|page| page.id.clone()).unwrap_or_default();
            }
        }
        self.backend.close(self.devtools(), &page.id, &page.target).await;
        self.context.store.changes.announce(PAGES);
    }

    pub(crate) async fn rows(&self) -> Result<Vec<PageRow>, Failure> {
        self.close_gone_pages().await;
        let targets = self.devtools().targets().await?;
        let pages = self.pages.lock();
        let row = |page: &Arc<Page>| {
            let target = targets.iter().find(|target| target.target_id == page.target)?;
            let loading = page.loading().filter(|_| page.url().is_none());
            Some(PageRow {
                page: page.id.clone(),
                url: shortened(loading.as_ref().unwrap_or(&target.url), 2000),
                loading: loading.is_some(),
                title: shortened(&target.title, 300),
                current: page.id == pages.current,
            })
        };
        Ok(pages.open.iter().filter_map(row).collect())
    }

    pub(crate) async fn row(&self, page: &Page) -> Result<PageRow, Failure> {
        let row = self.rows().await?.into_iter().find(|row| row.page == page.id);
        Ok(row.ok_or(DevToolsError::Gone)?)
    }

    /// Lists the windows that a page has opened in Chromium. A WebView loads them in place.
    pub(crate) async fn adopt_windows(&self, opener: &Page) -> Result<(), Failure> {
        if !opener.take_opened_window() || !matches!(*self.backend, Backend::Chromium { .. }) {
            return Ok(());
        }
        let _lock = self.adding.lock().await;
        let known = self.all();
        let mut targets = self.devtools().targets().await?;
        targets.retain(|window| known.iter().all(|page| page.target != window.target_id));
        // A new window may have opened one of its own before anyone was listening to it.
        let mut parents = vec![(opener.target.clone(), opener.url())];
        while let Some((parent, parent_url)) = parents.pop() {
            let is_child = |window: &&TargetInfo| window.opener_id.as_ref() == Some(&parent);
            for TargetInfo { target_id, .. } in targets.iter().filter(is_child) {
                let pending = self.pending(new_id(), target_id.clone());
                let adopted = async {
                    self.check_page_limit().await?;
                    let page = Page::attach(&self.context, &pending.id, &pending.target).await?;
                    page.learn_url(parent_url.clone()).await.map(|()| page)
                };
                opener.note(match adopted.await {
                    Ok(page) => {
                        pending.keep();
                        parents.push((page.target.clone(), page.url()));
                        self.pages.lock().open.push(page.clone());
                        format!(
                            "A new window opened as page {}. Name it in `page` to use it.",
                            page.id
                        )
                    }
                    Err(failure) => format!("A new window was closed. {}", failure.detail),
                });
            }
        }
        Ok(())
    }

    pub(super) fn has_ended(&self) -> bool {
        self.devtools().has_ended()
    }

    pub(super) async fn stop(&self) {
        self.backend.stop(self.devtools()).await;
    }

    async fn create(&self) -> Result<(Arc<Page>, PendingPage), Failure> {
        let mut pending = self.pending(new_id(), String::new());
        pending.target = self.backend.create(self.devtools(), &pending.id).await?;
        Ok((Page::attach(&self.context, &pending.id, &pending.target).await?, pending))
    }

    fn pending(&self, id: String, target: String) -> PendingPage {
        PendingPage { owner: Some((self.backend.clone(), self.context.clone())), id, target }
    }

    async fn check_page_limit(&self) -> Result<(), Failure> {
        self.close_gone_pages().await;
        let limit = self.context.store.setting::<Settings>()?.max_pages;
        if self.pages.lock().open.len() < limit {
            return Ok(());
        }
        let detail =
            format!("The limit is {limit} open pages. Close one, or use browser_navigate.");
        Err(Failure::new(LIMIT_EXCEEDED, detail))
    }

    async fn close_gone_pages(&self) {
        for page in self.all().iter().filter(|page| page.is_gone()) {
            self.close(page).await;
        }
    }

    fn devtools(&self) -> &DevTools {
        &self.context.devtools
    }
}

/// A page that is not in the list yet. Dropping it closes the page, so a cancelled call leaves none.
struct PendingPage {
    owner: Option<(Arc<Backend>, Arc<PageContext>)>,
    id: String,
    target: String,
}

impl PendingPage {
    fn keep(mut self) {
        self.owner = None;
    }
}

impl Drop for PendingPage {
    fn drop(&mut self) {
        if let Some((backend, context)) = self.owner.take() {
            let (id, target) = (self.id.clone(), self.target.clone());
            tokio::spawn(async move { backend.close(&context.devtools, &id, &target).await });
        }
    }
}

pub(super) fn no_page() -> Failure {
    Failure::new(NOT_FOUND, say!("No page is open. Call browser_open.", "没有打开的页面。"))
}

/// It starts with a letter, so that it is never read as a position.
fn new_id() -> String {
    format!("p{:06x}", u32::from_be_bytes(secret::random()) >> 8)
}
