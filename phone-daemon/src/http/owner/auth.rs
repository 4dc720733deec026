//! The owner's credentials: the command line's token, or a browser's session.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::MethodRouter;
use huahua_protocol::failure::UNAUTHORIZED;
use huahua_protocol::{Failure, say, secret};

use super::console::{ConsoleSessions, assets};
use crate::http::respond::Answer;
use crate::http::{guard, listener};

const MAX_SIGN_IN_BYTES: usize = 4096;

/// What one port accepts as proof of being the owner.
pub(super) struct Credentials {
    /// The command line's token, which only the loopback port has.
    pub(super) token: Option<String>,
    pub(super) sessions: Arc<ConsoleSessions>,
}

/// Puts `private` behind the credentials. Only the console's files and signing in need none.
pub(super) fn protect(private: Router, accepted: Credentials, sign_in: MethodRouter) -> Router {
    private
        .route_layer(middleware::from_fn_with_state(Arc::new(accepted), require_owner))
        .route("/api/console/sign-in", sign_in.layer(DefaultBodyLimit::max(MAX_SIGN_IN_BYTES)))
        .layer(middleware::from_fn(super::language::translate_refusal))
        .merge(assets::routes())
        .layer(middleware::map_response(assets::confine))
}

/// A request from a browser goes on with its session as an extension.
async fn require_owner(
    State(accepted): State<Arc<Credentials>>,
    mut request: Request,
    next: Next,
) -> Answer<Response> {
    let tokens = guard::bearer(request.headers()).zip(accepted.token.as_deref());
    if let Some(session) = accepted.sessions.find(request.headers()) {
        request.extensions_mut().insert(session);
    } else if !tokens.is_some_and(|(sent, token)| secret::equal(sent, token)) {
        let detail = say!(
            "This port is the owner's: sign in with `huahua-daemon console`. \
                      Agents use the agent port.",
            "登录已失效，请重新登录。"
        );
        return Err(Failure::new(UNAUTHORIZED, detail).into());
    }
    listener::mark_authenticated(request.extensions());
    Ok(next.run(request).await)
}
