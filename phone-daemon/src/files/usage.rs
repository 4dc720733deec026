//! What takes up the space below a folder.

use std::cmp::Reverse;
use std::path::PathBuf;

use huahua_protocol::Failure;

use super::node::MAX_DEPTH;
use super::{Kind, Monitor, Node, Scope};

pub(crate) struct Usage {
    pub(crate) total: SpaceUsed,
    /// The largest at any depth, largest first.
    pub(crate) folders: Vec<SpaceUsed>,
    pub(crate) files: Vec<SpaceUsed>,
}

pub(crate) struct SpaceUsed {
    pub(crate) path: PathBuf,
    pub(crate) bytes: u64,
    pub(crate) files: u64,
}

/// Counts hidden files too, and does not follow links. Each list has at most `most` rows.
pub(crate) fn measure(
    scope: &Scope,
    top: &Node,
    most: usize,
    monitor: &Monitor,
) -> Result<Usage, Failure> {
    let empty = |node: &Node| SpaceUsed { path: node.path().to_owned(), bytes: 0, files: 0 };
    let (mut total, mut folders, mut files) = (empty(top), Vec::new(), Vec::new());
    // The folders between the top and the entry at hand.
    let mut open = Vec::<SpaceUsed>::new();
    for (depth, node) in scope.walk(top, MAX_DEPTH, true)? {
        monitor.check()?;
        open.drain(depth - 1..).for_each(|folder| rank(&mut folders, folder, most));
        if node.kind == Kind::Folder {
            open.push(empty(&node));
        } else if let Some(facts) = node.facts().ok().filter(|_| node.kind == Kind::File) {
            for holder in open.iter_mut().chain([&mut total]) {
                holder.bytes += facts.bytes;
                holder.files += 1;
            }
            rank(&mut files, SpaceUsed { bytes: facts.bytes, files: 1, ..empty(&node) }, most);
        }
    }
    open.into_iter().for_each(|folder| rank(&mut folders, folder, most));
    Ok(Usage { total, folders, files })
}

fn rank(largest: &mut Vec<SpaceUsed>, used: SpaceUsed, most: usize) {
    let key = (Reverse(used.bytes), &used.path);
    let position = largest.partition_point(|other| (Reverse(other.bytes), &other.path) < key);
    if used.bytes > 0 && position < most {
        largest.insert(position, used);
        largest.truncate(most);
    }
}
