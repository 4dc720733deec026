//! Carries out the owner's answers, and keeps what they allow for a task or for always.

use std::sync::Arc;

use huahua_protocol::{Failure, say};
use tokio::task::block_in_place;

use super::policy::{Action, Policy};
use super::rule::{Rule, Subject};
use super::rulebook::Rulebook;
use super::{Answer, Decision, Gate, Prompt, Question};

impl Gate {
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
                // A denied command is denied in every working folder.
                if let (Subject::Command { cwd, .. }, Action::Deny) = (&mut rule.subject, action) {
                    *cwd = None;
                }
                policy.add_rule(rule)
            })
        })
    }
}
