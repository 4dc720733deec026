//! Work on a node and all below it: adding it up, and copying it.

use std::fs::FileTimes;
use std::io;
use std::path::Path;

use huahua_protocol::failure::DENIED_BY_POLICY;
use huahua_protocol::{Failure, say};

use super::node::MAX_DEPTH;
use super::{At, Kind, Monitor, Node, storage};
use crate::gate::Place;
use crate::text::shown;

/// Adds up the size of a node and all below it, every one of which must be admitted.
pub(super) fn survey(top: &Node, admits: &dyn Fn(&Node) -> bool) -> Result<u64, Failure> {
    let mut bytes = 0;
    let mut ahead = vec![(0, top.clone())];
    while let Some((depth, node)) = ahead.pop() {
        if !admits(&node) {
            let path = shown(top.path());
            let detail = say!(
                "{path} is or holds something that the owner protects, so nothing was changed.",
                "{path} 本身或其中的内容受到保护，因此没有改动。"
            );
            return Err(Failure::new(DENIED_BY_POLICY, detail));
        }
        if node.kind == Kind::Folder {
            let children = within_depth(depth).and_then(|()| node.children()).at(node.path())?;
            ahead.extend(children.into_iter().map(|child| (depth + 1, child)));
        } else {
            bytes += node.facts().at(node.path())?.bytes;
        }
    }
    Ok(bytes)
}

/// Where an entry below `top` would be, if `top` were at `other`.
pub(super) fn transposed(entry: &Node, top: &Node, other: &Place) -> Place {
    let below = entry.path().strip_prefix(top.path()).unwrap_or(Path::new(""));
    let path = other.path.iter().chain(below).collect();
    Place { path, is_folder: entry.kind == Kind::Folder, ignores_case: other.ignores_case }
}

pub(super) fn within_depth(depth: usize) -> io::Result<()> {
    if depth < MAX_DEPTH {
        return Ok(());
    }
    Err(io::Error::other(format!("folders are nested more than {MAX_DEPTH} deep")))
}

pub(super) struct Copier<'a> {
    pub(super) admits: &'a dyn Fn(&Node) -> bool,
    pub(super) monitor: &'a Monitor,
    /// Something goes once the copy is made, so the copy must be on the disk by then.
    pub(super) is_only_copy: bool,
}

impl<'a> Copier<'a> {
    pub(super) fn faithful(monitor: &'a Monitor) -> Self {
        Self { admits: &|_| true, monitor, is_only_copy: true }
    }

    /// Keeps links as links, and modes, owners and times where the storage can.
    pub(super) fn copy(&self, from: &Node, to: &Node, depth: usize) -> io::Result<()> {
        let (copy, facts) = match from.kind {
            Kind::Link => {
                return to.make_link(&from.link_target()?).map_err(|error| {
                    io::Error::other(format!(
                        "cannot copy the link {}: {error}",
                        shown(from.path())
                    ))
                });
            }
            Kind::Folder => {
                within_depth(depth)?;
                to.make_folder(0o700)?;
                for child in from.children()?.iter().filter(|child| (self.admits)(child)) {
                    let twin = to.child(child.name())?;
                    storage::check_new_name(twin.path()).map_err(io::Error::other)?;
                    if twin.kind != Kind::Missing {
                        let clash = format!("{} has a twin in another case", shown(child.path()));
                        return Err(io::Error::other(clash));
                    }
                    self.copy(child, &twin, depth + 1)?;
                }
                (to.open_folder()?, from.facts()?)
            }
            _ => {
                let ((mut original, facts), mut copy) = (from.open()?, to.create(0o600)?);
                self.monitor.copy(&mut original, &mut copy)?;
                if self.is_only_copy {
                    copy.sync_data()?;
                }
                (copy, facts)
            }
        };
        facts.copy_owner_and_mode_to(&copy);
        let _ = copy.set_times(FileTimes::new().set_modified(facts.modified));
        Ok(())
    }
}
