//! The owner's commands for custom tools.

use std::path::PathBuf;

use anyhow::Context;
use axum::http::Method;
use serde_json::{Value, json};

use crate::cli::output::Output;
use crate::cli::owner::{Owner, encoded};
use crate::http::owner::shell::ImportOrder;
use crate::shell::custom::{CustomTool, Imported};
use crate::text::decode_text;

#[derive(clap::Subcommand)]
pub(crate) enum Order {
    /// List the custom tools
    List,
    /// Add or update the tools of an export, ours or MCPBox's
    Import {
        file: PathBuf,
        /// Also delete the tools that the file does not have
        #[arg(long)]
        replace: bool,
    },
    /// Print the tools in MCPBox's export format
    Export,
    /// Offer a tool to agents again
    Enable { name: String },
    /// Keep a tool, but offer it to no agent
    Disable { name: String },
    /// Delete a tool
    Remove { name: String },
}

impl Order {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let (done, name, method, fields) = match self {
            Self::List => {
                let tools: Vec<CustomTool> = owner.get("/custom-tools").await?;
                return out.list(&tools, "There are no custom tools.", |tool| {
                    let state = if tool.enabled { "" } else { " (disabled)" };
                    vec![format!("{}{state}  {}", tool.name, tool.command)]
                });
            }
            Self::Export => {
                return out
                    .line(&format!("{:#}", owner.get::<Value>("/custom-tools-export").await?));
            }
            Self::Import { file, replace } => {
                let bytes = std::fs::read(&file)
                    .with_context(|| format!("cannot read {}", file.display()))?;
                let order = ImportOrder { export: decode_text(&bytes).into(), replace };
                let report: Imported =
                    owner.send(Method::POST, "/custom-tools-import", &order).await?;
                return out.show(&report, |report| {
                    let skipped = report.skipped.iter().map(|why| format!("Skipped {why}"));
                    [report.to_string()].into_iter().chain(skipped).collect()
                });
            }
            Self::Enable { name } => ("Enabled", name, Method::PATCH, json!({ "enabled": true })),
            Self::Disable { name } => {
                ("Disabled", name, Method::PATCH, json!({ "enabled": false }))
            }
            Self::Remove { name } => ("Removed", name, Method::DELETE, Value::Null),
        };
        let path = format!("/custom-tools/{}", encoded(&name));
        let tool: CustomTool = owner.send(method, &path, &fields).await?;
        out.show(&tool, |tool| vec![format!("{done} {}.", tool.name)])
    }
}
