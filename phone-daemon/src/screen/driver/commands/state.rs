//! What a dump does not tell: the display's size, the other windows, and the lock screen.

use std::time::Duration;

use huahua_protocol::Failure;

use super::unreadable;
use crate::platform::{APP_PACKAGE, process};
use crate::screen::tree::{Rect, UnlistedWindow, Window, WindowKind};

/// `dumpsys` gives up by itself after 10 s.
const TIMEOUT: Duration = Duration::from_secs(12);

pub(super) struct State {
    /// In the display's natural orientation.
    pub(super) natural_size: (i32, i32),
    /// The focused window as the window manager names it, which differs for each dialog.
    pub(super) focus: String,
    pub(super) focus_package: Option<String>,
    /// The focused window's package, or else that of the app behind it.
    pub(super) package: String,
    /// The keyboard and the apps' other windows, on each side of the focused one.
    pub(super) above: Vec<Window>,
    pub(super) below: Vec<Window>,
    pub(super) unlisted: Vec<UnlistedWindow>,
    pub(super) locked: bool,
    /// Whether the lock screen asks for a credential, or does not say.
    pub(super) has_secure_lock: bool,
}

impl State {
    pub(super) async fn read() -> Result<Self, Failure> {
        // Without `-a` the windows have no frames.
        let (size, dump) =
            tokio::try_join!(text(&["wm", "size"]), text(&["dumpsys", "window", "-a"]))?;
        // For two hours after an app froze, a copy of the state at that moment comes first.
        let window = dump.rsplit("WINDOW MANAGER POLICY STATE").next().unwrap_or_default();
        let natural_size = natural_size(&size).ok_or_else(|| unreadable("wm size", &size))?;
        // One line for each display, of which the idle ones say `null`.
        let value = |key| {
            window
                .lines()
                .filter_map(|line| line.trim().strip_prefix(key))
                .find(|value| *value != "null")
        };
        let focus = value("mCurrentFocus=").unwrap_or_default();
        let (above, below) = other_windows(window, focus);
        let focus_package = package(focus).map(str::to_owned);
        let package =
            [focus, value("mFocusedApp=").unwrap_or_default()].into_iter().find_map(package);
        let signs =
            ["isStatusBarKeyguard=true", "isKeyguardShowing=true", "screenState=SCREEN_STATE_OFF"];
        Ok(Self {
            natural_size,
            focus: focus.to_owned(),
            focus_package,
            above,
            below,
            unlisted: unlisted_windows(window, focus, natural_size),
            package: package.unwrap_or_default().to_owned(),
            locked: signs.iter().any(|sign| window.contains(sign)),
            has_secure_lock: value("secure=") != Some("false"),
        })
    }
}

pub(super) async fn text(command: &[&str]) -> Result<String, Failure> {
    let output = process::run(command, TIMEOUT).await;
    output
        .map(|output| output.text())
        .map_err(|error| unreadable(&command.join(" "), &error.to_string()))
}

/// `Physical size: 1080x2400`, then perhaps `Override size: …`, which wins.
fn natural_size(output: &str) -> Option<(i32, i32)> {
    let (width, height) =
        output.lines().rev().find_map(|line| line.split_once("size: "))?.1.split_once('x')?;
    Some((width.trim().parse().ok()?, height.trim().parse().ok()?))
}

/// From a record such as `Window{1f u0 com.example/.Main}`.
fn package(record: &str) -> Option<&str> {
    record.split(' ').find_map(|word| word.split_once('/')).map(|(package, _)| package)
}

/// Reads the list of windows, which comes topmost first.
pub(crate) fn other_windows(dump: &str, focus: &str) -> (Vec<Window>, Vec<Window>) {
    let is_keyboard = |line: &&str| {
        ["type=ime ", "type=ITYPE_IME "].iter().any(|kind| line.contains(kind))
            && line.contains(" visible=true")
    };
    let keyboard =
        dump.lines().filter(is_keyboard).filter_map(frame).find(|bounds| !bounds.is_empty());
    let keyboard = keyboard.map(|bounds| Window {
        kind: WindowKind::InputMethod,
        bounds,
        ..Window::default()
    });
    let (mut above, mut below, mut past_focus) =
        (Vec::from_iter(keyboard), Vec::new(), focus.is_empty());
    for entry in entries(dump) {
        if !past_focus && entry.name().contains(focus) {
            past_focus = true;
            continue;
        }
        // Activities, and our own overlays. The system's layers are mostly clear.
        let found = match package(entry.name()) {
            Some(package) => Some((package, WindowKind::Application)),
            None => (entry.value("package=") == Some(APP_PACKAGE))
                .then_some((APP_PACKAGE, WindowKind::Overlay)),
        };
        if let (Some((package, kind)), Some(bounds)) = (found, entry.shown_frame()) {
            let window = Window { kind, package: package.into(), bounds, ..Window::default() };
            if past_focus { &mut below } else { &mut above }.push(window);
        }
    }
    (above, below)
}

/// The windows without the focus that may show an app's content, and are no activities.
///
/// For a heads-up notification the system shows its `NotificationShade` window, which is hidden
/// otherwise. Older versions have no such window, and stretch `StatusBar` over the screen instead.
fn unlisted_windows(dump: &str, focus: &str, (width, height): (i32, i32)) -> Vec<UnlistedWindow> {
    let unfocused = entries(dump).filter(|entry| focus.is_empty() || !entry.name().contains(focus));
    let unlisted = unfocused.filter_map(|entry| {
        let is_large = entry.shown_frame()?.area() > i64::from(width) * i64::from(height) / 2;
        let title = entry.name().trim_end().trim_end_matches([':', '}']).rsplit(' ').next()?;
        match (title, entry.value("ty=")) {
            ("NotificationShade", _) | (_, Some("TOAST")) => Some(UnlistedWindow::Notice),
            ("StatusBar", _) if is_large => Some(UnlistedWindow::Notice),
            (_, Some("APPLICATION_OVERLAY")) => {
                let package = entry.value("package=").filter(|package| *package != APP_PACKAGE)?;
                Some(UnlistedWindow::Overlay(package.into()))
            }
            _ => None,
        }
    });
    unlisted.collect()
}

/// What the dump says of one window.
struct Entry<'a>(&'a str);

fn entries(dump: &str) -> impl Iterator<Item = Entry<'_>> {
    dump.split("  Window #").skip(1).map(Entry)
}

impl<'a> Entry<'a> {
    fn name(&self) -> &'a str {
        self.0.lines().next().unwrap_or_default()
    }

    /// The last entry runs on into other sections, so only a key's first value counts.
    fn value(&self, key: &str) -> Option<&'a str> {
        self.0.split_whitespace().find_map(|word| word.strip_prefix(key))
    }

    /// Its bounds, if it is visible on the main display.
    fn shown_frame(&self) -> Option<Rect> {
        let is_shown = self.value("isVisible=") == Some("true")
            && self.value("mDisplayId=").is_none_or(|display| display == "0");
        self.0.lines().find_map(frame).filter(|_| is_shown)
    }
}

fn frame(line: &str) -> Option<Rect> {
    ["mFrame=", " frame="].into_iter().find_map(|key| Rect::parse(line.split_once(key)?.1))
}
