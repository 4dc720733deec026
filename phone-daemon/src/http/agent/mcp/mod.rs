//! MCP for token clients, over Streamable HTTP and the older SSE transport.
//!
//! rmcp answers each request on its own, with no state. What spans requests is added around it:
//! sessions, cancellation, batches and the news that the tool list has changed.

mod exchange;
mod instructions;
mod message;
mod progress;
mod scope;
mod server;
mod sse;
mod streamable;

use axum::routing::{get, post};

use super::port::Route;
pub(super) use server::SERVER_NAME;

pub(super) fn routes() -> [Route; 5] {
    let streamable = post(streamable::post).get(streamable::listen).delete(streamable::end);
    [
        ("/mcp", streamable.clone()),
        ("/mcp/p/{profile}", streamable),
        ("/sse", get(sse::open)),
        ("/sse/p/{profile}", get(sse::open)),
        ("/messages", post(sse::post)),
    ]
}
