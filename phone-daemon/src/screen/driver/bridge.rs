//! The screen through the APK's accessibility service.

use std::time::Duration;

use bytes::Bytes;
use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::observation::{ACTION_FAILED, CAPTURE_FAILED, OUTCOME_UNKNOWN};
use huahua_protocol::{Failure, say};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Editor, Settle, Stroke};
use crate::bridge::{AppMethod, Bridge, BridgeError, RefusalCode, SettleTimes, TimedStroke};
use crate::screen::apps::App;
use crate::screen::picture::secure_window;
use crate::screen::tree::{Capture, MAX_NODES, Rect, Unreadable, Window, WindowKind};
use crate::screen::view::cards;

const TIMEOUT: Duration = Duration::from_secs(10);
/// An input that changes nothing is answered after `first_ms`. Android batches change events for
/// 100 ms, so a shorter quiet proves nothing.
const AFTER_INPUT: SettleTimes = SettleTimes { first_ms: 700, quiet_ms: 150, max_ms: 2500 };

/// Why the app did not carry out an input.
pub(super) struct InputError(BridgeError);

impl InputError {
    /// Whether nothing was done for lack of a way to do it, so that the shell may try.
    pub(super) fn is_unable(&self) -> bool {
        is_unable(&self.0)
    }
}

impl From<InputError> for Failure {
    fn from(InputError(error): InputError) -> Self {
        match error {
            error if error.is_refusal(RefusalCode::Unsupported) => Self::new(
                UNSUPPORTED,
                format!(
                    "Nothing was done: {error}. For more, the user has to run HuAHua as Shizuku, root or adb."
                ),
            ),
            BridgeError::Refused { .. } | BridgeError::Detached => {
                Self::new(ACTION_FAILED, format!("The action failed: {error}"))
            }
            BridgeError::NoAnswer | BridgeError::Garbled(_) => Self::new(
                OUTCOME_UNKNOWN,
                format!(
                    "The action may or may not have run: {error}. Check the screen before repeating it."
                ),
            ),
        }
    }
}

pub(super) async fn capture(bridge: &Bridge, settle: Settle) -> Result<Capture, Failure> {
    let settle = (settle == Settle::AfterInput).then_some(AFTER_INPUT);
    let answer = bridge.call::<Capture>(&AppMethod::Capture { settle }, TIMEOUT).await;
    let (mut capture, _) = answer.map_err(unreadable)?;
    capture.unreadable = match capture.active_window() {
        None => Some(Unreadable::UiTreeUnavailable),
        Some(window) => is_rootless(window).then_some(Unreadable::WindowHasNoRoot),
    };
    for window in capture.windows.iter_mut().filter(|window| window.nodes.len() > MAX_NODES) {
        (window.nodes, capture.unreadable) = (Vec::new(), Some(Unreadable::UiTreeTooBig));
    }
    let screen = Rect::from([0, 0, capture.width, capture.height]);
    for window in &mut capture.windows {
        window.forget_passwords();
        // A low heads-up notification has the shape of a bar, and may be a withheld app's.
        if window.is_bar(screen) && !cards::has_notification(window) {
            window.nodes = Vec::new();
        }
    }
    Ok(capture)
}

pub(super) async fn windows(bridge: &Bridge) -> Result<Capture, Failure> {
    Ok(bridge.call(&AppMethod::Windows, TIMEOUT).await.map_err(unreadable)?.0)
}

/// From Android 14 on, an app can withhold a window's root, and with it its package, from the service.
pub(super) fn is_rootless(window: &Window) -> bool {
    window.package.is_empty() && (window.active || window.kind == WindowKind::Application)
}

/// Calls a method that changes something and has no result.
pub(super) async fn act(bridge: &Bridge, method: &AppMethod<'_>) -> Result<(), InputError> {
    bridge.call::<IgnoredAny>(method, TIMEOUT).await.map(drop).map_err(InputError)
}

pub(super) async fn gesture(bridge: &Bridge, strokes: &[Stroke]) -> Result<(), InputError> {
    let length = strokes.iter().map(Stroke::end).max().unwrap_or_default();
    let timed = |stroke: &Stroke| TimedStroke {
        from: [stroke.from.x, stroke.from.y],
        to: [stroke.to.x, stroke.to.y],
        start_ms: stroke.start.as_millis(),
        hold_ms: stroke.hold.as_millis(),
        duration_ms: stroke.duration.as_millis(),
    };
    let method = AppMethod::Gesture { strokes: strokes.iter().map(timed).collect() };
    bridge.call::<IgnoredAny>(&method, length + TIMEOUT).await.map(drop).map_err(InputError)
}

/// `None` if there is none, or if this Android does not tell the service.
pub(super) async fn editor(bridge: &Bridge) -> Result<Option<Editor>, Failure> {
    match bridge.call(&AppMethod::Editor, TIMEOUT).await {
        Ok((editor, _)) => Ok(Some(editor)),
        Err(error) if is_unable(&error) => Ok(None),
        Err(error) => Err(unreadable(error)),
    }
}

/// `None` if this Android gives the service no screenshots.
pub(super) async fn screenshot(bridge: &Bridge) -> Result<Option<Bytes>, Failure> {
    match bridge.call::<IgnoredAny>(&AppMethod::Screenshot, TIMEOUT).await {
        Ok((_, image)) => Ok(Some(image)),
        Err(error) if is_unable(&error) => Ok(None),
        Err(error) if error.is_refusal(RefusalCode::SecureWindow) => Err(secure_window()),
        Err(error) => Err(unreadable(error)),
    }
}

/// Takes a picture by other means while the app, if it is attached, hides its prompts and buttons.
pub(super) async fn without_overlays(
    bridge: &Bridge,
    picture: impl Future<Output = Result<Bytes, Failure>>,
) -> Result<Bytes, Failure> {
    match act(bridge, &AppMethod::HideOverlays).await {
        Ok(()) | Err(InputError(BridgeError::Detached)) => {}
        Err(InputError(error)) => return Err(unreadable(error)),
    }
    let picture = picture.await;
    // The app shows them again by itself if this is lost.
    let _ = act(bridge, &AppMethod::ShowOverlays).await;
    picture
}

pub(super) async fn apps(bridge: &Bridge) -> Result<Vec<App>, Failure> {
    #[derive(Deserialize)]
    struct List {
        apps: Vec<App>,
    }
    let answer = bridge.call::<List>(&AppMethod::ListApps, TIMEOUT).await;
    answer.map(|(list, _)| list.apps).map_err(unreadable)
}

fn is_unable(error: &BridgeError) -> bool {
    error.is_refusal(RefusalCode::Unsupported) || error.is_refusal(RefusalCode::NoField)
}

fn unreadable(error: BridgeError) -> Failure {
    let detail = say!(
        "The screen could not be read: {error}. Try again.",
        "无法读取屏幕（{error}）。请重试。"
    );
    Failure::new(CAPTURE_FAILED, detail)
}
