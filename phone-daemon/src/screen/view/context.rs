//! A control's context: the text around it that gives it its meaning. "Delete" is another button
//! once its list item or its dialog says something else.

use std::collections::HashMap;

use super::flatten::MAX_GROUP_LABELS;
use super::outline::Outline;
use super::{Role, Row, cover, label, volatile};
use crate::screen::tree::Rect;

const MAX_CHARS: usize = 2_000;

pub(super) fn add(outline: &Outline, rows: &mut [Row], window: Rect, screen: Rect) {
    let name = |row: &Row| if row.label.is_empty() { row.id.clone() } else { row.label.clone() };
    let mut uses = HashMap::<String, usize>::new();
    rows.iter().for_each(|row| *uses.entry(name(row)).or_default() += 1);
    let dialogs = dialogs(outline, window, screen);
    let mut texts = HashMap::new();
    for row in rows.iter_mut().filter(|row| row.role.takes_taps()) {
        let (node, has_twin) = (row.nodes[0], uses[&name(row)] > 1);
        row.needs_position = row.label.is_empty() && (row.id.is_empty() || has_twin);
        let group = match dialogs[node] {
            _ if outline.ancestors(node).any(|outer| outline.is_list(outer)) => item(outline, node),
            None if has_twin => item(outline, node),
            dialog => dialog,
        };
        if let Some(group) = group {
            row.context.clone_from(texts.entry(group).or_insert_with(|| text(outline, group)));
        }
    }
    let mut alike = HashMap::<_, Vec<usize>>::new();
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.role.takes_taps()) {
        if uses[&name(row)] > 1 {
            alike
                .entry((row.role, name(row), row.value.clone(), row.context.clone()))
                .or_default()
                .push(index);
        }
    }
    for index in alike.into_values().filter(|twins| twins.len() > 1).flatten() {
        rows[index].needs_position = true;
    }
}

/// For each node, the dialog that it lies in.
fn dialogs(outline: &Outline, window: Rect, screen: Rect) -> Vec<Option<usize>> {
    let is_small = |bounds: Rect| bounds.area() < screen.area() * 3 / 4;
    let is_dialog = |index: usize| {
        let (node, labels) = (&outline.nodes[index], outline.labelled(index).len());
        // Flutter draws a dialog inside its window, and hides all else but the scrim.
        let stands_alone = labels + 1 >= outline.labelled(0).len()
            && node.bounds.left > screen.left
            && node.bounds.contains(screen.at(50, 50));
        let is_sheet = || stands_alone || cover::is_named_as_sheet(node);
        index == 0 && is_small(window)
            || (2..=MAX_GROUP_LABELS).contains(&labels) && is_small(node.bounds) && is_sheet()
    };
    let mut dialogs: Vec<Option<usize>> = Vec::with_capacity(outline.nodes.len());
    for index in 0..outline.nodes.len() {
        let outer = outline.parent(index).and_then(|parent| dialogs[parent]);
        dialogs.push(outer.or_else(|| is_dialog(index).then_some(index)));
    }
    dialogs
}

/// The smallest group that holds the control and some other label.
fn item(outline: &Outline, node: usize) -> Option<usize> {
    let mut groups = outline.ancestors(node).take_while(|&group| !outline.is_list(group));
    let group = groups.find(|&group| outline.labelled(group).len() > outline.labelled(node).len());
    group.filter(|&group| outline.labelled(group).len() <= MAX_GROUP_LABELS)
}

fn text(outline: &Outline, group: usize) -> String {
    let is_progress = |node: usize| outline.roles[node] == Role::Progress;
    let nodes = outline.labelled(group).iter().filter(|&&node| !is_progress(node));
    let names = nodes.take(4 * MAX_GROUP_LABELS).flat_map(|&node| label::of(&outline.nodes[node]));
    let text: String = names.flat_map(|name| name.chars().chain(['\n'])).take(MAX_CHARS).collect();
    // "3 of 10" is progress beside a progress bar. Elsewhere it tells which photo is meant.
    if outline.subtree(group).any(is_progress) { volatile::without_counts(&text) } else { text }
}
