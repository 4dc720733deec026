//! Unified diffs, for a prompt and a reply. Their cost is bounded by what can be shown, not by the
//! size of the file.

use std::fmt::Write;
use std::ops::Range;
use std::time::{Duration, Instant};

use huahua_protocol::{Text, say};
use similar::TextDiff;

/// The most replacements that a diff shows.
pub(super) const MAX_SPANS: usize = 2_000;
const MAX_PROMPT_BYTES: usize = 200_000;
const CONTEXT_LINES: usize = 2;
/// A line that is longer is shown only this far around a replacement.
const CONTEXT_BYTES: usize = 1_000;
/// Of one stretch of replacements, no more than this is compared.
const MAX_COMPARED_BYTES: usize = 1_000_000;
const TIME_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(crate) struct Diff {
    text: String,
    /// Replacements that are not in the text.
    unshown: usize,
    is_cut: bool,
}

/// Where one replacement is, before and after.
pub(super) struct Span {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

impl Diff {
    pub(crate) fn between(before: &str, after: &str) -> Self {
        let mut diff = Self::default();
        diff.add(before, after, (0, 0), Instant::now() + TIME_LIMIT);
        diff
    }

    /// Compares only the lines around the spans, which are the first of `count` replacements.
    pub(super) fn around(before: &str, after: &str, spans: &[Span], count: usize) -> Self {
        let (shown, unshown) = spans.split_at(spans.len().min(MAX_SPANS));
        let limit = unshown.first().map_or(before.len(), |span| span.old.start);
        let mut windows = Vec::<Span>::new();
        for Span { old, new } in shown {
            let lead = context_before(&before[..old.start]);
            let trail = context_after(&before[old.end..limit]);
            match windows.last_mut().filter(|last| old.start - lead <= last.old.end) {
                Some(last) => (last.old.end, last.new.end) = (old.end + trail, new.end + trail),
                None => windows.push(Span {
                    old: old.start - lead..old.end + trail,
                    new: new.start - lead..new.end + trail,
                }),
            }
        }
        let mut diff = Self { unshown: count - shown.len(), ..Self::default() };
        let (mut counted, mut lines, deadline) = ((0, 0), (0, 0), Instant::now() + TIME_LIMIT);
        for Span { old, new } in windows {
            lines.0 += before[counted.0..old.start].matches('\n').count();
            lines.1 += after[counted.1..new.start].matches('\n').count();
            counted = (old.start, new.start);
            let [old, new] = [&before[old], &after[new]].map(|text| {
                diff.is_cut |= text.len() > MAX_COMPARED_BYTES;
                &text[..text.floor_char_boundary(MAX_COMPARED_BYTES)]
            });
            diff.add(old, new, lines, deadline);
        }
        diff
    }

    /// Whether both remove and add the same lines, wherever those are.
    pub(crate) fn has_same_changes(&self, other: &Self) -> bool {
        let is_change = |line: &&str| line.starts_with(['+', '-']);
        self.unshown == other.unshown
            && self.text.lines().filter(is_change).eq(other.text.lines().filter(is_change))
    }

    pub(crate) fn for_prompt(&self) -> Text {
        self.within(MAX_PROMPT_BYTES)
    }

    /// At most `max_bytes` of it, then a line that says what is missing.
    pub(crate) fn within(&self, max_bytes: usize) -> Text {
        let (shown, rest) = self.text.split_at(self.text.floor_char_boundary(max_bytes));
        let (characters, unshown) = (rest.chars().count(), self.unshown);
        let note = if unshown > 0 {
            say!(
                "[The diff is cut short: {unshown} more replacements follow]",
                "［差异未显示完：后面还有 {unshown} 处替换］"
            )
        } else if self.is_cut {
            say!("[The diff is cut short: much more follows]", "［差异未显示完：后面还有大量内容］")
        } else if characters > 0 {
            say!("[{characters} more characters]", "［还有 {characters} 个字符未显示］")
        } else {
            Text::default()
        };
        Text::lines([Text::verbatim(shown), note])
    }

    /// `lines` is how many come before each text in its file.
    fn add(&mut self, before: &str, after: &str, lines: (usize, usize), deadline: Instant) {
        if self.text.len() > MAX_COMPARED_BYTES {
            self.is_cut = true;
            return;
        }
        let mut config = TextDiff::configure();
        let diff = config.deadline(deadline).diff_lines(before, after);
        for hunk in diff.grouped_ops(CONTEXT_LINES) {
            let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
            let old = hunk_range(first.old_range().start..last.old_range().end, lines.0);
            let new = hunk_range(first.new_range().start..last.new_range().end, lines.1);
            let _ = writeln!(self.text, "@@ -{old} +{new} @@");
            for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
                let line = change.value().trim_end_matches(['\r', '\n']);
                let _ = writeln!(self.text, "{}{line}", change.tag());
            }
        }
    }
}

fn hunk_range(lines: Range<usize>, skipped: usize) -> String {
    match lines.len() {
        0 => format!("{},0", skipped + lines.start),
        1 => format!("{}", skipped + lines.start + 1),
        count => format!("{},{count}", skipped + lines.start + 1),
    }
}

/// How many bytes at the end of the text are context for what follows it.
fn context_before(text: &str) -> usize {
    let near = &text[text.ceil_char_boundary(text.len().saturating_sub(CONTEXT_BYTES))..];
    near.len() - near.rmatch_indices('\n').nth(CONTEXT_LINES).map_or(0, |(at, _)| at + 1)
}

fn context_after(text: &str) -> usize {
    let near = &text[..text.floor_char_boundary(CONTEXT_BYTES)];
    near.match_indices('\n').nth(CONTEXT_LINES).map_or(near.len(), |(at, _)| at + 1)
}
