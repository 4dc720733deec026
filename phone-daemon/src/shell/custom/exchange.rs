//! Custom tools in MCPBox's export format.

use std::collections::HashSet;

use huahua_protocol::{Failure, Text, now_ms, say};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CustomTool, CustomTools, TIMEOUT_RANGE_MS};
use crate::text::shortened;

pub(crate) const MAX_EXPORT_BYTES: u64 = 8 * 1024 * 1024;
const EXPORT_TYPE: &str = "mcpbox.custom-tools";
/// So that a report on a file of many invalid tools still fits a reply.
const MAX_SKIPS_NAMED: usize = 50;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ImportedTools {
    pub(crate) added: Vec<String>,
    pub(crate) updated: Vec<String>,
    pub(crate) removed: Vec<String>,
    /// What could not be carried over, each with its reason.
    pub(crate) skipped: Vec<String>,
    /// The same, for the owner.
    #[serde(skip)]
    pub(crate) reasons: Vec<Text>,
}

impl CustomTools {
    pub(crate) fn export(&self) -> Value {
        json!({
            "_type": EXPORT_TYPE, "version": 1, "exportedAt": now_ms(), "note": "",
            "tools": self.tools,
        })
    }

    /// Takes an export, any object with `tools`, a bare list, or the text of one of these. A tool
    /// of the same name is updated. With `replace`, the tools that it does not name are removed.
    pub(crate) fn import(
        &mut self,
        export: &Value,
        replace: bool,
    ) -> Result<ImportedTools, Failure> {
        let unfit = |why: Text| {
            Failure::invalid(say!(
                "That is no export of custom tools: {why}.",
                "这不是自定义工具的导出文件：{why}。",
                why = why
            ))
        };
        if let Some(text) = export.as_str() {
            let export: Value = text
                .trim_start_matches('\u{feff}')
                .parse()
                .map_err(|error| unfit(say!("{error}", "它不是有效的 JSON")))?;
            return self.import(&export, replace);
        }
        let entries = export.as_array().or(export["tools"].as_array());
        // Any `[]` would pass for an export, and replace every tool with nothing.
        let is_export = export["_type"] == EXPORT_TYPE;
        let entries = entries.filter(|entries| is_export || !entries.is_empty());
        let entries =
            entries.ok_or_else(|| unfit(say!("it has no list of `tools`", "其中没有任何工具")))?;
        let (mut report, mut skips) = (ImportedTools::default(), 0);
        let name_of = |entry: &Value| entry["name"].as_str().unwrap_or_default().to_owned();
        let mut tools = self.clone();
        if replace {
            let named: HashSet<_> = entries.iter().map(name_of).collect();
            let gone = tools.tools.extract_if(.., |tool| !named.contains(&tool.name));
            report.removed = gone.map(|tool| tool.name).collect();
        }
        for entry in entries {
            let name = name_of(entry);
            match tools.take(entry) {
                Ok(_) if report.added.contains(&name) || report.updated.contains(&name) => {}
                Ok(true) => report.added.push(name),
                Ok(false) => report.updated.push(name),
                Err(failure) => {
                    skips += 1;
                    if skips <= MAX_SKIPS_NAMED {
                        let (name, why) = (shortened(&name, 50), failure.text());
                        let why = Text { en: shortened(&why.en, 150), ..why };
                        report.reasons.push(say!(
                            "{name:?}: {why}",
                            "工具“{name}”：{why}",
                            why = why
                        ));
                    }
                }
            }
        }
        if skips > MAX_SKIPS_NAMED {
            let more = skips - MAX_SKIPS_NAMED;
            report.reasons.push(say!("and {more} more", "另有 {more} 个"));
        }
        // Replacing every tool with nothing is surely not what was meant.
        if let (true, Some(first)) = (replace && skips == entries.len(), report.reasons.first()) {
            return Err(Failure::invalid(say!(
                "That is no export of custom tools: none is valid, such as {first}",
                "这个文件里没有有效的工具。例如{first}",
                first = first.clone()
            )));
        }
        report.skipped = report.reasons.iter().map(|reason| reason.en.clone()).collect();
        *self = tools;
        Ok(report)
    }

    /// Returns whether the tool is new.
    fn take(&mut self, entry: &Value) -> Result<bool, Failure> {
        let not_a_tool = || Failure::invalid(say!("It is not an object.", "格式不对。"));
        let mut fields = entry.as_object().cloned().ok_or_else(not_a_tool)?;
        // As in a call, the time may be text or have a fraction, and is brought into range.
        let time = &entry["timeoutMs"];
        let ms = time.as_f64().or_else(|| time.as_str()?.trim().parse().ok());
        if let Some(ms) = ms.filter(|ms| *ms >= 0.0) {
            let (least, most) = TIMEOUT_RANGE_MS;
            let ms = if ms == 0.0 { 0 } else { (ms as u64).clamp(least, most) };
            fields.insert("timeoutMs".into(), ms.into());
        }
        let mut tool = CustomTool::default().with(&fields)?;
        match self.tools.iter_mut().find(|old| old.name == tool.name) {
            Some(old) => {
                (tool.id, tool.created_at) = (std::mem::take(&mut old.id), old.created_at);
                *old = tool;
                Ok(false)
            }
            None => self.add(tool).map(|()| true),
        }
    }
}
