//! Makes folders, also those that are missing above a destination, and records each for undo.

use std::io;

use huahua_protocol::Failure;
use rustix::io::Errno;

use super::history::{Change, ChangeKind, Recorder, Stamp};
use super::{Access, At, Files, Kind, Located, Node, Scope, storage};

/// Folders that were made on the way to a destination, each with its row in the record.
pub(super) type NewFolders = Vec<(Node, Vec<i64>)>;

impl Files {
    /// Returns whether the folder is new.
    pub(crate) fn make_folder(
        &self,
        scope: &Scope,
        located: &Located,
        make_parents: bool,
    ) -> Result<bool, Failure> {
        let (node, _) = open_for_writing(scope, located, make_parents)?;
        match node.kind {
            Kind::Folder => Ok(false),
            Kind::Missing => make_recorded_folder(&scope.recorder, &node).map(|_| true),
            _ => Err(Errno::NOTDIR).at(node.path()),
        }
    }
}

/// Opens a place that something is to be put in.
pub(super) fn open_for_writing(
    scope: &Scope,
    located: &Located,
    make_parents: bool,
) -> Result<(Node, NewFolders), Failure> {
    let Located { place, access, .. } = located;
    scope.require(place, Access::Write)?;
    storage::check_new_name(&place.path)?;
    let mut new_folders = Vec::new();
    let make = |folder: &Node| {
        let rows = make_recorded_folder(&scope.recorder, folder).map_err(io::Error::other)?;
        new_folders.push((folder.clone(), rows));
        Ok(())
    };
    let node = if make_parents { Node::below_new_folders(place, make) } else { Node::at(place) };
    let node = node.inspect_err(|_| remove_unused(&scope.recorder, &new_folders));
    match node.at(place.path.parent().unwrap_or(&place.path))? {
        node if node.kind == Kind::Link && *access != Access::Delete => {
            Err(Errno::LOOP).at(&place.path)
        }
        node => Ok((node, new_folders)),
    }
}

/// Removes those of the folders that have stayed empty.
pub(super) fn remove_unused(recorder: &Recorder, folders: &NewFolders) {
    for (folder, rows) in folders.iter().rev() {
        if folder.remove_empty_folder().is_ok() {
            recorder.retract(rows);
        }
    }
}

fn make_recorded_folder(recorder: &Recorder, node: &Node) -> Result<Vec<i64>, Failure> {
    let change = Change::new(ChangeKind::MadeFolder, node.path(), Stamp::Missing, Stamp::FOLDER);
    let rows = recorder.note(&[change])?;
    node.make_folder(0o777).inspect_err(|_| recorder.retract(&rows)).at(node.path())?;
    Ok(rows)
}
