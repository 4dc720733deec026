//! The owner's credential.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use huahua_protocol::failure::UNAUTHORIZED;
use huahua_protocol::{Failure, secret};

use crate::http::guard;
use crate::http::respond::Answer;

pub(super) async fn require_owner(
    State(token): State<Arc<str>>,
    request: Request,
    next: Next,
) -> Answer<Response> {
    if !guard::bearer(request.headers()).is_some_and(|sent| secret::equal(sent, &token)) {
        let detail = "This port is the owner's. Agents use the agent port.";
        return Err(Failure::new(UNAUTHORIZED, detail).into());
    }
    Ok(next.run(request).await)
}
