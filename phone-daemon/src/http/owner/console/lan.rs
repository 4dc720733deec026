//! The console for other devices on the network.
//!
//! It has a port of its own, open only while a password is set. So the bridge, the command line's
//! token, the sign-in links and this very setting stay on loopback by construction.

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
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use tokio::sync::Mutex;
use tokio::task::{JoinHandle, spawn_blocking};

use super::Sessions;
use super::password::{PasswordHash, Tries};
use crate::daemon::Daemon;
use crate::http::guard::{self, ExtraHosts};
use crate::http::listener::{self, Also, Arrival};
use crate::http::owner::auth::{self, Credentials};
use crate::http::respond::{Answer, Json};
use crate::http::tls;
use crate::journal::{Journal, Kind};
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

pub(in crate::http::owner) struct Lan {
    daemon: Arc<Daemon>,
    /// What a signed-in browser may use.
    private: Router,
    hosts: ExtraHosts,
    open: Mutex<Option<OpenPort>>,
}

struct OpenPort {
    address: SocketAddr,
    sessions: Arc<Sessions>,
    listening: JoinHandle<()>,
}

/// One opening of the port. Connections that outlast it can sign in no more.
struct Door {
    journal: Journal,
    password: PasswordHash,
    tries: Tries,
    sessions: Arc<Sessions>,
}

impl Lan {
    /// Opens the port if the owner left it on. Returns the routes that turn it on and off.
    pub(in crate::http::owner) async fn start(
        daemon: Arc<Daemon>,
        private: Router,
        hosts: ExtraHosts,
    ) -> Router {
        let lan = Arc::new(Self { daemon, private, hosts, open: Mutex::default() });
        let reopen = async {
            let access = (*lan.daemon.store.setting::<LanAccess>()?).clone();
            *lan.open.lock().await = lan.listen(access).await?;
            Ok::<_, Failure>(())
        };
        if let Err(failure) = reopen.await {
            tracing::warn!("the console is not on the network: {failure}");
        }
        Router::new()
            .route("/api/console/lan", get(status).put(turn_on).delete(turn_off))
            .with_state(lan)
    }

    /// Signs everyone out first, so a change that fails leaves the port closed.
    async fn change(&self, access: LanAccess) -> Result<(), Failure> {
        let mut open = self.open.lock().await;
        if let Some(former) = open.take() {
            former.sessions.close();
            former.listening.abort();
            // Only then is the port free again. The error is that it was aborted.
            let _ = former.listening.await;
        }
        let keep = |access| self.daemon.store.update(|it| Ok(std::mem::replace(it, access)));
        keep(LanAccess::default())?;
        *open = self.listen(access.clone()).await?;
        keep(access).map(drop)
    }

    async fn listen(&self, access: LanAccess) -> Result<Option<OpenPort>, Failure> {
        let LanAccess { password: Some(password), port } = access else { return Ok(None) };
        let ports = self.daemon.ports.get().ok_or_else(|| Failure::internal("no agent port"))?;
        let cannot = |error| {
            let detail = format!("Cannot listen on port {port}: {error}. Choose another port.");
            Failure::new(UNSUPPORTED, detail)
        };
        let socket = TcpListener::bind((ports.agent.ip(), port)).await.map_err(cannot)?;
        let address = socket.local_addr().map_err(cannot)?;

        let sessions = Sessions::on_network(&self.daemon);
        let journal = self.daemon.journal.clone();
        let door = Door { journal, password, tries: Tries::default(), sessions: sessions.clone() };
        let sign_in = post(sign_in).with_state(Arc::new(door));
        let credentials = Credentials { token: None, sessions: sessions.clone() };
        let routes = auth::protect(self.private.clone(), credentials, sign_in)
            .layer(middleware::from_fn(require_tls));
        let tls = Also::Tls(tls::acceptor(&self.daemon.identity).map_err(Failure::internal)?);
        let listening = tokio::spawn(listener::serve(socket, routes, tls, self.hosts.clone()));
        Ok(Some(OpenPort { address, sessions, listening }))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LanStatus {
    /// Empty while it is off.
    pub(crate) urls: Vec<String>,
}

async fn status(State(lan): State<Arc<Lan>>) -> Json<LanStatus> {
    let address = lan.open.lock().await.as_ref().map(|open| open.address);
    let urls = address.into_iter().flat_map(|address| {
        let url = move |ip| format!("https://{}/", SocketAddr::new(ip, address.port()));
        platform::reachable_addresses(address.ip()).into_iter().map(url)
    });
    Json(LanStatus { urls: urls.collect() })
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LanOrder {
    pub(crate) password: String,
    pub(crate) port: Option<u16>,
}

async fn turn_on(
    State(lan): State<Arc<Lan>>,
    Json(order): Json<LanOrder>,
) -> Answer<Json<LanStatus>> {
    let hashed = spawn_blocking(move || PasswordHash::of(&order.password));
    let password = Some(hashed.await.map_err(Failure::internal)??);
    lan.change(LanAccess { password, port: order.port.unwrap_or(DEFAULT_PORT) }).await?;
    lan.daemon.journal.owner_did(
        "console_lan",
        say!("Opened the console to the network", "向局域网开放了控制台"),
    );
    Ok(status(State(lan)).await)
}

async fn turn_off(State(lan): State<Arc<Lan>>) -> Answer<Json<LanStatus>> {
    lan.change(LanAccess::default()).await?;
    lan.daemon.journal.owner_did(
        "console_lan",
        say!("Closed the console to the network", "关闭了控制台的局域网访问"),
    );
    Ok(status(State(lan)).await)
}

#[derive(Deserialize)]
struct Proof {
    password: String,
}

async fn sign_in(
    State(door): State<Arc<Door>>,
    Extension(arrival): Extension<Arrival>,
    Json(proof): Json<Proof>,
) -> Answer<Response> {
    let peer = arrival.peer.ip();
    door.tries.spend(peer, Instant::now())?;
    let record = door.journal.begin(Kind::Access, ("", ""), "console_sign_in");
    let record = record.about(say!("With a password, from {peer}", "从 {peer} 用密码登录"));
    let password = door.password.clone();
    let right = spawn_blocking(move || password.matches(&proof.password));
    let outcome = match right.await.map_err(Failure::internal)? {
        true => door.sessions.open().inspect(|_| door.tries.forgive(peer)),
        false => Err(Failure::new(UNAUTHORIZED, "That is not the password.")),
    };
    record.finish(outcome.as_ref().err().map(|failure| &failure.code));
    Ok(outcome?)
}

/// The password and the terminal must not cross the network in the clear.
async fn require_tls(
    Extension(arrival): Extension<Arrival>,
    request: Request,
    next: Next,
) -> Response {
    if arrival.tls {
        return next.run(request).await;
    }
    let host = guard::text(request.headers(), header::HOST).unwrap_or_default();
    Redirect::to(&format!("https://{host}/")).into_response()
}
