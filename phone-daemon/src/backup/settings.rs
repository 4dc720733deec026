//! The settings that a backup carries, and how each merges with what is there.
//!
//! What describes this machine stays out: its name, the console's password, and the trash.

use huahua_protocol::Failure;
use huahua_protocol::tools::memory::Mode;
use serde_json::{Map, Value, json};

use super::{Restore, unfit};
use crate::browser::engines::Engines;
use crate::browser::settings::Settings as BrowserSettings;
use crate::files;
use crate::gate::Protected;
use crate::gate::policy::Policy;
use crate::packs::{CustomPacks, PackSettings, Profiles};
use crate::store::{Setting, Store};

/// Lists and maps are joined, and for a single value the backup's wins.
pub(super) trait Portable: Setting {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        *self = backup;
        Ok(())
    }

    /// Takes back from the present value what describes this machine.
    fn keep_local(&mut self, _now: &Self) {}
}

struct Group {
    key: &'static str,
    export: fn(&Store) -> Result<Value, Failure>,
    restore: fn(&mut Restore, Value) -> Result<(), Failure>,
}

const GROUPS: [Group; 8] = [
    group::<Policy>(),
    group::<files::Settings>(),
    group::<Protected>(),
    group::<CustomPacks>(),
    group::<Profiles>(),
    group::<PackSettings>(),
    group::<BrowserSettings>(),
    group::<Engines>(),
];

const fn group<S: Portable>() -> Group {
    Group {
        key: S::KEY,
        export: |store| Ok(json!(store.setting::<S>()?)),
        restore: |restore, value| {
            let backup = serde_json::from_value(value)
                .map_err(|error| unfit(format!("{}: {error}", S::KEY)))?;
            restore.change(|setting: &mut S| setting.merge(backup))
        },
    }
}

pub(super) fn export(store: &Store) -> Result<Value, Failure> {
    GROUPS.iter().map(|group| Ok((group.key, (group.export)(store)?))).collect()
}

pub(super) fn restore(restore: &mut Restore, values: &Map<String, Value>) -> Result<(), Failure> {
    for (key, value) in values {
        match GROUPS.iter().find(|group| group.key == key) {
            Some(group) => (group.restore)(restore, value.clone())?,
            None => restore
                .report
                .left_out
                .push(format!("the setting {key:?}: HuAHua has none of that name")),
        }
    }
    Ok(())
}

impl Restore<'_> {
    /// Stages a setting, changed from what it is now or, when replacing, from its default.
    pub(super) fn change<S: Portable, T>(
        &mut self,
        change: impl FnOnce(&mut S) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let now = self.daemon.store.setting::<S>()?;
        let mut setting = if self.mode == Mode::Merge { S::clone(&now) } else { S::default() };
        let value = change(&mut setting)?;
        setting.keep_local(&now);
        self.staged.put(&setting).map(|()| value)
    }
}

impl Portable for Policy {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        let ours = std::mem::replace(self, backup);
        let rules = std::mem::replace(&mut self.rules, ours.rules);
        self.switches = ours.switches.into_iter().chain(self.switches.clone()).collect();
        self.tools = ours.tools.into_iter().chain(self.tools.clone()).collect();
        rules.into_iter().try_for_each(|rule| self.add_rule(rule))
    }
}

impl Portable for files::Settings {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        let ours = std::mem::replace(self, backup);
        self.roots = joined(ours.roots, &self.roots);
        Ok(())
    }
}

impl Portable for Protected {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        self.packages.extend(backup.packages);
        Ok(())
    }
}

impl Portable for CustomPacks {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        backup.0.into_iter().try_for_each(|pack| self.put(pack))
    }
}

impl Portable for Profiles {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        backup.0.into_iter().try_for_each(|(name, packs)| self.put(name, packs))
    }
}

impl Portable for PackSettings {}

impl Portable for BrowserSettings {
    fn merge(&mut self, backup: Self) -> Result<(), Failure> {
        let ours = std::mem::replace(self, backup);
        self.allowed = joined(ours.allowed, &self.allowed);
        self.check()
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
}

pub(super) fn joined<T: Clone + PartialEq>(mut ours: Vec<T>, theirs: &[T]) -> Vec<T> {
    for item in theirs {
        if !ours.contains(item) {
            ours.push(item.clone());
        }
    }
    ours
}
