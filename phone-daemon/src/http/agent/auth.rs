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
use crate::http::listener::{self, ConnectionInfo};
use crate::http::respond::{Answer, Refusal};

huahua_protocol::codes! {
    /// In place of `UNAUTHORIZED`, for an MCP client.
    TOKEN_REVOKED,
}

/// The only routes on which a ticket is a credential.
const TICKET_ROUTES: [&str; 2] = ["/upload", "/download"];
const REVOKED: &str = "The phone's owner has revoked this client's token. Only a new token helps: \
                       ask them for one, and put it in this client's entry.";

impl FromRequestParts<Arc<Daemon>> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, daemon: &Arc<Daemon>) -> Answer<Self> {
        Ok(caller(request, daemon)?)
    }
}

pub(super) fn caller(request: &Parts, daemon: &Daemon) -> Result<Caller, Failure> {
    let detail = "The token is missing, wrong or expired. The owner makes one with \
                  `huahua-daemon clients add NAME`; send it as `Authorization: Bearer TOKEN`.";
    let unauthorized =
        || Failure::new(UNAUTHORIZED, if is_revoked(request, daemon) { REVOKED } else { detail });
    let (token, endpoint) = (token(request).ok_or_else(unauthorized)?, endpoint(request));
    let host = daemon.sessions.caller(&token, endpoint.clone()).filter(|_| is_tls(request));
    let takes_tickets = TICKET_ROUTES.contains(&request.uri.path().trim_end_matches('/'));
    let caller = match (host, daemon.clients.by_token(&token)) {
        (Some(host), _) => host,
        (None, Some(client)) => from_this_address(Caller::new(client, endpoint), request, daemon)?,
        (None, None) => {
            let holder = daemon.sessions.tickets.caller(&token, endpoint).filter(|_| takes_tickets);
            from_this_address(holder.ok_or_else(unauthorized)?, request, daemon)?
        }
    };
    listener::mark_authenticated(&request.extensions);
    Ok(caller)
}

/// Every MCP client accepts an event stream. A script does not, and gets the plain 401.
pub(super) fn mcp_caller(request: &Parts, daemon: &Daemon) -> Result<Caller, Failure> {
    let accept = guard::text(&request.headers, header::ACCEPT).unwrap_or_default();
    if accept.contains("text/event-stream") {
        refuse_revoked(request, daemon)?;
    }
    caller(request, daemon)
}

/// MCP clients take a 401 or a 403 as the start of an OAuth sign-in, and drop its message.
pub(super) fn refuse_revoked(request: &Parts, daemon: &Daemon) -> Result<(), Failure> {
    if is_revoked(request, daemon) { Err(Failure::new(TOKEN_REVOKED, REVOKED)) } else { Ok(()) }
}

fn is_revoked(request: &Parts, daemon: &Daemon) -> bool {
    token(request).is_some_and(|token| daemon.clients.has_revoked(&token))
}

/// Marks the caller if the request's address is new for it. Every request whose credential could
/// have been read off the network passes through here.
pub(super) fn from_this_address(
    caller: Caller,
    request: &Parts,
    daemon: &Daemon,
) -> Result<Caller, Failure> {
    let connection = request.extensions.get::<ConnectionInfo>();
    let ConnectionInfo { peer, tls, .. } =
        connection.ok_or_else(|| Failure::internal("the request has no sender"))?;
    Ok(Caller {
        new_address: daemon.addresses.note_use(&caller.client.id, peer.ip(), *tls)?,
        ..caller
    })
}

pub(super) fn is_tls(request: &Parts) -> bool {
    request.extensions.get::<ConnectionInfo>().is_some_and(|connection| connection.tls)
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
