//! The web console: its files, how a browser signs in, and the routes that only it needs.

pub(super) mod assets;
mod events;
pub(crate) mod link;
mod qr;
mod sessions;
mod terminal;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::routing::{get, post, put};
use huahua_protocol::{Failure, say};

pub(crate) use link::sign_in_url;
pub(super) use sessions::ConsoleSessions;

use crate::daemon::{Daemon, DeviceName};
use crate::http::respond::{Answer, Json};

const MAX_NAME_CHARS: usize = 60;

/// The console's part of the owner's API.
pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/console/link", post(link::create))
        .route("/console/qr", post(qr::encode))
        .route("/name", put(rename))
}

/// The routes that exist only on a port, for browsers.
pub(super) fn browser_routes(daemon: Arc<Daemon>) -> Router {
    Router::new()
        .route("/api/console/events", get(events::stream))
        .route("/api/console/sign-out", post(sessions::sign_out))
        .with_state(daemon.clone())
        .merge(terminal::routes(daemon.journal.clone()))
}

async fn rename(State(daemon): State<Arc<Daemon>>, Json(name): Json<String>) -> Answer<Json<()>> {
    let name = name.trim();
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
        let detail = say!(
            "Write a name of 1 to {MAX_NAME_CHARS} characters, on one line.",
            "名称应为 1 到 {MAX_NAME_CHARS} 个字符，且不能换行。"
        );
        return Err(Failure::invalid(detail).into());
    }
    daemon.store.update(|stored: &mut DeviceName| Ok(stored.0.replace(name.into())))?;
    daemon.journal.owner_did("rename", say!("Named this phone {name}", "把这台手机命名为 {name}"));
    Ok(Json(()))
}
