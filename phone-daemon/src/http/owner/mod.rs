//! The owner port. Every app on a phone can reach loopback, so every route needs a credential.

pub(crate) mod access;
pub(crate) mod activity;
pub(crate) mod app;
mod auth;
pub(crate) mod backup;
pub(crate) mod browser;
pub(crate) mod console;
pub(crate) mod files;
pub(crate) mod memory;
pub(crate) mod packs;
pub(crate) mod policy;
pub(crate) mod screen;
pub(crate) mod shell;
pub(crate) mod stats;

use std::sync::Arc;

use axum::{Router, middleware};

use self::auth::Credentials;
use crate::daemon::Daemon;

/// The routes as the port serves them. `token` is the command line's credential for this run.
pub(crate) fn routes(daemon: Arc<Daemon>, token: String) -> Router {
    let sessions = console::Sessions::on_loopback(&daemon);
    let credentials = Credentials { token: Some(token), sessions: sessions.clone() };
    api(daemon.clone())
        .merge(console::signed_in_routes(daemon))
        .route_layer(middleware::from_fn_with_state(Arc::new(credentials), auth::require_owner))
        .merge(console::link::sign_in_route(sessions))
        .merge(console::assets::routes())
        .layer(middleware::map_response(console::assets::confine))
}

/// The owner's API with no check at all, for callers that have proved themselves another way.
pub(crate) fn api(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .nest(
            "/api",
            access::routes()
                .merge(activity::routes())
                .merge(console::routes())
                .merge(files::routes())
                .merge(policy::routes())
                .merge(shell::routes())
                .merge(packs::routes())
                .merge(stats::routes())
                .merge(screen::routes())
                .merge(browser::routes())
                .merge(memory::routes())
                .merge(backup::routes()),
        )
        .with_state(daemon)
}
