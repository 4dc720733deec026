//! Signed-in browsers.
//!
//! A session is two secrets, and each is useless alone. One is an HttpOnly cookie, which no script
//! can read. But a browser sends cookies to every port of a host, and lets any of them set one: the
//! agent port, a hosted page, another app's server. So the other is a key that the console keeps in
//! its origin's storage, which is scoped by port, and sends in a header.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::WebSocket;
use axum::extract::{FromRequestParts, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, header};
use axum::response::{IntoResponse, Response};
use huahua_protocol::{Failure, now_ms, secret};
use parking_lot::Mutex;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::daemon::Daemon;
use crate::http::guard;
use crate::http::respond::{Answer, Json, Refusal};

const KEY_HEADER: HeaderName = HeaderName::from_static("x-console-key");
/// A WebSocket can set no header, so it offers this protocol and then its key as a second one.
const PROTOCOL: &str = "huahua";
const MAX_MESSAGE_BYTES: usize = 1024 * 1024;
/// A newer session ends the oldest.
const MAX_SESSIONS: usize = 32;

/// The sessions of one port. They end with the daemon.
pub(in crate::http::owner) struct ConsoleSessions {
    cookie_name: String,
    cookie_flags: &'static str,
    lifetime: Duration,
    open: Mutex<VecDeque<ConsoleSession>>,
}

#[derive(Clone)]
pub(in crate::http::owner) struct ConsoleSession {
    /// Of both secrets together.
    hash: String,
    expires_at_ms: i64,
    ended: CancellationToken,
}

impl ConsoleSessions {
    pub(in crate::http::owner) fn on_loopback(daemon: &Daemon) -> Arc<Self> {
        Arc::new(Self {
            // Two phones that are forwarded to one computer share its cookies.
            cookie_name: format!("huahua-{}", daemon.identity.device_id),
            cookie_flags: "Path=/api; HttpOnly; SameSite=Strict",
            lifetime: Duration::from_secs(30 * 24 * 3600),
            open: Mutex::default(),
        })
    }

    pub(in crate::http::owner) fn on_network(daemon: &Daemon) -> Arc<Self> {
        Arc::new(Self {
            cookie_name: format!("__Host-huahua-{}", daemon.identity.device_id),
            cookie_flags: "Path=/; HttpOnly; SameSite=Strict; Secure",
            lifetime: Duration::from_secs(12 * 3600),
            open: Mutex::default(),
        })
    }

    pub(in crate::http::owner) fn end_all(&self) {
        self.open.lock().drain(..).for_each(|session| session.ended.cancel());
    }

    /// Starts a session. The response sets its cookie and holds its key.
    pub(in crate::http::owner) fn open(&self) -> Response {
        let (cookie, key) = (secret::token(), secret::token());
        let mut open = self.open.lock();
        open.push_front(ConsoleSession {
            hash: hash(&cookie, &key),
            expires_at_ms: now_ms() + self.lifetime.as_millis() as i64,
            ended: CancellationToken::new(),
        });
        if let Some(oldest) = open.get(MAX_SESSIONS) {
            oldest.ended.cancel();
        }
        let Self { cookie_name, cookie_flags, lifetime, .. } = self;
        let cookie =
            format!("{cookie_name}={cookie}; Max-Age={}; {cookie_flags}", lifetime.as_secs());
        ([(header::SET_COOKIE, cookie)], Json(json!({ "key": key }))).into_response()
    }

    pub(in crate::http::owner) fn find(&self, headers: &HeaderMap) -> Option<ConsoleSession> {
        let offered = || guard::text(headers, header::SEC_WEBSOCKET_PROTOCOL)?.split(',').nth(1);
        let key = guard::text(headers, KEY_HEADER).or_else(offered)?.trim();
        let mut open = self.open.lock();
        open.retain(|session| !session.ended.is_cancelled() && session.expires_at_ms > now_ms());
        // Another port may have added cookies of this name, or ones that are not text.
        let cookies = String::from_utf8_lossy(headers.get(header::COOKIE)?.as_bytes());
        cookies
            .split(';')
            .filter_map(|cookie| cookie.trim().strip_prefix(&self.cookie_name)?.strip_prefix('='))
            .map(|cookie| hash(cookie, key))
            .find_map(|hash| open.iter().find(|session| session.hash == hash).cloned())
    }
}

impl ConsoleSession {
    /// Accepts a WebSocket, and closes it when the session ends.
    pub(super) fn accept<Talk: Future<Output = ()> + Send>(
        self,
        upgrade: WebSocketUpgrade,
        talk: impl FnOnce(WebSocket) -> Talk + Send + 'static,
    ) -> Response {
        let left = Duration::from_millis((self.expires_at_ms - now_ms()).try_into().unwrap_or(0));
        let upgrade = upgrade.protocols([PROTOCOL]).max_message_size(MAX_MESSAGE_BYTES);
        upgrade.on_upgrade(async move |socket| {
            tokio::select! {
                () = talk(socket) => {}
                () = self.ended.cancelled() => {}
                () = tokio::time::sleep(left) => {}
            }
        })
    }
}

impl<S: Sync> FromRequestParts<S> for ConsoleSession {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Answer<Self> {
        let session = parts.extensions.get().cloned();
        Ok(session.ok_or_else(|| Failure::invalid("This route is for a signed-in browser."))?)
    }
}

pub(super) async fn sign_out(session: ConsoleSession) -> Json<()> {
    session.ended.cancel();
    Json(())
}

fn hash(cookie: &str, key: &str) -> String {
    secret::hash(format!("{cookie};{key}"))
}
