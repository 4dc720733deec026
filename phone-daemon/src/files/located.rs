//! A path that has been resolved and is within the hard limits, with the access that is wanted.

use std::path::Path;

use huahua_protocol::Text;

use super::{Facts, storage};
use crate::gate::{FileAction, Operation, Place};
use crate::text::shown;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// Of the entry itself: a link is not followed.
    Delete,
}

impl Access {
    /// To delete is to move to the trash. See [`Located::deletion`] for the other kind.
    pub(crate) fn at(self, place: Place) -> Operation {
        Operation::File { action: self.action(), place }
    }

    pub(super) fn action(self) -> FileAction {
        match self {
            Self::Read => FileAction::Read,
            Self::Write => FileAction::Write,
            Self::Delete => FileAction::Trash,
        }
    }
}

/// A resolved path within the hard limits. It need not exist.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub(super) place: Place,
    pub(super) access: Access,
    /// The path from the first root.
    pub(super) label: String,
    /// What was there when the path was located.
    pub(super) seen: Option<Facts>,
}

impl Located {
    pub(crate) fn operation(&self) -> Operation {
        self.operation_of(self.access)
    }

    pub(crate) fn operation_of(&self, access: Access) -> Operation {
        access.at(self.place.clone())
    }

    pub(crate) fn deletion(&self, permanent: bool) -> Operation {
        let action = if permanent { FileAction::Purge } else { FileAction::Trash };
        Operation::File { action, place: self.place.clone() }
    }

    /// The path as the owner knows it. Agents get the whole path, by `Display`.
    pub(crate) fn label(&self) -> Text {
        Text::verbatim(&self.label)
    }

    pub(crate) fn place(&self) -> &Place {
        &self.place
    }

    pub(crate) fn path(&self) -> &Path {
        &self.place.path
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.place.is_folder
    }

    /// Tells one state of the file from another. An approval is bound to it.
    pub(crate) fn version(&self) -> String {
        format!("{:?}", self.seen.map(|facts| facts.version()))
    }

    /// Says that a folder will be made here, so that "always" remembers it and not its parent.
    pub(crate) fn for_folder(mut self, is_folder: bool) -> Self {
        self.place.is_folder |= is_folder;
        self
    }

    /// Whether the other path is this one or lies below it.
    pub(crate) fn holds(&self, other: &Self) -> bool {
        storage::holds(self.path(), other.path(), other.place.ignores_case)
    }
}

impl std::fmt::Display for Located {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&shown(self.path()))
    }
}
