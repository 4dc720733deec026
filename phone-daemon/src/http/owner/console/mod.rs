//! The web console: its files, how a browser signs in, and the routes that only it needs.

pub(super) mod assets;
mod events;
pub(crate) mod link;
mod qr;
mod sessions;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};

pub(crate) use link::sign_in_url;
pub(super) use sessions::Sessions;

use crate::daemon::Daemon;

/// The console's part of the owner's API.
pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new().route("/console/link", post(link::create)).route("/console/qr", post(qr::encode))
}

/// The routes that need a browser's session.
pub(super) fn signed_in_routes(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .route("/api/console/events", get(events::stream))
        .route("/api/console/sign-out", post(sessions::sign_out))
        .with_state(daemon)
}
