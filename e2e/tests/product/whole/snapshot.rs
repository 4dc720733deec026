//! All that a tool could change, read without the daemon's help.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use huahua_e2e::harness::Rig;

#[derive(Debug, PartialEq)]
pub(super) struct Snapshot {
    /// Empty for a folder. The daemon's own hidden files are left out.
    files: BTreeMap<PathBuf, Vec<u8>>,
    pub(super) memory: String,
    pub(super) inputs: usize,
    pub(super) app_events: usize,
    settings: String,
}

impl Snapshot {
    pub(super) fn of(rig: &Rig) -> Self {
        let mut files = BTreeMap::new();
        read_below(&rig.daemon.root().canonicalize().unwrap(), &mut files);
        let memory = "SELECT json_array((SELECT group_concat(name) FROM entities),
            (SELECT group_concat(text) FROM observations), (SELECT group_concat(source) FROM relations))";
        let settings =
            "SELECT json_array((SELECT group_concat(id) FROM trash), (SELECT group_concat(value)
            FROM settings WHERE key NOT IN ('stats', 'client_addresses')))";
        let inputs = rig.phone.state().inputs.len();
        let app_events = rig.phone.state().packs.events.len();
        Self {
            files,
            memory: query(rig, memory),
            inputs,
            app_events,
            settings: query(rig, settings),
        }
    }

    pub(super) fn files_changed_since<'a>(
        &'a self,
        before: &'a Self,
    ) -> impl Iterator<Item = &'a PathBuf> {
        let paths = self.files.keys().chain(before.files.keys());
        paths.filter(|path| self.files.get(*path) != before.files.get(*path))
    }
}

/// The one text that the query yields from the daemon's store.
pub(super) fn query(rig: &Rig, sql: &str) -> String {
    let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
    let store =
        rusqlite::Connection::open_with_flags(rig.daemon.state_dir().join("huahua.db"), flags);
    store.unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
}

fn read_below(folder: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        if !entry.file_name().to_string_lossy().starts_with(".huahua-") {
            files.insert(entry.path(), std::fs::read(entry.path()).unwrap_or_default());
            if entry.path().is_dir() {
                read_below(&entry.path(), files);
            }
        }
    }
}
