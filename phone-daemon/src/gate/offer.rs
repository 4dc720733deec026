//! What a prompt offers to remember, besides a yes or a no for this one call.

use std::sync::Arc;

use super::Operation;
use super::command;
use super::decide::Evaluator;
use super::policy::{Action, Policy};
use super::rule::{Origin, Rule, Subject};
use super::rulebook::Rulebook;
use super::ruling::{Ground, Ruling};

/// Rules that allow, for the asking client alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Offer {
    /// What "for this task" and "always" cover. Empty where the owner answers each time.
    pub(super) rules: Vec<Rule>,
    /// What any yes covers until the task ends.
    pub(super) with_any_yes: Vec<Rule>,
    /// Whether "once" is offered: it is not where it would mean the same as "for this task".
    pub(super) has_once: bool,
}

impl Offer {
    /// `asks` are the operations of a call that ask, each with its ruling. With `all_last`, any
    /// yes covers them all until the task ends.
    pub(super) fn new(
        evaluator: &Evaluator,
        asks: &[(&Operation, Ruling)],
        all_last: bool,
    ) -> Self {
        let lasting: Vec<_> = asks
            .iter()
            .filter(|(operation, _)| all_last || operation.is_allowed_for_a_task())
            .cloned()
            .collect();
        let rules = rules_for(evaluator, asks);
        // The rules are offered only if, with them, the same call would not ask again.
        let policy = Policy { rules: rules.clone(), ..Policy::default() };
        let next_time =
            Evaluator { granted: Some(Rulebook::new(Arc::new(policy))), ..evaluator.clone() };
        let holds = asks.iter().all(|(asked, _)| next_time.decide(asked).action == Action::Allow);
        Self {
            has_once: !holds || lasting.len() < asks.len(),
            with_any_yes: rules_for(evaluator, &lasting),
            rules: if holds { rules } else { Vec::new() },
        }
    }
}

fn rules_for(evaluator: &Evaluator, asks: &[(&Operation, Ruling)]) -> Vec<Rule> {
    let (mut subjects, mut whole_line) = (Vec::new(), None);
    for (operation, Ruling { ground, .. }) in asks {
        let subject = match operation {
            Operation::Use { feature } => Subject::Feature { feature: *feature },
            Operation::File { action, place } | Operation::Reach { action, place } => {
                // A rule that asks about this very file would outrank an answer for its folder.
                let is_named = matches!(ground, Ground::Rule(Rule { subject: Subject::Path { path, .. }, .. })
                    if path.components().count() >= place.path.components().count());
                let folder = place.path.parent().filter(|_| !place.is_folder && !is_named);
                let path = folder.unwrap_or(&place.path).to_owned();
                Subject::Path { path, switch: Some(action.switch()) }
            }
            Operation::Command(step) => {
                // Where a rule asks, only this exact line is remembered, so the rule stays in force.
                let narrowest = !matches!(ground, Ground::Switch(_));
                let (subject, is_line) = command::remembered(step, narrowest);
                if is_line {
                    whole_line = Some(subject.clone());
                }
                subject
            }
            Operation::Screen { .. } => Subject::Screen,
            Operation::App { package, .. } => Subject::App { package: package.clone() },
            Operation::Act(act) => Subject::Send { package: act.app.clone() },
            Operation::AppAct(act) => Subject::Send { package: act.package.clone() },
            Operation::Site { host, action } => {
                Subject::Site { host: host.clone(), only: Some(*action) }
            }
            Operation::Resume => continue,
        };
        if !subjects.contains(&subject) {
            subjects.push(subject);
        }
    }
    // A rule for the whole line covers its parts.
    subjects.retain(|subject| match (subject, &whole_line) {
        (Subject::Command { .. }, Some(line)) => subject == line,
        _ => true,
    });
    // The store keeps rules as JSON, which cannot hold a path that is not UTF-8.
    subjects.retain(|subject| serde_json::to_value(subject).is_ok());
    let rule = |subject| Rule { origin: Origin::Answer, ..Rule::new(subject, Action::Allow) };
    let (id, name) = (&evaluator.asker.client_id, &evaluator.asker.client);
    subjects.into_iter().map(|subject| rule(subject).for_client(id, name)).collect()
}
