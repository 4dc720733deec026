//! Reads the permissions in a backup of MCPBox.

use std::path::PathBuf;

use huahua_protocol::{Failure, Text, say};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::gate::command::{self, Pattern};
use crate::gate::policy::{Action, MAX_TIME_MS, Policy};
use crate::gate::rule::{Match, Rule, Subject};
use crate::gate::{RunAs, Switch};
use crate::text::shortened;

/// Lays MCPBox's settings over the policy, and returns what could not be carried over.
///
/// `values` is the object of that name in `settings.json`. `resolve` resolves a rule's path.
pub(crate) fn import_policy(
    policy: &mut Policy,
    values: &Map<String, Value>,
    resolve: impl Fn(&str) -> Result<PathBuf, Failure>,
) -> Vec<Text> {
    let mut left = Vec::new();
    let text = |key: &str| values.get(key).and_then(Value::as_str).unwrap_or_default();
    match values
        .get("permissions_json")
        .filter(|value| !value.is_null() && *value != "")
        .map(unwrapped)
    {
        Some(permissions) if permissions.is_object() => {
            import_switches(policy, &permissions, &mut left);
            for entry in permissions["rules"].as_array().into_iter().flatten() {
                let added = rule(entry, &resolve).and_then(|rule| import_rule(policy, rule));
                left.extend(added.err().map(|why| {
                    let rule = shortened(&entry.to_string(), 200);
                    say!("The rule {rule}: {why}", "规则 {rule}：{why}", why = why)
                }));
            }
        }
        Some(_) => {
            left.push(say!("The permissions: they are not a JSON object", "权限设置：格式不对"))
        }
        None => {}
    }
    for entry in text("tool_overrides").split(';').filter(|entry| !entry.trim().is_empty()) {
        let (name, state) = entry.split_once('=').unwrap_or((entry, ""));
        match named(&state.into()) {
            Some(action) => _ = policy.tools.insert(name.trim().into(), action),
            None if state.trim().eq_ignore_ascii_case("follow") => {
                _ = policy.tools.remove(name.trim())
            }
            None => left.push(say!(
                "The tool state {entry:?}: it is not allow, ask or deny",
                "工具状态“{entry}”：不是允许、询问或拒绝"
            )),
        }
    }
    for name in text("disabled_tools").split(',').map(str::trim).filter(|name| !name.is_empty()) {
        policy.tools.insert(name.into(), Action::Deny);
    }
    for key in ["read_only", "approval_timeout", "shell_timeout"] {
        match (key, values.get(key).map(unwrapped).unwrap_or_default()) {
            (_, Value::Null) => {}
            ("read_only", Value::Bool(on)) => policy.read_only = on,
            (_, value) => match value.as_u64().filter(|ms| *ms <= MAX_TIME_MS) {
                Some(ms) if key == "approval_timeout" => policy.approval_timeout_ms = ms,
                Some(ms) if key == "shell_timeout" => policy.command_timeout_ms = ms,
                _ => left.push(say!(
                    "The setting {key:?}: its value is not valid",
                    "设置项“{key}”：它的值无效"
                )),
            },
        }
    }
    left
}

fn import_switches(policy: &mut Policy, permissions: &Value, left: &mut Vec<Text>) {
    // Under a preset MCPBox keeps the owner's own values aside.
    policy.set_preset(named(&permissions["preset"]));
    let own = &permissions[if policy.preset.is_some() { "customSwitches" } else { "switches" }];
    for (name, action) in own.as_object().into_iter().flatten() {
        match (name.parse(), named(action)) {
            (Ok(switch), Some(action)) => _ = policy.switches.insert(switch, action),
            _ => left.push(say!(
                "The switch {name} = {action}: there is no such setting here",
                "开关 {name} = {action}：这里没有这项设置"
            )),
        }
    }
}

/// Of two rules on one subject, the stricter stays.
fn import_rule(policy: &mut Policy, rule: Rule) -> Result<(), Text> {
    if policy.rules.iter().any(|kept| {
        kept.client_id.is_none() && kept.subject == rule.subject && kept.action >= rule.action
    }) {
        return Ok(());
    }
    policy.add_rule(rule).map_err(|failure| failure.text())
}

fn rule(entry: &Value, resolve: impl Fn(&str) -> Result<PathBuf, Failure>) -> Result<Rule, Text> {
    if entry["enabled"] == false {
        return Err(say!("it is switched off", "它已停用"));
    }
    let action = named(&entry["action"]).ok_or_else(|| {
        say!("its action is not allow, ask or deny", "它的动作不是允许、询问或拒绝")
    })?;
    let pattern = [&entry["pattern"], &entry["path"]].into_iter().filter_map(Value::as_str);
    let pattern = pattern
        .map(command::trimmed)
        .find(|text| !text.is_empty())
        .ok_or_else(|| say!("it has no pattern", "它没有匹配内容"))?;
    let switch = entry["perm"].as_str().filter(|perm| *perm != "*").map(str::parse::<Switch>);
    let switch =
        switch.transpose().map_err(|_| say!("there is no such switch here", "这里没有这个开关"))?;
    let note = entry["note"].as_str().unwrap_or_default().to_owned();
    let (subject, written_as) =
        match entry["type"].as_str().unwrap_or("path").to_lowercase().as_str() {
            "path" if switch.is_none_or(Switch::guards_files) => {
                let path = resolve(pattern).map_err(|failure| failure.text())?;
                let written_as = Some(PathBuf::from(pattern))
                    .filter(|written| written.is_absolute() && *written != path);
                (Subject::Path { path, switch }, written_as)
            }
            "command" if switch.is_none_or(|switch| switch == Switch::ShellExec) => {
                let kind = if entry["match"].is_null() {
                    Some(Match::Prefix)
                } else {
                    named(&entry["match"])
                };
                let kind = kind.ok_or_else(|| {
                    say!("there is no such kind of match here", "这里没有这种匹配方式")
                })?;
                let identity = (action == Action::Allow).then(RunAs::own);
                Pattern::new(pattern, kind, identity).map_err(|failure| failure.text())?;
                (Subject::Command { command: pattern.into(), kind, identity, cwd: None }, None)
            }
            _ => {
                return Err(say!(
                    "only its rules for files and for commands are carried over",
                    "只能导入针对文件和命令的规则"
                ));
            }
        };
    Ok(Rule { written_as, note, ..Rule::new(subject, action) })
}

/// MCPBox keeps many values as JSON inside a string.
fn unwrapped(value: &Value) -> Value {
    value.as_str().and_then(|text| text.parse().ok()).unwrap_or_else(|| value.clone())
}

/// A variant by its name, in any letter case.
fn named<T: DeserializeOwned>(name: &Value) -> Option<T> {
    serde_json::from_value(name.as_str()?.trim().to_lowercase().into()).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn carries_over_what_it_can_and_names_the_rest() {
        let permissions = json!({
            "preset": "ALLOW",
            "switches": { "fs.read": "allow" },
            "customSwitches": { "FS.READ": "Deny", "location": "ask" },
            "rules": [
                { "type": "path", "perm": "*", "path": "/sdcard/DCIM", "action": "deny" },
                { "type": "command", "perm": "shell.exec", "pattern": "pm list", "action": "allow" },
                { "type": "command", "pattern": "(", "match": "regex", "action": "deny" },
                { "type": "path", "perm": "shell.exec", "pattern": "/", "action": "allow" },
                { "type": "domain", "pattern": "example.org", "action": "allow" },
                { "type": "command", "pattern": "rm", "action": "allow", "enabled": false },
            ],
        });
        let values = json!({
            "permissions_json": permissions.to_string(), "tool_overrides": "read_file=ask;x=maybe;",
            "disabled_tools": "run_shell", "read_only": true, "approval_timeout": 0, "shell_timeout": "5000",
        });
        let mut policy = Policy::default();
        let resolve = |path: &str| Ok(path.replace("/sdcard", "/storage/emulated/0").into());
        let left = import_policy(&mut policy, values.as_object().unwrap(), resolve);

        assert_eq!(left.len(), 6, "{left:#?}");
        assert_eq!(
            (policy.preset, policy.switches[&Switch::FsRead]),
            (Some(Action::Allow), Action::Deny)
        );
        let rules: Vec<_> = policy
            .rules
            .iter()
            .map(|rule| format!("{} {}", rule.action, rule.text(None).en))
            .collect();
        let command = format!("allow commands that start with `pm list` as {}", RunAs::own());
        assert_eq!(rules, ["deny files in /storage/emulated/0/DCIM", &command]);
        assert_eq!(json!(policy.tools), json!({ "read_file": "ask", "run_shell": "deny" }));
        assert_eq!(
            (policy.read_only, policy.approval_timeout_ms, policy.command_timeout_ms),
            (true, 0, 5000)
        );
    }
}
