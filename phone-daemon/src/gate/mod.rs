//! The gate: every call's effects are allowed, put to the owner or denied here, and nowhere else.
//!
//! The services that do things take a [`Permit`], and only this module can make one.

mod approvals;
pub(crate) mod command;
mod decide;
mod intent;
mod mcpbox;
pub(crate) mod policy;
pub(crate) mod rule;
mod rulebook;
mod secrets;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use huahua_protocol::failure::{
    APPROVAL_PENDING, APPROVAL_TIMEOUT, DENIED_BY_OWNER, DENIED_BY_POLICY,
};
use huahua_protocol::{Failure, secret};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use crate::store::{Store, audit};
pub(crate) use approvals::{Answer, Approvals, Prompt, Question};
use decide::decide;
pub(crate) use decide::{Asker, Ruling};
pub(crate) use intent::{Consent, Effect, Intent, Place, RunAs, Switch};
use policy::{Action, Policy};
use rulebook::Rulebook;
pub(crate) use secrets::masked;

pub(crate) struct Gate {
    store: Arc<Store>,
    /// Made from the policy that was current when it was last needed.
    rulebook: Mutex<Rulebook>,
    /// Held while an answer is carried out, so that of two at once only the first counts.
    answering: Mutex<()>,
    pub(crate) approvals: Arc<Approvals>,
}

/// The owner's four answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Decision {
    AllowOnce,
    AllowAlways,
    DenyOnce,
    DenyAlways,
}

impl Gate {
    pub(crate) fn new(store: Arc<Store>) -> Self {
        Self {
            approvals: Approvals::new(store.changes.clone()),
            rulebook: Mutex::new(Rulebook::new(Arc::default())),
            answering: Mutex::default(),
            store,
        }
    }

    /// Decides a call, asking the owner if need be, and notes the reason in `decision`.
    ///
    /// `fingerprint` tells a repeated call from a different one with the same summary.
    pub(crate) async fn authorize(
        &self,
        asker: Asker,
        intent: &Intent,
        fingerprint: impl FnOnce() -> String,
        decision: &mut String,
    ) -> Result<Permit, Failure> {
        let key = || secret::hash(format!("{asker:?} {intent:?} {}", fingerprint()));
        let (mut book, rulings) = self.judge(&asker, intent).await?;
        let verdict = unless_denied(&rulings, decision);
        let asks = intent.effects.iter().zip(rulings).filter(|(_, it)| it.action == Action::Ask);
        let asks: Vec<_> = asks.collect();
        let presses = intent.effects.iter().any(Effect::can_press_buttons);
        if verdict.is_err() || asks.is_empty() {
            // After "always" a rule decides the repeated call, and that uses the answer up too.
            self.approvals.discard_answer(key);
            verdict?;
            if presses {
                self.approvals.hold_back().await?;
            }
        } else {
            let deadline = policy::time_limit(book.policy.pending_after_ms);
            let deadline = deadline.map(|time| Instant::now() + time);
            let question = question(&asker, intent, &asks, key());
            let answer = self.approvals.ask(&question, book.policy.approval_timeout());
            allowed(until(deadline, answer).await.transpose()?)?;
            if presses {
                // The approval is not lost to the next prompt in the queue.
                let unused = self.approvals.unused(&question.key);
                until(deadline, self.approvals.all_answered()).await;
                self.approvals.hold_back().await?;
                unused.spend();
            }
            // The owner may have tightened the policy while the prompt was up.
            let (current, rulings) = self.judge(&asker, intent).await?;
            let asked_because = std::mem::take(decision);
            unless_denied(&rulings, decision)?;
            book = current;
            *decision = format!("the owner allowed it; {asked_because}");
        }
        let approved = asks.into_iter().map(|(_, ruling)| ruling).collect();
        Ok(Permit { book, asker, approved, approvals: self.approvals.clone() })
    }

    /// What the policy says to each effect. Nobody is asked and nothing is recorded.
    pub(crate) async fn explain(
        &self,
        asker: &Asker,
        intent: &Intent,
    ) -> Result<Vec<Ruling>, Failure> {
        Ok(self.judge(asker, intent).await?.1)
    }

    /// Carries out the owner's answer to a prompt. It never runs the call itself.
    pub(crate) fn answer(&self, id: &str, decision: Decision) -> Result<Prompt, Failure> {
        let _one_at_a_time = self.answering.lock();
        let prompt = self.approvals.find(id)?;
        let (answer, action, name) = match decision {
            Decision::AllowOnce | Decision::AllowAlways => {
                (Answer::Allowed, Action::Allow, "approve")
            }
            Decision::DenyOnce | Decision::DenyAlways => (Answer::Denied, Action::Deny, "deny"),
        };
        if matches!(decision, Decision::AllowAlways | Decision::DenyAlways) {
            self.store.update(|policy: &mut Policy| {
                prompt.question.habits.iter().try_for_each(|habit| policy.remember(habit, action))
            })?;
        }
        let Question { client, summary, .. } = &prompt.question;
        audit::owner_did(&self.store, name, format!("{client}: {summary}"));
        self.approvals.settle(answer, |prompt| prompt.id == id);
        Ok(prompt)
    }

    /// One ruling for each effect, and the rulebook that gave them.
    async fn judge(
        &self,
        asker: &Asker,
        intent: &Intent,
    ) -> Result<(Rulebook, Vec<Ruling>), Failure> {
        let policy = self.store.setting::<Policy>()?;
        let mut book = self.rulebook.lock().clone();
        let is_outdated = !Arc::ptr_eq(&book.policy, &policy);
        let is_on_files = intent.effects.iter().any(|effect| effect.switch().guards_files());
        if is_outdated || (is_on_files && book.should_follow_links()) {
            let renew =
                move || if is_outdated { Rulebook::new(policy) } else { book }.follow_links();
            book = crate::platform::blocking(move || Ok(renew())).await?;
            *self.rulebook.lock() = book.clone();
        }
        let rulings = intent.effects.iter().map(|effect| decide(&book, asker, effect)).collect();
        Ok((book, rulings))
    }
}

/// Notes the strictest ruling in `decision`, and fails if it denies.
fn unless_denied(rulings: &[Ruling], decision: &mut String) -> Result<(), Failure> {
    let strictest = Ruling::strictest(rulings);
    let strictest = strictest.ok_or_else(|| Failure::internal("the tool stated no effect"))?;
    *decision = strictest.to_string();
    if strictest.action == Action::Deny {
        let detail = format!("Refused: {strictest}. Only the phone's owner can change that.");
        return Err(Failure::new(DENIED_BY_POLICY, detail));
    }
    Ok(())
}

/// `None` if the deadline comes first.
async fn until<T>(deadline: Option<Instant>, work: impl Future<Output = T>) -> Option<T> {
    match deadline {
        Some(deadline) => timeout_at(deadline, work).await.ok(),
        None => Some(work.await),
    }
}

/// Proof that the gate let a call through.
pub(crate) struct Permit {
    book: Rulebook,
    asker: Asker,
    /// The rulings that asked, and that the owner said yes to.
    approved: Vec<Ruling>,
    approvals: Arc<Approvals>,
}

impl Permit {
    /// Judges an effect that turns up during the work, such as an entry of a folder. It passes if
    /// it is allowed, or if it asks on a ground that the owner has answered for this call.
    pub(crate) fn admits(&self, effect: &Effect) -> bool {
        let ruling = decide(&self.book, &self.asker, effect);
        ruling.action == Action::Allow || self.approved.contains(&ruling)
    }

    /// Whether a rule denies an effect that the call did not state. The switch has no say.
    pub(crate) fn is_denied_by_rule(&self, effect: &Effect) -> bool {
        let ruling = decide(&self.book, &self.asker, effect);
        ruling.action == Action::Deny && ruling.rule().is_some()
    }

    /// Whether the owner approved this call knowing that they had stopped its client.
    pub(crate) fn lifts_stop(&self) -> bool {
        self.approved.iter().any(|it| it.ground == decide::Ground::Consent(Consent::Withdrawn))
    }

    pub(crate) fn was_approved_by_owner(&self) -> bool {
        !self.approved.is_empty()
    }

    /// Take this just before input is injected, and keep it until the input has landed.
    pub(crate) async fn keep_prompts_away(&self) -> Result<impl Send + use<>, Failure> {
        self.approvals.hold_back().await
    }
}

fn question(asker: &Asker, intent: &Intent, asks: &[(&Effect, Ruling)], key: String) -> Question {
    let screen = asks.iter().all(|(effect, _)| matches!(effect, Effect::Screen { .. }));
    Question {
        kind: if screen { "screen" } else { "call" }.into(),
        client_id: asker.client_id.clone(),
        client: asker.client.clone(),
        tool: asker.tool.clone(),
        summary: intent.summary.clone(),
        detail: intent.detail.clone(),
        code: None,
        key,
        habits: decide::habits(asker, asks),
    }
}

/// `None` is a prompt that is still up.
fn allowed(answer: Option<Answer>) -> Result<(), Failure> {
    let (code, detail) = match answer {
        Some(Answer::Allowed) => return Ok(()),
        Some(Answer::Denied) => {
            (DENIED_BY_OWNER, "The owner said no. Do not try another way; ask the user what to do.")
        }
        Some(Answer::Unanswered) => (
            APPROVAL_TIMEOUT,
            "The owner did not answer. Ask the user to look at the phone, then call again.",
        ),
        None => (
            APPROVAL_PENDING,
            "The owner has not answered yet, and nothing has run. Repeat the same call to keep waiting.",
        ),
    };
    Err(Failure::new(code, detail))
}
