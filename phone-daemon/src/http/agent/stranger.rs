//! `get_token` without a token: the one call that a stranger can make.

use axum::http::header;
use axum::http::request::Parts;
use huahua_protocol::failure::{DENIED_BY_POLICY, FORBIDDEN};
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::system::GetToken;
use huahua_protocol::{Failure, Reply, packs};
use serde_json::{Map, Value, json};

use super::{Port, auth};
use crate::gate::Switch;
use crate::gate::policy::{Action, Policy};
use crate::http::listener::Arrival;

/// `None` for any other tool.
pub(super) async fn call(
    port: &Port,
    request: &Parts,
    tool: &str,
    arguments: &Map<String, Value>,
) -> Option<Reply> {
    if tool != GetToken::NAME {
        return None;
    }
    let name = arguments.get("name").and_then(Value::as_str).filter(|it| !it.trim().is_empty());
    Some(get_token(port, request, name.unwrap_or("HTTP client")).await.unwrap_or_else(Reply::from))
}

async fn get_token(port: &Port, request: &Parts, name: &str) -> Result<Reply, Failure> {
    // A page under /web has this port's origin, so the listener lets it through.
    if request.headers.contains_key(header::ORIGIN) {
        return Err(Failure::new(FORBIDDEN, "A web page cannot ask for a token."));
    }
    let policy = port.daemon.store.setting::<Policy>()?;
    let action = policy.tools.get(GetToken::NAME).copied();
    if action.unwrap_or(policy.switch(Switch::SystemInfo)) == Action::Deny {
        let detail = "The owner takes no requests for tokens. Ask them to run \
                      `huahua-daemon clients add NAME`.";
        return Err(Failure::new(DENIED_BY_POLICY, detail));
    }
    let arrival = request.extensions.get::<Arrival>();
    let peer = arrival.ok_or_else(|| Failure::internal("the request has no sender"))?.peer;
    let (id, token) = port.strangers.ask(name, peer.ip()).await?;
    port.daemon.addresses.accept(&id, peer.ip())?;
    let base = auth::endpoint(request);
    Ok(Reply::json(&json!({
        "token": token,
        "client_id": id,
        "packs": packs::TOKEN_DEFAULT,
        "mcp_url": format!("{base}/mcp"),
        "upload_url": format!("{base}/upload"),
        "download_url": format!("{base}/download"),
    })))
}
