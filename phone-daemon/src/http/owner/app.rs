//! The owner's API for the app, over the bridge, whose handshake stands in for a credential.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Request, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use huahua_protocol::Failure;
use rustix::process::{self, Signal};
use serde::Deserialize;
use serde_json::{Value, json};
use tower::ServiceExt;

use crate::bridge::{AppEvent, Bridge, DaemonEvent, EventFamily};
use crate::daemon::Daemon;
use crate::http::respond::{self, Refusal};

/// Leaves room in a frame for the envelope.
const MAX_BODY_BYTES: usize = 8_000_000;

pub(crate) fn serve(daemon: Arc<Daemon>) {
    let (bridge, mut changes) = (daemon.bridge.clone(), daemon.store.changes.watch());
    tokio::spawn(async move {
        loop {
            let topic = changes.next().await;
            // An app that is away reads everything anew when it attaches.
            let _ = bridge
                .notify(DaemonEvent::OwnerChanged, json!({ "topic": topic }), Bytes::new())
                .await;
        }
    });

    let (bridge, mut events) = (daemon.bridge.clone(), daemon.bridge.subscribe(EventFamily::Owner));
    let api = super::api(daemon).fallback(respond::no_such_route);
    tokio::spawn(async move {
        while let Some(event) = events.recv().await {
            match event.name {
                AppEvent::OwnerRequest => {
                    tokio::spawn(answer(bridge.clone(), api.clone(), event.params));
                }
                // The app cannot signal a process of another user.
                AppEvent::OwnerQuit => {
                    let _ = process::kill_process(process::getpid(), Signal::TERM);
                }
                _ => {}
            }
        }
    });
}

async fn answer(bridge: Arc<Bridge>, api: Router, params: Value) {
    let response =
        call(api, &params).await.unwrap_or_else(|failure| Refusal(failure).into_response());
    let (status, body) = to_json(response).await.unwrap_or_else(|| {
        (406, json!(Failure::invalid("That answer is not JSON, or too big for the app.")))
    });
    let answer = json!({ "id": params["id"], "status": status, "body": body });
    let _ = bridge.notify(DaemonEvent::OwnerResponse, answer, Bytes::new()).await;
}

async fn call(api: Router, params: &Value) -> Result<Response, Failure> {
    #[derive(Deserialize)]
    struct AppRequest {
        method: String,
        path: String,
        #[serde(default)]
        body: Value,
    }

    let call =
        AppRequest::deserialize(params).map_err(|error| Failure::invalid(error.to_string()))?;
    let request = Request::builder()
        .method(call.method.as_str())
        .uri(call.path)
        .header(header::CONTENT_TYPE, "application/json")
        .body(Body::from(call.body.to_string()))
        .map_err(|error| Failure::invalid(error.to_string()))?;
    Ok(api.oneshot(request).await.into_response())
}

async fn to_json(response: Response) -> Option<(u16, Value)> {
    let status = response.status().as_u16();
    let body = to_bytes(response.into_body(), MAX_BODY_BYTES).await.ok()?;
    Some((status, if body.is_empty() { Value::Null } else { serde_json::from_slice(&body).ok()? }))
}
