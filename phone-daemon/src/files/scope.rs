//! The files as one call may use them: every entry that it meets is judged.

use std::sync::atomic::{AtomicUsize, Ordering};

use huahua_protocol::failure::DENIED_BY_POLICY;
use huahua_protocol::{Failure, say};

use super::history::Recorder;
use super::limits::{Limits, is_reserved};
use super::{Access, At, Files, Kind, Located, Node, lookalike};
use crate::gate::{Feature, FileAction, Operation, Permit, Place};
use crate::journal::Record;
use crate::text::shown;

pub(crate) struct Scope<'a> {
    pub(super) limits: Limits,
    /// `None` for the owner, whom only the hard limits bind.
    permit: Option<&'a Permit>,
    pub(super) recorder: Recorder,
    /// Whether what the call deletes is gone for good.
    pub(super) purges: bool,
    /// Whether a file must still be as it was when its path was located, to be replaced, moved or
    /// deleted. That is so where the owner was shown the change.
    pub(super) requires_unchanged: bool,
    /// Whether the trash takes what the call displaces even when it is full or off. Putting
    /// something back must neither be refused for that nor destroy anything.
    pub(super) always_trashes: bool,
    withheld: AtomicUsize,
    hidden: AtomicUsize,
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
        let requires_unchanged = permit.was_approved_by_owner();
        Ok(Scope {
            permit: Some(permit),
            purges,
            requires_unchanged,
            ..self.owners_scope(permit.record())?
        })
    }

    /// Changes are noted under the record's entry.
    pub(crate) fn owners_scope<'a>(&self, record: &Record) -> Result<Scope<'a>, Failure> {
        let recorder = Recorder::new(self.store.clone(), Some(record.clone()));
        Ok(Scope { recorder, ..self.planning_scope()? })
    }

    /// Sees all within the hard limits, and can change nothing.
    pub(super) fn planning_scope<'a>(&self) -> Result<Scope<'a>, Failure> {
        Ok(Scope {
            limits: self.limits()?,
            permit: None,
            recorder: Recorder::new(self.store.clone(), None),
            purges: false,
            requires_unchanged: false,
            always_trashes: false,
            withheld: AtomicUsize::new(0),
            hidden: AtomicUsize::new(0),
        })
    }
}

impl Scope<'_> {
    /// Opens what is there, for reading.
    pub(crate) fn open(&self, located: &Located) -> Result<Node, Failure> {
        self.require(&located.place, Access::Read)?;
        existing(located)
    }

    /// How many entries of a folder the call may read, and the first `most` of them in the order of
    /// `key`. No more than twice that many are held, however large the folder is.
    pub(crate) fn first_children<K: Ord>(
        &self,
        folder: &Node,
        hidden: bool,
        most: usize,
        key: impl Fn(&Node) -> K,
    ) -> Result<(usize, Vec<Node>), Failure> {
        let order = |(a_key, a): &(K, Node), (b_key, b): &(K, Node)| {
            a_key.cmp(b_key).then_with(|| a.name().cmp(b.name()))
        };
        let (mut total, mut kept) = (0, Vec::new());
        for entry in folder.entries().at(folder.path())? {
            let child = entry.at(folder.path())?;
            if is_reserved(child.name()) {
                continue;
            }
            if !hidden && child.is_hidden() {
                self.hidden.fetch_add(1, Ordering::Relaxed);
            } else if !self.admits_entry(child.place(), Access::Read) {
                self.withhold();
            } else {
                total += 1;
                kept.push((key(&child), child));
                if kept.len() / 2 > most {
                    kept.select_nth_unstable_by(most, order);
                    kept.truncate(most);
                }
            }
        }
        kept.sort_unstable_by(order);
        Ok((total, kept.into_iter().take(most).map(|(_, child)| child).collect()))
    }

    /// All that the call may read below a folder, parents first, each with its depth from 1.
    pub(crate) fn walk(
        &self,
        top: &Node,
        max_depth: usize,
        hidden: bool,
    ) -> Result<impl Iterator<Item = (usize, Node)> + Send + use<'_>, Failure> {
        self.walk_start(top, max_depth, hidden, usize::MAX)
    }

    /// The first `most` entries of a [`Self::walk`].
    pub(crate) fn walk_start(
        &self,
        top: &Node,
        max_depth: usize,
        hidden: bool,
        most: usize,
    ) -> Result<impl Iterator<Item = (usize, Node)> + Send + use<'_>, Failure> {
        let children = move |folder: &Node| {
            self.first_children(folder, hidden, most, |_| ()).map(|(_, nodes)| nodes.into_iter())
        };
        let mut levels = vec![children(top)?];
        let entries = std::iter::from_fn(move || {
            let node = loop {
                match levels.last_mut()?.next() {
                    Some(node) => break node,
                    None => levels.pop(),
                };
            };
            let depth = levels.len();
            if node.kind == Kind::Folder && depth < max_depth {
                match children(&node) {
                    Ok(nodes) => levels.push(nodes),
                    Err(_) => self.withhold(),
                }
            }
            Some((depth, node))
        });
        Ok(entries.take(most))
    }

    /// How many entries were passed over because their names start with a dot.
    pub(crate) fn hidden(&self) -> usize {
        self.hidden.load(Ordering::Relaxed)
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
        self.limits
            .check(place, access)
            .map_err(|violation| self.limits.refusal(violation, path))?;
        if self.permits(place, access) {
            return Ok(());
        }
        let path = shown(path);
        let detail = say!(
            "The owner's rules do not allow this for {path}.",
            "你的规则不允许对 {path} 执行此操作。"
        );
        Err(Failure::new(DENIED_BY_POLICY, detail))
    }

    pub(super) fn admits_entry(&self, place: &Place, access: Access) -> bool {
        self.limits.check_entry(place, access).is_ok() && self.permits(place, access)
    }

    /// Whether an entry may leave its place by a move or a replacement. That is a write, unless a
    /// rule protects it from deletion.
    pub(super) fn may_move_or_replace(&self, place: &Place) -> bool {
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
    let node = match Node::at(&located.place) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            return Err(lookalike::not_found(located.path()));
        }
        node => node.at(located.path())?,
    };
    match node.kind {
        Kind::Missing => Err(lookalike::not_found(located.path())),
        Kind::Link if located.access != Access::Delete => {
            Err(rustix::io::Errno::LOOP).at(located.path())
        }
        _ => Ok(node),
    }
}
