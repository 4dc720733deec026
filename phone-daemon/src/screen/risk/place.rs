//! What a row is, going by how apps build their screens.

use super::fold;
use super::words::{self, Class, Classes};
use crate::screen::tree::{Flags, Node};
use crate::screen::view::{Role, Row, View};

/// How many rows on each side are read for a control.
pub(super) const REACH: usize = 40;
/// How many nodes back its ancestors are looked for.
const MAX_NODES_BACK: usize = 3_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// The app declares it a button.
    Button,
    /// Any other view that takes taps, outside a feed. Many apps draw their buttons so.
    Loose,
    /// A row of a feed or of a settings list, or a text that takes no taps.
    Item,
    /// Something that a person wrote, such as a chat message.
    Content,
    /// A tab, or an icon of the launcher.
    Navigation,
}

impl Place {
    pub(super) fn of(view: &View, row: &Row) -> Self {
        let window = &view.capture.windows[row.window];
        let node = &window.nodes[row.nodes[0]];
        let is_declared = is_declared(view, row);
        let is_launcher = window.package.contains("launcher") || window.package.ends_with(".home");
        let is_tab = [node].into_iter().chain(ancestors(view, row).take(3)).any(is_tab_or_bar);
        if is_tab || is_launcher && !is_declared {
            return Self::Navigation;
        }
        if is_declared {
            return Self::Button;
        }
        // A page that scrolls is no feed, and a dialog's list is a menu.
        let holder = ancestors(view, row).find(|node| node.is(Flags::SCROLLABLE) || is_list(node));
        let is_page =
            |node: &Node| ["ScrollView", "Pager"].iter().any(|end| node.class.ends_with(end));
        let in_feed = holder.is_some_and(|holder| !is_page(holder));
        let has_text = view.nodes(row).any(|node| !node.text.is_empty());
        let is_written = node.is(Flags::LONG_CLICKABLE) || view.nodes(row).any(is_named_as_content);
        match row.role {
            _ if holder.is_some() && has_text && is_written => Self::Content,
            Role::Text if in_feed => Self::Content,
            Role::Text => Self::Item,
            // An icon has a description and no text.
            _ if in_feed && (has_text || node.bounds.area() > icon_area(view)) => Self::Item,
            _ => Self::Loose,
        }
    }
}

fn is_declared(view: &View, row: &Row) -> bool {
    view.nodes(row).any(|node| node.class.ends_with("Button"))
}

/// Whether a row is a wide button that only a few links follow, such as the terms.
pub(super) fn is_last_button(view: &View, row: &Row) -> bool {
    let last_rows = view.rows.iter().rev().take(REACH).filter(|other| other.window == row.window);
    let controls = last_rows.filter(|other| other.role.takes_taps()).take(4);
    let mut until_declared =
        controls.skip_while(|other| other.nodes != row.nodes && !is_declared(view, other));
    row.role == Role::Button
        && row.bounds.right - row.bounds.left >= view.width / 4
        && until_declared.next().is_some_and(|other| other.nodes == row.nodes)
}

fn icon_area(view: &View) -> i64 {
    i64::from(view.width.min(view.height) / 5).pow(2)
}

fn is_list(node: &Node) -> bool {
    matches!(node.short_class(), "RecyclerView" | "ListView" | "GridView")
}

fn is_tab_or_bar(node: &Node) -> bool {
    let id = fold::id_tokens(node.short_id());
    let has = |word: &str| id.iter().any(|token| token == word);
    ["$Tab", "TabWidget", "TabLayout", "BottomNavigationView"]
        .iter()
        .any(|end| node.class.ends_with(end))
        || ["tab", "tabs", "tabbar"].into_iter().any(has)
        || has("bottom") && (has("nav") || has("navigation"))
}

fn is_named_as_content(node: &Node) -> bool {
    let id = fold::id_tokens(node.short_id());
    let has = |words: &[&str]| id.iter().any(|token| words.contains(&token.as_str()));
    has(&["message", "msg", "bubble", "snippet", "subject", "body", "suggestion", "query"])
        && !has(&["send", "btn", "button"])
}

fn ancestors<'a>(view: &'a View, row: &Row) -> impl Iterator<Item = &'a Node> {
    let nodes = &view.capture.windows[row.window].nodes;
    let mut depth = nodes[row.nodes[0]].depth;
    nodes[..row.nodes[0]].iter().rev().take(MAX_NODES_BACK).filter(move |node| {
        let is_above = node.depth < depth;
        depth = depth.min(node.depth);
        is_above
    })
}

/// The other rows of the same window around this one, in the screen's order.
pub(super) fn near<'a>(view: &'a View, row: &'a Row) -> impl Iterator<Item = &'a Row> + Clone {
    let is_same = |other: &Row| other.bounds == row.bounds && other.nodes == row.nodes;
    // Only a copy of a row has to be searched for.
    let at =
        view.rows.element_offset(row).or_else(|| view.rows.iter().position(is_same)).unwrap_or(0);
    let rows = &view.rows[at.saturating_sub(REACH)..view.rows.len().min(at + REACH)];
    rows.iter().filter(move |other| other.window == row.window && !is_same(other))
}

/// The rows that stand on one line with this one.
pub(super) fn level_with<'a>(view: &'a View, row: &'a Row) -> impl Iterator<Item = &'a Row> {
    near(view, row).filter(move |other| {
        let middle = other.bounds.at(50, 50).y;
        (row.bounds.top..row.bounds.bottom).contains(&middle)
    })
}

/// What a field's hint and id say. An old dump shows the hint as the field's text.
pub(super) fn field_name(view: &View, field: &Row) -> Classes {
    let mut name = words::find(&fold::tokens(&field.label)).any;
    name |= words::find(&fold::id_tokens(&field.id)).any;
    if field.may_be_hint && field.value.len() < 60 {
        let shown = words::find(&fold::tokens(&field.value)).any;
        // A message that mentions searching must not pass for a search field's hint.
        let is_message = name.has(Class::MessageField) || is_under_conversation(view, field);
        name |= if is_message { shown.only(Classes::of(&[Class::MessageField])) } else { shown };
    }
    name
}

/// Whether a field is the only one, and stands under a list, as in a chat. Some chat apps give
/// their field no hint, and show no send button until there is text.
pub(super) fn is_under_conversation(view: &View, field: &Row) -> bool {
    let nodes = &view.capture.windows[field.window].nodes;
    let is_above = |list: &Node| {
        let height = list.bounds.bottom - list.bounds.top;
        (list.is(Flags::SCROLLABLE) || is_list(list))
            && height > view.height / 5
            && list.bounds.bottom <= field.bounds.bottom
            && !list.bounds.holds(field.bounds)
    };
    !field.password
        && near(view, field).all(|other| other.role != Role::Textbox)
        && nodes.iter().any(is_above)
}

/// Whether an icon without a label is the last one to the right of a message that has been typed.
pub(super) fn is_bare_send_button(view: &View, row: &Row) -> bool {
    let is_draft = |field: &Row| {
        field.role == Role::Textbox && !field.value.is_empty() && {
            let name = field_name(view, field);
            !name.has(Class::SearchField)
                && (name.has(Class::MessageField) || is_under_conversation(view, field))
        }
    };
    row.label.is_empty()
        && row.role == Role::Button
        && level_with(view, row).all(|other| other.bounds.left <= row.bounds.left)
        && near(view, row).any(|field| {
            (field.bounds.top..field.bounds.bottom).contains(&row.bounds.at(50, 50).y)
                && is_draft(field)
        })
}
