//! The owner's commands for custom tools.

use std::path::PathBuf;

use anyhow::Context;
use axum::http::Method;
use huahua_protocol::say;
use serde_json::{Value, json};

use crate::cli::input::Confirmation;
use crate::cli::output::Output;
use crate::cli::owner::{Owner, encoded};
use crate::http::owner::shell::ImportRequest;
use crate::shell::custom::{CustomTool, ImportedTools};
use crate::text::decode_text;

#[derive(clap::Subcommand)]
pub(crate) enum CustomToolsCommand {
    /// List the custom tools
    List,
    /// Add or update the tools of an export, ours or MCPBox's
    Import {
        file: PathBuf,
        /// Also delete the tools that the file does not have
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        preview: Confirmation,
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

impl CustomToolsCommand {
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
            Self::Import { file, replace, preview } => {
                let bytes = std::fs::read(&file)
                    .with_context(|| format!("cannot read {}", file.display()))?;
                let import = async |dry_run| {
                    let request =
                        ImportRequest { export: decode_text(&bytes).into(), replace, dry_run };
                    let report = owner.send(Method::POST, "/custom-tools-import", &request).await?;
                    out.show(&report, |report| import_lines(report, dry_run, out))
                };
                if preview.asks_first(out) {
                    import(true).await?;
                    Confirmation::confirm(out)?;
                }
                return import(preview.dry_run).await;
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

fn import_lines(report: &ImportedTools, dry_run: bool, out: Output) -> Vec<String> {
    let [added, updated, removed] = [&report.added, &report.updated, &report.removed].map(Vec::len);
    let heading = match dry_run {
        true => say!("This would change the custom tools", "将对自定义工具做如下改动"),
        false => say!("Custom tools", "自定义工具"),
    };
    let counts = say!(
        "{heading}: {added} added, {updated} updated, {removed} removed.",
        "{heading}：新增 {added} 个，更新 {updated} 个，删除 {removed} 个。",
        heading = heading
    );
    let marked = [("+", &report.added), ("~", &report.updated), ("-", &report.removed)];
    let names = marked
        .into_iter()
        .flat_map(|(mark, names)| names.iter().map(move |name| format!("  {mark} {name}")));
    let skipped = report.skipped.iter().map(|why| out.say(say!("Skipped {why}", "已跳过 {why}")));
    [out.say(counts)].into_iter().chain(names).chain(skipped).collect()
}
