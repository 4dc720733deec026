//! The screen through the APK's accessibility service.

use std::time::Duration;

use bytes::Bytes;
use huahua_protocol::Failure;
use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::observation::{ACTION_FAILED, CAPTURE_FAILED, OUTCOME_UNKNOWN};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::input::{Input, Settle};
use crate::bridge::{Bridge, BridgeError};
use crate::screen::apps::App;
use crate::screen::picture::secure_window;
use crate::screen::tree::{Capture, MAX_NODES, Rect, Window, WindowKind};

const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) async fn capture(bridge: &Bridge, settle: Settle) -> Result<Capture, Failure> {
    let params = match settle {
        Settle::No => json!({}),
        // Android batches change events for 100 ms, so a shorter quiet proves nothing.
        Settle::AfterInput => json!({ "settle": { "quiet_ms": 150, "max_ms": 2000 } }),
    };
    let answer = bridge.request::<Capture>("screen.capture", params, TIMEOUT).await;
    let (mut capture, _) = answer.map_err(unreadable)?;
    if capture.active_window().is_none() {
        capture.unreadable = Some("UI_TREE_UNAVAILABLE");
    }
    for window in capture.windows.iter_mut().filter(|window| window.nodes.len() > MAX_NODES) {
        (window.nodes, capture.unreadable) = (Vec::new(), Some("UI_TREE_TOO_BIG"));
    }
    let screen = Rect::from([0, 0, capture.width, capture.height]);
    for window in &mut capture.windows {
        window.forget_passwords();
        if is_bar(window, screen) {
            window.nodes = Vec::new();
        }
    }
    Ok(capture)
}

/// The status and navigation bars, which would add the same rows to every screen.
fn is_bar(window: &Window, screen: Rect) -> bool {
    let it = window.bounds;
    let spans = it.right - it.left >= screen.right || it.bottom - it.top >= screen.bottom;
    window.kind == WindowKind::System && !window.active && spans && it.area() < screen.area() / 10
}

pub(super) async fn perform(bridge: &Bridge, input: &Input) -> Result<(), Failure> {
    let (method, params) = match input {
        Input::Stroke { from, to, duration } => (
            "screen.gesture",
            json!({ "from": [from.x, from.y], "to": [to.x, to.y], "duration_ms": duration.as_millis() }),
        ),
        Input::Key(key) => ("screen.key", json!({ "code": key.0 })),
        Input::Text { text, erase } => {
            ("screen.type", json!({ "text": text, "replace": erase.is_some() }))
        }
        Input::Open(url) => ("app.open_link", json!({ "url": url })),
        Input::Launch(package) => ("app.launch", json!({ "package": package })),
    };
    match bridge.request::<IgnoredAny>(method, params, TIMEOUT).await {
        Ok(_) => Ok(()),
        Err(BridgeError::Refused { code, message }) if code == "unsupported" => {
            Err(Failure::new(UNSUPPORTED, message))
        }
        Err(error @ (BridgeError::Refused { .. } | BridgeError::Detached)) => {
            Err(Failure::new(ACTION_FAILED, format!("The action failed: {error}")))
        }
        Err(error) => Err(Failure::new(
            OUTCOME_UNKNOWN,
            format!(
                "The action may or may not have run: {error}. Check the screen before repeating it."
            ),
        )),
    }
}

pub(super) async fn screenshot(bridge: &Bridge) -> Result<Bytes, Failure> {
    let answer = bridge.request::<IgnoredAny>("screen.screenshot", json!({}), TIMEOUT).await;
    answer.map(|(_, image)| image).map_err(|error| match error {
        BridgeError::Refused { code, .. } if code == "secure_window" => secure_window(),
        error => unreadable(error),
    })
}

pub(super) async fn apps(bridge: &Bridge) -> Result<Vec<App>, Failure> {
    #[derive(Deserialize)]
    struct List {
        apps: Vec<App>,
    }
    let answer = bridge.request::<List>("app.list", json!({}), TIMEOUT).await;
    answer.map(|(list, _)| list.apps).map_err(unreadable)
}

fn unreadable(error: BridgeError) -> Failure {
    Failure::new(CAPTURE_FAILED, format!("The screen could not be read: {error}. Try again."))
}
