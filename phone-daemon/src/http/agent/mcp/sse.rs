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
use huahua_protocol::wire::MAX_CALL_BYTES;
use serde_json::Value;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;

use super::message::{Posted, Rejection, event, event_stream};
use super::sessions;
use super::visit::{self, Visit};
use crate::access::Caller;
use crate::http::agent::{Port, auth, body};
use crate::packs::ProfileName;

/// A POST returns before its reply, so no limit on connections bounds these.
const MAX_UNANSWERED_POSTS: usize = 256;

/// The way back to a client that has `/sse` open.
pub(super) struct Line {
    caller: Caller,
    profile: ProfileName,
    outbox: mpsc::Sender<Value>,
    room: Arc<Semaphore>,
}

pub(super) async fn open(
    State(port): State<Arc<Port>>,
    profile: Option<Path<String>>,
    request: Parts,
) -> Result<Response, Rejection> {
    let caller = auth::caller(&request, &port.daemon)?;
    let profile = visit::profile(profile)?;
    let (outbox, replies) = mpsc::channel(16);
    let room = Arc::new(Semaphore::new(MAX_UNANSWERED_POSTS));
    let line = Line { caller: caller.clone(), profile: profile.clone(), outbox, room };
    let session = port.sessions.start(&caller.client, Some(line));

    let endpoint =
        Event::default().event("endpoint").data(format!("/messages?sessionId={}", session.id));
    let (replaced, lapse) = (session.listen(), caller.lapse());
    let ends_with_the_stream = session.ended.clone().drop_guard();
    let visit = Arc::new(Visit { port, caller, profile, session: Some(session), streams: true });
    let messages = stream::select(ReceiverStream::new(replies), visit.list_changed_messages());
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
    let mut query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let id = query.find(|(key, _)| key == "sessionId" || key == "session_id");
    let session = port.sessions.find(&id.unwrap_or_default().1)?;
    let line = session.line.as_ref().ok_or_else(sessions::unknown)?;
    // A client that put its token in the URL of `/sse` sends none here. The session's id, which
    // only that stream was told, stands in for it.
    let caller = match auth::token(&request) {
        Some(_) => auth::caller(&request, &port.daemon)?,
        None => {
            let client = port.daemon.clients.by_id(&line.caller.client.id)?;
            auth::from_this_address(
                Caller { client, ..line.caller.clone() },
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
    let profile = line.profile.clone();
    let visit = Visit { port, caller, profile, session: Some(session.clone()), streams: true };
    visit.take_note(posted.messages());
    if !posted.messages().iter().any(|message| message.is_request()) {
        return Ok(StatusCode::ACCEPTED);
    }

    let seat = line.room.clone().try_acquire_owned().map_err(|_| {
        let detail =
            format!("{MAX_UNANSWERED_POSTS} requests are running. Wait for their replies.");
        Failure::new(LIMIT_EXCEEDED, detail)
    })?;
    let (answers, outbox) = (Arc::new(visit).exchange(posted.messages()), line.outbox.clone());
    tokio::spawn(session.ended.clone().run_until_cancelled_owned(async move {
        let (_seat, mut answers) = (seat, pin!(answers));
        while let Some(answer) = answers.next().await {
            // An error means that the stream has closed, which also ends this task.
            let _ = outbox.send(answer).await;
        }
    }));
    Ok(StatusCode::ACCEPTED)
}
