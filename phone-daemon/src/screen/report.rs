//! What a screen tool answers: a small JSON block, then the rows, then perhaps a picture.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::observation::{self, ControlEvent, Format, Outcome};
use huahua_protocol::reply::MAX_TEXT_BYTES;
use huahua_protocol::{Failure, Reply};
use serde_json::{Value, json};

use super::observation::{Observation, Part};
use super::view::escaped;

/// What each mark of a diff means. Several clients never show the model a server's instructions, so
/// a reply explains each mark that is new to its task.
const DIFF_MARKS: [(char, &str); 4] = [
    ('~', "replaces the row with that ref"),
    ('+', "adds a row"),
    ('-', "removes a row"),
    ('@', "says after which ref"),
];

/// The marks of [`DIFF_MARKS`] that a task has been told of, as bits.
#[derive(Default)]
pub(super) struct ExplainedMarks(AtomicU8);

impl ExplainedMarks {
    /// The explanation of this diff's new marks, if it has any.
    fn explain(&self, diff: &str) -> Option<String> {
        let mut meanings = Vec::new();
        for (bit, (mark, meaning)) in DIFF_MARKS.into_iter().enumerate() {
            if diff.lines().any(|line| line.starts_with(mark))
                && self.0.fetch_or(1 << bit, Ordering::Relaxed) & (1 << bit) == 0
            {
                meanings.push(format!("{mark} {meaning}"));
            }
        }
        let meanings = Some(meanings.join(", ")).filter(|meanings| !meanings.is_empty())?;
        Some(format!("{meanings}. Other rows and refs still hold."))
    }
}

pub(crate) struct Report {
    pub(crate) outcome: Outcome,
    pub(crate) failure: Option<Failure>,
    pub(crate) observation: Option<Arc<Observation>>,
    pub(crate) rows: Rows,
    /// More fields for the header.
    pub(crate) notes: Vec<(&'static str, Value)>,
    pub(crate) jpeg: Option<Vec<u8>>,
    pub(crate) events: Vec<ControlEvent>,
    /// Shared with the task, since only [`Self::reply_within`] learns whether the rows are a diff.
    pub(super) explained_marks: Option<Arc<ExplainedMarks>>,
}

/// What follows the header.
pub(crate) enum Rows {
    Page(usize),
    Since(Arc<Observation>),
    /// A tool's own text, or nothing.
    Other(Option<String>),
}

impl Report {
    pub(super) fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            failure: None,
            observation: None,
            rows: Rows::Page(1),
            notes: Vec::new(),
            jpeg: None,
            events: Vec::new(),
            explained_marks: None,
        }
    }

    pub(super) fn showing(self, observation: Arc<Observation>) -> Self {
        Self { observation: Some(observation), ..self }
    }

    pub(crate) fn noting(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.notes.push((key, value.into()));
        self
    }

    pub(crate) fn reply(self, format: Format) -> Reply {
        self.reply_within(MAX_TEXT_BYTES, format)
    }

    pub(crate) fn reply_within(self, max_bytes: usize, format: Format) -> Reply {
        let Self { outcome, failure, observation, rows, notes, jpeg, events, explained_marks } =
            self;
        let mut header = json!({ "outcome": outcome });
        if let Some(Failure { code, detail, .. }) = &failure {
            (header["code"], header["detail"]) = (json!(code), json!(detail));
        }
        let (part, other) = match &rows {
            Rows::Page(page) => (Part::Page(*page), None),
            Rows::Since(base) => (Part::Since(base), None),
            Rows::Other(text) => (Part::Nothing, text.clone()),
        };
        let block = observation
            .as_ref()
            .and_then(|seen| seen.write_within(max_bytes, &mut header, format, part));
        if header.get("diff_from").is_some()
            && let (Some(marks), Some(diff)) = (explained_marks, &block)
            && let Some(notation) = marks.explain(diff)
        {
            header["diff_notation"] = json!(notation);
        }
        let next = match (outcome, &observation) {
            (Outcome::HandoffRequired, _) => Some("human_handoff"),
            (Outcome::Stopped, _) | (Outcome::Unsupported, None) => Some("stop"),
            (Outcome::Paused, _) => Some("device_wait_ready"),
            (Outcome::Completed | Outcome::Failed, _) | (Outcome::Observed, None) => None,
            (_, Some(seen)) => seen.next_action().filter(|_| jpeg.is_none()),
            (_, None) => Some("device_observe"),
        };
        if let Some(next) = next {
            header["next_action"] = json!(next);
        }
        if matches!(next, Some("stop" | "human_handoff")) {
            header["terminal"] = json!(true);
        }
        notes.into_iter().for_each(|(key, value)| header[key] = value);
        if !events.is_empty() {
            header["control_events"] = json!(events);
        }

        let mut reply = Reply::text(escaped(&header));
        if let Some(block) = block.or(other) {
            reply = reply.and_text(block);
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
        Self {
            failure: Some(failure),
            ..Self::new(known.map_or(Outcome::Failed, |(_, outcome)| outcome))
        }
    }
}
