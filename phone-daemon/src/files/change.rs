//! Making, copying, moving and deleting. Each happens whole or not at all, wherever it is cut off.

use std::fs::FileTimes;
use std::io;
use std::path::Path;

use huahua_protocol::failure::DENIED_BY_POLICY;
use huahua_protocol::{Code, Failure};
use rustix::io::Errno;

use super::draft::destination;
use super::node::MAX_DEPTH;
use super::scope::existing;
use super::trash::{Item, Reason};
use super::{Access, At, Files, Kind, Located, Monitor, Node, Scope, already_exists, storage};
use crate::gate::Place;
use crate::text::shown;

/// A rename cannot cross file systems. No caller sees this: a copy follows.
const OTHER_FILE_SYSTEM: Code = Code::new("OTHER_FILE_SYSTEM");

/// Where something goes, and whether it may replace what is there.
pub(crate) struct Destination<'a> {
    pub(crate) located: &'a Located,
    pub(crate) overwrite: bool,
}

impl Files {
    /// Returns whether the folder is new.
    pub(crate) fn make_folder(
        &self,
        scope: &Scope,
        located: &Located,
        make_parents: bool,
    ) -> Result<bool, Failure> {
        let node = destination(scope, located, make_parents)?;
        match node.kind {
            Kind::Folder => Ok(false),
            Kind::Missing => node.make_folder(0o777).map(|()| true).at(node.path()),
            _ => Err(Errno::NOTDIR).at(node.path()),
        }
    }

    /// Entries that the call may not read, or not write at the other end, are left out and counted
    /// in the scope. Returns what was replaced.
    pub(crate) fn copy(
        &self,
        scope: &Scope,
        source: &Located,
        target: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        let from = scope.open(source)?;
        if source.holds(target.located) {
            return Err(into_itself(source));
        }
        let to = open_destination(scope, &from, target)?;
        let admits = |entry: &Node| {
            let admitted = entry.kind != Kind::Special
                && scope.admits_entry(entry.place(), Access::Read)
                && scope.admits_entry(&transposed(entry, &from, to.place()), Access::Write);
            if !admitted {
                scope.withhold();
            }
            admitted
        };
        let copier = Copier { admits: &admits, monitor, is_only_copy: to.kind != Kind::Missing };
        let replaced = self.with_scratch(&to, |scratch| {
            copier.copy(&from, scratch, 0).at(to.path())?;
            self.install(&scratch.again().at(to.path())?, &to, target.overwrite)
        })?;
        self.announce_media(&[to.path()]);
        Ok(replaced)
    }

    /// Refuses a folder unless all in it may go. Returns what was replaced.
    pub(crate) fn relocate(
        &self,
        scope: &Scope,
        source: &Located,
        target: &Destination,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        scope.require(&source.place, Access::Read)?;
        let (from, place) = (existing(source)?, &target.located.place);
        survey(&from, &|entry| {
            scope.admits_entry(entry.place(), Access::Read)
                && scope.lets_go(entry.place())
                && scope.admits_entry(&transposed(entry, &from, place), Access::Write)
        })?;
        let replaced = if !source.holds(target.located) {
            self.deliver(
                &from,
                &open_destination(scope, &from, target)?,
                target.overwrite,
                monitor,
            )?
        } else if target.located.holds(source) && from.path().file_name() != place.path.file_name()
        {
            self.change_case(&from, &destination(scope, target.located, false)?)?;
            None
        } else {
            return Err(into_itself(source));
        };
        self.announce_media(&[from.path(), &place.path]);
        Ok(replaced)
    }

    /// Refuses a folder unless all in it may go. Returns the trash's item, unless the permit is one
    /// to delete for good.
    pub(crate) fn delete(
        &self,
        scope: &Scope,
        located: &Located,
        recursive: bool,
    ) -> Result<Option<Item>, Failure> {
        scope.require(&located.place, Access::Delete)?;
        let (node, path) = (existing(located)?, located.path());
        if node.kind == Kind::Folder && !recursive && !node.children().at(path)?.is_empty() {
            let detail = format!("{located} is not empty. Set recursive to delete all in it.");
            return Err(Failure::invalid(detail));
        }
        let bytes = survey(&node, &|entry| scope.admits_entry(entry.place(), Access::Delete))?;
        let item = if scope.purges {
            node.remove().at(path)?;
            None
        } else {
            let _turn = self.renaming.lock();
            let item =
                self.put_in_trash(&node, bytes, Reason::Deleted, |slot| self.carry(&node, slot))?;
            self.enforce_quota();
            Some(item)
        };
        self.announce_media(&[path]);
        Ok(item)
    }

    /// Moves a node onto another, across file systems too.
    pub(super) fn deliver(
        &self,
        from: &Node,
        to: &Node,
        overwrite: bool,
        monitor: &Monitor,
    ) -> Result<Option<Item>, Failure> {
        match self.install(from, to, overwrite) {
            Err(failure) if failure.code == OTHER_FILE_SYSTEM => {
                self.copy_across(from, to, monitor, |copy| self.install(copy, to, overwrite))
            }
            installed => installed,
        }
    }

    /// Moves a node to a free name, across file systems too.
    pub(super) fn carry(&self, from: &Node, to: &Node) -> Result<(), Failure> {
        match from.rename(to) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                self.copy_across(from, to, &Monitor::default(), |copy| {
                    copy.rename(to).at(to.path())
                })
            }
            renamed => renamed.at(from.path()),
        }
    }

    /// The original goes only when its copy is whole, on the disk and in place; and it goes in one
    /// step, by taking a name that is cleared away.
    fn copy_across<T>(
        &self,
        from: &Node,
        to: &Node,
        monitor: &Monitor,
        place: impl FnOnce(&Node) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let placed = self.with_scratch(to, |scratch| {
            Copier::faithful(monitor).copy(from, scratch, 0).at(to.path())?;
            place(&scratch.again().at(to.path())?)
        })?;
        to.sync_name();
        self.with_scratch(from, |scratch| from.rename(scratch).at(from.path()))?;
        Ok(placed)
    }

    /// Renames within one file system. What was in the way goes to the trash.
    pub(super) fn install(
        &self,
        from: &Node,
        to: &Node,
        overwrite: bool,
    ) -> Result<Option<Item>, Failure> {
        let _turn = self.renaming.lock();
        let rename = || match from.rename(to) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                Err(Failure::new(OTHER_FILE_SYSTEM, "The two ends are on different storage."))
            }
            renamed => renamed.at(to.path()),
        };
        let old = to.again().at(to.path())?;
        match old.kind {
            Kind::Missing => rename().map(|()| None),
            _ if overwrite => self.replace(&old, rename),
            _ => Err(already_exists(to.path())),
        }
    }

    /// Storage that ignores case takes the two names for one, so the rename goes by a third. That
    /// one is in plain sight, should the daemon be killed halfway.
    fn change_case(&self, from: &Node, to: &Node) -> Result<(), Failure> {
        let _turn = self.renaming.lock();
        let name = format!("renaming-{}", huahua_protocol::secret::id());
        let between = from.sibling(name.as_ref()).at(from.path())?;
        from.rename(&between).at(from.path())?;
        between.rename(to).inspect_err(|_| drop(between.rename(from))).at(to.path())
    }
}

/// Opens a destination, and makes sure that what is there may make way for `from`.
pub(super) fn open_destination(
    scope: &Scope,
    from: &Node,
    target: &Destination,
) -> Result<Node, Failure> {
    let to = destination(scope, target.located, true)?;
    if to.kind == Kind::Missing {
        return Ok(to);
    }
    if !target.overwrite {
        return Err(already_exists(to.path()));
    }
    if (from.kind == Kind::Folder) != (to.kind == Kind::Folder)
        || storage::holds(to.path(), from.path(), to.place().ignores_case)
    {
        let (from, to) = (shown(from.path()), shown(to.path()));
        return Err(Failure::invalid(format!("{from} cannot replace {to}. Delete that first.")));
    }
    if to.kind == Kind::Folder {
        survey(&to, &|entry| scope.lets_go(entry.place()))?;
    }
    Ok(to)
}

/// Adds up the size of a node and all below it, every one of which must be admitted.
pub(super) fn survey(top: &Node, admits: &dyn Fn(&Node) -> bool) -> Result<u64, Failure> {
    let mut bytes = 0;
    let mut ahead = vec![(0, top.clone())];
    while let Some((depth, node)) = ahead.pop() {
        if !admits(&node) {
            let detail = format!(
                "{} is or holds something that the owner protects, so nothing was changed.",
                shown(top.path())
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

fn into_itself(source: &Located) -> Failure {
    Failure::invalid(format!("The destination is {source} itself, or lies in it. Name another."))
}

fn within_depth(depth: usize) -> io::Result<()> {
    if depth < MAX_DEPTH {
        return Ok(());
    }
    Err(io::Error::other(format!("folders are nested more than {MAX_DEPTH} deep")))
}

pub(super) struct Copier<'a> {
    admits: &'a dyn Fn(&Node) -> bool,
    monitor: &'a Monitor,
    /// Something goes once the copy is made, so the copy must be on the disk by then.
    is_only_copy: bool,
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
        facts.impose_on(&copy);
        let _ = copy.set_times(FileTimes::new().set_modified(facts.modified));
        Ok(())
    }
}
