//! The apps' data, and what input does to it.

mod layout;
mod program;
mod samples;

use std::any::Any;

use super::widget::Screen;
pub use layout::Page;
pub use program::{Fields, Program};
pub use samples::*;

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
    pub fields: Fields,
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
    /// The toasts that no driver has reported yet.
    pub toasts: Vec<String>,
    /// The apps that [`Self::install`] has added, by package.
    programs: Vec<(&'static str, Box<dyn Program>)>,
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
    Command(String),
    /// A slider with this margin beside its track.
    Slide(i32),
}

impl Apps {
    pub fn open(&mut self, package: &str) {
        (self.open, self.focus) = (Some(package.to_owned()), None);
    }

    /// Adds an app, in place of any that an earlier call added under this package.
    pub fn install(&mut self, package: &'static str, program: impl Program) {
        self.programs.retain(|(installed, _)| *installed != package);
        self.programs.push((package, Box::new(program)));
    }

    /// Installs an app and brings it to the front.
    pub fn start(&mut self, package: &'static str, program: impl Program) {
        self.install(package, program);
        self.open(package);
    }

    /// The state of the installed app of this type.
    pub fn program<P: Program>(&mut self) -> &mut P {
        let mut programs = self.programs.iter_mut();
        let found =
            programs.find_map(|(_, program)| (&mut **program as &mut dyn Any).downcast_mut());
        found.expect("the app is installed")
    }

    /// Every app's package and label.
    pub(super) fn installed(&self) -> Vec<(&'static str, &'static str)> {
        let added = self.programs.iter().map(|(package, program)| (*package, program.label()));
        INSTALLED.into_iter().chain(added).collect()
    }

    /// What an app declares to Android, such as `payment`.
    pub(super) fn declares(&self, package: &str) -> &'static [&'static str] {
        let found = self.programs.iter().find(|(installed, _)| *installed == package);
        found.map_or(&[], |(_, program)| program.declares())
    }

    /// Gives input to the added app that is in front, if there is one.
    fn with_program<T>(
        &mut self,
        input: impl FnOnce(&mut dyn Program, &mut Fields) -> T,
    ) -> Option<T> {
        let open = self.open.as_deref()?;
        let (_, program) = self.programs.iter_mut().find(|(package, _)| *package == open)?;
        let result = input(&mut **program, &mut self.fields);
        self.toasts.extend(program.take_toast());
        Some(result)
    }

    pub(super) fn tick(&mut self) {
        self.seconds += 1;
        self.with_program(|program, _| program.tick());
    }

    /// A finger that moves across the app's window.
    pub(super) fn drag(&mut self, screen: &Screen, from: [i32; 2], to: [i32; 2]) {
        let mut widgets = screen.root.walk().into_iter().map(|(_, widget)| widget);
        if self.with_program(|program, _| program.drag(from, to)).is_none()
            && widgets.any(|widget| widget.is("scrollable") && widget.contains(from[0], from[1]))
        {
            self.scroll(from[1] - to[1]);
        }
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
            Tap::Command(command) => {
                self.with_program(|program, fields| program.tap(&command, fields));
            }
            Tap::SignIn | Tap::Dismiss | Tap::Slide(_) => {}
        }
    }

    pub(super) fn key(&mut self, code: u64) {
        let taken = self.with_program(|program, fields| match code {
            4 => program.back(),
            66 => program.enter(fields),
            _ => false,
        });
        match code {
            _ if taken == Some(true) => {}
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
