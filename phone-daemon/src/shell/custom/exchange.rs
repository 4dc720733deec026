//! Custom tools in MCPBox's export format.

use std::collections::HashSet;
use std::fmt;

use huahua_protocol::{Failure, now_ms};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CustomTool, CustomTools};
use crate::text::shortened;

pub(crate) const MAX_EXPORT_BYTES: u64 = 8 * 1024 * 1024;
/// So that a report on a file full of rubbish still fits a reply.
const MAX_SKIPS_NAMED: usize = 50;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Imported {
    pub(crate) added: Vec<String>,
    pub(crate) updated: Vec<String>,
    pub(crate) removed: Vec<String>,
    /// What could not be carried over, each with its reason.
    pub(crate) skipped: Vec<String>,
}

impl fmt::Display for Imported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [added, updated, removed] = [&self.added, &self.updated, &self.removed].map(Vec::len);
        write!(f, "Custom tools: {added} added, {updated} updated, {removed} removed.")
    }
}

impl CustomTools {
    pub(crate) fn export(&self) -> Value {
        json!({
            "_type": "mcpbox.custom-tools", "version": 1, "exportedAt": now_ms(), "note": "",
            "tools": self.tools,
        })
    }

    /// Takes an export, any object with `tools`, a bare list, or the text of one of these. A tool
    /// of the same name is updated. With `replace`, the tools that it does not name are removed.
    pub(crate) fn import(&mut self, export: &Value, replace: bool) -> Result<Imported, Failure> {
        let unfit =
            |why: &str| Failure::invalid(format!("That is no export of custom tools: {why}."));
        if let Some(text) = export.as_str() {
            let export: Value = text
                .trim_start_matches('\u{feff}')
                .parse()
                .map_err(|error| unfit(&format!("{error}")))?;
            return self.import(&export, replace);
        }
        let entries = export.as_array().or(export["tools"].as_array());
        let entries = entries.ok_or_else(|| unfit("it has no list of `tools`"))?;
        let (mut report, mut skips) = (Imported::default(), 0);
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
                Err(Failure { detail, .. }) => {
                    skips += 1;
                    if skips <= MAX_SKIPS_NAMED {
                        report.skipped.push(shortened(&format!("{name:?}: {detail}"), 200));
                    }
                }
            }
        }
        if skips > MAX_SKIPS_NAMED {
            report.skipped.push(format!("and {} more", skips - MAX_SKIPS_NAMED));
        }
        // Replacing every tool with nothing is surely not what was meant.
        if let (true, Some(first)) = (replace && skips == entries.len(), report.skipped.first()) {
            return Err(unfit(&format!("none is valid, such as {}", first.trim_end_matches('.'))));
        }
        *self = tools;
        Ok(report)
    }

    /// Returns whether the tool is new.
    fn take(&mut self, entry: &Value) -> Result<bool, Failure> {
        let fields = entry.as_object().ok_or_else(|| Failure::invalid("It is not an object."))?;
        let mut tool = CustomTool::default().with(fields)?;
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
