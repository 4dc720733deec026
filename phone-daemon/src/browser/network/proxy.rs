//! The SOCKS5 proxy (RFC 1928) through which the browser makes every connection.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::select_ok;
use huahua_protocol::Failure;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use url::Host;

use super::{AddressFilter, CONNECT_TIMEOUT, HostPort};
use crate::browser::settings::Settings;

const MAX_TUNNELS: usize = 256;
/// The head start of each address over the next, as in Happy Eyeballs.
const STAGGER: Duration = Duration::from_millis(250);

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;
const SUCCEEDED: u8 = 0;
const NOT_ALLOWED: u8 = 2;

/// Dropping it ends every tunnel.
pub(in crate::browser) struct Proxy {
    pub(in crate::browser) address: SocketAddr,
    _server: AbortOnDropHandle<()>,
}

impl Proxy {
    pub(in crate::browser) async fn start(filter: Arc<AddressFilter>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        filter.block_own_port(address.port());
        // What an earlier browser was refused says nothing about this one.
        filter.failures.lock().clear();
        let server = tokio::spawn(async move {
            let mut tunnels = JoinSet::new();
            loop {
                tokio::select! {
                    Some(_) = tunnels.join_next() => {}
                    accepted = listener.accept(), if tunnels.len() < MAX_TUNNELS => match accepted {
                        Ok((browser, _)) => drop(tunnels.spawn(tunnel(filter.clone(), browser))),
                        // Out of descriptors, most likely.
                        Err(_) => sleep(STAGGER).await,
                    },
                }
            }
        });
        Ok(Self { address, _server: AbortOnDropHandle::new(server) })
    }
}

async fn tunnel(filter: Arc<AddressFilter>, mut browser: TcpStream) -> io::Result<()> {
    let destination = timeout(CONNECT_TIMEOUT, read_request(&mut browser)).await??;
    let mut changes = filter.store.changes.watch();
    let mut denials = filter.denials.subscribe();
    let site = connect(&filter, &destination).await;
    filter.remember(&destination, site.as_ref().err().cloned());
    let verdict = if site.is_ok() { SUCCEEDED } else { NOT_ALLOWED };
    browser.write_all(&[VERSION, verdict, 0, IPV4, 0, 0, 0, 0, 0, 0]).await?;
    let Ok(mut site) = site else { return Ok(()) };

    let ip = site.peer_addr()?.ip();
    browser.set_nodelay(true)?;
    site.set_nodelay(true)?;
    // Browsers keep connections open, and these must not outlive their allowance.
    let withdrawn = async {
        loop {
            tokio::select! {
                () = changes.changed(Settings::TOPIC) => {}
                _ = denials.changed() => {}
            }
            if filter.judge(&destination, ip).and(filter.refuse_denied_site(&destination)).is_err()
            {
                break;
            }
        }
    };
    tokio::select! {
        biased;
        () = withdrawn => Ok(()),
        copied = copy_bidirectional(&mut browser, &mut site) => copied.map(drop),
    }
}

async fn connect(filter: &AddressFilter, destination: &HostPort) -> Result<TcpStream, Failure> {
    let attempts =
        filter.resolve(destination).await?.into_iter().zip(0..).map(|(address, turn)| {
            async move {
                sleep(STAGGER * turn).await;
                timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await?
            }
            .boxed()
        });
    let (site, _) = select_ok(attempts).await.map_err(|error| destination.unreachable(error))?;
    Ok(site)
}

async fn read_request(browser: &mut TcpStream) -> io::Result<HostPort> {
    let unsupported = || io::Error::from(io::ErrorKind::Unsupported);
    if browser.read_u8().await? != VERSION {
        return Err(unsupported());
    }
    read_counted(browser).await?;
    browser.write_all(&[VERSION, NO_AUTHENTICATION]).await?;
    let host = match browser.read_u32().await?.to_be_bytes() {
        [VERSION, CONNECT, _, IPV4] => Host::Ipv4(browser.read_u32().await?.into()),
        [VERSION, CONNECT, _, IPV6] => Host::Ipv6(browser.read_u128().await?.into()),
        [VERSION, CONNECT, _, NAME] => {
            // Chromium sends addresses as names too, IPv6 without its brackets.
            let name = String::from_utf8(read_counted(browser).await?).map_err(io::Error::other)?;
            let host = name.parse::<Ipv6Addr>().map(Host::Ipv6).or_else(|_| Host::parse(&name));
            host.map_err(io::Error::other)?
        }
        _ => return Err(unsupported()),
    };
    Ok(HostPort { host, port: browser.read_u16().await? })
}

async fn read_counted(browser: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; browser.read_u8().await?.into()];
    browser.read_exact(&mut bytes).await?;
    Ok(bytes)
}
