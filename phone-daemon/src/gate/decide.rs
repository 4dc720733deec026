//! Decides one operation: allow, ask or deny. The same snapshot and operation always give the same
//! ruling, and nothing here does I/O.
//!
//! # What the owner can set
//!
//! - A **switch** for each kind of operation, such as `fs.write`. A preset sets all of them.
//! - A **tool's state**, which replaces the switch for the main work of that one tool.
//! - **Rules** on a path, a command, an app or a site, for one client or for all. Of several that
//!   match, the most *specific* counts: the longest path, the most words, the longest host.
//! - **Remembered answers**, from "always", "for this task" or a pairing. They are rules too, but
//!   a remembered yes takes part only in step 3.
//!
//! # The order
//!
//! 1. **Hard limits.** Read-only mode and protected apps deny, and a client that the owner stopped
//!    asks. Nothing below overrides these.
//! 2. **The configured ruling** is the first of: a rule that denies; the tool's state; a rule that
//!    allows or asks; the switch. A client's own rule beats one for all clients if it is stricter,
//!    or at least as specific. Where a command cannot be fully parsed, or has variables in it, a
//!    rule that asks or denies may or may not match. A rule that only might match asks and never
//!    denies, and a switch that denies still does.
//! 3. **A remembered yes** turns an ask into an allow. It never overrides a denial, a tool's state
//!    of "ask", or a more specific rule that asks. It never covers what has to be answered each
//!    time, such as a payment or a permanent deletion.
//! 4. **A command that a rule or an answer allows** asks after all if its words name a denied path
//!    or app. Otherwise `cat` would get around every rule on paths.
//!
//! # An example
//!
//! `fs.write` asks. One rule denies `Documents/Bank`, and another asks for `Documents/Tax`. The
//! owner has answered "always" to a write in `Documents`.
//!
//! | A write to | Step 2 | Step 3 | Result |
//! |---|---|---|---|
//! | `Documents/a.txt` | The switch asks | The answer covers it | Allow |
//! | `Documents/Tax/a.txt` | The rule asks | The rule is more specific than the answer | Ask |
//! | `Documents/Bank/a.txt` | The rule denies | Skipped | Deny |
//! | `Music/a.txt` | The switch asks | No answer covers it | Ask |

use std::path::PathBuf;
use std::sync::Arc;

use super::command::{CommandStep, Specificity};
use super::policy::Action::{self, Allow, Ask, Deny};
use super::rule::{Rule, Subject};
use super::rulebook::{RuleMatch, Rulebook};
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

/// Decides the operations of one call, from a snapshot of the policy.
#[derive(Clone)]
pub(super) struct Evaluator {
    pub(super) book: Rulebook,
    /// What the owner has allowed for the asker's task.
    pub(super) granted: Option<Rulebook>,
    pub(super) protected: Arc<Protected>,
    pub(super) asker: Asker,
    /// The switch of the tool's main work. The tool's state replaces only this switch.
    pub(super) tool_switch: Switch,
}

impl Evaluator {
    pub(super) fn decide(&self, operation: &Operation) -> Ruling {
        // Step 1.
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
        // Step 2.
        let rule = self.configured_rule(operation);
        let mut ruling = self.configured_ruling(operation, rule);
        // Step 3.
        if ruling.action == Ask && ruling.ground != Ground::ToolState {
            ruling = self.remembered_yes(operation, rule).unwrap_or(ruling);
        }
        // Step 4. It spares a line that the owner's own rule spells out in full.
        match (operation, &ruling.ground) {
            (Operation::Command(step), Ground::Rule(allowing) | Ground::Task(allowing))
                if ruling.action == Allow =>
            {
                let is_verbatim =
                    rule.is_some_and(|rule| rule.specificity == Specificity::Verbatim.rank());
                let obstacle = self.denied_in_reach(step, allowing.is_approval());
                let obstacle = obstacle.filter(|_| allowing.is_approval() || !is_verbatim);
                obstacle.map_or(ruling, |ground| Ruling::new(Ask, ground))
            }
            _ => ruling,
        }
    }

    /// Step 2. `rule` is the one that [`Self::configured_rule`] found.
    fn configured_ruling(&self, operation: &Operation, rule: Option<RuleMatch>) -> Ruling {
        let rule = rule.map(|found| (found.rule, found.is_certain));
        let ruling = match (rule, self.tool_state(operation)) {
            (Some((rule, true)), _) if rule.action == Deny => {
                Ruling::new(Deny, Ground::Rule(rule.clone()))
            }
            (Some((rule, false)), Some(Allow)) if rule.action == Deny => {
                Ruling::new(Ask, Ground::MightMatch(rule.clone()))
            }
            (_, Some(state)) => return Ruling::new(state, Ground::ToolState),
            (Some((rule, true)), None) => Ruling::new(rule.action, Ground::Rule(rule.clone())),
            // Where the switch denies, a rule that only might apply must not loosen that to asking.
            (Some((rule, false)), None) if self.book.policy.switch(operation.switch()) != Deny => {
                Ruling::new(Ask, Ground::MightMatch(rule.clone()))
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

    /// The switch decides, except for what only a rule can restrict and what needs more care.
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

    /// The tool's state, if the operation is the tool's main work. Allowing `browser_download` does
    /// not allow the file that it writes, and allowing `device_tap` does not allow a payment.
    fn tool_state(&self, operation: &Operation) -> Option<Action> {
        let (own, switch) = (self.tool_switch, operation.switch());
        let is_own_work =
            !matches!(operation, Operation::App { .. } | Operation::Act(_) | Operation::AppAct(_))
                && (switch == own || (switch.guards_files() && own.guards_files()));
        self.book.policy.tools.get(&self.asker.tool).copied().filter(|_| is_own_work)
    }

    /// The best match among the rules, leaving out every remembered yes.
    fn configured_rule(&self, operation: &Operation) -> Option<RuleMatch<'_>> {
        let general = self.book.find(operation, &|rule| rule.client_id.is_none());
        let own = self.book.find(operation, &|rule| self.is_own(rule) && !rule.is_approval());
        match (general, own) {
            (Some(general), Some(own)) => {
                let is_stricter = own.rule.action > general.rule.action && own.is_certain;
                Some(if is_stricter || own.specificity >= general.specificity {
                    own
                } else {
                    general
                })
            }
            (general, own) => general.or(own),
        }
    }

    /// Step 3. `asking` is the rule that asks, or `None` if the switch does.
    fn remembered_yes(&self, operation: &Operation, asking: Option<RuleMatch>) -> Option<Ruling> {
        if operation.is_answered_once() {
            return None;
        }
        let holds =
            |found: &RuleMatch| asking.is_none_or(|asking| found.specificity >= asking.specificity);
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

    /// Step 4: why a command that a rule allows has to ask after all.
    ///
    /// A rule that the owner wrote is overridden only if a word names a denied app, or a path that
    /// may not be read. A remembered answer (`is_answer`) is also overridden by a denial of writing
    /// or deleting, and by one anywhere below a folder that the command may go through.
    fn denied_in_reach(&self, step: &CommandStep, is_answer: bool) -> Option<Ground> {
        let denial = |operation: Operation| {
            let found =
                self.configured_rule(&operation).filter(|found| found.rule.action == Deny)?;
            Some((found.rule, found.specificity))
        };
        for name in step.names() {
            if self.protected.covers(name) {
                return Some(Ground::NamesProtected);
            }
            // The rule for every app (`*`) is skipped: it would match any file name with a dot.
            let app = Operation::App { package: name.into(), sensitive: false };
            if let Some((rule, _)) = denial(app).filter(|(_, specificity)| *specificity > 0) {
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
