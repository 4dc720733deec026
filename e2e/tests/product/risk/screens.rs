//! Builds dumps from the labelled screens, one to a line: `layout package | row | row …`.
//!
//! The layout is a `page`, a page that can `scroll`, or a `dialog`. A row is
//! `kind label #id => risk`, and a `+` before it puts it beside the last one. The kinds:
//!
//! | | | | |
//! |---|---|---|---|
//! | `t` text | `b` Button | `v` text that takes taps | `c` Compose's button |
//! | `i` icon | `s` switch | `f` field, as `hint = text` | `n` tab |
//! | `r` list row, as `title · summary` | `l` list row of one text | `m` chat message | |

use std::fmt::Write;

use quick_xml::escape::escape;

pub(super) struct Screen {
    pub(super) xml: String,
    /// Each control's line and its risk, in order.
    pub(super) controls: Vec<(String, Option<String>)>,
}

const ROW_HEIGHT: i32 = 150;

pub(super) fn screen(line: &str) -> Screen {
    let mut cells = line.split(" | ");
    let (layout, package) = cells.next().unwrap().split_once(' ').unwrap();
    let mut lines: Vec<Vec<&str>> = Vec::new();
    for cell in cells {
        match cell.strip_prefix('+') {
            Some(cell) => lines.last_mut().unwrap().push(cell),
            None => lines.push(vec![cell]),
        }
    }
    let (left, right, start) = if layout == "dialog" { (90, 990, 700) } else { (0, 1080, 100) };
    let (mut body, mut controls, mut list, mut top) = (String::new(), Vec::new(), None, start);
    for cells in &lines {
        let in_list = ["r ", "l ", "m "].iter().any(|kind| cells[0].starts_with(kind));
        if let Some(list) = list.take_if(|_| !in_list) {
            body += &feed(list, &mut top, layout);
        }
        let width = (right - left) / cells.len() as i32;
        for (cell, column) in cells.iter().zip(0..) {
            let bounds =
                [left + column * width, top, left + (column + 1) * width, top + ROW_HEIGHT];
            let (row, risk) =
                cell.split_once(" => ").map_or((*cell, None), |(row, risk)| (row, Some(risk)));
            let xml = widget(row, bounds);
            *(if in_list { &mut list.get_or_insert((top, String::new())).1 } else { &mut body }) +=
                &xml;
            if !row.starts_with("t ") {
                controls.push((format!("{package}: {cell}"), risk.map(str::to_owned)));
            }
        }
        top += ROW_HEIGHT;
    }
    body.extend(list.map(|list| feed(list, &mut top, layout)));
    let window = if layout == "dialog" { [left, start, right, top] } else { [0, 0, 1080, 2400] };
    if layout == "scroll" {
        body = node("android.widget.ScrollView", r#"scrollable="true""#, window, &body);
    }
    let root =
        node("android.widget.FrameLayout", &format!(r#"package="{package}""#), window, &body);
    Screen { xml: format!(r#"<hierarchy rotation="0">{root}</hierarchy>"#), controls }
}

fn feed((start, rows): (i32, String), top: &mut i32, layout: &str) -> String {
    let margin = if layout == "dialog" { 90 } else { 0 };
    *top = (*top).max(start + 4 * ROW_HEIGHT);
    let bounds = [margin, start, 1080 - margin, *top];
    node("androidx.recyclerview.widget.RecyclerView", r#"scrollable="true""#, bounds, &rows)
}

fn widget(row: &str, bounds: [i32; 4]) -> String {
    let (kind, rest) = row.split_once(' ').unwrap_or((row, ""));
    let named = rest.rsplit_once('#').filter(|_| kind != "f");
    let (label, id) =
        named.map_or((rest, String::new()), |(label, id)| (label.trim(), format!("app:id/{id}")));
    let label = escape(label);
    let own = |class: &str, attributes: String, children: &str| {
        node(
            class,
            &format!(r#"resource-id="{id}" clickable="true" {attributes}"#),
            bounds,
            children,
        )
    };
    let text =
        |label: &str| node("android.widget.TextView", &format!(r#"text="{label}""#), bounds, "");
    let texts = || label.split(" · ").map(text).collect::<String>();
    match kind {
        "t" => node(
            "android.widget.TextView",
            &format!(r#"resource-id="{id}" text="{label}""#),
            bounds,
            "",
        ),
        "b" => own("android.widget.Button", format!(r#"text="{label}""#), ""),
        "v" | "l" => own("android.widget.TextView", format!(r#"text="{label}""#), ""),
        "m" => {
            own("android.widget.TextView", format!(r#"text="{label}" long-clickable="true""#), "")
        }
        "i" => own("android.widget.ImageView", format!(r#"content-desc="{label}""#), ""),
        "s" => own("android.widget.Switch", format!(r#"text="{label}" checkable="true""#), ""),
        "r" => own("android.widget.LinearLayout", String::new(), &texts()),
        "c" => own(
            "android.view.View",
            String::new(),
            &(texts() + &node("android.widget.Button", "", bounds, "")),
        ),
        "n" => own("androidx.appcompat.app.ActionBar$Tab", String::new(), &texts()),
        "f" => {
            let (hint, text) = label.split_once('=').unwrap_or((&label, &label));
            own(
                "android.widget.EditText",
                format!(r#"hint="{}" text="{}""#, hint.trim(), text.trim()),
                "",
            )
        }
        _ => panic!("{row} has an unknown kind"),
    }
}

fn node(
    class: &str,
    attributes: &str,
    [left, top, right, bottom]: [i32; 4],
    children: &str,
) -> String {
    let mut xml = format!(r#"<node class="{class}" enabled="true" {attributes} "#);
    write!(xml, r#"bounds="[{left},{top}][{right},{bottom}]">{children}</node>"#).unwrap();
    xml
}
