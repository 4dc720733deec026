//! Tells when a window shows more than its nodes say.

use super::Row;
use super::outline::Outline;
use crate::screen::tree::{Rect, Unreadable};

/// Why the agent needs a picture, if it does.
pub(super) fn reason(outline: &Outline, rows: &[Row], screen: Rect) -> Option<Unreadable> {
    let labels_in = |area: Rect| {
        rows.iter()
            .filter(move |row| !row.label.is_empty() && area.holds(row.bounds))
            .take(3)
            .count()
    };
    let large =
        outline.nodes.iter().enumerate().filter(|(_, node)| node.bounds.area() > screen.area() / 3);
    for (index, node) in large.take(256) {
        let has_no_text = outline.labelled(index).iter().all(|&other| other == index);
        let class = node.short_class();
        // Chrome has this stand-in until it has built a page's tree.
        if has_no_text && (class.ends_with("WebView") || node.desc == "Web View") {
            return Some(Unreadable::WebviewEmpty);
        }
        let is_canvas = class.ends_with("SurfaceView") || class == "TextureView";
        let is_bare = class == "View" && outline.subtree(index).len() == 1;
        if is_canvas && labels_in(node.bounds) < 3 || is_bare && labels_in(screen) < 2 {
            return Some(Unreadable::SelfDrawn);
        }
    }
    let says_nothing = rows.iter().all(|row| row.label.is_empty() && row.value.is_empty());
    says_nothing.then_some(Unreadable::UiTreeEmpty)
}
