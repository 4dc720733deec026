//! The routes of paired hosts, as `huahua_protocol::wire` lays them out.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Extension, Router};
use futures_util::{FutureExt, Stream, StreamExt, stream};
use huahua_protocol::Failure;
use huahua_protocol::failure::FORBIDDEN;
use huahua_protocol::reply::{MAX_TEXT_BYTES, MIN_TEXT_BYTES};
use huahua_protocol::wire::{self, CallLine, Event};
use serde::Serialize;
use tokio_stream::wrappers::WatchStream;

use super::auth;
use super::body::MAX_ANONYMOUS_BYTES;
use crate::access::Caller;
use crate::changes::Topic;
use crate::daemon::Daemon;
use crate::http::listener::ConnectionInfo;
use crate::http::respond::{Answer, Json};
use crate::journal::Kind;
use crate::packs::ProfileName;
use crate::tools::{Call, catalog, dispatch};

pub(super) fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route(wire::PAIRING, post(pair))
        .route(wire::CHALLENGES, post(challenge))
        .route(wire::SESSIONS, post(sign_in))
        .layer(DefaultBodyLimit::max(MAX_ANONYMOUS_BYTES))
        .route(wire::HEARTBEAT, post(heartbeat))
        .route(wire::EVENTS, get(events))
        .route(wire::TOOLS, get(tools))
        .route(wire::CALLS, post(call).layer(DefaultBodyLimit::max(wire::MAX_CALL_BYTES)))
        .route_layer(middleware::from_fn(require_tls))
}

async fn require_tls(request: Request, next: Next) -> Answer<Response> {
    let (head, body) = request.into_parts();
    if !auth::is_tls(&head) {
        return Err(Failure::new(FORBIDDEN, "This route needs TLS: use https://.").into());
    }
    Ok(next.run(Request::from_parts(head, body)).await)
}

async fn pair(
    State(daemon): State<Arc<Daemon>>,
    Json(request): Json<wire::PairingRequest>,
) -> Answer<Json<wire::Pairing>> {
    Ok(Json(daemon.pairings.request(request).await?))
}

async fn challenge(
    State(daemon): State<Arc<Daemon>>,
    Json(request): Json<wire::ChallengeRequest>,
) -> Json<wire::Challenge> {
    Json(daemon.sessions.challenge(&request.host_id))
}

/// Only a success is logged: a stranger's failures would push the real rows out.
async fn sign_in(
    State(daemon): State<Arc<Daemon>>,
    Extension(connection): Extension<ConnectionInfo>,
    Json(request): Json<wire::SessionRequest>,
) -> Answer<Json<wire::Session>> {
    let session = daemon.sessions.sign_in(&request)?;
    if let Some(Caller { client, .. }) = daemon.sessions.caller(&session.token, String::new()) {
        daemon.addresses.accept(&client.id, connection.peer.ip())?;
        daemon.journal.begin(Kind::Access, (&client.id, &client.name), "sign_in").finish(None);
    }
    Ok(Json(session))
}

async fn heartbeat(State(daemon): State<Arc<Daemon>>, _: Caller) -> Json<wire::Health> {
    Json(daemon.screen.health())
}

async fn tools(State(daemon): State<Arc<Daemon>>, caller: Caller) -> Answer<Json<wire::Tools>> {
    let tools = catalog::listed(&daemon, &caller.client, &ProfileName::default())?;
    Ok(Json(wire::Tools { packs: caller.client.packs.clone(), tools }))
}

async fn events(State(daemon): State<Arc<Daemon>>, caller: Caller) -> Body {
    let sources = (daemon.tasks.open_event_stream((&caller).into()), daemon.store.changes.watch());
    let first = Event::Health(daemon.screen.health());
    let later =
        stream::unfold((daemon, sources), async |(daemon, (mut attendance, mut watcher))| {
            let health = || Event::Health(daemon.screen.health());
            let events = tokio::select! {
                event = attendance.next_event() => vec![Event::Control(event)],
                topic = watcher.next() => match topic {
                    Some(Topic::SCREEN) => vec![health()],
                    Some(Topic::TOOLS) => vec![Event::ToolsChanged],
                    Some(_) => vec![],
                    None => vec![health(), Event::ToolsChanged],
                },
            };
            Some((stream::iter(events), (daemon, (attendance, watcher))))
        });
    lines(stream::iter([first]).chain(later.flatten()).take_until(caller.lapse()))
}

async fn call(
    State(daemon): State<Arc<Daemon>>,
    caller: Caller,
    Json(request): Json<wire::Call>,
) -> Body {
    daemon.stats.count_request();
    let mut call = Call::new(daemon, caller);
    call.observations = request.observations;
    if let Some(bytes) = request.max_text_bytes {
        call.max_text_bytes = bytes.clamp(MIN_TEXT_BYTES, MAX_TEXT_BYTES);
    }
    let progress = WatchStream::from_changes(call.progress())
        .filter_map(|report| std::future::ready(report.map(CallLine::Progress)));
    let progress = progress.take_until(call.ended.clone().cancelled_owned());
    let reply = async move { dispatch::call(call, &request.tool, request.arguments).await };
    let all = stream::select(progress, reply.map(CallLine::Reply).into_stream()).boxed();
    // The response's head waits for the first line, so that a quick call is answered in one packet.
    match all.into_future().await {
        (Some(reply @ CallLine::Reply(_)), _) => line(&reply).into(),
        (first, rest) => lines(stream::iter(first).chain(rest)),
    }
}

/// One JSON value a line.
fn lines<T: Serialize>(values: impl Stream<Item = T> + Send + 'static) -> Body {
    Body::from_stream(values.map(|value| Ok::<_, Infallible>(line(&value))))
}

fn line(value: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).unwrap_or_default();
    line.push(b'\n');
    line
}
