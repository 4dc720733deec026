//! What a driver reads from the screen. The bridge sends these types as they are.

use serde::{Deserialize, Serialize};

/// The most nodes in one window, and the deepest nesting.
pub const MAX_NODES: usize = 50_000;
pub const MAX_DEPTH: u16 = 1_000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Capture {
    /// In pixels, as the display is turned now.
    pub width: i32,
    pub height: i32,
    /// The screen is off or behind the lock screen.
    pub locked: bool,
    /// Topmost first.
    pub windows: Vec<Window>,
    /// The toasts that were shown since the last capture, a protected app's among them.
    pub toasts: Vec<Toast>,
    /// What the display shows besides `windows`, and the commands cannot read.
    #[serde(skip)]
    pub unlisted: Vec<UnlistedWindow>,
    /// Why the nodes are missing.
    #[serde(skip)]
    pub unreadable: Option<Unreadable>,
}

/// Why rows cannot describe a screen. Agents get it as a reason code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Unreadable {
    /// The app draws on a canvas.
    SelfDrawn,
    /// A web page has no nodes yet.
    WebviewEmpty,
    /// No node has any text.
    UiTreeEmpty,
    UiTreeUnavailable,
    UiTreeTooBig,
    /// The app withholds its window from the accessibility service.
    WindowHasNoRoot,
    /// `uiautomator` found no second without an event.
    ScreenNeverIdle,
    DumpTimedOut,
    DumpFolderNotWritable,
}

#[derive(Clone, Debug)]
pub enum UnlistedWindow {
    /// A heads-up notification or a toast. The system draws it, for an app that it does not name.
    Notice,
    /// A window that this package draws over other apps.
    Overlay(String),
}

impl Capture {
    /// The window that the user is working in.
    pub fn active_window(&self) -> Option<&Window> {
        let application =
            || self.windows.iter().find(|window| window.kind == WindowKind::Application);
        self.windows.iter().find(|window| window.active).or_else(application)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Toast {
    pub package: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Window {
    pub kind: WindowKind,
    pub package: String,
    /// Changes with the activity or dialog.
    pub title: String,
    pub active: bool,
    pub bounds: Rect,
    /// Each parent before its children.
    pub nodes: Vec<Node>,
    /// An agent may neither see nor touch it.
    #[serde(skip)]
    pub withheld: bool,
}

impl Window {
    /// The status and navigation bars, which would add the same rows to every screen.
    pub(super) fn is_bar(&self, screen: Rect) -> bool {
        let Rect { left, top, right, bottom } = self.bounds;
        let spans = right - left >= screen.right || bottom - top >= screen.bottom;
        let is_thin = self.bounds.area() < screen.area() / 10;
        self.kind == WindowKind::System && !self.active && spans && is_thin
    }

    /// Every driver does this first, so that no later step can let a password out.
    pub(super) fn forget_passwords(&mut self) {
        // The field that the node lies in, and its text, which may be unmasked.
        let mut field: Option<(u16, String)> = None;
        for node in &mut self.nodes {
            field.take_if(|(depth, _)| node.depth <= *depth);
            if node.is(Flags::PASSWORD) {
                field = Some((node.depth, node.content().trim().to_owned()));
                if !node.is(Flags::SHOWING_HINT) {
                    node.text.clear();
                }
            }
            let Some((_, secret)) = field.as_ref().filter(|(_, text)| !text.is_empty()) else {
                continue;
            };
            for text in [&mut node.text, &mut node.desc, &mut node.state] {
                if text.contains(secret) {
                    text.clear();
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WindowKind {
    #[default]
    Application,
    InputMethod,
    Overlay,
    #[serde(other)]
    System,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Node {
    /// 0 for a window's root.
    pub depth: u16,
    pub class: String,
    pub id: String,
    pub text: String,
    pub desc: String,
    pub hint: String,
    pub bounds: Rect,
    pub flags: Flags,
    /// Its state description.
    pub state: String,
    /// Its drawing order among its siblings, or 0.
    pub order: i32,
    /// Least, most and current.
    pub range: Option<[f64; 3]>,
}

impl Node {
    pub fn is(&self, flag: Flags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    /// A field's text, unless that is only its hint.
    pub fn content(&self) -> &str {
        if self.is(Flags::SHOWING_HINT) { "" } else { &self.text }
    }

    pub fn short_class(&self) -> &str {
        self.class.rsplit('.').next().unwrap_or_default()
    }

    pub fn short_id(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Flags(pub u32);

impl Flags {
    pub const CHECKABLE: Self = Self(1);
    pub const CHECKED: Self = Self(1 << 1);
    pub const CLICKABLE: Self = Self(1 << 2);
    pub const DISABLED: Self = Self(1 << 3);
    pub const FOCUSABLE: Self = Self(1 << 4);
    pub const FOCUSED: Self = Self(1 << 5);
    pub const SCROLLABLE: Self = Self(1 << 6);
    pub const LONG_CLICKABLE: Self = Self(1 << 7);
    pub const PASSWORD: Self = Self(1 << 8);
    pub const SELECTED: Self = Self(1 << 9);
    pub const EDITABLE: Self = Self(1 << 10);
    pub const SHOWING_HINT: Self = Self(1 << 11);
    pub const MORE_BEFORE: Self = Self(1 << 12);
    pub const MORE_AFTER: Self = Self(1 << 13);
    /// The node stands in for a card that an agent may neither see nor touch.
    pub const WITHHELD: Self = Self(1 << 30);
    /// The node comes from a dump without hints.
    pub const HINT_UNKNOWN: Self = Self(1 << 31);
}

/// A pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

/// Left, top, right and bottom, in pixels. The right and bottom edges are outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "[i32; 4]")]
pub struct Rect {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl From<[i32; 4]> for Rect {
    /// Apps report any bounds they like; this range keeps later sums from overflowing.
    fn from(edges: [i32; 4]) -> Self {
        let [left, top, right, bottom] = edges.map(|edge| edge.clamp(-1_000_000, 1_000_000));
        Self { left, top, right, bottom }
    }
}

impl Rect {
    pub fn is_empty(self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    pub fn contains(self, Point { x, y }: Point) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub fn area(self) -> i64 {
        let Self { left, top, right, bottom } = self;
        if self.is_empty() { 0 } else { i64::from(right - left) * i64::from(bottom - top) }
    }

    pub fn holds(self, other: Self) -> bool {
        self.intersection(other) == other
    }

    pub fn overlaps(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    pub fn grown(self, by: i32) -> Self {
        [self.left - by, self.top - by, self.right + by, self.bottom + by].into()
    }

    pub fn edges(self) -> [i32; 4] {
        [self.left, self.top, self.right, self.bottom]
    }

    /// From `[left,top][right,bottom]`, which other text may follow.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut edges = text.split(['[', ']', ',']).filter(|part| !part.is_empty());
        let mut next = || edges.next()?.trim().parse().ok();
        Some([next()?, next()?, next()?, next()?].into())
    }

    /// The point at these percentages of the width and the height.
    pub fn at(self, across: i32, down: i32) -> Point {
        Point {
            x: self.left + (self.right - self.left) * across / 100,
            y: self.top + (self.bottom - self.top) * down / 100,
        }
    }
}
