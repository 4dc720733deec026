//! Looks for a phone over mDNS. What it finds is only a suggestion: the pinned key decides.

use std::net::SocketAddr;

use huahua_protocol::card::SERVICE_TYPE;
use mdns_sd::{IfKind, Receiver, ServiceDaemon, ServiceEvent};

use crate::state::Profile;

pub(crate) struct Search {
    browser: ServiceDaemon,
    events: Receiver<ServiceEvent>,
    device_id: String,
    loopback: bool,
}

impl Search {
    pub(crate) fn start(profile: &Profile) -> mdns_sd::Result<Self> {
        let browser = ServiceDaemon::new()?;
        browser.disable_interface(IfKind::All)?;
        browser.enable_interface(if profile.loopback {
            IfKind::LoopbackV4
        } else {
            IfKind::IPv4
        })?;
        let events = browser.browse(&format!("{SERVICE_TYPE}local."))?;
        Ok(Self {
            browser,
            events,
            device_id: profile.device_id.clone(),
            loopback: profile.loopback,
        })
    }

    /// The endpoints of the next announcement that carries the phone's id.
    pub(crate) async fn next(&self) -> Vec<String> {
        while let Ok(event) = self.events.recv_async().await {
            let ServiceEvent::ServiceResolved(service) = event else { continue };
            if service.get_property_val_str("device_id") == Some(&self.device_id) {
                let addresses = service.get_addresses_v4().into_iter();
                let addresses = addresses.filter(|ip| ip.is_loopback() || !self.loopback);
                return addresses
                    .map(|ip| format!("https://{}", SocketAddr::from((ip, service.port))))
                    .collect();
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
