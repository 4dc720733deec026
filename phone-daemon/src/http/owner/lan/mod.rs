//! The console for other devices on the network.
//!
//! It has a port of its own, open only while a password is set. So the bridge, the command line's
//! token, the sign-in links and this very setting stay on loopback by construction.

mod password;

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use huahua_protocol::failure::{UNAUTHORIZED, UNSUPPORTED};
use huahua_protocol::{Failure, say};
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::task::{JoinHandle, spawn_blocking};

use self::password::{PasswordHash, Tries};
use super::console::ConsoleSessions;
use crate::daemon::Daemon;
use crate::http::guard::{self, ExtraHosts};
use crate::http::listener::{self, ConnectionInfo, OtherProtocol};
use crate::http::owner::auth::{self, Credentials};
use crate::http::owner::language::Lang;
use crate::http::respond::{Answer, Json};
use crate::http::tls;
use crate::journal::Kind;
use crate::platform;
use crate::store::Setting;

const DEFAULT_PORT: u16 = 8722;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct LanAccess {
    /// `None` while it is off.
    password: Option<PasswordHash>,
    port: u16,
}

impl Setting for LanAccess {
    const KEY: &'static str = "console_lan";
}

pub(super) struct Lan {
    daemon: Arc<Daemon>,
    /// What a signed-in browser may use.
    private: Router,
    hosts: ExtraHosts,
    /// These two outlast a change of password or port, as a browser's open connections do.
    sessions: Arc<ConsoleSessions>,
    login: RwLock<Option<Arc<Login>>>,
    port: Mutex<LanPort>,
}

enum LanPort {
    Off,
    Open {
        address: SocketAddr,
        listening: JoinHandle<()>,
    },
    /// It is turned on, and could not be opened when the daemon started.
    Failed(Failure),
}

/// The present password, and the wrong guesses at it.
struct Login {
    password: PasswordHash,
    tries: Tries,
}

impl Lan {
    /// Opens the port if the owner left it on. Returns the routes that turn it on and off.
    pub(super) async fn start(daemon: Arc<Daemon>, private: Router, hosts: ExtraHosts) -> Router {
        let (sessions, port) = (ConsoleSessions::on_network(&daemon), Mutex::new(LanPort::Off));
        let lan =
            Arc::new(Self { daemon, private, hosts, sessions, login: RwLock::default(), port });
        let reopen = async {
            let access = LanAccess::clone(&*lan.daemon.store.setting()?);
            if access.password.is_some() { lan.change(access).await } else { Ok(()) }
        };
        if let Err(failure) = reopen.await {
            tracing::warn!("the console is not on the network: {failure}");
            *lan.port.lock().await = LanPort::Failed(failure);
        }
        Router::new()
            .route("/api/console/lan", get(status).put(turn_on).delete(turn_off))
            .with_state(lan)
    }

    /// All that can fail comes first, so a change that fails leaves everything as it was.
    async fn change(self: &Arc<Self>, access: LanAccess) -> Result<(), Failure> {
        let mut port = self.port.lock().await;
        let stays_open = access.password.is_some()
            && matches!(&*port, LanPort::Open { address, .. } if [0, address.port()].contains(&access.port));
        let socket = match access.password.is_some() && !stays_open {
            true => Some(self.bind(access.port).await?),
            false => None,
        };
        let tls =
            OtherProtocol::Tls(tls::acceptor(&self.daemon.identity).map_err(Failure::internal)?);
        self.daemon.store.update(|stored| Ok(std::mem::replace(stored, access.clone())))?;

        let login = |password| Arc::new(Login { password, tries: Tries::default() });
        *self.login.write() = access.password.map(login);
        self.sessions.end_all();
        if stays_open {
            return Ok(());
        }
        let next = socket.map_or(LanPort::Off, |(socket, address)| {
            let serve = listener::serve(socket, self.routes(), tls, self.hosts.clone());
            LanPort::Open { address, listening: tokio::spawn(serve) }
        });
        if let LanPort::Open { listening, .. } = std::mem::replace(&mut *port, next) {
            listening.abort();
            // Only then is the port free again. The error is that it was aborted.
            let _ = listening.await;
        }
        Ok(())
    }

    async fn bind(&self, port: u16) -> Result<(TcpListener, SocketAddr), Failure> {
        let ports = self.daemon.ports.get().ok_or_else(|| Failure::internal("no agent port"))?;
        let cannot = |error: std::io::Error| {
            let why = match error.kind() {
                ErrorKind::AddrInUse => say!("another program is using it", "它已被其他程序占用"),
                _ => say!("{error}", "系统不允许使用它"),
            };
            let detail = say!(
                "Cannot listen on port {port}: {why}. Choose another port.",
                "无法使用端口 {port}：{why}。请换一个端口。",
                why = why
            );
            Failure::new(UNSUPPORTED, detail)
        };
        let socket = TcpListener::bind((ports.agent.ip(), port)).await.map_err(cannot)?;
        let address = socket.local_addr().map_err(cannot)?;
        Ok((socket, address))
    }

    fn routes(self: &Arc<Self>) -> Router {
        let credentials = Credentials { token: None, sessions: self.sessions.clone() };
        auth::protect(self.private.clone(), credentials, post(sign_in).with_state(self.clone()))
            .layer(middleware::from_fn(require_tls))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LanStatus {
    /// Empty unless the port is open.
    pub(crate) urls: Vec<String>,
    /// Why the port is not open although it is turned on. The next start tries again.
    pub(crate) problem: Option<String>,
}

async fn status(State(lan): State<Arc<Lan>>, Lang(language): Lang) -> Json<LanStatus> {
    let (urls, problem) = match &*lan.port.lock().await {
        LanPort::Off => (Vec::new(), None),
        LanPort::Open { address, .. } => {
            let url = |ip| format!("https://{}/", SocketAddr::new(ip, address.port()));
            (platform::reachable_addresses(address.ip()).into_iter().map(url).collect(), None)
        }
        LanPort::Failed(failure) => (Vec::new(), Some(failure.text().get(language).into())),
    };
    Json(LanStatus { urls, problem })
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LanRequest {
    pub(crate) password: String,
    pub(crate) port: Option<u16>,
}

async fn turn_on(
    State(lan): State<Arc<Lan>>,
    language: Lang,
    Json(request): Json<LanRequest>,
) -> Answer<Json<LanStatus>> {
    let hashed = spawn_blocking(move || PasswordHash::of(&request.password));
    let password = Some(hashed.await.map_err(Failure::internal)??);
    lan.change(LanAccess { password, port: request.port.unwrap_or(DEFAULT_PORT) }).await?;
    lan.daemon.journal.owner_did(
        "console_lan",
        say!("Opened the console to the network", "向局域网开放了控制台"),
    );
    Ok(status(State(lan), language).await)
}

async fn turn_off(State(lan): State<Arc<Lan>>, language: Lang) -> Answer<Json<LanStatus>> {
    lan.change(LanAccess::default()).await?;
    lan.daemon.journal.owner_did(
        "console_lan",
        say!("Closed the console to the network", "关闭了控制台的局域网访问"),
    );
    Ok(status(State(lan), language).await)
}

#[derive(Deserialize)]
struct PasswordSignIn {
    password: String,
}

async fn sign_in(
    State(lan): State<Arc<Lan>>,
    Extension(connection): Extension<ConnectionInfo>,
    Json(request): Json<PasswordSignIn>,
) -> Answer<Response> {
    let changed = || {
        let detail =
            say!("Access has changed. Load the page again.", "访问设置已更改，请重新加载页面。");
        Failure::new(UNAUTHORIZED, detail)
    };
    let (peer, login) = (connection.peer.ip(), lan.login.read().clone().ok_or_else(changed)?);
    login.tries.spend(peer, Instant::now())?;
    let record = lan.daemon.journal.begin(Kind::Access, ("", ""), "console_sign_in");
    let record = record.about(say!("With a password, from {peer}", "从 {peer} 用密码登录"));
    let password = login.password.clone();
    let right = spawn_blocking(move || password.matches(&request.password));
    let is_right = right.await.map_err(Failure::internal)?;
    // The lock is held while the session opens, so that a change of password cannot miss it.
    let outcome = match &*lan.login.read() {
        _ if !is_right => {
            Err(Failure::new(UNAUTHORIZED, say!("That is not the password.", "密码不正确。")))
        }
        Some(present) if Arc::ptr_eq(present, &login) => {
            login.tries.forgive(peer);
            Ok(lan.sessions.open())
        }
        _ => Err(changed()),
    };
    record.finish(outcome.as_ref().err().map(|failure| &failure.code));
    Ok(outcome?)
}

/// The password and the terminal must not cross the network in the clear.
async fn require_tls(
    Extension(connection): Extension<ConnectionInfo>,
    request: Request,
    next: Next,
) -> Response {
    if connection.tls {
        return next.run(request).await;
    }
    let host = guard::text(request.headers(), header::HOST).unwrap_or_default();
    Redirect::to(&format!("https://{host}/")).into_response()
}
