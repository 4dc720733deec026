mod answers;
mod commands;
mod order;
mod real_shells;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};

use super::command::{self, ShellJob};
use super::decide::{Asker, Evaluator};
use super::policy::{Action, Policy};
use super::rule::{Match, Rule, Subject};
use super::rulebook::Rulebook;
use super::{Operation, Place, Ruling, RunAs};

/// `PROPTEST_CASES` asks for a longer run.
fn seeded(cases: u32) -> Config {
    let asked = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok());
    let cases = asked.unwrap_or(cases);
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

fn asker() -> Asker {
    Asker {
        client_id: "id".into(),
        client: "client".into(),
        tool: "tool".into(),
        task: None,
        root: None,
    }
}

fn command_rule(action: Action, kind: Match, command: &str) -> Rule {
    let identity = Some(RunAs::App);
    Rule::new(Subject::Command { command: command.into(), kind, identity, cwd: None }, action)
}

fn book(preset: Action, rules: impl Into<Vec<Rule>>) -> Rulebook {
    Rulebook::new(Arc::new(Policy {
        preset: Some(preset),
        rules: rules.into(),
        ..Policy::default()
    }))
}

fn evaluator(book: &Rulebook, main: &Operation) -> Evaluator {
    let (book, tool_switch) = (book.clone(), main.switch());
    Evaluator { book, granted: None, protected: Arc::default(), asker: asker(), tool_switch }
}

fn decide(book: &Rulebook, operation: &Operation) -> Ruling {
    evaluator(book, operation).decide(operation)
}

/// A name without a dot is a folder.
fn place(path: impl AsRef<std::path::Path>) -> Place {
    let path: std::path::PathBuf = path.as_ref().components().collect();
    Place { is_folder: path.extension().is_none(), path, ignores_case: false }
}

/// Runs in `/root`, where the only folders are `/root/Bank` and `/root/Docs`.
fn steps(line: &str, identity: RunAs) -> Vec<Operation> {
    let job =
        Arc::new(ShellJob { line: line.into(), cwd: "/root".into(), identity, time_limit: None });
    let exists = |path: &std::path::Path| {
        ["/root", "/root/Bank", "/root/Docs"].iter().any(|known| path == *known)
    };
    let steps = command::steps(&job, |path| Some((place(path), exists(path))));
    steps.into_iter().map(Operation::Command).collect()
}

fn judged(book: &Rulebook, line: &str) -> Vec<(Operation, Ruling)> {
    steps(line, RunAs::App).into_iter().map(|step| (step.clone(), decide(book, &step))).collect()
}

/// `None` for a line without a command.
fn verdict(book: &Rulebook, line: &str) -> Option<Action> {
    judged(book, line).iter().map(|(_, ruling)| ruling.action).max()
}
