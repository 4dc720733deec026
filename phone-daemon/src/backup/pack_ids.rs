//! An older backup may hold a custom pack with an id that is built in now. As in the store's
//! migration it becomes `ID.custom`, so that no grant of it turns into one of the built-in pack.

use serde_json::{Map, Value};

use crate::packs::{CustomPacks, Profiles};
use crate::store::Setting;

const NOW_BUILT_IN: [&str; 3] = ["apps", "notifications", "clipboard"];

pub(super) fn renamed(id: &str) -> String {
    let is_taken = NOW_BUILT_IN.iter().any(|built_in| built_in.eq_ignore_ascii_case(id));
    if is_taken { format!("{id}.custom") } else { id.to_owned() }
}

/// A profile follows only a pack that the backup defines: any other id means the built-in pack.
pub(super) fn rename_in_settings(values: &mut Map<String, Value>) {
    let mut former = Vec::new();
    let packs = values.get_mut(CustomPacks::KEY).and_then(Value::as_array_mut);
    for id in packs.into_iter().flatten().filter_map(|pack| pack.get_mut("id")) {
        former.push(id.clone());
        rename(id);
    }
    let profiles = values.get_mut(Profiles::KEY).and_then(Value::as_object_mut);
    let lists = profiles.into_iter().flat_map(Map::values_mut).filter_map(Value::as_array_mut);
    lists.flatten().filter(|id| former.contains(id)).for_each(rename);
}

fn rename(id: &mut Value) {
    if let Value::String(id) = id {
        *id = renamed(id);
    }
}
