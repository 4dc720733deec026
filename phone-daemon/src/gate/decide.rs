//! The order of decisions. It is pure: the same judge and operation always give the same ruling.
//!
//! 1. Hard limits come first: read-only mode and protected apps deny, and a stopped client asks.
//! 2. The *standing* ruling is what the owner has set on purpose: a rule that denies; else the
//!    tool's own state; else a rule that allows or asks; else the switch. A client's own rule beats
//!    one for all clients if it is stricter, or if it names the subject at least as narrowly.
//! 3. If that ruling asks, a remembered yes can stand in for the prompt: one from an answer of
//!    "always", from the pairing, or for the running task. It can do nothing else. It never turns a
//!    refusal into a yes, never outweighs a rule that names the subject more narrowly, and never
//!    covers what is answered once at a time.
//! 4. A command that a rule allows still asks if it names a denied path or app.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::{Fit, Step};
use super::policy::Action::{self, Allow, Ask, Deny};
use super::rule::{Rule, Subject};
use super::rulebook::{Found, Rulebook};
use super::ruling::{Ground, Ruling};
use super::{Feature, FileAction, Operation, Protected, Switch};

/// Who is calling which tool.
#[derive(Clone, Debug)]
pub(crate) struct Asker {
    pub(crate) client_id: String,
    pub(crate) client: String,
    pub(crate) tool: String,
    pub(crate) task: Option<i64>,
    /// The folder from which paths are written for the owner.
    pub(crate) root: Option<PathBuf>,
}

impl Asker {
    /// Stands for a client when the owner runs a routine. A real client's id is random.
    pub(crate) const OWNER_ID: &str = "owner";
}

/// All that decides one call, as it stood at one moment.
#[derive(Clone)]
pub(super) struct Judge {
    pub(super) book: Rulebook,
    /// What the owner has allowed for the asker's task.
    pub(super) granted: Option<Rulebook>,
    pub(super) protected: Arc<Protected>,
    pub(super) asker: Asker,
    /// The switch of the tool's main work. The tool's own state stands in for this one alone.
    pub(super) tool_switch: Switch,
}

impl Judge {
    pub(super) fn decide(&self, operation: &Operation) -> Ruling {
        match operation {
            _ if self.book.policy.read_only && operation.changes_files() => {
                return Ruling::new(Deny, Ground::ReadOnly);
            }
            Operation::App { package, .. } if self.protected.covers(package) => {
                return Ruling::new(Deny, Ground::ProtectedApp);
            }
            Operation::Resume => return Ruling::new(Ask, Ground::Stopped),
            _ => {}
        }
        let rule = self.standing_rule(operation);
        let mut ruling = self.standing(operation, rule);
        if ruling.action == Ask && ruling.ground != Ground::ToolState {
            ruling = self.remembered_yes(operation, rule).unwrap_or(ruling);
        }
        match (operation, &ruling.ground) {
            (Operation::Command(step), Ground::Rule(allowing) | Ground::Task(allowing))
                if ruling.action == Allow =>
            {
                let is_verbatim =
                    rule.is_some_and(|rule| rule.closeness == Fit::Verbatim.closeness());
                let obstacle = self.denied_in_reach(step, allowing.is_approval());
                let obstacle = obstacle.filter(|_| allowing.is_approval() || !is_verbatim);
                obstacle.map_or(ruling, |ground| Ruling::new(Ask, ground))
            }
            _ => ruling,
        }
    }

    fn standing(&self, operation: &Operation, rule: Option<Found>) -> Ruling {
        let rule = rule.map(|found| (found.rule, found.is_certain));
        let ruling = match (rule, self.tool_state(operation)) {
            (Some((rule, true)), _) if rule.action == Deny => {
                Ruling::new(Deny, Ground::Rule(rule.clone()))
            }
            (Some((rule, false)), Some(Allow)) if rule.action == Deny => {
                Ruling::new(Ask, Ground::Doubt(rule.clone()))
            }
            (_, Some(state)) => return Ruling::new(state, Ground::ToolState),
            (Some((rule, true)), None) => Ruling::new(rule.action, Ground::Rule(rule.clone())),
            // Where the switch denies, a rule that only might apply must not loosen that to asking.
            (Some((rule, false)), None) if self.book.policy.switch(operation.switch()) != Deny => {
                Ruling::new(Ask, Ground::Doubt(rule.clone()))
            }
            (_, None) => self.without_rule(operation),
        };
        match operation {
            // These show nothing of the screen or of a site that is not allowed, so they are not
            // worth a prompt. A denial still holds.
            Operation::Use { feature: Feature::ScreenState | Feature::BrowserPages }
                if ruling.action == Ask =>
            {
                Ruling::new(Allow, Ground::NoRule)
            }
            // The owner has just started this routine themselves.
            Operation::Screen { .. }
                if ruling.action == Ask && self.asker.client_id == Asker::OWNER_ID =>
            {
                Ruling::new(Allow, Ground::NoRule)
            }
            _ => ruling,
        }
    }

    fn without_rule(&self, operation: &Operation) -> Ruling {
        let (policy, switch) = (&self.book.policy, operation.switch());
        match operation {
            Operation::App { sensitive: true, .. } if policy.preset != Some(Allow) => {
                Ruling::new(Ask, Ground::SensitiveApp)
            }
            Operation::Reach { .. } | Operation::App { .. } => Ruling::new(Allow, Ground::NoRule),
            Operation::Act(act) if act.risk.is_none() => Ruling::new(Allow, Ground::NoRule),
            Operation::AppAct(act) if act.risk.is_none() => Ruling::new(Allow, Ground::NoRule),
            _ if operation.is_answered_once()
                && policy.switch(switch) == Allow
                && !policy.has_chosen(switch) =>
            {
                Ruling::new(Ask, Ground::Destructive)
            }
            _ => Ruling::new(policy.switch(switch), Ground::Switch(switch)),
        }
    }

    /// A state given to a download tool says nothing about files, nor one given to a tap about apps.
    fn tool_state(&self, operation: &Operation) -> Option<Action> {
        let (own, switch) = (self.tool_switch, operation.switch());
        let is_own_work =
            !matches!(operation, Operation::App { .. } | Operation::Act(_) | Operation::AppAct(_))
                && (switch == own || (switch.guards_files() && own.guards_files()));
        self.book.policy.tools.get(&self.asker.tool).copied().filter(|_| is_own_work)
    }

    fn standing_rule(&self, operation: &Operation) -> Option<Found<'_>> {
        let general = self.book.find(operation, &|rule| rule.client_id.is_none());
        let own = self.book.find(operation, &|rule| self.is_own(rule) && !rule.is_approval());
        match (general, own) {
            (Some(general), Some(own)) => {
                let is_stricter = own.rule.action > general.rule.action && own.is_certain;
                Some(if is_stricter || own.closeness >= general.closeness { own } else { general })
            }
            (general, own) => general.or(own),
        }
    }

    /// `asking` is the rule that asks, if it is not the switch.
    fn remembered_yes(&self, operation: &Operation, asking: Option<Found>) -> Option<Ruling> {
        if operation.is_answered_once() {
            return None;
        }
        let holds = |found: &Found| asking.is_none_or(|asking| found.closeness >= asking.closeness);
        let is_yes = |rule: &Rule| {
            self.is_own(rule) && rule.is_approval() && !is_trashing_its_folder(operation, rule)
        };
        let always = self.book.find(operation, &is_yes).filter(holds);
        let for_task = || self.granted.as_ref()?.find(operation, &is_yes).filter(holds);
        let ground = match always {
            Some(found) => Ground::Rule(found.rule.clone()),
            None => Ground::Task(for_task()?.rule.clone()),
        };
        Some(Ruling::new(Allow, ground))
    }

    /// Why a step that a rule allows has to ask all the same.
    ///
    /// The owner's own rule gives way only to a word that names an app or a path that may not even
    /// be read. A remembered answer gives way to any denial that the step might reach.
    fn denied_in_reach(&self, step: &Step, is_answer: bool) -> Option<Ground> {
        let denial = |operation: Operation| {
            let found = self.standing_rule(&operation).filter(|found| found.rule.action == Deny)?;
            Some((found.rule, found.closeness))
        };
        for name in step.names() {
            if self.protected.covers(name) {
                return Some(Ground::NamesProtected);
            }
            // A rule for every app would take any file name with a dot for one.
            let app = Operation::App { package: name.into(), sensitive: false };
            if let Some((rule, _)) = denial(app).filter(|(_, closeness)| *closeness > 0) {
                return Some(Ground::NamesDenied(rule.clone()));
            }
        }
        let all_actions = [FileAction::Read, FileAction::Write, FileAction::Trash];
        let actions = if is_answer { &all_actions[..] } else { &all_actions[..1] };
        let folders = if is_answer { &step.reach.folders[..] } else { &[] };
        let named = step.reach.named.iter().chain(folders).find_map(|place| {
            let file = |&action| Operation::File { action, place: place.clone() };
            actions.iter().map(file).find_map(denial).map(|(rule, _)| rule)
        });
        let applies = |rule: &Rule| rule.applies_to(&self.asker.client_id);
        let below = || folders.iter().find_map(|folder| self.book.denial_below(folder, &applies));
        named.or_else(below).cloned().map(Ground::NamesDenied)
    }

    fn is_own(&self, rule: &Rule) -> bool {
        rule.client_id.as_ref() == Some(&self.asker.client_id)
    }
}

/// A yes to trashing what is in a folder is not one to trashing the folder.
fn is_trashing_its_folder(operation: &Operation, answer: &Rule) -> bool {
    // Only rules on the place or on a folder above it are looked at, so equal depths mean one path.
    matches!((operation, &answer.subject),
        (Operation::File { action: FileAction::Trash, place }, Subject::Path { path, .. })
        if place.is_folder && place.path.components().count() == path.components().count())
}
