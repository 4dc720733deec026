//! The files that a part of a line may get at, as far as its words tell.
//!
//! An allowed command asks after all if one of these is denied: see step 4 in `decide`.

use std::path::Path;

use super::remembered::harmless_prefix;
use super::{CommandPart, PartKind, Word};
use crate::gate::Place;

/// How many words of one line are looked up. A part beyond that may reach anything.
const MAX_LOOKUPS: usize = 512;
/// Programs that go through the current folder when no other is named.
const WALKERS: [&str; 4] = ["du", "find", "rg", "tree"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::gate) struct ReachablePaths {
    /// What its words name.
    pub(in crate::gate) named: Vec<Place>,
    /// The folders in which it may get at anything.
    pub(in crate::gate) folders: Vec<Place>,
}

pub(super) struct PathFinder<'a> {
    cwd: &'a Path,
    resolve: &'a dyn Fn(&Path) -> Option<(Place, bool)>,
    lookups: usize,
}

impl<'a> PathFinder<'a> {
    pub(super) fn new(cwd: &'a Path, resolve: &'a dyn Fn(&Path) -> Option<(Place, bool)>) -> Self {
        Self { cwd, resolve, lookups: 0 }
    }

    pub(super) fn reach_of(&mut self, part: &CommandPart) -> ReachablePaths {
        let mut reach = ReachablePaths::default();
        if part.is_fixed() && harmless_prefix(part).is_some() {
            return reach;
        }
        let arguments = match part.kind {
            PartKind::Program | PartKind::Redirection => part.words.get(1..).unwrap_or_default(),
            _ => &part.words[..],
        };
        self.lookups += arguments.len();
        let is_too_long = self.lookups > MAX_LOOKUPS;
        for word in arguments.iter().filter(|word| word.fixed && !is_too_long) {
            // The value of `--file=PATH`, `if=PATH` or `NAME=PATH` counts too.
            let value = word.text.split_once('=').map(|(_, value)| value);
            let texts =
                [word.text.as_str()].into_iter().chain(value).filter(|text| !text.is_empty());
            for text in texts {
                match (self.resolve)(&self.cwd.join(text)) {
                    Some((place, exists)) if exists || text.contains('/') => {
                        reach.named.push(place)
                    }
                    _ => {}
                }
            }
        }
        reach.folders.extend(reach.named.iter().filter(|place| place.is_folder).cloned());

        let program = part.program().unwrap_or_default();
        let is_open =
            is_too_long || !part.is_fixed() || matches!(part.kind, PartKind::Unreadable(_));
        let walks = WALKERS.contains(&program.as_str()) || arguments.iter().any(is_recursive);
        let folder = if is_open || program == "cd" {
            Some(Path::new("/"))
        } else {
            Some(self.cwd).filter(|_| walks && reach.named.is_empty())
        };
        let folder =
            folder.map(|path| Place { path: path.into(), is_folder: true, ignores_case: true });
        reach.folders.extend(folder);
        reach
    }
}

fn is_recursive(word: &Word) -> bool {
    match word.text.strip_prefix('-') {
        Some(long) if long.starts_with('-') => long.ends_with("recursive"),
        Some(letters) => letters.contains(['r', 'R']),
        None => false,
    }
}
