//! A call's progress, as MCP notifications.

use std::convert::Infallible;
use std::time::Duration;

use huahua_protocol::reply::{Progress, ProgressNotices};
use rmcp::model::ProgressToken;
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

const AT_MOST_EVERY: Duration = Duration::from_millis(250);

/// Runs until it is dropped.
pub(super) async fn relay(
    mut reports: watch::Receiver<Option<Progress>>,
    token: Option<ProgressToken>,
    peer: &Peer<RoleServer>,
) -> Infallible {
    let Some(mut notices) = token.map(ProgressNotices::new) else {
        return std::future::pending().await;
    };
    loop {
        let _ = timeout(ProgressNotices::AT_LEAST_EVERY, reports.changed()).await;
        let notice = notices.notice(reports.borrow_and_update().clone());
        // An error means that the client has left, which also ends the call.
        let _ = peer.notify_progress(notice).await;
        sleep(AT_MOST_EVERY).await;
    }
}
