//! What a restore adds, changes and removes, in the owner's words.

use std::collections::BTreeMap;

use huahua_protocol::{Language, Text, say};
use serde::{Deserialize, Serialize};

/// Of each list in a report.
const MAX_LINES: usize = 500;

/// The same for a preview and for the restore itself.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RestoreReport<Line = String> {
    /// The parts that were read from the file.
    pub(crate) restored: Vec<Line>,
    pub(crate) added: Vec<Line>,
    pub(crate) changed: Vec<Line>,
    pub(crate) removed: Vec<Line>,
    /// What is in the file and is not carried over, each with its reason.
    pub(crate) left_out: Vec<Line>,
}

/// The single things in a setting, as a name and a value, by a key that identifies each.
#[derive(Default)]
pub(super) struct Items(BTreeMap<String, (Text, Text)>);

impl Items {
    /// An item that its name identifies. `value` is empty for one that is only there or not.
    pub(super) fn add(&mut self, name: Text, value: Text) {
        self.add_as(name.en.clone(), name, value);
    }

    pub(super) fn add_as(&mut self, key: String, name: Text, value: Text) {
        self.0.insert(key, (name, value));
    }
}

impl RestoreReport<Text> {
    pub(super) fn compare(&mut self, mut before: Items, after: Items) {
        for (key, (name, new)) in after.0 {
            match before.0.remove(&key) {
                None => self.added.push(line(name, new)),
                Some((_, old)) if old != new => {
                    let change = say!("{old} → {new}", "{old} → {new}", old = old, new = new);
                    self.changed.push(line(name, change));
                }
                Some(_) => {}
            }
        }
        self.removed.extend(before.0.into_values().map(|(name, value)| line(name, value)));
    }

    /// Notes the items of the backup that a merge did not take.
    pub(super) fn note_not_merged(&mut self, backup: Items, merged: &Items) {
        for (key, item) in backup.0 {
            if merged.0.get(&key) != Some(&item) {
                self.note_looser(item.0, item.1);
            }
        }
    }

    pub(super) fn note_looser(&mut self, name: Text, value: Text) {
        self.left_out.push(say!(
            "{item} (a merge keeps what is here and never loosens; replace to take it)",
            "{item}（合并会保留现有内容，也不会放宽限制；如需恢复，请选择替换）",
            item = line(name, value)
        ));
    }

    pub(crate) fn in_language(self, language: Language) -> RestoreReport {
        let read = |lines: Vec<Text>| {
            let more = lines.len().saturating_sub(MAX_LINES);
            let rest = (more > 0).then(|| say!("and {more} more", "另有 {more} 项"));
            let lines = lines.into_iter().take(MAX_LINES).chain(rest);
            lines.map(|line| line.get(language).to_owned()).collect()
        };
        RestoreReport {
            restored: read(self.restored),
            added: read(self.added),
            changed: read(self.changed),
            removed: read(self.removed),
            left_out: read(self.left_out),
        }
    }
}

pub(super) fn line(name: Text, value: Text) -> Text {
    Text::join([name, value], &say!(": ", "："))
}

pub(super) fn plain(value: impl ToString) -> Text {
    Text::verbatim(value.to_string())
}
