//! A name in a folder that is held open. Nothing done through one follows a link, so a path that
//! changes underneath cannot redirect it.
//!
//! Android kills an app for `openat2` or `statx`, so only the older calls are used.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use super::{resolve, storage};
use crate::gate::Place;

/// Recursive work holds a descriptor and a stack frame for each level.
pub(super) const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    folder: Arc<OwnedFd>,
    name: OsString,
    place: Place,
    /// As it was when the node was made.
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Folder,
    File,
    Link,
    /// A pipe, a socket or a device.
    Special,
    Missing,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    pub(crate) is_folder: bool,
    pub(crate) bytes: u64,
    pub(crate) modified: SystemTime,
    pub(crate) mode: u32,
    pub(crate) owner: (u32, u32),
    pub(crate) inode: u64,
}

impl Node {
    /// Fails if the place's folder is missing, or is now reached through a link.
    pub(super) fn at(place: &Place) -> io::Result<Self> {
        let in_parent = place.path.parent().zip(place.path.file_name());
        let opened = in_parent.map_or(Err(Errno::ACCESS.into()), |(parent, name)| {
            Ok((open_folder(parent, place.ignores_case)?, name))
        });
        // An app may use `/storage/emulated/0`, but not the folder above it.
        let itself = |error: io::Error| match open_folder(&place.path, place.ignores_case) {
            Ok(folder) => Ok((folder, OsStr::new("."))),
            Err(_) => Err(error),
        };
        let (folder, name) = opened.or_else(itself)?;
        Self::new(Arc::new(folder), name.to_owned(), place.clone(), None)
    }

    /// Like [`Self::at`], but has `make` make the folders above the place that are missing.
    pub(super) fn below_new_folders(
        place: &Place,
        mut make: impl FnMut(&Self) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut path = place.path.as_path();
        let mut missing = Vec::new();
        let mut node = loop {
            match (Self::at(&Place { path: path.into(), ..*place }), path.parent()) {
                (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
                    missing.extend(path.file_name());
                    path = parent;
                }
                (node, _) => break node?,
            }
        };
        for name in missing.into_iter().rev() {
            if node.kind == Kind::Missing {
                make(&node)?;
            }
            node = node.child(name)?;
        }
        Ok(node)
    }

    fn new(
        folder: Arc<OwnedFd>,
        name: OsString,
        mut place: Place,
        listed_as: Option<FileType>,
    ) -> io::Result<Self> {
        let look = || fs::statat(&folder, &name, AtFlags::SYMLINK_NOFOLLOW);
        let listed_as = listed_as.filter(|listed| *listed != FileType::Unknown);
        let kind = match listed_as.map_or_else(|| look().map(|stat| file_type(&stat)), Ok) {
            Ok(FileType::Directory) => Kind::Folder,
            Ok(FileType::RegularFile) => Kind::File,
            Ok(FileType::Symlink) => Kind::Link,
            Ok(_) => Kind::Special,
            Err(Errno::NOENT) => Kind::Missing,
            Err(error) => return Err(error.into()),
        };
        place.is_folder = kind == Kind::Folder;
        Ok(Self { folder, name, place, kind })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.place.path
    }

    pub(crate) fn name(&self) -> &OsStr {
        if self.name == "." {
            self.place.path.file_name().unwrap_or(&self.name)
        } else {
            &self.name
        }
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.name().as_bytes().starts_with(b".")
    }

    pub(super) fn place(&self) -> &Place {
        &self.place
    }

    pub(crate) fn facts(&self) -> io::Result<Facts> {
        Ok(fs::statat(&self.folder, &self.name, AtFlags::SYMLINK_NOFOLLOW)?.into())
    }

    pub(crate) fn link_target(&self) -> io::Result<PathBuf> {
        let target = fs::readlinkat(&self.folder, &self.name, Vec::new())?;
        Ok(OsString::from_vec(target.into_bytes()).into())
    }

    /// Opens an ordinary file for reading.
    pub(crate) fn open(&self) -> io::Result<(File, Facts)> {
        self.open_file(OFlags::RDONLY)
    }

    pub(super) fn open_to_append(&self) -> io::Result<(File, Facts)> {
        self.open_file(OFlags::WRONLY | OFlags::APPEND)
    }

    fn open_file(&self, flags: OFlags) -> io::Result<(File, Facts)> {
        let special = || io::Error::other("it is a pipe, a socket or a device, not a file");
        if self.kind == Kind::Special {
            return Err(special());
        }
        // A pipe that was swapped in must not make this wait.
        let file = self.open_raw(flags | OFlags::NONBLOCK | OFlags::NOCTTY, 0)?;
        let stat = fs::fstat(&file)?;
        match file_type(&stat) {
            FileType::RegularFile => Ok((file.into(), stat.into())),
            FileType::Directory => Err(Errno::ISDIR.into()),
            _ => Err(special()),
        }
    }

    fn open_raw(&self, flags: OFlags, mode: u32) -> io::Result<OwnedFd> {
        let flags = flags | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        match fs::openat(&self.folder, &self.name, flags, Mode::from_raw_mode(mode)) {
            Err(Errno::NOTDIR) if self.kind == Kind::Link => Err(Errno::LOOP.into()),
            opened => Ok(opened?),
        }
    }

    /// The same name, with its `kind` read again.
    pub(super) fn refreshed(&self) -> io::Result<Self> {
        Self::new(self.folder.clone(), self.name.clone(), self.place.clone(), None)
    }

    pub(super) fn sibling(&self, name: &OsStr) -> io::Result<Self> {
        let place = Place { path: self.place.path.with_file_name(name), ..self.place };
        Self::new(self.folder.clone(), name.to_owned(), place, None)
    }

    pub(super) fn child(&self, name: &OsStr) -> io::Result<Self> {
        let folder = self.open_raw(OFlags::PATH | OFlags::DIRECTORY, 0)?;
        Self::new(Arc::new(folder), name.to_owned(), self.place_of(name), None)
    }

    /// All entries, by name. No rule is applied.
    pub(super) fn children(&self) -> io::Result<Vec<Self>> {
        let mut children = self.entries()?.collect::<io::Result<Vec<_>>>()?;
        children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(children)
    }

    /// The entries in the storage's own order, one at a time. No rule is applied.
    pub(super) fn entries(&self) -> io::Result<impl Iterator<Item = io::Result<Self>> + use<'_>> {
        let folder = Arc::new(self.open_raw(OFlags::RDONLY | OFlags::DIRECTORY, 0)?);
        // Storage that ignores case may be mounted in one that does not.
        let ignores_case = !self.place.ignores_case
            && fs::fstat(&folder)?.st_dev != fs::fstat(&self.folder)?.st_dev
            && (std::fs::read_dir(self.path())?.flatten().take(16))
                .any(|entry| resolve::answers_to_other_case(&entry.path()));
        Ok(Dir::new(folder.try_clone()?)?.filter_map(move |entry| {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => return Some(Err(error.into())),
            };
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            (name != "." && name != "..").then(|| {
                let mut place = self.place_of(name);
                place.ignores_case |= ignores_case;
                Self::new(folder.clone(), name.to_owned(), place, Some(entry.file_type()))
            })
        }))
    }

    fn place_of(&self, child: &OsStr) -> Place {
        let path = self.place.path.join(child);
        let ignores_case = self.place.ignores_case || storage::is_shared(&path);
        Place { path, is_folder: false, ignores_case }
    }

    pub(super) fn create(&self, mode: u32) -> io::Result<File> {
        Ok(self.open_raw(OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, mode)?.into())
    }

    /// Also succeeds if the name is taken. If that is no folder, the next use of it fails.
    pub(super) fn make_folder(&self, mode: u32) -> io::Result<()> {
        match fs::mkdirat(&self.folder, &self.name, Mode::from_raw_mode(mode)) {
            Err(Errno::EXIST) => Ok(()),
            made => Ok(made?),
        }
    }

    pub(super) fn open_folder(&self) -> io::Result<File> {
        Ok(self.open_raw(OFlags::RDONLY | OFlags::DIRECTORY, 0)?.into())
    }

    pub(super) fn make_link(&self, target: &Path) -> io::Result<()> {
        Ok(fs::symlinkat(target, &self.folder, &self.name)?)
    }

    /// Gives the file a second name, where the storage can.
    pub(super) fn link_as(&self, to: &Self) -> io::Result<()> {
        Ok(fs::linkat(&self.folder, &self.name, &to.folder, &to.name, AtFlags::empty())?)
    }

    pub(super) fn rename(&self, to: &Self) -> io::Result<()> {
        Ok(fs::renameat(&self.folder, &self.name, &to.folder, &to.name)?)
    }

    /// Makes the folder's list of names outlast a power cut, where the storage can.
    pub(super) fn sync_name(&self) {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let _ = fs::openat(&self.folder, ".", flags, Mode::empty()).and_then(fs::fsync);
    }

    pub(super) fn remove_empty_folder(&self) -> io::Result<()> {
        Ok(fs::unlinkat(&self.folder, &self.name, AtFlags::REMOVEDIR)?)
    }

    /// Removes it and all below it, for good.
    pub(super) fn remove(&self) -> io::Result<()> {
        let mut flags = AtFlags::empty();
        if self.kind == Kind::Folder {
            // A folder without the write bit would keep its entries.
            if self.facts()?.mode & 0o200 == 0 {
                let _ = fs::fchmod(self.open_folder()?, Mode::RWXU);
            }
            self.children()?.iter().try_for_each(Self::remove)?;
            flags = AtFlags::REMOVEDIR;
        }
        match fs::unlinkat(&self.folder, &self.name, flags) {
            Err(Errno::NOENT) => Ok(()),
            removed => Ok(removed?),
        }
    }
}

impl Facts {
    /// Whether both are of one file with the same content, or of one folder whatever is in it.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.version() == other.version()
    }

    pub(super) fn version(&self) -> (u64, Option<(u64, SystemTime)>) {
        (self.inode, (!self.is_folder).then_some((self.bytes, self.modified)))
    }

    /// Shared storage has neither modes nor owners, and only root may change a file's owner.
    pub(super) fn copy_owner_and_mode_to(&self, file: &File) {
        let _ = std::os::unix::fs::fchown(file, Some(self.owner.0), Some(self.owner.1));
        let _ = fs::fchmod(file, Mode::from_raw_mode(self.mode));
    }
}

impl From<Stat> for Facts {
    fn from(stat: Stat) -> Self {
        let seconds = u64::try_from(stat.st_mtime).unwrap_or(0);
        let since = Duration::new(seconds, u32::try_from(stat.st_mtime_nsec).unwrap_or(0));
        Self {
            is_folder: file_type(&stat) == FileType::Directory,
            bytes: u64::try_from(stat.st_size).unwrap_or(0),
            modified: SystemTime::UNIX_EPOCH + since,
            mode: stat.st_mode & 0o777,
            owner: (stat.st_uid, stat.st_gid),
            inode: stat.st_ino,
        }
    }
}

fn file_type(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

/// Opens the folder in one step, which needs no right to read those above it, then asks the kernel
/// where that led.
fn open_folder(path: &Path, ignores_case: bool) -> io::Result<OwnedFd> {
    let folder = fs::open(path, OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
    let real = std::fs::read_link(format!("/proc/self/fd/{}", folder.as_raw_fd()))?;
    let real = storage::usual_name(&real).unwrap_or(real);
    if storage::holds(path, &real, ignores_case) && storage::holds(&real, path, ignores_case) {
        Ok(folder)
    } else {
        Err(Errno::LOOP.into())
    }
}
