//! What we know of each AI client: its configuration entry, and how much of a result it keeps.
//!
//! `huahua-host config`, `huahua-host install` and the console all take their entries from here.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::card::Card;
use crate::reply::{MAX_TEXT_BYTES, MIN_TEXT_BYTES};

/// The name of our entry among a client's servers.
pub const ENTRY_NAME: &str = "huahua";
/// Without this in its entry, `codex exec` refuses every tool that changes something.
pub const CODEX_APPROVAL: (&str, &str) = ("default_tools_approval_mode", "approve");
/// Above the longest `device_wait_ready`, for the clients that can be told.
const TOOL_TIMEOUT_SECONDS: u64 = 330;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Client {
    ClaudeDesktop,
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
    Cline,
    VsCode,
}

/// How a client reaches the phone.
pub enum Server {
    /// It starts the host.
    Program {
        /// A full path: a desktop app does not have the shell's `PATH`.
        command: String,
        arguments: Vec<String>,
        /// Nor does it have the shell's `XDG_CONFIG_HOME`, where the key is.
        config_home: Option<String>,
    },
    /// It speaks HTTP to this address, which holds its token.
    Url(String),
}

/// What a person does to set one client up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub client: String,
    /// The file to merge `text` into. Without one, `text` is a command to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub text: String,
}

/// Commands, and not entries, since only the computer knows where its host is.
pub fn for_card(card: &Card) -> Vec<Setup> {
    let setup = |client: Client| Setup {
        client: client.title().into(),
        file: None,
        text: format!("huahua-host install {} {}", client.name(), card.word()),
    };
    Client::ALL.map(setup).into()
}

/// Claude Desktop is left out: it takes only public HTTPS addresses.
pub fn for_url(url: &str) -> Vec<Setup> {
    let clients = Client::ALL.into_iter().filter(|&client| client != Client::ClaudeDesktop);
    clients.map(|client| client.setup(&Server::Url(url.into()), false)).collect()
}

/// The most text that the client of this name, as it gives it over MCP, keeps of one result.
pub fn max_text_bytes(client_name: &str) -> usize {
    let name = client_name.to_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let known = words.find_map(|word| match word {
        // It keeps 8,000 characters.
        "cline" => Some(MIN_TEXT_BYTES),
        // With a model that it does not know, as any other vendor's is, it keeps about 12,000 bytes.
        "codex" => Some(10_000),
        _ => None,
    });
    known.unwrap_or(MAX_TEXT_BYTES)
}

impl Client {
    pub const ALL: [Self; 7] = [
        Self::ClaudeDesktop,
        Self::ClaudeCode,
        Self::Codex,
        Self::Gemini,
        Self::Cursor,
        Self::Cline,
        Self::VsCode,
    ];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        self.labels().0
    }

    pub fn title(self) -> &'static str {
        self.labels().1
    }

    /// The table of its configuration that holds the servers.
    pub fn section(self) -> &'static str {
        match self {
            Self::Codex => "mcp_servers",
            Self::VsCode => "servers",
            _ => "mcpServers",
        }
    }

    /// With `trusted`, Codex and Gemini CLI leave the asking to the phone.
    pub fn entry(self, server: &Server, trusted: bool) -> Map<String, Value> {
        let mut entry = Map::new();
        let mut set = |key: &str, value: Value| drop(entry.insert(key.into(), value));
        match (self, server) {
            (Self::ClaudeCode | Self::VsCode, Server::Program { .. }) => {
                set("type", "stdio".into());
            }
            (Self::ClaudeCode | Self::VsCode, Server::Url(_)) => set("type", "http".into()),
            (Self::Cline, Server::Url(_)) => set("type", "streamableHttp".into()),
            _ => {}
        }
        match server {
            Server::Program { command, arguments, config_home } => {
                set("command", json!(command));
                set("args", json!(arguments));
                if let Some(folder) = config_home {
                    set("env", json!({ "XDG_CONFIG_HOME": folder }));
                }
            }
            Server::Url(url) if self == Self::Gemini => set("httpUrl", json!(url)),
            Server::Url(url) => set("url", json!(url)),
        }
        match self {
            Self::Cline => set("timeout", TOOL_TIMEOUT_SECONDS.into()),
            Self::Codex => set("tool_timeout_sec", TOOL_TIMEOUT_SECONDS.into()),
            _ => {}
        }
        match self {
            Self::Codex if trusted => set(CODEX_APPROVAL.0, CODEX_APPROVAL.1.into()),
            Self::Gemini if trusted => set("trust", true.into()),
            _ => {}
        }
        entry
    }

    /// The entry as a person adds it by hand.
    pub fn setup(self, server: &Server, trusted: bool) -> Setup {
        let (entry, file) = (self.entry(server, trusted), Some(self.labels().2.to_owned()));
        let (file, text) = match self {
            Self::ClaudeCode => (None, claude_command(server)),
            Self::Codex => (file, codex_table(&entry)),
            _ => (file, format!("{:#}", json!({ self.section(): { ENTRY_NAME: entry } }))),
        };
        Setup { client: self.title().into(), file, text }
    }

    /// Its name, its title and its file.
    fn labels(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::ClaudeDesktop => {
                ("claude-desktop", "Claude Desktop", "claude_desktop_config.json")
            }
            Self::ClaudeCode => ("claude-code", "Claude Code", "~/.claude.json"),
            Self::Codex => ("codex", "Codex", "~/.codex/config.toml"),
            Self::Gemini => ("gemini", "Gemini CLI", "~/.gemini/settings.json"),
            Self::Cursor => ("cursor", "Cursor", "~/.cursor/mcp.json"),
            Self::Cline => ("cline", "Cline", "cline_mcp_settings.json"),
            Self::VsCode => ("vscode", "VS Code", "mcp.json"),
        }
    }
}

impl FromStr for Client {
    type Err = String;

    /// By its name or its title, whatever the case and punctuation.
    fn from_str(text: &str) -> Result<Self, String> {
        let plain = |text: &str| text.to_lowercase().replace(['-', '_', ' '], "");
        let is_meant =
            |client: &Self| [client.name(), client.title()].map(plain).contains(&plain(text));
        let unknown = || format!("the clients are {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(is_meant).ok_or_else(unknown)
    }
}

/// Without `--scope user` the entry would hold only in the folder where the command was run.
fn claude_command(server: &Server) -> String {
    let rest = match server {
        Server::Url(url) => format!("--transport http \"{url}\""),
        Server::Program { command, arguments, config_home } => {
            let env = |folder| format!("--env {} ", quoted(&format!("XDG_CONFIG_HOME={folder}")));
            let words: Vec<_> =
                [command].into_iter().chain(arguments).map(|word| quoted(word)).collect();
            format!("{}-- {}", config_home.as_ref().map(env).unwrap_or_default(), words.join(" "))
        }
    };
    format!("claude mcp add {ENTRY_NAME} --scope user {rest}")
}

/// A JSON string, number or list of strings is TOML too.
fn codex_table(entry: &Map<String, Value>) -> String {
    let mut lines = vec![format!("[{}.{ENTRY_NAME}]", Client::Codex.section())];
    for (key, value) in entry {
        match value.as_object() {
            Some(table) => {
                lines.extend(table.iter().map(|(name, value)| format!("{key}.{name} = {value}")));
            }
            None => lines.push(format!("{key} = {value}")),
        }
    }
    let (key, value) = CODEX_APPROVAL;
    if !entry.contains_key(key) {
        lines.push(format!("# {key} = \"{value}\"  # for `codex exec`; the phone still asks"));
    }
    lines.join("\n")
}

fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=".contains(c)) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
