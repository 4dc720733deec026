//! What a screen tool answers: a small JSON block, then the rows, then perhaps a picture.

use std::sync::Arc;
use std::time::Instant;

use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::observation::{self, ControlEvent, Outcome};
use huahua_protocol::{Failure, Reply};
use serde_json::json;

use super::view::View;

/// A view that was given to an agent.
#[derive(Debug)]
pub(crate) struct Observation {
    pub(crate) id: String,
    pub(crate) view: View,
    pub(crate) captured_at_ms: i64,
    pub(crate) captured: Instant,
}

pub(crate) struct Report {
    pub(crate) outcome: Outcome,
    pub(crate) failure: Option<Failure>,
    pub(crate) observation: Option<Arc<Observation>>,
    pub(crate) jpeg: Option<Vec<u8>>,
    pub(crate) events: Vec<ControlEvent>,
}

impl Report {
    pub(super) fn new(outcome: Outcome) -> Self {
        Self { outcome, failure: None, observation: None, jpeg: None, events: Vec::new() }
    }

    pub(super) fn showing(self, observation: Option<Arc<Observation>>) -> Self {
        Self { observation, ..self }
    }
}

impl From<Failure> for Report {
    fn from(failure: Failure) -> Self {
        let outcomes = [
            (observation::STALE_OBSERVATION, Outcome::ReobserveRequired),
            (observation::HANDOFF_REQUIRED, Outcome::HandoffRequired),
            (observation::STOPPED_BY_OWNER, Outcome::Stopped),
            (observation::PAUSED_BY_OWNER, Outcome::Paused),
            (observation::OUTCOME_UNKNOWN, Outcome::Unknown),
            (UNSUPPORTED, Outcome::Unsupported),
        ];
        let known = outcomes.into_iter().find(|(code, _)| *code == failure.code);
        Self { failure: Some(failure), ..Self::new(known.map_or(Outcome::Failed, |(_, it)| it)) }
    }
}

impl From<Report> for Reply {
    fn from(report: Report) -> Self {
        let Report { outcome, failure, observation, jpeg, events } = report;
        let mut header = json!({ "outcome": outcome });
        if let Some(Failure { code, detail }) = &failure {
            (header["code"], header["detail"]) = (json!(code), json!(detail));
        }
        if let Some(Observation { id, view, captured_at_ms, .. }) = observation.as_deref() {
            header["observation_id"] = json!(id);
            header["foreground_app"] = json!(view.window.package);
            header["captured_at_ms"] = json!(captured_at_ms);
            if let (Some(reason), None) = (view.unreadable, &jpeg) {
                header["visual_fallback_required"] = json!(true);
                header["visual_fallback_reason_code"] = json!(reason);
                header["next_action"] = json!("device_observe_visual");
            }
        }
        let next = match (outcome, &observation) {
            (Outcome::HandoffRequired, _) => Some("human_handoff"),
            (Outcome::Stopped, _) | (Outcome::Unsupported, None) => Some("stop"),
            (Outcome::Paused, _) => Some("device_wait_ready"),
            (Outcome::Completed | Outcome::Failed, _) | (_, Some(_)) => None,
            (_, None) => Some("device_observe"),
        };
        if let Some(next) = next {
            header["next_action"] = json!(next);
        }
        if matches!(next, Some("stop" | "human_handoff")) {
            header["terminal"] = json!(true);
        }
        if jpeg.is_some() {
            header["coordinate_space"] = json!("normalized_0_to_1000");
        }
        if !events.is_empty() {
            header["control_events"] = json!(events);
        }

        let mut reply = Self::json(&header);
        if let Some(observation) = observation.filter(|it| !it.view.rows.is_empty()) {
            reply = reply.and_text(observation.view.to_string());
        }
        if let Some(jpeg) = jpeg {
            reply = reply.and_image(&jpeg, "image/jpeg");
        }
        // These two are turns in the conversation, not faults.
        let expected = matches!(outcome, Outcome::ReobserveRequired | Outcome::HandoffRequired);
        reply.is_error = failure.is_some() && !expected;
        reply.refusal = failure.map(|failure| failure.code);
        reply
    }
}
