//! What agents are doing and have done, and the owner's stop, pause and steering.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::routing::{get, post};
use huahua_protocol::Failure;
use huahua_protocol::wire::Health;
use serde::{Deserialize, Serialize};

use crate::daemon::{Daemon, Ports};
use crate::gate;
use crate::http::respond::{Answer, Json};
use crate::screen::history::Task;
use crate::store::audit::{self, Entry, Filter};

const MAX_STEER_CHARS: usize = 2_000;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/status", get(status))
        .route("/log", get(log))
        .route("/tasks", get(tasks))
        .route("/control", post(control))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Status {
    pub(crate) name: String,
    pub(crate) device_id: String,
    pub(crate) version: String,
    /// Empty while the daemon is not running.
    pub(crate) mcp_urls: Vec<String>,
    pub(crate) health: Health,
    pub(crate) app_attached: bool,
}

async fn status(State(daemon): State<Arc<Daemon>>) -> Json<Status> {
    let addresses = daemon.ports.get().map(Ports::agent_addresses).unwrap_or_default();
    Json(Status {
        name: daemon.name(),
        device_id: daemon.identity.device_id.clone(),
        version: env!("CARGO_PKG_VERSION").into(),
        mcp_urls: addresses.iter().map(|address| format!("http://{address}/mcp")).collect(),
        health: daemon.screen.health(),
        app_attached: daemon.bridge.is_attached(),
    })
}

async fn log(
    State(daemon): State<Arc<Daemon>>,
    Query(filter): Query<Filter>,
) -> Answer<Json<Vec<Entry>>> {
    Ok(Json(audit::entries(&daemon.store, &filter)?))
}

#[derive(Deserialize)]
struct Page {
    limit: Option<u32>,
}

async fn tasks(
    State(daemon): State<Arc<Daemon>>,
    Query(page): Query<Page>,
) -> Answer<Json<Vec<Task>>> {
    Ok(Json(daemon.screen.control.history.tasks(page.limit.unwrap_or(20))?))
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum Order {
    Stop,
    Pause,
    Resume,
    Steer { text: String },
}

/// Answers with a line that says what came of the order.
async fn control(
    State(daemon): State<Arc<Daemon>>,
    Json(order): Json<Order>,
) -> Answer<Json<String>> {
    let control = &daemon.screen.control;
    let (name, done) = match order {
        Order::Stop => {
            daemon
                .gate
                .approvals
                .settle(gate::Answer::Denied, |prompt| prompt.question.kind == "screen");
            ("stop", format!("Tasks stopped: {}.", control.stop()))
        }
        Order::Pause => {
            control.set_paused(true);
            ("pause", "Screen control is paused.".into())
        }
        Order::Resume => {
            control.set_paused(false);
            ("resume", "Screen control is resumed.".into())
        }
        Order::Steer { text }
            if text.trim().is_empty() || text.chars().count() > MAX_STEER_CHARS =>
        {
            return Err(
                Failure::invalid(format!("Write 1 to {MAX_STEER_CHARS} characters.")).into()
            );
        }
        Order::Steer { text } => ("steer", format!("Tasks told: {}.", control.steer(&text))),
    };
    audit::owner_did(&daemon.store, name, &done);
    Ok(Json(done))
}
