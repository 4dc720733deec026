//! The tools that define, list, export and import custom tools.

use huahua_protocol::reply::MAX_TEXT_BYTES;
use huahua_protocol::tools::shell::{
    CreateCustomTool, DeleteCustomTool, ExportCustomTools, ImportCustomTools, ListCustomTools,
    UpdateCustomTool,
};
use huahua_protocol::{Failure, Reply, packs};
use serde_json::{Map, Value, json};

use super::run::visible_lines;
use crate::files::Access;
use crate::gate::{Effect, Intent, Switch};
use crate::platform::blocking;
use crate::shell::custom::{CustomTool, CustomTools, MAX_EXPORT_BYTES};
use crate::text::{decode_text, shortened};
use crate::tools::{Call, Plan};

/// Where MCPBox puts it, below the first root.
const DEFAULT_EXPORT: &str = "xtt/mcp-tools.json";
const MANAGE: Effect = Effect::Use(Switch::ToolsManage);

pub(super) async fn create(call: Call, it: CreateCustomTool) -> Result<Plan, Failure> {
    let fields = fields(json!({
        "name": it.name, "command": it.command, "title": it.title, "description": it.description,
        "params": it.params, "cwd": it.cwd, "backend": it.backend, "timeoutMs": it.timeout_ms,
        "note": it.note,
    }));
    change(call, "Create", move |tools| tools.create(&fields))
}

pub(super) async fn update(call: Call, it: UpdateCustomTool) -> Result<Plan, Failure> {
    let fields = fields(json!({
        "command": it.command, "title": it.title, "description": it.description,
        "params": it.params, "cwd": it.cwd, "backend": it.backend, "timeoutMs": it.timeout_ms,
        "enabled": it.enabled,
    }));
    change(call, "Update", move |tools| tools.update(&it.name, &fields))
}

pub(super) async fn delete(call: Call, it: DeleteCustomTool) -> Result<Plan, Failure> {
    change(call, "Delete", move |tools| tools.delete(&it.name))
}

fn fields(mut object: Value) -> Map<String, Value> {
    object.as_object_mut().map(std::mem::take).unwrap_or_default()
}

/// Tries the change on a copy, so that the owner is asked only about one that can be made.
fn change(
    call: Call,
    verb: &'static str,
    change: impl Fn(&mut CustomTools) -> Result<CustomTool, Failure> + Send + 'static,
) -> Result<Plan, Failure> {
    let tool = change(&mut CustomTools::clone(&*call.daemon.shell.custom_tools()?))?;
    let intent = Intent::new(format!("{verb} the custom tool {}", tool.name), [MANAGE]);
    Plan::new(intent.with_detail(described(&tool)), move |permit| {
        blocking(move || {
            let name = call.daemon.shell.change_tools_for_agent(&permit, change)?.name;
            Ok(Reply::text(format!("{verb}d {name}, in the pack {}.", packs::CUSTOM_TOOLS)))
        })
    })
}

/// For the owner's prompt. It has no id and no time, so a repeated call gives the same text.
fn described(tool: &CustomTool) -> String {
    let CustomTool { name, title, description, params, cwd, backend, timeout_ms, enabled, .. } =
        tool;
    let mut facts = fields(json!({
        "title": title, "description": description, "params": params, "cwd": cwd,
        "backend": backend, "timeoutMs": timeout_ms, "enabled": enabled,
    }));
    facts.retain(|_, value| *value != "" && *value != json!([]));
    visible_lines(&format!("{name} {}\n{}", Value::from(facts), tool.command))
}

pub(super) async fn list(call: Call, it: ListCustomTools) -> Result<Plan, Failure> {
    let intent = Intent::new("List the custom tools", [Effect::Use(Switch::SystemInfo)]);
    Plan::new(intent, |_| async move {
        let all = call.daemon.shell.custom_tools()?;
        if let Some(name) = it.name.filter(|name| !name.is_empty()) {
            return Ok(Reply::json(&json!(all.find(&name)?)));
        }
        let whole = json!({ "tools": all.tools }).to_string();
        if whole.len() <= MAX_TEXT_BYTES {
            return Ok(Reply::text(whole));
        }
        let names: Vec<_> = all.tools.iter().map(|tool| &tool.name).collect();
        Ok(Reply::json(&json!({ "names": names, "cut": "Pass a name to see that tool in full." })))
    })
}

pub(super) async fn export(call: Call, it: ExportCustomTools) -> Result<Plan, Failure> {
    let path = it.path.filter(|path| !path.trim().is_empty());
    let file = call.locate(path.unwrap_or_else(|| DEFAULT_EXPORT.into()), Access::Write).await?;
    Plan::new(
        Intent::new(format!("Export the custom tools to {file}"), [file.effect()]),
        |permit| {
            blocking(move || {
                let tools = call.daemon.shell.custom_tools()?;
                call.daemon.files.write(
                    &permit,
                    &file,
                    format!("{:#}\n", tools.export()).as_bytes(),
                )?;
                Ok(Reply::json(&json!({ "path": file.to_string(), "exported": tools.tools.len() })))
            })
        },
    )
}

pub(super) async fn import(call: Call, it: ImportCustomTools) -> Result<Plan, Failure> {
    blocking(move || {
        let file = call.daemon.files.locate(&it.path, Access::Read)?;
        // What is wrong with the file is told only once the gate has let the agent read it.
        let shown = call.daemon.files.preview(&file, MAX_EXPORT_BYTES).unwrap_or_default();
        let export = Value::from(decode_text(&shown));
        let mut after = CustomTools::clone(&*call.daemon.shell.custom_tools()?);
        let report = after.import(&export, it.replace).unwrap_or_default();
        let taken = report.added.iter().chain(&report.updated).filter_map(|name| after.find(name).ok());
        let removed = report.removed.iter().map(|name| format!("{name} is deleted"));
        let detail = removed.chain(taken.map(described)).collect::<Vec<_>>().join("\n\n");
        let summary = format!(
            "Import custom tools from {file}: {} new, {} updated, {} deleted",
            report.added.len(), report.updated.len(), report.removed.len()
        );
        let intent = Intent::new(summary, [MANAGE, file.effect()]).with_detail(shortened(&detail, 200_000));
        Plan::new(intent, move |permit| {
            blocking(move || {
                if call.daemon.files.read(&permit, &file, MAX_EXPORT_BYTES)? != shown {
                    let detail = format!("{file} has changed since this call began. Nothing was imported. Call again.");
                    return Err(Failure::invalid(detail));
                }
                let import = |tools: &mut CustomTools| tools.import(&export, it.replace);
                let report = call.daemon.shell.change_tools_for_agent(&permit, import)?;
                Ok(Reply::json(&json!({
                    "added": report.added.len(), "updated": report.updated.len(),
                    "removed": report.removed.len(), "skipped": report.skipped,
                })))
            })
        })
    })
    .await
}
