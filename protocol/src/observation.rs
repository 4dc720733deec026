//! The words in which the phone tells an agent what it saw and what came of an action.

use serde::{Deserialize, Serialize};

crate::codes! {
    /// The id is not the client's latest, or the target changed. Nothing was touched.
    STALE_OBSERVATION,
    /// Another client holds the screen.
    SCREEN_BUSY,
    /// Neither driver is ready.
    PHONE_SETUP_REQUIRED,
    /// The owner stopped the task.
    STOPPED_BY_OWNER,
    /// The owner paused screen control.
    PAUSED_BY_OWNER,
    /// Only the owner may do this step.
    HANDOFF_REQUIRED,
    /// Android refused or failed the action.
    ACTION_FAILED,
    /// The screen could not be read.
    CAPTURE_FAILED,
    /// The action may or may not have run.
    OUTCOME_UNKNOWN,
    /// The field does not hold what was typed.
    TEXT_MISMATCH,
    /// The app forbids screenshots.
    SECURE_WINDOW,
    /// No row fits the selector.
    NO_MATCH,
    /// Several rows fit the selector.
    AMBIGUOUS_SELECTOR,
}

/// The `outcome` of a screen tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Started,
    Observed,
    Succeeded,
    Completed,
    ReobserveRequired,
    HandoffRequired,
    Paused,
    Stopped,
    Unsupported,
    Unknown,
    Failed,
}

/// The `state` that `device_status` reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Connected,
    PhoneSetupRequired,
    /// The screen is off or behind the lock screen.
    Locked,
    Reconnecting,
    /// The first pairing waits for the owner.
    AwaitingApproval,
    /// The phone refuses this computer until it gets a new card.
    Unpaired,
}

/// How observations are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Something that the owner did, which the agent should know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlEvent {
    #[serde(rename = "type")]
    pub kind: ControlKind,
    pub detail: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    pub requires_fresh_observation: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlKind {
    ControlPaused,
    ControlResumed,
    TaskPaused,
    TaskSteer,
    TaskStopped,
}
