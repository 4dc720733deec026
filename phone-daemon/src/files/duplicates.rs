//! Finds files with the same content.

use std::io::Read;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::{Algorithm, TOO_LARGE};

use super::node::MAX_DEPTH;
use super::{Facts, Kind, Monitor, Node, Scope, checksum};
use crate::gate::Place;

pub(super) const MAX_COMPARED_FILES: usize = 200_000;
/// Files of one size mostly differ this early, which spares reading them whole.
const HEAD_BYTES: u64 = 16_384;

pub(crate) struct Candidate {
    pub(crate) place: Place,
    pub(crate) facts: Facts,
}

/// The number of files below a folder, and those that are alike, as [`group`] gives them.
pub(crate) fn below(
    scope: &Scope,
    top: &Node,
    hidden: bool,
    monitor: &Monitor,
) -> Result<(usize, Vec<Vec<Candidate>>), Failure> {
    let mut files = Vec::new();
    for (_, node) in scope.walk(top, MAX_DEPTH, hidden)?.filter(|(_, node)| node.kind == Kind::File)
    {
        monitor.check()?;
        if files.len() == MAX_COMPARED_FILES {
            let detail =
                format!("There are more than {MAX_COMPARED_FILES} files. Name a subfolder.");
            return Err(Failure::new(TOO_LARGE, detail));
        }
        files.extend(
            node.facts().ok().map(|facts| Candidate { place: node.place().clone(), facts }),
        );
    }
    Ok((files.len(), group(scope, files, monitor)?))
}

/// The groups of two or more, the most wasteful first. The first of a group is taken for the
/// original: the oldest, then the one with the shortest name. Empty files are not compared.
pub(super) fn group(
    scope: &Scope,
    files: Vec<Candidate>,
    monitor: &Monitor,
) -> Result<Vec<Vec<Candidate>>, Failure> {
    let mut groups = split(files, |file| Some(file.facts.bytes).filter(|bytes| *bytes > 0));
    for most in [HEAD_BYTES, u64::MAX] {
        let digest = |file: &Candidate| {
            if most > HEAD_BYTES && file.facts.bytes <= HEAD_BYTES {
                return Some(String::new());
            }
            let opened = Node::at(&file.place).and_then(|node| node.open());
            let digest =
                opened.and_then(|(file, _)| checksum(Algorithm::Sha256, file.take(most), monitor));
            digest.inspect_err(|_| scope.withhold()).ok()
        };
        groups = groups.into_iter().flat_map(|group| split(group, digest)).collect();
        monitor.check()?;
    }
    for group in &mut groups {
        group.sort_by_cached_key(|Candidate { place, facts }| {
            (facts.modified, place.path.file_name().map(|name| name.len()), place.path.clone())
        });
    }
    groups.sort_by_cached_key(|group| {
        (std::cmp::Reverse(wasted_bytes(group)), group[0].place.path.clone())
    });
    Ok(groups)
}

pub(crate) fn wasted_bytes(group: &[Candidate]) -> u64 {
    group.iter().skip(1).map(|copy| copy.facts.bytes).sum()
}

fn split<K: Ord>(
    files: Vec<Candidate>,
    key: impl Fn(&Candidate) -> Option<K>,
) -> Vec<Vec<Candidate>> {
    let mut groups = std::collections::BTreeMap::<K, Vec<_>>::new();
    for file in files {
        if let Some(key) = key(&file) {
            groups.entry(key).or_default().push(file);
        }
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}
