//! The files as one call may use them: every entry that it meets is judged.

use std::sync::atomic::{AtomicUsize, Ordering};

use huahua_protocol::Failure;
use huahua_protocol::failure::DENIED_BY_POLICY;

use super::limits::{Limits, is_reserved};
use super::{Access, At, Files, Kind, Located, Node};
use crate::gate::{Feature, FileAction, Operation, Permit, Place};
use crate::text::shown;

pub(crate) struct Scope<'a> {
    pub(super) limits: Limits,
    /// `None` for the owner, whom only the hard limits bind.
    permit: Option<&'a Permit>,
    /// Whether what the call deletes is gone for good.
    pub(super) purges: bool,
    withheld: AtomicUsize,
}

impl Files {
    /// The limits are read anew, since the owner may have changed them during a prompt.
    pub(crate) fn scope<'a>(&self, permit: &'a Permit) -> Result<Scope<'a>, Failure> {
        let purges = permit.holds_any(|operation| {
            matches!(
                operation,
                Operation::File { action: FileAction::Purge, .. }
                    | Operation::Use { feature: Feature::EmptyTrash }
            )
        });
        Ok(Scope { permit: Some(permit), purges, ..self.owners_scope()? })
    }

    pub(crate) fn owners_scope<'a>(&self) -> Result<Scope<'a>, Failure> {
        Ok(Scope {
            limits: self.limits()?,
            permit: None,
            purges: true,
            withheld: AtomicUsize::new(0),
        })
    }
}

impl Scope<'_> {
    /// Opens what is there, for reading.
    pub(crate) fn open(&self, located: &Located) -> Result<Node, Failure> {
        self.require(&located.place, Access::Read)?;
        existing(located)
    }

    /// The entries of a folder that the call may read.
    pub(crate) fn children(&self, folder: &Node, hidden: bool) -> Result<Vec<Node>, Failure> {
        let mut children = folder.children().at(folder.path())?;
        children.retain(|child| (hidden || !child.is_hidden()) && !is_reserved(child.name()));
        children.retain(|child| {
            let admitted = self.admits_entry(child.place(), Access::Read);
            if !admitted {
                self.withhold();
            }
            admitted
        });
        Ok(children)
    }

    /// All that the call may read below a folder, parents first, each with its depth from 1.
    pub(crate) fn walk(
        &self,
        top: &Node,
        max_depth: usize,
        hidden: bool,
    ) -> Result<impl Iterator<Item = (usize, Node)> + Send + use<'_>, Failure> {
        let mut levels = vec![self.children(top, hidden)?.into_iter()];
        Ok(std::iter::from_fn(move || {
            let node = loop {
                match levels.last_mut()?.next() {
                    Some(node) => break node,
                    None => levels.pop(),
                };
            };
            let depth = levels.len();
            if node.kind == Kind::Folder && depth < max_depth {
                match self.children(&node, hidden) {
                    Ok(children) => levels.push(children.into_iter()),
                    Err(_) => self.withhold(),
                }
            }
            Some((depth, node))
        }))
    }

    /// Counts an entry that had to be left out.
    pub(crate) fn withhold(&self) {
        self.withheld.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn withheld(&self) -> usize {
        self.withheld.load(Ordering::Relaxed)
    }

    /// The place must lie within what the permit was given for, and be allowed.
    pub(super) fn require(&self, place: &Place, access: Access) -> Result<(), Failure> {
        self.require_allowed(place, access)?;
        self.permit.map_or(Ok(()), |permit| permit.require(self.operation(place, access)))
    }

    pub(super) fn require_allowed(&self, place: &Place, access: Access) -> Result<(), Failure> {
        let path = &place.path;
        self.limits.check(place, access).map_err(|barrier| self.limits.refusal(barrier, path))?;
        if self.permits(place, access) {
            return Ok(());
        }
        let detail = format!("The owner's rules do not allow this for {}.", shown(path));
        Err(Failure::new(DENIED_BY_POLICY, detail))
    }

    pub(super) fn admits_entry(&self, place: &Place, access: Access) -> bool {
        self.limits.check_entry(place, access).is_ok() && self.permits(place, access)
    }

    /// Whether an entry may leave its place by a move or a replacement. That is a write, unless a
    /// rule protects it from deletion.
    pub(super) fn lets_go(&self, place: &Place) -> bool {
        let is_kept = |permit: &Permit| permit.is_denied_by_rule(&Access::Delete.at(place.clone()));
        self.limits.check_entry(place, Access::Delete).is_ok()
            && self.permits(place, Access::Write)
            && !self.permit.is_some_and(is_kept)
    }

    pub(super) fn permits(&self, place: &Place, access: Access) -> bool {
        self.permit.is_none_or(|permit| permit.admits(&self.operation(place, access)))
    }

    fn operation(&self, place: &Place, access: Access) -> Operation {
        match access {
            Access::Delete if self.purges => {
                Operation::File { action: FileAction::Purge, place: place.clone() }
            }
            _ => access.at(place.clone()),
        }
    }
}

pub(super) fn existing(located: &Located) -> Result<Node, Failure> {
    let node = Node::at(&located.place).at(located.path())?;
    match node.kind {
        Kind::Missing => Err(rustix::io::Errno::NOENT).at(located.path()),
        Kind::Link if located.access != Access::Delete => {
            Err(rustix::io::Errno::LOOP).at(located.path())
        }
        _ => Ok(node),
    }
}
