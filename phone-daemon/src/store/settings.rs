//! Settings: typed values kept as JSON, and cached because the gate reads them on every call.

use std::sync::Arc;

use huahua_protocol::Failure;
use rusqlite::{OptionalExtension, Transaction};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::task::block_in_place;

use super::{Store, failed};
use crate::changes::Topic;

/// A group of settings. Give it `#[serde(default)]`, so that a value stored before a field
/// existed still loads. A change is announced under its key.
pub(crate) trait Setting:
    Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
    const KEY: &'static str;

    /// Refuses a value that must not be stored, whoever sets it.
    fn validate(&self) -> Result<(), Failure> {
        Ok(())
    }
}

/// Settings that wait to be stored together, as JSON by key.
#[derive(Default)]
pub(crate) struct Staged(Vec<(&'static str, String)>);

impl Staged {
    pub(crate) fn put<S: Setting>(&mut self, setting: &S) -> Result<(), Failure> {
        setting.validate()?;
        self.0.push((S::KEY, serde_json::to_string(setting).map_err(Failure::internal)?));
        Ok(())
    }

    fn write(&self, db: &Transaction) -> rusqlite::Result<()> {
        let mut replace = db.prepare_cached("REPLACE INTO settings VALUES (?, ?)")?;
        self.0.iter().try_for_each(|(key, json)| replace.execute((key, json)).map(drop))
    }
}

impl Store {
    pub(crate) fn setting<S: Setting>(&self) -> Result<Arc<S>, Failure> {
        let cached = self.settings.read().get(S::KEY).cloned();
        if let Some(setting) = cached.and_then(|any| any.downcast().ok()) {
            return Ok(setting);
        }
        // Loaded under the lock, so that an old value cannot land on top of a change.
        let mut cache = self.settings.write();
        let setting = cache.get(S::KEY).cloned().and_then(|any| any.downcast().ok());
        let setting = setting.map_or_else(|| self.load::<S>().map(Arc::new), Ok)?;
        cache.insert(S::KEY, setting.clone());
        Ok(setting)
    }

    /// Changes a setting, unless `change` fails. `change` must not change other settings.
    pub(crate) fn update<S: Setting, T>(
        &self,
        change: impl FnOnce(&mut S) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let _one_at_a_time = block_in_place(|| self.updating.lock());
        let mut setting = S::clone(&*self.setting()?);
        let value = change(&mut setting)?;
        let mut staged = Staged::default();
        staged.put(&setting)?;
        // A write that finds the disk full frees the reserve, so a second try can succeed.
        self.write(|db| staged.write(db)).or_else(|_| self.write(|db| staged.write(db)))?;
        self.settings.write().insert(S::KEY, Arc::new(setting));
        self.changes.announce(Topic(S::KEY));
        Ok(value)
    }

    /// Replaces a setting at once, and stores it as soon as the store is free. For a setting that
    /// one service owns and never passes to [`Self::update`].
    pub(crate) fn put_later<S: Setting>(self: &Arc<Self>, setting: S) {
        let mut staged = Staged::default();
        if staged.put(&setting).is_ok() {
            self.settings.write().insert(S::KEY, Arc::new(setting));
            self.write_later(Topic(S::KEY), move |db| staged.write(db));
        }
    }

    /// Stores the settings and makes the other change, all or nothing.
    pub(crate) fn write_with<T>(
        &self,
        staged: &Staged,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Failure> {
        let _one_at_a_time = block_in_place(|| self.updating.lock());
        let value = self.write(|db| staged.write(db).and_then(|()| change(db)))?;
        for (key, _) in &staged.0 {
            self.settings.write().remove(key);
            self.changes.announce(Topic(key));
        }
        Ok(value)
    }

    fn load<S: Setting>(&self) -> Result<S, Failure> {
        let json: Option<String> = self.read(|db| {
            db.query_row("SELECT value FROM settings WHERE key = ?", [S::KEY], |row| row.get(0))
                .optional()
        })?;
        json.map_or_else(|| Ok(S::default()), |json| serde_json::from_str(&json).map_err(failed))
    }
}
