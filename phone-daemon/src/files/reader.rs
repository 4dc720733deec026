//! The files as a tool may use them while it plans: it can look, and change nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use huahua_protocol::Failure;

use super::trash::TrashItem;
use super::{Access, Files, Located, Settings};

/// What it tells is for the plan and the owner's prompt. An agent learns of it only with a permit.
#[derive(Clone)]
pub(crate) struct Reader(pub(super) Arc<Files>);

impl Files {
    pub(crate) fn reader(self: &Arc<Self>) -> Reader {
        Reader(self.clone())
    }
}

impl Reader {
    pub(crate) fn first_root(&self) -> Option<PathBuf> {
        self.0.first_root()
    }

    pub(crate) fn settings(&self) -> Result<Arc<Settings>, Failure> {
        self.0.settings()
    }

    pub(crate) fn locate(&self, path: &str, access: Access) -> Result<Located, Failure> {
        self.0.locate(path, access)
    }

    pub(crate) fn locate_exact(&self, path: &Path, access: Access) -> Result<Located, Failure> {
        self.0.locate_exact(path, access)
    }

    pub(crate) fn destination_for(
        &self,
        destination: &str,
        source: &Path,
    ) -> Result<Located, Failure> {
        self.0.destination_for(destination, source)
    }

    pub(crate) fn preview(&self, located: &Located, max_bytes: u64) -> Result<Vec<u8>, Failure> {
        self.0.preview(located, max_bytes)
    }

    pub(crate) fn trash(&self) -> Result<Vec<TrashItem>, Failure> {
        self.0.trash()
    }

    pub(crate) fn trash_item(&self, id: &str) -> Result<TrashItem, Failure> {
        self.0.trash_item(id)
    }

    pub(crate) fn restored_place(
        &self,
        item: &TrashItem,
        named: Option<&str>,
    ) -> Result<Located, Failure> {
        self.0.restored_place(item, named)
    }
}
