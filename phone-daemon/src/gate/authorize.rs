//! Takes a whole call through the gate.
//!
//! `decide` rules on each operation of the intent, and the strictest ruling counts:
//!
//! - **Deny.** The call fails with `DENIED_BY_POLICY`, and none of it runs.
//! - **Allow.** The call passes.
//! - **Ask.** One prompt covers all the operations that ask, and the call waits.
//!
//! A waiting call ends in one of these ways:
//!
//! | Event | The call | The prompt |
//! |---|---|---|
//! | The owner says yes | Is decided again, since the policy may have been tightened meanwhile, and passes unless it is now denied | Goes |
//! | The owner says no | Fails with `DENIED_BY_OWNER` | Goes |
//! | `pending_after_ms` passes | Fails with `APPROVAL_PENDING`, before its client gives up | Stays |
//! | `approval_timeout_ms` passes | Fails with `APPROVAL_TIMEOUT` | Goes |
//! | The task ends, or the client loses the tool | Fails with `CANCELLED` | Goes |
//! | The client hangs up | Is dropped | Goes, unless another call waits on it |
//!
//! After `APPROVAL_PENDING` the agent repeats the call. The repeat is recognised by a *key*: a hash
//! of the caller, the intent and the arguments. It joins the prompt that is still up, or collects
//! the answer that was given in between. One yes runs one call. The intent includes the version of
//! its target, so a file that has changed gives another key, and a new prompt.
//!
//! Prompts appear on the same screen that agents control. So an operation that could press a
//! prompt's buttons (input or a command) fails with `PROMPT_SHOWING` while any prompt is up.

use huahua_protocol::failure::{
    APPROVAL_PENDING, APPROVAL_TIMEOUT, CANCELLED, DENIED_BY_OWNER, DENIED_BY_POLICY,
};
use huahua_protocol::{Failure, Text, say, secret};
use tokio::time::Instant;

use super::approvals::until;
use super::decide::Evaluator;
use super::offer::Offer;
use super::policy::{self, Action, Policy};
use super::{Answer, Asker, Gate, Intent, Operation, PromptKind, Question, Ruling, Switch};
use crate::journal::Record;

/// What is known of operations that the gate has let through.
pub(super) struct Authorization {
    pub(super) evaluator: Evaluator,
    /// The rulings that asked, and that the owner said yes to.
    pub(super) approved: Vec<Ruling>,
    /// Of the first operation, in the call's entry of the journal.
    pub(super) position: u32,
}

impl Gate {
    /// Takes an intent through the gate, and adds its operations to the record.
    ///
    /// The record's decision is that of the call as a whole, so operations that turn up later
    /// (`is_first` is false) replace it only if they ask or are denied.
    pub(super) async fn authorize_operations(
        &self,
        evaluator: Evaluator,
        intent: &Intent,
        fingerprint: impl FnOnce() -> String,
        record: &Record,
        is_first: bool,
    ) -> Result<Authorization, Failure> {
        let (asker, first_rulings) = (&evaluator.asker, rulings(&evaluator, intent));
        let strictest = Ruling::strictest(&first_rulings).ok_or_else(no_operation)?;
        let reason = strictest.text(asker.root.as_deref());
        if is_first || strictest.action != Action::Allow {
            record.set_decision(&reason);
        }
        let judged = || intent.operations.iter().zip(&first_rulings);
        let add =
            |(operation, ruling): (_, &Ruling)| record.add_operation(operation, &ruling.stored());
        let position = judged().map(add).min().unwrap_or_default();

        let key = || secret::hash(format!("{asker:?} {intent:?} {}", fingerprint()));
        let can_press_buttons = intent.operations.iter().any(Operation::can_press_buttons);
        if strictest.action != Action::Ask {
            // After "always" the new rule decides the repeated call. The uncollected answer must go
            // too, or it would approve a later call once that rule has been removed.
            self.approvals.discard_answer(key);
            refuse_if_denied(strictest)?;
            // A screen tool checks for prompts later, just before each input.
            let is_screen = |operation: &Operation| matches!(operation, Operation::Screen { .. });
            if can_press_buttons && !intent.operations.iter().all(is_screen) {
                self.approvals.block_prompts().await?;
            }
            return Ok(Authorization { evaluator, approved: Vec::new(), position });
        }

        let asks = judged().filter(|(_, ruling)| ruling.action == Action::Ask);
        let asks: Vec<_> = asks.map(|(operation, ruling)| (operation, ruling.clone())).collect();
        let question = Question { key: key(), reason, ..question(&evaluator, intent, &asks) };
        self.ask_about_call(&question, &evaluator.book.policy, can_press_buttons, record).await?;

        let current = self.evaluator(asker.clone(), evaluator.tool_switch, intent).await?;
        if let Some(denial) =
            rulings(&current, intent).iter().find(|now| now.action == Action::Deny)
        {
            record.set_decision(&denial.text(asker.root.as_deref()));
            refuse_if_denied(denial)?;
        }
        let approved = asks.into_iter().map(|(_, ruling)| ruling).collect();
        Ok(Authorization { evaluator: current, approved, position })
    }

    /// What the policy says to each operation. Nobody is asked and nothing is recorded.
    pub(crate) async fn explain(
        &self,
        asker: Asker,
        intent: &Intent,
    ) -> Result<Vec<Ruling>, Failure> {
        Ok(rulings(&self.evaluator(asker, main_switch(intent)?, intent).await?, intent))
    }

    /// Asks a question that is not about an operation, under the policy's time limits.
    pub(crate) async fn ask(&self, question: &Question) -> Result<(), Failure> {
        let policy = self.store.setting::<Policy>()?;
        let answer = self.approvals.ask(question, policy.approval_timeout(), deadline(&policy));
        require_yes(answer.await?)
    }

    /// After a yes, a call that can press buttons also waits until no other prompt is up.
    async fn ask_about_call(
        &self,
        question: &Question,
        policy: &Policy,
        can_press_buttons: bool,
        record: &Record,
    ) -> Result<(), Failure> {
        let deadline = deadline(policy);
        let answer = self.approvals.ask(question, policy.approval_timeout(), deadline).await?;
        let outcome = match answer {
            Some(Answer::Given(decision)) => decision.text(),
            _ => say!("the owner did not answer", "你没有回答"),
        };
        record.set_decision(&Text::join([outcome, question.reason.clone()], &say!("; ", "；")));
        require_yes(answer)?;
        if let Some(answer) = answer.filter(|_| can_press_buttons) {
            // If another prompt outlasts the deadline, the yes is kept for the repeat of this call.
            let unused = self.approvals.unused(&question.key, answer);
            until(deadline, self.approvals.all_answered()).await;
            self.approvals.block_prompts().await?;
            unused.spend();
        }
        Ok(())
    }
}

fn rulings(evaluator: &Evaluator, intent: &Intent) -> Vec<Ruling> {
    intent.operations.iter().map(|operation| evaluator.decide(operation)).collect()
}

pub(super) fn main_switch(intent: &Intent) -> Result<Switch, Failure> {
    intent.operations.first().map(Operation::switch).ok_or_else(no_operation)
}

fn no_operation() -> Failure {
    Failure::internal("the tool stated no operation")
}

fn deadline(policy: &Policy) -> Option<Instant> {
    policy::time_limit(policy.pending_after_ms).map(|time| Instant::now() + time)
}

fn question(evaluator: &Evaluator, intent: &Intent, asks: &[(&Operation, Ruling)]) -> Question {
    let is_screen = asks.iter().any(|(asked, _)| matches!(asked, Operation::Screen { .. }))
        && asks
            .iter()
            .all(|(asked, _)| matches!(asked, Operation::Screen { .. } | Operation::Resume));
    let Asker { client_id, client, tool, task, root } = evaluator.asker.clone();
    Question {
        kind: if is_screen { PromptKind::Screen } else { PromptKind::Call },
        summary: intent.summary.clone(),
        detail: intent.detail.clone(),
        note: intent.note.clone(),
        offer: Offer::new(evaluator, asks, intent.lasts_for_task),
        client_id,
        client,
        tool,
        task,
        root,
        ..Question::default()
    }
}

fn refuse_if_denied(ruling: &Ruling) -> Result<(), Failure> {
    if ruling.action != Action::Deny {
        return Ok(());
    }
    let detail =
        format!("Refused: {}. Only the phone's owner can change that.", ruling.for_agent());
    Err(Failure::new(DENIED_BY_POLICY, detail))
}

/// `None` is a prompt that is still up.
fn require_yes(answer: Option<Answer>) -> Result<(), Failure> {
    let (code, detail) = match answer {
        Some(answer) if answer.is_yes() => return Ok(()),
        Some(Answer::Given(_)) => {
            (DENIED_BY_OWNER, "The owner said no. Do not try another way; ask the user what to do.")
        }
        Some(Answer::Unanswered) => (
            APPROVAL_TIMEOUT,
            "The owner did not answer. Ask the user to look at the phone, then call again.",
        ),
        Some(Answer::Withdrawn) => {
            (CANCELLED, "The task ended before the owner answered, so this did not run.")
        }
        None => (
            APPROVAL_PENDING,
            "The owner has not answered yet, and nothing has run. Repeat the same call to keep waiting.",
        ),
    };
    Err(Failure::new(code, detail))
}
