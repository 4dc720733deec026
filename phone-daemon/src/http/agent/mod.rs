//! The agent port.

mod auth;
mod body;
mod host;
mod mcp;
mod plain;
mod stranger;
mod transfer;

use std::sync::Arc;

use axum::Router;

use crate::access::Strangers;
use crate::daemon::Daemon;

/// What the routes of token clients share.
struct Port {
    daemon: Arc<Daemon>,
    sessions: mcp::Sessions,
    strangers: Strangers,
}

pub(crate) fn routes(daemon: Arc<Daemon>) -> Router {
    let Daemon { journal, clients, gate, .. } = &*daemon;
    let strangers = Strangers::new(journal.clone(), clients.clone(), gate.approvals.clone());
    let port = Port { daemon: daemon.clone(), sessions: mcp::Sessions::default(), strangers };
    let mut for_tokens = Router::new();
    for (path, route) in mcp::routes().into_iter().chain(plain::routes()) {
        for_tokens = for_tokens.route(&format!("{path}/"), route.clone()).route(path, route);
    }
    Router::new()
        .merge(host::routes())
        .merge(transfer::routes())
        .merge(for_tokens.with_state(Arc::new(port)))
        .with_state(daemon)
}

/// A path, which is also served with a slash at its end, and its handlers.
type Route = (&'static str, axum::routing::MethodRouter<Arc<Port>>);
