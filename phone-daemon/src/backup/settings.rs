//! The settings that a backup carries, and how each merges with what is there.
//!
//! What describes this machine stays out: its name, the console's password, and the trash.

use huahua_protocol::tools::memory::Mode;
use huahua_protocol::{Failure, Text, packs, say};
use serde_json::{Map, Value, json};

use super::report::{Items, plain};
use super::{Restore, malformed, pack_ids};
use crate::browser::engines::Engines;
use crate::browser::settings::Settings as BrowserSettings;
use crate::files::{self, PrivateAccess};
use crate::gate::Protected;
use crate::gate::policy::Policy;
use crate::packs::{CustomPacks, PackSettings, Profiles};
use crate::screen::routines::Routines;
use crate::store::{Setting, Store};
use crate::text::{on_or_off, shortened, shown};

pub(super) trait Portable: Setting {
    /// Takes what the backup has, except where that would let agents do more than they may now.
    fn merge(&mut self, backup: Self) -> Result<(), Failure>;

    /// Lists all that the setting holds, for the report.
    fn describe(&self, items: &mut Items);

    /// Takes back from the present value what describes this machine.
    fn keep_local(&mut self, _now: &Self) {}
}

struct SettingGroup {
    key: &'static str,
    export: fn(&Store) -> Result<Value, Failure>,
    restore: fn(&mut Restore, Value) -> Result<(), Failure>,
}

const GROUPS: &[SettingGroup] = &[
    SettingGroup {
        key: Policy::KEY,
        export: exported::<Policy>,
        restore: |restore, value| {
            restore.policy = Some(serde_json::from_value(value).map_err(malformed)?);
            Ok(())
        },
    },
    group::<files::Settings>(),
    group::<Protected>(),
    group::<CustomPacks>(),
    group::<Profiles>(),
    group::<PackSettings>(),
    group::<BrowserSettings>(),
    group::<Engines>(),
    group::<Routines>(),
];

const fn group<S: Portable>() -> SettingGroup {
    SettingGroup {
        key: S::KEY,
        export: exported::<S>,
        restore: |restore, value| {
            restore.stage::<S>(serde_json::from_value(value).map_err(malformed)?)
        },
    }
}

fn exported<S: Setting>(store: &Store) -> Result<Value, Failure> {
    Ok(json!(store.setting::<S>()?))
}

pub(super) fn export(store: &Store) -> Result<Value, Failure> {
    GROUPS.iter().map(|group| Ok((group.key, (group.export)(store)?))).collect()
}

/// A group that the backup lacks, as one from an earlier version may, stays as it is.
pub(super) fn restore(
    restore: &mut Restore,
    mut values: Map<String, Value>,
) -> Result<(), Failure> {
    pack_ids::rename_in_settings(&mut values);
    for (key, value) in values {
        match GROUPS.iter().find(|group| group.key == key) {
            Some(group) => (group.restore)(restore, value)?,
            None => {
                let key = shortened(&key, 100);
                restore.report.left_out.push(say!(
                    "The setting {key:?}: HuAHua has none of that name",
                    "设置项“{key}”：HuAHua 没有这项设置"
                ));
            }
        }
    }
    Ok(())
}

impl Restore<'_> {
    /// Stages the backup's value, or its merge with the present one, and reports the difference.
    pub(super) fn stage<S: Portable>(&mut self, mut backup: S) -> Result<(), Failure> {
        let now = self.daemon.store.setting::<S>()?;
        backup.keep_local(&now);
        backup.validate()?;
        let mut setting = backup.clone();
        if self.mode == Mode::Merge {
            setting = S::clone(&now);
            setting.merge(backup.clone())?;
        }
        self.report.note_not_merged(items(&backup), &items(&setting));
        self.report.compare(items(&*now), items(&setting));
        self.staged.put(&setting)
    }
}

fn items(setting: &impl Portable) -> Items {
    let mut items = Items::default();
    setting.describe(&mut items);
    items
}

impl Portable for files::Settings {
    /// No root is added, since a root lets agents reach more.
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        if backup.private_access == PrivateAccess::Off || self.private_access == PrivateAccess::Full
        {
            self.private_access = backup.private_access;
        }
        self.trash |= backup.trash;
        self.trash_quota_mb = self.trash_quota_mb.max(backup.trash_quota_mb);
        self.max_upload_mb = self.max_upload_mb.min(backup.max_upload_mb);
        self.upload_stall_seconds = backup.upload_stall_seconds;
        Ok(())
    }

    fn describe(&self, items: &mut Items) {
        for root in self.roots.iter().map(|root| shown(root)) {
            items.add(say!("The root {root}", "根目录 {root}"), Text::default());
        }
        let private = match self.private_access {
            PrivateAccess::Off => say!("closed", "禁止"),
            PrivateAccess::Read => say!("read", "只读"),
            PrivateAccess::Full => say!("full", "读写"),
        };
        items.add(say!("Private folders", "私有目录"), private);
        items.add(say!("Trash", "回收站"), on_or_off(self.trash));
        items.add(say!("Size of the trash, in MB", "回收站容量（MB）"), plain(self.trash_quota_mb));
        items.add(say!("Largest upload, in MB", "单次上传上限（MB）"), plain(self.max_upload_mb));
        let stall = say!("Seconds for a stalled upload", "上传停滞的时限（秒）");
        items.add(stall, plain(self.upload_stall_seconds));
    }
}

impl Portable for Protected {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        self.packages.extend(backup.packages);
        Ok(())
    }

    fn describe(&self, items: &mut Items) {
        for package in &self.packages {
            items.add(
                say!("The protected app {package}", "受保护的应用 {package}"),
                Text::default(),
            );
        }
    }
}

impl Portable for CustomPacks {
    /// A pack that is here gains no tool, since clients may have been granted it.
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        for pack in backup.0 {
            if self.get(&pack.id).is_none() {
                self.put(pack)?;
            }
        }
        Ok(())
    }

    fn describe(&self, items: &mut Items) {
        for pack in &self.0 {
            let id = &pack.id;
            items.add(
                say!("The pack {id}", "工具包 {id}"),
                Text::list(pack.tools.iter().map(plain)),
            );
        }
    }
}

impl Portable for Profiles {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        backup.0.into_iter().try_for_each(|(name, packs)| self.put(name, packs))
    }

    fn describe(&self, items: &mut Items) {
        for (name, ids) in &self.0 {
            items.add(say!("The profile {name}", "配置档 {name}"), packs::titles(ids));
        }
    }
}

impl Portable for PackSettings {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        *self = Self { agent_control: self.agent_control && backup.agent_control, ..backup };
        Ok(())
    }

    fn describe(&self, items: &mut Items) {
        let control = say!("Agents arrange their own tool list", "智能体整理自己的工具列表");
        items.add(control, on_or_off(self.agent_control));
        let idle = say!("Idle minutes before a tool list is reset", "工具列表重置前的空闲分钟数");
        items.add(idle, plain(self.idle_reset_minutes));
    }
}

impl Portable for BrowserSettings {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        let ours = std::mem::replace(self, backup);
        self.allow_lan &= ours.allow_lan;
        self.allowed = ours.allowed;
        Ok(())
    }

    fn describe(&self, items: &mut Items) {
        let all = say!("The browser reaches every private address", "浏览器可访问所有内网地址");
        items.add(all, on_or_off(self.allow_lan));
        for host in &self.allowed {
            items.add(say!("The browser reaches {host}", "浏览器可访问 {host}"), Text::default());
        }
        items.add(say!("Most open pages", "页面数上限"), plain(self.max_pages));
        items.add(say!("Seconds for a page", "网页时限（秒）"), plain(self.timeout_seconds));
        items.add(say!("User agent", "用户代理"), plain(&self.user_agent));
        items.add(say!("Search engine", "搜索引擎"), plain(&self.default_engine));
    }

    /// A program to run is not taken from a file.
    fn keep_local(&mut self, now: &Self) {
        self.chromium.clone_from(&now.chromium);
    }
}

impl Portable for Engines {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        let known: Vec<_> = self.all().into_iter().map(|engine| engine.id).collect();
        let mut new = backup.all().into_iter().filter(|engine| !known.contains(&engine.id));
        new.try_for_each(|engine| self.add(Some(&engine.id), &engine.title, &engine.url))
    }

    fn describe(&self, items: &mut Items) {
        for engine in self.all() {
            let id = engine.id;
            items.add(say!("The search engine {id}", "搜索引擎 {id}"), plain(engine.url));
        }
    }
}

impl Portable for Routines {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        Routines::merge(self, backup, false);
        Ok(())
    }

    fn describe(&self, items: &mut Items) {
        for routine in &self.routines {
            let name = &routine.name;
            items.add(say!("The routine {name}", "例程 {name}"), Text::list(routine.lines()));
        }
    }
}
