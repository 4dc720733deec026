//! `config`: the entry for an AI client's configuration. It prints, and edits nobody's files.

use anyhow::Context;
use clap::ValueEnum;
use serde_json::{Value, json};

use super::serve::Options;
use super::targets::Choice;
use crate::state::StateDir;

/// Above the longest `device_wait_ready`, for the clients that can be told.
const TOOL_TIMEOUT_SECONDS: u64 = 330;

#[derive(clap::Args)]
pub(super) struct Config {
    client: Client,
    /// The set-up text of a phone to pair with [default: the phones that are paired]
    #[arg(conflicts_with = "device")]
    card: Option<String>,
    /// One paired phone
    #[arg(long, value_name = "ID")]
    device: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, ValueEnum)]
enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Codex,
    Cline,
    #[value(alias = "vs-code")]
    Vscode,
}

/// How a client is to start the host.
struct Launch {
    /// A full path: a desktop app does not have the shell's PATH.
    command: String,
    arguments: Vec<String>,
    /// Nor does it have the shell's `XDG_CONFIG_HOME`, where the key is.
    config_home: Option<String>,
}

impl Config {
    pub(super) fn print(self) -> anyhow::Result<()> {
        let state = StateDir::open()?;
        let choice = Choice::of(self.card.as_deref(), self.device)?;
        let mut arguments = match (&choice, &choice.targets(&state, &[])?[..]) {
            (Choice::Card(card), _) => vec!["connect".into(), card.uri()],
            (_, [one]) => vec!["serve".into(), format!("--device={}", one.profile.device_id)],
            _ => vec!["serve".into(), "--all".into()],
        };
        arguments.extend(self.options.arguments(&state)?);
        let program = std::env::current_exe().context("cannot tell where this program is")?;
        if program.iter().any(|part| part == "_npx") {
            eprintln!(
                "This copy is in npx's cache, which may be emptied: `npm install --global` it."
            );
        }
        let launch = Launch {
            command: program.display().to_string(),
            arguments,
            config_home: std::env::var("XDG_CONFIG_HOME").ok().filter(|it| !it.is_empty()),
        };
        eprintln!("{}", self.client.instruction());
        super::print(self.client.entry(&launch));
        Ok(())
    }
}

impl Client {
    fn instruction(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => {
                "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), \
                 and restart Claude:"
            }
            Self::ClaudeCode => "Run this:",
            Self::Cursor => "Merge this into ~/.cursor/mcp.json:",
            Self::Codex => "Add this to ~/.codex/config.toml:",
            Self::Cline => "Merge this into cline_mcp_settings.json (MCP Servers > Configure):",
            Self::Vscode => {
                "Merge this into mcp.json (the command \"MCP: Open User Configuration\"):"
            }
        }
    }

    fn entry(self, launch: &Launch) -> String {
        let (section, extra) = match self {
            Self::ClaudeCode => return launch.claude_command(),
            Self::Codex => return launch.toml(),
            Self::ClaudeDesktop | Self::Cursor => ("mcpServers", json!({})),
            Self::Cline => ("mcpServers", json!({ "timeout": TOOL_TIMEOUT_SECONDS })),
            Self::Vscode => ("servers", json!({ "type": "stdio" })),
        };
        format!("{:#}", json!({ section: { "huahua": launch.added_to(extra) } }))
    }
}

impl Launch {
    fn added_to(&self, mut entry: Value) -> Value {
        (entry["command"], entry["args"]) = (json!(self.command), json!(self.arguments));
        if let Some(folder) = &self.config_home {
            entry["env"] = json!({ "XDG_CONFIG_HOME": folder });
        }
        entry
    }

    /// A JSON string or list of strings is TOML too.
    fn toml(&self) -> String {
        let mut lines = vec![
            "[mcp_servers.huahua]".into(),
            format!("command = {}", json!(self.command)),
            format!("args = {}", json!(self.arguments)),
            format!("tool_timeout_sec = {TOOL_TIMEOUT_SECONDS}"),
        ];
        let env = |folder| format!("env = {{ XDG_CONFIG_HOME = {} }}", json!(folder));
        lines.extend(self.config_home.as_ref().map(env));
        lines.join("\n")
    }

    fn claude_command(&self) -> String {
        let env = |folder| format!(" --env {}", quoted(&format!("XDG_CONFIG_HOME={folder}")));
        let env = self.config_home.as_ref().map(env).unwrap_or_default();
        let words = [&self.command].into_iter().chain(&self.arguments).map(|word| quoted(word));
        format!(
            "claude mcp add huahua --scope user{env} -- {}",
            words.collect::<Vec<_>>().join(" ")
        )
    }
}

fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=".contains(c)) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
