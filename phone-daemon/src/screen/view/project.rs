//! From a window's nodes to rows: labels fold into the control that holds them.

use std::collections::HashMap;
use std::ops::Range;

use super::{Role, Row};
use crate::screen::tree::{Flags, Node, Window};

/// More text than this around a row is a page, not the row's own surroundings.
const MAX_CONTEXT_LABELS: usize = 8;

pub(super) fn rows(window: &Window, width: i32, height: i32) -> Vec<Row> {
    let tree = Tree::of(&window.nodes);
    let mut rows: Vec<Row> = Vec::new();
    let mut sources = Vec::new();
    // For each node: the control row that takes its text, and how many lists it lies in.
    let mut scopes: Vec<(Option<usize>, usize)> = Vec::with_capacity(window.nodes.len());
    for (index, node) in window.nodes.iter().enumerate() {
        let (mut owner, mut depth) = tree.parents[index].map_or((None, 0), |parent| scopes[parent]);
        let role = role(node);
        let is_toggle = node.is(Flags::CHECKABLE) && !node.is(Flags::CLICKABLE);
        match owner.map(|owner| &mut rows[owner]) {
            _ if node.bounds.is_empty() => {}
            Some(control) if role == Role::Text => append(control, node),
            Some(control) if is_toggle && control.role == Role::Button => {
                (control.role, control.checked) = (role, Some(node.is(Flags::CHECKED)));
                append(control, node);
            }
            None if role == Role::Text && labels(node).next().is_none() => {}
            _ => {
                owner = role.takes_taps().then_some(rows.len());
                rows.push(row(node, role, depth));
                sources.push(index);
                depth += usize::from(role == Role::List);
            }
        }
        scopes.push((owner, depth));
    }

    let area = |w: i32, h: i32| i64::from(w) * i64::from(h);
    let frame = window.bounds;
    let is_dialog =
        area(frame.right - frame.left, frame.bottom - frame.top) < area(width, height) * 3 / 4;
    let dialog_text = is_dialog.then(|| tree.text(0..window.nodes.len()));
    let mut uses = HashMap::<String, usize>::new();
    rows.iter().for_each(|row| *uses.entry(row.label.clone()).or_default() += 1);
    for (row, source) in rows.iter_mut().zip(sources).filter(|(row, _)| row.role.takes_taps()) {
        row.context = match &dialog_text {
            Some(text) if row.depth == 0 => text.clone(),
            _ if row.depth > 0 || uses[&row.label] > 1 => tree.surroundings(source),
            _ => String::new(),
        };
    }
    rows
}

fn role(node: &Node) -> Role {
    match node.class.rsplit('.').next().unwrap_or_default() {
        _ if node.is(Flags::EDITABLE) || node.is(Flags::PASSWORD) => Role::Textbox,
        "RadioButton" => Role::Radio,
        "CheckBox" | "CheckedTextView" => Role::Checkbox,
        _ if node.is(Flags::CHECKABLE) => Role::Switch,
        "SeekBar" | "RatingBar" => Role::Slider,
        "RecyclerView" | "ListView" | "GridView" => Role::List,
        _ if node.is(Flags::SCROLLABLE) => Role::List,
        _ if node.is(Flags::CLICKABLE) || node.is(Flags::LONG_CLICKABLE) => Role::Button,
        _ => Role::Text,
    }
}

fn row(node: &Node, role: Role, depth: usize) -> Row {
    let password = node.is(Flags::PASSWORD);
    let has_value = role == Role::Textbox && !password && !shows_hint(node);
    let mut row = Row {
        depth,
        role,
        value: if has_value { node.text.clone() } else { String::new() },
        id: node.id.rsplit('/').next().unwrap_or_default().to_owned(),
        checked: node.is(Flags::CHECKABLE).then(|| node.is(Flags::CHECKED)),
        selected: node.is(Flags::SELECTED),
        disabled: node.is(Flags::DISABLED),
        focused: node.is(Flags::FOCUSED) && role == Role::Textbox,
        password,
        bounds: node.bounds,
        ..Row::default()
    };
    append(&mut row, node);
    row
}

fn shows_hint(node: &Node) -> bool {
    node.is(Flags::SHOWING_HINT) || node.text == node.hint
}

/// What names the node. A field's text is its value, not its name.
fn labels(node: &Node) -> impl Iterator<Item = &str> {
    let text = if role(node) == Role::Textbox { &node.hint } else { &node.text };
    [text.trim(), node.desc.trim()].into_iter().filter(|label| !label.is_empty())
}

fn append(row: &mut Row, node: &Node) {
    for label in labels(node) {
        if !row.label.split(" · ").any(|part| part == label) {
            row.label += if row.label.is_empty() { "" } else { " · " };
            row.label += label;
        }
    }
}

struct Tree<'a> {
    nodes: &'a [Node],
    parents: Vec<Option<usize>>,
    /// Where each node's subtree ends.
    ends: Vec<usize>,
    /// How many nodes before each index have a label.
    labelled: Vec<usize>,
}

impl<'a> Tree<'a> {
    fn of(nodes: &'a [Node]) -> Self {
        let ends = vec![nodes.len(); nodes.len()];
        let mut tree = Self { nodes, parents: Vec::new(), ends, labelled: vec![0] };
        let mut open: Vec<usize> = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            while let Some(closed) = open.pop_if(|last| nodes[*last].depth >= node.depth) {
                tree.ends[closed] = index;
            }
            tree.parents.push(open.last().copied());
            tree.labelled.push(tree.labelled[index] + usize::from(labels(node).next().is_some()));
            open.push(index);
        }
        tree
    }

    /// The text of the smallest group that holds the node and some other label.
    fn surroundings(&self, index: usize) -> String {
        let count = |node: usize| self.labelled[self.ends[node]] - self.labelled[node];
        let ancestors = std::iter::successors(self.parents[index], |&node| self.parents[node]);
        let group = ancestors
            .take_while(|&node| role(&self.nodes[node]) != Role::List)
            .find(|&node| count(node) > count(index))
            .filter(|&node| count(node) <= MAX_CONTEXT_LABELS);
        group.map(|node| self.text(node..self.ends[node])).unwrap_or_default()
    }

    fn text(&self, range: Range<usize>) -> String {
        let labels = self.nodes[range].iter().flat_map(labels).take(4 * MAX_CONTEXT_LABELS);
        labels.collect::<Vec<_>>().join("\n")
    }
}
