//! The routes for scripts that speak no MCP: `/health` and `/api/call`.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use huahua_protocol::Failure;
use huahua_protocol::wire::MAX_CALL_BYTES;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::body::{self, MAX_ANONYMOUS_BYTES};
use super::port::{Port, Route};
use super::{auth, mcp, stranger};
use crate::http::respond::{Answer, Json};
use crate::packs::ProfileName;
use crate::tools::{Call, catalog, dispatch};

pub(super) fn routes() -> [Route; 2] {
    [("/health", get(health)), ("/api/call", post(call))]
}

/// Open to anyone, so it tells nothing of the phone or its owner.
async fn health(State(port): State<Arc<Port>>) -> Answer<Json<Value>> {
    let uptime = port.daemon.started.elapsed();
    let seconds = uptime.as_secs();
    Ok(Json(json!({
        "status": "ok",
        "server": mcp::SERVER_NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "uptime": format!("{}h {}m {}s", seconds / 3600, seconds / 60 % 60, seconds % 60),
        "uptimeMs": uptime.as_millis() as u64,
        "tools": catalog::all(&port.daemon)?.len(),
        "sessions": port.sessions.count(),
        "port": port.daemon.ports.get().map(|ports| ports.agent.port()),
        "authRequired": true,
    })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallRequest {
    #[serde(alias = "name")]
    tool: String,
    #[serde(alias = "args")]
    arguments: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct ProfileQuery {
    profile: Option<String>,
}

async fn call(
    State(port): State<Arc<Port>>,
    Query(query): Query<ProfileQuery>,
    request: Parts,
    body: Body,
) -> Answer<Response> {
    let caller = match auth::caller(&request, &port.daemon) {
        Ok(caller) => caller,
        Err(refusal) => {
            let bytes = body::read(body, MAX_ANONYMOUS_BYTES).await.unwrap_or_default();
            let CallRequest { tool, arguments } =
                serde_json::from_slice(&bytes).map_err(|_| refusal.clone())?;
            let reply =
                stranger::call(&port, &request, &tool, &arguments.unwrap_or_default()).await;
            return Ok(Json(reply.ok_or(refusal)?).into_response());
        }
    };
    let bytes = match body::read(body, MAX_CALL_BYTES).await {
        Ok(bytes) => bytes,
        Err((status, failure)) => return Ok((status, Json(failure)).into_response()),
    };
    let CallRequest { tool, arguments } = serde_json::from_slice(&bytes).map_err(|error| {
        Failure::invalid(format!(r#"{error}. Send {{"tool":"NAME","arguments":{{}}}} in UTF-8."#))
    })?;
    drop(bytes);
    port.daemon.stats.count_request();
    let mut call = Call::new(port.daemon.clone(), caller);
    call.profile = query.profile.map(ProfileName::try_from).transpose()?.unwrap_or_default();
    Ok(Json(dispatch::call(call, &tool, arguments.unwrap_or_default()).await).into_response())
}
