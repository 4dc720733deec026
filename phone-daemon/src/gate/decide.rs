//! The order of decisions. Pure: the same policy and effect always give the same ruling.

use std::fmt;
use std::path::{Component, Path};

use super::policy::{Action, Habit, Policy};
use super::rule::{Rule, Subject};
use super::{Consent, Effect, Place, Switch};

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
    ToolState,
    Consent(Consent),
    Switch(Switch),
}

pub(super) fn decide(policy: &Policy, asker: &Asker, effect: &Effect) -> Ruling {
    let switch = effect.switch();
    if policy.read_only && matches!(switch, Switch::FsWrite | Switch::FsDelete) {
        return Ruling { action: Action::Deny, ground: Ground::ReadOnly };
    }
    let (action, ground) = match (rule_for(policy, asker, effect), policy.tools.get(&asker.tool)) {
        (Some(rule), _) if rule.action == Action::Deny => (rule.action, Ground::Rule(rule.clone())),
        (_, Some(&state)) => (state, Ground::ToolState),
        (Some(rule), None) => (rule.action, Ground::Rule(rule.clone())),
        (None, None) => (policy.switch(switch), Ground::Switch(switch)),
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

/// What "always" would store for an effect that this ruling asks about.
pub(super) fn habit(asker: &Asker, effect: &Effect, ruling: &Ruling) -> Habit {
    match effect {
        _ if ruling.ground == Ground::ToolState => Habit::Tool(asker.tool.clone()),
        Effect::Use(_) => Habit::Tool(asker.tool.clone()),
        Effect::Path(switch, place) => {
            let folder = place.path.parent().filter(|_| !place.is_folder).unwrap_or(&place.path);
            Habit::Rule(Subject::Path { path: folder.to_owned(), switch: Some(*switch) })
        }
        Effect::Screen { .. } => Habit::Rule(Subject::Screen {
            client_id: asker.client_id.clone(),
            client: asker.client.clone(),
        }),
    }
}

/// The most specific rule: the longest path, then a named switch, then the stricter action.
fn rule_for<'a>(policy: &'a Policy, asker: &Asker, effect: &Effect) -> Option<&'a Rule> {
    let rank = |rule: &Rule| match (&rule.subject, effect) {
        (Subject::Path { path, switch }, Effect::Path(wanted, place))
            if switch.is_none_or(|switch| switch == *wanted) && holds(path, place) =>
        {
            Some((path.components().count(), switch.is_some(), rule.action))
        }
        (Subject::Screen { client_id, .. }, Effect::Screen { .. })
            if *client_id == asker.client_id =>
        {
            Some((0, false, rule.action))
        }
        _ => None,
    };
    let ranked = policy.rules.iter().filter_map(|rule| Some((rank(rule)?, rule)));
    ranked.max_by_key(|&(rank, _)| rank).map(|(_, rule)| rule)
}

/// Whether the place is the folder or lies below it, by whole components.
fn holds(folder: &Path, place: &Place) -> bool {
    if !place.ignores_case {
        return place.path.starts_with(folder);
    }
    // Through upper case first, so that letters with two lower-case forms compare as equal.
    let fold = |part: Component| part.as_os_str().to_string_lossy().to_uppercase().to_lowercase();
    let mut parts = place.path.components();
    (folder.components())
        .all(|wanted| parts.next().is_some_and(|part| part == wanted || fold(part) == fold(wanted)))
}

impl fmt::Display for Ruling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let action = self.action;
        match &self.ground {
            Ground::ReadOnly => write!(f, "read-only mode is on"),
            Ground::Rule(rule) => write!(f, "rule {} says {action} for {}", rule.id, rule.subject),
            Ground::ToolState => write!(f, "the tool's own state is {action}"),
            Ground::Consent(Consent::Given) => write!(f, "the owner approved this pairing or task"),
            Ground::Consent(_) => write!(f, "the owner stopped this client's last task"),
            Ground::Switch(switch) => write!(f, "the {switch} switch says {action}"),
        }
    }
}
