//! Which view a touch reaches where several overlap.
//!
//! `ViewGroup.dispatchTouchEvent` offers a touch to the children under the finger, from the last
//! drawn to the first, and then to the view itself. The first that is clickable, editable or
//! scrollable keeps it. So of two such views, the inner one wins if one holds the other, and
//! otherwise the one whose branch is drawn later below their closest common ancestor.
//!
//! Android lists siblings by position and not as they are drawn. Their drawing order is a number of
//! its own, which older dumps, Compose, Flutter and web pages do not give. Without it, a view is
//! taken to be in front only where the layout leaves little doubt, and otherwise no tap is aimed at
//! the overlap.

use std::iter::once;

use super::outline::Outline;
use super::{Role, Row, View, cover};
use crate::screen::tree::{Flags, Point, Rect};

/// Bounds on the work for a screen that is built to be slow.
const MAX_STACKED_VIEWS: usize = 64;
const MAX_CUTTING_VIEWS: usize = 32;
/// In pixels: how far a tap stays from another view, and the narrowest strip that it aims at.
const CLEARANCE: i32 = 2;
const MIN_STRIP: i32 = 8;
/// A view that is this many times as large as one inside it is there to lie under it.
const BACKGROUND_RATIO: i64 = 6;

/// Where another view lies, seen from the one that is to be touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Layer {
    Behind,
    ProbablyBehind,
    Unknown,
    InFront,
}

/// Why no point of a row can be tapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstruction {
    Covered,
    /// Other controls overlap all of it, and nothing tells which is in front.
    OrderUnknown,
}

impl View {
    /// A pixel at which a tap reaches this row and no other control.
    pub fn tap_point(&self, row: &Row) -> Result<Point, Obstruction> {
        let outline = Outline::of(&self.capture.windows[row.window].nodes);
        let lists = outline.ancestors(row.nodes[0]).filter(|&node| outline.is_list(node));
        let clips = lists.map(|list| outline.nodes[list].bounds).filter(|clip| !clip.is_empty());
        let screen = Rect::from([0, 0, self.width, self.height]);
        let area = clips.chain([screen]).fold(row.bounds, Rect::intersection);
        let windows = self.capture.windows[..row.window].iter();
        let mut others: Vec<_> = windows.map(|window| (window.bounds, Layer::InFront)).collect();
        others.extend(overlapping(&outline, row, screen));
        others.retain(|(bounds, _)| bounds.overlaps(area));
        let clear_of = |layers: &[Layer]| {
            let blocking = others.iter().filter(|(_, layer)| layers.contains(layer));
            let blocked: Vec<_> = blocking.map(|(bounds, _)| bounds.grown(CLEARANCE)).collect();
            clear_point(area, &blocked).filter(|&point| self.window_at(point) == Some(row.window))
        };
        clear_of(&[Layer::InFront, Layer::Unknown, Layer::ProbablyBehind])
            .or_else(|| clear_of(&[Layer::InFront, Layer::Unknown]))
            .ok_or_else(|| match clear_of(&[Layer::InFront]) {
                Some(_) => Obstruction::OrderUnknown,
                None => Obstruction::Covered,
            })
    }

    /// The controls and lists that may get a touch at this pixel, the likeliest first.
    pub(crate) fn receivers_at(&self, point: Point) -> Vec<&Row> {
        let Some(window) = self.window_at(point) else { return Vec::new() };
        let outline = Outline::of(&self.capture.windows[window].nodes);
        let is_under = |&node: &usize| {
            takes_touches(&outline, node) && outline.nodes[node].bounds.contains(point)
        };
        let stack: Vec<_> =
            (0..outline.nodes.len()).rev().filter(is_under).take(MAX_STACKED_VIEWS).collect();
        let lies = |node: usize, wanted: Layer| {
            stack.iter().any(|&other| other != node && layer(&outline, node, other) == wanted)
        };
        let mut front: Vec<_> = stack.iter().filter(|&&node| !lies(node, Layer::Behind)).collect();
        front.sort_by_cached_key(|&&node| {
            (lies(node, Layer::ProbablyBehind), outline.nodes[node].bounds.area())
        });
        let row_of = |node: &usize| {
            self.rows.iter().find(|row| row.window == window && row.nodes.contains(node))
        };
        front.into_iter().filter_map(row_of).collect()
    }

    /// What a finger would touch: the likeliest control there, or else the smallest other row.
    pub fn row_at(&self, point: Point) -> Option<&Row> {
        let control =
            self.receivers_at(point).into_iter().next().filter(|row| row.role.takes_taps());
        let others = || self.rows_at(point).filter(|row| !row.role.takes_taps());
        control.or_else(|| others().min_by_key(|row| row.bounds.area()))
    }

    /// The rows that lie in a list, at any depth.
    pub(crate) fn rows_in<'a>(&'a self, list: &Row) -> impl Iterator<Item = &'a Row> + use<'a> {
        let window = list.window;
        let inside = Outline::of(&self.capture.windows[window].nodes).subtree(list.nodes[0]);
        self.rows.iter().filter(move |row| {
            row.window == window && row.nodes[0] > inside.start && row.nodes[0] < inside.end
        })
    }
}

fn takes_touches(outline: &Outline, node: usize) -> bool {
    let role = outline.roles[node];
    role.takes_taps() || role == Role::List || outline.nodes[node].is(Flags::WITHHELD)
}

/// The other views that could take a touch that is meant for the row.
fn overlapping(outline: &Outline, row: &Row, screen: Rect) -> Vec<(Rect, Layer)> {
    let own = row.nodes[0];
    // A touch on plain text goes to the control around it, or else to whatever lies under it.
    let receiver =
        once(own).chain(outline.ancestors(own)).find(|&node| takes_touches(outline, node));
    let others = (0..outline.nodes.len()).filter(|&node| {
        takes_touches(outline, node)
            && outline.nodes[node].bounds.overlaps(row.bounds)
            && Some(node) != receiver
            && !row.nodes.contains(&node)
    });
    let placed = others.filter_map(|other| {
        let (bounds, role) = (outline.nodes[other].bounds, outline.roles[other]);
        let place = layer(outline, other, receiver.unwrap_or(own));
        if receiver == Some(own) {
            return Some((bounds, place));
        }
        // Apps lay a clear, clickable view over or under the text that names it.
        let is_blank = role == Role::Button && outline.labelled(other).is_empty();
        let is_hit_area =
            is_blank && (bounds.area() < screen.area() / 2 || place != Layer::InFront);
        match receiver {
            _ if is_hit_area || role == Role::List && place != Layer::InFront => None,
            None => Some((bounds, Layer::InFront)),
            Some(_) => Some((bounds, place)),
        }
    });
    placed.collect()
}

fn layer(outline: &Outline, other: usize, target: usize) -> Layer {
    if outline.subtree(other).contains(&target) {
        return Layer::Behind;
    }
    if outline.subtree(target).contains(&other) {
        return Layer::InFront;
    }
    let (theirs, own) = (Branch::of(outline, other, target), Branch::of(outline, target, other));
    match [theirs.root, own.root].map(|root| outline.nodes[root].order) {
        [first, second] if first == 0 || second == 0 || first == second => {
            if is_probably_behind(outline, &theirs, &own) {
                Layer::ProbablyBehind
            } else {
                Layer::Unknown
            }
        }
        [first, second] if first < second => Layer::Behind,
        _ => Layer::InFront,
    }
}

/// The way from a view up to just below the ancestor that it shares with another.
struct Branch {
    node: usize,
    root: usize,
    /// The bounds of the outermost list on the way.
    list: Option<Rect>,
    has_sheet: bool,
}

impl Branch {
    fn of(outline: &Outline, node: usize, other: usize) -> Self {
        let mut branch = Self { node, root: node, list: None, has_sheet: false };
        let path = once(node).chain(outline.ancestors(node));
        for step in path.take_while(|&step| !outline.subtree(step).contains(&other)) {
            branch.root = step;
            branch.list = outline.is_list(step).then(|| outline.nodes[step].bounds).or(branch.list);
            branch.has_sheet |= cover::is_named_as_cover(&outline.nodes[step]);
        }
        branch
    }
}

/// The layouts in which the other view is behind in practice: a page under a sheet, a list under a
/// floating button or a small dock, and a background or scrim under what follows it.
fn is_probably_behind(outline: &Outline, other: &Branch, target: &Branch) -> bool {
    let (node, bounds) = (&outline.nodes[other.node], outline.nodes[target.node].bounds);
    let surrounds = node.bounds.holds(bounds) && node.bounds != bounds;
    let is_listed_first = other.root < target.root;
    if other.has_sheet != target.has_sheet {
        return target.has_sheet && (is_listed_first || surrounds);
    }
    let is_named_as_background =
        node.short_id().split('_').any(|word| matches!(word, "bg" | "background"));
    if surrounds && is_named_as_background && outline.labelled(other.node).is_empty() {
        return true;
    }
    let dwarfs = |inner: Rect| surrounds && node.bounds.area() > inner.area() * BACKGROUND_RATIO;
    let is_captioned_button = outline.roles[other.node] == Role::Button && !node.text.is_empty();
    let is_title_bar = node.short_class() == "TextView" && dwarfs(bounds);
    let is_background = surrounds && other.list.is_none() && (!is_captioned_button || is_title_bar);
    // A scrim belongs to what comes right after it, and that may be another page than the target's.
    let has_page_between = || {
        let siblings = outline.parent(other.root).into_iter().flat_map(|up| outline.children(up));
        siblings.filter(|page| (other.root + 1..target.root).contains(page)).any(|page| {
            !outline.labelled(page).is_empty() && outline.nodes[page].bounds.overlaps(bounds)
        })
    };
    is_listed_first
        && match target.list {
            Some(dock) if outline.is_list(other.node) => dwarfs(dock),
            Some(_) => is_background && !has_page_between(),
            None => is_background || other.list.is_some(),
        }
}

/// A point of the area outside all the blocked ones: near its middle, or else in the largest gap.
fn clear_point(area: Rect, blocked: &[Rect]) -> Option<Point> {
    if area.is_empty() {
        return None;
    }
    let is_clear = |point: &Point| !blocked.iter().any(|bounds| bounds.contains(*point));
    let percents = [50, 25, 75];
    let mut grid =
        percents.into_iter().flat_map(|down| percents.map(|across| area.at(across, down)));
    grid.find(is_clear).or_else(|| {
        let cutting = blocked.iter().take(MAX_CUTTING_VIEWS).map(|cut| cut.intersection(area));
        let strips = |edges: fn(Rect) -> [i32; 2]| {
            let mut edges: Vec<_> = cutting.clone().chain([area]).flat_map(edges).collect();
            edges.sort_unstable();
            let strips = edges.windows(2).map(|pair| (pair[0], pair[1]));
            strips.filter(|(start, end)| end - start >= MIN_STRIP).collect::<Vec<_>>()
        };
        let columns = strips(|cut| [cut.left, cut.right]);
        let cells = strips(|cut| [cut.top, cut.bottom]).into_iter().flat_map(|(top, bottom)| {
            columns.iter().map(move |&(left, right)| Rect { left, top, right, bottom })
        });
        let gaps = cells.filter(|cell| area.holds(*cell) && is_clear(&cell.at(50, 50)));
        gaps.max_by_key(|cell| cell.area()).map(|cell| cell.at(50, 50))
    })
}
