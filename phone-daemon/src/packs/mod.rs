//! What a client may call, and which of that it lists.
//!
//! The *grant* is the owner's and holds on every call. Profiles, and what an agent shows or hides,
//! only choose among the granted tools, to keep a model's context small.

mod custom;
mod profiles;

use std::collections::BTreeSet;
use std::sync::Arc;

use huahua_protocol::{Failure, now_ms, packs, say};
use serde::{Deserialize, Serialize};

use crate::access::Client;
use crate::changes::Topic;
use crate::store::{Setting, Store};
pub(crate) use custom::{CustomPacks, Pack, no_such_pack};
use profiles::Adjustments;
pub(crate) use profiles::{Adjustment, ProfileName, Profiles};

pub(crate) const MAX_IDLE_RESET_MINUTES: u32 = 24 * 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PackSettings {
    /// Whether agents have the five pack tools.
    pub(crate) agent_control: bool,
    /// After this long without a call, what an agent showed or hid is undone; 0 for never.
    pub(crate) idle_reset_minutes: u32,
}

impl Default for PackSettings {
    fn default() -> Self {
        Self { agent_control: false, idle_reset_minutes: 30 }
    }
}

impl Setting for PackSettings {
    const KEY: &'static str = "pack_settings";

    fn validate(&self) -> Result<(), Failure> {
        if self.idle_reset_minutes > MAX_IDLE_RESET_MINUTES {
            return Err(Failure::invalid(say!(
                "The idle reset is at most {MAX_IDLE_RESET_MINUTES} minutes, or 0.",
                "空闲重置的时间最长为 {MAX_IDLE_RESET_MINUTES} 分钟；填 0 表示从不。"
            )));
        }
        Ok(())
    }
}

impl PackSettings {
    fn idle_reset_ms(&self) -> i64 {
        match self.idle_reset_minutes {
            0 => i64::MAX,
            minutes => i64::from(minutes) * 60_000,
        }
    }

    fn keeps(&self, adjustment: &Adjustment) -> bool {
        self.agent_control && now_ms().saturating_sub(adjustment.used_at_ms) < self.idle_reset_ms()
    }
}

pub(crate) struct Packs {
    store: Arc<Store>,
}

impl Packs {
    pub(crate) fn new(store: Arc<Store>) -> Self {
        Self { store }
    }

    /// Whether the owner gave the client this tool: by its built-in pack, or by a pack of theirs.
    pub(crate) fn grants(&self, client: &Client, tool: &str, pack: &str) -> Result<bool, Failure> {
        if has_built_in(client, pack) {
            return Ok(true);
        }
        let custom = self.store.setting::<CustomPacks>()?;
        let mut granted = client.packs.iter().filter_map(|id| custom.get(id));
        Ok(granted.any(|pack| pack.author.is_none() && pack.holds(tool)))
    }

    /// The ids of the packs whose granted tools the client lists in this profile.
    pub(crate) fn shown(
        &self,
        client: &Client,
        profile: &ProfileName,
    ) -> Result<BTreeSet<String>, Failure> {
        let profiles = self.store.setting::<Profiles>()?;
        // A paired host cannot name a profile, so its card alone is the owner's choice.
        let choice = profiles.0.get(profile).filter(|_| client.host.is_none());
        let choice = choice.filter(|ids| !ids.iter().any(|id| id == packs::ALL));
        let mut shown: BTreeSet<_> = match choice {
            Some(ids) => ids.iter().cloned().collect(),
            None => {
                let built_in = packs::BUILT_IN.iter().map(|&(id, _)| id);
                let built_in = built_in.filter(|id| has_built_in(client, id)).map(str::to_owned);
                built_in.chain(client.packs.iter().cloned()).collect()
            }
        };
        if let Some(own) =
            self.adjustments()?.into_iter().find(|adjustment| adjustment.is_of(&client.id, profile))
        {
            shown.retain(|id| !own.hidden.contains(id));
            shown.extend(own.shown);
        }
        shown.insert(packs::CORE.into());
        Ok(shown)
    }

    /// The adjustments that are in force.
    pub(crate) fn adjustments(&self) -> Result<Vec<Adjustment>, Failure> {
        let settings = self.store.setting::<PackSettings>()?;
        let all = self.store.setting::<Adjustments>()?;
        Ok(all.0.iter().filter(|adjustment| settings.keeps(adjustment)).cloned().collect())
    }

    /// Shows or hides a pack for one client in one profile.
    pub(crate) fn adjust(
        &self,
        client: &Client,
        profile: &ProfileName,
        pack: &str,
        shown: bool,
    ) -> Result<(), Failure> {
        let settings = self.store.setting::<PackSettings>()?;
        self.change(|all: &mut Adjustments| {
            all.0.retain(|adjustment| settings.keeps(adjustment));
            all.touch(&client.id, profile, now_ms()).set(pack, shown);
            Ok(())
        })
    }

    /// Returns to the owner's choice wherever `which` says so.
    pub(crate) fn reset(&self, which: impl Fn(&Adjustment) -> bool) -> Result<(), Failure> {
        self.change(|all: &mut Adjustments| {
            all.0.retain(|adjustment| !which(adjustment));
            Ok(())
        })
    }

    /// Puts off the idle reset, or carries it out if it is due.
    pub(crate) fn note_use(&self, client: &Client, profile: &ProfileName) {
        let note = || {
            let all = self.store.setting::<Adjustments>()?;
            let Some(own) = all.0.iter().find(|adjustment| adjustment.is_of(&client.id, profile))
            else {
                return Ok(());
            };
            let settings = self.store.setting::<PackSettings>()?;
            if !settings.keeps(own) {
                return self.reset(|adjustment| !settings.keeps(adjustment));
            }
            // Near enough, and most calls then write nothing.
            if now_ms().saturating_sub(own.used_at_ms) < settings.idle_reset_ms() / 30 {
                return Ok(());
            }
            self.store.update(|all: &mut Adjustments| {
                all.touch(&client.id, profile, now_ms());
                Ok(())
            })
        };
        if let Err(failure) = note() {
            tracing::warn!("the use of a profile is not saved: {failure}");
        }
    }

    /// Deletes a custom pack, if `check` agrees, and takes it out of every profile.
    pub(crate) fn delete(
        &self,
        id: &str,
        check: impl FnOnce(&CustomPacks) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.change(|custom: &mut CustomPacks| check(custom).and_then(|()| custom.remove(id)))?;
        self.change(|profiles: &mut Profiles| {
            profiles.0.values_mut().for_each(|ids| ids.retain(|other| other != id));
            Ok(())
        })?;
        self.change(|all: &mut Adjustments| {
            for adjustment in &mut all.0 {
                adjustment.shown.remove(id);
                adjustment.hidden.remove(id);
            }
            Ok(())
        })
    }

    /// Changes one of this module's settings, and tells whoever lists tools.
    pub(crate) fn change<S: Setting, T>(
        &self,
        change: impl FnOnce(&mut S) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let value = self.store.update(change)?;
        self.store.changes.announce(Topic::TOOLS);
        Ok(value)
    }
}

/// A token client always has `core`; a paired host has only what its card named.
fn has_built_in(client: &Client, pack: &str) -> bool {
    packs::covers(&client.packs, pack) || (pack == packs::CORE && client.host.is_none())
}
