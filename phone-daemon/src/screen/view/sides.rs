//! In a chat, only a message's side tells who wrote it.

use super::outline::Outline;
use super::{Role, Row};
use crate::screen::tree::Rect;

/// Comparing each label with every other is quadratic, and no chat shows more at once.
const MAX_LABELS: usize = 500;

/// Marks the texts that keep to the right, on a screen whose only field lies below them.
pub(super) fn mark(outline: &Outline, rows: &mut [Row], window: Rect) {
    let mut fields = rows.iter().filter(|row| row.role == Role::Textbox);
    let (Some(field), None) = (fields.next().map(|row| row.bounds), fields.next()) else { return };
    let labelled = if rows.len() > MAX_LABELS { &[] } else { outline.labelled(0) };
    let width = window.right - window.left;
    let bounds = labelled.iter().take(MAX_LABELS).map(|&node| outline.nodes[node].bounds);
    let labels: Vec<_> =
        bounds.filter(|label| label.right - label.left < width * 19 / 20).collect();
    for row in rows.iter_mut().filter(|row| row.role == Role::Text || row.depth > 0) {
        let texts = row.nodes.iter().map(|&node| &outline.nodes[node]);
        let texts = texts.filter(|node| !node.text.is_empty());
        let Some(text) = texts.max_by_key(|node| node.bounds.area()).map(|node| node.bounds) else {
            continue;
        };
        // An avatar counts to its message. A name on the left with an amount on the right is none.
        let level =
            labels.iter().filter(|label| label.top < text.bottom && text.top < label.bottom);
        let (left, right) = level.fold((text.left, text.right), |(left, right), label| {
            (left.min(label.left), right.max(label.right))
        });
        let (left_gap, right_gap) = (left - window.left, window.right - right);
        row.is_on_right =
            text.bottom <= field.top && right_gap < width / 5 && left_gap > right_gap + width / 16;
    }
}
