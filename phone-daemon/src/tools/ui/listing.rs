//! What `ui_dump` writes: rows with their pixels, as text or JSON, or the tree as XML.

use huahua_protocol::tools::ui::{Dump, DumpFormat};
use serde_json::{Value, json};

use crate::screen::dump;
use crate::screen::observation::room_for_rows;
use crate::screen::tree::{Flags, Point};
use crate::screen::view::{Role, Row, View, escaped};
use crate::text::shortened;

/// Of one line of XML. The rows have the whole of a longer text.
const MAX_NODE_CHARS: usize = 5_000;

pub(super) fn write(view: &View, args: &Dump, reply_bytes: usize) -> String {
    let (raw, as_json) = (args.raw == Some(true), args.format == Some(DumpFormat::Json));
    let (all, most): (Vec<_>, _) = if raw {
        let xml = dump::write(&view.capture);
        (xml.lines().map(|line| shortened(line, MAX_NODE_CHARS)).collect(), usize::MAX)
    } else {
        let rows = view.rows.iter().filter(|row| is_wanted(view, row, args)).enumerate();
        let line = |(index, row): (usize, &Row)| {
            let Point { x, y } = row.bounds.at(50, 50);
            let row = &Row { needs_position: false, ..row.clone() };
            if as_json {
                escaped(&object(view, row, index))
            } else {
                format!("{x},{y} {}", view.describe(row))
            }
        };
        (rows.map(line).collect(), args.max_nodes)
    };
    let (count, offset) = (all.len(), args.offset.unwrap_or(0));
    let lines = fitting(all.into_iter().skip(offset).take(most), reply_bytes);
    let (end, unit) = (offset.saturating_add(lines.len()), if raw { "lines" } else { "elements" });
    let rest = if end < count {
        format!(" Call again with offset={end} for more.")
    } else {
        String::new()
    };
    let body = if as_json && !raw { format!("[{}]", lines.join(",\n")) } else { lines.join("\n") };
    format!(
        "Screen {}x{}, {} of {count} {unit}.{rest}\n{body}",
        view.width,
        view.height,
        lines.len()
    )
}

/// As many lines as fit in a result.
pub(super) fn fitting(lines: impl Iterator<Item = String>, reply_bytes: usize) -> Vec<String> {
    let mut bytes = 0;
    let fits = |line: &String| {
        let first = bytes == 0;
        bytes += line.len() + 2;
        first || bytes <= room_for_rows(reply_bytes)
    };
    lines.take_while(fits).collect()
}

/// A filter looks through plain text too.
fn is_wanted(view: &View, row: &Row, args: &Dump) -> bool {
    let Some(filter) =
        args.filter.as_deref().filter(|text| !text.is_empty()).map(str::to_lowercase)
    else {
        return !args.only_interactive || row.shown_ref().is_some();
    };
    let names = view.nodes(row).flat_map(|node| [&node.text, &node.desc, &node.id]);
    names.chain([&row.label]).any(|name| name.to_lowercase().contains(&filter))
}

fn object(view: &View, row: &Row, index: usize) -> Value {
    let node = &view.capture.windows[row.window].nodes[row.nodes[0]];
    let Point { x, y } = row.bounds.at(50, 50);
    let short = |text: &str| shortened(text, 500);
    let (text, desc) = match row.role {
        Role::Textbox => (&row.value, row.label.clone()),
        _ => (&row.label, short(&node.desc)),
    };
    let mut object = json!({
        "i": index, "text": text, "desc": desc, "id": short(&node.id), "class": short(&node.class),
        "package": view.capture.windows[row.window].package,
        "center": [x, y], "bounds": row.bounds.edges(),
        "clickable": row.role.takes_taps(), "longClickable": node.is(Flags::LONG_CLICKABLE),
        "scrollable": row.role == Role::List, "editable": row.role == Role::Textbox,
        "checked": row.checked == Some(true), "enabled": !row.disabled,
    });
    if let Some(risk) = row.risk {
        object["risk"] = json!(risk);
    }
    object
}
