//! The order of decisions. Pure: the same rulebook and effect always give the same ruling.

use std::fmt;

use super::command;
use super::policy::{Action, Habit};
use super::rule::{Rule, Subject};
use super::rulebook::Rulebook;
use super::{Consent, Effect, Switch};

/// Who is calling which tool.
#[derive(Clone, Debug)]
pub(crate) struct Asker {
    pub(crate) client_id: String,
    pub(crate) client: String,
    pub(crate) tool: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ruling {
    pub(crate) action: Action,
    pub(crate) ground: Ground,
}

/// What decided.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ground {
    ReadOnly,
    Rule(Rule),
    /// A rule that asks or denies might cover the command, and there is no telling.
    Doubt(Rule),
    ToolState,
    Consent(Consent),
    Switch(Switch),
    /// Nothing speaks against a place that a command names.
    NoRule,
}

pub(super) fn decide(book: &Rulebook, asker: &Asker, effect: &Effect) -> Ruling {
    let (policy, switch) = (&book.policy, effect.switch());
    if policy.read_only && effect.changes_files() {
        return Ruling { action: Action::Deny, ground: Ground::ReadOnly };
    }
    let rule = match effect {
        Effect::Use(_) => None,
        Effect::Path(_, place) | Effect::Reach(_, place) => {
            book.for_path(switch, place).map(|rule| (rule, true))
        }
        Effect::Command(step) => book.for_step(step),
        Effect::Screen { .. } => book.for_screen(&asker.client_id).map(|rule| (rule, true)),
    };
    let state = policy.tools.get(&asker.tool).copied();
    let (action, ground) = match (rule, state) {
        (Some((rule, true)), _) if rule.action == Action::Deny => {
            (Action::Deny, Ground::Rule(rule.clone()))
        }
        (Some((rule, false)), Some(Action::Allow)) if rule.action == Action::Deny => {
            (Action::Ask, Ground::Doubt(rule.clone()))
        }
        (_, Some(state)) => (state, Ground::ToolState),
        (Some((rule, true)), None) => (rule.action, Ground::Rule(rule.clone())),
        // A doubt never turns a refusal into a question.
        (Some((rule, false)), None) if policy.switch(switch) != Action::Deny => {
            (Action::Ask, Ground::Doubt(rule.clone()))
        }
        (None, None) if matches!(effect, Effect::Reach(..)) => (Action::Allow, Ground::NoRule),
        (_, None) => (policy.switch(switch), Ground::Switch(switch)),
    };
    let &Effect::Screen { consent, .. } = effect else { return Ruling { action, ground } };
    match (consent, action) {
        (Consent::Given, Action::Ask) if ground != Ground::ToolState => {
            Ruling { action: Action::Allow, ground: Ground::Consent(consent) }
        }
        (Consent::Withdrawn, Action::Allow | Action::Ask) => {
            Ruling { action: Action::Ask, ground: Ground::Consent(consent) }
        }
        _ => Ruling { action, ground },
    }
}

/// What "always" would store for the effects that ask, each thing once.
pub(super) fn habits(asker: &Asker, asks: &[(&Effect, Ruling)]) -> Vec<Habit> {
    let (mut habits, mut whole_line) = (Vec::new(), None);
    for (effect, Ruling { ground, .. }) in asks {
        let habit = match (effect, ground) {
            (Effect::Use(_), _) | (_, Ground::ToolState) => Habit::Tool(asker.tool.clone()),
            (Effect::Path(switch, place) | Effect::Reach(switch, place), _) => {
                // A rule that asks about this very file would outrank one for its folder.
                let is_named = matches!(ground, Ground::Rule(Rule { subject: Subject::Path { path, .. }, .. })
                    if path.components().count() >= place.path.components().count());
                let folder = place.path.parent().filter(|_| !place.is_folder && !is_named);
                let path = folder.unwrap_or(&place.path).to_owned();
                Habit::Rule(Subject::Path { path, switch: Some(*switch) })
            }
            (Effect::Command(step), _) => {
                // An answer makes an exception to a rule that asks, and does not undo it.
                let (subject, is_line) = command::habit(step, !matches!(ground, Ground::Switch(_)));
                if is_line {
                    whole_line = Some(subject.clone());
                }
                Habit::Rule(subject)
            }
            (Effect::Screen { .. }, _) => Habit::Rule(Subject::Screen {
                client_id: asker.client_id.clone(),
                client: asker.client.clone(),
            }),
        };
        if !habits.contains(&habit) {
            habits.push(habit);
        }
    }
    // A rule for the whole line covers its parts.
    habits.retain(|habit| match (habit, &whole_line) {
        (Habit::Rule(subject @ Subject::Command { .. }), Some(line)) => subject == line,
        _ => true,
    });
    habits
}

impl Ruling {
    /// The first of the strictest.
    pub(crate) fn strictest(rulings: &[Self]) -> Option<&Self> {
        rulings.iter().rev().max_by_key(|ruling| ruling.action)
    }

    pub(crate) fn rule(&self) -> Option<&Rule> {
        match &self.ground {
            Ground::Rule(rule) | Ground::Doubt(rule) => Some(rule),
            _ => None,
        }
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = self.action;
        let says = |Rule { id, action, subject, .. }: &Rule| {
            format!("rule {id} says {action} for {}", subject.briefly())
        };
        match &self.ground {
            Ground::ReadOnly => write!(f, "read-only mode is on"),
            Ground::Rule(rule) => write!(f, "{}", says(rule)),
            Ground::Doubt(rule) => write!(f, "{}, which this might be", says(rule)),
            Ground::ToolState => write!(f, "the tool's own state is {action}"),
            Ground::Consent(Consent::Given) => write!(f, "the owner approved this pairing or task"),
            Ground::Consent(_) => write!(f, "the owner stopped this client's last task"),
            Ground::Switch(switch) => write!(f, "the {switch} switch says {action}"),
            Ground::NoRule => write!(f, "no rule speaks against it"),
        }
    }
}
