//! The gate: every operation is allowed, put to the owner or denied here, and nowhere else.
//!
//! The services that do things take a [`Permit`], and only this module can make one.

mod act;
mod app_act;
mod approvals;
pub(crate) mod command;
mod decide;
mod feature;
mod identity;
mod intent;
mod offer;
mod operation;
mod permit;
pub(crate) mod policy;
mod prompt;
mod protected;
pub(crate) mod rule;
mod rulebook;
mod ruling;
mod secrets;
mod switch;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

use huahua_protocol::failure::{
    APPROVAL_PENDING, APPROVAL_TIMEOUT, CANCELLED, DENIED_BY_OWNER, DENIED_BY_POLICY,
};
use huahua_protocol::{Failure, Text, say, secret};
use parking_lot::Mutex;
use tokio::task::block_in_place;
use tokio::time::Instant;

use crate::journal::{Journal, Record};
use crate::store::Store;
pub(crate) use act::{Act, Control, Gesture, Risk};
pub(crate) use app_act::{AppAct, AppAction};
use approvals::until;
pub(crate) use approvals::{Answer, Approvals};
pub(crate) use decide::Asker;
use decide::Judge;
pub(crate) use feature::Feature;
pub(crate) use identity::RunAs;
pub(crate) use intent::Intent;
use offer::Offer;
pub(crate) use operation::{FileAction, Operation, Place, SiteAction};
pub(crate) use permit::{Denials, Permit};
use policy::{Action, Policy};
pub(crate) use prompt::{Decision, Prompt, PromptKind, PromptView, Question};
pub(crate) use protected::{Protected, check_package, is_package};
use rule::{Rule, Subject};
use rulebook::Rulebook;
pub(crate) use ruling::Ruling;
pub(crate) use secrets::masked;
pub(crate) use switch::Switch;

pub(crate) struct Gate {
    store: Arc<Store>,
    journal: Journal,
    /// Made from the policy that was current when it was last needed.
    rulebook: Mutex<Rulebook>,
    /// What the owner has allowed for each running task.
    granted: Mutex<HashMap<i64, Rulebook>>,
    /// Held while an answer is carried out, so that of two at once only the first counts.
    answering: Mutex<()>,
    pub(crate) approvals: Arc<Approvals>,
}

/// Operations that the gate has let through.
struct Passed {
    judge: Judge,
    approved: Vec<Ruling>,
    /// Of the first operation, in the call's entry of the journal.
    position: u32,
}

impl Gate {
    pub(crate) fn new(store: Arc<Store>, journal: Journal) -> Arc<Self> {
        Arc::new(Self {
            approvals: Approvals::new(store.changes.clone()),
            rulebook: Mutex::new(Rulebook::new(Arc::default())),
            granted: Mutex::default(),
            answering: Mutex::default(),
            store,
            journal,
        })
    }

    /// Decides a call, asking the owner if need be, and notes all of that in its record.
    ///
    /// `fingerprint` tells a repeated call from a different one with the same intent.
    pub(crate) async fn authorize(
        self: &Arc<Self>,
        asker: Asker,
        intent: &Intent,
        fingerprint: impl FnOnce() -> String,
        record: &Record,
    ) -> Result<Permit, Failure> {
        let judge = self.judge(asker, main_switch(intent)?, intent).await?;
        let passed = self.pass(judge, intent, fingerprint, record, true).await?;
        Ok(Permit::new(self.clone(), record.clone(), intent, passed))
    }

    /// What the policy says to each operation. Nobody is asked and nothing is recorded.
    pub(crate) async fn explain(
        &self,
        asker: Asker,
        intent: &Intent,
    ) -> Result<Vec<Ruling>, Failure> {
        Ok(rulings(&self.judge(asker, main_switch(intent)?, intent).await?, intent))
    }

    /// Asks a question that is not about an operation, under the policy's time limits.
    pub(crate) async fn ask(&self, question: &Question) -> Result<(), Failure> {
        let policy = self.store.setting::<Policy>()?;
        let answer = self.approvals.ask(question, policy.approval_timeout(), deadline(&policy));
        require_yes(answer.await?)
    }

    /// Carries out the owner's answer to a prompt. It never runs the call itself.
    ///
    /// Returns the prompt, and what the answer amounted to.
    pub(crate) fn answer(&self, id: &str, given: Decision) -> Result<(Prompt, Decision), Failure> {
        let _one_at_a_time = block_in_place(|| self.answering.lock());
        let prompt = self.approvals.find(id)?;
        let Question { client, summary, task, offer, .. } = &prompt.question;
        let decision = prompt.question.meaning_of(given);
        match decision {
            Decision::AllowOnce => self.grant(*task, &offer.with_any_yes),
            Decision::AllowTask => self.grant(*task, &offer.rules),
            Decision::AllowAlways => self.remember(&offer.rules, Action::Allow)?,
            Decision::DenyAlways => self.remember(&offer.rules, Action::Deny)?,
            Decision::DenyOnce => {}
        }
        let name = if decision.allows() { "approve" } else { "deny" };
        let summary = say!("{client}: {summary}", "{client}：{summary}", summary = summary);
        let record = self.journal.begin_for_owner(name, summary);
        record.set_task(*task);
        record.set_decision(&decision.text());
        record.finish(None);
        self.approvals.settle(Answer::Given(decision), |prompt| prompt.id == id);
        Ok((prompt, decision))
    }

    /// From now on the owner can allow things for this task.
    pub(crate) fn begin_task(&self, task: i64) {
        self.granted.lock().insert(task, Rulebook::new(Arc::default()));
    }

    /// Drops what was allowed for the task, and takes down its prompts.
    pub(crate) fn end_task(&self, task: i64) {
        self.granted.lock().remove(&task);
        self.approvals.settle(Answer::Withdrawn, |prompt| prompt.question.task == Some(task));
    }

    fn grant(&self, task: Option<i64>, rules: &[Rule]) {
        let mut granted = self.granted.lock();
        if let Some(book) = task.and_then(|task| granted.get_mut(&task)) {
            let rules = [&book.policy.rules, rules].concat();
            *book = Rulebook::new(Arc::new(Policy { rules, ..Policy::default() }));
        }
    }

    fn remember(&self, rules: &[Rule], action: Action) -> Result<(), Failure> {
        self.store.update(|policy: &mut Policy| {
            rules.iter().try_for_each(|rule| {
                let mut rule = Rule { action, ..rule.clone() };
                // A rule that denies is read widely, and so holds in every folder.
                if let (Subject::Command { cwd, .. }, Action::Deny) = (&mut rule.subject, action) {
                    *cwd = None;
                }
                policy.add_rule(rule)
            })
        })
    }

    /// Takes an intent through the gate, and adds its operations to the record.
    ///
    /// If any operation is denied, all are. If none asks, it passes. Otherwise one prompt covers
    /// all that ask, and the call waits for the answer until its client would give up. It then
    /// fails with `APPROVAL_PENDING` and leaves the prompt up, and a repeat of the call joins that
    /// prompt or collects its answer. After a yes, the intent is judged once more, since the owner
    /// may have tightened the policy meanwhile.
    ///
    /// The record's decision is that of the call as a whole, so operations that turn up later
    /// (`is_first` is false) replace it only if they ask or are denied.
    async fn pass(
        &self,
        judge: Judge,
        intent: &Intent,
        fingerprint: impl FnOnce() -> String,
        record: &Record,
        is_first: bool,
    ) -> Result<Passed, Failure> {
        let (asker, first_rulings) = (&judge.asker, rulings(&judge, intent));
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
        let presses = intent.operations.iter().any(Operation::can_press_buttons);
        if strictest.action != Action::Ask {
            // After "always" a rule decides the repeated call, and that uses the answer up too.
            self.approvals.discard_answer(key);
            refuse_if_denied(strictest)?;
            // Each input on the screen is an act of its own, and is held back when it comes.
            let is_screen = |operation: &Operation| matches!(operation, Operation::Screen { .. });
            if presses && !intent.operations.iter().all(is_screen) {
                self.approvals.hold_back().await?;
            }
            return Ok(Passed { judge, approved: Vec::new(), position });
        }

        let asks = judged().filter(|(_, ruling)| ruling.action == Action::Ask);
        let asks: Vec<_> = asks.map(|(operation, ruling)| (operation, ruling.clone())).collect();
        let question = Question { key: key(), reason, ..question(&judge, intent, &asks) };
        self.ask_about_call(&question, &judge.book.policy, presses, record).await?;

        let current = self.judge(asker.clone(), judge.tool_switch, intent).await?;
        if let Some(denial) =
            rulings(&current, intent).iter().find(|now| now.action == Action::Deny)
        {
            record.set_decision(&denial.text(asker.root.as_deref()));
            refuse_if_denied(denial)?;
        }
        let approved = asks.into_iter().map(|(_, ruling)| ruling).collect();
        Ok(Passed { judge: current, approved, position })
    }

    /// A call that `presses` buttons also waits until no other prompt is up.
    async fn ask_about_call(
        &self,
        question: &Question,
        policy: &Policy,
        presses: bool,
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
        if let Some(answer) = answer.filter(|_| presses) {
            // The approval is not lost to the next prompt in the queue.
            let unused = self.approvals.unused(&question.key, answer);
            until(deadline, self.approvals.all_answered()).await;
            self.approvals.hold_back().await?;
            unused.spend();
        }
        Ok(())
    }

    async fn judge(
        &self,
        asker: Asker,
        tool_switch: Switch,
        intent: &Intent,
    ) -> Result<Judge, Failure> {
        let policy = self.store.setting::<Policy>()?;
        let mut book = self.rulebook.lock().clone();
        let is_outdated = !Arc::ptr_eq(&book.policy, &policy);
        let names_paths = intent.operations.iter().any(|operation| {
            operation.switch().guards_files() || matches!(operation, Operation::Command(_))
        });
        if is_outdated || (names_paths && book.should_follow_links()) {
            let renew =
                move || if is_outdated { Rulebook::new(policy) } else { book }.follow_links();
            book = crate::platform::blocking(move || Ok(renew())).await?;
            *self.rulebook.lock() = book.clone();
        }
        let granted = asker.task.and_then(|task| self.granted.lock().get(&task).cloned());
        Ok(Judge { book, granted, protected: self.store.setting()?, asker, tool_switch })
    }
}

fn rulings(judge: &Judge, intent: &Intent) -> Vec<Ruling> {
    intent.operations.iter().map(|operation| judge.decide(operation)).collect()
}

fn main_switch(intent: &Intent) -> Result<Switch, Failure> {
    intent.operations.first().map(Operation::switch).ok_or_else(no_operation)
}

fn no_operation() -> Failure {
    Failure::internal("the tool stated no operation")
}

fn deadline(policy: &Policy) -> Option<Instant> {
    policy::time_limit(policy.pending_after_ms).map(|time| Instant::now() + time)
}

fn question(judge: &Judge, intent: &Intent, asks: &[(&Operation, Ruling)]) -> Question {
    let is_screen = asks.iter().any(|(asked, _)| matches!(asked, Operation::Screen { .. }))
        && asks
            .iter()
            .all(|(asked, _)| matches!(asked, Operation::Screen { .. } | Operation::Resume));
    let Asker { client_id, client, tool, task, root } = judge.asker.clone();
    Question {
        kind: if is_screen { PromptKind::Screen } else { PromptKind::Call },
        summary: intent.summary.clone(),
        detail: intent.detail.clone(),
        note: intent.note.clone(),
        offer: Offer::new(judge, asks, intent.lasts_for_task),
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
