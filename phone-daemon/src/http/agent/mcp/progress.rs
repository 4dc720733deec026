//! A call's progress, as MCP notifications.

use std::convert::Infallible;
use std::time::Duration;

use huahua_protocol::reply::Progress;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

const AT_MOST_EVERY: Duration = Duration::from_millis(250);
/// Clients that restart their timeout at each notification then wait out a silent call.
const AT_LEAST_EVERY: Duration = Duration::from_secs(10);
/// MCP wants the figure to grow with every notification, even when the work has not.
const LEAST_STEP: f64 = 0.001;

/// Runs until it is dropped.
pub(super) async fn relay(
    mut reports: watch::Receiver<Option<Progress>>,
    token: Option<ProgressToken>,
    peer: &Peer<RoleServer>,
) -> Infallible {
    let Some(token) = token else { return std::future::pending().await };
    let mut figure = 0.0;
    loop {
        let _ = timeout(AT_LEAST_EVERY, reports.changed()).await;
        let report = reports.borrow_and_update().clone();
        let Progress { message, fraction } =
            report.unwrap_or(Progress { message: "Waiting".into(), fraction: None });
        figure = f64::max(figure + LEAST_STEP, fraction.map_or(0.0, |(done, _)| done as f64));
        let mut notice =
            ProgressNotificationParam::new(token.clone(), figure).with_message(message);
        notice.total = fraction.map(|(_, all)| figure.max(all as f64));
        // An error means that the client has left, which also ends the call.
        let _ = peer.notify_progress(notice).await;
        sleep(AT_MOST_EVERY).await;
    }
}
