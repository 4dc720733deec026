//! The tools that tell an agent whether the screen can be used.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::tools::device::{Session, Status, WaitReady};
use huahua_protocol::{Failure, Reply};
use serde_json::{Value, json};

use crate::changes::Topic;
use crate::gate::{Consent, Effect, Intent};
use crate::tools::{Call, Plan, Tool};

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(status), Tool::new(session), Tool::new(wait_ready)]
}

async fn status(call: Call, _: Status) -> Result<Plan, Failure> {
    Plan::new(intent("Read the connection state"), async move |_| {
        let health = call.daemon.screen.health();
        Ok(Reply::json(&json!({
            "state": health.state(),
            "device": device(&call),
            "host_id": call.caller.client.host.as_ref().map(|(id, _)| id),
            "session_expires_at_ms": call.caller.expires_at_ms,
            "health": health,
        })))
    })
}

async fn session(call: Call, _: Session) -> Result<Plan, Failure> {
    Plan::new(intent("Read the session"), async move |_| {
        Ok(Reply::json(&json!({
            "device": device(&call),
            "endpoint": call.caller.endpoint,
            "expires_at_ms": call.caller.expires_at_ms,
        })))
    })
}

async fn wait_ready(call: Call, args: WaitReady) -> Result<Plan, Failure> {
    Plan::new(intent("Wait for the screen"), async move |_| {
        let (screen, mut watcher) = (&call.daemon.screen, call.daemon.store.changes.watch());
        let ready = async {
            while screen.health().obstacle().is_some() {
                watcher.changed(Topic::SCREEN).await;
            }
        };
        let _ = tokio::time::timeout(Duration::from_secs(args.timeout_seconds), ready).await;
        let health = screen.health();
        Ok(match health.obstacle() {
            None => Reply::json(&json!({ "state": health.state() })),
            Some(Failure { code, detail }) => {
                Reply::json(&json!({ "state": health.state(), "code": code, "detail": detail }))
                    .failed(code)
            }
        })
    })
}

/// These tools show nothing of the screen, so they never ask; a denial still holds.
fn intent(summary: &str) -> Intent {
    Intent::new(summary, [Effect::Screen { touches: false, consent: Consent::Given }])
}

fn device(call: &Call) -> Value {
    json!({ "id": call.daemon.identity.device_id, "name": call.daemon.name() })
}
