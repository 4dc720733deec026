//! Removes what the system shows of an app outside that app's windows: its notifications, its card
//! among the recent apps, and its widgets.
//!
//! These are nodes of the system's or the launcher's window, and only their text tells whose they
//! are. A collapsed notification may not name its app at all. So once any app is withheld, a card
//! stays only if it is known to be another app's.

use std::iter::once;

use super::outline::Outline;
use super::{Role, View, label};
use crate::screen::selector::plain;
use crate::screen::tree::{Flags, Node, Point, Rect, Window};

const NOTIFICATION_IDS: [&str; 2] =
    ["expandableNotificationRow", "status_bar_latest_event_content"];
const NOTIFICATION_LIST_ID: &str = "notification_stack_scroller";
const RECENTS_LIST_IDS: [&str; 2] = ["overview_panel", "recents_view"];
const APP_NAME_ID: &str = "app_name_text";
const EXPAND_ID: &str = "expand_button";

/// The apps as cards name them. Labels are in the form of [`plain`].
#[derive(Default)]
pub(crate) struct Owners {
    pub(crate) withheld_packages: Vec<String>,
    pub(crate) withheld_labels: Vec<String>,
    pub(crate) shown_labels: Vec<String>,
    /// Whether every withheld app's label is known, so that any other name is not one of them.
    pub(crate) knows_all_labels: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Card {
    Notification,
    RecentApp,
}

/// `is_launcher` spares the app's icon, which shows nothing of the app.
pub(crate) fn withhold(window: &mut Window, owners: &Owners, is_launcher: bool) {
    let outline = Outline::of(&window.nodes);
    let (mut withheld, mut next) = (Vec::new(), 0);
    while next < window.nodes.len() {
        let node = next;
        next += 1;
        if let Some(card) = card(&outline, node) {
            next = outline.subtree(node).end;
            withheld.extend((!is_shown(&outline, node, card, owners)).then_some(node));
        } else if let Some(card) = unlisted_card(&outline, node, owners, window.bounds, is_launcher)
        {
            withheld.push(card);
        }
    }
    withheld.sort_unstable();
    let (mut kept, mut next) = (Vec::new(), 0);
    for card in withheld {
        if card >= next {
            kept.extend_from_slice(&window.nodes[next..card]);
            kept.extend(placeholder(&outline, card));
            next = outline.subtree(card).end;
        }
    }
    kept.extend_from_slice(&window.nodes[next..]);
    window.nodes = kept;
}

pub(crate) fn has_notification(window: &Window) -> bool {
    let mut ids = window.nodes.iter().map(Node::short_id);
    ids.any(|id| NOTIFICATION_IDS.contains(&id) || id == NOTIFICATION_LIST_ID)
}

fn card(outline: &Outline, node: usize) -> Option<Card> {
    let id = outline.nodes[node].short_id();
    let parent = outline.parent(node).map_or("", |parent| outline.nodes[parent].short_id());
    let is_footer = || {
        let mut ids = outline.subtree(node).map(|inner| outline.nodes[inner].short_id());
        ids.any(|id| ["clear_all", "dismiss_text", "manage_text"].contains(&id))
    };
    if NOTIFICATION_IDS.contains(&id)
        || parent == NOTIFICATION_LIST_ID && !outline.labelled(node).is_empty() && !is_footer()
    {
        Some(Card::Notification)
    } else {
        (RECENTS_LIST_IDS.contains(&parent) && !is_footer()).then_some(Card::RecentApp)
    }
}

fn is_shown(outline: &Outline, node: usize, card: Card, owners: &Owners) -> bool {
    let nodes = || outline.subtree(node).map(|inner| &outline.nodes[inner]);
    let has_app_name = nodes().any(|inner| inner.short_id() == APP_NAME_ID);
    if nodes().any(|inner| has_withheld_id(inner, owners))
        || !has_app_name && nodes().any(|inner| has_withheld_label(inner, owners))
    {
        return false;
    }
    let naming = nodes().filter(|inner| card == Card::RecentApp || inner.short_id() == APP_NAME_ID);
    let names: Vec<_> = naming.flat_map(label::of).map(plain).collect();
    !names.iter().any(|name| owners.withheld_labels.contains(name))
        && (owners.withheld_packages.is_empty()
            || names.iter().any(|name| owners.shown_labels.contains(name))
            || has_app_name && !names.is_empty() && owners.knows_all_labels)
}

/// The card around a node that names a withheld app, where the maker's ids are not Android's.
fn unlisted_card(
    outline: &Outline,
    node: usize,
    owners: &Owners,
    window: Rect,
    is_launcher: bool,
) -> Option<usize> {
    let is_own_view = has_withheld_id(&outline.nodes[node], owners);
    if !is_own_view && !has_withheld_label(&outline.nodes[node], owners) {
        return None;
    }
    let path = || once(node).chain(outline.ancestors(node));
    let is_widget = |&step: &usize| outline.nodes[step].class.ends_with("AppWidgetHostView");
    let is_item = |&step: &usize| outline.parent(step).is_some_and(|up| outline.is_list(up));
    let tappable = || path().filter(|&step| outline.roles[step] == Role::Button);
    if is_launcher {
        let is_large = |&step: &usize| outline.nodes[step].bounds.area() > window.area() / 8;
        let own = || is_own_view.then(|| tappable().next().unwrap_or(node));
        path().find(is_widget).or_else(own).or_else(|| tappable().next().filter(is_large))
    } else {
        let outermost = || tappable().filter(|&step| step > 0).last();
        path().find(is_item).or_else(outermost).or(outline.parent(node)).or(Some(node))
    }
}

fn has_withheld_id(node: &Node, owners: &Owners) -> bool {
    let package = node.id.split_once(":id/").map(|(package, _)| package);
    owners.withheld_packages.iter().any(|withheld| Some(withheld.as_str()) == package)
}

fn has_withheld_label(node: &Node, owners: &Owners) -> bool {
    label::of(node).any(|name| owners.withheld_labels.contains(&plain(name)))
}

/// A notification that names no app keeps the button that expands it, after which it does.
fn placeholder(outline: &Outline, card: usize) -> Vec<Node> {
    let Node { depth, bounds, order, .. } = outline.nodes[card];
    let text = "Withheld: this may be from an app that you may not see".into();
    let mut nodes =
        vec![Node { depth, bounds, order, text, flags: Flags::WITHHELD, ..Node::default() }];
    let inner = |id: &str| {
        outline.subtree(card).map(|node| &outline.nodes[node]).find(|node| node.short_id() == id)
    };
    if let (Some(expand), None) = (inner(EXPAND_ID), inner(APP_NAME_ID)) {
        let (id, bounds, flags) = (expand.id.clone(), expand.bounds, Flags::CLICKABLE);
        nodes.push(Node { depth: depth + 1, id, bounds, flags, ..Node::default() });
    }
    nodes
}

impl View {
    pub(crate) fn has_withheld_card(&self) -> bool {
        let mut nodes = self.capture.windows.iter().flat_map(|window| &window.nodes);
        nodes.any(|node| node.is(Flags::WITHHELD))
    }

    /// Whether a touch at this pixel would go to a withheld card.
    pub(crate) fn is_withheld_at(&self, point: Point) -> bool {
        let Some(window) = self.window_at(point) else { return false };
        let nodes = self.capture.windows[window].nodes.iter();
        let mut under = nodes.filter(|node| node.bounds.contains(point));
        under.clone().any(|node| node.is(Flags::WITHHELD))
            && !under.any(|node| node.short_id() == EXPAND_ID)
    }
}
