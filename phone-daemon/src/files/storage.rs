//! What is odd about Android's storage: aliases, letter case and forbidden names.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use huahua_protocol::{Failure, say};

use crate::text::shown;

const EMULATED: &str = "/storage/emulated";
const PRIMARY: &str = "/storage/emulated/0";

/// Links to shared storage, which some mount namespaces lack.
const LINKS: [&str; 3] = ["/sdcard", "/mnt/sdcard", "/storage/self/primary"];

/// Second mounts of one folder, which resolving links does not reveal. `*` is any one name.
const MOUNTS: [(&str, &str); 9] = [
    ("/data/media", EMULATED),
    ("/mnt/user/*", "/storage"),
    ("/mnt/runtime/*", "/storage"),
    ("/mnt/pass_through/*", "/storage"),
    ("/mnt/installer/*", "/storage"),
    ("/mnt/androidwritable/*", "/storage"),
    ("/mnt/media_rw", "/storage"),
    ("/data/user/0", "/data/data"),
    ("/data_mirror/data_ce/null/0", "/data/data"),
];

pub(super) fn is_shared(path: &Path) -> bool {
    path.starts_with("/storage")
}

/// Where a missing link to shared storage would lead.
pub(super) fn missing_link(path: &Path) -> Option<&'static Path> {
    LINKS.iter().any(|link| path == Path::new(link)).then_some(Path::new(PRIMARY))
}

/// The usual name of a path that lies in a second mount.
pub(super) fn usual_name(path: &Path) -> Option<PathBuf> {
    MOUNTS.iter().find_map(|(mount, usual)| {
        let mut parts = path.iter();
        let matches = (Path::new(mount).iter())
            .all(|wanted| parts.next().is_some_and(|part| wanted == "*" || part == wanted));
        matches.then(|| Path::new(usual).iter().chain(parts).collect())
    })
}

/// Whether the path is the folder or lies below it, by whole names.
pub(super) fn holds(folder: &Path, path: &Path, ignores_case: bool) -> bool {
    let mut parts = path.iter();
    folder.iter().all(|wanted| {
        parts.next().is_some_and(|part| part == wanted || (ignores_case && alike(part, wanted)))
    })
}

/// Whether two names differ in letter case at most.
pub(super) fn alike(a: &OsStr, b: &OsStr) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    // Through upper case first, so that letters with two lower-case forms compare as equal.
    let fold = |name: &OsStr| name.to_string_lossy().to_uppercase().to_lowercase();
    fold(a) == fold(b)
}

/// Shared storage answers these names with a bare "not permitted", and lets root make files that
/// no app can then open.
pub(super) fn check_new_name(path: &Path) -> Result<(), Failure> {
    let forbidden = |c: &char| c.is_ascii_control() || r#""*:<>?\|"#.contains(*c);
    match path.to_string_lossy().chars().find(forbidden) {
        Some(c) if is_shared(path) => {
            let path = shown(path);
            Err(Failure::invalid(say!(
                r#"{path} has {c:?} in it. Shared storage allows none of " * : < > ? \ | in a name."#,
                r#"{path} 含有 {c:?}。共享存储中的名称不能包含 " * : < > ? \ |。"#
            )))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn second_mounts_go_by_their_usual_names() {
        let usual = |path: &str| usual_name(path.as_ref());
        assert_eq!(usual("/data/media/0/DCIM"), Some("/storage/emulated/0/DCIM".into()));
        assert_eq!(usual("/mnt/user/0/emulated/0"), Some("/storage/emulated/0".into()));
        assert_eq!(usual("/data/user/0/app.huahua"), Some("/data/data/app.huahua".into()));
        assert_eq!(usual("/data/user/10/app"), None);
        assert_eq!(usual("/data/mediaserver"), None);
    }

    #[test]
    fn forbidden_names_are_refused_on_shared_storage_only() {
        let refusal = check_new_name("/storage/emulated/0/12:30.txt".as_ref()).unwrap_err();
        assert!(refusal.detail.contains("':'"), "{refusal}");
        assert!(check_new_name("/home/me/12:30.txt".as_ref()).is_ok());
    }
}
