//! The owner's routes for routines.

use std::sync::Arc;

use axum::Router;

use crate::daemon::Daemon;

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
}
