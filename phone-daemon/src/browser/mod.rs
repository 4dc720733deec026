//! The agent's browser: the app's WebViews or a desktop Chromium, driven over DevTools, with all
//! traffic held to the address block. See `docs/browser.md`.

pub(crate) mod address;
mod backend;
mod devtools;
pub(crate) mod engines;
pub(crate) mod network;
pub(crate) mod page;
mod session;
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
use network::Guard;
pub(crate) use session::{PageRow, Session};
use settings::Paused;

/// Announced when a page may have opened, closed or loaded.
const PAGES: Topic = Topic("browser_pages");

pub(crate) struct Browser {
    store: Arc<Store>,
    journal: Journal,
    bridge: Arc<Bridge>,
    guard: Arc<Guard>,
    session: Mutex<Option<Arc<Session>>>,
    starting: tokio::sync::Mutex<()>,
}

/// A call's access to the browser. Only [`Browser::visit`] makes one.
pub(crate) struct Visit {
    browser: Arc<Browser>,
    pub(crate) permit: Arc<Permit>,
}

impl Browser {
    /// Starts nothing: the browser runs from its first use.
    pub(crate) fn new(store: Arc<Store>, journal: Journal, bridge: Arc<Bridge>) -> Arc<Self> {
        Arc::new(Self {
            guard: Arc::new(Guard::new(store.clone(), bridge.clone())),
            session: Mutex::default(),
            starting: tokio::sync::Mutex::default(),
            store,
            journal,
            bridge,
        })
    }

    /// Does an agent's work, which the owner's pause refuses or cuts short.
    pub(crate) async fn visit<T, F: Future<Output = Result<T, Failure>>>(
        self: &Arc<Self>,
        permit: Permit,
        own_ports: [u16; 2],
        work: impl FnOnce(Visit) -> F,
    ) -> Result<T, Failure> {
        if !permit.holds_any(|operation| operation.switch() == Switch::BrowserControl) {
            return Err(Failure::internal("the permit is not one to use the browser"));
        }
        own_ports.into_iter().for_each(|port| self.guard.protect(port));
        let _enforced = self.guard.enforce(permit.denials());
        let outcome = tokio::select! {
            biased;
            refusal = self.paused() => Err(refusal),
            outcome = work(Visit { browser: self.clone(), permit: Arc::new(permit) }) => outcome,
        };
        self.store.changes.announce(PAGES);
        outcome
    }

    /// The browser, if it has been started and still runs.
    pub(crate) fn running(&self) -> Option<Arc<Session>> {
        let mut session = self.session.lock();
        session.take_if(|session| session.has_ended());
        session.clone()
    }

    pub(crate) async fn pages(&self) -> Result<Vec<PageRow>, Failure> {
        match self.running() {
            Some(session) => session.rows().await,
            None => Ok(Vec::new()),
        }
    }

    pub(crate) async fn shut_down(&self) {
        let session = self.session.lock().take();
        if let Some(session) = session {
            session.stop().await;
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

impl Visit {
    /// The browser, started if need be.
    pub(crate) async fn start(&self) -> Result<Arc<Session>, Failure> {
        let browser = &self.browser;
        let _alone = browser.starting.lock().await;
        if let Some(session) = browser.running() {
            return Ok(session);
        }
        let session =
            Session::start(&browser.store, &browser.journal, &browser.bridge, &browser.guard)
                .await?;
        Ok(browser.session.lock().insert(Arc::new(session)).clone())
    }

    /// The browser, for work on a page that is open already.
    pub(crate) fn session(&self) -> Result<Arc<Session>, Failure> {
        self.browser.running().ok_or_else(session::no_page)
    }

    pub(crate) fn guard(&self) -> &Guard {
        &self.browser.guard
    }
}

fn unavailable(detail: impl Into<Detail>) -> Failure {
    Failure::new(BROWSER_UNAVAILABLE, detail)
}
