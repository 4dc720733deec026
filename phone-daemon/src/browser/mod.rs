//! The agent's browser: the app's WebViews or a desktop Chromium, driven over DevTools, with all
//! traffic passing the address filter. See `docs/browser.md`.

pub(crate) mod address;
mod backend;
mod devtools;
pub(crate) mod engines;
mod instance;
pub(crate) mod network;
pub(crate) mod page;
pub(crate) mod settings;

use std::sync::Arc;

use huahua_protocol::Failure;
use huahua_protocol::failure::Detail;
use huahua_protocol::tools::browser::{BROWSER_PAUSED, BROWSER_UNAVAILABLE};
use parking_lot::Mutex;

use crate::bridge::Bridge;
use crate::changes::Topic;
use crate::gate::{Permit, Switch};
use crate::journal::Journal;
use crate::store::Store;
pub(crate) use instance::{Instance, PageRow};
use network::AddressFilter;
use settings::Paused;

/// Announced when a page may have opened, closed or loaded.
const PAGES: Topic = Topic("browser_pages");

pub(crate) struct Browser {
    store: Arc<Store>,
    journal: Journal,
    bridge: Arc<Bridge>,
    filter: Arc<AddressFilter>,
    instance: Mutex<Option<Arc<Instance>>>,
    starting: tokio::sync::Mutex<()>,
}

/// A call's access to the browser. Only [`Browser::with_access`] makes one.
pub(crate) struct BrowserAccess {
    browser: Arc<Browser>,
    pub(crate) permit: Arc<Permit>,
}

impl Browser {
    /// Starts nothing: the browser runs from its first use.
    pub(crate) fn new(store: Arc<Store>, journal: Journal, bridge: Arc<Bridge>) -> Arc<Self> {
        Arc::new(Self {
            filter: Arc::new(AddressFilter::new(store.clone(), bridge.clone())),
            instance: Mutex::default(),
            starting: tokio::sync::Mutex::default(),
            store,
            journal,
            bridge,
        })
    }

    /// Does an agent's work, which the owner's pause refuses or cuts short.
    pub(crate) async fn with_access<T, F: Future<Output = Result<T, Failure>>>(
        self: &Arc<Self>,
        permit: Permit,
        own_ports: [u16; 2],
        work: impl FnOnce(BrowserAccess) -> F,
    ) -> Result<T, Failure> {
        if !permit.holds_any(|operation| operation.switch() == Switch::BrowserControl) {
            return Err(Failure::internal("the permit is not one to use the browser"));
        }
        own_ports.into_iter().for_each(|port| self.filter.block_own_port(port));
        let _enforced = self.filter.enforce(permit.denials());
        let outcome = tokio::select! {
            biased;
            refusal = self.paused() => Err(refusal),
            outcome = work(BrowserAccess { browser: self.clone(), permit: Arc::new(permit) }) => outcome,
        };
        self.store.changes.announce(PAGES);
        outcome
    }

    /// The browser, if it has been started and still runs.
    pub(crate) fn running(&self) -> Option<Arc<Instance>> {
        let mut instance = self.instance.lock();
        instance.take_if(|instance| instance.has_ended());
        instance.clone()
    }

    pub(crate) async fn pages(&self) -> Result<Vec<PageRow>, Failure> {
        match self.running() {
            Some(instance) => instance.rows().await,
            None => Ok(Vec::new()),
        }
    }

    pub(crate) async fn shut_down(&self) {
        let instance = self.instance.lock().take();
        if let Some(instance) = instance {
            instance.stop().await;
        }
    }

    async fn paused(&self) -> Failure {
        let mut changes = self.store.changes.watch();
        loop {
            match self.store.setting::<Paused>() {
                Ok(paused) if paused.0 => break,
                Ok(_) => changes.changed(Paused::TOPIC).await,
                Err(failure) => return failure,
            }
        }
        let detail = "The owner has paused the browser. Ask the user to resume it, then read the \
                      page again.";
        Failure::new(BROWSER_PAUSED, detail)
    }
}

impl BrowserAccess {
    /// The browser, started if need be.
    pub(crate) async fn start(&self) -> Result<Arc<Instance>, Failure> {
        let browser = &self.browser;
        let _lock = browser.starting.lock().await;
        if let Some(instance) = browser.running() {
            return Ok(instance);
        }
        let instance =
            Instance::start(&browser.store, &browser.journal, &browser.bridge, &browser.filter)
                .await?;
        Ok(browser.instance.lock().insert(Arc::new(instance)).clone())
    }

    /// The browser, for work on a page that is open already.
    pub(crate) fn instance(&self) -> Result<Arc<Instance>, Failure> {
        self.browser.running().ok_or_else(instance::no_page)
    }

    pub(crate) fn filter(&self) -> &AddressFilter {
        &self.browser.filter
    }
}

fn unavailable(detail: impl Into<Detail>) -> Failure {
    Failure::new(BROWSER_UNAVAILABLE, detail)
}
