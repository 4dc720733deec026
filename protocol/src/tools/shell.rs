//! The `shell` pack: commands, and tools that are made of them.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

crate::codes! {
    /// The command could not start, ended with a code other than 0, or was ended by a signal.
    COMMAND_FAILED,
}

// As whom a command runs. `auto` is the daemon's own identity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Backend {
    #[default]
    Auto,
    Shizuku,
    Root,
    App,
}

// A parameter of a custom tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type", default)]
    #[schemars(skip_serializing_if = "always")]
    pub kind: ParameterType,
    #[serde(default)]
    #[schemars(skip_serializing_if = "always")]
    pub description: String,
    #[serde(default)]
    #[schemars(skip_serializing_if = "always")]
    pub required: bool,
    #[serde(default, deserialize_with = "any_scalar")]
    #[schemars(skip_serializing_if = "always")]
    pub default: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParameterType {
    #[default]
    String,
    Integer,
    Boolean,
}

/// Keeps a default out of the schema, where it would only cost tokens.
fn always<T>(_: &T) -> bool {
    true
}

fn any_scalar<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(from)? {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

super::tools! {
    /// Run a command with sh -c.
    RunShell("run_shell", SHELL, Alters) {
        command: String,
        cwd: Option<String>,
        /// 0: no limit
        #[serde(rename = "timeoutMs")]
        timeout_ms: Option<u64>,
        backend: Option<Backend>,
    }

    /// The backends and command rules.
    ShellInfo("shell_info", SHELL, Reads) {}

    /// Make a tool of a command. {{p}} in it is a parameter as one word, {{p:raw}} unquoted.
    #[derive(Serialize)]
    CreateCustomTool("create_custom_tool", SHELL, Adds) {
        name: String,
        command: String,
        title: Option<String>,
        description: Option<String>,
        params: Option<Vec<Parameter>>,
        cwd: Option<String>,
        backend: Option<Backend>,
        #[serde(rename = "timeoutMs")]
        timeout_ms: Option<u64>,
        note: Option<String>,
    }

    /// Change a custom tool. Omitted fields stay.
    #[derive(Serialize)]
    UpdateCustomTool("update_custom_tool", SHELL, Alters) {
        name: String,
        title: Option<String>,
        description: Option<String>,
        command: Option<String>,
        params: Option<Vec<Parameter>>,
        cwd: Option<String>,
        backend: Option<Backend>,
        #[serde(rename = "timeoutMs")]
        timeout_ms: Option<u64>,
        enabled: Option<bool>,
    }

    /// Delete a custom tool.
    DeleteCustomTool("delete_custom_tool", SHELL, Alters) {
        name: String,
    }

    /// List the custom tools, or show one in full.
    ListCustomTools("list_custom_tools", SHELL, Reads) {
        name: Option<String>,
    }

    /// Save the custom tools as JSON.
    ExportCustomTools("export_custom_tools", SHELL, Alters) {
        path: Option<String>,
    }

    /// Load custom tools from an export.
    ImportCustomTools("import_custom_tools", SHELL, Alters) {
        path: String,
        replace: bool = false,
    }
}
