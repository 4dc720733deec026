//! The agent port.

mod auth;
mod host;
mod mcp;
mod transfer;

use std::sync::Arc;

use axum::Router;

use crate::daemon::Daemon;

pub(crate) fn routes(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .merge(host::routes())
        .merge(transfer::routes())
        .merge(mcp::routes(&daemon))
        .with_state(daemon)
}
