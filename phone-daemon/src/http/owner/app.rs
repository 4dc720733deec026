//! The owner's API for the app, over the bridge.

pub(crate) fn serve(_: std::sync::Arc<crate::daemon::Daemon>) {}
