//! The page for a folder that has no `index.html`.

use quick_xml::escape::escape;

use crate::files::{Kind, Node};
use crate::http::agent::transfer::encoded;
use crate::text::{local_time, shown, size};

pub(super) const MAX_ROWS: usize = 20_000;
const STYLE: &str = ":root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}\
    main{max-width:48rem;margin:2rem auto;padding:0 1rem}h1,a{overflow-wrap:anywhere}\
    table{width:100%;border-collapse:collapse}td{padding:.4rem 0;border-top:1px solid #8884}\
    td+td{text-align:right;white-space:nowrap;padding-left:1rem}";

/// `entries` are the first of `total`.
pub(super) fn page(path: &str, entries: &[Node], total: usize) -> String {
    let title = escape(shown(path.as_ref()));
    let up = if path == "/" { "" } else { "<tr><td colspan=3><a href=\"../\">../</a>" };
    let rows: String = entries.iter().map(row).collect();
    let rest = match total - entries.len() {
        0 => String::new(),
        rest => format!("<p>{rest} more are not listed.</p>"),
    };
    format!(
        "<!doctype html><html lang=en><meta charset=utf-8>\
         <meta name=viewport content=\"width=device-width,initial-scale=1\"><title>{title}</title>\
         <style>{STYLE}</style><main><h1>{title}</h1><table>{up}{rows}</table>{rest}</main></html>"
    )
}

fn row(node: &Node) -> String {
    let slash = if node.kind == Kind::Folder { "/" } else { "" };
    let facts = node.facts().ok();
    format!(
        "<tr><td><a href=\"./{}{slash}\">{}{slash}</a><td>{}<td>{}",
        encoded(node.name()),
        escape(shown(node.name().as_ref())),
        facts
            .filter(|_| node.kind == Kind::File)
            .map(|facts| size(facts.bytes))
            .unwrap_or_default(),
        facts.map(|facts| local_time(facts.modified)).unwrap_or_default()
    )
}
