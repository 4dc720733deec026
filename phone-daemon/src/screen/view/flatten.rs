//! From a window's nodes to rows: labels fold into the control that holds them.

use super::outline::Outline;
use super::{Role, Row, chat_side, context, cover, label, neighbours};
use crate::screen::tree::{Flags, Node, Rect};
use crate::text::shortened;

/// More labels than this make a page, not one control or its surroundings.
pub(super) const MAX_GROUP_LABELS: usize = 12;
const MAX_ID_CHARS: usize = 100;
/// Lists nested deeper are not indented further.
const MAX_INDENT: usize = 8;
const MAX_NODES_ABOVE_A_LIST: usize = 200;

/// What a node hands down to its children.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// The row that takes their text.
    owner: Option<usize>,
    depth: usize,
}

pub(super) fn rows(outline: &Outline, window: Rect, screen: Rect) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let mut scopes: Vec<Scope> = Vec::with_capacity(outline.nodes.len());
    for (index, node) in outline.nodes.iter().enumerate() {
        let mut scope = outline.parent(index).map_or_else(Scope::default, |parent| scopes[parent]);
        let role = outline.roles[index];
        match scope.owner.map(|owner| &mut rows[owner]) {
            _ if node.bounds.is_empty() => {}
            Some(control) if role == Role::Text && !node.is(Flags::WITHHELD) => {
                control.selected |=
                    control.role == Role::Button && is_in_selected_tab(outline, index);
                fold(control, index, node);
            }
            Some(control) if is_its_toggle(outline, control, index) => {
                (control.role, control.checked) = (role, checked(node));
                control.disabled |= node.is(Flags::DISABLED);
                if node.is(Flags::CLICKABLE) {
                    // The toggle is sure to take the tap, and the rest of the row may not be.
                    control.bounds = node.bounds;
                }
                fold(control, index, node);
            }
            Some(wrapper) if role == Role::Button && only_wraps(wrapper, node) => {
                wrapper.disabled = node.is(Flags::DISABLED);
                fold(wrapper, index, node);
            }
            None if role == Role::Text && label::of(node).next().is_none() => {}
            _ => {
                let is_page = outline.labelled(index).len() > MAX_GROUP_LABELS
                    || node.bounds.area() > screen.area() / 2 && outline.labelled(index).len() > 2;
                if role != Role::Progress {
                    scope.owner = (role.takes_taps() && !is_page).then_some(rows.len());
                }
                let row = row(outline, index, scope.depth);
                if !only_holds_a_list(outline, &row) {
                    rows.push(row);
                    scope.depth = MAX_INDENT.min(scope.depth + usize::from(role == Role::List));
                }
            }
        }
        scopes.push(scope);
    }
    let hidden = cover::hidden(outline, screen);
    let is_emptied = |row: &Row| {
        let labelled = outline.labelled(row.nodes[0]);
        row.role == Role::List && !labelled.is_empty() && labelled.iter().all(|&node| hidden[node])
    };
    rows.retain(|row| row.focused || !hidden[row.nodes[0]] && !is_emptied(row));
    let mut rows = neighbours::rows(outline, rows);
    context::add(outline, &mut rows, window, screen);
    chat_side::mark(outline, &mut rows, window);
    rows
}

fn row(outline: &Outline, index: usize, depth: usize) -> Row {
    let (node, role) = (&outline.nodes[index], outline.roles[index]);
    let value = match node.range {
        _ if role == Role::Textbox => node.content().to_owned(),
        Some([min, max, now]) if max > min => format!("{:.0}%", (now - min) / (max - min) * 100.0),
        _ => String::new(),
    };
    let mut row = Row {
        depth,
        role,
        may_be_hint: role == Role::Textbox && node.is(Flags::HINT_UNKNOWN),
        value,
        id: shortened(node.short_id(), MAX_ID_CHARS),
        checked: checked(node),
        selected: node.is(Flags::SELECTED)
            || role == Role::Text && is_in_selected_tab(outline, index),
        disabled: node.is(Flags::DISABLED),
        focused: node.is(Flags::FOCUSED) && role == Role::Textbox,
        password: node.is(Flags::PASSWORD),
        bounds: node.bounds,
        ..Row::default()
    };
    if role == Role::List {
        (row.is_sideways, row.more) = extent(outline, index);
    }
    fold(&mut row, index, node);
    row
}

/// The current tab is often not clickable, and has the state on a frame around its text.
fn is_in_selected_tab(outline: &Outline, text: usize) -> bool {
    let is_frame = |&node: &usize| {
        outline.roles[node] == Role::Text && (1..=2).contains(&outline.labelled(node).len())
    };
    let mut frames = outline.ancestors(text).take(3).take_while(is_frame);
    frames.any(|frame| outline.nodes[frame].is(Flags::SELECTED))
}

/// Whether a list is only a frame that scrolls a toolbar away over the real list.
fn only_holds_a_list(outline: &Outline, row: &Row) -> bool {
    let is_the_real_list = |inner: usize| {
        outline.roles[inner] == Role::List
            && outline.nodes[inner].bounds.area() >= row.bounds.area() / 2
            && extent(outline, inner).0 == row.is_sideways
    };
    row.role == Role::List
        && row.label.is_empty()
        && row.more.is_empty()
        && outline.subtree(row.nodes[0]).skip(1).take(MAX_NODES_ABOVE_A_LIST).any(is_the_real_list)
}

/// Some makers' switches are not checkable, and tell their state in words.
fn checked(node: &Node) -> Option<bool> {
    node.is(Flags::CHECKABLE).then(|| node.is(Flags::CHECKED))
}

fn fold(row: &mut Row, index: usize, node: &Node) {
    label::of(node).for_each(|name| label::join(&mut row.label, name));
    if row.id.is_empty() {
        row.id = shortened(node.short_id(), MAX_ID_CHARS);
    }
    // Tabs often mark only their text as selected, but so does any text that scrolls as a marquee.
    row.selected |= node.is(Flags::SELECTED) && row.role == Role::Button && !node.desc.is_empty();
    row.nodes.push(index);
}

/// Whether a button and a toggle inside it are one control.
fn is_its_toggle(outline: &Outline, control: &Row, toggle: usize) -> bool {
    let (node, role) = (&outline.nodes[toggle], outline.roles[toggle]);
    if control.role != Role::Button || !role.is_toggle() {
        return false;
    }
    if !node.is(Flags::CLICKABLE) {
        return true;
    }
    // A mail's star does something else than its row, and so does a switch behind a divider.
    let has_more_to_tap = |other: usize| {
        let divides = outline.nodes[other].short_id().contains("two_target_divider");
        other != toggle && (divides || outline.roles[other].takes_taps())
    };
    let row_says = |name| {
        let others = outline.labelled(control.nodes[0]).iter().filter(|&&other| other != toggle);
        others
            .flat_map(|&other| label::of(&outline.nodes[other]))
            .any(|text| label::says(text, name))
    };
    role != Role::Checkbox
        && label::of(node).all(row_says)
        && !outline.subtree(control.nodes[0]).skip(1).any(has_more_to_tap)
}

/// Whether a button is no more than a frame around this one.
fn only_wraps(wrapper: &Row, node: &Node) -> bool {
    wrapper.role == Role::Button && wrapper.bounds == node.bounds
}

/// Whether a list runs sideways, and where it goes on. A dump does not say the latter, so there an
/// item cut by the edge has to tell.
fn extent(outline: &Outline, list: usize) -> (bool, Vec<&'static str>) {
    let node = &outline.nodes[list];
    let mut holder = list;
    while let [only] = outline.children(holder).take(2).collect::<Vec<_>>()[..] {
        holder = only;
    }
    let items = outline.children(holder).map(|child| outline.nodes[child].bounds);
    let items: Vec<_> = items.filter(|bounds| !bounds.is_empty()).collect();
    let in_a_line = items.len() > 1 && items.windows(2).all(|pair| pair[0].right <= pair[1].left);
    let sideways =
        in_a_line || ["Horizontal", "Pager"].iter().any(|word| node.class.contains(word));
    let span = |bounds: Rect| {
        if sideways { (bounds.left, bounds.right) } else { (bounds.top, bounds.bottom) }
    };
    let mut ends = [node.is(Flags::MORE_BEFORE), node.is(Flags::MORE_AFTER)];
    if let ([false, false], [first, .., last]) = (ends, &items[..]) {
        let length = |bounds: Rect| span(bounds).1 - span(bounds).0;
        let is_cut = |item: Rect, neighbour: Rect| length(item) < length(neighbour);
        ends = [
            span(*first).0 <= span(node.bounds).0
                && items.len() > 2
                && length(items[1]) == length(items[2])
                && is_cut(*first, items[1]),
            span(*last).1 >= span(node.bounds).1 && is_cut(*last, items[items.len() - 2]),
        ];
    }
    let names = if sideways { ["left", "right"] } else { ["above", "below"] };
    let more = names.into_iter().zip(ends).filter_map(|(name, more)| more.then_some(name));
    (sideways, more.collect())
}
