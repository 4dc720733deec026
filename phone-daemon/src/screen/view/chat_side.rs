//! In a chat, only a message's side tells who wrote it.

use super::outline::Outline;
use super::{Role, Row};
use crate::screen::tree::{Node, Rect};

/// Comparing each label with every other is quadratic, and no chat shows more at once.
const MAX_LABELS: usize = 500;

/// Marks the texts that keep to the right, on a screen whose only field lies below them.
pub(super) fn mark(outline: &Outline, rows: &mut [Row], window: Rect) {
    let mut fields = rows.iter().filter(|row| row.role == Role::Textbox);
    let (Some(field), None) = (fields.next().map(|row| row.bounds), fields.next()) else { return };
    let labelled = if rows.len() > MAX_LABELS { &[] } else { outline.labelled(0) };
    let width = window.right - window.left;
    let labels = labelled.iter().take(MAX_LABELS).map(|&node| &outline.nodes[node]);
    let is_narrow = |label: &&Node| label.bounds.right - label.bounds.left < width * 19 / 20;
    let labels: Vec<_> = labels.filter(is_narrow).collect();
    for row in rows.iter_mut().filter(|row| row.role == Role::Text || row.depth > 0) {
        let texts = row.nodes.iter().map(|&node| &outline.nodes[node]);
        let texts = texts.filter(|node| !node.text.is_empty());
        let Some(text) = texts.max_by_key(|node| node.bounds.area()).map(|node| node.bounds) else {
            continue;
        };
        let is_level =
            |label: &&&Node| label.bounds.top < text.bottom && text.top < label.bounds.bottom;
        let level = labels.iter().filter(is_level);
        // A name on the left with a value on the right is a line of a table.
        let is_name = |label: &&Node| {
            let Rect { left, right, .. } = label.bounds;
            !label.text.is_empty() && right <= text.left && left < window.left + width / 4
        };
        // An avatar counts to its message.
        let (left, right) = level.clone().fold((text.left, text.right), |(left, right), label| {
            (left.min(label.bounds.left), right.max(label.bounds.right))
        });
        row.is_on_right = text.bottom <= field.top
            && window.right - text.right < width / 4
            && left - window.left > window.right - right + width / 16
            && !level.clone().any(is_name);
    }
}
