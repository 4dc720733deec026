//! The agent port.

mod apk;
mod auth;
mod body;
mod host;
mod mcp;
mod oauth;
mod plain;
mod port;
mod sessions;
mod stranger;
mod transfer;

use std::sync::Arc;

use axum::Router;

use crate::access::Strangers;
use crate::daemon::Daemon;
use port::Port;
use sessions::Sessions;

pub(crate) fn routes(daemon: Arc<Daemon>) -> Router {
    let Daemon { journal, clients, gate, .. } = &*daemon;
    let strangers = Strangers::new(journal.clone(), clients.clone(), gate.approvals.clone());
    let port = Port { daemon: daemon.clone(), sessions: Sessions::default(), strangers };
    let mut for_tokens = Router::new();
    for (path, route) in mcp::routes().into_iter().chain(plain::routes()).chain(oauth::routes()) {
        for_tokens = for_tokens.route(&format!("{path}/"), route.clone()).route(path, route);
    }
    Router::new()
        .merge(host::routes())
        .merge(transfer::routes())
        .merge(apk::routes())
        .merge(for_tokens.with_state(Arc::new(port)))
        .with_state(daemon)
}
