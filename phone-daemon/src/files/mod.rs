//! Files: where agents may go, and how a change is made so that nothing is lost.
//!
//! A path is first [`Located`]: resolved, and held against the hard limits. The gate judges that.
//! With its permit the path is opened as a [`Node`], which fails if it now leads elsewhere.
//! Everything here blocks.

pub(crate) mod archive;
pub(crate) mod batch;
mod change;
mod checksum;
mod cover;
pub(crate) mod diff;
pub(crate) mod document;
mod draft;
pub(crate) mod duplicates;
pub(crate) mod edit;
mod errors;
mod filter;
mod history;
mod limits;
pub(crate) mod lines;
mod lookalike;
mod media;
mod monitor;
mod node;
pub(crate) mod photo;
mod reader;
mod resolve;
mod scope;
mod scratch;
pub(crate) mod search;
mod settings;
mod storage;
pub(crate) mod trash;
mod tree;
pub(crate) mod undo;
pub(crate) mod usage;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use huahua_protocol::tools::files::TOO_LARGE;
use huahua_protocol::{Failure, Text, say};
use parking_lot::{Mutex, ReentrantMutex, RwLock};

use crate::bridge::Bridge;
use crate::gate::{FileAction, Operation, Permit, Place};
use crate::store::Store;
use crate::text::{from_root, shown, size};
pub(crate) use change::Destination;
pub(crate) use checksum::{Hasher, checksum};
pub(crate) use draft::Draft;
pub(crate) use errors::{At, already_exists};
use limits::Limits;
use media::MediaIndex;
pub(crate) use monitor::Monitor;
pub(crate) use node::{Facts, Kind, Node};
pub(crate) use reader::Reader;
pub(crate) use scope::Scope;
use settings::LaunchRoots;
pub(crate) use settings::{PrivateAccess, Settings};

pub(crate) struct Files {
    store: Arc<Store>,
    media: Arc<MediaIndex>,
    /// The `--root` folders of this run.
    given_roots: Vec<PathBuf>,
    /// The same; or those of the last run, while an owner's command works without a daemon.
    launch_roots: RwLock<Vec<PathBuf>>,
    /// Shared storage cannot rename without replacing, so looking and renaming take turns.
    renaming: ReentrantMutex<()>,
    /// Held through an undo, so that two never reverse the same change.
    undoing: Mutex<()>,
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
    place: Place,
    access: Access,
    /// The path from the first root.
    label: String,
    /// What was there when the path was located.
    seen: Option<Facts>,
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
            media: MediaIndex::new(bridge),
            given_roots,
            launch_roots: launch_roots.into(),
            renaming: ReentrantMutex::default(),
            undoing: Mutex::default(),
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
        let meant = lookalike::meant(limits.absolute(path)?, access);
        let place = resolve::place(&meant, access != Access::Delete)?;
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
            // A move may be there to change just how the name is spelt.
            _ if is_source => {
                self.locate_exact(&self.limits()?.absolute(destination)?, Access::Write)
            }
            Some(name) if named.is_folder() || destination.ends_with('/') => {
                self.locate_exact(&named.path().join(name), Access::Write)
            }
            _ => Ok(named),
        }
    }

    /// The path as calls will be judged, whether or not an agent may go there.
    pub(crate) fn resolve_for_rule(&self, path: &str) -> Result<PathBuf, Failure> {
        let meant = lookalike::meant(self.limits()?.absolute(path)?, Access::Read);
        let path = resolve::place(&meant, true)?.path;
        // Rules are stored as JSON, which holds only UTF-8.
        if path.to_str().is_none() {
            let path = shown(&path);
            return Err(Failure::invalid(say!(
                "A name in {path} is not UTF-8, so a rule cannot hold it. Rename it, or name the \
                 folder above it.",
                "{path} 中有名称不是 UTF-8 编码，无法写入规则。请将它改名，或改为指定上一级文件夹。"
            )));
        }
        Ok(path)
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
        Ok(self.read_version(&self.scope(permit)?, located, max_bytes)?.0)
    }

    /// A file as it is before the gate has spoken. For the owner's prompt, never for the agent.
    fn preview(&self, located: &Located, max_bytes: u64) -> Result<Vec<u8>, Failure> {
        Ok(read_whole(&scope::existing(located)?, max_bytes)?.0)
    }

    /// A file with what it was when it was opened, for a change that rests on its content.
    pub(crate) fn read_version(
        &self,
        scope: &Scope,
        located: &Located,
        max_bytes: u64,
    ) -> Result<(Vec<u8>, Facts), Failure> {
        read_whole(&scope.open(located)?, max_bytes)
    }

    fn located(&self, place: Place, access: Access) -> Located {
        let label = from_root(&place.path, self.first_root().as_deref());
        let seen = rustix::fs::lstat(&place.path).ok().map(Facts::from);
        Located { place, access, label, seen }
    }

    fn limits(&self) -> Result<Limits, Failure> {
        Ok(Limits::new(self.roots(), self.settings()?.private_access, self.store.dir()))
    }
}

fn read_whole(node: &Node, max_bytes: u64) -> Result<(Vec<u8>, Facts), Failure> {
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
    Ok((bytes, facts))
}
