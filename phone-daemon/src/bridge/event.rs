//! The events that the app and the daemon send each other. `docs/bridge.md` gives their parameters.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// An event from the app.
pub(crate) struct Event {
    pub(crate) name: AppEvent,
    pub(crate) params: Value,
    pub(crate) blob: Bytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) enum AppEvent {
    #[serde(rename = "status")]
    Status,
    #[serde(rename = "touch.owner")]
    OwnerTouched,
    #[serde(rename = "net.changed")]
    NetworkChanged,
    #[serde(rename = "owner.request")]
    OwnerRequest,
    #[serde(rename = "owner.quit")]
    OwnerQuit,
    #[serde(rename = "browser.data")]
    BrowserData,
    #[serde(rename = "browser.closed")]
    BrowserClosed,
    #[serde(rename = "browser.pause")]
    BrowserPause,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) enum DaemonEvent {
    #[serde(rename = "owner.response")]
    OwnerResponse,
    #[serde(rename = "owner.changed")]
    OwnerChanged,
    #[serde(rename = "shell.cancel")]
    ShellCancel,
    #[serde(rename = "browser.data")]
    BrowserData,
    #[serde(rename = "browser.paused")]
    BrowserPaused,
}

/// The app's events that go to one subscriber.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EventFamily {
    Touch,
    Network,
    Owner,
    Browser,
}

impl AppEvent {
    /// `None` for an event that the bridge keeps to itself.
    pub(super) fn family(self) -> Option<EventFamily> {
        match self {
            Self::Status | Self::Unknown => None,
            Self::OwnerTouched => Some(EventFamily::Touch),
            Self::NetworkChanged => Some(EventFamily::Network),
            Self::OwnerRequest | Self::OwnerQuit => Some(EventFamily::Owner),
            Self::BrowserData | Self::BrowserClosed | Self::BrowserPause => {
                Some(EventFamily::Browser)
            }
        }
    }
}
