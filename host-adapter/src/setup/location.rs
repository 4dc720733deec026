//! Where each client keeps the servers of its user.

use std::path::PathBuf;

use anyhow::Context;
use directories::BaseDirs;
use huahua_protocol::clients::Client;

/// Follows the environment variables that each client has for moving its folder.
pub(crate) fn config_file(client: Client) -> anyhow::Result<PathBuf> {
    let folders = BaseDirs::new().context("there is no home folder: name the file with --file")?;
    let (home, app_config) = (folders.home_dir(), folders.config_dir());
    let from_env = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = |name, default: PathBuf| from_env(name).unwrap_or(default);
    Ok(match client {
        Client::ClaudeDesktop => app_config.join("Claude/claude_desktop_config.json"),
        Client::ClaudeCode => folder("CLAUDE_CONFIG_DIR", home.into()).join(".claude.json"),
        Client::Codex => folder("CODEX_HOME", home.join(".codex")).join("config.toml"),
        Client::Gemini => folder("GEMINI_CLI_HOME", home.into()).join(".gemini/settings.json"),
        Client::Cursor => home.join(".cursor/mcp.json"),
        Client::VsCode => app_config.join("Code/User/mcp.json"),
        Client::Cline => {
            const FILE: &str = "settings/cline_mcp_settings.json";
            let data = folder("CLINE_DIR", home.join(".cline")).join("data");
            let own = folder("CLINE_DATA_DIR", data).join(FILE);
            let in_editor =
                app_config.join("Code/User/globalStorage/saoudrizwan.claude-dev").join(FILE);
            let found = if in_editor.exists() && !own.exists() { in_editor } else { own };
            folder("CLINE_MCP_SETTINGS_PATH", found)
        }
    })
}
