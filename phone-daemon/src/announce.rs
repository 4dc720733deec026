//! Announces the agent port over mDNS, on the interfaces that it listens on and no others, and
//! anew whenever the network changes.

use std::collections::BTreeSet;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::card::SERVICE_TYPE;
use huahua_protocol::secret;
use huahua_protocol::wire::HEARTBEAT_INTERVAL;
use mdns_sd::{IfKind, ServiceDaemon, ServiceInfo};
use rustix::net::netlink::SocketAddrNetlink;
use rustix::net::{AddressFamily, SocketFlags, SocketType};
use tokio::net::UdpSocket;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::bridge::{Bridge, EventFamily};

/// One change of network comes as a burst of events.
const SETTLE: Duration = Duration::from_millis(100);

pub(crate) struct Announcement {
    again: Arc<Notify>,
    stop: CancellationToken,
    task: JoinHandle<()>,
}

impl Announcement {
    pub(crate) fn start(device_id: &str, address: SocketAddr) -> mdns_sd::Result<Self> {
        let can_move = !address.ip().is_loopback();
        let kernel = can_move.then(KernelEvents::open).and_then(Result::ok);
        let service =
            Service { device_id: device_id.into(), address, scans: can_move && kernel.is_none() };
        let responder = service.announce()?;
        let (again, stop) = (Arc::new(Notify::new()), CancellationToken::new());
        let task = tokio::spawn(service.keep(responder, kernel, again.clone(), stop.clone()));
        Ok(Self { again, stop, task })
    }

    /// Also announces anew when the app reports a change, since an app may not ask the kernel.
    pub(crate) fn follow(&self, bridge: &Bridge) {
        let (mut events, again) = (bridge.subscribe(EventFamily::Network), self.again.clone());
        tokio::spawn(async move {
            while events.recv().await.is_some() {
                again.notify_one();
            }
        });
    }

    /// Says goodbye, so that hosts drop the address at once.
    pub(crate) async fn stop(self) {
        self.stop.cancel();
        let _ = self.task.await;
    }
}

struct Service {
    device_id: String,
    address: SocketAddr,
    /// Whether the responder has to look for changes on a timer.
    scans: bool,
}

impl Service {
    async fn keep(
        self,
        responder: ServiceDaemon,
        mut kernel: Option<KernelEvents>,
        again: Arc<Notify>,
        stop: CancellationToken,
    ) {
        let mut responder = Some(responder);
        loop {
            tokio::select! {
                () = stop.cancelled() => {}
                () = again.notified() => tokio::time::sleep(SETTLE).await,
                Some(()) = async { kernel.as_mut()?.next_change().await.ok() } => {}
            }
            // A responder cannot be made to look at the interfaces now, so it is replaced.
            if let Some(Ok(done)) = responder.take().map(|responder| responder.shutdown()) {
                let _ = tokio::time::timeout(Duration::from_secs(1), done.recv_async()).await;
            }
            if stop.is_cancelled() {
                return;
            }
            let warn = |error: &_| tracing::warn!("mDNS is off until the network changes: {error}");
            responder = self.announce().inspect_err(warn).ok();
        }
    }

    fn announce(&self) -> mdns_sd::Result<ServiceDaemon> {
        let Self { device_id, address, scans } = self;
        let responder = ServiceDaemon::new()?;
        responder.set_service_name_len_max(SERVICE_TYPE.len() as u8)?;
        responder.set_ip_check_interval(if *scans {
            HEARTBEAT_INTERVAL.as_secs() as u32
        } else {
            0
        })?;
        responder.disable_interface(IfKind::All)?;
        let ip = address.ip();
        responder.enable_interface(match ip {
            _ if ip.is_unspecified() => IfKind::IPv4,
            _ if ip.is_loopback() && ip.is_ipv4() => IfKind::LoopbackV4,
            _ => IfKind::Addr(ip),
        })?;
        let own: &[_] = if ip.is_unspecified() { &[] } else { &[ip] };
        let (kind, host) = (format!("{SERVICE_TYPE}local."), format!("huahua-{device_id}.local."));
        // `epoch` makes each announcement news, also to a host that has the address cached.
        let text = [("device_id", device_id), ("epoch", &secret::id())];
        let mut service =
            ServiceInfo::new(&kind, device_id, &host, own, address.port(), &text[..])?;
        // The id is random, and hosts go by the pinned key, so probing would only add a delay.
        service.set_requires_probe(false);
        responder.register(if own.is_empty() { service.enable_addr_auto() } else { service })?;
        Ok(responder)
    }
}

/// The kernel's news of links and addresses. Android gives it to root and the shell.
struct KernelEvents {
    /// A netlink socket, which is read like any datagram socket.
    socket: UdpSocket,
    addresses: BTreeSet<(String, IpAddr)>,
}

impl KernelEvents {
    fn open() -> io::Result<Self> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let socket =
            rustix::net::socket_with(AddressFamily::NETLINK, SocketType::RAW, flags, None)?;
        let groups = libc::RTMGRP_LINK | libc::RTMGRP_IPV4_IFADDR;
        rustix::net::bind(&socket, &SocketAddrNetlink::new(0, groups as u32))?;
        Ok(Self { socket: UdpSocket::from_std(socket.into())?, addresses: live_addresses() })
    }

    /// Waits until the addresses differ. Most events, such as a Wi-Fi scan's, change none.
    async fn next_change(&mut self) -> io::Result<()> {
        loop {
            self.socket.readable().await?;
            tokio::time::sleep(SETTLE).await;
            // An overrun only says that events were dropped, and none is read anyway.
            let overrun = |error: io::Error| error.raw_os_error() == Some(libc::ENOBUFS);
            while self.socket.try_recv(&mut [0; 16]).map_or_else(overrun, |_| true) {}
            if std::mem::replace(&mut self.addresses, live_addresses()) != self.addresses {
                return Ok(());
            }
        }
    }
}

fn live_addresses() -> BTreeSet<(String, IpAddr)> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let live = interfaces.filter(|interface| interface.is_oper_up() && interface.ip().is_ipv4());
    live.map(|interface| (interface.name.clone(), interface.ip())).collect()
}
