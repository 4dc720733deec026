//! The folders on this computer that transfers may use. Paths are judged as resolved.

use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

use anyhow::{Context, ensure};
use huahua_protocol::Failure;

use super::{LOCAL_FILE_FAILED, LOCAL_PATH_REFUSED};

#[derive(Clone)]
pub(crate) struct Folders {
    /// The first is where relative paths start.
    allowed: Vec<PathBuf>,
    /// Holds the private key, so it is closed even inside an allowed folder.
    state: PathBuf,
}

impl Folders {
    pub(crate) fn new(named: &[PathBuf], state: &Path) -> anyhow::Result<Self> {
        let resolve = |folder: &PathBuf| {
            let resolved = expand_home(folder).canonicalize();
            let resolved = resolved.with_context(|| format!("--folder {}", folder.display()))?;
            ensure!(resolved.is_dir(), "--folder {} is not a folder", folder.display());
            Ok(resolved)
        };
        let allowed = named.iter().map(resolve).collect::<Result<_, _>>()?;
        Ok(Self { allowed, state: state.canonicalize()? })
    }

    pub(crate) fn allowed(&self) -> &[PathBuf] {
        &self.allowed
    }

    pub(super) fn state(&self) -> &Path {
        &self.state
    }

    pub(super) fn is_empty(&self) -> bool {
        self.allowed.is_empty()
    }

    /// Where a path leads, if that is allowed. Its end need not exist.
    pub(super) fn resolve(&self, path: &Path) -> Result<PathBuf, Failure> {
        let Some(first) = self.allowed.first() else {
            let detail = "No folder on this computer is open. Ask the user to add `--folder DIR` to \
                          the huahua-host command.";
            return Err(Failure::new(LOCAL_PATH_REFUSED, detail));
        };
        let allowed = |path: &PathBuf| {
            self.allowed.iter().any(|folder| path.starts_with(folder))
                && !path.starts_with(&self.state)
        };
        let path = first.join(expand_home(path));
        let is_safe_to_resolve = !is_remote(&path) || allowed(&path);
        is_safe_to_resolve.then(|| resolve_links(&path)).flatten().filter(allowed).ok_or_else(
            || {
                let detail =
                    format!("{} is not open to transfers. Use a path in {self}.", path.display());
                Failure::new(LOCAL_PATH_REFUSED, detail)
            },
        )
    }
}

impl fmt::Display for Folders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folders: Vec<_> = self.allowed.iter().map(|folder| folder.to_string_lossy()).collect();
        f.write_str(&folders.join(" or "))
    }
}

/// Turns an I/O error on this computer into a failure for the agent.
pub(super) fn local_failure(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| {
        let detail = format!("{} on this computer cannot be used: {error}.", path.display());
        Failure::new(LOCAL_FILE_FAILED, detail)
    }
}

/// The part that exists, resolved, and then the rest, which may hold only plain names.
fn resolve_links(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let mut rest = path.strip_prefix(existing).ok()?.components();
    rest.try_fold(existing.canonicalize().ok()?, |resolved, part| {
        matches!(part, Component::Normal(_)).then(|| resolved.join(part))
    })
}

/// Windows would sign in to a share's server just to resolve a path on it.
fn is_remote(path: &Path) -> bool {
    use std::path::Prefix::{Disk, VerbatimDisk};
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    !matches!(prefix.kind(), Disk(_) | VerbatimDisk(_))
}

/// A path from an agent or from a client's configuration has passed no shell that would expand `~`.
fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), directories::BaseDirs::new()) {
        (Ok(rest), Some(dirs)) => dirs.home_dir().join(rest),
        _ => path.to_owned(),
    }
}
