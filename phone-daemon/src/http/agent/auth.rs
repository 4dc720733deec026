//! Turns a request's credential into a [`Caller`]. A handler that takes one is authenticated.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderName, header};
use huahua_protocol::Failure;
use huahua_protocol::failure::UNAUTHORIZED;

use crate::access::Caller;
use crate::daemon::Daemon;
use crate::http::guard;
use crate::http::listener::{self, Arrival};
use crate::http::respond::{Answer, Refusal};

/// The only routes on which a ticket is a credential.
const TICKET_ROUTES: [&str; 2] = ["/upload", "/download"];

impl FromRequestParts<Arc<Daemon>> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, daemon: &Arc<Daemon>) -> Answer<Self> {
        Ok(caller(request, daemon)?)
    }
}

pub(super) fn caller(request: &Parts, daemon: &Daemon) -> Result<Caller, Failure> {
    let caller = token(request).and_then(|token| {
        let endpoint = endpoint(request);
        if let Some(client) = daemon.clients.by_token(&token) {
            return Some(Caller { client, instance: String::new(), endpoint, expires_at_ms: None });
        }
        let host = daemon.sessions.caller(&token, endpoint.clone()).filter(|_| is_tls(request));
        let takes_tickets = TICKET_ROUTES.contains(&request.uri.path().trim_end_matches('/'));
        host.or_else(|| daemon.sessions.tickets.caller(&token, endpoint).filter(|_| takes_tickets))
    });
    let caller = caller.inspect(|_| listener::vouch_for(&request.extensions));
    let detail = "The token is missing, wrong, expired or revoked. The owner makes one with \
                  `huahua-daemon clients add NAME`; send it as `Authorization: Bearer TOKEN`.";
    caller.ok_or_else(|| Failure::new(UNAUTHORIZED, detail))
}

pub(super) fn is_tls(request: &Parts) -> bool {
    request.extensions.get::<Arrival>().is_some_and(|arrival| arrival.tls)
}

/// The base URL that the request was sent to.
pub(super) fn endpoint(request: &Parts) -> String {
    let host = guard::text(&request.headers, header::HOST).unwrap_or_default();
    format!("{}://{host}", if is_tls(request) { "https" } else { "http" })
}

pub(super) fn token(request: &Parts) -> Option<String> {
    let in_header = guard::bearer(&request.headers)
        .or_else(|| guard::text(&request.headers, HeaderName::from_static("x-mcp-token")));
    in_header.map(str::to_owned).or_else(|| {
        let mut query = url::form_urlencoded::parse(request.uri.query()?.as_bytes());
        query.find(|(key, _)| key == "token").map(|(_, token)| token.into_owned())
    })
}
