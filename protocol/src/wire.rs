//! The routes and messages between a host and a phone: JSON over HTTP/1.1 over TLS 1.3.
//!
//! A refusal is a status other than 2xx with a [`Failure`] as its body.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Failure;
use crate::keys::PublicKey;
use crate::observation::{ControlEvent, Format, PAUSED_BY_OWNER, PHONE_SETUP_REQUIRED, State};
use crate::reply::{Progress, Reply};
use crate::tools::Listing;

/// POST [`PairingRequest`], answered with [`Pairing`]. Repeated until the owner decides.
pub const PAIRING: &str = "/v2/pairing";
/// POST [`ChallengeRequest`], answered with [`Challenge`].
pub const CHALLENGES: &str = "/v2/challenges";
/// POST [`SessionRequest`], answered with [`Session`]. The routes below need its token.
pub const SESSIONS: &str = "/v2/sessions";
/// POST, answered with [`Health`].
pub const HEARTBEAT: &str = "/v2/heartbeat";
/// GET a stream of [`Event`], one JSON object a line. It ends with its token.
pub const EVENTS: &str = "/v2/events";
/// GET [`Tools`].
pub const TOOLS: &str = "/v2/tools";
/// POST [`Call`], answered with [`CallLine`]s. Closing the connection cancels the call.
pub const CALLS: &str = "/v2/calls";
/// PUT a file's bytes. Token clients use this route and the next too.
pub const UPLOAD: &str = "/upload";
/// GET a file's bytes.
pub const DOWNLOAD: &str = "/download";

/// The agent port, unless the owner chose another.
pub const DEFAULT_PORT: u16 = 8720;
pub const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(10);
/// How long the phone holds a repeated pairing request before it answers `pending` again.
pub const PAIRING_POLL: Duration = Duration::from_secs(10);
/// The largest request body, for tool calls on any transport.
pub const MAX_CALL_BYTES: usize = 32 * 1024 * 1024;

crate::codes! {
    /// The phone never made this card, or a newer card replaced it.
    CARD_UNKNOWN,
    CARD_USED,
    CARD_EXPIRED,
    PAIRING_DENIED,
    /// The owner did not answer the pairing request in time.
    PAIRING_TIMEOUT,
    /// The challenge was never issued, is spent or has expired.
    CHALLENGE_INVALID,
    SIGNATURE_INVALID,
    HOST_UNKNOWN,
    HOST_REVOKED,
    /// Something answered with another key than the pinned one.
    DEVICE_KEY_MISMATCH,
    PHONE_UNREACHABLE,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairingRequest {
    pub connection_id: String,
    pub token: String,
    pub host_id: String,
    pub host_name: String,
    pub host_key: PublicKey,
    pub signature: String,
    /// Asks not to be held for [`PAIRING_POLL`]: the host does not know yet that a prompt is up.
    #[serde(default)]
    pub at_once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Pairing {
    Pending,
    Approved,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ChallengeRequest {
    pub host_id: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Challenge {
    pub challenge: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionRequest {
    pub host_id: String,
    /// Tells apart the processes of one computer, so that each has observations of its own.
    pub instance: String,
    pub challenge: String,
    pub signature: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    pub token: String,
    /// A duration, not a time: the two clocks need not agree.
    pub lifetime_ms: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    pub phone_control_ready: bool,
    pub paused: bool,
    /// `bridge` or `commands`, when one is ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driver: Option<String>,
    /// What the owner has left to set up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Health {
    pub fn state(&self) -> State {
        if self.phone_control_ready { State::Connected } else { State::PhoneSetupRequired }
    }

    /// What keeps the screen from being used.
    pub fn obstacle(&self) -> Option<Failure> {
        let paused = || Failure::new(PAUSED_BY_OWNER, "The owner has not resumed yet. Wait again.");
        let unready = self.detail.as_ref().map(|detail| Failure::new(PHONE_SETUP_REQUIRED, detail));
        unready.or_else(|| self.paused.then(paused))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// Sent first, and after every change.
    Health(Health),
    Control(ControlEvent),
    ToolsChanged,
    /// An event of a newer phone, which is updated apart from its hosts.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tools {
    pub packs: Vec<String>,
    pub tools: Vec<Listing>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
    #[serde(default)]
    pub observations: Format,
    /// The most text that the host's client keeps of one reply, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_text_bytes: Option<usize>,
}

/// A line of a call's answer: any number of `progress`, then one `reply`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallLine {
    Progress(Progress),
    Reply(Reply),
}
