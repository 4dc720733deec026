//! Gives a path the one spelling under which it is judged.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use huahua_protocol::{Failure, say};

use super::storage;
use crate::gate::Place;
use crate::text::shown;

const MAX_PATH_BYTES: usize = 4095;
const MAX_LINKS: usize = 40;

/// Resolves links, `..` and aliases in an absolute path, whose end need not exist.
pub(super) fn place(path: &Path, follow_last: bool) -> Result<Place, Failure> {
    let bytes = path.as_os_str().as_bytes();
    if bytes.len() > MAX_PATH_BYTES || bytes.contains(&0) {
        return Err(Failure::invalid(say!(
            "A path has at most 4,095 bytes, and no NUL among them.",
            "路径不能超过 4095 字节，也不能含有空字符。"
        )));
    }
    let path = follow_links(path, follow_last)?;
    let path = storage::usual_name(&path).unwrap_or(path);
    let ignores_case = storage::is_shared(&path) || answers_to_other_case(&path);
    if ignores_case {
        path.ancestors().try_for_each(check_spelling)?;
    }
    let is_folder = fs::symlink_metadata(&path).is_ok_and(|metadata| metadata.is_dir());
    Ok(Place { path, is_folder, ignores_case })
}

/// A path from the store, which was resolved when it was put there.
pub(super) fn stored_place(path: &Path) -> Place {
    let ignores_case = storage::is_shared(path) || answers_to_other_case(path);
    Place { path: path.to_owned(), is_folder: false, ignores_case }
}

/// A name that cannot be examined, such as `/storage/emulated`, is taken not to be a link. That is
/// safe because opening checks where the path really led.
fn follow_links(path: &Path, follow_last: bool) -> Result<PathBuf, Failure> {
    let backwards = |path: &Path| path.iter().rev().map(OsStr::to_owned).collect::<Vec<_>>();
    let (mut real, mut ahead, mut links) = (PathBuf::from("/"), backwards(path), 0);
    while let Some(name) = ahead.pop() {
        if name == ".." {
            real.pop();
        } else if name != "." {
            real.push(name);
            let target = match fs::read_link(&real) {
                Ok(target) => Some(target).filter(|_| follow_last || !ahead.is_empty()),
                Err(_) => storage::missing_link(&real).filter(|_| !real.exists()).map(Into::into),
            };
            if let Some(target) = target {
                links += 1;
                real.pop();
                ahead.extend(backwards(&target));
            }
        }
        if links > MAX_LINKS {
            let path = shown(path);
            return Err(Failure::invalid(say!(
                "{path} leads into a loop of links.",
                "{path} 的链接构成了循环。"
            )));
        }
    }
    Ok(real)
}

/// Tries the deepest name that exists in the opposite case. If that is found too, but the folder
/// does not list both, the storage ignores case.
pub(super) fn answers_to_other_case(path: &Path) -> bool {
    let flip = |byte: &u8| if byte.is_ascii_alphabetic() { byte ^ 0x20 } else { *byte };
    let probe = |path: &Path| {
        let name = path.file_name()?;
        let other = OsString::from_vec(name.as_bytes().iter().map(flip).collect());
        (other != name && exists(path)).then(|| {
            exists(&path.with_file_name(&other))
                && siblings(path).filter(|listed| listed == name || *listed == other).count() < 2
        })
    };
    path.ancestors().find_map(probe).unwrap_or(false)
}

/// Such storage may also ignore invisible characters, the form of an accent or a final dot, and
/// answer to a short name. Rules know nothing of those, so only the listed spelling is taken.
fn check_spelling(path: &Path) -> Result<(), Failure> {
    let Some(name) = path.file_name() else { return Ok(()) };
    let plain = name
        .to_str()
        .is_some_and(|name| name.is_ascii() && !name.contains('~') && !name.ends_with(['.', ' ']));
    if plain || !exists(path) || siblings(path).any(|listed| storage::alike(&listed, name)) {
        return Ok(());
    }
    let name = shown(name.as_ref());
    Err(Failure::invalid(say!(
        "Spell {name} as list_dir shows it.",
        "请按文件列表中显示的写法输入 {name}。"
    )))
}

pub(super) fn exists(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok()
}

pub(super) fn siblings(path: &Path) -> impl Iterator<Item = OsString> {
    let entries = path.parent().and_then(|folder| fs::read_dir(folder).ok());
    entries.into_iter().flatten().flatten().map(|entry| entry.file_name())
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn agrees_with_the_system_and_leaves_no_link(
            names in prop::collection::vec(
                prop::sample::select(vec!["a", "b", "..", ".", "up", "deep", "gone"]), 0..6),
        ) {
            let home = tempfile::tempdir().unwrap();
            let top = home.path().canonicalize().unwrap();
            fs::create_dir_all(top.join("a/b")).unwrap();
            symlink("..", top.join("a/up")).unwrap();
            symlink(top.join("a/b"), top.join("deep")).unwrap();
            symlink("nowhere", top.join("gone")).unwrap();
            let path = top.join(names.join("/"));
            let resolved = place(&path, true).unwrap().path;
            prop_assert!(!resolved.ancestors().any(Path::is_symlink));
            if let Ok(real) = path.canonicalize() {
                prop_assert_eq!(resolved, real);
            }
        }
    }

    #[test]
    fn two_names_that_differ_in_case_show_that_case_counts() {
        let home = tempfile::tempdir().unwrap();
        fs::write(home.path().join("a"), "").unwrap();
        fs::write(home.path().join("A"), "").unwrap();
        assert!(!place(&home.path().join("a"), true).unwrap().ignores_case);
        assert!(place("/storage/emulated/0/DCIM".as_ref(), true).unwrap().ignores_case);
    }
}
