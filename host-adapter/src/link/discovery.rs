//! Listens for a phone over mDNS. What it hears is only a suggestion: the pinned key decides.

use std::net::SocketAddr;

use huahua_protocol::card::SERVICE_TYPE;
use mdns_sd::{IfKind, Receiver, ServiceDaemon, ServiceEvent};

use crate::phone::Endpoint;
use crate::state::Profile;

pub(super) struct Search {
    browser: ServiceDaemon,
    events: Receiver<ServiceEvent>,
    device_id: String,
    loopback: bool,
}

impl Search {
    pub(super) fn start(profile: &Profile) -> mdns_sd::Result<Self> {
        let Profile { device_id, loopback, .. } = profile.clone();
        let browser = ServiceDaemon::new()?;
        browser.disable_interface(IfKind::All)?;
        browser.enable_interface(if loopback { IfKind::LoopbackV4 } else { IfKind::IPv4 })?;
        let events = browser.browse(&service_type())?;
        Ok(Self { browser, events, device_id, loopback })
    }

    /// Forgets what was heard and asks again. A browser left alone asks ever more rarely, and
    /// would go on believing whoever claimed the phone's name last.
    pub(super) fn ask_again(&mut self) {
        let _ = self.browser.stop_browse(&service_type());
        if let Ok(events) = self.browser.browse(&service_type()) {
            self.events = events;
        }
    }

    /// The endpoints of the next announcement that carries the phone's id.
    pub(super) async fn next(&self) -> Vec<Endpoint> {
        while let Ok(event) = self.events.recv_async().await {
            let ServiceEvent::ServiceResolved(service) = event else { continue };
            if service.get_property_val_str("device_id") == Some(&self.device_id) {
                let addresses = service.get_addresses_v4().into_iter();
                let addresses = addresses.filter(|ip| ip.is_loopback() || !self.loopback);
                return addresses.map(|ip| SocketAddr::from((ip, service.port)).into()).collect();
            }
        }
        std::future::pending().await
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        let _ = self.browser.shutdown();
    }
}

fn service_type() -> String {
    format!("{SERVICE_TYPE}local.")
}
