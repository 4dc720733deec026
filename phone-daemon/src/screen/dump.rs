//! The XML of `uiautomator dump`.

use std::borrow::Cow;
use std::fmt::Write;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::tree::{Capture, Flags, MAX_DEPTH, MAX_NODES, Node, Rect, Window, WindowKind};
use crate::text::{decode_text, visible};

pub const MAX_DUMP_BYTES: usize = 32 * 1024 * 1024;

pub struct Dump {
    /// Quarter turns of the display.
    pub rotation: u8,
    /// Topmost first.
    pub windows: Vec<Window>,
}

impl Dump {
    /// For a dump on its own, whose screen size has to be taken from its windows.
    pub fn into_capture(self) -> Capture {
        let edge = |of: fn(&Window) -> i32| self.windows.iter().map(of).max().unwrap_or(0);
        let (width, height) =
            (edge(|window| window.bounds.right), edge(|window| window.bounds.bottom));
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
    #[error("its XML is broken, so dump the screen again")]
    Xml(#[from] quick_xml::Error),
}

const FLAGS: [(&str, Flags); 9] = [
    ("checkable", Flags::CHECKABLE),
    ("checked", Flags::CHECKED),
    ("clickable", Flags::CLICKABLE),
    ("focusable", Flags::FOCUSABLE),
    ("focused", Flags::FOCUSED),
    ("scrollable", Flags::SCROLLABLE),
    ("long-clickable", Flags::LONG_CLICKABLE),
    ("password", Flags::PASSWORD),
    ("selected", Flags::SELECTED),
];

/// Takes a dump as people save it: in any encoding, with a status line before or after it, and
/// with or without `--windows`.
pub fn parse(bytes: &[u8]) -> Result<Dump, DumpError> {
    if bytes.len() > MAX_DUMP_BYTES {
        return Err(DumpError::TooBig);
    }
    let plain = str::from_utf8(bytes).ok().filter(|_| !bytes.contains(&0));
    let text = plain.map_or_else(|| decode_text(bytes).into(), Cow::from);
    let start = ["<displays", "<hierarchy"].into_iter().filter_map(|tag| text.find(tag)).min();
    let mut reader = Reader::from_str(&text[start.ok_or(DumpError::NotADump)?..]);
    let mut builder = Builder::default();
    let mut open = 0;
    loop {
        match reader.read_event()? {
            Event::Start(element) => {
                builder.open(&element)?;
                open += 1;
            }
            Event::Empty(element) => {
                builder.open(&element)?;
                builder.close(element.name().into_inner());
            }
            Event::End(element) => {
                builder.close(element.name().into_inner());
                open -= 1;
            }
            Event::Eof => return Err(DumpError::CutShort),
            _ => continue,
        }
        if open == 0 {
            return Ok(builder.finish());
        }
    }
}

#[derive(Default)]
struct Builder {
    rotation: u8,
    /// Each with its layer.
    windows: Vec<(i64, Window)>,
    /// The `<window>` whose root node comes next.
    announced: Option<(i64, Window)>,
    /// Whether the dump says what kind each window is.
    has_kinds: bool,
    displays: usize,
    depth: u16,
    nodes: usize,
}

impl Builder {
    fn open(&mut self, element: &BytesStart) -> Result<(), DumpError> {
        let get = |name| attribute(element, name);
        match element.name().into_inner() {
            "displays" => {}
            "display" => self.displays += 1,
            _ if self.displays > 1 => {}
            "hierarchy" => self.rotation = get("rotation").parse().unwrap_or(0),
            "window" => {
                let kind = match get("type").trim_start_matches("TYPE_") {
                    "APPLICATION" | "1" | "" => WindowKind::Application,
                    "INPUT_METHOD" | "2" => WindowKind::InputMethod,
                    _ => WindowKind::System,
                };
                let bounds = Rect::parse(&get("bounds")).unwrap_or_default();
                let (title, active) = (get("title"), get("active") == "true");
                let window = Window { kind, title, active, bounds, ..Window::default() };
                self.has_kinds = true;
                self.announced = Some((get("layer").parse().unwrap_or(0), window));
            }
            _ if self.nodes == MAX_NODES || self.depth == MAX_DEPTH => {
                return Err(DumpError::TooBig);
            }
            _ => {
                let node = node(element, self.depth)?;
                match self.windows.last_mut() {
                    Some((_, window)) if self.depth > 0 => window.nodes.push(node),
                    _ => self.add_window(get("package"), node),
                }
                (self.depth, self.nodes) = (self.depth + 1, self.nodes + 1);
            }
        }
        Ok(())
    }

    fn add_window(&mut self, package: String, root: Node) {
        // Some tools list several roots with no word on their order. Bars and dialogs are smaller
        // than what they lie on.
        let (layer, mut window) = self.announced.take().unwrap_or_else(|| {
            let is_system = package == "com.android.systemui";
            let kind = if is_system { WindowKind::System } else { WindowKind::Application };
            (-root.bounds.area(), Window { kind, ..Window::default() })
        });
        if window.bounds.is_empty() {
            window.bounds = root.bounds;
        }
        self.windows.push((layer, Window { package, nodes: vec![root], ..window }));
    }

    fn close(&mut self, name: &str) {
        if !matches!(name, "displays" | "display" | "window" | "hierarchy") {
            self.depth = self.depth.saturating_sub(1);
        }
    }

    fn finish(mut self) -> Dump {
        let has_app = self
            .windows
            .iter()
            .any(|(_, window)| window.kind == WindowKind::Application && !is_keyboard(window));
        for (layer, window) in self.windows.iter_mut().filter(|_| has_app && !self.has_kinds) {
            if is_keyboard(window) {
                // Its root may span the screen, and be clear above the keys.
                let keys = window.nodes.iter().filter(|node| node.is(Flags::CLICKABLE));
                let top = keys.map(|key| key.bounds.top).min();
                window.bounds.top = top.unwrap_or(window.bounds.top);
                (window.kind, *layer) = (WindowKind::InputMethod, 0);
            }
        }
        self.windows.sort_by_key(|(layer, _)| std::cmp::Reverse(*layer));
        let mut windows: Vec<_> = self.windows.into_iter().map(|(_, window)| window).collect();
        windows.iter_mut().for_each(Window::forget_passwords);
        if !windows.iter().any(|window| window.active) {
            let rank = |window: &&mut Window| {
                (window.kind == WindowKind::Application, window.bounds.area())
            };
            windows
                .iter_mut()
                .rev()
                .max_by_key(rank)
                .into_iter()
                .for_each(|window| window.active = true);
        }
        Dump { rotation: self.rotation, windows }
    }
}

/// For a dump that lists several roots and not their kinds.
fn is_keyboard(window: &Window) -> bool {
    let names = ["inputmethod", "keyboard", "honeyboard", "swiftkey", "baidu.input", "wetype"];
    names.iter().any(|name| window.package.contains(name))
        || window.nodes.iter().any(|node| node.id == "android:id/inputArea")
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let attribute = element.try_get_attribute(name).ok().flatten();
    let value = attribute
        .and_then(|found| found.normalized_value(XmlVersion::Implicit1_0).ok().map(String::from));
    value.unwrap_or_default()
}

fn node(element: &BytesStart, depth: u16) -> quick_xml::Result<Node> {
    let mut node = Node { depth, flags: Flags::HINT_UNKNOWN, ..Node::default() };
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute?;
        let text = || attribute.normalized_value(XmlVersion::Implicit1_0).map(String::from);
        match (attribute.key.into_inner(), &*attribute.value) {
            ("text", _) => node.text = text()?,
            ("content-desc", _) => node.desc = text()?,
            ("hint", _) => {
                (node.hint, node.flags.0) = (text()?, node.flags.0 & !Flags::HINT_UNKNOWN.0)
            }
            ("resource-id", _) => node.id = text()?,
            ("class", _) => node.class = text()?,
            ("bounds", value) => node.bounds = Rect::parse(value).unwrap_or_default(),
            ("drawing-order", value) => node.order = value.parse().unwrap_or(0),
            ("enabled", "false") => node.flags.0 |= Flags::DISABLED.0,
            (name, "true") => {
                node.flags.0 |=
                    FLAGS.iter().find(|(known, _)| *known == name).map_or(0, |(_, flag)| flag.0);
            }
            _ => {}
        }
    }
    // A dump has no attribute for either.
    if node.class.ends_with("EditText") || node.class.ends_with("AutoCompleteTextView") {
        node.flags.0 |= Flags::EDITABLE.0;
    }
    if !node.hint.is_empty() && node.text == node.hint {
        node.flags.0 |= Flags::SHOWING_HINT.0;
    }
    Ok(node)
}

/// Writes a capture as a dump, whichever driver it came from, with a line for each node.
pub(crate) fn write(capture: &Capture) -> String {
    let mut xml = String::from("<hierarchy>");
    for Window { package, nodes, .. } in &capture.windows {
        let mut open: Vec<u16> = Vec::new();
        for node in nodes {
            while open.pop_if(|depth| *depth >= node.depth).is_some() {
                xml += "</node>";
            }
            open.push(node.depth);
            xml += "\n<node";
            let texts = [
                ("text", &node.text),
                ("resource-id", &node.id),
                ("class", &node.class),
                ("package", package),
                ("content-desc", &node.desc),
                ("hint", &node.hint),
            ];
            for (name, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
                let _ = write!(xml, r#" {name}="{}""#, escape(visible(text)));
            }
            for (name, _) in FLAGS.iter().filter(|(_, flag)| node.is(*flag)) {
                let _ = write!(xml, r#" {name}="true""#);
            }
            let ([left, top, right, bottom], enabled) =
                (node.bounds.edges(), !node.is(Flags::DISABLED));
            let _ =
                write!(xml, r#" enabled="{enabled}" bounds="[{left},{top}][{right},{bottom}]">"#);
        }
        xml += &"</node>".repeat(open.len());
    }
    xml + "\n</hierarchy>"
}
