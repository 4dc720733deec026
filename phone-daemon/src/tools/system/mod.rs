//! The `core` pack.

mod facts;

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::failure::{PACK_NOT_GRANTED, UNSUPPORTED};
use huahua_protocol::tools::system::{GetDeviceInfo, GetToken, NotifyUser, ServerInfo};
use huahua_protocol::{Failure, Reply, Text, packs, say};
use serde::de::IgnoredAny;
use serde_json::{Map, json};

use super::{Call, Plan, Tool};
use crate::bridge::{AppMethod, BridgeError};
use crate::gate::policy::Policy;
use crate::gate::{Feature, Intent, Switch};
use crate::text::{shortened, visible};

const APP_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_RULES_SHOWN: usize = 50;

pub(super) fn tools() -> Vec<Arc<Tool>> {
    vec![Tool::new(server_info), Tool::new(device_info), Tool::new(notify), Tool::new(ticket)]
}

async fn server_info(call: Call, _: ServerInfo) -> Result<Plan, Failure> {
    Plan::new(facts(say!("Read the server's state", "读取服务状态")), async move |permit| {
        let (daemon, client) = (call.daemon(&permit), &call.caller.client);
        let policy = daemon.store.setting::<Policy>()?;
        let switches =
            Switch::ALL.iter().map(|&switch| (switch.to_string(), json!(policy.switch(switch))));
        let own_rules = policy.rules.iter().filter(|rule| rule.applies_to(&client.id));
        let rules = own_rules.clone().take(MAX_RULES_SHOWN);
        let rules = rules
            .map(|rule| shortened(&format!("{} {}", rule.action, rule.brief_text(None).en), 200));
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
            "rule_count": own_rules.count(),
            "rules": rules.collect::<Vec<_>>(),
        })))
    })
}

async fn device_info(call: Call, _: GetDeviceInfo) -> Result<Plan, Failure> {
    Plan::new(
        facts(say!(
            "Read the device's model, battery and storage",
            "读取手机的型号、电量和存储空间"
        )),
        async move |permit| Ok(Reply::json(&facts::gather(call.daemon(&permit)).await.into())),
    )
}

async fn notify(call: Call, args: NotifyUser) -> Result<Plan, Failure> {
    let client = &call.caller.client.name;
    // The client's name leads, so that no notification can pass for one of HuAHua's own.
    let title = match args.title.as_deref().map(str::trim) {
        None | Some("") => client.clone(),
        Some(title) => format!("{client}: {}", visible(title)),
    };
    let message = &args.message;
    let summary = say!("Notify the owner: {message}", "给你发通知：{message}");
    Plan::new(Intent::new(summary, [Feature::Notify.into()]), async move |permit| {
        let method = AppMethod::Notify { title: &title, message: &args.message };
        let sent = call.daemon(&permit).bridge.call::<IgnoredAny>(&method, APP_TIMEOUT);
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
async fn ticket(call: Call, args: GetToken) -> Result<Plan, Failure> {
    let granted = &call.caller.client.packs;
    if let Some(pack) = args.packs.iter().flatten().find(|pack| !packs::covers(granted, pack)) {
        let pack = shortened(pack, 60);
        let detail = say!(
            "A ticket has only its client's packs, and {pack:?} is not one. Ask the owner to grant \
             it, or call get_token without a token to ask them for a new client.",
            "这个客户端没有“{pack}”工具包，因此凭据也不能有。"
        );
        return Err(Failure::new(PACK_NOT_GRANTED, detail));
    }
    let summary = say!("Get a ticket for /upload and /download", "获取上传和下载文件的凭据");
    Plan::new(Intent::new(summary, [Feature::GetTicket.into()]), async move |permit| {
        let (token, expires_at_ms) =
            call.daemon(&permit).sessions.tickets.issue(&call.caller.client);
        let base = &call.caller.endpoint;
        Ok(Reply::json(&json!({
            "token": token,
            "expires_at_ms": expires_at_ms,
            "packs": call.caller.client.packs,
            "upload_url": format!("{base}/upload"),
            "download_url": format!("{base}/download"),
            "usage": "Add ?path=PATH and send `Authorization: Bearer TOKEN`: curl -T FILE to \
                      upload, curl -o FILE to download, and -k for https (self-signed).",
        })))
    })
}

fn facts(summary: Text) -> Intent {
    Intent::new(summary, [Feature::ReadFacts.into()])
}
