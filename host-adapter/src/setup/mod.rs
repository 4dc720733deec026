//! Sets an AI client up: edits its configuration file, or makes the bundle that it installs.

mod bundle;
mod file;
mod json;
mod location;
mod toml;

use std::path::{Path, PathBuf};

use anyhow::Context;
use huahua_protocol::clients::Client;
use serde_json::{Map, Value};

pub(crate) use bundle::write_bundle;
pub(crate) use location::config_file;

/// The keys that say how a server is reached. An entry that is replaced loses these, and keeps
/// what else the user put in it.
const TRANSPORT_KEYS: [&str; 6] =
    ["type", "transport", "url", "httpUrl", "headers", "http_headers"];

pub(crate) enum Edit {
    Unchanged,
    /// With the copy of the old file, if there was one.
    Written(Option<PathBuf>),
}

/// Puts our entry into a client's configuration, or with `None` takes it out.
pub(crate) fn set_entry(
    client: Client,
    path: &Path,
    entry: Option<&Map<String, Value>>,
) -> anyhow::Result<Edit> {
    let edit = |text: &str| match client {
        Client::Codex => toml::with_entry(text, client.section(), entry),
        _ => json::with_entry(text, client, entry),
    };
    file::edit(path, edit).with_context(|| format!("{} was left as it is", path.display()))
}
