//! A permit: proof that the gate let certain operations through. It is valid for no others.

use std::sync::Arc;

use huahua_protocol::Failure;
use parking_lot::RwLock;

use super::authorize::Authorization;
use super::command::ShellJob;
use super::decide::Evaluator;
use super::policy::Action;
use super::ruling::Ruling;
use super::{Gate, Intent, Operation};
use crate::journal::Record;

pub(crate) struct Permit {
    gate: Arc<Gate>,
    record: Record,
    held: RwLock<PermitState>,
}

struct PermitState {
    evaluator: Evaluator,
    operations: Vec<Operation>,
    /// The rulings that asked, and that the owner said yes to.
    approved: Vec<Ruling>,
}

/// What rules deny to one client. Unlike a permit, it lets nothing through.
pub(crate) struct Denials(Evaluator);

impl Denials {
    pub(crate) fn cover(&self, operation: &Operation) -> bool {
        is_denied_by_rule(&self.0, operation)
    }
}

fn is_denied_by_rule(evaluator: &Evaluator, operation: &Operation) -> bool {
    let ruling = evaluator.decide(operation);
    ruling.action == Action::Deny && ruling.rule().is_some()
}

impl Permit {
    pub(super) fn new(
        gate: Arc<Gate>,
        record: Record,
        intent: &Intent,
        authorization: Authorization,
    ) -> Self {
        let Authorization { evaluator, approved, .. } = authorization;
        let held = PermitState { evaluator, operations: intent.operations.clone(), approved };
        Self { gate, record, held: RwLock::new(held) }
    }

    /// Whether the call stated this operation, or one that contains it.
    pub(crate) fn holds(&self, operation: &Operation) -> bool {
        self.holds_any(|held| held.contains(operation))
    }

    pub(crate) fn holds_any(&self, which: impl Fn(&Operation) -> bool) -> bool {
        self.held.read().operations.iter().any(which)
    }

    /// A service calls this before it does anything. A failure is a fault in the tool.
    pub(crate) fn require(&self, operation: impl Into<Operation>) -> Result<(), Failure> {
        let operation = operation.into();
        if self.holds(&operation) {
            return Ok(());
        }
        Err(Failure::internal(format!("the permit is not one to {}", operation.text(None).en)))
    }

    /// The command line that was judged.
    pub(crate) fn job(&self) -> Result<Arc<ShellJob>, Failure> {
        let job = self.held.read().operations.iter().find_map(|operation| match operation {
            Operation::Command(step) => Some(step.job.clone()),
            _ => None,
        });
        job.ok_or_else(|| Failure::internal("the permit is not one to run a command"))
    }

    /// What the policy says to an operation that turns up during the work, such as an entry of a
    /// folder. One that asks on a ground that the owner has answered for this call is allowed.
    pub(crate) fn action_for(&self, operation: &Operation) -> Action {
        let held = self.held.read();
        let ruling = held.evaluator.decide(operation);
        let is_answered = || match operation {
            // Two apps or sites can ask on the same ground, and a yes to one is none to the other.
            Operation::App { .. } | Operation::Site { .. } => held.operations.contains(operation),
            Operation::Act(_) | Operation::AppAct(_) => false,
            _ => held.approved.contains(&ruling),
        };
        if ruling.action == Action::Ask && is_answered() { Action::Allow } else { ruling.action }
    }

    pub(crate) fn admits(&self, operation: &Operation) -> bool {
        self.action_for(operation) == Action::Allow
    }

    /// Whether a rule denies an operation that the call did not state. Switches are ignored.
    pub(crate) fn is_denied_by_rule(&self, operation: &Operation) -> bool {
        is_denied_by_rule(&self.held.read().evaluator, operation)
    }

    /// The caller's rules that deny, for work that outlasts the call, such as a page's requests.
    pub(crate) fn denials(&self) -> Denials {
        Denials(self.held.read().evaluator.clone())
    }

    /// Takes operations that are known only part-way through the gate, which may ask the owner.
    /// The caller must hold nothing that others need meanwhile, and check its target again after.
    ///
    /// Returns the position of the first of them in the call's entry of the journal.
    pub(crate) async fn extend(&self, intent: &Intent) -> Result<u32, Failure> {
        let (asker, tool_switch) = {
            let evaluator = &self.held.read().evaluator;
            (evaluator.asker.clone(), evaluator.tool_switch)
        };
        let evaluator = self.gate.evaluator(asker, tool_switch, intent).await?;
        let authorization = self
            .gate
            .authorize_operations(evaluator, intent, String::new, &self.record, false)
            .await?;
        if intent.changes_anything() {
            self.record.enter()?;
        }
        let mut held = self.held.write();
        held.evaluator = authorization.evaluator;
        held.approved.extend(authorization.approved);
        held.operations.extend(intent.operations.iter().cloned());
        Ok(authorization.position)
    }

    pub(crate) fn was_approved_by_owner(&self) -> bool {
        !self.held.read().approved.is_empty()
    }

    /// The call's entry in the journal.
    pub(crate) fn record(&self) -> &Record {
        &self.record
    }

    /// Take this just before input is injected, and keep it until the input has landed.
    pub(crate) async fn keep_prompts_away(&self) -> Result<impl Send + use<>, Failure> {
        self.gate.approvals.block_prompts().await
    }
}
