//! The tools that define, list, export and import custom tools.

use huahua_protocol::tools::shell::{
    CreateCustomTool, DeleteCustomTool, ExportCustomTools, ImportCustomTools, ListCustomTools,
    Parameter, ParameterType, UpdateCustomTool,
};
use huahua_protocol::{Failure, Reply, Text, packs, say};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::files::{Access, Located};
use crate::gate::policy::time_text;
use crate::gate::{Feature, Intent, Operation, RunAs};
use crate::platform::blocking;
use crate::shell::custom::{CustomTool, CustomTools, ImportedTools, MAX_EXPORT_BYTES};
use crate::text::{decode_text, shortened, visible, visible_lines};
use crate::tools::{Call, Plan};

/// Where MCPBox puts it, below the first root.
const DEFAULT_EXPORT: &str = "xtt/mcp-tools.json";
const MANAGE: Operation = Operation::Use { feature: Feature::DefineTools };

pub(super) async fn create(call: Call, arguments: CreateCustomTool) -> Result<Plan, Failure> {
    let fields = fields(&arguments);
    change(call, say!("Create", "创建"), move |tools| tools.create(&fields))
}

pub(super) async fn update(call: Call, arguments: UpdateCustomTool) -> Result<Plan, Failure> {
    let mut fields = fields(&arguments);
    // It picks the tool, by name or by id, and is no new name.
    fields.remove("name");
    change(call, say!("Update", "修改"), move |tools| tools.update(&arguments.name, &fields))
}

pub(super) async fn delete(call: Call, arguments: DeleteCustomTool) -> Result<Plan, Failure> {
    change(call, say!("Delete", "删除"), move |tools| tools.delete(&arguments.name))
}

/// The arguments are named as a custom tool's fields are.
fn fields(arguments: &impl Serialize) -> Map<String, Value> {
    json!(arguments).as_object_mut().map(std::mem::take).unwrap_or_default()
}

/// Tries the change on a copy, so that the owner is asked only about one that can be made.
fn change(
    call: Call,
    verb: Text,
    change: impl Fn(&mut CustomTools) -> Result<CustomTool, Failure> + Send + 'static,
) -> Result<Plan, Failure> {
    let tool = change(&mut CustomTools::clone(&*call.setting()?))?;
    let name = &tool.name;
    let summary = say!("{verb} the custom tool {name}", "{verb}自定义工具 {name}", verb = verb);
    Plan::new(Intent::new(summary, [MANAGE]).with_detail(described(&tool)), move |permit| {
        blocking(move || {
            let name = call.daemon(&permit).shell.change_tools_for_agent(&permit, change)?.name;
            Ok(Reply::text(format!("{}d {name}, in the pack {}.", verb.en, packs::CUSTOM_TOOLS)))
        })
    })
}

/// For the owner's prompt. It has no id and no time, so a repeated call gives the same text.
fn described(tool: &CustomTool) -> Text {
    let data = |text: &str| Text::verbatim(visible(text));
    let facts = [
        (say!("Name", "名称"), data(&tool.name)),
        (say!("Title", "标题"), data(&tool.title)),
        (say!("Description", "说明"), data(&tool.description)),
        (say!("Parameters", "参数"), Text::list(tool.params.iter().map(described_parameter))),
        (say!("Working folder", "工作目录"), data(&tool.cwd)),
        (say!("Run as", "运行身份"), RunAs::from(tool.backend).title()),
        (say!("Timeout", "超时"), time_text(tool.timeout_ms)),
        (
            say!("State", "状态"),
            if tool.enabled { Text::default() } else { say!("disabled", "已停用") },
        ),
        (say!("Command", "命令"), Text::verbatim(visible_lines(&tool.command))),
    ];
    let given = facts.into_iter().filter(|(_, value)| !value.is_empty());
    Text::lines(given.map(|(name, value)| Text::join([name, value], &say!(": ", "："))))
}

fn described_parameter(
    Parameter { name, kind, description, required, default }: &Parameter,
) -> Text {
    let kind = match kind {
        ParameterType::String => say!("text", "文本"),
        ParameterType::Integer => say!("whole number", "整数"),
        ParameterType::Boolean => say!("true or false", "布尔值"),
    };
    let default = visible(default);
    let facts = [
        Some(kind),
        required.then(|| say!("required", "必填")),
        (!default.is_empty()).then(|| say!("by default {default}", "默认为 {default}")),
        Some(Text::verbatim(visible(description))),
    ];
    say!("{name} ({facts})", "{name}（{facts}）", facts = Text::list(facts.into_iter().flatten()))
}

pub(super) async fn list(call: Call, arguments: ListCustomTools) -> Result<Plan, Failure> {
    let intent =
        Intent::new(say!("List the custom tools", "列出自定义工具"), [Feature::ReadFacts.into()]);
    Plan::new(intent, |permit| async move {
        let all = call.daemon(&permit).shell.custom_tools()?;
        if let Some(name) = arguments.name.filter(|name| !name.is_empty()) {
            return Ok(Reply::json(&json!(all.find(&name)?)));
        }
        let whole = json!({ "tools": all.tools }).to_string();
        if whole.len() <= call.max_text_bytes {
            return Ok(Reply::text(whole));
        }
        let names: Vec<_> = all.tools.iter().map(|tool| &tool.name).collect();
        Ok(Reply::json(&json!({ "names": names, "cut": "Pass a name to see that tool in full." })))
    })
}

pub(super) async fn export(call: Call, arguments: ExportCustomTools) -> Result<Plan, Failure> {
    let path = arguments.path.filter(|path| !path.trim().is_empty());
    let file = call.locate(path.unwrap_or_else(|| DEFAULT_EXPORT.into()), Access::Write).await?;
    Plan::new(
        Intent::new(
            say!(
                "Export the custom tools to {file}",
                "把自定义工具导出到 {file}",
                file = file.label()
            ),
            [file.operation()],
        ),
        |permit| {
            blocking(move || {
                let tools = call.daemon(&permit).shell.custom_tools()?;
                call.daemon(&permit).files.write(
                    &permit,
                    &file,
                    format!("{:#}\n", tools.export()).as_bytes(),
                )?;
                Ok(Reply::json(&json!({ "path": file.to_string(), "exported": tools.tools.len() })))
            })
        },
    )
}

pub(super) async fn import(call: Call, arguments: ImportCustomTools) -> Result<Plan, Failure> {
    blocking(move || {
        let file = call.files().locate(&arguments.path, Access::Read)?;
        // What is wrong with the file is reported only once the gate has let the agent read it.
        let shown = call.files().preview(&file, MAX_EXPORT_BYTES).unwrap_or_default();
        let export = Value::from(decode_text(&shown));
        let mut after = CustomTools::clone(&*call.setting()?);
        let report = after.import(&export, arguments.replace).unwrap_or_default();
        Plan::new(import_intent(&file, &report, &after), move |permit| {
            blocking(move || {
                let daemon = call.daemon(&permit);
                if daemon.files.read(&permit, &file, MAX_EXPORT_BYTES)? != shown {
                    return Err(Failure::invalid(format!(
                        "{file} has changed since this call began. Nothing was imported. Call again."
                    )));
                }
                let import = |tools: &mut CustomTools| tools.import(&export, arguments.replace);
                let report = daemon.shell.change_tools_for_agent(&permit, import)?;
                Ok(Reply::json(&json!({
                    "added": report.added.len(), "updated": report.updated.len(),
                    "removed": report.removed.len(), "skipped": report.skipped,
                })))
            })
        })
    })
    .await
}

/// `after` is the custom tools as the import would leave them.
fn import_intent(file: &Located, report: &ImportedTools, after: &CustomTools) -> Intent {
    let taken = report.added.iter().chain(&report.updated).filter_map(|name| after.find(name).ok());
    let removed = report.removed.iter().map(|name| say!("{name} is deleted", "{name} 将被删除"));
    let detail = Text::join(removed.chain(taken.map(described)), &Text::verbatim("\n\n"));
    let [en, zh] = [detail.en, detail.zh].map(|text| shortened(&text, 200_000));
    let [added, updated, removed] = [&report.added, &report.updated, &report.removed].map(Vec::len);
    let summary = say!(
        "Import custom tools from {file}: {added} new, {updated} updated, {removed} deleted",
        "从 {file} 导入自定义工具：新增 {added} 个，更新 {updated} 个，删除 {removed} 个",
        file = file.label()
    );
    Intent::new(summary, [MANAGE, file.operation()]).with_detail(Text { en, zh })
}
