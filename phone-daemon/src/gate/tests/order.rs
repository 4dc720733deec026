//! The order of decisions, against the plainest reading of the manual.

use std::path::PathBuf;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::{collection, option};

use super::*;
use crate::gate::{FileAction, Switch};

fn action() -> impl Strategy<Value = Action> {
    select(&[Action::Allow, Action::Ask, Action::Deny][..])
}

fn file_switch() -> impl Strategy<Value = Switch> {
    select(&[Switch::FsRead, Switch::FsWrite, Switch::FsDelete][..])
}

fn path() -> impl Strategy<Value = PathBuf> {
    let names = collection::vec(select(&["a", "A", "ab", "é", "É"][..]), 0..4);
    names.prop_map(|names| ["/"].into_iter().chain(names).collect())
}

prop_compose! {
    fn policy(rule: impl Strategy<Value = Rule>)(
        rules in collection::vec(rule, 0..10),
        preset in option::of(action()),
        switches in collection::btree_map(select(Switch::ALL), action(), 0..9),
        state in option::weighted(0.3, action()),
        read_only in proptest::bool::weighted(0.2),
    ) -> Policy {
        let tools = state.map(|state| (asker().tool, state)).into_iter().collect();
        Policy { rules, preset, switches, tools, read_only, ..Policy::default() }
    }
}

fn path_rule() -> impl Strategy<Value = Rule> {
    (path(), option::of(file_switch()), action())
        .prop_map(|(path, switch, action)| Rule::new(Subject::Path { path, switch }, action))
}

fn simple_command() -> impl Strategy<Value = &'static str> {
    select(&["pm", "pm list", "pm list users", "pm clear", "id", "id -u"][..])
}

fn prefix_rule() -> impl Strategy<Value = Rule> {
    (action(), simple_command())
        .prop_map(|(action, text)| command_rule(action, Match::Prefix, text))
}

/// Steps 2 to 5.
fn in_order(policy: &Policy, switch: Switch, rule: Option<Action>) -> Action {
    let denial = rule.filter(|action| *action == Action::Deny);
    denial.or(policy.tools.get(&asker().tool).copied()).or(rule).unwrap_or(policy.switch(switch))
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn paths_follow_the_order(
        policy in policy(path_rule()), path in path(), switch in file_switch(), ignores_case: bool,
    ) {
        let spelled = |path: &PathBuf| -> PathBuf {
            if ignores_case { path.to_string_lossy().to_lowercase().into() } else { path.clone() }
        };
        let ranks = policy.rules.iter().filter_map(|rule| {
            let Subject::Path { path: folder, switch: only } = &rule.subject else { return None };
            (spelled(&path).starts_with(spelled(folder)) && only.is_none_or(|only| only == switch))
                .then(|| (folder.iter().count(), only.is_some(), rule.action))
        });
        let expected = match in_order(&policy, switch, ranks.max().map(|rank| rank.2)) {
            _ if policy.read_only && switch != Switch::FsRead => Action::Deny,
            action => action,
        };
        let actions = [FileAction::Read, FileAction::Write, FileAction::Trash];
        let action = actions.into_iter().find(|action| action.switch() == switch).unwrap();
        let file = Operation::File { action, place: Place { path, is_folder: false, ignores_case } };
        prop_assert_eq!(decide(&Rulebook::new(policy.into()), &file).action, expected);
    }

    #[test]
    fn a_chain_is_as_strict_as_its_strictest_part(
        policy in policy(prefix_rule()),
        parts in collection::vec(simple_command(), 1..4),
        joint in select(&[";", "&&", "||", "|", "&", "\n"][..]),
    ) {
        let expected = parts.iter().map(|part| {
            let ranks = policy.rules.iter().filter_map(|rule| {
                let Subject::Command { command, .. } = &rule.subject else { return None };
                part.starts_with(command).then(|| (rule.action == Action::Deny, command.len(), rule.action))
            });
            in_order(&policy, Switch::ShellExec, ranks.max().map(|rank| rank.2))
        });
        let expected = expected.max();
        prop_assert_eq!(verdict(&Rulebook::new(policy.into()), &parts.join(joint)), expected);
    }

    #[test]
    fn what_cannot_be_read_is_never_freer_than_what_it_could_be(
        policy in policy(prefix_rule()), command in simple_command(),
    ) {
        let book = Rulebook::new(policy.into());
        if verdict(&book, command) != Some(Action::Allow) {
            prop_assert_ne!(verdict(&book, "$(echo x)"), Some(Action::Allow));
            prop_assert_ne!(verdict(&book, "echo 'open"), Some(Action::Allow));
        }
    }
}
