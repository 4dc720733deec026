//! `serve`: opens the two ports and runs until it is told to stop.

use std::io::{BufRead, Read};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use huahua_protocol::secret;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::output::Output;
use super::owner::{Address, store_or_daemon};
use crate::announce::Announcement;
use crate::daemon::{Daemon, DeviceName, Options, Ports};
use crate::http::listener::{self, OtherProtocol};
use crate::http::{self, agent, owner};
use crate::platform::startup_code;
use crate::screen::driver::Choice;
use crate::store::OpenError;
use crate::text::shown;

#[derive(clap::Args)]
pub(super) struct Serve {
    /// A folder that the file tools may use; repeat for more
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// The address of the agent port; 0.0.0.0 opens it to the network
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// The agent port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8720)]
    port: u16,
    /// The owner port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8721)]
    owner_port: u16,
    /// How to reach the screen
    #[arg(long, value_enum, default_value_t)]
    screen: Choice,
    /// Do not announce the daemon over mDNS
    #[arg(long)]
    no_mdns: bool,
    /// What hosts call this phone; it is remembered
    #[arg(long)]
    name: Option<String>,
    /// A DNS name under which clients may reach the daemon; repeat for more
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// How long a paired host's token lasts
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = 1..=600)]
    session_lifetime: i64,
    /// Read the secret that the app proves on the bridge from the first line of stdin
    #[arg(long)]
    bridge_secret_stdin: bool,
}

impl Serve {
    pub(super) async fn run(self, state_dir: &Path, out: Output) -> anyhow::Result<()> {
        start_logging();
        let options = Options {
            roots: self.root,
            screen: self.screen,
            bridge_secret: self.bridge_secret_stdin.then(read_secret).transpose()?,
            session_lifetime: Duration::from_secs(self.session_lifetime.unsigned_abs()),
        };
        let store = store_or_daemon(state_dir)?.map_err(|_| OpenError::InUse(state_dir.into()))?;
        let daemon = Daemon::new(store, options)?;
        if self.name.is_some() {
            daemon.store.update(|name| Ok(std::mem::replace(name, DeviceName(self.name))))?;
        }

        daemon.files.start()?;
        for root in daemon.files.roots().iter().filter(|root| !root.exists()) {
            tracing::warn!("the root {} does not exist yet, or its path is misspelt", shown(root));
        }

        let agent_port = bind((self.bind, self.port).into(), "--port").await?;
        let owner_port =
            bind((Ipv4Addr::LOCALHOST, self.owner_port).into(), "--owner-port").await?;
        let ports = Ports { agent: agent_port.local_addr()?, owner: owner_port.local_addr()? };
        daemon.ports.get_or_init(|| ports);
        let address = Address { socket: ports.owner, token: secret::token() };
        let hosts: Arc<[String]> = self.allow_host.into();
        let tls = OtherProtocol::Tls(http::acceptor(&daemon.identity)?);
        tokio::spawn(listener::serve(
            agent_port,
            agent::routes(daemon.clone()),
            tls,
            hosts.clone(),
        ));
        let routes = owner::routes(daemon.clone(), address.token.clone(), hosts.clone()).await;
        tokio::spawn(listener::serve(
            owner_port,
            routes,
            OtherProtocol::Bridge(daemon.bridge.clone()),
            hosts,
        ));
        owner::app::serve(daemon.clone());
        daemon.stats.start();
        address.publish(state_dir)?;

        let announcement =
            (!self.no_mdns).then(|| Announcement::start(&daemon.identity.device_id, ports.agent));
        let announcement = announcement.transpose().unwrap_or_else(|error| {
            tracing::warn!(
                "mDNS is off ({error}), so hosts need --endpoint when the address changes"
            );
            None
        });
        announcement.iter().for_each(|announcement| announcement.follow(&daemon.bridge));
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        say_ready(&daemon, ports, out)?;
        startup_code::release();
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        Address::withdraw(state_dir);
        daemon.stats.shut_down();
        daemon.browser.shut_down().await;
        if let Some(announcement) = announcement {
            announcement.stop().await;
        }
        daemon.store.flush(Duration::from_secs(2));
        Ok(())
    }
}

fn start_logging() {
    // rmcp logs each request with the client's own text, and each hang-up as an error.
    let levels =
        Targets::new().with_default(LevelFilter::INFO).with_target("rmcp", LevelFilter::OFF);
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
    log.finish().with(levels).init();
}

fn say_ready(daemon: &Daemon, ports: Ports, out: Output) -> anyhow::Result<()> {
    let mcp_url = format!("http://{}/mcp", ports.agent_address());
    let console_url = owner::console::sign_in_url(ports);
    let ready = json!({ "mcp_url": mcp_url, "console_url": console_url, "device_id": daemon.identity.device_id });
    out.show(&ready, |_| {
        vec![
            format!("MCP      {mcp_url}"),
            format!("Console  {console_url}"),
            "Pair a computer with `huahua-daemon card`, or make a token with `huahua-daemon clients add NAME`.".into(),
        ]
    })
}

async fn bind(address: SocketAddr, flag: &str) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    listener.with_context(|| {
        format!("cannot listen on {address} (choose another with {flag} or --bind)")
    })
}

fn read_secret() -> anyhow::Result<String> {
    let mut line = String::new();
    std::io::stdin()
        .lock()
        .take(1024)
        .read_line(&mut line)
        .context("cannot read the bridge's secret")?;
    ensure!(line.trim().len() >= 32, "the bridge's secret needs 32 characters or more on stdin");
    Ok(line.trim().to_owned())
}
