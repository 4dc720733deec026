//! Labels: what names a node, and how several names become one without saying anything twice.

use crate::screen::tree::{Flags, Node};

pub(crate) const SEPARATOR: &str = " · ";

/// What names the node. A field's text is its value, not its name.
pub(super) fn of(node: &Node) -> impl Iterator<Item = &str> {
    let is_field = node.is(Flags::EDITABLE) || node.is(Flags::PASSWORD);
    let text = if is_field && !node.is(Flags::SHOWING_HINT) { &node.hint } else { &node.text };
    // A toggle's state description only repeats its on or off.
    let says_more = !node.state.is_empty() && !node.is(Flags::CHECKABLE);
    let state = if says_more { node.state.as_str() } else { "" };
    let names = [text.as_str(), &node.desc, state].map(|name| name.trim_matches(is_blank));
    names.into_iter().filter(|name| !name.is_empty())
}

/// Adds a name to a label, leaving out whichever of them the other already says.
pub(super) fn join(label: &mut String, name: &str) {
    if name.is_empty() || says(label, name) {
        return;
    }
    if label.is_empty() || says(name, label) {
        label.clear();
    } else {
        label.push_str(SEPARATOR);
    }
    label.push_str(name);
}

/// Whether the label holds these words, whole. A bare number is often a count of its own, so it
/// takes more than a match to drop one.
pub(super) fn says(label: &str, words: &str) -> bool {
    if !words.chars().any(char::is_alphabetic) {
        return label == words;
    }
    label.match_indices(words).any(|(at, _)| {
        !label[..at].ends_with(char::is_alphanumeric)
            && !label[at + words.len()..].starts_with(char::is_alphanumeric)
    })
}

/// White space, or a glyph of an icon font, which means nothing without that font.
fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{200b}' | '\u{feff}' | '\u{fffc}' | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}
