//! Tells an open console which parts of the state have changed.

use std::sync::Arc;

use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;

use super::sessions::ConsoleSession;
use crate::daemon::Daemon;

/// Each message is a topic, or `*` when anything may have changed.
pub(super) async fn stream(
    State(daemon): State<Arc<Daemon>>,
    session: ConsoleSession,
    upgrade: WebSocketUpgrade,
) -> Response {
    let mut changes = daemon.store.changes.watch();
    session.accept(upgrade, async move |mut socket| {
        loop {
            let topic = tokio::select! {
                topic = changes.next() => topic.map_or("*", |topic| topic.0),
                // The only message that the page sends is the close frame.
                _ = socket.recv() => return,
            };
            if socket.send(topic.into()).await.is_err() {
                return;
            }
        }
    })
}
