//! Streamable HTTP. It asks less of a client than the specification does, so that `curl` works.

use std::borrow::Cow;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use huahua_protocol::reply::MAX_TEXT_BYTES;
use huahua_protocol::wire::MAX_CALL_BYTES;
use huahua_protocol::{Failure, clients, rpc};
use rmcp::model::{CallToolRequestParams, InitializeRequestParams};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;

use super::exchange::exchange;
use super::message::{Posted, Rejection, event, event_stream};
use super::scope::{self, RequestScope};
use super::server::Server;
use crate::access::Caller;
use crate::http::agent::body::{self, MAX_ANONYMOUS_BYTES};
use crate::http::agent::port::Port;
use crate::http::agent::sessions::Session;
use crate::http::agent::{auth, stranger};
use crate::http::guard;
use crate::http::respond::Json;

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";

pub(super) async fn post(
    State(port): State<Arc<Port>>,
    profile: Option<Path<String>>,
    request: Parts,
    body: Body,
) -> Result<Response, Rejection> {
    let caller = match auth::mcp_caller(&request, &port.daemon) {
        Ok(caller) => caller,
        Err(refusal) => return Ok(answer_stranger(&port, &request, body).await.ok_or(refusal)?),
    };
    let profile = scope::profile(profile)?;
    let bytes = body::read(body, MAX_CALL_BYTES).await?;
    let posted = Posted::parse(&bytes)?;
    let initializes = posted.messages().iter().any(|message| message.is("initialize"));
    let session = if initializes { None } else { session(&port, &request, &caller)? };
    let accept = guard::text(&request.headers, header::ACCEPT).unwrap_or_default().to_lowercase();
    let streams = accept.contains(EVENTS);
    let wants_json = !streams || accept.contains(JSON);
    let streams = streams && (matches!(posted, Posted::One(_)) || !wants_json);
    let scope = Arc::new(RequestScope { port, caller, profile, session, streams });

    scope.count_and_cancel(posted.messages());
    let mut response = match &posted {
        _ if !posted.messages().iter().any(|message| message.is_request()) => {
            return Ok(StatusCode::ACCEPTED.into_response());
        }
        Posted::One(message) => {
            let body = match rpc::without_nulls(message.text) {
                Cow::Borrowed(_) => bytes.clone(),
                Cow::Owned(text) => text.into(),
            };
            let response = answer(scope.clone(), request, body, wants_json).await;
            // rmcp refuses a request that it cannot read without the id, and not in JSON.
            match response.status().is_client_error().then(|| rpc::parse(message.text)) {
                Some(Err(error)) => return Ok(Json(message.refusal(&error)).into_response()),
                _ => response,
            }
        }
        Posted::Batch(messages) if wants_json => {
            Json(exchange(&scope, messages).collect::<Vec<_>>().await).into_response()
        }
        Posted::Batch(messages) => {
            event_stream(exchange(&scope, messages).map(|message| event(&message)))
        }
    };
    if initializes && response.status().is_success() {
        let opening = (posted.messages().iter())
            .find_map(|message| message.params_of::<InitializeRequestParams>("initialize"));
        let room = opening.map(|opening| clients::max_text_bytes(&opening.client_info.name));
        let session =
            scope.port.sessions.start(&scope.caller.client, room.unwrap_or(MAX_TEXT_BYTES), None);
        response.headers_mut().insert(SESSION_ID, session.id.parse().map_err(Failure::internal)?);
    }
    Ok(response)
}

/// The stream on which the server speaks first.
pub(super) async fn listen(
    State(port): State<Arc<Port>>,
    profile: Option<Path<String>>,
    request: Parts,
) -> Result<Response, Rejection> {
    let caller = auth::mcp_caller(&request, &port.daemon)?;
    let profile = scope::profile(profile)?;
    let session = session(&port, &request, &caller)?.ok_or_else(needs_session)?;
    let (replaced, lapse) = (session.listen(), caller.lapse());
    let scope =
        Arc::new(RequestScope { port, caller, profile, session: Some(session), streams: true });
    let news = scope.list_changed_messages().map(|message| event(&message));
    // Some clients see the response only with its first bytes.
    let opening = stream::iter([axum::response::sse::Event::default().comment("open")]);
    Ok(event_stream(opening.chain(news).take_until(replaced).take_until(lapse)))
}

pub(super) async fn end(
    State(port): State<Arc<Port>>,
    request: Parts,
) -> Result<Response, Rejection> {
    let caller = auth::mcp_caller(&request, &port.daemon)?;
    session(&port, &request, &caller)?.ok_or_else(needs_session)?.ended.cancel();
    Ok(Json(json!({ "ok": true })).into_response())
}

/// rmcp checks the headers that each protocol version asks for, and runs the request.
async fn answer(
    scope: Arc<RequestScope>,
    mut request: Parts,
    body: Bytes,
    wants_json: bool,
) -> Response {
    let both = HeaderValue::from_static("application/json, text/event-stream");
    request.headers.insert(header::ACCEPT, both);
    request.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
    let config = StreamableHttpServerConfig::default()
        // The listener has checked Host and Origin.
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(wants_json)
        .with_max_request_body_bytes(MAX_CALL_BYTES);
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(Server(scope.clone())), sessions, config);
    service.handle(Request::from_parts(request, Body::from(body))).await.into_response()
}

/// `None` unless the body is one call that needs no token.
async fn answer_stranger(port: &Port, request: &Parts, body: Body) -> Option<Response> {
    let bytes = body::read(body, MAX_ANONYMOUS_BYTES).await.ok()?;
    let text = rpc::without_nulls(str::from_utf8(&bytes).ok()?);
    let Ok(Posted::One(message)) = Posted::parse(text.as_bytes()) else { return None };
    let (id, call) = (message.id.as_ref()?, message.params_of("tools/call")?);
    let CallToolRequestParams { name, arguments, .. } = call;
    let reply = stranger::call(port, request, &name, &arguments.unwrap_or_default()).await?;
    Some(Json(json!({ "jsonrpc": "2.0", "id": id, "result": reply })).into_response())
}

fn session(port: &Port, request: &Parts, caller: &Caller) -> Result<Option<Arc<Session>>, Failure> {
    let id = guard::text(&request.headers, SESSION_ID).filter(|id| !id.is_empty());
    id.map(|id| port.sessions.resume(id, &caller.client)).transpose()
}

fn needs_session() -> Failure {
    Failure::invalid(
        "This needs the Mcp-Session-Id that `initialize` returned. Send requests by POST, or use \
         /sse with a client that speaks the older SSE transport.",
    )
}
