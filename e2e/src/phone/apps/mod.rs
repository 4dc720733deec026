//! The apps' data, and what input does to it.

mod layout;

use std::collections::HashMap;

pub const LAUNCHER: &str = "com.example.launcher";
pub const SETTINGS: &str = "com.android.settings";
pub const NOTES: &str = "com.example.notes";
pub const SIGN_IN: &str = "com.example.signin";
pub const ORDERS: &str = "com.example.orders";
pub const CLOCK: &str = "com.example.clock";
pub const GAME: &str = "com.example.game";

/// Package and label.
pub(super) const INSTALLED: [(&str, &str); 6] = [
    (SETTINGS, "Settings"),
    (NOTES, "Notes"),
    (SIGN_IN, "Sign in"),
    (ORDERS, "Orders"),
    (CLOCK, "Clock"),
    (GAME, "Game"),
];

const ORDER_COUNT: usize = 200;
const ROW_HEIGHT: i32 = 200;

#[derive(Clone, Debug, Default)]
pub struct Apps {
    /// The package in front; `None` for the launcher.
    pub open: Option<String>,
    /// Whether Settings shows its network page.
    pub network_page: bool,
    pub airplane_mode: bool,
    pub wifi: bool,
    pub notes: Vec<String>,
    /// Each text field's content, by its hint.
    pub fields: HashMap<&'static str, String>,
    pub focus: Option<&'static str>,
    /// How many characters a field takes.
    pub max_length: Option<usize>,
    pub signed_in_as: Option<String>,
    /// The index of the topmost order on screen.
    pub first_order: usize,
    pub opened_orders: Vec<usize>,
    pub cancelled_orders: Vec<usize>,
    pub laps: u32,
    pub score: u32,
    pub seconds: u32,
}

/// What a widget does when it is tapped.
#[derive(Clone, Debug)]
pub(super) enum Tap {
    Open(&'static str),
    Up,
    NetworkPage,
    AirplaneMode,
    Wifi,
    Focus(&'static str),
    SaveNote,
    SignIn,
    OpenOrder(usize),
    CancelOrder(usize),
    Lap,
    Score,
    Dismiss,
}

impl Apps {
    pub fn open(&mut self, package: &str) {
        (self.open, self.focus) = (Some(package.to_owned()), None);
    }

    pub(super) fn tick(&mut self) {
        self.seconds += 1;
    }

    pub(super) fn tap(&mut self, tap: Tap) {
        match tap {
            Tap::Open(package) => self.open(package),
            Tap::Up => self.key(4),
            Tap::NetworkPage => self.network_page = true,
            Tap::AirplaneMode => self.airplane_mode ^= true,
            Tap::Wifi => self.wifi ^= true,
            Tap::Focus(field) => self.focus = Some(field),
            Tap::SaveNote => self.notes.extend(self.fields.remove("Write a note")),
            Tap::SignIn if self.fields.contains_key("Password") => {
                self.signed_in_as = self.fields.get("User name").cloned();
            }
            Tap::OpenOrder(number) => self.opened_orders.push(number),
            Tap::CancelOrder(number) => self.cancelled_orders.push(number),
            Tap::Lap => self.laps += 1,
            Tap::Score => self.score += 1,
            Tap::SignIn | Tap::Dismiss => {}
        }
    }

    pub(super) fn key(&mut self, code: u64) {
        match code {
            4 if self.network_page && self.open.as_deref() == Some(SETTINGS) => {
                self.network_page = false
            }
            3 | 4 => (self.open, self.focus) = (None, None),
            66 if self.focus == Some("Write a note") => self.tap(Tap::SaveNote),
            67 => drop(self.focus.and_then(|field| self.fields.get_mut(field)?.pop())),
            _ => {}
        }
    }

    pub(super) fn type_text(&mut self, text: &str, replace: bool) -> bool {
        let Some(field) = self.focus else { return false };
        let content = self.fields.entry(field).or_default();
        if replace {
            content.clear();
        }
        let room =
            self.max_length.map_or(usize::MAX, |most| most.saturating_sub(content.chars().count()));
        content.extend(text.chars().take(room));
        true
    }

    /// `distance` is how far the finger moved up.
    pub(super) fn scroll(&mut self, distance: i32) {
        let rows = (distance / ROW_HEIGHT) as isize;
        self.first_order = self.first_order.saturating_add_signed(rows).min(ORDER_COUNT - 5);
    }
}
