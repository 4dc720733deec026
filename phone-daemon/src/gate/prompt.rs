//! A question for the owner, the answers that it takes, and how it reads in one language.

use std::path::PathBuf;

use huahua_protocol::{Language, Text, say};
use serde::{Deserialize, Serialize};

use super::offer::Offer;
use super::rule::Rule;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PromptKind {
    #[default]
    Call,
    Screen,
    Pairing,
    Token,
    /// A token is used from an address that it has not come from before.
    Address,
    /// The agent waits for the owner to do a step themselves.
    Handoff,
}

impl std::fmt::Display for PromptKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// The owner's answers. One that a prompt does not offer counts as the same answer, given once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Decision {
    AllowOnce,
    AllowTask,
    AllowAlways,
    DenyOnce,
    DenyAlways,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Question {
    pub(crate) kind: PromptKind,
    pub(crate) client_id: String,
    pub(crate) client: String,
    pub(crate) tool: String,
    pub(crate) task: Option<i64>,
    pub(crate) summary: Text,
    pub(crate) detail: Text,
    /// The agent's own words.
    pub(crate) note: String,
    /// Why the gate asks.
    pub(crate) reason: Text,
    /// A pairing's short code.
    pub(crate) code: Option<String>,
    /// Equal for a repeated call, which then joins the prompt that is already up.
    pub(crate) key: String,
    pub(crate) offer: Offer,
    /// The folder from which paths are written.
    pub(crate) root: Option<PathBuf>,
}

/// A question that is up.
#[derive(Clone, Debug)]
pub(crate) struct Prompt {
    pub(crate) id: String,
    pub(crate) question: Question,
    pub(super) created_at_ms: i64,
    pub(super) expires_at_ms: Option<i64>,
}

/// A prompt as the owner reads it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PromptView {
    pub(crate) id: String,
    pub(crate) kind: PromptKind,
    pub(crate) client_id: String,
    pub(crate) client: String,
    pub(crate) tool: String,
    pub(crate) task_id: Option<i64>,
    pub(crate) summary: String,
    pub(crate) detail: String,
    pub(crate) note: String,
    pub(crate) reason: String,
    pub(crate) code: Option<String>,
    /// The answers to offer.
    pub(crate) answers: Vec<Decision>,
    /// What "for this task" and "always" cover. Empty when the owner answers each time.
    pub(crate) remembers: Vec<String>,
    /// What any yes covers until the task ends.
    pub(crate) covers_task: Vec<String>,
    pub(crate) created_at_ms: i64,
    pub(crate) expires_at_ms: Option<i64>,
}

impl Prompt {
    pub(crate) fn view(&self, language: Language) -> PromptView {
        let question = &self.question;
        let texts = |rules: &[Rule]| {
            let text = |rule: &Rule| rule.text(question.root.as_deref()).get(language).to_owned();
            rules.iter().map(text).collect()
        };
        PromptView {
            id: self.id.clone(),
            kind: question.kind,
            client_id: question.client_id.clone(),
            client: question.client.clone(),
            tool: question.tool.clone(),
            task_id: question.task,
            summary: question.summary.get(language).into(),
            detail: question.detail.get(language).into(),
            note: question.note.clone(),
            reason: question.reason.get(language).into(),
            code: question.code.clone(),
            answers: question.answers(),
            remembers: texts(&question.offer.rules),
            covers_task: texts(&question.offer.with_any_yes),
            created_at_ms: self.created_at_ms,
            expires_at_ms: self.expires_at_ms,
        }
    }
}

impl Question {
    pub(super) fn answers(&self) -> Vec<Decision> {
        let remembers = !self.offer.rules.is_empty();
        let answers = [
            (Decision::AllowOnce, !remembers || self.offer.has_once),
            (Decision::AllowTask, remembers),
            (Decision::AllowAlways, remembers),
            (Decision::DenyOnce, true),
            (Decision::DenyAlways, remembers),
        ];
        answers
            .into_iter()
            .filter(|(_, is_offered)| *is_offered)
            .map(|(answer, _)| answer)
            .collect()
    }

    /// What an answer amounts to for this question.
    pub(super) fn meaning_of(&self, decision: Decision) -> Decision {
        match decision {
            _ if self.answers().contains(&decision) => decision,
            Decision::AllowOnce => Decision::AllowTask,
            Decision::AllowTask | Decision::AllowAlways => Decision::AllowOnce,
            Decision::DenyOnce | Decision::DenyAlways => Decision::DenyOnce,
        }
    }
}

impl Decision {
    pub(crate) fn allows(self) -> bool {
        matches!(self, Self::AllowOnce | Self::AllowTask | Self::AllowAlways)
    }

    pub(super) fn text(self) -> Text {
        match self {
            Self::AllowOnce => say!("the owner allowed it", "你允许了这一次"),
            Self::AllowTask => say!("the owner allowed it for the task", "你在本次任务中允许了"),
            Self::AllowAlways => say!("the owner allowed it always", "你选择了始终允许"),
            Self::DenyOnce => say!("the owner refused it", "你拒绝了"),
            Self::DenyAlways => say!("the owner refused it always", "你选择了始终拒绝"),
        }
    }
}
