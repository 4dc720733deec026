//! The phone as a whole: what is in front, and what input does to it.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::apps::{Apps, Tap};
use super::widget::{Screen, Widget};
use super::{Fault, Replay, draw};

const UNKNOWN_KEY: u64 = 0;
const PASTE_KEY: u64 = 279;

#[derive(Default)]
pub struct State {
    pub apps: Apps,
    /// The message of a dialog that covers the app.
    pub dialog: Option<String>,
    /// The top edge of the keyboard, while it is up.
    pub keyboard: Option<i32>,
    /// The package and the bounds of a window that floats over the app without the focus.
    pub floating: Option<(String, [i32; 4])>,
    /// The label of the app whose heads-up notification is showing.
    pub heads_up: Option<String>,
    /// The package of an app that draws a bubble over other apps, which only `dumpsys` lists.
    pub bubble: Option<String>,
    /// The app that is in front just as the next screenshot is taken, and the one right after.
    pub at_screenshot: Option<(String, String)>,
    /// Recorded screens to show in place of the apps.
    pub replay: Option<Replay>,
    /// Every input that has reached the phone.
    pub inputs: Vec<String>,
    /// Every command line that was run.
    pub commands: Vec<String>,
    /// The package and the text of each toast from an app that is not in front.
    pub toasts: Vec<(String, String)>,
    /// What the app has put on the clipboard for the paste key.
    pub paste_text: Option<String>,
    /// Whether the app has made its overlays transparent.
    pub overlays_hidden: bool,
    /// For each screenshot by `screencap`, whether the app's overlays were hidden.
    pub screencaps: Vec<bool>,
    pub packs: super::packs::Packs,
    /// The screen's timeout, and when input last reset it.
    timer: Option<(Duration, Instant)>,
    pub(super) faults: HashSet<Fault>,
    /// What the tree still shows during a slow transition.
    pub(super) lingering: Option<Screen>,
}

impl State {
    /// From now on, the screen goes off after this long without input.
    pub fn set_screen_timeout(&mut self, timeout: Duration) {
        self.timer = Some((timeout, Instant::now()));
    }

    /// Whether the screen is off or behind the lock screen.
    pub fn is_locked(&self) -> bool {
        let has_timed_out = self.timer.is_some_and(|(timeout, reset)| reset.elapsed() > timeout);
        has_timed_out || self.has(Fault::Locked) || self.has(Fault::Asleep)
    }

    pub(super) fn has(&self, fault: Fault) -> bool {
        self.faults.contains(&fault)
    }

    /// Dismisses the lock screen, unless it asks for a credential.
    pub(super) fn wake(&mut self) {
        self.faults.remove(&Fault::Asleep);
        self.reset_timer();
    }

    /// The focused field's text, and whether it is a password. The tree has no part in it.
    pub(super) fn editor(&self) -> Option<(String, bool)> {
        let text = self.apps.fields.get(self.apps.focus?).cloned().unwrap_or_default();
        let root = self.apps.screen(1080, 2400).root;
        let is_password =
            root.walk().iter().any(|(_, widget)| widget.is("focused") && widget.is("password"));
        Some((text, is_password))
    }

    /// Reads the tree, as a driver does. Time passes with every read.
    pub(super) fn read(&mut self, settled: bool) -> Screen {
        self.apps.tick();
        self.lingering.take_if(|_| settled);
        let mut screen = self.lingering.clone().unwrap_or_else(|| self.screen());
        if self.has(Fault::EmptyTree) {
            screen.root.children.clear();
        }
        screen
    }

    pub(super) fn screen(&self) -> Screen {
        if let Some(replay) = &self.replay {
            return replay.screen();
        }
        let (width, height) = if self.has(Fault::Rotated) { (2400, 1080) } else { (1080, 2400) };
        let mut screen = self.apps.screen(width, height);
        if self.is_locked() {
            (screen.package, screen.title) =
                ("com.android.systemui".into(), "NotificationShade".into());
            screen.root.children = vec![Widget::label("Swipe up to unlock", [0, 800, width, 900])];
        } else if let Some(message) = &self.dialog {
            let top = height / 2 - 250;
            screen.title = "Alert".into();
            screen.root = Widget::new("FrameLayout", [80, top, width - 80, top + 500]).holding([
                Widget::label(message, [120, top + 60, width - 120, top + 260]).id("message"),
                Widget::new("Button", [width - 400, top + 320, width - 120, top + 460])
                    .text("OK")
                    .on_tap(Tap::Dismiss),
            ]);
        }
        screen
    }

    pub(super) fn screenshot(&mut self) -> Vec<u8> {
        let Some((during, after)) = self.at_screenshot.take() else {
            return draw::png(&self.screen());
        };
        self.apps.open(&during);
        let png = draw::png(&self.screen());
        self.apps.open(&after);
        png
    }

    pub(super) fn stroke(&mut self, from: [i32; 2], to: [i32; 2], millis: i32) {
        let screen = self.screen();
        let held = from == to && millis >= 400;
        let entry = if held {
            format!("hold {} {}", to[0], to[1])
        } else if from == to {
            format!("tap {} {}", to[0], to[1])
        } else {
            format!("swipe {from:?} {to:?}")
        };
        let floats_there =
            |(_, bounds): &(_, _)| Widget::new("View", *bounds).contains(from[0], from[1]);
        let covered = self.keyboard.is_some_and(|top| from[1] >= top)
            || self.floating.as_ref().is_some_and(floats_there);
        if !self.receive(entry) || held || covered || self.has(Fault::TouchDropped) {
            return;
        }
        if from != to {
            return self.apps.drag(&screen, from, to);
        }
        match screen.tapped(from[0], from[1]) {
            Some(Tap::Dismiss) => self.dialog = None,
            Some(tap) => self.apps.tap(tap),
            None => {}
        }
    }

    /// A long press that goes on into a drag.
    pub(super) fn drag(&mut self, from: [i32; 2], to: [i32; 2]) {
        let screen = self.screen();
        if self.receive(format!("drag {from:?} {to:?}")) {
            self.apps.drag(&screen, from, to);
        }
    }

    /// A double tap or a pinch. No app here reacts to one, so it is only noted.
    pub(super) fn strokes(&mut self, strokes: &[[[i32; 2]; 2]]) {
        let gap = |[x1, y1]: [i32; 2], [x2, y2]: [i32; 2]| (x1 - x2).abs() + (y1 - y2).abs();
        self.receive(match *strokes {
            [first @ [[x, y], to], second] if first == second && [x, y] == to => {
                format!("double tap {x} {y}")
            }
            [[from1, to1], [from2, to2]] if gap(to1, to2) < gap(from1, from2) => "pinch in".into(),
            [_, _] => "pinch out".into(),
            _ => format!("strokes {strokes:?}"),
        });
    }

    pub(super) fn key(&mut self, code: u64) {
        if code == UNKNOWN_KEY {
            if !self.is_locked() {
                self.reset_timer();
            }
        } else if let (PASTE_KEY, Some(text)) = (code, self.paste_text.clone()) {
            if self.receive(format!("paste {text}")) {
                self.apps.type_text(&text, false);
            }
        } else if self.receive(format!("key {code}")) && (self.dialog.take().is_none() || code != 4)
        {
            self.apps.key(code);
        }
    }

    /// Returns whether a field had the focus.
    pub(super) fn type_text(&mut self, text: &str, replace: bool) -> bool {
        !self.receive(format!("text {text}")) || self.apps.type_text(text, replace)
    }

    /// Returns whether there is such an app.
    pub(super) fn launch(&mut self, package: &str) -> bool {
        let known = self.can_launch(package);
        if known && self.receive(format!("launch {package}")) {
            self.dialog = None;
            self.apps.open(package);
        }
        known
    }

    pub(super) fn open_link(&mut self, url: &str) {
        self.receive(format!("open {url}"));
    }

    pub(super) fn can_launch(&self, package: &str) -> bool {
        self.replay.is_some()
            || self.apps.installed().iter().any(|(installed, _)| *installed == package)
    }

    /// Notes an input. Returns whether the apps get it.
    fn receive(&mut self, input: String) -> bool {
        self.inputs.push(input);
        self.lingering = self.has(Fault::SlowTransition).then(|| self.screen());
        if let Some(replay) = &mut self.replay {
            replay.advance();
        }
        if !self.is_locked() {
            self.reset_timer();
        }
        self.replay.is_none() && !self.is_locked()
    }

    fn reset_timer(&mut self) {
        self.timer = self.timer.map(|(timeout, _)| (timeout, Instant::now()));
    }
}
