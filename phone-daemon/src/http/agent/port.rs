//! What the routes of token clients share.

use std::sync::Arc;

use super::sessions::Sessions;
use crate::access::Strangers;
use crate::daemon::Daemon;

pub(super) struct Port {
    pub(super) daemon: Arc<Daemon>,
    pub(super) sessions: Sessions,
    pub(super) strangers: Strangers,
}

/// A path, which is also served with a slash at its end, and its handlers.
pub(super) type Route = (&'static str, axum::routing::MethodRouter<Arc<Port>>);
