//! One-time sign-in links.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::Response;
use axum::routing::{MethodRouter, post};
use huahua_protocol::failure::{UNAUTHORIZED, UNSUPPORTED};
use huahua_protocol::{Failure, now_ms, say, secret};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::ConsoleSessions;
use crate::daemon::{Daemon, Ports};
use crate::http::respond::{Answer, Json};

const LIFETIME: Duration = Duration::from_secs(15 * 60);
/// A newer link pushes the oldest out.
const MAX_LINKS: usize = 16;

/// The hash and expiry of each unused code. They are the process's, not a router's: the app asks for
/// a link over the bridge and opens it on the port.
static UNUSED: Mutex<VecDeque<(String, i64)>> = Mutex::new(VecDeque::new());

/// The code is in the fragment, which a browser sends to no server and no link preview spends.
pub(crate) fn sign_in_url(ports: Ports) -> String {
    let code = secret::token();
    let mut unused = UNUSED.lock();
    unused.truncate(MAX_LINKS - 1);
    unused.push_front((secret::hash(&code), now_ms() + LIFETIME.as_millis() as i64));
    format!("http://{}/#sign-in={code}", ports.owner)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Link {
    pub(crate) url: String,
}

pub(super) async fn create(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Link>> {
    let detail = say!(
        "The console needs a running daemon. Start it with `huahua-daemon serve`.",
        "控制台需要 HuAHua 正在运行。请用 `huahua-daemon serve` 启动它。"
    );
    let ports = daemon.ports.get().ok_or_else(|| Failure::new(UNSUPPORTED, detail))?;
    daemon.journal.owner_did("console_link", say!("Made a sign-in link", "生成了登录链接"));
    Ok(Json(Link { url: sign_in_url(*ports) }))
}

pub(in crate::http::owner) fn sign_in_route(sessions: Arc<ConsoleSessions>) -> MethodRouter {
    post(sign_in).with_state(sessions)
}

#[derive(Deserialize)]
struct LinkSignIn {
    code: String,
}

async fn sign_in(
    State(sessions): State<Arc<ConsoleSessions>>,
    Json(request): Json<LinkSignIn>,
) -> Answer<Response> {
    let hash = secret::hash(request.code);
    let mut unused = UNUSED.lock();
    unused.retain(|(_, expires_at_ms)| *expires_at_ms > now_ms());
    let spent =
        unused.iter().position(|(known, _)| *known == hash).and_then(|at| unused.remove(at));
    let detail = say!(
        "This link was used or has run out. Make another with `huahua-daemon console`.",
        "该链接已被使用或已过期。请用 `huahua-daemon console` 重新生成。"
    );
    spent.ok_or_else(|| Failure::new(UNAUTHORIZED, detail))?;
    Ok(sessions.open())
}
