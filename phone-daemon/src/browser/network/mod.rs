//! The address filter. Every connection of a page or a download is made to an address that
//! [`AddressFilter::resolve`] returned, so no redirect and no change of DNS can lead anywhere else.

mod allowance;
pub(crate) mod disposition;
mod download;
mod proxy;
mod ranges;

use std::collections::{HashSet, VecDeque};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::DENIED_BY_POLICY;
use huahua_protocol::tools::browser::{ADDRESS_BLOCKED, LOAD_FAILED};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::watch;
use url::{Host, Url};

use super::settings::Settings;
use crate::bridge::{AppMethod, Bridge};
use crate::gate::{Denials, Operation, SiteAction};
use crate::store::Store;
pub(crate) use allowance::Allowance;
pub(crate) use download::Download;
pub(super) use proxy::Proxy;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const REMEMBERED_FAILURES: usize = 128;

pub(crate) struct AddressFilter {
    store: Arc<Store>,
    bridge: Arc<Bridge>,
    own_ports: Mutex<HashSet<u16>>,
    /// The sites denied to each running call, and to the last call, whose page may still be loading.
    denials: watch::Sender<Vec<Arc<Denials>>>,
    /// The browser learns only that the proxy said no. The reasons are kept here, newest first.
    failures: Mutex<VecDeque<(HostPort, Failure)>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct HostPort {
    host: Host,
    port: u16,
}

impl HostPort {
    fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default()? })
    }

    fn unreachable(&self, why: impl std::fmt::Display) -> Failure {
        let Self { host, port } = self;
        Failure::new(LOAD_FAILED, format!("{host}:{port} cannot be reached: {why}. Check the URL."))
    }
}

impl AddressFilter {
    pub(super) fn new(store: Arc<Store>, bridge: Arc<Bridge>) -> Self {
        let denials = watch::Sender::default();
        Self { store, bridge, denials, own_ports: Mutex::default(), failures: Mutex::default() }
    }

    /// Blocks the sites that rules deny to a call: while the result lives, and then until the next
    /// call. A connection does not say which page it is for, so this holds for all of them.
    pub(super) fn enforce(&self, denials: Denials) -> Arc<Denials> {
        let denials = Arc::new(denials);
        self.denials.send_modify(|all| {
            all.retain(|other| Arc::strong_count(other) > 1);
            all.push(denials.clone());
        });
        denials
    }

    fn refuse_denied_site(&self, destination: &HostPort) -> Result<(), Failure> {
        let host = destination.host.to_string().trim_end_matches('.').to_owned();
        let operation = Operation::Site { host: host.clone(), action: SiteAction::Visit };
        if !self.denials.borrow().iter().any(|denials| denials.cover(&operation)) {
            return Ok(());
        }
        let detail = format!("The owner denies the site {host}, so nothing was loaded from it.");
        Err(Failure::new(DENIED_BY_POLICY, detail))
    }

    /// Blocks a port of the daemon's, whatever the owner allows.
    pub(super) fn block_own_port(&self, port: u16) {
        self.own_ports.lock().insert(port);
    }

    /// Why the latest connection for this URL was not made.
    pub(super) fn failure_for(&self, url: &str) -> Option<Failure> {
        let wanted = HostPort::of(&url.parse().ok()?)?;
        self.failures.lock().iter().find(|(other, _)| *other == wanted).map(|(_, why)| why.clone())
    }

    fn remember(&self, destination: &HostPort, failure: Option<Failure>) {
        let mut failures = self.failures.lock();
        failures.retain(|(other, _)| other != destination);
        if let Some(failure) = failure {
            failures.push_front((destination.clone(), failure));
            failures.truncate(REMEMBERED_FAILURES);
        }
    }

    /// The addresses that may be connected to: one at least.
    async fn resolve(&self, destination: &HostPort) -> Result<Vec<SocketAddr>, Failure> {
        self.refuse_denied_site(destination)?;
        let addresses = match &destination.host {
            Host::Ipv4(ip) => vec![IpAddr::from(*ip)],
            Host::Ipv6(ip) => vec![IpAddr::from(*ip)],
            Host::Domain(name) => self.look_up(name).await.unwrap_or_default(),
        };
        let mut refusal = destination.unreachable("the name was not found");
        let mut allowed = Vec::new();
        for ip in addresses.into_iter().map(|ip| ip.to_canonical()) {
            match self.judge(destination, ip) {
                Ok(()) => allowed.push(SocketAddr::new(ip, destination.port)),
                Err(failure) => refusal = failure,
            }
        }
        if allowed.is_empty() { Err(refusal) } else { Ok(allowed) }
    }

    fn judge(&self, destination: &HostPort, ip: IpAddr) -> Result<(), Failure> {
        let HostPort { host, port } = destination;
        if ranges::is_public(ip) && !ranges::is_on_own_network(ip) {
            return Ok(());
        }
        if self.own_ports.lock().contains(port) {
            let detail = format!("{host}:{port} is HuAHua's own port, which is always blocked.");
            return Err(Failure::new(ADDRESS_BLOCKED, detail));
        }
        let settings = self.store.setting::<Settings>()?;
        if settings.allow_lan
            || settings.allowed.iter().any(|allowance| allowance.covers(destination, ip))
        {
            return Ok(());
        }
        let detail = format!(
            "{host}:{port} is a private address. The owner can allow it in the console, or with \
             `huahua-daemon browser allow {host}:{port}`."
        );
        Err(Failure::new(ADDRESS_BLOCKED, detail))
    }

    /// Through the app if it is there, since musl finds no name server on Android.
    async fn look_up(&self, name: &str) -> Option<Vec<IpAddr>> {
        #[derive(Deserialize)]
        struct Resolved {
            addresses: Vec<String>,
        }
        if !self.bridge.is_attached() {
            let found = tokio::time::timeout(CONNECT_TIMEOUT, tokio::net::lookup_host((name, 0)));
            return Some(found.await.ok()?.ok()?.map(|address| address.ip()).collect());
        }
        let method = AppMethod::Resolve { host: name };
        let (Resolved { addresses }, _) = self.bridge.call(&method, CONNECT_TIMEOUT).await.ok()?;
        Some(addresses.iter().filter_map(|text| text.parse().ok()).collect())
    }
}
