//! The hard limits: what no rule, switch or approval can open to an agent.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use huahua_protocol::tools::files::PATH_NOT_ALLOWED;
use huahua_protocol::{Failure, say};

use super::{Access, PrivateAccess, storage};
use crate::gate::Place;
use crate::platform::APP_PACKAGE;
use crate::text::shown;

/// The trash and unfinished files have names that start so.
const RESERVED: &[u8] = b".huahua-";
const KERNEL: [&str; 4] = ["/proc", "/sys", "/dev", "/acct"];
const PRIVATE: [&str; 9] = [
    "/data/data",
    "/data/user",
    "/data/user_de",
    "/data/local/tmp",
    "/data/app",
    "/data/misc",
    "/data/system",
    "/data/adb",
    "/data_mirror",
];

static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_exe().ok());

pub(super) struct Limits {
    roots: Vec<PathBuf>,
    private_access: PrivateAccess,
    pub(super) state: PathBuf,
    /// The state folder may be mounted a second time, under any name.
    state_identity: Option<(u64, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Violation {
    Outside,
    Kernel,
    Private,
    Own,
    Root,
}

impl Limits {
    pub(super) fn new(roots: Vec<PathBuf>, private_access: PrivateAccess, state: &Path) -> Self {
        let state_identity = identity(state);
        let state = storage::usual_name(state).unwrap_or_else(|| state.to_owned());
        Self { roots, private_access, state, state_identity }
    }

    /// Joins a relative path, or one that starts with `~`, to the first root.
    pub(super) fn absolute(&self, path: &str) -> Result<PathBuf, Failure> {
        let below = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => rest.trim_start_matches('/'),
            _ if path.starts_with('/') => return Ok(path.into()),
            _ => path,
        };
        let root = self.roots.first();
        root.map(|root| root.join(below))
            .ok_or_else(|| self.refusal(Violation::Outside, path.as_ref()))
    }

    pub(super) fn check(&self, place: &Place, access: Access) -> Result<(), Violation> {
        let path = &place.path;
        if path.iter().any(is_reserved) || path.ancestors().any(|folder| self.is_state(folder)) {
            return Err(Violation::Own);
        }
        self.check_area(place, access)
    }

    /// The same for an entry of a folder that has passed, and much cheaper for a file.
    pub(super) fn check_entry(&self, place: &Place, access: Access) -> Result<(), Violation> {
        let path = &place.path;
        if path.file_name().is_some_and(is_reserved) || (place.is_folder && self.is_state(path)) {
            return Err(Violation::Own);
        }
        if place.is_folder || access != Access::Read {
            self.check_area(place, access)
        } else {
            Ok(())
        }
    }

    /// The deepest root that holds the place.
    pub(super) fn root_of(&self, place: &Place) -> Option<&Path> {
        let holds = |root: &&PathBuf| storage::holds(root, &place.path, place.ignores_case);
        self.roots.iter().filter(holds).max_by_key(|root| root.as_os_str().len()).map(Path::new)
    }

    pub(super) fn refusal(&self, violation: Violation, path: &Path) -> Failure {
        let path = shown(path);
        let detail = match violation {
            Violation::Outside => {
                let roots: Vec<_> = self.roots.iter().map(|root| shown(root)).collect();
                let roots = roots.join(", ");
                say!(
                    "{path} leads outside the roots ({roots}). The owner can add one.",
                    "{path} 不在已开放的文件夹（{roots}）之内。你可以添加文件夹。"
                )
            }
            Violation::Kernel => say!(
                "{path} belongs to the kernel, and file tools stay out of it.",
                "{path} 属于系统内核，文件工具不能访问。"
            ),
            Violation::Private => say!(
                "{path} is in a private folder. The owner can raise private access.",
                "{path} 位于私有文件夹中。你可以提高私有文件夹的访问级别。"
            ),
            Violation::Own => say!(
                "{path} is HuAHua's own. For the trash, use the trash tools.",
                "{path} 是 HuAHua 自己的数据，不能直接访问。"
            ),
            Violation::Root => say!(
                "{path} is or holds a root. Name what is in it instead.",
                "{path} 本身是或包含已开放的文件夹。请改为指定其中的内容。"
            ),
        };
        Failure::new(PATH_NOT_ALLOWED, detail)
    }

    fn check_area(&self, place: &Place, access: Access) -> Result<(), Violation> {
        let Place { path, ignores_case, .. } = place;
        let private = PRIVATE.iter().find(|folder| path.starts_with(folder));
        let root = self.root_of(place);
        let is_own = storage::holds(&self.state, path, *ignores_case)
            || (private.is_some() && path.iter().take(6).any(|name| name == APP_PACKAGE))
            || (access != Access::Read && PROGRAM.as_ref() == Some(path));
        if is_own {
            return Err(Violation::Own);
        }
        if KERNEL.iter().any(|folder| path.starts_with(folder)) && !path.starts_with("/dev/shm") {
            return Err(Violation::Kernel);
        }
        // A walk can reach a second mount of a folder, under a path that no rule would match.
        if storage::usual_name(path).is_some() {
            return Err(Violation::Outside);
        }
        let holds_root = |root: &PathBuf| storage::holds(path, root, *ignores_case);
        if access == Access::Delete && self.roots.iter().any(holds_root) {
            return Err(Violation::Root);
        }
        match (private, self.private_access) {
            (None, _) => root.map(drop).ok_or(Violation::Outside),
            // A root inside a private folder opens that part, whatever the private access is.
            (Some(folder), _) if root.is_some_and(|root| root.starts_with(folder)) => Ok(()),
            (Some(_), PrivateAccess::Full) => Ok(()),
            (Some(_), PrivateAccess::Read) if access == Access::Read => Ok(()),
            (Some(_), _) => Err(Violation::Private),
        }
    }

    fn is_state(&self, path: &Path) -> bool {
        self.state_identity.is_some() && identity(path) == self.state_identity
    }
}

pub(super) fn is_private(path: &Path) -> bool {
    PRIVATE.iter().any(|folder| path.starts_with(folder))
}

pub(super) fn is_reserved(name: &OsStr) -> bool {
    name.as_bytes().get(..RESERVED.len()).is_some_and(|start| start.eq_ignore_ascii_case(RESERVED))
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::symlink_metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(roots: &[&str], tier: PrivateAccess, path: &str, access: Access) -> Option<Violation> {
        let roots = roots.iter().map(PathBuf::from).collect();
        let limits = Limits::new(roots, tier, "/data/local/tmp/huahua".as_ref());
        let ignores_case = storage::is_shared(path.as_ref());
        limits.check(&Place { path: path.into(), is_folder: false, ignores_case }, access).err()
    }

    #[test]
    fn the_tier_decides_in_private_folders_whatever_root_is_above_them() {
        use PrivateAccess::{Full, Off, Read};
        for roots in [["/"], ["/storage/emulated/0"]] {
            let passes = |tier, access| check(&roots, tier, "/data/data/a.b/c", access).is_none();
            assert!(!passes(Off, Access::Read));
            assert!(passes(Read, Access::Read));
            assert!(!passes(Read, Access::Write) && !passes(Read, Access::Delete));
            assert!(passes(Full, Access::Delete));
        }
        assert_eq!(check(&["/data/data/a.b"], Off, "/data/data/a.b/c", Access::Write), None);
    }

    #[test]
    fn nothing_opens_what_is_our_own_or_the_kernels() {
        let violation = |path| check(&["/"], PrivateAccess::Full, path, Access::Read);
        for own in [
            "/data/local/tmp/huahua/huahua.db",
            "/data/data/app.huahua/shared_prefs",
            "/data/user_de/0/app.huahua",
            "/storage/emulated/0/.HuAHua-Trash/x",
        ] {
            assert_eq!(violation(own), Some(Violation::Own), "{own}");
        }
        assert_eq!(violation("/proc/1/environ"), Some(Violation::Kernel));
        assert_eq!(violation("/data/local/tmp/huahua2"), None);
    }
}
