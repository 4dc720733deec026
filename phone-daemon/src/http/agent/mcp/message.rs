//! As much of JSON-RPC as it takes to route a message, and to refuse one.

use std::convert::Infallible;

use axum::http::{StatusCode, header};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{Stream, StreamExt};
use huahua_protocol::{Failure, failure};
use rmcp::ErrorData;
use rmcp::model::{ErrorCode, RequestId};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::http::agent::auth::TOKEN_REVOKED;
use crate::http::respond::Json;

const MAX_BATCH: usize = 100;
/// What MCPBox's clients know as "no valid token".
const UNAUTHORIZED: ErrorCode = ErrorCode(-32001);

/// The body of a POST.
pub(super) enum Posted<'a> {
    One(Message<'a>),
    Batch(Vec<Message<'a>>),
}

pub(super) struct Message<'a> {
    pub(super) text: &'a str,
    /// A notification has none.
    pub(super) id: Option<RequestId>,
    /// A response has none.
    pub(super) method: Option<String>,
    params: Option<&'a RawValue>,
}

impl<'a> Posted<'a> {
    pub(super) fn parse(body: &'a [u8]) -> Result<Self, Rejection> {
        let not_json = |error| {
            let detail = format!("The body is not JSON in UTF-8: {error}.");
            Rejection(StatusCode::BAD_REQUEST, ErrorCode::PARSE_ERROR, detail)
        };
        let whole: &RawValue = serde_json::from_slice(body).map_err(not_json)?;
        if !whole.get().starts_with('[') {
            return Message::parse(whole).map(Self::One);
        }
        let parts: Vec<&RawValue> = serde_json::from_str(whole.get()).map_err(not_json)?;
        if !(1..=MAX_BATCH).contains(&parts.len()) {
            return Err(
                Failure::invalid(format!("A batch holds 1 to {MAX_BATCH} messages.")).into()
            );
        }
        parts.into_iter().map(Message::parse).collect::<Result<_, _>>().map(Self::Batch)
    }

    pub(super) fn messages(&self) -> &[Message<'a>] {
        match self {
            Self::One(message) => std::slice::from_ref(message),
            Self::Batch(messages) => messages,
        }
    }
}

impl<'a> Message<'a> {
    fn parse(json: &'a RawValue) -> Result<Self, Rejection> {
        #[derive(Deserialize)]
        struct Head<'a> {
            jsonrpc: String,
            id: Option<RequestId>,
            method: Option<String>,
            #[serde(borrow)]
            params: Option<&'a RawValue>,
        }
        match serde_json::from_str(json.get()) {
            Ok(Head { jsonrpc, id, method, params })
                if jsonrpc == "2.0" && (id.is_some() || method.is_some()) =>
            {
                Ok(Self { text: json.get(), id, method, params })
            }
            _ => {
                let example = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
                Err(Failure::invalid(format!("Send JSON-RPC 2.0, such as {example}.")).into())
            }
        }
    }

    pub(super) fn is_request(&self) -> bool {
        self.id.is_some() && self.method.is_some()
    }

    pub(super) fn is(&self, method: &str) -> bool {
        self.method.as_deref() == Some(method)
    }

    pub(super) fn refusal(&self, cause: &ErrorData) -> Value {
        error(self.id.as_ref(), cause.code, &cause.message)
    }

    /// The params, if the message is of this method and they are of this type.
    pub(super) fn params_of<T: Deserialize<'a>>(&self, method: &str) -> Option<T> {
        serde_json::from_str(self.params.filter(|_| self.is(method))?.get()).ok()
    }
}

/// A refusal of a whole HTTP request, as a JSON-RPC error.
pub(in crate::http::agent) struct Rejection(StatusCode, ErrorCode, String);

impl From<Failure> for Rejection {
    fn from(Failure { code, detail, .. }: Failure) -> Self {
        let kinds = [
            (failure::UNAUTHORIZED, StatusCode::UNAUTHORIZED, UNAUTHORIZED),
            (TOKEN_REVOKED, StatusCode::GONE, UNAUTHORIZED),
            (failure::INVALID_ARGUMENTS, StatusCode::BAD_REQUEST, ErrorCode::INVALID_REQUEST),
            (failure::NOT_FOUND, StatusCode::NOT_FOUND, ErrorCode::INVALID_REQUEST),
            (failure::LIMIT_EXCEEDED, StatusCode::TOO_MANY_REQUESTS, ErrorCode::INVALID_REQUEST),
        ];
        match kinds.into_iter().find(|(known, ..)| *known == code) {
            Some((_, status, code)) => Self(status, code, detail),
            None => Self(StatusCode::INTERNAL_SERVER_ERROR, ErrorCode::INTERNAL_ERROR, detail),
        }
    }
}

impl From<(StatusCode, Failure)> for Rejection {
    fn from((status, failure): (StatusCode, Failure)) -> Self {
        Self(status, ErrorCode::INVALID_REQUEST, failure.detail)
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let Self(status, code, detail) = self;
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, Json(error(None, code, &detail))).into_response()
    }
}

fn error(id: Option<&RequestId>, code: ErrorCode, detail: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": detail } })
}

pub(super) fn event(message: &Value) -> Event {
    Event::default().event("message").data(message.to_string())
}

/// With a comment every 15 s, which keeps proxies from closing it.
pub(super) fn event_stream(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response()
}
