//! Text from outside, decoded and made safe to show; and values as people read them.

pub(crate) mod encoding;

use std::path::Path;

use huahua_protocol::{Text, say};

pub(crate) use encoding::decode_text;

/// Writes out the characters that could move a cursor, start a line or reverse what follows.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let steers = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || steers {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// At most `most` characters, and an ellipsis if there were more.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A path on one line, whatever is in its names. A byte that is not UTF-8 is written as `\xNN`.
pub(crate) fn shown(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    let parts =
        chunks.map(|chunk| format!("{}{}", visible(chunk.valid()), chunk.invalid().escape_ascii()));
    shortened(&parts.collect::<String>(), 4096)
}

/// A path as its owner knows it: from the first root, where it lies in that.
pub(crate) fn from_root(path: &Path, root: Option<&Path>) -> String {
    let below = root.and_then(|root| path.strip_prefix(root).ok());
    shown(below.filter(|below| !below.as_os_str().is_empty()).unwrap_or(path))
}

/// Keeps the line ends, and spells out whatever else could hide a part of the text.
pub(crate) fn visible_lines(text: &str) -> String {
    text.split('\n').map(visible).collect::<Vec<_>>().join("\n")
}

pub(crate) fn size(bytes: u64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    match units.into_iter().find(|(unit, _)| bytes as f64 >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} B"),
    }
}

/// `1 file`, `2 files`, `2 entries`.
pub(crate) fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    match (count.to_string(), noun.strip_suffix('y')) {
        (count, _) if count == "1" => format!("1 {noun}"),
        (count, Some(stem)) => format!("{count} {stem}ies"),
        (count, None) => format!("{count} {noun}s"),
    }
}

pub(crate) fn local_time(time: std::time::SystemTime) -> String {
    let time = jiff::Timestamp::try_from(time).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

pub(crate) fn on_or_off(is_on: bool) -> Text {
    if is_on { say!("on", "开启") } else { say!("off", "关闭") }
}
