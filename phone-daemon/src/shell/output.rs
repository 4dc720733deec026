//! Keeps the start and the end of a stream, however long it is.

use crate::text::decode_text;

/// A command that prints more than this is killed.
pub(crate) const MAX_PRINTED_BYTES: u64 = 256 * 1024 * 1024;
/// Of the start, and again of the end. No reply has room for more.
pub(super) const KEPT_BYTES: usize = 30_000;

#[derive(Default)]
pub(crate) struct KeptOutput {
    /// The start, and then the end with anything between them taken out.
    kept: Vec<u8>,
    pub(super) total: u64,
    /// Whether it went on for an unknown length after what is kept.
    pub(super) is_cut_off: bool,
}

impl KeptOutput {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > 2 * KEPT_BYTES {
            self.kept.drain(KEPT_BYTES..self.kept.len() - KEPT_BYTES);
        }
    }

    pub(super) fn last_line(&self) -> String {
        let end = String::from_utf8_lossy(&self.kept[self.kept.len().saturating_sub(200)..]);
        end.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default().to_owned()
    }

    /// The text in about `room` bytes at most, and whether some of it had to be left out.
    pub(crate) fn text(&self, room: usize) -> (String, bool) {
        let is_whole = self.total == self.kept.len() as u64;
        // A character that was cut in two would make UTF-8 look like another encoding.
        let text = match str::from_utf8(&self.kept) {
            Err(_) if is_whole => decode_text(&self.kept),
            _ => String::from_utf8_lossy(&self.kept).into_owned(),
        };
        if is_whole && text.len() <= room {
            return (text, self.is_cut_off);
        }
        let half = (room / 2).min(text.len() / 2).min(KEPT_BYTES - 8);
        let start = &text[..text.ceil_char_boundary(half)];
        let end = &text[text.ceil_char_boundary(text.len() - half)..];
        (format!("{start}\n[… the middle of {} bytes is left out …]\n{end}", self.total), true)
    }
}
