//! The owner port. Every app on a phone can reach loopback, so every route needs a credential.

pub(crate) mod access;
pub(crate) mod activity;
pub(crate) mod app;
mod auth;
pub(crate) mod backup;
pub(crate) mod browser;
pub(crate) mod console;
pub(crate) mod files;
pub(crate) mod lan;
mod language;
pub(crate) mod memory;
pub(crate) mod packs;
pub(crate) mod policy;
pub(crate) mod routines;
pub(crate) mod screen;
pub(crate) mod shell;
pub(crate) mod stats;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;

use self::auth::Credentials;
use self::console::ConsoleSessions;
use self::lan::Lan;
use super::guard::ExtraHosts;
use crate::daemon::Daemon;
use crate::tools::catalog;

/// The routes as the port serves them. `token` is the command line's credential for this run.
/// Also opens the console's port for the network, if the owner has turned that on.
pub(crate) async fn routes(daemon: Arc<Daemon>, token: String, hosts: ExtraHosts) -> Router {
    let sessions = ConsoleSessions::on_loopback(&daemon);
    let private = api(daemon.clone()).merge(console::browser_routes(daemon.clone()));
    let loopback_only = Lan::start(daemon, private.clone(), hosts).await;
    let sign_in = console::link::sign_in_route(sessions.clone());
    auth::protect(
        private.merge(loopback_only),
        Credentials { token: Some(token), sessions },
        sign_in,
    )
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
                .merge(routines::routes())
                .merge(browser::routes())
                .merge(memory::routes())
                .merge(backup::routes()),
        )
        .layer(middleware::from_fn_with_state(daemon.clone(), tidy_prompts))
        .layer(middleware::from_fn(language::translate_refusal))
        .with_state(daemon)
}

/// Many changes can take a tool from a client, and its prompts must not outlive any of them.
async fn tidy_prompts(State(daemon): State<Arc<Daemon>>, request: Request, next: Next) -> Response {
    let is_change = !request.method().is_safe();
    let response = next.run(request).await;
    if is_change {
        catalog::withdraw_ungranted_prompts(&daemon);
    }
    response
}
