//! The owner's route for statistics.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use huahua_protocol::now_ms;
use serde::{Deserialize, Serialize};

use crate::daemon::Daemon;
use crate::http::respond::{Answer, Json};
use crate::stats::{Totals, local_day};

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new().route("/stats", get(stats))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Statistics {
    /// By the phone's clock, which the days follow.
    pub(crate) today: String,
    #[serde(flatten)]
    pub(crate) totals: Totals,
}

async fn stats(State(daemon): State<Arc<Daemon>>) -> Answer<Json<Statistics>> {
    Ok(Json(Statistics { today: local_day(now_ms()), totals: daemon.stats.totals()? }))
}
