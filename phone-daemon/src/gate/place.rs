//! A resolved path, and what can be done to one.

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::Switch;

/// A path with every symlink and alias resolved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    #[serde(serialize_with = "lossy")]
    pub(crate) path: PathBuf,
    pub(crate) is_folder: bool,
    /// True on shared storage, where `DCIM` and `dcim` are one folder.
    #[serde(skip)]
    pub(crate) ignores_case: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FileAction {
    Read,
    Write,
    Trash,
    /// Trashes entries of a folder, but not the folder. It is how a batch or an undo states many
    /// [`Self::Trash`] operations as one.
    TrashInside,
    /// Deletes for good.
    Purge,
}

impl FileAction {
    pub(super) fn switch(self) -> Switch {
        match self {
            Self::Read => Switch::FsRead,
            Self::Write => Switch::FsWrite,
            Self::Trash | Self::TrashInside | Self::Purge => Switch::FsDelete,
        }
    }

    /// The action to state for a folder when this one is done to entries of it.
    pub(crate) fn on_entries(self) -> Self {
        if self == Self::Trash { Self::TrashInside } else { self }
    }
}

fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
