//! Which phones a command line means.

use anyhow::{bail, ensure};
use huahua_protocol::card::Card;

use crate::link::Target;
use crate::phone::Endpoint;
use crate::state::{Profile, StateDir};

pub(super) const NONE_PAIRED: &str = "no phone is paired yet: make a card on the phone, and run \
    `huahua-host install CLIENT CARD`. If you have, `huahua-host doctor CARD` finds what is in the way";

pub(super) enum PhoneSelection {
    Card(Card),
    Device(String),
    All,
}

impl PhoneSelection {
    /// For commands that take a card, a device or neither.
    pub(super) fn of(card: Option<&str>, device: Option<String>) -> anyhow::Result<Self> {
        Ok(match card {
            Some(card) => Self::Card(super::card::read(card)?),
            None => device.map_or(Self::All, Self::Device),
        })
    }

    /// Endpoints replace the search for one phone. For several they add to it, and each phone's
    /// key tells which is whose.
    pub(super) fn targets(
        &self,
        state: &StateDir,
        endpoints: &[Endpoint],
    ) -> anyhow::Result<Vec<Target>> {
        let mdns = endpoints.is_empty() || matches!(self, Self::All);
        let stored = |profile| Target {
            profile,
            paired: true,
            card: None,
            endpoints: endpoints.into(),
            mdns,
        };
        let targets: Vec<_> = match self {
            Self::All => state.profiles()?.into_values().map(stored).collect(),
            Self::Device(id) => vec![stored(paired(state, id)?)],
            Self::Card(card) => {
                let known = state.profiles()?.remove(&card.device_id);
                let mut target = stored(Profile::from(card));
                target.paired = known.is_some_and(|known| known.device_key == card.device_key);
                target.card = Some(card.clone());
                target.endpoints.extend(card.endpoint.parse().ok().filter(|_| mdns));
                vec![target]
            }
        };
        ensure!(!targets.is_empty(), NONE_PAIRED);
        Ok(targets)
    }
}

/// The paired phone with this id, or the only one with this name.
pub(super) fn paired(state: &StateDir, id: &str) -> anyhow::Result<Profile> {
    let mut profiles = state.profiles()?;
    if let Some(profile) = profiles.remove(id) {
        return Ok(profile);
    }
    let mut named =
        profiles.into_values().filter(|phone| phone.display_name.eq_ignore_ascii_case(id));
    match (named.next(), named.next()) {
        (Some(profile), None) => Ok(profile),
        (Some(_), Some(_)) => {
            bail!("several phones are called {id:?}: use an id from `huahua-host devices`")
        }
        (None, _) => {
            bail!("no phone {id:?} is paired: see `huahua-host devices`, or connect with a card")
        }
    }
}
