//! The screen as an agent reads it: one row for each control and each loose label.

mod project;
mod refs;
mod render;
pub(crate) mod ticking;

use super::tree::{Capture, Point, Rect};
pub use refs::Refs;

#[derive(Clone, Debug, Default)]
pub struct View {
    pub window: WindowId,
    pub width: i32,
    pub height: i32,
    pub locked: bool,
    /// Why rows cannot describe this screen, as a reason code.
    pub unreadable: Option<&'static str>,
    pub rows: Vec<Row>,
}

impl View {
    /// The rows have no refs until [`Refs::assign`] gives them some.
    pub fn of(capture: &Capture) -> Self {
        let (width, height) = (capture.width.clamp(1, 100_000), capture.height.clamp(1, 100_000));
        let window = capture.active_window();
        let rows = window.map(|window| project::rows(window, width, height)).unwrap_or_default();
        Self {
            window: window.map_or_else(WindowId::default, |window| WindowId {
                package: window.package.clone(),
                title: window.title.clone(),
            }),
            width,
            height,
            locked: capture.locked,
            unreadable: capture.unreadable.or(rows.is_empty().then_some("UI_TREE_EMPTY")),
            rows,
        }
    }

    pub fn row(&self, reference: u32) -> Option<&Row> {
        self.rows.iter().find(|row| row.reference == reference)
    }

    /// What a finger would touch: the topmost control there, or else the topmost other row.
    pub fn row_at(&self, point: Point) -> Option<&Row> {
        let mut under = self.rows.iter().rev().filter(|row| row.bounds.contains(point));
        under.clone().find(|row| row.role.takes_taps()).or_else(|| under.next())
    }

    /// The pixel at a position given from 0 to 1000.
    pub fn pixel(&self, x: u32, y: u32) -> Point {
        let scale = |part: u32, whole: i32| (part.min(1000) as i32 * whole / 1000).min(whole - 1);
        Point { x: scale(x, self.width), y: scale(y, self.height) }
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
    /// A field's text. Always empty for a password.
    pub value: String,
    /// The resource id without its package.
    pub id: String,
    pub checked: Option<bool>,
    pub selected: bool,
    pub disabled: bool,
    pub focused: bool,
    pub password: bool,
    pub bounds: Rect,
    /// The text around the row that gives it its meaning: its list item's, or its dialog's.
    pub context: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Text,
    Button,
    Textbox,
    Switch,
    Checkbox,
    Radio,
    Slider,
    List,
}

impl Role {
    pub fn takes_taps(self) -> bool {
        !matches!(self, Self::Text | Self::List)
    }
}
