//! What the server tells the client unasked.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use huahua_protocol::observation::ControlEvent;
use huahua_protocol::reply::Progress;
use rmcp::model::{LoggingLevel, LoggingMessageNotificationParam, ProgressNotificationParam};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, watch};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(super) async fn tool_changes(client: Peer<RoleServer>, mut changes: watch::Receiver<()>) {
    while changes.changed().await.is_ok() && client.notify_tool_list_changed().await.is_ok() {}
}

/// An event that is missed here still comes with the next tool result.
pub(super) async fn control_events(
    client: Peer<RoleServer>,
    mut events: broadcast::Receiver<(String, ControlEvent)>,
    muted: Arc<AtomicBool>,
) {
    loop {
        match events.recv().await {
            Ok((device_id, event)) if !muted.load(Ordering::Relaxed) => {
                let mut data = json!(event);
                data["device_id"] = json!(device_id);
                let message = LoggingMessageNotificationParam::new(LoggingLevel::Notice, data);
                let _ = client.notify_logging_message(message.with_logger("huahua")).await;
            }
            Err(RecvError::Closed) => return,
            _ => {}
        }
    }
}

/// Passes on a call's progress, if the client asked for it.
pub(super) async fn progress(
    call: &RequestContext<RoleServer>,
    mut reports: watch::Receiver<Option<Progress>>,
) -> Infallible {
    let mut count = 0_u64;
    while let (Some(token), Ok(())) = (call.meta.get_progress_token(), reports.changed().await) {
        let Some(Progress { message, fraction }) = reports.borrow_and_update().clone() else {
            continue;
        };
        // MCP wants the number to rise every time, also for a tool that cannot count.
        count = fraction.map_or(0, |(done, _)| done).max(count.saturating_add(1));
        let mut notice = ProgressNotificationParam::new(token, count as f64).with_message(message);
        notice.total = fraction.map(|(_, total)| total.max(count) as f64);
        let _ = call.peer.notify_progress(notice).await;
        tokio::time::sleep(PROGRESS_INTERVAL).await;
    }
    std::future::pending().await
}
