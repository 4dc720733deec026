//! Finds what a sheet or dialog hides within its own window.
//!
//! Android does not tell whether a view is opaque, and large clear views are common. To drop what
//! the user can see is the worse mistake, so a view counts as a cover only on evidence: its
//! content collides with content beneath it, which no app would show both of, and either Android's
//! drawing order or its name says that it is the one in front.

use super::Role;
use super::outline::Outline;
use crate::screen::tree::{Node, Rect};

/// Bounds on the work for a screen that is built to be slow.
const MAX_COVERS: usize = 32;
const MAX_MARKS: usize = 256;

/// For each node, whether it is hidden.
pub(super) fn hidden(outline: &Outline, screen: Rect) -> Vec<bool> {
    let mut hidden = vec![false; outline.nodes.len()];
    let may_cover = |&index: &usize| {
        let node = &outline.nodes[index];
        let takes_touches = outline.is_list(index) || outline.roles[index] == Role::Button;
        // A sheet's frame fills the screen and is clear.
        let is_sheet = || is_named_as_sheet(node) && node.bounds.area() < screen.area() * 4 / 5;
        node.bounds.area() >= screen.area() / 10
            && (takes_touches || is_sheet())
            && outline.labelled(index).iter().any(|&other| other != index)
    };
    for cover in (0..outline.nodes.len()).rev().filter(may_cover).take(MAX_COVERS) {
        let area = outline.nodes[cover].bounds;
        let under: Vec<_> = beneath(outline, cover)
            .filter(|&node| area.grown(2).holds(outline.nodes[node].bounds))
            .collect();
        let theirs = marks(outline, under.iter().copied(), area);
        let own = marks(outline, outline.subtree(cover).skip(1), area);
        // A clear layer that takes touches often holds one small button, over whatever is there.
        let is_filled = outline.is_list(cover)
            || is_named_as_sheet(&outline.nodes[cover])
            || own.iter().map(|mark| mark.area()).sum::<i64>() >= area.area() / 20;
        if is_filled && own.iter().any(|&own| theirs.iter().any(|&other| collide(own, other))) {
            under.into_iter().for_each(|node| hidden[node] = true);
        }
    }
    hidden
}

pub(super) fn is_named_as_sheet(node: &Node) -> bool {
    has_in_name(node, &["sheet", "dialog", "popup", "modal"])
}

/// Whether its id or class says that it opens over the page.
pub(super) fn is_named_as_cover(node: &Node) -> bool {
    is_named_as_sheet(node) || has_in_name(node, &["dropdown", "omnibox_results", "suggestions"])
}

fn has_in_name(node: &Node, words: &[&str]) -> bool {
    let name = format!("{} {}", node.short_id(), node.short_class()).to_ascii_lowercase();
    words.iter().any(|word| name.contains(word))
}

/// The nodes of the pages that are drawn before the cover and reach all around it. A bar or a
/// button that floats over a list is no such page, wherever Android lists it.
fn beneath(outline: &Outline, cover: usize) -> impl Iterator<Item = usize> {
    let node = &outline.nodes[cover];
    let spans = move |page: usize| outline.nodes[page].bounds.grown(2).holds(node.bounds);
    let branches = [cover].into_iter().chain(outline.ancestors(cover));
    let mut is_named = false;
    let pages = branches.flat_map(move |branch| {
        is_named |= is_named_as_cover(&outline.nodes[branch]);
        let is_named = is_named;
        let siblings =
            outline.parent(branch).into_iter().flat_map(|parent| outline.children(parent));
        siblings
            .filter(move |&page| spans(page) && is_drawn_before(outline, page, branch, is_named))
    });
    // Many lists are clear, and slide over a fixed header. Only another list is surely hidden.
    let only_lists = outline.is_list(cover) && !is_named_as_sheet(node);
    pages.flat_map(move |page| {
        let mut nodes = outline.subtree(page);
        let top = nodes.find(|&inner| !only_lists || outline.is_list(inner) && spans(inner));
        top.map(|top| outline.subtree(top)).unwrap_or_default()
    })
}

/// Without a drawing order, the order of the list counts only for what is named as a cover.
fn is_drawn_before(outline: &Outline, page: usize, branch: usize, is_named: bool) -> bool {
    match (outline.nodes[page].order, outline.nodes[branch].order) {
        (first, second) if first == 0 || second == 0 || first == second => {
            is_named && page < branch
        }
        (first, second) => first < second,
    }
}

/// Where these nodes show something: their labels, and their labelled controls.
fn marks(outline: &Outline, nodes: impl Iterator<Item = usize>, area: Rect) -> Vec<Rect> {
    let shows = |&node: &usize| match outline.labelled(node) {
        [] => false,
        [first, ..] => *first == node || outline.roles[node].takes_taps(),
    };
    let bounds = nodes.filter(shows).map(|node| outline.nodes[node].bounds);
    bounds.filter(|mark| mark.area() < area.area() / 2).take(MAX_MARKS).collect()
}

/// Touch targets that are padded into each other do not count.
fn collide(one: Rect, other: Rect) -> bool {
    one.intersection(other).area() * 6 > one.area().min(other.area())
}
