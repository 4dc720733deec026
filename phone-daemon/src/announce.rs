//! Announces the agent port over mDNS, on the interfaces that it listens on and no others.

use std::net::SocketAddr;
use std::time::Duration;

use huahua_protocol::card::SERVICE_TYPE;
use huahua_protocol::wire::HEARTBEAT_INTERVAL;
use mdns_sd::{IfKind, ServiceDaemon, ServiceInfo};

pub(crate) struct Announcement {
    responder: ServiceDaemon,
    name: String,
}

impl Announcement {
    pub(crate) fn start(device_id: &str, address: SocketAddr) -> mdns_sd::Result<Self> {
        let responder = ServiceDaemon::new()?;
        responder.set_service_name_len_max(SERVICE_TYPE.len() as u8)?;
        responder.set_ip_check_interval(HEARTBEAT_INTERVAL.as_secs() as u32)?;
        responder.disable_interface(IfKind::All)?;
        let ip = address.ip();
        responder.enable_interface(match ip {
            _ if ip.is_unspecified() => IfKind::IPv4,
            _ if ip.is_loopback() && ip.is_ipv4() => IfKind::LoopbackV4,
            _ => IfKind::Addr(ip),
        })?;
        let own: &[_] = if ip.is_unspecified() { &[] } else { &[ip] };
        let (kind, host) = (format!("{SERVICE_TYPE}local."), format!("huahua-{device_id}.local."));
        let text = [("device_id", device_id)];
        let mut service =
            ServiceInfo::new(&kind, device_id, &host, own, address.port(), &text[..])?;
        // The id is random, and hosts go by the pinned key, so probing would only add a delay.
        service.set_requires_probe(false);
        let name = service.get_fullname().to_owned();
        responder.register(if own.is_empty() { service.enable_addr_auto() } else { service })?;
        Ok(Self { responder, name })
    }

    /// Says goodbye, so that hosts drop the address at once.
    pub(crate) async fn stop(self) {
        if let Ok(done) = self.responder.unregister(&self.name) {
            let _ = tokio::time::timeout(Duration::from_secs(1), done.recv_async()).await;
        }
    }
}
