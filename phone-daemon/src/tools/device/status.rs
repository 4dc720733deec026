//! The tools that tell an agent whether the screen can be used.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::observation::{HANDOFF_REQUIRED, State};
use huahua_protocol::tools::device::{Session, Status, WaitReady};
use huahua_protocol::wire::Health;
use huahua_protocol::{Failure, Reply, Text, say};
use serde_json::{Value, json};

use crate::changes::Topic;
use crate::daemon::Daemon;
use crate::gate::{Feature, Intent, Permit};
use crate::screen::Screen;
use crate::tasks::Role;
use crate::tools::{Call, Plan, Tool};

const LOCK_INTERVAL: Duration = Duration::from_millis(500);

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(status), Tool::new(session), Tool::new(wait_ready)]
}

async fn status(call: Call, _: Status) -> Result<Plan, Failure> {
    plan(say!("Read the connection state", "读取连接状态"), async move |permit| {
        let (state, health, _) = readiness(&call.daemon(&permit).screen).await;
        Ok(Reply::json(&json!({
            "state": state,
            "device": device(call.daemon(&permit)),
            "host_id": call.caller.client.host.as_ref().map(|(id, _)| id),
            "session_expires_at_ms": call.caller.expires_at_ms,
            "health": health,
            "abilities": call.daemon(&permit).screen.drivers.abilities(),
        })))
    })
}

async fn session(call: Call, _: Session) -> Result<Plan, Failure> {
    plan(say!("Read the session", "读取会话信息"), async move |permit| {
        Ok(Reply::json(&json!({
            "device": device(call.daemon(&permit)),
            "endpoint": call.caller.endpoint,
            "expires_at_ms": call.caller.expires_at_ms,
        })))
    })
}

async fn wait_ready(call: Call, args: WaitReady) -> Result<Plan, Failure> {
    plan(say!("Wait for the screen", "等待屏幕就绪"), async move |permit| {
        let (screen, mut watcher) =
            (&call.daemon(&permit).screen, call.daemon(&permit).store.changes.watch());
        let ready = async {
            while let (state, _, Some(_)) = readiness(screen).await {
                match state {
                    // Nothing announces that the phone has been unlocked.
                    State::Locked => tokio::time::sleep(LOCK_INTERVAL).await,
                    _ => watcher.changed(Topic::SCREEN).await,
                }
            }
        };
        let _ = tokio::time::timeout(Duration::from_secs(args.timeout_seconds), ready).await;
        Ok(match readiness(screen).await {
            (state, _, None) => Reply::json(&json!({ "state": state })),
            (state, _, Some(Failure { code, detail, .. })) => {
                Reply::json(&json!({ "state": state, "code": code, "detail": detail })).failed(code)
            }
        })
    })
}

/// The state and the health with the lock screen taken into account, and what is in the way.
async fn readiness(screen: &Screen) -> (State, Health, Option<Failure>) {
    let health = screen.health();
    if health.obstacle().is_some() || !screen.is_locked().await {
        return (health.state(), health.clone(), health.obstacle());
    }
    let detail = "The screen is off or locked. device_task_start wakes it; if it stays locked, ask \
                  the user to unlock the phone.";
    let health = Health { phone_control_ready: false, detail: Some(detail.into()), ..health };
    (State::Locked, health, Some(Failure::new(HANDOFF_REQUIRED, detail)))
}

/// These tools show nothing of the screen, so they never ask, and they answer during a pause.
fn plan<F>(summary: Text, run: impl FnOnce(Permit) -> F + Send + 'static) -> Result<Plan, Failure>
where
    F: Future<Output = Result<Reply, Failure>> + Send + 'static,
{
    Ok(Plan::new(Intent::new(summary, [Feature::ScreenState.into()]), run)?.in_role(Role::Outside))
}

fn device(daemon: &Daemon) -> Value {
    json!({ "id": daemon.identity.device_id, "name": daemon.name() })
}
