//! Files: where agents may go, and how a change is made so that nothing is lost.
//!
//! A path is first [`Located`]: resolved, and held against the hard limits. The gate judges that.
//! With its permit the path is opened as a [`Node`], which fails if it now leads elsewhere.
//! Everything here blocks.

pub(crate) mod archive;
mod change;
mod checksum;
mod draft;
pub(crate) mod edit;
mod errors;
mod limits;
pub(crate) mod lines;
mod monitor;
mod node;
pub(crate) mod photo;
mod reader;
mod resolve;
mod scope;
pub(crate) mod search;
mod settings;
mod storage;
pub(crate) mod trash;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::tools::files::TOO_LARGE;
use huahua_protocol::{Failure, Text};
use parking_lot::{Mutex, RwLock};
use serde::de::IgnoredAny;
use serde_json::json;

use crate::bridge::Bridge;
use crate::gate::{FileAction, Operation, Permit, Place};
use crate::store::Store;
use crate::text::encoding::TextEncoding;
use crate::text::{from_root, shown, size};
pub(crate) use change::Destination;
pub(crate) use checksum::{Hasher, checksum};
pub(crate) use draft::Draft;
pub(crate) use errors::{At, already_exists};
use limits::Limits;
pub(crate) use monitor::Monitor;
pub(crate) use node::{Facts, Kind, Node};
pub(crate) use reader::Reader;
pub(crate) use scope::Scope;
use settings::LaunchRoots;
pub(crate) use settings::{PrivateAccess, Settings};

pub(crate) struct Files {
    store: Arc<Store>,
    bridge: Arc<Bridge>,
    /// The `--root` folders of this run.
    given_roots: Vec<PathBuf>,
    /// The same; or those of the last run, while an owner's command works without a daemon.
    launch_roots: RwLock<Vec<PathBuf>>,
    /// Shared storage cannot rename without replacing, so looking and renaming take turns.
    renaming: Mutex<()>,
    /// Items on their way out of the trash, which its quota must spare.
    restoring: Mutex<Vec<String>>,
    /// Held from reading a file to writing it back, so that no edit undoes another.
    pub(crate) editing: Mutex<()>,
}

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
        let action = match self {
            Self::Read => FileAction::Read,
            Self::Write => FileAction::Write,
            Self::Delete => FileAction::Trash,
        };
        Operation::File { action, place }
    }
}

/// A resolved path within the hard limits. It need not exist.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    place: Place,
    access: Access,
    /// The path from the first root.
    label: String,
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

impl Files {
    pub(crate) fn new(
        store: Arc<Store>,
        bridge: Arc<Bridge>,
        roots: Vec<PathBuf>,
    ) -> Result<Arc<Self>, Failure> {
        let given_roots: Vec<_> =
            roots.iter().map(|root| settings::real_root(root)).collect::<Result<_, _>>()?;
        let launch_roots = match given_roots[..] {
            [] => store.setting::<LaunchRoots>()?.0.clone(),
            _ => given_roots.clone(),
        };
        let files = Self {
            store,
            bridge,
            given_roots,
            launch_roots: launch_roots.into(),
            renaming: Mutex::default(),
            restoring: Mutex::default(),
            editing: Mutex::default(),
        };
        if let Err(failure) = files.remove_stale_drafts().and_then(|()| files.mend_trash()) {
            tracing::warn!("cannot tidy up after the last run: {failure}");
        }
        Ok(Arc::new(files))
    }

    /// Makes this run's `--root` folders the ones that count, even if there are none.
    pub(crate) fn start(&self) -> Result<(), Failure> {
        self.launch_roots.write().clone_from(&self.given_roots);
        if self.store.setting::<LaunchRoots>()?.0 != self.given_roots {
            let roots = LaunchRoots(self.given_roots.clone());
            self.store.update(|stored| Ok(std::mem::replace(stored, roots)))?;
        }
        Ok(())
    }

    /// The folders that agents may use. Relative paths start at the first.
    pub(crate) fn roots(&self) -> Vec<PathBuf> {
        let mut roots = self.launch_roots.read().clone();
        for root in self.settings().iter().flat_map(|settings| &settings.roots) {
            if !roots.contains(root) {
                roots.push(root.clone());
            }
        }
        if roots.is_empty() {
            roots.extend(settings::default_root());
        }
        roots
    }

    pub(crate) fn first_root(&self) -> Option<PathBuf> {
        self.roots().into_iter().next()
    }

    pub(crate) fn settings(&self) -> Result<Arc<Settings>, Failure> {
        self.store.setting()
    }

    /// Resolves a path as an agent wrote it, and applies the hard limits.
    pub(crate) fn locate(&self, path: &str, access: Access) -> Result<Located, Failure> {
        let limits = self.limits()?;
        let place = resolve::place(&limits.absolute(path)?, access != Access::Delete)?;
        limits.check(&place, access).map_err(|barrier| limits.refusal(barrier, path.as_ref()))?;
        Ok(self.located(place, access))
    }

    /// Like [`Self::locate`], for an absolute path that need not be UTF-8.
    pub(crate) fn locate_exact(&self, path: &Path, access: Access) -> Result<Located, Failure> {
        let (limits, place) = (self.limits()?, resolve::place(path, access != Access::Delete)?);
        limits.check(&place, access).map_err(|barrier| limits.refusal(barrier, path))?;
        Ok(self.located(place, access))
    }

    /// Where `source` lands when it is sent to `destination`: a folder receives it by name.
    fn landing(&self, destination: &str, source: &Path) -> Result<Located, Failure> {
        let named = self.locate(destination, Access::Write)?;
        let is_source = storage::holds(source, named.path(), named.place.ignores_case)
            && storage::holds(named.path(), source, named.place.ignores_case);
        match source.file_name() {
            Some(name) if !is_source && (named.is_folder() || destination.ends_with('/')) => {
                self.locate_exact(&named.path().join(name), Access::Write)
            }
            _ => Ok(named),
        }
    }

    /// The path as calls will be judged, whether or not an agent may go there.
    pub(crate) fn resolve_for_rule(&self, path: &str) -> Result<PathBuf, Failure> {
        Ok(resolve::place(&self.limits()?.absolute(path)?, true)?.path)
    }

    /// Where an absolute path leads, within the hard limits or not.
    pub(crate) fn place_of(path: &Path) -> Result<Place, Failure> {
        resolve::place(path, true)
    }

    /// Writes a whole file, as [`Self::create`] does.
    pub(crate) fn write(
        self: &Arc<Self>,
        permit: &Permit,
        located: &Located,
        bytes: &[u8],
    ) -> Result<(), Failure> {
        let mut draft = self.create(permit, located)?;
        draft.write_all(bytes).at(located.path())?;
        draft.commit().map(drop)
    }

    /// The whole file, which must not be larger than `max_bytes`.
    pub(crate) fn read(
        &self,
        permit: &Permit,
        located: &Located,
        max_bytes: u64,
    ) -> Result<Vec<u8>, Failure> {
        read_whole(&self.scope(permit)?.open(located)?, max_bytes)
    }

    /// A file as it is before the gate has spoken. For the owner's prompt, never for the agent.
    fn preview(&self, located: &Located, max_bytes: u64) -> Result<Vec<u8>, Failure> {
        read_whole(&Node::at(&located.place).at(located.path())?, max_bytes)
    }

    /// The encoding of a text file, by its start.
    pub(crate) fn spelling_of(&self, located: &Located) -> Option<TextEncoding> {
        let ((file, _), mut start) = (Node::at(&located.place).ok()?.open().ok()?, Vec::new());
        file.take(1_000_000).read_to_end(&mut start).ok()?;
        TextEncoding::detect(&start)
    }

    fn located(&self, place: Place, access: Access) -> Located {
        Located { label: from_root(&place.path, self.first_root().as_deref()), place, access }
    }

    fn limits(&self) -> Result<Limits, Failure> {
        Ok(Limits::new(self.roots(), self.settings()?.private_access, self.store.dir()))
    }

    /// Has the gallery and the music player look at these paths again. What root writes bypasses
    /// their index.
    fn announce_media(&self, paths: &[&Path]) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        if self.bridge.is_attached() {
            let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
            let (bridge, params) = (self.bridge.clone(), json!({ "paths": paths }));
            runtime.spawn(async move {
                let limit = Duration::from_secs(30);
                let _ = bridge.request::<IgnoredAny>("device.scan_media", params, limit).await;
            });
        }
    }
}

fn read_whole(node: &Node, max_bytes: u64) -> Result<Vec<u8>, Failure> {
    let (file, facts) = node.open().at(node.path())?;
    let mut bytes = Vec::new();
    if facts.bytes <= max_bytes {
        bytes.reserve_exact(facts.bytes as usize);
        file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes).at(node.path())?;
    }
    if facts.bytes.max(bytes.len() as u64) > max_bytes {
        let (path, limit) = (shown(node.path()), size(max_bytes));
        let detail = format!("{path} is larger than {limit}. Use /download and /upload for it.");
        return Err(Failure::new(TOO_LARGE, detail));
    }
    Ok(bytes)
}
