//! Writes a screen as `uiautomator dump` does, quirks included.

use super::widget::{Screen, Widget};

const FLAGS: [&str; 10] = [
    "checkable",
    "checked",
    "clickable",
    "enabled",
    "focusable",
    "focused",
    "scrollable",
    "long-clickable",
    "password",
    "selected",
];

/// Older versions write no `hint`.
pub(super) fn dump(screen: &Screen, with_hints: bool) -> Vec<u8> {
    screen.recording.clone().unwrap_or_else(|| {
        let rotation = u8::from(screen.width > screen.height);
        let root = node(&screen.root, 0, &screen.package, with_hints);
        let head = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";
        format!("{head}<hierarchy rotation=\"{rotation}\">{root}</hierarchy>").into()
    })
}

fn node(widget: &Widget, index: usize, package: &str, with_hints: bool) -> String {
    let [left, top, right, bottom] = widget.bounds;
    let texts = [
        ("text", widget.text.as_str()),
        ("resource-id", &widget.id),
        ("class", &widget.class),
        ("package", package),
        ("content-desc", &widget.desc),
    ];
    let mut xml = format!("<node index=\"{index}\"");
    xml.extend(texts.map(|(name, value)| attribute(name, value)));
    xml.extend(FLAGS.map(|flag| format!(" {flag}=\"{}\"", widget.is(flag))));
    xml += &format!(" bounds=\"[{left},{top}][{right},{bottom}]\"");
    if with_hints {
        xml += &format!(" drawing-order=\"{}\"{}", widget.order, attribute("hint", &widget.hint));
    }
    if widget.children.is_empty() {
        return xml + " />";
    }
    let children = widget
        .children
        .iter()
        .enumerate()
        .map(|(index, child)| node(child, index, package, with_hints));
    format!("{xml}>{}</node>", children.collect::<String>())
}

/// A value that holds a double quote goes in single quotes.
fn attribute(name: &str, value: &str) -> String {
    let quote = if value.contains('"') { '\'' } else { '"' };
    let escaped = value.chars().map(|c| match c {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '\'' if quote == '\'' => "&apos;".into(),
        '\n' | '\r' | '\t' | '\u{10000}'.. => format!("&#{};", u32::from(c)),
        _ if c.is_control() => ".".into(),
        _ => c.to_string(),
    });
    format!(" {name}={quote}{}{quote}", escaped.collect::<String>())
}
