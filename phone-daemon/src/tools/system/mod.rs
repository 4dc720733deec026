//! The `core` pack.

mod facts;

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::tools::system::{GetDeviceInfo, GetToken, NotifyUser, ServerInfo};
use huahua_protocol::{Failure, Reply};
use serde::de::IgnoredAny;
use serde_json::{Map, json};

use super::{Call, Plan, Tool};
use crate::bridge::BridgeError;
use crate::gate::policy::Policy;
use crate::gate::{Effect, Intent, Switch};
use crate::text::{shortened, visible};

const APP_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_RULES_SHOWN: usize = 50;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(server_info), Tool::new(device_info), Tool::new(notify), Tool::new(ticket)]
}

async fn server_info(call: Call, _: ServerInfo) -> Result<Plan, Failure> {
    Plan::new(intent("Read the server's state"), async move |_| {
        let (daemon, client) = (&call.daemon, &call.caller.client);
        let policy = daemon.store.setting::<Policy>()?;
        let switches = Switch::ALL.map(|switch| (switch.to_string(), json!(policy.switch(switch))));
        let rules = policy.rules.iter().take(MAX_RULES_SHOWN);
        let rules = rules.map(|rule| shortened(&format!("{} {}", rule.action, rule.subject), 200));
        let roots = daemon.files.roots();
        Ok(Reply::json(&json!({
            "version": env!("CARGO_PKG_VERSION"),
            "device": daemon.name(),
            "endpoint": call.caller.endpoint,
            "uptime_seconds": daemon.started.elapsed().as_secs(),
            "requests_ever": daemon.stats.totals()?.requests,
            "client": { "name": client.name, "packs": client.packs, "profile": call.profile },
            "roots": roots.iter().map(|root| root.to_string_lossy()).collect::<Vec<_>>(),
            "read_only": policy.read_only,
            "switches": Map::from_iter(switches),
            "rule_count": policy.rules.len(),
            "rules": rules.collect::<Vec<_>>(),
        })))
    })
}

async fn device_info(call: Call, _: GetDeviceInfo) -> Result<Plan, Failure> {
    Plan::new(intent("Read the device's model, battery and storage"), async move |_| {
        Ok(Reply::json(&facts::gather(&call.daemon).await.into()))
    })
}

async fn notify(call: Call, args: NotifyUser) -> Result<Plan, Failure> {
    let client = &call.caller.client.name;
    // The client's name leads, so that no notification can pass for one of HuAHua's own.
    let title = match args.title.as_deref().map(str::trim) {
        None | Some("") => client.clone(),
        Some(title) => format!("{client}: {}", visible(title)),
    };
    Plan::new(intent(&format!("Notify the owner: {}", args.message)), async move |_| {
        let params = json!({ "title": title, "message": args.message });
        let sent = call.daemon.bridge.request::<IgnoredAny>("device.notify", params, APP_TIMEOUT);
        match sent.await {
            Ok(_) => Ok(Reply::json(&json!({ "shown": "as a notification" }))),
            Err(BridgeError::Detached) => {
                tracing::info!("{title}: {}", visible(&args.message));
                Ok(Reply::json(&json!({
                    "shown": "only in the daemon's output and log, since the app is not attached",
                })))
            }
            Err(error) => Err(Failure::new(
                UNSUPPORTED,
                format!("The notification was not shown: {error}. Tell the user in the chat."),
            )),
        }
    })
}

/// `get_token` for a client that is signed in. A ticket can do nothing that its client cannot.
async fn ticket(call: Call, _: GetToken) -> Result<Plan, Failure> {
    Plan::new(intent("Get a ticket for /upload and /download"), async move |_| {
        let (token, expires_at_ms) = call.daemon.sessions.tickets.issue(&call.caller.client);
        let base = &call.caller.endpoint;
        Ok(Reply::json(&json!({
            "token": token,
            "expires_at_ms": expires_at_ms,
            "upload_url": format!("{base}/upload"),
            "download_url": format!("{base}/download"),
            "usage": "Add ?path=PATH and send `Authorization: Bearer TOKEN`: curl -T FILE to \
                      upload, curl -o FILE to download, and -k for https (self-signed).",
        })))
    })
}

fn intent(summary: &str) -> Intent {
    Intent::new(summary, [Effect::Use(Switch::SystemInfo)])
}
