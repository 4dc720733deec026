//! A result of many lines that stays within the limit on a reply.

use huahua_protocol::Reply;

use crate::files::Scope;
use crate::files::trash::TrashItem;

/// Kept free for the notes at the end.
const NOTES_BYTES: usize = 1000;

pub(super) struct Page {
    text: String,
    max_bytes: usize,
    pub(super) lines: usize,
}

impl Page {
    pub(super) fn new(heading: String, max_bytes: usize) -> Self {
        Self { text: heading, max_bytes, lines: 0 }
    }

    pub(super) fn room(&self) -> usize {
        self.max_bytes.saturating_sub(NOTES_BYTES + self.text.len() + 1)
    }

    /// Adds lines while they fit, `most` of them at most. Returns whether any were left over.
    pub(super) fn fill(&mut self, most: usize, lines: impl IntoIterator<Item = String>) -> bool {
        for line in lines {
            if self.lines == most || line.len() > self.room() {
                return true;
            }
            self.text.extend(["\n", &line]);
            self.lines += 1;
        }
        false
    }

    /// Adds up to `most` more lines, then the count of those that are left over.
    pub(super) fn list(&mut self, most: usize, lines: impl ExactSizeIterator<Item = String>) {
        let (before, total) = (self.lines, lines.len());
        let has_more = self.fill(before + most, lines);
        self.note_if(has_more, format!("and {} more", total - (self.lines - before)));
    }

    pub(super) fn note_if(&mut self, applies: bool, note: impl AsRef<str>) {
        if applies {
            self.text.extend(["\n[", note.as_ref(), "]"]);
        }
    }

    pub(super) fn note_withheld(&mut self, scope: &Scope) {
        let count = scope.withheld();
        self.note_if(count > 0, format!("{count} left out: protected, or not readable"));
    }

    pub(super) fn note_replaced(&mut self, replaced: Option<TrashItem>) {
        if let Some(TrashItem { id, .. }) = replaced {
            self.note_if(true, format!("What it replaced is in the trash, as {id}"));
        }
    }
}

impl From<Page> for Reply {
    fn from(page: Page) -> Self {
        Self::text(page.text)
    }
}
