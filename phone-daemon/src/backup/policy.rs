//! Restoring the policy. It comes last, because its rules name clients and its states name tools.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, Text, say};

use super::report::{Items, RestoreReport};
use super::secrets::ClientChanges;
use super::{Restore, cannot_restore};
use crate::gate::Switch;
use crate::gate::command::Pattern;
use crate::gate::policy::{Action, Policy, time_text};
use crate::gate::rule::{ANY, Origin, Rule, Subject};
use crate::shell::custom::CustomTools;
use crate::text::on_or_off;

impl Restore<'_> {
    pub(super) fn stage_policy(&mut self, clients: &ClientChanges) -> Result<(), Failure> {
        let now = self.daemon.store.setting::<Policy>()?;
        let root = self.daemon.files.first_root();
        let states_are_replaced = self.mode == Mode::Replace && self.policy.is_some();
        let mut policy =
            match self.policy.take().map(|backup| usable(backup, clients)).transpose()? {
                None => Policy::clone(&now),
                Some(backup) if self.mode == Mode::Replace => backup,
                Some(backup) => {
                    let mut merge =
                        Merge { now: &now, policy: Policy::clone(&now), report: &mut self.report };
                    merge.values(&backup);
                    merge.switches(&backup)?;
                    merge.tool_states(&backup);
                    merge.rules(backup.rules, root.as_deref());
                    merge.policy
                }
            };
        settle_pairings(&mut policy, &now, clients);

        // A tool's `allow` must not carry over to a different tool of the same name.
        let here = self.daemon.store.setting::<CustomTools>()?;
        let stale: HashSet<&str> = match (&self.tools, states_are_replaced) {
            (Some(_), true) | (None, false) => HashSet::new(),
            (Some(restored), false) => {
                restored.changed_since(&here).chain(here.changed_since(restored)).collect()
            }
            (None, true) => (here.tools.iter().map(|tool| tool.name.as_str()))
                .filter(|name| policy.tools.get(*name) != now.tools.get(*name))
                .collect(),
        };
        policy.tools.retain(|name, state| {
            // Without its `ask`, a tool could follow a switch that allows.
            *state != Action::Allow || !stale.contains(name.as_str())
        });

        self.report.compare(items(&now, root.as_deref()), items(&policy, root.as_deref()));
        self.staged.put(&policy)
    }
}

/// The backup's policy without what cannot apply here. Fails on a rule that could never match.
fn usable(mut backup: Policy, clients: &ClientChanges) -> Result<Policy, Failure> {
    backup.rules.retain(|rule| {
        rule.origin != Origin::Pairing || rule.client_id.as_ref().is_some_and(|id| clients.adds(id))
    });
    // A rule that restricts is kept for a client that a later restore of the secrets may bring.
    backup.rules.retain(|rule| {
        rule.action != Action::Allow || rule.client_id.as_ref().is_none_or(|id| clients.has(id))
    });
    for rule in &backup.rules {
        let is_valid = match &rule.subject {
            Subject::Command { command, kind, identity, .. } => {
                Pattern::new(command, *kind, *identity).is_ok()
            }
            Subject::Path { path, .. } => path.is_absolute(),
            _ => true,
        };
        if !is_valid {
            let rule = rule.brief_text(None);
            return Err(cannot_restore(say!(
                "the rule on {rule} is not valid",
                "规则“{rule}”无效",
                rule = rule
            )));
        }
    }
    Ok(backup)
}

/// A computer that is paired here keeps its pairing's rule, or its lack of one. A restored computer
/// gets the rule if it had the screen when the backup was made.
fn settle_pairings(policy: &mut Policy, now: &Policy, clients: &ClientChanges) {
    policy.rules.retain(|rule| rule.client_id.as_ref().is_none_or(|id| !clients.removes(id)));
    let kept = now.rules.iter().filter(|rule| {
        rule.origin == Origin::Pairing && rule.client_id.as_ref().is_some_and(|id| clients.has(id))
    });
    for rule in kept.cloned().chain(clients.pairing_rules()) {
        let has_one = policy
            .rules
            .iter()
            .any(|other| other.client_id == rule.client_id && other.subject == Subject::Screen);
        if !has_one {
            policy.rules.push(rule);
        }
    }
}

/// Takes from a backup only what cannot make any decision more lenient than it is `now`.
struct Merge<'a> {
    now: &'a Policy,
    policy: Policy,
    report: &'a mut RestoreReport<Text>,
}

impl Merge<'_> {
    fn values(&mut self, backup: &Policy) {
        let policy = &mut self.policy;
        policy.read_only |= backup.read_only;
        policy.approval_timeout_ms = backup.approval_timeout_ms;
        policy.pending_after_ms = backup.pending_after_ms;
        // 0 stands for no limit.
        let limits = [policy.command_timeout_ms, backup.command_timeout_ms];
        policy.command_timeout_ms = limits.into_iter().filter(|ms| *ms > 0).min().unwrap_or(0);
    }

    fn switches(&mut self, backup: &Policy) -> Result<(), Failure> {
        // The Allow preset also removes prompts that no switch controls, so it is never taken.
        if backup.preset > self.now.preset.max(Some(Action::Allow)) {
            self.policy.set_preset(backup.preset);
        }
        for &switch in Switch::ALL {
            let ours = self.now.switch(switch);
            let theirs = if backup.has_chosen(switch) { backup.switch(switch) } else { ours };
            if theirs < ours {
                self.report.note_looser(switch.title(), theirs.title());
            }
            let stricter = ours.max(theirs);
            if stricter > self.policy.switch(switch) {
                // A store from an earlier version may hold a switch that is below its preset.
                self.policy
                    .set_switch(switch, stricter.max(self.policy.preset.unwrap_or(stricter)))?;
            }
        }
        Ok(())
    }

    /// A tool's `ask` overrides a switch that denies, so even that can loosen the policy.
    fn tool_states(&mut self, backup: &Policy) {
        let a_switch_denies = Switch::ALL.iter().any(|&switch| self.denies(switch));
        for (name, &theirs) in &backup.tools {
            let is_as_strict = match self.now.tools.get(name) {
                Some(&ours) => theirs >= ours,
                None => theirs == Action::Deny || (theirs == Action::Ask && !a_switch_denies),
            };
            if is_as_strict {
                self.policy.tools.insert(name.clone(), theirs);
            } else {
                self.report.note_looser(tool_title(name), theirs.title());
            }
        }
    }

    fn rules(&mut self, backup: Vec<Rule>, root: Option<&Path>) {
        let mut positions: HashMap<_, _> =
            self.policy.rules.iter().enumerate().map(|(at, rule)| (key(rule), at)).collect();
        let mut ids: HashSet<_> = self.policy.rules.iter().map(|rule| rule.id.clone()).collect();
        let denials: Vec<_> =
            self.now.rules.iter().filter(|rule| rule.action == Action::Deny).collect();
        for mut rule in backup.into_iter().filter(|rule| rule.origin != Origin::Pairing) {
            let position = positions.get(&key(&rule)).copied();
            let is_as_strict = match (position, rule.action) {
                (Some(at), theirs) => theirs >= self.policy.rules[at].action,
                (None, Action::Deny) => true,
                (None, Action::Ask) => {
                    !switches_of(&rule.subject).into_iter().any(|switch| self.denies(switch))
                        && !denials
                            .iter()
                            .any(|denial| may_override(&rule.subject, &denial.subject))
                }
                (None, Action::Allow) => false,
            };
            match position {
                _ if !is_as_strict => {
                    self.report.note_looser(rule_title(&rule, root), rule.action.title());
                }
                Some(at) => self.policy.rules[at].action = rule.action,
                None => {
                    if !ids.insert(rule.id.clone()) {
                        rule.id = huahua_protocol::secret::id();
                    }
                    positions.insert(key(&rule), self.policy.rules.len());
                    self.policy.rules.push(rule);
                }
            }
        }
    }

    fn denies(&self, switch: Switch) -> bool {
        self.now.switch(switch) == Action::Deny
    }
}

/// The switches that a rule on this subject overrides.
fn switches_of(subject: &Subject) -> Vec<Switch> {
    match subject {
        Subject::Path { switch: Some(switch), .. } => vec![*switch],
        Subject::Path { .. } => vec![Switch::FsRead, Switch::FsWrite, Switch::FsDelete],
        Subject::Command { .. } => vec![Switch::ShellExec],
        Subject::Screen | Subject::App { .. } => vec![Switch::UiControl],
        Subject::Site { .. } => vec![Switch::BrowserControl],
        _ => Switch::ALL.to_vec(),
    }
}

/// Whether a rule on `subject` could win over one on `denied`, by naming a part of it.
fn may_override(subject: &Subject, denied: &Subject) -> bool {
    let folded = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    match (subject, denied) {
        (Subject::Path { path, .. }, Subject::Path { path: outer, .. }) => {
            folded(path).starts_with(folded(outer))
        }
        (Subject::App { package }, Subject::App { package: outer }) => {
            outer == ANY || package.eq_ignore_ascii_case(outer)
        }
        (Subject::Site { host, .. }, Subject::Site { host: outer, .. }) => {
            outer == ANY || host.ends_with(outer.as_str())
        }
        // A rule that denies a command wins over every other.
        _ => subject == denied,
    }
}

fn items(policy: &Policy, root: Option<&Path>) -> Items {
    let mut items = Items::default();
    let preset = policy.preset.map_or_else(|| say!("custom", "自定义"), Action::title);
    items.add(say!("Preset", "预设"), preset);
    items.add(say!("Read-only mode", "只读模式"), on_or_off(policy.read_only));
    for &switch in Switch::ALL {
        items.add(switch.title(), policy.switch(switch).title());
    }
    for (name, ms) in policy.times() {
        items.add(name, time_text(ms));
    }
    for (name, state) in &policy.tools {
        items.add(tool_title(name), state.title());
    }
    for rule in &policy.rules {
        items.add_as(key(rule), rule_title(rule, root), rule.action.title());
    }
    items
}

/// Equal for two rules of which one would replace the other.
fn key(rule: &Rule) -> String {
    format!("rule {:?}", (&rule.client_id, &rule.subject, rule.origin == Origin::Owner))
}

fn rule_title(rule: &Rule, root: Option<&Path>) -> Text {
    say!("The rule on {rule}", "规则“{rule}”", rule = rule.brief_text(root))
}

fn tool_title(name: &str) -> Text {
    say!("The state of the tool {name}", "工具 {name} 的状态")
}
