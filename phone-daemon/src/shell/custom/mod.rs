//! Custom tools: commands with parameters, offered to agents under a name.

mod exchange;
pub(crate) mod template;

use std::collections::HashSet;
use std::sync::LazyLock;

use huahua_protocol::failure::{LIMIT_EXCEEDED, NOT_FOUND};
use huahua_protocol::tools::shell::{Backend, Parameter, ParameterType};
use huahua_protocol::{Failure, Text, now_ms, say, secret, tools};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::gate::policy::ROUTES_AS_TOOLS;
use crate::store::Setting;
use crate::text::shortened;
pub(crate) use exchange::{ImportedTools, MAX_EXPORT_BYTES};

/// The least and the most that a command can be given, short of no limit.
pub(crate) const TIMEOUT_RANGE_MS: (u64, u64) = (1_000, 1_800_000);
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
    kind: ToolKind,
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
enum ToolKind {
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
            kind: ToolKind::Shell,
            command: String::new(),
            cwd: String::new(),
            backend: Backend::Auto,
            timeout_ms: 50_000,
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
    pub(crate) fn changed_since<'a>(&'a self, before: &'a Self) -> impl Iterator<Item = &'a str> {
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
            let detail = say!(
                "There are {MAX_TOOLS} custom tools already. Delete some first.",
                "自定义工具已达 {MAX_TOOLS} 个，请先删除一些。"
            );
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        self.tools.push(tool);
        Ok(())
    }

    fn require_free(&self, name: &str) -> Result<(), Failure> {
        if self.tools.iter().any(|tool| tool.name == name) {
            let detail = say!(
                "There is a custom tool {name} already. Update it, or pick another name.",
                "已有名为 {name} 的自定义工具，请编辑它或换一个名称。"
            );
            return Err(Failure::invalid(detail));
        }
        Ok(())
    }

    fn index(&self, key: &str) -> Result<usize, Failure> {
        let by_name = self.tools.iter().position(|tool| tool.name == key);
        by_name.or_else(|| self.tools.iter().position(|tool| tool.id == key)).ok_or_else(|| {
            let key = shortened(key, 100);
            let detail = say!(
                "There is no custom tool {key:?}. List them first.",
                "没有名为“{key}”的自定义工具，它可能已被删除。"
            );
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
        let tool: Self = serde_json::from_value(merged).map_err(|error| {
            Failure::invalid(say!(
                "That is not a custom tool: {error}.",
                "工具的某一项内容格式不对。"
            ))
        })?;
        tool.check().map_err(Failure::invalid)?;
        // Only what changes, so that a tool from an earlier version can still be switched off.
        if tool.timeout_ms != self.timeout_ms {
            check_timeout(tool.timeout_ms).map_err(Failure::invalid)?;
        }
        let mut new = tool.params.iter().filter(|parameter| !self.params.contains(parameter));
        new.try_for_each(check_default).map_err(Failure::invalid)?;
        Ok(tool)
    }

    fn check(&self) -> Result<(), Text> {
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
            return Err(say!(
                "A tool's name is 2 to 41 of a-z, 0-9 and _, and starts with a letter.",
                "工具名称由 2 到 41 个小写字母、数字或下划线组成，并以字母开头。"
            ));
        }
        if TAKEN.contains(name) {
            return Err(say!(
                "{name} is a built-in tool. Pick another name.",
                "{name} 是内置工具，请换一个名称。"
            ));
        }
        if self.command.trim().is_empty() || self.command.contains('\0') {
            return Err(say!("The command is empty or holds a NUL.", "命令是空的，或含有空字符。"));
        }
        if self.params.len() > MAX_PARAMETERS
            || serde_json::json!(self).to_string().len() > MAX_TOOL_BYTES
        {
            return Err(say!(
                "A tool has {MAX_PARAMETERS} parameters and {MAX_TOOL_BYTES} bytes at most. Put a long command in a script file.",
                "一个工具最多有 {MAX_PARAMETERS} 个参数、{MAX_TOOL_BYTES} 字节。较长的命令请写进脚本文件。"
            ));
        }
        let mut declared = HashSet::new();
        if let Some(bad) = self.params.iter().find(|parameter| {
            !template::is_name(&parameter.name) || !declared.insert(&*parameter.name)
        }) {
            let name = &bad.name;
            return Err(say!(
                "The parameter {name:?} needs a name of its own, of letters, digits and _.",
                "参数“{name}”需要一个不重复的名称，由字母、数字和下划线组成。"
            ));
        }
        template::check(&self.command, &declared)
    }

    /// The command line for these arguments.
    pub(crate) fn render(&self, arguments: &Map<String, Value>) -> Result<String, Failure> {
        let values = self.params.iter().map(|Parameter { name, required, default, .. }| {
            let given = arguments
                .get(name)
                .map(|value| value.as_str().map_or(value.to_string(), str::to_owned));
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

fn check_timeout(ms: u64) -> Result<(), Text> {
    if ms == 0 || (TIMEOUT_RANGE_MS.0..=TIMEOUT_RANGE_MS.1).contains(&ms) {
        return Ok(());
    }
    let (least, most) = (TIMEOUT_RANGE_MS.0 / 1000, TIMEOUT_RANGE_MS.1 / 1000);
    Err(say!(
        "A timeout is from {least} to {most} seconds, or 0 for no limit.",
        "超时应为 {least} 到 {most} 秒；填 0 表示不限。"
    ))
}

fn check_default(Parameter { name, kind, default, .. }: &Parameter) -> Result<(), Text> {
    let wanted = match kind {
        _ if default.is_empty() => return Ok(()),
        ParameterType::Integer if default.parse::<i64>().is_err() => say!("a whole number", "整数"),
        ParameterType::Boolean if default.parse::<bool>().is_err() => {
            say!("true or false", " true 或 false")
        }
        _ if default.contains('\0') => say!("text without a NUL", "不含空字符的文本"),
        _ => return Ok(()),
    };
    Err(say!(
        "The default of {name} must be {wanted}.",
        "参数 {name} 的默认值应为{wanted}。",
        wanted = wanted
    ))
}
