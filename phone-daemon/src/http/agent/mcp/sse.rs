//! The SSE transport of protocol 2024-11-05: replies to `POST /messages` go down `GET /sse`.

use std::pin::pin;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use axum::response::sse::Event;
use futures_util::{StreamExt, stream};
use huahua_protocol::Failure;
use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::reply::MAX_TEXT_BYTES;
use huahua_protocol::wire::MAX_CALL_BYTES;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;

use super::exchange::exchange;
use super::message::{Posted, Rejection, event, event_stream};
use super::scope::{self, RequestScope};
use crate::access::Caller;
use crate::http::agent::port::Port;
use crate::http::agent::sessions::{self, SseChannel};
use crate::http::agent::{auth, body};

/// A POST returns before its reply, so no limit on connections bounds these.
const MAX_UNANSWERED_POSTS: usize = 256;

pub(super) async fn open(
    State(port): State<Arc<Port>>,
    profile: Option<Path<String>>,
    request: Parts,
) -> Result<Response, Rejection> {
    let caller = auth::mcp_caller(&request, &port.daemon)?;
    let profile = scope::profile(profile)?;
    let (outbox, replies) = mpsc::channel(16);
    let slots = Arc::new(Semaphore::new(MAX_UNANSWERED_POSTS));
    let channel = SseChannel { caller: caller.clone(), profile: profile.clone(), outbox, slots };
    let session = port.sessions.start(&caller.client, MAX_TEXT_BYTES, Some(channel));

    let endpoint =
        Event::default().event("endpoint").data(format!("/messages?sessionId={}", session.id));
    let (replaced, lapse) = (session.listen(), caller.lapse());
    let ends_with_the_stream = session.ended.clone().drop_guard();
    let scope =
        Arc::new(RequestScope { port, caller, profile, session: Some(session), streams: true });
    let messages = stream::select(ReceiverStream::new(replies), scope.list_changed_messages());
    let events = messages.map(move |message| {
        let _ = &ends_with_the_stream;
        event(&message)
    });
    Ok(event_stream(stream::iter([endpoint]).chain(events).take_until(replaced).take_until(lapse)))
}

pub(super) async fn post(
    State(port): State<Arc<Port>>,
    request: Parts,
    body: Body,
) -> Result<StatusCode, Rejection> {
    auth::refuse_revoked(&request, &port.daemon)?;
    let mut query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let id = query.find(|(key, _)| key == "sessionId" || key == "session_id");
    let session = port.sessions.find(&id.unwrap_or_default().1)?;
    let channel = session.channel.as_ref().ok_or_else(sessions::unknown)?;
    // A client that put its token in the URL of `/sse` sends none here. The session's id, which
    // only that stream was told, stands in for it.
    let caller = match auth::token(&request) {
        Some(_) => auth::caller(&request, &port.daemon)?,
        None => {
            let client = port.daemon.clients.by_id(&channel.caller.client.id)?;
            auth::from_this_address(
                Caller { client, ..channel.caller.clone() },
                &request,
                &port.daemon,
            )?
        }
    };
    if !session.is_of(&caller.client) {
        return Err(sessions::unknown().into());
    }
    let bytes = body::read(body, MAX_CALL_BYTES).await?;
    let posted = Posted::parse(&bytes)?;
    let profile = channel.profile.clone();
    let scope =
        RequestScope { port, caller, profile, session: Some(session.clone()), streams: true };
    scope.count_and_cancel(posted.messages());
    if !posted.messages().iter().any(|message| message.is_request()) {
        return Ok(StatusCode::ACCEPTED);
    }

    let slot = channel.slots.clone().try_acquire_owned().map_err(|_| {
        let detail =
            format!("{MAX_UNANSWERED_POSTS} requests are running. Wait for their replies.");
        Failure::new(LIMIT_EXCEEDED, detail)
    })?;
    let (answers, outbox) = (exchange(&Arc::new(scope), posted.messages()), channel.outbox.clone());
    tokio::spawn(session.ended.clone().run_until_cancelled_owned(async move {
        let (_slot, mut answers) = (slot, pin!(answers));
        while let Some(answer) = answers.next().await {
            // An error means that the stream has closed, which also ends this task.
            let _ = outbox.send(answer).await;
        }
    }));
    Ok(StatusCode::ACCEPTED)
}
