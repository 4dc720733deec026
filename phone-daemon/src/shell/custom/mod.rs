//! Custom tools: commands with parameters, offered to agents under a name.

mod exchange;
pub(crate) mod template;

use std::collections::HashSet;
use std::sync::LazyLock;

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::tools::shell::{Backend, Parameter};
use huahua_protocol::{Failure, now_ms, secret, tools};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::gate::policy::ROUTES_AS_TOOLS;
use crate::store::Setting;
use crate::text::shortened;
pub(crate) use exchange::{Imported, MAX_EXPORT_BYTES};

const MAX_TOOLS: usize = 1_000;
const MAX_PARAMETERS: usize = 64;
/// Of one tool as JSON, so that a reply can always show it whole.
const MAX_TOOL_BYTES: usize = 50_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CustomTools {
    pub(crate) tools: Vec<CustomTool>,
}

impl Setting for CustomTools {
    const KEY: &'static str = "custom_tools";
}

/// In the shape of MCPBox's export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct CustomTool {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) params: Vec<Parameter>,
    kind: Kind,
    pub(crate) command: String,
    /// Empty for the first root.
    pub(crate) cwd: String,
    pub(crate) backend: Backend,
    /// 0 for no limit.
    pub(crate) timeout_ms: u64,
    pub(crate) enabled: bool,
    created_at: i64,
    note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Shell,
}

impl Default for CustomTool {
    fn default() -> Self {
        Self {
            id: secret::id(),
            name: String::new(),
            title: String::new(),
            description: String::new(),
            params: Vec::new(),
            kind: Kind::Shell,
            command: String::new(),
            cwd: String::new(),
            backend: Backend::Auto,
            timeout_ms: 60_000,
            enabled: true,
            created_at: now_ms(),
            note: String::new(),
        }
    }
}

impl CustomTools {
    /// By name, or else by id.
    pub(crate) fn find(&self, key: &str) -> Result<&CustomTool, Failure> {
        Ok(&self.tools[self.index(key)?])
    }

    pub(crate) fn create(&mut self, fields: &Map<String, Value>) -> Result<CustomTool, Failure> {
        let tool = CustomTool::default().with(fields)?;
        self.add(tool.clone())?;
        Ok(tool)
    }

    /// Fields that are left out stay.
    pub(crate) fn update(
        &mut self,
        key: &str,
        fields: &Map<String, Value>,
    ) -> Result<CustomTool, Failure> {
        let index = self.index(key)?;
        let tool = self.tools[index].with(fields)?;
        if tool.name != self.tools[index].name {
            self.require_free(&tool.name)?;
        }
        self.tools[index] = tool.clone();
        Ok(tool)
    }

    pub(crate) fn delete(&mut self, key: &str) -> Result<CustomTool, Failure> {
        Ok(self.tools.remove(self.index(key)?))
    }

    /// The names of the tools that are new, or that would run something else than they did.
    pub(super) fn acting_unlike<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = &'a str> {
        let acts_alike = |new: &CustomTool, old: &CustomTool| {
            (&new.name, &new.command, &new.params, &new.cwd, new.backend, new.enabled)
                == (&old.name, &old.command, &old.params, &old.cwd, old.backend, old.enabled)
        };
        let changed = self
            .tools
            .iter()
            .filter(move |new| !before.tools.iter().any(|old| acts_alike(new, old)));
        changed.map(|tool| tool.name.as_str())
    }

    fn add(&mut self, tool: CustomTool) -> Result<(), Failure> {
        self.require_free(&tool.name)?;
        if self.tools.len() >= MAX_TOOLS {
            let detail = format!("There are {MAX_TOOLS} custom tools already. Delete some first.");
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        self.tools.push(tool);
        Ok(())
    }

    fn require_free(&self, name: &str) -> Result<(), Failure> {
        if self.tools.iter().any(|tool| tool.name == name) {
            let detail =
                format!("There is a custom tool {name} already. Update it, or pick another name.");
            return Err(Failure::invalid(detail));
        }
        Ok(())
    }

    fn index(&self, key: &str) -> Result<usize, Failure> {
        let by_name = self.tools.iter().position(|tool| tool.name == key);
        by_name.or_else(|| self.tools.iter().position(|tool| tool.id == key)).ok_or_else(|| {
            let detail =
                format!("There is no custom tool {:?}. List them first.", shortened(key, 100));
            Failure::new(NOT_FOUND, detail)
        })
    }
}

impl CustomTool {
    /// This tool with the fields laid over it, if that makes a valid tool. Its id stays.
    fn with(&self, fields: &Map<String, Value>) -> Result<Self, Failure> {
        let mut merged = serde_json::json!(self);
        for (key, value) in fields.iter().filter(|(key, value)| *key != "id" && !value.is_null()) {
            merged[key] = value.clone();
        }
        let tool: Self = serde_json::from_value(merged)
            .map_err(|error| Failure::invalid(format!("That is not a custom tool: {error}.")))?;
        tool.check().map_err(Failure::invalid)?;
        Ok(tool)
    }

    fn check(&self) -> Result<(), String> {
        static TAKEN: LazyLock<HashSet<String>> = LazyLock::new(|| {
            let built_in = tools::built_in().into_iter().map(|listing| listing.name);
            built_in.chain(ROUTES_AS_TOOLS.map(String::from)).collect()
        });
        let name = &self.name;
        let is_lower = |c: char| c.is_ascii_lowercase();
        if !(2..=41).contains(&name.len())
            || !name.starts_with(is_lower)
            || !template::is_name(name)
            || *name != name.to_lowercase()
        {
            return Err(
                "A tool's name is 2 to 41 of a-z, 0-9 and _, and starts with a letter.".into()
            );
        }
        if TAKEN.contains(name) {
            return Err(format!("{name} is a built-in tool. Pick another name."));
        }
        if self.command.trim().is_empty() || self.command.contains('\0') {
            return Err("The command is empty or holds a NUL.".into());
        }
        if self.params.len() > MAX_PARAMETERS
            || serde_json::json!(self).to_string().len() > MAX_TOOL_BYTES
        {
            return Err(format!(
                "A tool has {MAX_PARAMETERS} parameters and {MAX_TOOL_BYTES} bytes at most. Put a long command in a script file."
            ));
        }
        let mut declared = HashSet::new();
        if let Some(bad) = self
            .params
            .iter()
            .find(|it| !template::is_name(&it.name) || !declared.insert(&*it.name))
        {
            return Err(format!(
                "The parameter {:?} needs a name of its own, of letters, digits and _.",
                bad.name
            ));
        }
        template::check(&self.command, &declared)
    }

    /// The command line for these arguments.
    pub(crate) fn render(&self, arguments: &Map<String, Value>) -> Result<String, Failure> {
        let values = self.params.iter().map(|Parameter { name, required, default, .. }| {
            let given =
                arguments.get(name).map(|it| it.as_str().map_or(it.to_string(), str::to_owned));
            let value = given.unwrap_or_else(|| default.clone());
            if *required && value.trim().is_empty() {
                return Err(Failure::invalid(format!(
                    "`{name}` is required, and must not be blank."
                )));
            }
            Ok((name.as_str(), value))
        });
        template::render(&self.command, &values.collect::<Result<_, _>>()?)
            .map_err(Failure::invalid)
    }
}
