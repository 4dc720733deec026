//! What each app shows, nested as Android's own views are.

use super::{
    Apps, CLOCK, GAME, LAUNCHER, NOTES, ORDER_COUNT, ORDERS, ROW_HEIGHT, SETTINGS, SIGN_IN, Tap,
};
use crate::phone::widget::{Bounds, Screen, Widget};

const TOP: i32 = 280;

impl Apps {
    pub(in crate::phone) fn screen(&self, width: i32, height: i32) -> Screen {
        let page = Page { apps: self, width, height };
        let package = self.open.as_deref().unwrap_or(LAUNCHER);
        let added = self.programs.iter().find(|(installed, _)| *installed == package);
        let (activity, content) = match package {
            SETTINGS if self.network_page => ("SubSettings", page.network()),
            SETTINGS => ("Settings", page.settings()),
            NOTES => ("Editor", page.notes()),
            SIGN_IN => ("Form", page.sign_in()),
            ORDERS => ("List", page.orders()),
            CLOCK => ("Stopwatch", page.clock()),
            GAME => {
                ("Canvas", vec![Widget::new("android.view.SurfaceView", [0, 0, width, height])])
            }
            _ => {
                added.map_or_else(|| ("Home", page.launcher()), |(_, program)| program.show(&page))
            }
        };
        let target = Widget::new("Button", [width / 4, height / 4, width * 3 / 4, height / 2]);
        let painted = (package == GAME)
            .then(|| target.text(&format!("Score {}", self.score)).on_tap(Tap::Score));
        let frame = || Widget::new("FrameLayout", [0, 0, width, height]);
        Screen {
            width,
            height,
            package: package.into(),
            title: format!("{package}/{package}.{activity}"),
            root: frame().holding([frame().id("content").holding(content)]),
            recording: None,
            painted: painted.into_iter().collect(),
        }
    }
}

/// The parts that an app builds its screen from. Slots are rows of equal height below the toolbar.
pub struct Page<'a> {
    apps: &'a Apps,
    pub width: i32,
    pub height: i32,
}

impl Page<'_> {
    fn launcher(&self) -> Vec<Widget> {
        let cell = self.width / 3;
        let icons = self.apps.installed().into_iter().zip(0..).map(|((package, label), index)| {
            let (left, top) = (index % 3 * cell, TOP + index / 3 * 300);
            Widget::label(label, [left, top, left + cell, top + 300])
                .desc(label)
                .on_tap(Tap::Open(package))
        });
        icons.collect()
    }

    fn settings(&self) -> Vec<Widget> {
        let rows = [
            self.row(0, "Network & internet", "Wi-Fi, hotspot").on_tap(Tap::NetworkPage),
            self.row(1, "About phone", "The \"virtual\" phone 😀"),
        ];
        vec![self.toolbar("Settings"), self.list(rows)]
    }

    fn network(&self) -> Vec<Widget> {
        let toggle = |index, title, on, tap| {
            let [_, top, right, bottom] = self.slot(index);
            let switch = Widget::new("Switch", [right - 200, top + 40, right - 40, bottom - 40]);
            let switch = switch.id("switch_widget").flag("checkable", true).flag("checked", on);
            self.row(index, title, "").on_tap(tap).holding([switch])
        };
        let rows = [
            toggle(0, "Wi-Fi", self.apps.wifi, Tap::Wifi),
            toggle(1, "Airplane mode", self.apps.airplane_mode, Tap::AirplaneMode),
        ];
        vec![self.toolbar("Network & internet"), self.list(rows)]
    }

    fn notes(&self) -> Vec<Widget> {
        let editor = [
            self.toolbar("Notes"),
            self.field(0, "Write a note"),
            self.button(1, "Save", Tap::SaveNote),
        ];
        let saved = self
            .apps
            .notes
            .iter()
            .zip(2..8)
            .map(|(note, index)| Widget::label(note, self.slot(index)));
        editor.into_iter().chain(saved).collect()
    }

    fn sign_in(&self) -> Vec<Widget> {
        if let Some(user) = &self.apps.signed_in_as {
            return vec![
                self.toolbar("Account"),
                Widget::label(&format!("Welcome, {user}"), self.slot(0)),
            ];
        }
        // Left unmasked, as it is when the user reveals it: hiding it is the daemon's job.
        let password = self.field(1, "Password").flag("password", true);
        vec![
            self.toolbar("Account"),
            self.field(0, "User name"),
            password,
            self.button(2, "Sign in", Tap::SignIn),
        ]
    }

    /// The rows are recycled: after a scroll the same views stand in the same places.
    fn orders(&self) -> Vec<Widget> {
        let shown = (self.apps.first_order..ORDER_COUNT).zip(0..(self.height - TOP) / ROW_HEIGHT);
        let rows: Vec<_> = shown
            .map(|(order, index)| {
                let ([_, top, right, bottom], number) = (self.slot(index), order + 1);
                let cancel =
                    Widget::new("Button", [right - 300, top + 30, right - 40, bottom - 30]);
                let cancel = cancel.text("Cancel").on_tap(Tap::CancelOrder(number));
                self.row(index, &format!("Order {number}"), "")
                    .on_tap(Tap::OpenOrder(number))
                    .holding([cancel])
            })
            .collect();
        let more_after = self.apps.first_order + rows.len() < ORDER_COUNT;
        let list = self.list(rows).flag("scrollable", true);
        vec![
            self.toolbar("Orders"),
            list.flag("more-before", self.apps.first_order > 0).flag("more-after", more_after),
        ]
    }

    fn clock(&self) -> Vec<Widget> {
        let seconds = self.apps.seconds;
        let time = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        vec![
            self.toolbar("Stopwatch"),
            Widget::label(&time, self.slot(0)).id("time"),
            Widget::label(&format!("Laps: {}", self.apps.laps), self.slot(1)),
            self.button(2, "Lap", Tap::Lap),
            self.row(3, "Timed lap", &format!("{time} · {}%", seconds % 100)).on_tap(Tap::Lap),
        ]
    }

    pub fn slot(&self, index: i32) -> Bounds {
        [0, TOP + index * ROW_HEIGHT, self.width, TOP + (index + 1) * ROW_HEIGHT]
    }

    /// The index of the slot at this height.
    pub fn slot_at(y: i32) -> i32 {
        (y - TOP).div_euclid(ROW_HEIGHT)
    }

    pub fn toolbar(&self, title: &str) -> Widget {
        Widget::new("android.view.ViewGroup", [0, 80, self.width, 240]).id("action_bar").holding([
            Widget::new("ImageButton", [0, 80, 160, 240]).desc("Navigate up").on_tap(Tap::Up),
            Widget::label(title, [180, 80, self.width, 240]),
        ])
    }

    pub fn list(&self, rows: impl IntoIterator<Item = Widget>) -> Widget {
        let list = Widget::new(
            "androidx.recyclerview.widget.RecyclerView",
            [0, TOP, self.width, self.height],
        );
        list.id("list").flag("focusable", true).holding(rows)
    }

    pub fn row(&self, index: i32, title: &str, summary: &str) -> Widget {
        let [left, top, right, bottom] = self.slot(index);
        let split = if summary.is_empty() { bottom } else { top + 110 };
        let title = Widget::label(title, [left + 30, top, right - 320, split]).id("title");
        let summary = (!summary.is_empty())
            .then(|| Widget::label(summary, [left + 30, split, right, bottom]).id("summary"));
        let texts = Widget::new("RelativeLayout", [left + 30, top, right, bottom])
            .holding([title])
            .holding(summary);
        Widget::new("LinearLayout", self.slot(index)).holding([texts])
    }

    /// A button that hands its text to the app's program.
    pub fn command(&self, index: i32, text: &str) -> Widget {
        self.button(index, text, Tap::Command(text.into()))
    }

    fn button(&self, index: i32, text: &str, tap: Tap) -> Widget {
        let [left, top, right, bottom] = self.slot(index);
        Widget::new("Button", [left + 40, top + 20, right - 40, bottom - 20]).text(text).on_tap(tap)
    }

    /// An empty field reports its hint as its text.
    pub fn field(&self, index: i32, hint: &'static str) -> Widget {
        let content = self.apps.fields.get(hint).filter(|content| !content.is_empty());
        let field = self.button(index, content.map_or(hint, String::as_str), Tap::Focus(hint));
        Widget { class: "android.widget.EditText".into(), hint: hint.into(), ..field }
            .flag("editable", true)
            .flag("showing-hint", content.is_none())
            .flag("focused", self.apps.focus == Some(hint))
    }
}
