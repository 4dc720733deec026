//! The owner's commands for tools, packs, profiles and statistics.

use axum::http::Method;
use clap::builder::BoolishValueParser;
use serde_json::json;

use super::output::{Output, local_time};
use super::owner::{Owner, encoded};
use crate::http::owner::packs::{
    PackRequest, PackRow, ProfileRow, SavedPack, SettingsChange, ToolRow,
};
use crate::http::owner::stats::Statistics;
use crate::packs::PackSettings;

const RECONNECT: &str = "Many AI clients see the change only after they reconnect.";
const DAYS_SHOWN: usize = 14;
const BAR_WIDTH: u128 = 40;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List every tool, with its pack and its rough cost in tokens
    Tools,
    /// List and define packs
    Packs {
        #[command(subcommand)]
        change: Option<PacksCommand>,
    },
    /// List and define profiles, which choose the packs that a client lists
    Profiles {
        #[command(subcommand)]
        change: Option<ProfilesCommand>,
    },
    /// Show totals and requests by day
    Stats,
}

#[derive(clap::Subcommand)]
pub(super) enum PacksCommand {
    /// Define a custom pack, or replace its tools
    Set {
        id: String,
        #[arg(long, value_delimiter = ',', value_name = "A,B", required = true)]
        tools: Vec<String>,
        #[arg(long)]
        title: Option<String>,
        #[arg(long)]
        description: Option<String>,
    },
    /// Delete a custom pack, and take it from every client and profile
    Delete { id: String },
    /// Show or change what agents may do with packs
    Settings {
        /// Give agents the tools that show, hide and define packs
        #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new())]
        #[arg(hide_possible_values = true)]
        agent_control: Option<bool>,
        /// Undo what an agent showed or hid after this long without a call; 0 for never
        #[arg(long, value_name = "MINUTES")]
        idle_reset: Option<u32>,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum ProfilesCommand {
    /// Choose the packs that a profile lists
    Set {
        name: String,
        #[arg(long, value_delimiter = ',', value_name = "A,B", required = true)]
        packs: Vec<String>,
    },
    /// Undo what agents showed or hid in a profile
    Reset { name: String },
    /// Delete a profile; `default` lists every granted pack again
    Delete { name: String },
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Tools => out.list(&owner.get::<Vec<ToolRow>>("/tools").await?, "", |tool| {
                vec![format!(
                    "{:24} {:12} {:4}  {}",
                    tool.name, tool.pack, tool.tokens, tool.description
                )]
            }),
            Self::Packs { change: Some(change) } => change.run(owner, out).await,
            Self::Packs { change: None } => {
                out.list(&owner.get::<Vec<PackRow>>("/packs").await?, "", pack_lines)
            }
            Self::Profiles { change: Some(change) } => change.run(owner, out).await,
            Self::Profiles { change: None } => {
                out.list(&owner.get::<Vec<ProfileRow>>("/profiles").await?, "", profile_lines)
            }
            Self::Stats => out.show(&owner.get("/stats").await?, stats_lines),
        }
    }
}

impl PacksCommand {
    async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let path = |id: &str| format!("/packs/{}", encoded(id));
        match self {
            Self::Set { id, tools, title, description } => {
                let request = PackRequest { title, description, tools };
                let saved: SavedPack = owner.send(Method::PUT, &path(&id), &request).await?;
                out.show(&saved, |saved| {
                    let unknown =
                        saved.unknown.iter().map(|name| format!("No tool is named {name}."));
                    unknown.chain([format!("Saved {}. {RECONNECT}", saved.id)]).collect()
                })
            }
            Self::Delete { id } => {
                let () = owner.send(Method::DELETE, &path(&id), &()).await?;
                out.show(&json!({ "deleted": id }), |_| vec![format!("Deleted {id}.")])
            }
            Self::Settings { agent_control, idle_reset } => {
                let change = SettingsChange { agent_control, idle_reset_minutes: idle_reset };
                let settings = match (agent_control, idle_reset) {
                    (None, None) => owner.get("/pack-settings").await?,
                    _ => owner.send(Method::PUT, "/pack-settings", &change).await?,
                };
                out.show(&settings, settings_lines)
            }
        }
    }
}

impl ProfilesCommand {
    async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let (done, name, method, suffix, packs) = match self {
            Self::Set { name, packs } => ("Saved", name, Method::PUT, "", Some(packs)),
            Self::Reset { name } => ("Reset", name, Method::POST, "/reset", None),
            Self::Delete { name } => ("Deleted", name, Method::DELETE, "", None),
        };
        let path = format!("/profiles/{}{suffix}", encoded(&name));
        let () = owner.send(method, &path, &packs).await?;
        out.show(&json!({ done.to_lowercase(): name }), |_| {
            vec![format!("{done} {name}. {RECONNECT}")]
        })
    }
}

fn pack_lines(pack: &PackRow) -> Vec<String> {
    let about = if pack.description.is_empty() { &pack.title } else { &pack.description };
    let note = match &pack.author {
        Some(author) => format!(" (by {author})"),
        None if pack.by_default => " (default)".into(),
        None => String::new(),
    };
    let (id, tools, tokens) = (&pack.id, pack.tools.len(), pack.tokens);
    vec![format!("{id:14} {tools:3} tools {tokens:5} tokens  {about}{note}")]
}

fn settings_lines(settings: &PackSettings) -> Vec<String> {
    vec![
        format!("agent control  {}", if settings.agent_control { "on" } else { "off" }),
        match settings.idle_reset_minutes {
            0 => "idle reset     never".into(),
            minutes => format!("idle reset     {minutes} minutes"),
        },
    ]
}

fn profile_lines(profile: &ProfileRow) -> Vec<String> {
    let packs = profile.packs.as_ref().map_or("every granted pack".into(), |ids| ids.join(","));
    let adjustments = profile.adjustments.iter().map(|adjustment| {
        let shown = adjustment.shown.iter().map(|id| format!(" +{id}"));
        let changes: String =
            shown.chain(adjustment.hidden.iter().map(|id| format!(" -{id}"))).collect();
        format!("    {}:{changes}", adjustment.client)
    });
    let head = format!("{}  {}  [{packs}]", profile.name, profile.path);
    [head].into_iter().chain(adjustments).collect()
}

fn stats_lines(Statistics { totals, .. }: &Statistics) -> Vec<String> {
    let minutes = totals.running_ms / 60_000;
    let mut lines = vec![
        format!("requests  {}", totals.requests),
        format!("starts    {}", totals.starts),
        format!("running   {} h {} min", minutes / 60, minutes % 60),
    ];
    lines.extend(totals.first_at_ms.map(|first| format!("since     {}", local_time(first))));
    let days = || totals.days.iter().skip(totals.days.len().saturating_sub(DAYS_SHOWN));
    let most = days().map(|(_, &count)| count).max().unwrap_or_default().max(1);
    lines.extend(days().map(|(day, &count)| {
        let width = (u128::from(count) * BAR_WIDTH).div_ceil(most.into());
        format!("{day} {count:7} {}", "█".repeat(width as usize))
    }));
    lines
}
