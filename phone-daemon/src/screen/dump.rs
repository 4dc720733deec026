//! Reads the XML that `uiautomator dump` writes.

use encoding_rs::UTF_8;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::tree::{Capture, Flags, MAX_DEPTH, MAX_NODES, Node, Rect, Window};

pub const MAX_DUMP_BYTES: usize = 32 * 1024 * 1024;

pub struct Dump {
    /// Quarter turns of the display.
    pub rotation: u8,
    pub windows: Vec<Window>,
}

impl Dump {
    /// For a dump on its own, whose screen size has to be taken from its windows.
    pub fn into_capture(self) -> Capture {
        let edge = |of: fn(&Window) -> i32| self.windows.iter().map(of).max().unwrap_or(0);
        let (width, height) = (edge(|it| it.bounds.right), edge(|it| it.bounds.bottom));
        Capture { width, height, windows: self.windows, ..Capture::default() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DumpError {
    #[error("it has no <hierarchy> element, so it is not the output of `uiautomator dump`")]
    NotADump,
    #[error("it ends before </hierarchy>: dump the screen again")]
    CutShort,
    #[error("it is over the limit of 32 MB, {MAX_NODES} nodes or {MAX_DEPTH} levels")]
    TooBig,
    #[error("its XML is broken ({0}): dump the screen again")]
    Xml(#[from] quick_xml::Error),
}

pub fn parse(bytes: &[u8]) -> Result<Dump, DumpError> {
    if bytes.len() > MAX_DUMP_BYTES {
        return Err(DumpError::TooBig);
    }
    let (text, ..) = UTF_8.decode(bytes);
    let start = text.find("<hierarchy").ok_or(DumpError::NotADump)?;
    let mut reader = Reader::from_str(&text[start..]);
    let mut dump = Dump { rotation: 0, windows: Vec::new() };
    let (mut depth, mut count) = (0, 0);
    loop {
        let (element, opens) = match reader.read_event()? {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::End(_) if depth == 0 => return Ok(dump),
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            Event::Eof => return Err(DumpError::CutShort),
            _ => continue,
        };
        let (node, package, rotation) = read_element(&element, depth)?;
        if element.name().into_inner() == "hierarchy" {
            dump.rotation = rotation;
            if opens {
                continue;
            }
            return Ok(dump);
        }
        count += 1;
        if count > MAX_NODES || depth >= MAX_DEPTH {
            return Err(DumpError::TooBig);
        }
        match dump.windows.last_mut() {
            Some(window) if depth > 0 => window.nodes.push(node),
            _ => dump.windows.push(Window {
                package,
                bounds: node.bounds,
                nodes: vec![node],
                ..Window::default()
            }),
        }
        depth += u16::from(opens);
    }
}

fn read_element(element: &BytesStart, depth: u16) -> quick_xml::Result<(Node, String, u8)> {
    let (mut node, mut package, mut rotation) =
        (Node { depth, ..Node::default() }, String::new(), 0);
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute?;
        let text = || attribute.normalized_value(XmlVersion::Implicit1_0).map(String::from);
        match (attribute.key.into_inner(), &*attribute.value) {
            ("text", _) => node.text = text()?,
            ("content-desc", _) => node.desc = text()?,
            ("hint", _) => node.hint = text()?,
            ("resource-id", _) => node.id = text()?,
            ("class", _) => node.class = text()?,
            ("package", _) if depth == 0 => package = text()?,
            ("bounds", value) => node.bounds = bounds(value).unwrap_or_default(),
            ("rotation", value) => rotation = value.parse().unwrap_or(0),
            ("enabled", "false") => node.flags.0 |= Flags::DISABLED.0,
            (name, "true") => node.flags.0 |= flag(name).0,
            _ => {}
        }
    }
    // A dump has no `editable` attribute.
    if node.class.ends_with("EditText") || node.class.ends_with("AutoCompleteTextView") {
        node.flags.0 |= Flags::EDITABLE.0;
    }
    Ok((node, package, rotation))
}

fn flag(attribute: &str) -> Flags {
    match attribute {
        "checkable" => Flags::CHECKABLE,
        "checked" => Flags::CHECKED,
        "clickable" => Flags::CLICKABLE,
        "focusable" => Flags::FOCUSABLE,
        "focused" => Flags::FOCUSED,
        "scrollable" => Flags::SCROLLABLE,
        "long-clickable" => Flags::LONG_CLICKABLE,
        "password" => Flags::PASSWORD,
        "selected" => Flags::SELECTED,
        _ => Flags::default(),
    }
}

/// `[left,top][right,bottom]`
fn bounds(text: &str) -> Option<Rect> {
    let mut edges = text.split(['[', ']', ',']).filter(|part| !part.is_empty());
    let mut next = || edges.next()?.trim().parse().ok();
    Some([next()?, next()?, next()?, next()?].into())
}
