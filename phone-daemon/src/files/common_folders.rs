//! Sums up thousands of paths as a few folders, so that one prompt, and at most a few remembered
//! rules, cover a batch or an undo. The work still judges each place by itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Files;
use crate::gate::Place;

impl Files {
    /// The deepest folders that hold all the places: one for each top-level folder of a root.
    pub(super) fn folders_holding<'a>(
        &self,
        places: impl IntoIterator<Item = &'a Place>,
    ) -> Vec<Place> {
        let roots = self.roots();
        let mut folders = BTreeMap::<PathBuf, Place>::new();
        for place in places {
            let parent = place.path.parent().unwrap_or(&place.path);
            let is_top = |folder: &&Path| roots.iter().any(|root| folder.parent() == Some(root));
            let top = parent.ancestors().find(is_top).unwrap_or(parent);
            let folder = folders.entry(top.to_owned()).or_insert_with(|| Place {
                path: parent.to_owned(),
                is_folder: true,
                ignores_case: place.ignores_case,
            });
            while !parent.starts_with(&folder.path) && folder.path.pop() {}
        }
        outermost(folders.into_values().collect())
    }
}

/// The places that lie in none of the others, each once.
pub(super) fn outermost(mut places: Vec<Place>) -> Vec<Place> {
    places.sort_by(|a, b| a.path.cmp(&b.path));
    places.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
    places
}
