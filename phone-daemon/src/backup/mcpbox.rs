//! MCPBox's `settings.json`: what has a counterpart here is carried over, and the rest reported.

use huahua_protocol::Failure;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::settings::{Portable, joined};
use super::{Restore, unfit};
use crate::browser::engines::{Engine, Engines};
use crate::browser::settings::Settings as BrowserSettings;
use crate::files;
use crate::gate::policy::Policy;
use crate::packs::{CustomPacks, MAX_IDLE_RESET_MINUTES, PackSettings};
use crate::text::shortened;

/// The keys that [`Policy::adopt_mcpbox`] reads.
const POLICY_KEYS: [&str; 6] = [
    "permissions_json",
    "tool_overrides",
    "disabled_tools",
    "read_only",
    "approval_timeout",
    "shell_timeout",
];

pub(super) fn restore_settings(restore: &mut Restore, part: &Value) -> Result<(), Failure> {
    let mut values =
        Values(part["values"].as_object().ok_or_else(|| unfit("it has no `values`"))?.clone());
    let service = restore.daemon.files.clone();
    let resolve = |path: &str| service.resolve_for_rule(path);
    let mut left_out =
        restore.change(|policy: &mut Policy| Ok(policy.adopt_mcpbox(&values.0, resolve)))?;
    values.0.retain(|key, _| !POLICY_KEYS.contains(&key.as_str()));

    restore.change(|files: &mut files::Settings| {
        for root in values.take::<String>("roots").unwrap_or_default().lines().map(str::trim) {
            match resolve(root) {
                _ if root.is_empty() => {}
                Ok(path) if root.starts_with('/') && path.is_dir() => {
                    files.roots = joined(files.roots.clone(), &[path])
                }
                _ => left_out.push(format!(
                    "the root {:?}: there is no such folder here",
                    shortened(root, 200)
                )),
            }
        }
        values.set("trash", &mut files.trash);
        values.set("private_access", &mut files.private_access);
        values.set("max_upload_mb", &mut files.max_upload_mb);
        Ok(())
    })?;
    restore.change(|packs: &mut PackSettings| {
        values.set("ai_pack_control", &mut packs.agent_control);
        values.set("profile_ttl_minutes", &mut packs.idle_reset_minutes);
        let enabled = values.take("profile_ttl_enabled").unwrap_or(true);
        packs.idle_reset_minutes =
            if enabled { packs.idle_reset_minutes.min(MAX_IDLE_RESET_MINUTES) } else { 0 };
        Ok(())
    })?;
    let (packs, unfit_packs) =
        CustomPacks::from_mcpbox(&values.take::<String>("tool_packs_json").unwrap_or_default())?;
    restore.change(|ours: &mut CustomPacks| ours.merge(packs))?;
    left_out.extend(unfit_packs);
    restore_browser(restore, &mut values)?;

    if let Some(secrets) = &mut restore.secrets {
        secrets.add_mcpbox_token(&values.take::<String>("token").unwrap_or_default());
    }
    left_out.extend(
        values
            .0
            .keys()
            .map(|key| format!("the setting {:?}: {}", shortened(key, 100), reason(key))),
    );
    restore.report.left_out.extend(left_out);
    Ok(())
}

fn restore_browser(restore: &mut Restore, values: &mut Values) -> Result<(), Failure> {
    let theirs = values.take::<Vec<Engine>>("browser_engines_json").unwrap_or_default();
    let left_out = restore.change(|engines: &mut Engines| {
        let known = engines.all();
        let new = theirs.iter().filter(|engine| known.iter().all(|other| other.url != engine.url));
        let refused = new.filter_map(|it| engines.add(Some(&it.id), &it.title, &it.url).err());
        Ok(refused
            .map(|failure| format!("a search engine: {}", failure.detail))
            .collect::<Vec<_>>())
    })?;
    restore.report.left_out.extend(left_out);
    restore.change(|browser: &mut BrowserSettings| {
        values.set("browser_allow_lan", &mut browser.allow_lan);
        values.set("browser_max_pages", &mut browser.max_pages);
        values.set("browser_user_agent", &mut browser.user_agent);
        values.set("browser_default_engine", &mut browser.default_engine);
        browser.check()
    })
}

fn reason(key: &str) -> &'static str {
    match key {
        "token" => "secrets were not asked for",
        "token_enabled" => "HuAHua always needs a token",
        "port" | "bind_all" => "it is an option of `serve`",
        "full_access" => "add the root / instead",
        "memory_enabled" => "use the memory switch instead",
        "custom_tools_json" => "custom tools are a part of their own",
        _ if key.starts_with("console_") => "set the console's access in the console",
        _ => "HuAHua has no such setting, or its value is not valid",
    }
}

/// The settings that have not been carried over yet.
struct Values(Map<String, Value>);

impl Values {
    /// A number or a boolean may be stored as its text.
    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = self.0.get(key)?;
        let parsed =
            T::deserialize(value).ok().or_else(|| serde_json::from_str(value.as_str()?).ok());
        parsed.inspect(|_| drop(self.0.shift_remove(key)))
    }

    fn set<T: DeserializeOwned>(&mut self, key: &str, field: &mut T) {
        if let Some(value) = self.take(key) {
            *field = value;
        }
    }
}
