//! The gate: every call's effects are allowed, put to the owner or denied here, and nowhere else.
//!
//! The services that do things take a [`Permit`], and only this module can make one.

mod approvals;
mod decide;
mod intent;
pub(crate) mod policy;
pub(crate) mod rule;

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::failure::{
    APPROVAL_PENDING, APPROVAL_TIMEOUT, DENIED_BY_OWNER, DENIED_BY_POLICY,
};
use huahua_protocol::{Failure, secret};
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout_at};

use crate::store::{Store, audit};
pub(crate) use approvals::{Answer, Approvals, Prompt, Question};
use decide::decide;
pub(crate) use decide::{Asker, Ruling};
pub(crate) use intent::{Consent, Effect, Intent, Place, RunAs, Switch};
use policy::{Action, Policy};

pub(crate) struct Gate {
    store: Arc<Store>,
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
        Self { approvals: Approvals::new(store.changes.clone()), store }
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
        let (mut policy, rulings) = self.rule(&asker, intent, decision)?;
        let asks = intent.effects.iter().zip(rulings).filter(|(_, it)| it.action == Action::Ask);
        let asks: Vec<_> = asks.collect();
        let presses = intent.effects.iter().any(Effect::can_press_buttons);
        if !asks.is_empty() {
            let deadline = Instant::now()
                + policy::time_limit(policy.pending_after_ms)
                    .unwrap_or(Duration::from_secs(1 << 30));
            let question = question(&asker, intent, &asks, &fingerprint());
            let answer = self.approvals.ask(&question, policy.approval_timeout());
            allowed(timeout_at(deadline, answer).await.ok().transpose()?)?;
            if presses {
                // An approved call should not be lost to the next prompt in the queue.
                let _ = timeout_at(deadline, self.approvals.all_answered()).await;
            }
            // The owner may have tightened the policy while the prompt was up.
            let asked_because = std::mem::take(decision);
            (policy, _) = self.rule(&asker, intent, decision)?;
            *decision = format!("the owner allowed it; {asked_because}");
        }
        if presses {
            self.approvals.hold_back().await?;
        }
        let approved = asks.into_iter().map(|(_, ruling)| ruling).collect();
        Ok(Permit { policy, asker, approved, approvals: self.approvals.clone() })
    }

    /// Carries out the owner's answer to a prompt. It never runs the call itself.
    pub(crate) fn answer(&self, id: &str, decision: Decision) -> Result<Prompt, Failure> {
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

    /// One ruling for each effect, or the refusal if any is denied.
    fn rule(
        &self,
        asker: &Asker,
        intent: &Intent,
        decision: &mut String,
    ) -> Result<(Arc<Policy>, Vec<Ruling>), Failure> {
        let policy = self.store.setting::<Policy>()?;
        let rulings: Vec<_> = intent.effects.iter().map(|it| decide(&policy, asker, it)).collect();
        let strictest = rulings.iter().max_by_key(|ruling| ruling.action);
        let strictest = strictest.ok_or_else(|| Failure::internal("the tool stated no effect"))?;
        *decision = strictest.to_string();
        if strictest.action == Action::Deny {
            let detail = format!("Refused: {strictest}. Only the phone's owner can change that.");
            return Err(Failure::new(DENIED_BY_POLICY, detail));
        }
        Ok((policy, rulings))
    }
}

/// Proof that the gate let a call through.
pub(crate) struct Permit {
    policy: Arc<Policy>,
    asker: Asker,
    /// The rulings that asked, and that the owner said yes to.
    approved: Vec<Ruling>,
    approvals: Arc<Approvals>,
}

impl Permit {
    /// Judges an effect that turns up during the work, such as an entry of a folder. It passes if
    /// it is allowed, or if it asks on a ground that the owner has answered for this call.
    pub(crate) fn admits(&self, effect: &Effect) -> bool {
        let ruling = decide(&self.policy, &self.asker, effect);
        ruling.action == Action::Allow || self.approved.contains(&ruling)
    }

    pub(crate) fn was_approved_by_owner(&self) -> bool {
        !self.approved.is_empty()
    }

    /// Take this just before input is injected, and keep it until the input has landed.
    pub(crate) async fn keep_prompts_away(&self) -> Result<impl Send + use<>, Failure> {
        self.approvals.hold_back().await
    }
}

fn question(
    asker: &Asker,
    intent: &Intent,
    asks: &[(&Effect, Ruling)],
    fingerprint: &str,
) -> Question {
    let mut habits: Vec<_> =
        asks.iter().map(|(it, ruling)| decide::habit(asker, it, ruling)).collect();
    habits.dedup();
    let screen = asks.iter().all(|(effect, _)| matches!(effect, Effect::Screen { .. }));
    Question {
        kind: if screen { "screen" } else { "call" }.into(),
        client_id: asker.client_id.clone(),
        client: asker.client.clone(),
        tool: asker.tool.clone(),
        summary: intent.summary.clone(),
        detail: intent.detail.clone(),
        code: None,
        key: secret::hash(format!("{asker:?} {intent:?} {fingerprint}")),
        habits,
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
