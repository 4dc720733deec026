mod commands;
mod order;
mod real_shells;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};

use super::command;
use super::decide::{Asker, Ruling, decide};
use super::policy::{Action, Policy};
use super::rule::{Match, Rule, Subject};
use super::rulebook::Rulebook;
use super::{Effect, RunAs};

/// `PROPTEST_CASES` asks for a longer run.
fn seeded(cases: u32) -> Config {
    let asked = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok());
    let cases = asked.unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

fn asker() -> Asker {
    Asker { client_id: "id".into(), client: "client".into(), tool: "tool".into() }
}

fn command_rule(action: Action, kind: Match, command: &str) -> Rule {
    let identity = Some(RunAs::App);
    Rule::new(Subject::Command { command: command.into(), kind, identity }, action)
}

fn book(preset: Action, rules: impl Into<Vec<Rule>>) -> Rulebook {
    Rulebook::new(Arc::new(Policy {
        preset: Some(preset),
        rules: rules.into(),
        ..Policy::default()
    }))
}

fn judged(book: &Rulebook, line: &str) -> Vec<(Effect, Ruling)> {
    let effects = command::steps(line, RunAs::App).into_iter().map(Effect::Command);
    effects.map(|effect| (effect.clone(), decide(book, &asker(), &effect))).collect()
}

/// `None` for a line without a command.
fn verdict(book: &Rulebook, line: &str) -> Option<Action> {
    judged(book, line).iter().map(|(_, ruling)| ruling.action).max()
}
