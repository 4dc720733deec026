//! What only a row's neighbours can tell: which text names a toggle, and which says nothing new.

use super::outline::Outline;
use super::{Role, Row, label};

/// How many rows on each side count as neighbours.
const REACH: usize = 4;
/// A longer text goes on in further rows, so that every row fits on a page.
const MAX_TEXT_CHARS: usize = 2_000;

pub(super) fn rows(outline: &Outline, mut rows: Vec<Row>) -> Vec<Row> {
    for index in 0..rows.len() {
        if rows[index].role.is_toggle() && rows[index].label.is_empty() {
            name_toggle(&mut rows, index);
        }
    }
    for index in 0..rows.len() {
        drop_if_repeated(&mut rows, index);
    }
    rows.retain(|row| {
        !matches!(row.role, Role::Text | Role::Progress) || row.label.len() + row.value.len() > 0
    });
    for index in (0..rows.len()).rev() {
        move_to_its_text(outline, &mut rows, index);
    }
    rows.into_iter().flat_map(in_pieces).collect()
}

/// A control stands where its first label does, after any captioned control that it holds before
/// that. Otherwise a bill's amount would come before its name, and seem to be the previous line's.
fn move_to_its_text(outline: &Outline, rows: &mut [Row], index: usize) {
    let is_labelled = |node: &&usize| label::of(&outline.nodes[**node]).next().is_some();
    let Some(&first) = rows[index].nodes.iter().find(is_labelled) else { return };
    let (own, depth) = (rows[index].nodes[0], rows[index].depth);
    let is_inside = |row: &&Row| row.depth == depth && (own..first).contains(&row.nodes[0]);
    let inside = rows[index + 1..].iter().take(REACH).take_while(is_inside).enumerate();
    let has_text = |row: &Row| row.nodes.iter().any(|&node| !outline.nodes[node].text.is_empty());
    if let Some((last, _)) = inside.filter(|(_, row)| has_text(row)).last() {
        rows[index..=index + last + 1].rotate_left(1);
    }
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
