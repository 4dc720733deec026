//! The daemon's services, put together. Tools and routes reach them through [`Daemon`].

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use huahua_protocol::Failure;
use serde::{Deserialize, Serialize};

use crate::access::{Addresses, Clients, Identity, Pairings, Sessions};
use crate::apps::Apps;
use crate::bridge::Bridge;
use crate::browser::Browser;
use crate::files::Files;
use crate::gate::Gate;
use crate::journal::Journal;
use crate::packs::Packs;
use crate::platform;
use crate::screen::Screen;
use crate::screen::driver::{Choice, Drivers};
use crate::shell::Shell;
use crate::stats::Stats;
use crate::store::{Setting, Store};
use crate::tasks::Tasks;

pub(crate) struct Daemon {
    pub(crate) store: Arc<Store>,
    pub(crate) identity: Arc<Identity>,
    pub(crate) clients: Arc<Clients>,
    pub(crate) pairings: Arc<Pairings>,
    pub(crate) sessions: Sessions,
    pub(crate) addresses: Addresses,
    pub(crate) journal: Journal,
    pub(crate) gate: Arc<Gate>,
    pub(crate) tasks: Arc<Tasks>,
    pub(crate) bridge: Arc<Bridge>,
    pub(crate) screen: Screen,
    pub(crate) files: Arc<Files>,
    pub(crate) shell: Shell,
    pub(crate) browser: Arc<Browser>,
    pub(crate) apps: Arc<Apps>,
    pub(crate) packs: Packs,
    pub(crate) stats: Stats,
    /// Unset while an owner's command works on the store of a daemon that is not running.
    pub(crate) ports: OnceLock<Ports>,
    pub(crate) started: Instant,
}

/// What `serve` is told on its command line.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) screen: Choice,
    pub(crate) bridge_secret: Option<String>,
    pub(crate) session_lifetime: Duration,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ports {
    pub(crate) agent: SocketAddr,
    pub(crate) owner: SocketAddr,
}

impl Ports {
    /// Where agents reach the daemon, the likeliest first.
    pub(crate) fn agent_addresses(&self) -> Vec<SocketAddr> {
        let with_port = |ip: IpAddr| SocketAddr::new(ip, self.agent.port());
        platform::reachable_addresses(self.agent.ip()).into_iter().map(with_port).collect()
    }

    pub(crate) fn agent_address(&self) -> SocketAddr {
        self.agent_addresses().first().copied().unwrap_or(self.agent)
    }
}

impl Daemon {
    pub(crate) fn new(store: Store, options: Options) -> Result<Arc<Self>, Failure> {
        let store = Arc::new(store);
        let identity = Arc::new(Identity::load_or_create(&store)?);
        let clients = Arc::new(Clients::load(store.clone())?);
        let journal = Journal::open(store.clone())?;
        let gate = Gate::new(store.clone(), journal.clone());
        let tasks = Tasks::new(store.clone(), journal.clone(), gate.clone())?;
        let bridge = Bridge::new(options.bridge_secret, store.changes.clone());
        Ok(Arc::new(Self {
            pairings: Pairings::new(
                store.clone(),
                journal.clone(),
                identity.clone(),
                clients.clone(),
                gate.approvals.clone(),
            ),
            sessions: Sessions::new(identity.clone(), clients.clone(), options.session_lifetime),
            addresses: Addresses::new(store.clone(), gate.clone()),
            screen: Screen::new(
                Drivers::new(options.screen, bridge.clone()),
                store.clone(),
                tasks.clone(),
            ),
            files: Files::new(store.clone(), bridge.clone(), options.roots)?,
            shell: Shell::new(store.clone(), bridge.clone(), tasks.pauses()),
            browser: Browser::new(store.clone(), journal.clone(), bridge.clone()),
            apps: Apps::new(bridge.clone()),
            packs: Packs::new(store.clone()),
            stats: Stats::new(store.clone()),
            ports: OnceLock::new(),
            started: Instant::now(),
            store,
            identity,
            clients,
            journal,
            gate,
            tasks,
            bridge,
        }))
    }

    /// What hosts and agents call this phone.
    pub(crate) fn name(&self) -> String {
        let name = self.store.setting::<DeviceName>().ok().and_then(|name| name.0.clone());
        name.unwrap_or_else(|| "Android phone".into())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct DeviceName(pub(crate) Option<String>);

impl Setting for DeviceName {
    const KEY: &'static str = "device_name";
}
