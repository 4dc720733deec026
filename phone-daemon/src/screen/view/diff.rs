//! What changed between two views, as lines that turn the rows of one into those of the other.
//!
//! `~ row` replaces the row with that ref. `@ e5+2` moves to after `e5` and two more rows, where
//! `- row` removes and `+ row` inserts. After a `~`, the place is right behind that row.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::View;

/// Comparing is quadratic at worst, and more rows than this are paged anyway.
const MAX_ROWS: usize = 2_000;

impl View {
    pub fn diff(&self, previous: &Self) -> Option<Vec<String>> {
        if self.rows.len().max(previous.rows.len()) > MAX_ROWS {
            return None;
        }
        let (old, new) = (previous.lines(), self.lines());
        let keys = |view: &Self, lines: &[String]| -> Vec<String> {
            let rows = view.rows.iter().zip(lines);
            rows.map(|(row, line)| row.shown_ref().unwrap_or_else(|| line.clone())).collect()
        };
        let (old_keys, new_keys) = (keys(previous, &old), keys(self, &new));
        let mut diff = Vec::new();
        // The last ref that both views have, the rows since, and whether the reader is there.
        let (mut anchor, mut past, mut placed) = ("top".to_owned(), 0, false);
        for operation in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
            let (tag, was, is) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                for (was, is) in was.zip(is) {
                    placed = old[was] != new[is];
                    diff.extend(placed.then(|| format!("~ {}", new[is])));
                    match self.rows[is].shown_ref() {
                        Some(name) => (anchor, past) = (name, 0),
                        None => past += 1,
                    }
                }
                continue;
            }
            if !std::mem::replace(&mut placed, true) {
                diff.push(if past == 0 {
                    format!("@ {anchor}")
                } else {
                    format!("@ {anchor}+{past}")
                });
            }
            past += is.len();
            diff.extend(old_keys[was].iter().map(|key| format!("- {}", key.trim_start())));
            diff.extend(new[is].iter().map(|line| format!("+ {line}")));
        }
        Some(diff)
    }
}
