//! The result of a tool call, in the shape that MCP gives it.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, ProgressNotificationParam, ProgressToken};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Code, Failure};

/// The most text in one result, in bytes. Claude Code, Codex and Gemini CLI each cut a result that
/// is not much longer, and two of them keep its footer, so that paging would skip lines.
pub const MAX_TEXT_BYTES: usize = 30_000;
/// The least room that any client gets, and so the least that a tool must be able to page in.
pub const MIN_TEXT_BYTES: usize = 7_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub content: Vec<Content>,
    #[serde(default)]
    pub is_error: bool,
    /// Why the call did nothing, for the audit log. The agent reads it in `content`.
    #[serde(skip)]
    pub refusal: Option<Code>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Content {
    Text { text: String },
    Image { data: String, mime_type: String },
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self::default().and_text(text)
    }

    pub fn json(value: &Value) -> Self {
        Self::text(value.to_string())
    }

    pub fn and_text(mut self, text: impl Into<String>) -> Self {
        self.content.push(Content::Text { text: text.into() });
        self
    }

    pub fn and_image(mut self, bytes: &[u8], mime_type: &str) -> Self {
        let data = BASE64_STANDARD.encode(bytes);
        self.content.push(Content::Image { data, mime_type: mime_type.to_owned() });
        self
    }

    /// Marks the reply as a failure, keeping its content.
    pub fn failed(self, code: Code) -> Self {
        Self { is_error: true, refusal: Some(code), ..self }
    }

    /// Cuts the text to `limit` bytes and says so. Tools page their own results; this is the
    /// backstop for one that did not.
    pub fn within(mut self, limit: usize) -> Self {
        let total: usize = self.texts().map(|text| text.len()).sum();
        if total <= limit {
            return self;
        }
        let note = format!(
            "[Cut: the result has {total} bytes, and the limit is {limit}. Ask for less at a time.]"
        );
        let mut room = limit.saturating_sub(note.len());
        for text in self.texts() {
            let end = text.floor_char_boundary(room);
            room = room.saturating_sub(text.len());
            text.truncate(end);
        }
        self.content.retain(|block| !matches!(block, Content::Text { text } if text.is_empty()));
        self.and_text(note)
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        self.content.iter_mut().filter_map(|block| match block {
            Content::Text { text } => Some(text),
            Content::Image { .. } => None,
        })
    }
}

impl From<Failure> for Reply {
    fn from(Failure { code, detail, .. }: Failure) -> Self {
        Self::json(&json!({ "outcome": "failed", "code": code, "detail": detail })).failed(code)
    }
}

impl From<Reply> for CallToolResult {
    fn from(reply: Reply) -> Self {
        let blocks = reply.content.into_iter().map(|block| match block {
            Content::Text { text } => ContentBlock::text(text),
            Content::Image { data, mime_type } => ContentBlock::image(data, mime_type),
        });
        if reply.is_error { Self::error(blocks.collect()) } else { Self::success(blocks.collect()) }
    }
}

/// How far a long call has come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub message: String,
    /// Work done and work in all, where the tool knows them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fraction: Option<(u64, u64)>,
}

/// Turns one call's progress into MCP notifications.
pub struct ProgressNotices {
    token: ProgressToken,
    figure: f64,
}

impl ProgressNotices {
    /// Clients that restart their timeout at each notification then wait out a silent call.
    pub const AT_LEAST_EVERY: Duration = Duration::from_secs(5);
    /// MCP wants the figure to grow with every notification, even when the work has not.
    const LEAST_STEP: f64 = 0.001;

    pub fn new(token: ProgressToken) -> Self {
        Self { token, figure: 0.0 }
    }

    /// `report` is unset while the tool has reported nothing.
    pub fn notice(&mut self, report: Option<Progress>) -> ProgressNotificationParam {
        let Progress { message, fraction } =
            report.unwrap_or(Progress { message: "Waiting".into(), fraction: None });
        let done = fraction.map_or(0.0, |(done, _)| done as f64);
        self.figure = done.max(self.figure + Self::LEAST_STEP);
        let mut notice =
            ProgressNotificationParam::new(self.token.clone(), self.figure).with_message(message);
        notice.total = fraction.map(|(_, all)| self.figure.max(all as f64));
        notice
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_at_the_limit_is_left_alone() {
        let reply = Reply::text("a".repeat(MAX_TEXT_BYTES));
        assert_eq!(reply.clone().within(MAX_TEXT_BYTES), reply);
    }

    #[test]
    fn a_longer_one_is_cut_between_characters_and_keeps_its_image() {
        for head in ["a", "ab", "abc"] {
            let long = Reply::text(head).and_text("字".repeat(MAX_TEXT_BYTES)).and_text("tail");
            let mut cut = long.and_image(b"png", "image/png").within(MAX_TEXT_BYTES);
            assert!(matches!(cut.content[2], Content::Image { .. }));
            let texts: Vec<_> = cut.texts().map(|text| text.as_str()).collect();
            assert!((MAX_TEXT_BYTES - 2..=MAX_TEXT_BYTES).contains(&texts.concat().len()));
            assert_eq!((texts.len(), texts[0]), (3, head));
            assert!(texts[2].starts_with("[Cut: "));
        }
    }
}
