//! Files: where agents may go, and how a change is made so that nothing is lost.
//!
//! A path goes through three types:
//!
//! 1. [`Located`]: resolved, and checked against the hard limits (`resolve`, `limits`). The gate
//!    judges this.
//! 2. [`Scope`]: the permit for the call. It judges each further entry that the work meets.
//! 3. [`Node`]: the path, opened. Opening fails if the path now leads elsewhere.
//!
//! A change is written under a hidden name (`draft`, `scratch`), recorded (`history`), and renamed
//! onto its destination (`placement`). What it replaces goes to the `trash`, and `undo` reverses it
//! from the record. Everything here blocks.

pub(crate) mod archive;
pub(crate) mod batch;
mod change;
mod checksum;
mod common_folders;
pub(crate) mod diff;
pub(crate) mod document;
mod draft;
pub(crate) mod duplicates;
pub(crate) mod edit;
mod errors;
mod filter;
mod folders;
mod history;
mod limits;
pub(crate) mod lines;
mod located;
mod lookalike;
mod media;
mod monitor;
mod node;
pub(crate) mod photo;
mod placement;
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
mod whole;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use huahua_protocol::{Failure, say};
use parking_lot::{Mutex, ReentrantMutex, RwLock};

use crate::bridge::Bridge;
use crate::gate::Place;
use crate::store::Store;
use crate::text::{from_root, shown};
pub(crate) use checksum::{Hasher, checksum};
pub(crate) use draft::Draft;
pub(crate) use errors::{At, already_exists};
use limits::Limits;
pub(crate) use located::{Access, Located};
use media::MediaIndex;
pub(crate) use monitor::Monitor;
pub(crate) use node::{Facts, Kind, Node};
pub(crate) use placement::Destination;
pub(crate) use reader::Reader;
pub(crate) use scope::Scope;
use settings::LaunchRoots;
pub(crate) use settings::{PrivateAccess, Settings};

pub(crate) struct Files {
    store: Arc<Store>,
    media: Arc<MediaIndex>,
    /// The `--root` folders of this run.
    given_roots: Vec<PathBuf>,
    /// The `--root` folders in force: this run's, or the last run's while an owner's command works
    /// without a daemon.
    launch_roots: RwLock<Vec<PathBuf>>,
    /// Held from checking a destination to renaming onto it. Shared storage has no rename that
    /// refuses to replace.
    renaming: ReentrantMutex<()>,
    /// Held through an undo, so that two never reverse the same change.
    undoing: Mutex<()>,
    /// Held from reading a file to writing it back, so that no edit undoes another.
    pub(crate) editing: Mutex<()>,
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
        if let Err(failure) = files.remove_stale_drafts().and_then(|()| files.recover_trash()) {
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
        let corrected = lookalike::corrected(limits.absolute(path)?, access);
        let place = resolve::place(&corrected, access != Access::Delete)?;
        limits
            .check(&place, access)
            .map_err(|violation| limits.refusal(violation, path.as_ref()))?;
        Ok(self.located(place, access))
    }

    /// Like [`Self::locate`], for an absolute path that need not be UTF-8.
    pub(crate) fn locate_exact(&self, path: &Path, access: Access) -> Result<Located, Failure> {
        let (limits, place) = (self.limits()?, resolve::place(path, access != Access::Delete)?);
        limits.check(&place, access).map_err(|violation| limits.refusal(violation, path))?;
        Ok(self.located(place, access))
    }

    /// The final path of `source`: inside `destination` if that is a folder, else `destination`.
    fn destination_for(&self, destination: &str, source: &Path) -> Result<Located, Failure> {
        let named = self.locate(destination, Access::Write)?;
        let is_source = storage::holds(source, named.path(), named.place.ignores_case)
            && storage::holds(named.path(), source, named.place.ignores_case);
        match source.file_name() {
            // A move that changes only the letter case must keep the new spelling.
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
        let corrected = lookalike::corrected(self.limits()?.absolute(path)?, Access::Read);
        let path = resolve::place(&corrected, true)?.path;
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

    fn located(&self, place: Place, access: Access) -> Located {
        let label = from_root(&place.path, self.first_root().as_deref());
        let seen = rustix::fs::lstat(&place.path).ok().map(Facts::from);
        Located { place, access, label, seen }
    }

    fn limits(&self) -> Result<Limits, Failure> {
        Ok(Limits::new(self.roots(), self.settings()?.private_access, self.store.dir()))
    }
}
