//! The owner's credentials: the command line's token, or a browser's session.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use huahua_protocol::failure::UNAUTHORIZED;
use huahua_protocol::{Failure, secret};

use super::console::Sessions;
use crate::http::guard;
use crate::http::respond::Answer;

/// What one port accepts as proof of being the owner.
pub(super) struct Credentials {
    /// The command line's token, which only the loopback port has.
    pub(super) token: Option<String>,
    pub(super) sessions: Arc<Sessions>,
}

/// A request from a browser goes on with its session as an extension.
pub(super) async fn require_owner(
    State(accepted): State<Arc<Credentials>>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let tokens = guard::bearer(request.headers()).zip(accepted.token.as_deref());
    if let Some(session) = accepted.sessions.find(request.headers()) {
        request.extensions_mut().insert(session);
    } else if !tokens.is_some_and(|(sent, token)| secret::equal(sent, token)) {
        let detail = "This port is the owner's: sign in with `huahua-daemon console`. \
                      Agents use the agent port.";
        return Err(Failure::new(UNAUTHORIZED, detail).into());
    }
    Ok(next.run(request).await)
}
