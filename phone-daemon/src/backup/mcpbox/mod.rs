//! Reads a backup of MCPBox. Of its `settings.json`, what has a counterpart here is carried over, and the rest reported.

mod policy;
mod stats;

use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, Text, say};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Restore, cannot_restore, pack_ids};
use crate::browser::engines::{Engine, Engines};
use crate::browser::settings::Settings as BrowserSettings;
use crate::files;
use crate::gate::policy::Policy;
use crate::packs::{CustomPacks, MAX_IDLE_RESET_MINUTES, Pack, PackSettings};
use crate::store::Setting;
use crate::text::shortened;
pub(crate) use policy::import_policy;
pub(crate) use stats::read_totals;

/// The keys that [`import_policy`] reads.
const POLICY_KEYS: [&str; 6] = [
    "permissions_json",
    "tool_overrides",
    "disabled_tools",
    "read_only",
    "approval_timeout",
    "shell_timeout",
];

/// Turns MCPBox's values into our settings, which are then restored as those of our own backup are.
pub(super) fn restore_settings(restore: &mut Restore, part: &Value) -> Result<(), Failure> {
    let all = part["values"].as_object().cloned().unwrap_or_default();
    let mut values = Values(all.clone());
    restore_policy(restore, &mut values)?;
    restore_files(restore, &mut values)?;
    restore_packs(restore, &mut values)?;
    restore_browser(restore, &mut values)?;
    if let Some(secrets) = &mut restore.secrets {
        secrets.add_mcpbox_token(&values.take::<String>("token").unwrap_or_default());
    }
    // Otherwise any JSON with `values` would replace every setting with its default.
    if values.0.len() == all.len() {
        return Err(cannot_restore(say!(
            "it holds no setting of HuAHua or MCPBox",
            "其中没有 HuAHua 或 MCPBox 的任何设置"
        )));
    }
    restore.report.left_out.extend(values.0.keys().map(|key| {
        let name = shortened(key, 100);
        say!("The setting {name:?}: {why}", "设置项“{name}”：{why}", why = reason(key))
    }));
    Ok(())
}

/// What a setting is where MCPBox's file says nothing: as it is now or, when replacing, its default.
fn base<S: Setting>(restore: &Restore) -> Result<S, Failure> {
    Ok(match restore.mode {
        Mode::Merge => S::clone(&*restore.daemon.store.setting()?),
        Mode::Replace => S::default(),
    })
}

fn restore_policy(restore: &mut Restore, values: &mut Values) -> Result<(), Failure> {
    let mut policy = Policy { rules: Vec::new(), ..base(restore)? };
    let resolve = |path: &str| restore.daemon.files.resolve_for_rule(path);
    let left_out = import_policy(&mut policy, &values.0, resolve);
    values.0.retain(|key, _| !POLICY_KEYS.contains(&key.as_str()));
    restore.report.left_out.extend(left_out);
    restore.policy = Some(policy);
    Ok(())
}

fn restore_files(restore: &mut Restore, values: &mut Values) -> Result<(), Failure> {
    let mut files: files::Settings = base(restore)?;
    let roots = values.take::<String>("roots").unwrap_or_default();
    for root in roots.lines().map(str::trim).filter(|root| !root.is_empty()) {
        match restore.daemon.files.resolve_for_rule(root) {
            Ok(path) if files.roots.contains(&path) => {}
            Ok(path) if root.starts_with('/') && path.is_dir() => files.roots.push(path),
            _ => {
                let root = shortened(root, 200);
                restore.report.left_out.push(say!(
                    "The root {root:?}: there is no such folder here",
                    "根目录“{root}”：这里没有这个文件夹"
                ));
            }
        }
    }
    values.set("trash", &mut files.trash);
    values.set("private_access", &mut files.private_access);
    values.set("max_upload_mb", &mut files.max_upload_mb);
    restore.stage(files)
}

fn restore_packs(restore: &mut Restore, values: &mut Values) -> Result<(), Failure> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum PackList {
        Bare(Vec<Pack>),
        Wrapped { packs: Vec<Pack> },
    }

    let mut settings: PackSettings = base(restore)?;
    values.set("ai_pack_control", &mut settings.agent_control);
    values.set("profile_ttl_minutes", &mut settings.idle_reset_minutes);
    let enabled = values.take("profile_ttl_enabled").unwrap_or(true);
    settings.idle_reset_minutes =
        if enabled { settings.idle_reset_minutes.min(MAX_IDLE_RESET_MINUTES) } else { 0 };
    restore.stage(settings)?;

    let (PackList::Bare(listed) | PackList::Wrapped { packs: listed }) =
        values.take("tool_packs_json").unwrap_or(PackList::Bare(Vec::new()));
    let mut packs = CustomPacks::default();
    for pack in listed {
        let id = shortened(&pack.id, 100);
        if let Err(failure) =
            packs.put(Pack { id: pack_ids::renamed(&pack.id), author: None, ..pack })
        {
            let line = say!("The pack {id:?}: {why}", "工具包“{id}”：{why}", why = failure.text());
            restore.report.left_out.push(line);
        }
    }
    restore.stage(packs)
}

fn restore_browser(restore: &mut Restore, values: &mut Values) -> Result<(), Failure> {
    let mut engines: Engines = base(restore)?;
    let known = engines.all();
    for Engine { id, title, url } in
        values.take::<Vec<_>>("browser_engines_json").unwrap_or_default()
    {
        if known.iter().all(|other| other.url != url)
            && let Err(failure) = engines.add(Some(&id), &title, &url)
        {
            let line = say!("A search engine: {why}", "一个搜索引擎：{why}", why = failure.text());
            restore.report.left_out.push(line);
        }
    }
    restore.stage(engines)?;

    let mut browser: BrowserSettings = base(restore)?;
    values.set("browser_allow_lan", &mut browser.allow_lan);
    values.set("browser_max_pages", &mut browser.max_pages);
    values.set("browser_user_agent", &mut browser.user_agent);
    values.set("browser_default_engine", &mut browser.default_engine);
    restore.stage(browser)
}

fn reason(key: &str) -> Text {
    match key {
        "token" => say!("secrets were not asked for", "没有勾选机密"),
        "token_enabled" => say!("HuAHua always needs a token", "HuAHua 始终需要令牌"),
        "port" | "bind_all" => say!("it is an option of `serve`", "它是 `serve` 命令的选项"),
        "full_access" => say!("add the root / instead", "请改为添加根目录 /"),
        "memory_enabled" => say!("use the memory switch instead", "请改用“使用记忆”开关"),
        "custom_tools_json" => {
            say!("custom tools are a part of their own", "自定义工具是备份中单独的一部分")
        }
        _ if key.starts_with("console_") => {
            say!("set the console's access in the console", "请在“设置”里配置控制台的访问")
        }
        _ => say!(
            "HuAHua has no such setting, or its value is not valid",
            "HuAHua 没有这项设置，或它的值无效"
        ),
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
