//! The OAuth routes that an MCP client tries by itself after a 401. There is no OAuth here, and
//! without an answer the user would see only "HTTP 404".

use axum::http::StatusCode;
use axum::routing::any;
use serde_json::{Value, json};

use super::port::Route;
use crate::http::respond::Json;

pub(super) fn routes() -> [Route; 3] {
    ["/register", "/authorize", "/token"].map(|path| (path, any(explain)))
}

async fn explain() -> (StatusCode, Json<Value>) {
    let description = "HuAHua has no sign-in: the token in this client's entry is missing or \
                       wrong. The phone's owner makes one on the console's Connect page.";
    let error = json!({ "error": "invalid_request", "error_description": description });
    (StatusCode::BAD_REQUEST, Json(error))
}
