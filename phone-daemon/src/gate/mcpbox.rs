//! Reads the permissions in a backup of MCPBox.

use std::path::PathBuf;

use huahua_protocol::Failure;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::command::{self, Pattern};
use super::policy::{Action, MAX_TIME_MS, Policy};
use super::rule::{Match, Rule, Subject};
use super::{RunAs, Switch};
use crate::text::shortened;

impl Policy {
    /// Lays MCPBox's settings over this policy, and returns what could not be carried over.
    ///
    /// `values` is the object of that name in `settings.json`. `resolve` resolves a rule's path.
    pub(crate) fn adopt_mcpbox(
        &mut self,
        values: &Map<String, Value>,
        resolve: impl Fn(&str) -> Result<PathBuf, Failure>,
    ) -> Vec<String> {
        let mut left = Vec::new();
        let text = |key: &str| values.get(key).and_then(Value::as_str).unwrap_or_default();
        match values.get("permissions_json").filter(|it| !it.is_null() && *it != "").map(unwrapped)
        {
            Some(permissions) if permissions.is_object() => {
                self.adopt_switches(&permissions, &mut left);
                for entry in permissions["rules"].as_array().into_iter().flatten() {
                    let added = rule(entry, &resolve).and_then(|rule| self.adopt_rule(rule));
                    left.extend(added.err().map(|why| {
                        format!("the rule {}: {why}", shortened(&entry.to_string(), 200))
                    }));
                }
            }
            Some(_) => left.push("permissions_json: it is not a JSON object".into()),
            None => {}
        }
        for entry in text("tool_overrides").split(';').filter(|entry| !entry.trim().is_empty()) {
            let (name, state) = entry.split_once('=').unwrap_or((entry, ""));
            match named(&state.into()) {
                Some(action) => _ = self.tools.insert(name.trim().into(), action),
                None if state.trim().eq_ignore_ascii_case("follow") => {
                    _ = self.tools.remove(name.trim())
                }
                None => {
                    left.push(format!("the tool state {entry:?}: it is not allow, ask or deny"))
                }
            }
        }
        for name in text("disabled_tools").split(',').map(str::trim).filter(|name| !name.is_empty())
        {
            self.tools.insert(name.into(), Action::Deny);
        }
        for key in ["read_only", "approval_timeout", "shell_timeout"] {
            match (key, values.get(key).map(unwrapped).unwrap_or_default()) {
                (_, Value::Null) => {}
                ("read_only", Value::Bool(on)) => self.read_only = on,
                (_, value) => match value.as_u64().filter(|ms| *ms <= MAX_TIME_MS) {
                    Some(ms) if key == "approval_timeout" => self.approval_timeout_ms = ms,
                    Some(ms) if key == "shell_timeout" => self.command_timeout_ms = ms,
                    _ => left.push(format!("{key}: its value is not valid")),
                },
            }
        }
        left
    }

    fn adopt_switches(&mut self, permissions: &Value, left: &mut Vec<String>) {
        // Under a preset MCPBox keeps the owner's own values aside.
        self.set_preset(named(&permissions["preset"]));
        let own = &permissions[if self.preset.is_some() { "customSwitches" } else { "switches" }];
        for (name, action) in own.as_object().into_iter().flatten() {
            match (name.parse(), named(action)) {
                (Ok(switch), Some(action)) => _ = self.switches.insert(switch, action),
                _ => left
                    .push(format!("the switch {name} = {action}: there is no such setting here")),
            }
        }
    }

    /// Of two rules on one subject, the stricter stays.
    fn adopt_rule(&mut self, rule: Rule) -> Result<(), String> {
        if self.rules.iter().any(|kept| {
            kept.client_id.is_none() && kept.subject == rule.subject && kept.action >= rule.action
        }) {
            return Ok(());
        }
        self.add_rule(rule).map_err(|failure| failure.detail)
    }
}

fn rule(entry: &Value, resolve: impl Fn(&str) -> Result<PathBuf, Failure>) -> Result<Rule, String> {
    if entry["enabled"] == false {
        return Err("it is switched off".into());
    }
    let action = named(&entry["action"]).ok_or("its action is not allow, ask or deny")?;
    let pattern = [&entry["pattern"], &entry["path"]].into_iter().filter_map(Value::as_str);
    let pattern =
        pattern.map(command::trimmed).find(|it| !it.is_empty()).ok_or("it has no pattern")?;
    let switch = entry["perm"].as_str().filter(|perm| *perm != "*").map(str::parse::<Switch>);
    let switch = switch.transpose().map_err(|_| "there is no such switch here")?;
    let note = entry["note"].as_str().unwrap_or_default().to_owned();
    let (subject, written_as) =
        match entry["type"].as_str().unwrap_or("path").to_lowercase().as_str() {
            "path" if switch.is_none_or(Switch::guards_files) => {
                let path = resolve(pattern).map_err(|failure| failure.detail)?;
                let written_as =
                    Some(PathBuf::from(pattern)).filter(|it| it.is_absolute() && *it != path);
                (Subject::Path { path, switch }, written_as)
            }
            "command" if switch.is_none_or(|switch| switch == Switch::ShellExec) => {
                let kind = if entry["match"].is_null() {
                    Some(Match::Prefix)
                } else {
                    named(&entry["match"])
                };
                let kind = kind.ok_or("there is no such kind of match here")?;
                let identity = (action == Action::Allow).then(RunAs::own);
                Pattern::new(pattern, kind, identity).map_err(|failure| failure.detail)?;
                (Subject::Command { command: pattern.into(), kind, identity, cwd: None }, None)
            }
            _ => return Err("only rules for files and for commands exist here".into()),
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
        let left = policy.adopt_mcpbox(values.as_object().unwrap(), resolve);

        assert_eq!(left.len(), 6, "{left:#?}");
        assert_eq!(
            (policy.preset, policy.switches[&Switch::FsRead]),
            (Some(Action::Allow), Action::Deny)
        );
        let rules: Vec<_> =
            policy.rules.iter().map(|it| format!("{} {}", it.action, it.text(None).en)).collect();
        let command = format!("allow commands that start with `pm list` as {}", RunAs::own());
        assert_eq!(rules, ["deny files in /storage/emulated/0/DCIM", &command]);
        assert_eq!(json!(policy.tools), json!({ "read_file": "ask", "run_shell": "deny" }));
        assert_eq!(
            (policy.read_only, policy.approval_timeout_ms, policy.command_timeout_ms),
            (true, 0, 5000)
        );
    }
}
