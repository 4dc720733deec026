//! Android's own dialogs, by the rules of `system.txt`.

use std::sync::LazyLock;

use super::surroundings::Surroundings;
use super::words::Class;
use crate::gate::Risk;
use crate::screen::view::{Row, View};

struct Rule {
    risk: Option<Risk>,
    package: &'static str,
    id: &'static str,
    /// An id that must be in the same window.
    with: Option<&'static str>,
}

/// What the first rule that fits says, if one does.
pub(super) fn verdict(view: &View, row: &Row) -> Option<Option<Risk>> {
    let window = &view.capture.windows[row.window];
    let is_bare_button =
        || row.id.is_empty() && view.nodes(row).any(|node| node.short_class() == "Button");
    let has_id = |id| match id {
        "-" => is_bare_button(),
        _ => view.nodes(row).any(|node| fits(id, node.short_id())),
    };
    let shows = |id| window.nodes.iter().any(|node| fits(id, node.short_id()));
    let rule = RULES.iter().find(|rule| {
        fits(rule.package, &window.package) && has_id(rule.id) && rule.with.is_none_or(shows)
    })?;
    if row.checked == Some(true) || !row.role.takes_taps() {
        return None;
    }
    // The installer asks about installing and about uninstalling with the same button.
    let uninstalls = window.package.contains("installer")
        && rule.with.is_none()
        && !rule.id.starts_with("permission")
        && Surroundings::of_row(view, row).has(Class::AboutErase);
    Some(if uninstalls { Some(Risk::Erase) } else { rule.risk })
}

/// Whether the row is in an app whose switches hand out permissions.
pub(super) fn is_settings(view: &View, row: &Row) -> bool {
    let package = &view.capture.windows[row.window].package;
    let marks = ["settings", "permission", "securitycenter", "safecenter", "systemmanager"];
    marks
        .into_iter()
        .chain(["magisk", "kernelsu", "apatch", "shizuku"])
        .any(|mark| package.contains(mark))
}

/// A pattern may start or end with `*`.
fn fits(pattern: &str, text: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(_), Some(_)) => text.contains(pattern.trim_matches('*')),
        (Some(end), None) => text.ends_with(end),
        (None, Some(start)) => text.starts_with(start),
        (None, None) => text == pattern,
    }
}

fn lines() -> impl Iterator<Item = &'static str> {
    include_str!("system.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| lines().filter_map(parse).collect());

fn parse(line: &'static str) -> Option<Rule> {
    let mut words = line.split_whitespace();
    let risk = match words.next()? {
        "pay" => Some(Risk::Pay),
        "erase" => Some(Risk::Erase),
        "grant" => Some(Risk::Grant),
        "send" => Some(Risk::Send),
        "none" => None,
        _ => return None,
    };
    Some(Rule { risk, package: words.next()?, id: words.next()?, with: words.next() })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_line_is_a_rule() {
        assert_eq!(super::RULES.len(), super::lines().count());
    }
}
