//! The screen as its owner sees it: who is using it, a picture of it, and the protected apps.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use huahua_protocol::say;
use serde::{Deserialize, Serialize};

use crate::daemon::Daemon;
use crate::gate::Protected;
use crate::http::respond::{Answer, Json};
use crate::screen::apps::App;
use crate::screen::driver::Abilities;
use crate::tasks::Running;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/screen", get(usage))
        .route("/screen/picture", get(picture))
        .route("/screen/abilities", get(abilities))
        .route("/screen/apps", get(apps))
        .route("/screen/protected", get(protected).put(protect))
}

#[derive(Serialize)]
struct ScreenUsers {
    paused: bool,
    tasks: Vec<Running>,
}

async fn usage(State(daemon): State<Arc<Daemon>>) -> Json<ScreenUsers> {
    Json(ScreenUsers { paused: daemon.tasks.is_paused(), tasks: daemon.tasks.on_screen() })
}

async fn picture(State(daemon): State<Arc<Daemon>>) -> Answer<impl IntoResponse> {
    let headers = [(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, daemon.screen.picture_for_owner().await?))
}

async fn abilities(State(daemon): State<Arc<Daemon>>) -> Json<Abilities> {
    Json(daemon.screen.drivers.abilities())
}

async fn apps(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Vec<App>>> {
    Ok(Json(daemon.screen.apps_for_owner().await?))
}

async fn protected(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Arc<Protected>>> {
    Ok(Json(daemon.store.setting()?))
}

/// `packages` has no default here, so that a misspelt body cannot lift every protection.
#[derive(Deserialize)]
struct ProtectRequest {
    packages: Vec<String>,
}

async fn protect(
    State(daemon): State<Arc<Daemon>>,
    Json(request): Json<ProtectRequest>,
) -> Answer<Json<Protected>> {
    let packages = request.packages.iter().map(|name| name.trim().to_owned()).collect();
    let chosen = Protected { packages };
    daemon.store.update(|stored: &mut Protected| {
        stored.clone_from(&chosen);
        Ok(())
    })?;
    let summary = match Vec::from_iter(chosen.packages.iter().cloned()).join(", ") {
        apps if apps.is_empty() => say!("No app is protected", "没有受保护的应用"),
        apps => say!("Protected apps: {apps}", "受保护的应用：{apps}"),
    };
    daemon.journal.owner_did("protect", summary);
    Ok(Json(chosen))
}
