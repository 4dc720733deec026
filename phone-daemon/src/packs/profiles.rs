//! Profiles: named choices of which packs a client lists. They arrange a list and grant nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use huahua_protocol::failure::LIMIT_EXCEEDED;
use huahua_protocol::{Failure, say};
use serde::{Deserialize, Serialize};

use crate::store::Setting;
use crate::text::shortened;

const MAX_NAME_CHARS: usize = 32;
const MAX_PROFILES: usize = 256;
/// One more drops the client's least recently used.
const MAX_ADJUSTMENTS_PER_CLIENT: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct ProfileName(String);

impl Default for ProfileName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl TryFrom<String> for ProfileName {
    type Error = Failure;

    fn try_from(name: String) -> Result<Self, Failure> {
        static SHAPE: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            // Marks are part of the letters of Thai, Hindi and decomposed accents.
            regex::Regex::new(r"^[\p{L}\p{M}\p{N}._ -]+$").expect("a valid pattern")
        });
        let fits = name.chars().count() <= MAX_NAME_CHARS && name.trim() == name;
        if fits && name != "." && !name.contains("..") && SHAPE.is_match(&name) {
            return Ok(Self(name));
        }
        let name = shortened(&name, 2 * MAX_NAME_CHARS);
        Err(Failure::invalid(say!(
            "{name:?} cannot name a profile. Use 1 to {MAX_NAME_CHARS} letters, digits, inner spaces, \
             `.`, `-` and `_`, without `..`.",
            "“{name}”不能作为配置档的名称。请使用 1 到 {MAX_NAME_CHARS} 个文字、数字、空格、点、短横线或下划线，且不含连续的点。"
        )))
    }
}

impl fmt::Display for ProfileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The owner's choice of packs for each profile. Without one, a client lists all that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Profiles(pub(crate) BTreeMap<ProfileName, Vec<String>>);

impl Setting for Profiles {
    const KEY: &'static str = "profiles";

    fn validate(&self) -> Result<(), Failure> {
        if self.0.len() > MAX_PROFILES {
            let detail = say!(
                "There are {MAX_PROFILES} profiles. Delete one first.",
                "配置档已达 {MAX_PROFILES} 个，请先删除一个。"
            );
            return Err(Failure::new(LIMIT_EXCEEDED, detail));
        }
        Ok(())
    }
}

impl Profiles {
    pub(crate) fn put(&mut self, name: ProfileName, packs: Vec<String>) -> Result<(), Failure> {
        self.0.insert(name, packs);
        self.validate()
    }
}

/// What one agent has shown and hidden in one profile. It affects no other client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Adjustment {
    pub(crate) client_id: String,
    pub(crate) profile: ProfileName,
    pub(crate) shown: BTreeSet<String>,
    pub(crate) hidden: BTreeSet<String>,
    pub(crate) used_at_ms: i64,
}

impl Adjustment {
    pub(crate) fn is_of(&self, client_id: &str, profile: &ProfileName) -> bool {
        self.client_id == client_id && self.profile == *profile
    }

    pub(super) fn set(&mut self, pack: &str, shown: bool) {
        let (into, from) = match shown {
            true => (&mut self.shown, &mut self.hidden),
            false => (&mut self.hidden, &mut self.shown),
        };
        from.remove(pack);
        into.insert(pack.to_owned());
    }
}

/// Least recently used first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Adjustments(pub(super) Vec<Adjustment>);

impl Setting for Adjustments {
    const KEY: &'static str = "pack_adjustments";
}

impl Adjustments {
    /// The client's adjustment of the profile, made if need be, and marked as used at `now_ms`.
    pub(super) fn touch(
        &mut self,
        client_id: &str,
        profile: &ProfileName,
        now_ms: i64,
    ) -> &mut Adjustment {
        let former =
            self.0.extract_if(.., |adjustment| adjustment.is_of(client_id, profile)).next();
        let (shown, hidden) =
            former.map(|adjustment| (adjustment.shown, adjustment.hidden)).unwrap_or_default();
        let own = |adjustment: &Adjustment| adjustment.client_id == client_id;
        let full = self.0.iter().filter(|adjustment| own(adjustment)).count()
            >= MAX_ADJUSTMENTS_PER_CLIENT;
        if let Some(oldest) = self.0.iter().position(own).filter(|_| full) {
            self.0.remove(oldest);
        }
        let (client_id, profile, last) = (client_id.to_owned(), profile.clone(), self.0.len());
        self.0.push(Adjustment { client_id, profile, shown, hidden, used_at_ms: now_ms });
        &mut self.0[last]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_may_be_in_any_script_but_is_never_a_path() {
        let is_valid = |name: &str| ProfileName::try_from(name.to_owned()).is_ok();
        for name in ["work", "写作 2", "काम", "v1.2_a-b", &"字".repeat(32)] {
            assert!(is_valid(name), "{name}");
        }
        for name in ["", " ", " a", ".", "..", "a..b", "a/b", "a\\b", "a\n", &"a".repeat(33)] {
            assert!(!is_valid(name), "{name:?}");
        }
    }
}
