//! What the owner can set about files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use huahua_protocol::{Failure, say};
use serde::{Deserialize, Serialize};

use super::{Files, resolve};
use crate::store::Setting;
use crate::text::shown;

const MAX_ROOTS: usize = 64;
const MAX_MEGABYTES: u64 = 10_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// Roots besides those of the command line.
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) private_access: PrivateAccess,
    pub(crate) trash: bool,
    pub(crate) trash_quota_mb: u64,
    pub(crate) max_upload_mb: u64,
    /// How long an upload may make almost no progress.
    pub(crate) upload_stall_seconds: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            roots: Vec::new(),
            private_access: PrivateAccess::Off,
            trash: true,
            trash_quota_mb: 4_000,
            max_upload_mb: 64_000,
            upload_stall_seconds: 30,
        }
    }
}

impl Setting for Settings {
    const KEY: &'static str = "files";

    fn validate(&self) -> Result<(), Failure> {
        if let Some(root) = self.roots.iter().find(|root| !root.is_absolute()) {
            return Err(not_a_folder(root));
        }
        let (megabytes, seconds) = (say!(" MB", " MB"), say!(" seconds", " 秒"));
        let ranges = [
            (
                say!("The number of folders", "文件夹的数量"),
                self.roots.len() as u64,
                0..=MAX_ROOTS as u64,
                say!("", " 个"),
            ),
            (
                say!("The size of the trash", "回收站的容量"),
                self.trash_quota_mb,
                1..=MAX_MEGABYTES,
                megabytes.clone(),
            ),
            (
                say!("The largest upload", "单次上传的上限"),
                self.max_upload_mb,
                1..=MAX_MEGABYTES,
                megabytes,
            ),
            (
                say!("The time that an upload may stand still", "上传停滞的时限"),
                self.upload_stall_seconds,
                1..=30,
                seconds,
            ),
        ];
        let Some((name, value, range, unit)) =
            ranges.into_iter().find(|(_, value, range, _)| !range.contains(value))
        else {
            return Ok(());
        };
        let (least, most) = range.into_inner();
        Err(Failure::invalid(say!(
            "{name} must be from {least} to {most}{unit}, not {value}.",
            "{name}必须在 {least} 到 {most}{unit}之间，不能是 {value}。",
            name = name,
            unit = unit
        )))
    }
}

impl Settings {
    pub(crate) fn trash_quota(&self) -> u64 {
        self.trash_quota_mb.saturating_mul(1_000_000)
    }

    pub(crate) fn max_upload(&self) -> u64 {
        self.max_upload_mb.saturating_mul(1_000_000)
    }
}

/// How far agents may go in the folders that Android keeps for apps and for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PrivateAccess {
    Off,
    Read,
    Full,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct LaunchRoots(pub(super) Vec<PathBuf>);

impl Setting for LaunchRoots {
    const KEY: &'static str = "launch_roots";
}

impl Files {
    /// Changes the settings, unless the result makes no sense.
    pub(crate) fn configure(&self, change: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
        self.store.update(|settings: &mut Settings| {
            let known = settings.roots.clone();
            change(settings);
            // A known root may be on a card that is out just now.
            for root in settings.roots.iter_mut().filter(|root| !known.contains(root)) {
                if !root.is_absolute() || !root.is_dir() {
                    return Err(not_a_folder(root));
                }
                *root = real_root(root)?;
            }
            let mut seen = HashSet::new();
            settings.roots.retain(|root| seen.insert(root.clone()));
            Ok(())
        })
    }
}

fn not_a_folder(path: &Path) -> Failure {
    let path = shown(path);
    Failure::invalid(say!(
        "{path} is not the full path of a folder.",
        "{path} 不是某个文件夹的完整路径。"
    ))
}

/// A root need not be there yet: storage is mounted some time after the phone starts.
pub(super) fn real_root(root: &Path) -> Result<PathBuf, Failure> {
    let absolute = std::path::absolute(root).ok().filter(|path| path.is_dir() || !path.exists());
    let absolute = absolute
        .ok_or_else(|| Failure::invalid(format!("The root {} is not a folder.", shown(root))))?;
    Ok(resolve::place(&absolute, true)?.path)
}

/// Shared storage on a phone. On a desktop a folder of its own, since a home folder holds keys.
pub(super) fn default_root() -> Option<PathBuf> {
    static ROOT: OnceLock<Option<PathBuf>> = OnceLock::new();
    let find = || {
        if Path::new("/system/bin/sh").exists() {
            return real_root(Path::new("/sdcard")).ok();
        }
        let root = std::env::home_dir()?.join("HuAHua");
        let _ = std::fs::create_dir(&root);
        real_root(&root).ok()
    };
    ROOT.get_or_init(find).clone()
}
