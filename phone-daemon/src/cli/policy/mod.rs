//! The owner's commands for what agents may do.

mod arguments;
mod custom_tools;

use std::time::Duration;

use axum::http::Method;
use clap::builder::BoolishValueParser;

use self::arguments::{ExplainArguments, RuleArguments};
use super::output::Output;
use super::owner::{Owner, encoded};
use crate::gate::Switch;
use crate::gate::policy::Action;
use crate::gate::rule::{Origin, Rule};
use crate::http::owner::policy::explain::Explanation;
use crate::http::owner::policy::rules::RuleView;
use crate::http::owner::policy::{PolicyChange, PolicyView, Preset, ToolState};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show or change what agents may do
    Policy {
        #[command(subcommand)]
        command: Option<PolicyCommand>,
    },
    /// List, import or export the tools that are made of commands
    CustomTools {
        #[command(subcommand)]
        command: Option<custom_tools::CustomToolsCommand>,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum PolicyCommand {
    /// Show the switches, the tools' states and the rules
    Show,
    /// Set every switch at once; `custom` brings your own values back
    Preset {
        #[arg(ignore_case = true)]
        name: Preset,
    },
    /// Set one switch. Under a preset it can only be tightened
    Set {
        /// fs.read, fs.write, fs.delete, shell.exec, tools.manage, ui.control, ui.pay, ui.erase,
        /// ui.grant, ui.send, browser.control, system.info, memory, or another that `policy` lists
        switch: Switch,
        #[arg(ignore_case = true)]
        action: Action,
    },
    /// Give one tool a state of its own
    Tool {
        name: String,
        #[arg(ignore_case = true)]
        state: ToolState,
    },
    /// Refuse every write and delete, whatever else allows it
    ReadOnly {
        #[arg(action = clap::ArgAction::Set, value_name = "on|off", hide_possible_values = true, value_parser = BoolishValueParser::new())]
        on: bool,
    },
    /// Set one of the three times
    Timeout {
        which: Time,
        /// 0 for no limit
        #[arg(value_name = "SECONDS", value_parser = milliseconds)]
        ms: u64,
    },
    /// Add, list or remove rules for paths, commands, apps and sites
    #[command(subcommand)]
    Rule(RuleCommand),
    /// Tell what would decide a call, without making it
    Explain(Box<ExplainArguments>),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Time {
    /// How long a prompt stays up
    Approval,
    /// How long a command runs when its call names no time
    Command,
    /// How long a call waits before it returns APPROVAL_PENDING
    Pending,
}

#[derive(clap::Subcommand)]
pub(super) enum RuleCommand {
    /// Add a rule, in place of any for the same client and subject
    Add(Box<RuleArguments>),
    /// List the rules
    List,
    /// Remove a rule
    Remove { id: String },
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Policy { command } => {
                command.unwrap_or(PolicyCommand::Show).run(owner, out).await
            }
            Self::CustomTools { command } => {
                command.unwrap_or(custom_tools::CustomToolsCommand::List).run(owner, out).await
            }
        }
    }
}

impl PolicyCommand {
    async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let mut change = PolicyChange::default();
        match self {
            Self::Show => return out.show(&owner.get("/policy").await?, policy_lines),
            Self::Rule(command) => return command.run(owner, out).await,
            Self::Explain(request) => {
                let explanation = owner.send(Method::POST, "/policy/explain", &request).await?;
                return out.show(&explanation, explanation_lines);
            }
            Self::Preset { name } => change.preset = Some(name),
            Self::Set { switch, action } => change.switches = [(switch, action)].into(),
            Self::Tool { name, state } => change.tools = [(name, state)].into(),
            Self::ReadOnly { on } => change.read_only = Some(on),
            Self::Timeout { which: Time::Approval, ms } => change.approval_timeout_ms = Some(ms),
            Self::Timeout { which: Time::Command, ms } => change.command_timeout_ms = Some(ms),
            Self::Timeout { which: Time::Pending, ms } => change.pending_after_ms = Some(ms),
        }
        out.show(&owner.send(Method::PATCH, "/policy", &change).await?, policy_lines)
    }
}

impl RuleCommand {
    async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let (done, rule): (_, RuleView) = match self {
            Self::List => {
                let PolicyView { rules, .. } = owner.get("/policy").await?;
                return out.list(&rules, "There are no rules.", |rule| vec![rule_line(rule)]);
            }
            Self::Add(request) => {
                ("Added", owner.send(Method::POST, "/policy/rules", &request).await?)
            }
            Self::Remove { id } => {
                let path = format!("/policy/rules/{}", encoded(&id));
                ("Removed", owner.send(Method::DELETE, &path, &()).await?)
            }
        };
        out.show(&rule, |rule| {
            [format!("{done} {}", rule_line(rule))]
                .into_iter()
                .chain(rule.warning.clone())
                .collect()
        })
    }
}

fn milliseconds(seconds: &str) -> Result<u64, &'static str> {
    let time = seconds.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    // Rounded up, since 0 would mean no limit.
    let ms = time.and_then(|time| time.as_nanos().div_ceil(1_000_000).try_into().ok());
    ms.ok_or("write a number of seconds, such as 90 or 0.5")
}

fn policy_lines(view: &PolicyView) -> Vec<String> {
    let time = |ms: u64| if ms == 0 { "none".into() } else { format!("{} s", ms as f64 / 1000.0) };
    let mut lines = vec![
        format!("Preset: {}", format!("{:?}", view.preset).to_lowercase()),
        format!("Read-only mode: {}", if view.read_only { "on" } else { "off" }),
        format!(
            "Timeouts: approval {}, command {}, pending {}",
            time(view.approval_timeout_ms),
            time(view.command_timeout_ms),
            time(view.pending_after_ms)
        ),
    ];
    let row = |name: &str, action: &Action| format!("{name:<18} {action}");
    let sections: [(_, Vec<_>); 3] = [
        (
            "Switches:",
            view.switches.iter().map(|(switch, to)| row(&switch.to_string(), to)).collect(),
        ),
        ("Tools:", view.tools.iter().map(|(name, action)| row(name, action)).collect()),
        ("Rules:", view.rules.iter().map(rule_line).collect()),
    ];
    for (heading, rows) in sections.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        lines.push(heading.into());
        lines.extend(rows.iter().map(|row| format!("  {row}")));
    }
    lines
}

fn explanation_lines(explanation: &Explanation) -> Vec<String> {
    let rows = explanation.effects.iter().map(|judged| {
        let switch = judged.switch.map(|id| format!(" [{id}]")).unwrap_or_default();
        format!("  {:<5}  {}: {}{switch}", judged.action.to_string(), judged.effect, judged.reason)
    });
    [format!("{}: {}", explanation.action, explanation.reason)].into_iter().chain(rows).collect()
}

fn rule_line(RuleView { rule, text, .. }: &RuleView) -> String {
    let Rule { id, action, origin, note, .. } = rule;
    let origin = match origin {
        Origin::Owner => "",
        Origin::Answer => "  (from an answer)",
        Origin::Pairing => "  (from the pairing)",
    };
    let note = if note.is_empty() { String::new() } else { format!("  ({note})") };
    format!("{id}  {:<5}  {text}{origin}{note}", action.to_string())
}
