//! What the server tells the client unasked.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use huahua_protocol::observation::ControlEvent;
use huahua_protocol::reply::{Progress, ProgressNotices};
use rmcp::model::{LoggingLevel, LoggingMessageNotificationParam};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use serde_json::json;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, watch};
use tokio::time::{sleep, timeout};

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
    let Some(mut notices) = call.meta.get_progress_token().map(ProgressNotices::new) else {
        return std::future::pending().await;
    };
    loop {
        let _ = timeout(ProgressNotices::AT_LEAST_EVERY, reports.changed()).await;
        let notice = notices.notice(reports.borrow_and_update().clone());
        let _ = call.peer.notify_progress(notice).await;
        sleep(PROGRESS_INTERVAL).await;
    }
}
