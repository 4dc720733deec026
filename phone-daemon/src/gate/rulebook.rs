//! The policy, with its rules arranged for look-up: recursive work judges every entry.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::command::{CommandStep, Pattern, Specificity};
use super::policy::{Action, Policy};
use super::rule::{ANY, Rule, Subject};
use super::{Feature, Operation, Place, SiteAction, Switch};

/// With this many paths to follow or fewer, every call that names a path follows them anew.
const FOLLOWED_EVERY_TIME: usize = 32;
/// With more, the resolved paths are cached for this long times their number.
const KEPT_PER_PATH: Duration = Duration::from_millis(1);

#[derive(Clone)]
pub(super) struct Rulebook {
    pub(super) policy: Arc<Policy>,
    /// Each with the index of its rule.
    commands: Arc<[(Pattern, usize)]>,
    paths: Arc<Paths>,
    /// The indexes of the rules on any other subject.
    others: Arc<[usize]>,
    /// The paths of rules that ask or deny, as stored and as written.
    strict_paths: Arc<[(PathBuf, usize)]>,
    /// Where symlinks take those paths now, and when that was looked up.
    followed: Option<(Arc<Paths>, Instant)>,
}

/// The rule that fits an operation best.
#[derive(Clone, Copy)]
pub(super) struct RuleMatch<'a> {
    pub(super) rule: &'a Rule,
    /// False where a command only might be the rule's.
    pub(super) is_certain: bool,
    /// Greater for a rule that names the operation's subject more narrowly.
    pub(super) specificity: usize,
}

/// Picks the rules that take part in a look-up.
pub(super) type RuleFilter<'a> = &'a dyn Fn(&Rule) -> bool;

#[derive(Default)]
struct Paths {
    /// Rules' paths and indexes, by the path in one letter case.
    by_folded: HashMap<String, Vec<(PathBuf, usize)>>,
    /// The lengths of the keys. A prefix of any other length need not be looked up.
    lengths: BTreeSet<usize>,
}

impl Rulebook {
    pub(super) fn new(policy: Arc<Policy>) -> Self {
        let (mut commands, mut paths, mut strict) = (Vec::new(), Paths::default(), Vec::new());
        let mut others = Vec::new();
        for (index, rule) in policy.rules.iter().enumerate() {
            match &rule.subject {
                Subject::Path { path, .. } => {
                    paths.insert(path.clone(), index);
                    if rule.action != Action::Allow {
                        let spellings = [path].into_iter().chain(&rule.written_as);
                        strict.extend(spellings.map(|path| (path.clone(), index)));
                    }
                }
                Subject::Command { command, kind, identity, .. } => {
                    match Pattern::new(command, *kind, *identity) {
                        Ok(pattern) => commands.push((pattern, index)),
                        Err(problem) => tracing::error!("rule {} is ignored: {problem}", rule.id),
                    }
                }
                _ => others.push(index),
            }
        }
        let (commands, paths, strict_paths) = (commands.into(), paths.into(), strict.into());
        Self { policy, commands, paths, others: others.into(), strict_paths, followed: None }
    }

    pub(super) fn should_follow_links(&self) -> bool {
        let count = self.strict_paths.len();
        let is_recent = |(_, at): &(_, Instant)| at.elapsed() < KEPT_PER_PATH * count as u32;
        count > 0
            && (count <= FOLLOWED_EVERY_TIME || !self.followed.as_ref().is_some_and(is_recent))
    }

    /// Keeps a rule that asks or denies in force when its folder has become a symlink. Blocking.
    pub(super) fn follow_links(mut self) -> Self {
        let mut followed = Paths::default();
        for (path, index) in self.strict_paths.iter() {
            let resolved = path.ancestors().find_map(|known| {
                let rest = path.strip_prefix(known).ok()?;
                Some(known.canonicalize().ok()?.components().chain(rest.components()).collect())
            });
            if let Some(resolved) = resolved.filter(|resolved: &PathBuf| resolved != path) {
                followed.insert(resolved, *index);
            }
        }
        self.followed = Some((followed.into(), Instant::now()));
        self
    }

    pub(super) fn find(&self, operation: &Operation, filter: RuleFilter) -> Option<RuleMatch<'_>> {
        match operation {
            Operation::File { action, place } | Operation::Reach { action, place } => {
                self.for_path(action.switch(), place, filter)
            }
            Operation::Command(step) => self.for_step(step, filter),
            _ => {
                let rules = self.others.iter().map(|&index| &self.policy.rules[index]);
                let found = rules.filter(|rule| filter(rule)).filter_map(|rule| {
                    Some(RuleMatch {
                        rule,
                        is_certain: true,
                        specificity: specificity(rule, operation)?,
                    })
                });
                found.max_by_key(|found| (found.specificity, found.rule.action))
            }
        }
    }

    /// A rule that denies a path below the folder.
    pub(super) fn denial_below(&self, folder: &Place, filter: RuleFilter) -> Option<&Rule> {
        let folder = folded(&folder.path);
        let all = [Some(&self.paths), self.followed.as_ref().map(|(paths, _)| paths)];
        let below = all.into_iter().flatten().flat_map(|paths| &paths.by_folded);
        let below =
            below.filter(|(path, _)| path.starts_with(&folder)).flat_map(|(_, rules)| rules);
        below
            .map(|(_, index)| &self.policy.rules[*index])
            .find(|rule| rule.action == Action::Deny && filter(rule))
    }

    /// The rule with the longest path; then one that names the switch; then the stricter.
    fn for_path(&self, wanted: Switch, place: &Place, filter: RuleFilter) -> Option<RuleMatch<'_>> {
        if self.paths.by_folded.is_empty() {
            return None;
        }
        let folded = folded(&place.path);
        let closest = |paths: &Paths| {
            let ranked = paths.holding(place, &folded).filter_map(|(path, index)| {
                let rule = &self.policy.rules[*index];
                let Subject::Path { switch, .. } = rule.subject else { return None };
                let rank = (path.components().count(), switch.is_some(), rule.action);
                (switch.is_none_or(|switch| switch == wanted) && filter(rule))
                    .then_some((rank, rule))
            });
            ranked.max_by_key(|&(rank, _)| rank)
        };
        let stored = closest(&self.paths);
        // An agent may be able to make a symlink, so following one never loosens anything.
        let followed = self.followed.as_ref().and_then(|(paths, _)| closest(paths));
        let tighter = followed.filter(|(rank, rule)| {
            stored.is_none_or(|(stored_rank, stored)| {
                rule.action > stored.action && rank.0 >= stored_rank.0
            })
        });
        tighter.or(stored).map(|(rank, rule)| RuleMatch {
            rule,
            is_certain: true,
            specificity: rank.0,
        })
    }

    /// Any rule that denies the step for certain, else the one that fits it most closely.
    fn for_step(&self, step: &CommandStep, filter: RuleFilter) -> Option<RuleMatch<'_>> {
        let found = self.commands.iter().filter_map(|(pattern, index)| {
            let rule = Some(&self.policy.rules[*index]).filter(|rule| filter(rule))?;
            let (fit, is_certain) = match rule.action {
                Action::Allow => {
                    (pattern.allows(step).filter(|_| step.meets_conditions_of(rule))?, true)
                }
                Action::Ask | Action::Deny => pattern.restricts(step)?,
            };
            // A denial that only might match loses to nothing but a rule for this exact line.
            let fit = match rule.action {
                Action::Allow => fit,
                Action::Ask => fit.min(Specificity::RestrictedText),
                Action::Deny if is_certain => Specificity::Denied,
                Action::Deny => Specificity::RestrictedText,
            };
            Some(RuleMatch { rule, is_certain, specificity: fit.rank() })
        });
        found.max_by_key(|found| (found.specificity, found.rule.action))
    }
}

/// `None` unless the rule covers the operation. For subjects other than paths and commands.
fn specificity(rule: &Rule, operation: &Operation) -> Option<usize> {
    match (&rule.subject, operation) {
        (Subject::Screen, Operation::Screen { .. })
        | (Subject::Screen, Operation::Use { feature: Feature::ScreenState }) => Some(0),
        (Subject::Feature { feature }, Operation::Use { feature: used }) => {
            (feature == used).then_some(0)
        }
        (Subject::App { package }, Operation::App { .. }) if package == ANY => Some(0),
        (Subject::App { package }, Operation::App { package: used, .. }) => {
            package.eq_ignore_ascii_case(used).then_some(1)
        }
        (Subject::Send { package }, Operation::Act(act)) => {
            (operation.switch() == Switch::UiSend && *package == act.app).then_some(1)
        }
        (Subject::Send { package }, Operation::AppAct(act)) => {
            (operation.switch() == Switch::UiSend && *package == act.package).then_some(1)
        }
        (Subject::Site { host, only }, Operation::Site { host: visited, action }) => {
            let covers = match only {
                Some(only) => only == action && host == visited,
                None if rule.action == Action::Allow && *action != SiteAction::Visit => false,
                None if host == ANY => return Some(0),
                None => visited
                    .strip_suffix(host.as_str())
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('.')),
            };
            covers.then(|| host.split('.').count())
        }
        _ => None,
    }
}

impl Paths {
    fn insert(&mut self, path: PathBuf, index: usize) {
        let key = folded(&path);
        self.lengths.insert(key.len());
        self.by_folded.entry(key).or_default().push((path, index));
    }

    /// The entries for the place and for each folder above it.
    fn holding(&self, place: &Place, folded: &str) -> impl Iterator<Item = &(PathBuf, usize)> {
        let prefixes = self.lengths.range(..=folded.len()).filter_map(|&end| folded.get(..end));
        let folders = prefixes.filter(|prefix| prefix.ends_with('/'));
        let entries = folders.filter_map(|folder| self.by_folded.get(folder)).flatten();
        entries.filter(|(path, _)| place.ignores_case || place.path.starts_with(path))
    }
}

/// The path in one letter case, with a slash after every name.
fn folded(path: &Path) -> String {
    let path = path.to_string_lossy();
    let mut folded = String::with_capacity(path.len() + 2);
    folded.push('/');
    // `Path::iter` gives the same names, but is slow, and this runs for every entry of a walk.
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name.is_ascii() {
            folded.push_str(name);
        } else {
            // Through upper case first, so that letters with two lower-case forms compare as equal.
            folded.extend(name.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase));
        }
        folded.push('/');
    }
    folded.make_ascii_lowercase();
    folded
}
