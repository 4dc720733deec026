//! The record of each change to a file, from which it can be reversed.
//!
//! A row is written before its change is made and removed if the change fails. After a kill there
//! may be a row for a change that never happened; undo sees that from its stamps.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::Algorithm;
use rusqlite::Row;
use rusqlite::types::Type;
use serde::{Deserialize, Serialize};

use super::tree::within_depth;
use super::{Hasher, Kind, Node};
use crate::journal::Record;
use crate::store::Store;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Change {
    pub(super) action: ChangeKind,
    #[serde(skip)]
    pub(super) path: PathBuf,
    /// Where it was moved from.
    #[serde(skip)]
    pub(super) source: Option<PathBuf>,
    pub(super) before: Stamp,
    pub(super) after: Stamp,
}

/// `item` is the trash's id for what was at the path before. `restored` is set if the new content
/// came out of the trash: undo puts it back under that id, which earlier changes refer to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum ChangeKind {
    Created {
        restored: Option<String>,
    },
    Replaced {
        item: String,
        restored: Option<String>,
    },
    Appended,
    Moved,
    Trashed {
        item: String,
    },
    /// What was at the path was deleted or replaced, and not kept.
    Destroyed,
    MadeFolder,
    RemovedFolder,
}

/// Enough about what is at a path to notice a later change. It has no inode, since it must still
/// match after a restore from the trash or a move to another file system.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Stamp {
    Missing,
    File {
        bytes: u64,
        modified: SystemTime,
    },
    Link {
        target: String,
    },
    /// `digest` is of the names and stamps of all in it, where that matters.
    Folder {
        digest: Option<String>,
    },
}

/// Notes changes under one entry of the journal.
#[derive(Clone)]
pub(super) struct Recorder {
    store: Arc<Store>,
    /// `None` while planning.
    record: Option<Record>,
    entry: OnceLock<i64>,
}

impl Change {
    pub(super) fn new(action: ChangeKind, path: &Path, before: Stamp, after: Stamp) -> Self {
        Self { action, path: path.to_owned(), source: None, before, after }
    }

    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let path = |bytes| PathBuf::from(OsString::from_vec(bytes));
        let detail: Self =
            serde_json::from_str(&row.get::<_, String>("detail")?).map_err(|error| {
                rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into())
            })?;
        let source: Option<Vec<u8>> = row.get("source")?;
        Ok(Self { path: path(row.get("path")?), source: source.map(path), ..detail })
    }

    pub(super) fn is_of_folder(&self) -> bool {
        [&self.before, &self.after].iter().any(|stamp| matches!(stamp, Stamp::Folder { .. }))
    }
}

impl Stamp {
    pub(super) const FOLDER: Self = Self::Folder { digest: None };

    pub(super) fn of(node: &Node) -> io::Result<Self> {
        Ok(match node.kind {
            Kind::Missing => Self::Missing,
            Kind::Folder => Self::FOLDER,
            Kind::Link => Self::Link { target: node.link_target()?.to_string_lossy().into() },
            Kind::File | Kind::Special => {
                let facts = node.facts()?;
                Self::File { bytes: facts.bytes, modified: facts.modified }
            }
        })
    }

    /// For a folder, this covers all that is in it.
    pub(super) fn of_all(node: &Node) -> io::Result<Self> {
        if node.kind != Kind::Folder {
            return Self::of(node);
        }
        let mut hasher = Hasher::new(Algorithm::Md5);
        digest_folder(node, 0, &mut hasher)?;
        Ok(Self::Folder { digest: Some(hasher.finish()) })
    }

    /// Whether the node is still as this stamp has it.
    pub(super) fn fits(&self, node: &Node) -> io::Result<bool> {
        let is_deep = matches!(self, Self::Folder { digest: Some(_) });
        Ok(*self == if is_deep { Self::of_all(node)? } else { Self::of(node)? })
    }
}

fn digest_folder(folder: &Node, depth: usize, hasher: &mut Hasher) -> io::Result<()> {
    within_depth(depth)?;
    for child in folder.children()? {
        hasher.write_all(child.name().as_bytes())?;
        serde_json::to_writer(&mut *hasher, &(depth, Stamp::of(&child)?))?;
        if child.kind == Kind::Folder {
            digest_folder(&child, depth + 1, hasher)?;
        }
    }
    Ok(())
}

impl Recorder {
    pub(super) fn new(store: Arc<Store>, record: Option<Record>) -> Self {
        Self { store, record, entry: OnceLock::new() }
    }

    /// Notes the changes, then has `make` make them.
    pub(super) fn record<T>(
        &self,
        changes: &[Change],
        make: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let rows = self.note(changes)?;
        make().inspect_err(|_| self.retract(&rows))
    }

    /// Returns the ids of the rows.
    pub(super) fn note(&self, changes: &[Change]) -> Result<Vec<i64>, Failure> {
        let entry = self.entry()?;
        let details = changes.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>();
        let details = details.map_err(Failure::internal)?;
        self.store.write_quickly(|db| {
            let mut insert =
                db.prepare_cached("INSERT INTO file_changes VALUES (NULL, ?, ?, ?, ?, ?, 0)")?;
            let rows = changes.iter().zip(&details).map(|(change, detail)| {
                let source = change.source.as_ref().map(|path| path.as_os_str().as_bytes());
                let is_reversible = change.action != ChangeKind::Destroyed;
                insert.insert((
                    entry,
                    change.path.as_os_str().as_bytes(),
                    source,
                    detail,
                    is_reversible,
                ))
            });
            rows.collect()
        })
    }

    /// Removes the rows of changes that did not happen. One that stays is harmless.
    pub(super) fn retract(&self, rows: &[i64]) {
        let _ = self.store.write_quickly(|db| {
            let mut delete = db.prepare_cached("DELETE FROM file_changes WHERE id = ?")?;
            rows.iter().try_for_each(|id| delete.execute([id]).map(drop))
        });
    }

    pub(super) fn entry(&self) -> Result<i64, Failure> {
        if let Some(entry) = self.entry.get() {
            return Ok(*entry);
        }
        let entry = self.journal_record()?.enter()?;
        Ok(*self.entry.get_or_init(|| entry))
    }

    pub(super) fn journal_record(&self) -> Result<&Record, Failure> {
        self.record.as_ref().ok_or_else(|| Failure::internal("a plan tried to change a file"))
    }
}
