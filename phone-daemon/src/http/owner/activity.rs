//! What agents are doing and have done, and the owner's stop, pause and steering.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::routing::{get, post};
use huahua_protocol::wire::Health;
use serde::{Deserialize, Serialize};

use super::language::Lang;
use crate::daemon::{Daemon, Ports};
use crate::http::respond::{Answer, Json};
use crate::journal::log::{Entry, Filter};
use crate::journal::tasks::Task;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/status", get(status))
        .route("/log", get(log))
        .route("/tasks", get(tasks))
        .route("/tasks/{id}", get(task))
        .route("/control", post(control))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DaemonStatus {
    pub(crate) name: String,
    pub(crate) device_id: String,
    pub(crate) version: String,
    /// Empty while the daemon is not running.
    pub(crate) mcp_urls: Vec<String>,
    pub(crate) health: Health,
    pub(crate) app_attached: bool,
}

async fn status(State(daemon): State<Arc<Daemon>>, Lang(language): Lang) -> Json<DaemonStatus> {
    let obstacle = daemon.screen.drivers.obstacle();
    let detail = obstacle.map(|failure| failure.text().get(language).into());
    let addresses = daemon.ports.get().map(Ports::agent_addresses).unwrap_or_default();
    Json(DaemonStatus {
        name: daemon.name(),
        device_id: daemon.identity.device_id.clone(),
        version: env!("CARGO_PKG_VERSION").into(),
        mcp_urls: addresses.iter().map(|address| format!("http://{address}/mcp")).collect(),
        health: Health { detail, ..daemon.screen.health() },
        app_attached: daemon.bridge.is_attached(),
    })
}

async fn log(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Query(filter): Query<Filter>,
) -> Answer<Json<Vec<Entry>>> {
    Ok(Json(daemon.journal.log(&filter, language)?))
}

#[derive(Deserialize)]
struct TasksQuery {
    limit: Option<u32>,
}

async fn tasks(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Query(query): Query<TasksQuery>,
) -> Answer<Json<Vec<Task>>> {
    Ok(Json(daemon.journal.tasks(query.limit.unwrap_or(20), language)?))
}

async fn task(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Path(id): Path<i64>,
) -> Answer<Json<Task>> {
    Ok(Json(daemon.journal.task(id, language)?))
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum ControlRequest {
    Stop,
    Pause,
    Resume,
    Steer { text: String, task: Option<i64> },
}

/// Answers with a line that says what was done.
async fn control(
    State(daemon): State<Arc<Daemon>>,
    Lang(language): Lang,
    Json(request): Json<ControlRequest>,
) -> Answer<Json<String>> {
    let done = match request {
        ControlRequest::Stop => daemon.tasks.stop(),
        ControlRequest::Pause => daemon.tasks.set_paused(true),
        ControlRequest::Resume => daemon.tasks.set_paused(false),
        ControlRequest::Steer { text, task } => daemon.tasks.steer(task, &text)?,
    };
    Ok(Json(done.get(language).into()))
}
