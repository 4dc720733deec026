//! The owner's commands for the browser.

use std::path::{self, PathBuf};

use axum::http::Method;
use serde::Serialize;
use serde_json::{Value, json};

use super::output::Output;
use super::owner::{Owner, encoded};
use crate::http::owner::browser::BrowserOverview;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show the agent's browser, pause it, or change what it may reach
    Browser {
        #[command(subcommand)]
        change: Option<BrowserCommand>,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum BrowserCommand {
    /// Refuse every agent's browser call, and cut short those under way
    Pause,
    /// Hand the browser back to the agents
    Resume,
    /// Close a page
    Close { page: String },
    /// Let pages reach a private host
    Allow {
        #[arg(value_name = "HOST[:PORT]")]
        host: String,
    },
    /// Take back what `allow` gave
    Block {
        #[arg(value_name = "HOST[:PORT]")]
        host: String,
    },
    /// Change settings
    #[command(arg_required_else_help = true)]
    Set(BrowserSettingsArguments),
}

#[derive(clap::Args, Serialize)]
pub(super) struct BrowserSettingsArguments {
    /// Let pages reach every private address
    #[arg(long, value_name = "true|false")]
    allow_lan: Option<bool>,
    /// How many pages may be open, from 1 to 12
    #[arg(long, value_name = "N")]
    max_pages: Option<u64>,
    /// How long a load or a script may take
    #[arg(long, value_name = "N")]
    timeout_seconds: Option<u64>,
    /// mobile, desktop, default or a literal
    #[arg(long)]
    user_agent: Option<String>,
    /// The engine of a search that names none
    #[arg(long, value_name = "ID")]
    default_engine: Option<String>,
    /// The program to start on a desktop; "" looks on the PATH
    #[arg(long, value_name = "PATH", value_parser = program)]
    chromium: Option<PathBuf>,
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let Self::Browser { change } = self;
        if let Some((method, path, body)) = change.map(BrowserCommand::request) {
            let () = owner.send(method, &format!("/browser/{path}"), &body).await?;
        }
        out.show(&owner.get::<BrowserOverview>("/browser").await?, lines)
    }
}

impl BrowserCommand {
    fn request(self) -> (Method, String, Value) {
        match self {
            Self::Pause => (Method::PUT, "paused".into(), true.into()),
            Self::Resume => (Method::PUT, "paused".into(), false.into()),
            Self::Close { page } => {
                (Method::DELETE, format!("pages/{}", encoded(&page)), json!(()))
            }
            Self::Allow { host } => (Method::PUT, format!("allowed/{}", encoded(&host)), json!(())),
            Self::Block { host } => {
                (Method::DELETE, format!("allowed/{}", encoded(&host)), json!(()))
            }
            Self::Set(fields) => {
                let mut body = json!(fields);
                body.as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|_, value| !value.is_null()));
                (Method::PATCH, "settings".into(), body)
            }
        }
    }
}

/// The daemon has another working folder.
fn program(text: &str) -> std::io::Result<PathBuf> {
    if text.contains('/') { path::absolute(text) } else { Ok(text.into()) }
}

fn lines(BrowserOverview { paused, pages, settings, .. }: &BrowserOverview) -> Vec<String> {
    let allowed: Vec<_> = settings.allowed.iter().map(ToString::to_string).collect();
    let private = match &allowed[..] {
        _ if settings.allow_lan => "allowed".into(),
        [] => "blocked".into(),
        _ => format!("blocked, except {}", allowed.join(", ")),
    };
    let chromium = settings.chromium.as_ref().map(|path| path.display().to_string());
    let facts = [
        format!("agents         {}", if *paused { "paused" } else { "not paused" }),
        format!("private hosts  {private}"),
        format!("time limit     {} s", settings.timeout_seconds),
        format!("user agent     {}", settings.user_agent),
        format!("search engine  {}", settings.default_engine),
        format!("chromium       {}", chromium.as_deref().unwrap_or("from the PATH")),
        format!("pages          {} of {}", pages.len(), settings.max_pages),
    ];
    let pages = pages.iter().map(|row| {
        format!("{} {}  {}  {}", if row.current { '*' } else { ' ' }, row.page, row.url, row.title)
    });
    facts.into_iter().chain(pages).collect()
}
