//! A view that was given to an agent, and how it is written: whole, in pages, or as a diff.

use std::ops::Range;
use std::time::Instant;

use huahua_protocol::now_ms;
use huahua_protocol::observation::Format;
use huahua_protocol::reply::MAX_TEXT_BYTES;
use serde_json::{Value, json};

use super::tree::Unreadable;
use super::view::{View, escaped};

/// What a reply keeps free for its header, at most.
const HEADER_BYTES: usize = 2_500;

/// How many bytes of rows fit in a reply of this size.
pub(crate) fn room_for_rows(reply_bytes: usize) -> usize {
    reply_bytes - HEADER_BYTES.min(reply_bytes / 7)
}

#[derive(Debug)]
pub struct Observation {
    pub id: String,
    pub view: View,
    pub captured_at_ms: i64,
    pub captured: Instant,
}

/// Which part of an observation to write.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// Counted from 1.
    Page(usize),
    /// What changed since this one, or the first page if a diff would not be shorter.
    Since(&'a Observation),
    Nothing,
}

impl Observation {
    pub fn new(id: String, view: View) -> Self {
        Self { id, view, captured_at_ms: now_ms(), captured: Instant::now() }
    }

    /// Adds the observation to a reply's header. Returns the block of rows, if there is one.
    pub fn write(&self, header: &mut Value, format: Format, part: Part) -> Option<String> {
        self.write_within(MAX_TEXT_BYTES, header, format, part)
    }

    /// As [`Self::write`], for a client that keeps no more than `reply_bytes` of a reply.
    pub(super) fn write_within(
        &self,
        reply_bytes: usize,
        header: &mut Value,
        format: Format,
        part: Part,
    ) -> Option<String> {
        let paged = |lines: &[String]| pages(lines, room_for_rows(reply_bytes));
        header["observation_id"] = json!(self.id);
        header["foreground_app"] = json!(self.view.window.package);
        if format == Format::Json {
            header["captured_at_ms"] = json!(self.captured_at_ms);
        }
        let toasts: Vec<_> = self.view.capture.toasts.iter().map(|toast| &toast.text).collect();
        if !toasts.is_empty() {
            header["toasts"] = json!(toasts);
        }
        if self.view.has_keyboard() {
            header["keyboard"] = json!(true);
        }
        if let Some(reason) = self.view.unreadable {
            header["visual_fallback_required"] = json!(true);
            header["visual_fallback_reason_code"] = json!(reason);
        }
        if self.view.unreadable == Some(Unreadable::WindowHasNoRoot) {
            header["visual_fallback_detail"] = json!(
                "Android withholds this window from automation. Try the picture; if taps have no \
                 effect, hand the step to the user."
            );
        }
        let (page, base) = match part {
            Part::Page(page) => (page, None),
            Part::Since(base) => {
                (1, Some(base).filter(|base| base.view.window == self.view.window))
            }
            Part::Nothing => return None,
        };
        let lines = self.lines(format);
        let pages = paged(&lines);
        if pages.len() > 1 {
            let page = page.min(pages.len());
            (header["page"], header["pages"]) = (json!(page), json!(pages.len()));
            if page < pages.len() {
                header["more"] = json!(format!("Call device_observe with page={}.", page + 1));
            }
        }
        // A diff builds on rows that the agent has surely read.
        let base = base.filter(|base| pages.len() == 1 && paged(&base.lines(format)).len() == 1);
        let shown = pages[page.clamp(1, pages.len()) - 1].clone();
        if format == Format::Json {
            self.write_json(header, shown, base);
            return None;
        }
        let diff = base.and_then(|base| Some((base, self.view.diff(&base.view)?)));
        match diff.filter(|(_, diff)| cost(diff) + DIFF_HEADER_COST < cost(&lines)) {
            Some((base, diff)) => {
                header["diff_from"] = json!(base.id);
                Some(if diff.is_empty() { "= no change".into() } else { diff.join("\n") })
            }
            None => (!lines.is_empty()).then(|| lines[shown].join("\n")),
        }
    }

    /// The tool to call when the rows are not enough.
    pub fn next_action(&self) -> Option<&'static str> {
        self.view.unreadable.map(|_| "device_observe_visual")
    }

    fn write_json(&self, header: &mut Value, shown: Range<usize>, base: Option<&Self>) {
        let view = &self.view;
        let status = match view.unreadable {
            None => "available",
            Some(_) if view.rows.is_empty() => "unavailable",
            Some(_) => "degraded",
        };
        header["ui_tree_status"] = json!(status);
        if let Some(reason) = view.unreadable {
            header["ui_tree_reason_code"] = json!(reason);
        }
        let snapshot = json!({
            "snapshot_id": self.snapshot_id(),
            "status": status,
            "foreground_app": view.window.package,
            "captured_at_ms": self.captured_at_ms,
            "raw_node_count": view.capture.windows.iter().map(|window| window.nodes.len()).sum::<usize>(),
            "semantic_node_count": view.rows.len(),
            "semantic_character_count": view.rows.iter().map(|row| row.label.chars().count()).sum::<usize>(),
            "lines": view.objects()[shown],
        });
        let diff = base.map(|base| {
            let [added, removed, changed] = view.changes(&base.view);
            json!({
                "previous_snapshot_id": base.snapshot_id(),
                "current_snapshot_id": self.snapshot_id(),
                "page_changed": added.len() + removed.len() + changed.len() > 0,
                "added": added, "removed": removed, "changed": changed,
                "current_refs": view.current_refs(),
            })
        });
        match diff.filter(|diff| escaped(diff).len() < escaped(&snapshot).len()) {
            Some(diff) => header["semantic_diff"] = diff,
            None => header["semantic_snapshot"] = snapshot,
        }
    }

    fn snapshot_id(&self) -> String {
        format!("{}:{}", self.view.window.package, self.captured_at_ms)
    }

    fn lines(&self, format: Format) -> Vec<String> {
        match format {
            Format::Text => self.view.lines(),
            Format::Json => self.view.objects().iter().map(escaped).collect(),
        }
    }
}

/// Tokens go with the lines as well as with the bytes: a short line is mostly punctuation.
fn cost(lines: &[String]) -> usize {
    lines.iter().map(|line| line.len() + 12).sum()
}

/// What `diff_from` adds, on the scale of [`cost`].
const DIFF_HEADER_COST: usize = 40;

/// At least one page.
pub(super) fn pages(lines: &[String], page_bytes: usize) -> Vec<Range<usize>> {
    let (mut pages, mut start, mut bytes) = (Vec::new(), 0, 0);
    for (index, line) in lines.iter().enumerate() {
        bytes += line.len() + 1;
        if bytes > page_bytes && index > start {
            pages.push(start..index);
            (start, bytes) = (index, line.len() + 1);
        }
    }
    pages.push(start..lines.len());
    pages
}
