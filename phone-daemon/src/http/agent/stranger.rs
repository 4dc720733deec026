//! `get_token` without a token: the one call that a stranger can make.

use axum::http::header;
use axum::http::request::Parts;
use huahua_protocol::failure::{DENIED_BY_POLICY, FORBIDDEN};
use huahua_protocol::tools::system::GetToken;
use huahua_protocol::tools::{self, Arguments};
use huahua_protocol::{Failure, Reply, packs};
use serde_json::{Map, Value, json};

use super::auth;
use super::port::Port;
use crate::gate::Switch;
use crate::gate::policy::{Action, Policy};
use crate::http::listener::ConnectionInfo;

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
    Some(get_token(port, request, arguments).await.unwrap_or_else(Reply::from))
}

async fn get_token(
    port: &Port,
    request: &Parts,
    arguments: &Map<String, Value>,
) -> Result<Reply, Failure> {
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
    let connection = request.extensions.get::<ConnectionInfo>();
    let peer = connection.ok_or_else(|| Failure::internal("the request has no sender"))?.peer;
    let GetToken { packs: named, name } = tools::parse(&GetToken::listing(), arguments.clone())?;
    let (name, packs) = (name.filter(|name| !name.trim().is_empty()), wanted_packs(named)?);
    let name = name.as_deref().unwrap_or("HTTP client");
    let (id, token) = port.strangers.ask(name, peer.ip(), &packs).await?;
    port.daemon.addresses.accept(&id, peer.ip())?;
    let base = auth::endpoint(request);
    let mut reply = json!({
        "token": token,
        "client_id": id,
        "packs": packs,
        "mcp_url": format!("{base}/mcp"),
        "upload_url": format!("{base}/upload"),
        "download_url": format!("{base}/download"),
    });
    if !packs::covers(&packs, packs::FILE_WRITE) {
        reply["note"] = r#"To upload, ask for a token with "packs":["file.write"]."#.into();
    }
    Ok(Reply::json(&reply))
}

/// Only built-in packs: a stranger may not learn the names of the owner's own.
fn wanted_packs(named: Option<Vec<String>>) -> Result<Vec<String>, Failure> {
    let known: Vec<_> = packs::BUILT_IN.iter().map(|&(id, _)| id).chain([packs::ALL]).collect();
    let named: Vec<_> = named.iter().flatten().map(|id| id.trim().to_lowercase()).collect();
    if named.is_empty() {
        return Ok(packs::TOKEN_DEFAULT.map(String::from).into());
    }
    if !named.iter().all(|id| known.contains(&id.as_str())) {
        return Err(Failure::invalid(format!("`packs` takes only: {}.", known.join(", "))));
    }
    Ok(known.into_iter().map(String::from).filter(|id| named.contains(id)).collect())
}
