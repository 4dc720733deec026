//! What only a row's neighbours can tell: which text names a toggle, and which says nothing new.

use super::{Role, Row, label};

/// How many rows on each side count as neighbours.
const REACH: usize = 4;
/// A longer text goes on in further rows, so that every row fits on a page.
const MAX_TEXT_CHARS: usize = 2_000;

pub(super) fn rows(mut rows: Vec<Row>) -> Vec<Row> {
    for index in 0..rows.len() {
        if rows[index].role.is_toggle() && rows[index].label.is_empty() {
            name_toggle(&mut rows, index);
        }
    }
    for index in 0..rows.len() {
        drop_if_repeated(&mut rows, index);
    }
    rows.retain(|row| row.role != Role::Text || !row.label.is_empty());
    rows.into_iter().flat_map(in_pieces).collect()
}

/// A toggle without a label takes the texts that stand beside it: before it, or else after it.
fn name_toggle(rows: &mut [Row], toggle: usize) {
    let (bounds, depth) = (rows[toggle].bounds, rows[toggle].depth);
    let beside = |index: &usize| {
        let row = &rows[*index];
        let level = row.bounds.top < bounds.bottom && bounds.top < row.bounds.bottom;
        row.role == Role::Text
            && !row.label.is_empty()
            && row.depth == depth
            && level
            && !row.bounds.holds(bounds)
    };
    let mut texts: Vec<_> = (0..toggle).rev().take(REACH).take_while(beside).collect();
    texts.reverse();
    if texts.is_empty() {
        texts = (toggle + 1..rows.len()).take(REACH).take_while(beside).collect();
    }
    texts.into_iter().for_each(|text| absorb(rows, toggle, text));
}

/// Apps often describe a group for screen readers in the words of its parts.
fn drop_if_repeated(rows: &mut [Row], index: usize) {
    let text = &rows[index];
    if text.role != Role::Text || text.label.is_empty() {
        return;
    }
    let mut near = index.saturating_sub(REACH)..rows.len().min(index + REACH + 1);
    let repeats = |other: &Row| {
        // Under a group that is only text, the part is kept: it has the better position.
        let stands_for = other.role.takes_taps() || other.label == text.label;
        stands_for && other.bounds.holds(text.bounds) && label::says(&other.label, &text.label)
    };
    if let Some(other) = near.find(|&other| other != index && repeats(&rows[other])) {
        absorb(rows, other, index);
    }
}

fn absorb(rows: &mut [Row], keeper: usize, text: usize) {
    let (name, nodes) = (std::mem::take(&mut rows[text].label), rows[text].nodes.clone());
    label::join(&mut rows[keeper].label, &name);
    rows[keeper].nodes.extend(nodes);
}

fn in_pieces(mut row: Row) -> Vec<Row> {
    let mut pieces = Vec::new();
    for text in [&mut row.label, &mut row.value] {
        let ends = text.char_indices().step_by(MAX_TEXT_CHARS).skip(1).map(|(at, _)| at);
        let start = pieces.len();
        for end in ends.collect::<Vec<_>>().into_iter().rev() {
            pieces.push(text.split_off(end));
        }
        pieces[start..].reverse();
    }
    let rest = pieces.into_iter().map(|label| Row {
        label,
        depth: row.depth,
        bounds: row.bounds,
        nodes: vec![row.nodes[0]],
        ..Row::default()
    });
    let rest: Vec<_> = rest.collect();
    [row].into_iter().chain(rest).collect()
}
