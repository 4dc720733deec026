//! The app's methods, with their parameters. `docs/bridge.md` gives their results.

use std::collections::BTreeMap;

use serde::Serialize;

/// A request to the app. It serialises as `{"method": …, "params": …}`.
pub(crate) trait Method: Serialize + Sync {}

impl Method for AppMethod<'_> {}

#[derive(Serialize)]
#[serde(tag = "method", content = "params")]
pub(crate) enum AppMethod<'a> {
    #[serde(rename = "screen.capture")]
    Capture { settle: Option<SettleTimes> },
    #[serde(rename = "screen.windows")]
    Windows,
    #[serde(rename = "screen.gesture")]
    Gesture { strokes: Vec<TimedStroke> },
    #[serde(rename = "screen.key")]
    Key { code: u16 },
    #[serde(rename = "screen.type")]
    Type { text: &'a str, replace: bool },
    #[serde(rename = "screen.editor")]
    Editor,
    #[serde(rename = "screen.screenshot")]
    Screenshot,
    #[serde(rename = "screen.hide_overlays")]
    HideOverlays,
    #[serde(rename = "screen.show_overlays")]
    ShowOverlays,
    #[serde(rename = "app.launch")]
    Launch { package: &'a str },
    #[serde(rename = "app.list")]
    ListApps,
    #[serde(rename = "app.open_link")]
    OpenLink { url: &'a str },
    #[serde(rename = "device.info")]
    DeviceInfo,
    #[serde(rename = "device.notify")]
    Notify { title: &'a str, message: &'a str },
    #[serde(rename = "device.scan_media")]
    ScanMedia { paths: &'a [String] },
    #[serde(rename = "device.set_paste_text")]
    SetPasteText { text: &'a str, may_discard_clip: bool },
    #[serde(rename = "device.clear_paste_text")]
    ClearPasteText,
    #[serde(rename = "device.wake")]
    Wake,
    #[serde(rename = "net.resolve")]
    Resolve { host: &'a str },
    #[serde(rename = "shell.run")]
    RunCommand {
        job: &'a str,
        command: &'a str,
        cwd: &'a str,
        env: BTreeMap<&'a str, &'a str>,
        max_bytes: usize,
    },
}

/// How long the app waits for the screen to come to rest.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct SettleTimes {
    /// For the first sign of change.
    pub(crate) first_ms: u32,
    /// Without an event, after that sign.
    pub(crate) quiet_ms: u32,
    pub(crate) max_ms: u32,
}

/// One finger's path, in pixels.
#[derive(Serialize)]
pub(crate) struct TimedStroke {
    pub(crate) from: [i32; 2],
    pub(crate) to: [i32; 2],
    pub(crate) start_ms: u128,
    pub(crate) hold_ms: u128,
    pub(crate) duration_ms: u128,
}
