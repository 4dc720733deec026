//! The screen as an agent reads it: one row for each control and each loose label.

pub(crate) mod cards;
mod chat_side;
mod context;
mod cover;
mod diff;
mod flatten;
mod json;
mod label;
mod layers;
mod neighbours;
mod outline;
mod refs;
mod render;
mod unreadable;
pub(crate) mod volatile;

use super::risk;
use super::tree::{Capture, Flags, Node, Point, Rect, Unreadable, Window, WindowKind};
use crate::gate::Risk;
pub(crate) use label::SEPARATOR;
pub use layers::Obstruction;
use outline::Outline;
pub use refs::Refs;
pub(crate) use render::{escaped, quoted};

#[derive(Clone, Debug, Default)]
pub struct View {
    /// The window that the user is working in.
    pub window: WindowId,
    pub width: i32,
    pub height: i32,
    /// Why rows cannot describe this screen.
    pub unreadable: Option<Unreadable>,
    pub rows: Vec<Row>,
    pub capture: Capture,
}

impl View {
    /// The rows have no refs until [`Refs::assign`] gives them some.
    pub fn of(capture: Capture) -> Self {
        let (width, height) = (capture.width.clamp(1, 100_000), capture.height.clamp(1, 100_000));
        let screen = Rect::from([0, 0, width, height]);
        let active = capture.active_window();
        let (mut rows, mut unreadable) = (Vec::new(), capture.unreadable);
        for (index, window) in capture.windows.iter().enumerate().rev() {
            let above = &capture.windows[..index];
            let is_active =
                |other: &Window| active.is_some_and(|active| std::ptr::eq(active, other));
            let behind =
                above.iter().any(|other| is_active(other) && other.bounds.overlaps(window.bounds));
            if behind || window.kind == WindowKind::InputMethod || window.is_bar(screen) {
                continue;
            }
            let outline = Outline::of(&window.nodes);
            let mut own = flatten::rows(&outline, window.bounds, screen);
            // System windows and overlays are often clear, so only these are taken to hide a row.
            let solid = |other: &&Window| {
                matches!(other.kind, WindowKind::Application | WindowKind::InputMethod)
            };
            own.retain(|row| {
                row.focused
                    || !above.iter().filter(solid).any(|other| other.bounds.holds(row.bounds))
            });
            if is_active(window) {
                unreadable = unreadable.or_else(|| unreadable::reason(&outline, &own, screen));
            }
            rows.extend(own.into_iter().map(|row| Row { window: index, ..row }));
        }
        let window = active.map_or_else(WindowId::default, |window| WindowId {
            package: window.package.clone(),
            title: window.title.clone(),
        });
        let mut view = Self { window, width, height, unreadable, rows, capture };
        let risks = risk::of_rows(&view);
        view.rows.iter_mut().zip(risks).for_each(|(row, risk)| row.risk = risk);
        view
    }

    pub fn row(&self, reference: u32) -> Option<&Row> {
        self.rows.iter().find(|row| row.reference == reference)
    }

    /// The nodes that a row stands for, its own first.
    pub fn nodes<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a Node> {
        row.nodes.iter().map(|&node| &self.capture.windows[row.window].nodes[node])
    }

    /// The text field that typing goes to.
    pub fn field(&self) -> Option<&Row> {
        let active = self.capture.active_window()?;
        self.rows
            .iter()
            .find(|row| row.focused && std::ptr::eq(&self.capture.windows[row.window], active))
    }

    /// Whether keys would go to a password field, even to one that has no row.
    pub fn awaits_password(&self) -> bool {
        let mut nodes = self.capture.windows.iter().flat_map(|window| &window.nodes);
        nodes.any(|node| node.is(Flags::PASSWORD) && node.is(Flags::FOCUSED))
    }

    pub fn has_keyboard(&self) -> bool {
        self.capture.windows.iter().any(|window| window.kind == WindowKind::InputMethod)
    }

    /// The index of the window that a finger would touch.
    pub fn window_at(&self, point: Point) -> Option<usize> {
        self.capture.windows.iter().position(|window| window.bounds.contains(point))
    }

    /// The rows under a finger, in the window that it would touch.
    pub fn rows_at(&self, point: Point) -> impl Iterator<Item = &Row> {
        let window = self.window_at(point);
        self.rows.iter().filter(move |row| Some(row.window) == window && row.bounds.contains(point))
    }

    /// The pixel at a position given from 0 to 1000.
    pub fn pixel(&self, x: u32, y: u32) -> Point {
        let scale = |part: u32, whole: i32| (part.min(1000) as i32 * whole / 1000).min(whole - 1);
        Point { x: scale(x, self.width), y: scale(y, self.height) }
    }

    /// The middle of a row, from 0 to 1000.
    fn position(&self, row: &Row) -> [i32; 2] {
        let Point { x, y } = row.bounds.at(50, 50);
        [x * 1000 / self.width, y * 1000 / self.height]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WindowId {
    pub package: String,
    pub title: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// The number in the row's ref.
    pub reference: u32,
    /// How many lists the row lies in.
    pub depth: usize,
    pub role: Role,
    pub label: String,
    /// A field's text, or a slider's position. Always empty for a password.
    pub value: String,
    /// Dumps before Android 15 do not tell an empty field's hint from its text.
    pub may_be_hint: bool,
    /// The resource id without its package.
    pub id: String,
    /// Nothing else that is written of the row tells it from the others.
    pub needs_position: bool,
    pub checked: Option<bool>,
    pub selected: bool,
    pub disabled: bool,
    pub focused: bool,
    pub password: bool,
    /// Where a list has more: `above`, `below`, `left` or `right`.
    pub more: Vec<&'static str>,
    /// Whether a list scrolls left and right.
    pub is_sideways: bool,
    /// Whether it is a message on the right side of a chat.
    pub is_on_right: bool,
    pub(crate) risk: Option<Risk>,
    pub bounds: Rect,
    /// The text around the row that gives it its meaning: its list item's, or its dialog's.
    pub context: String,
    /// Indices into the capture.
    pub window: usize,
    pub nodes: Vec<usize>,
}

impl Row {
    /// Whether a list's `more` comes from Android, and is no guess from a cut item.
    pub(crate) fn tells_its_ends(&self, view: &View) -> bool {
        view.nodes(self).any(|node| node.is(Flags::MORE_BEFORE) || node.is(Flags::MORE_AFTER))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Text,
    Progress,
    Button,
    Textbox,
    Switch,
    Checkbox,
    Radio,
    Slider,
    List,
}

impl Role {
    fn of(node: &Node) -> Self {
        let class = node.short_class();
        match class {
            _ if node.is(Flags::EDITABLE) || node.is(Flags::PASSWORD) => Self::Textbox,
            _ if class.ends_with("RadioButton") => Self::Radio,
            _ if class.ends_with("CheckBox") => Self::Checkbox,
            "CheckedTextView" if node.is(Flags::CHECKABLE) => Self::Checkbox,
            _ if node.is(Flags::CHECKABLE) || class == "Switch" => Self::Switch,
            _ if class.ends_with("SeekBar") || class == "RatingBar" => Self::Slider,
            "Spinner" => Self::Button,
            _ if node.is(Flags::SCROLLABLE) => Self::List,
            _ if node.is(Flags::CLICKABLE) || node.is(Flags::LONG_CLICKABLE) => Self::Button,
            "ProgressBar" => Self::Progress,
            _ => Self::Text,
        }
    }

    pub fn takes_taps(self) -> bool {
        !matches!(self, Self::Text | Self::Progress | Self::List)
    }

    fn is_toggle(self) -> bool {
        matches!(self, Self::Switch | Self::Checkbox | Self::Radio)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Progress => "progress",
            Self::Button => "button",
            Self::Textbox => "textbox",
            Self::Switch => "switch",
            Self::Checkbox => "checkbox",
            Self::Radio => "radio",
            Self::Slider => "slider",
            Self::List => "list",
        }
    }
}
