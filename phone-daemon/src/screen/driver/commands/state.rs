//! What a dump does not tell: the display's size, the focused window, and the lock screen.

use std::time::Duration;

use huahua_protocol::Failure;

use super::unreadable;
use crate::platform::process;

/// `dumpsys` gives up by itself after 10 s.
const TIMEOUT: Duration = Duration::from_secs(12);

pub(super) struct State {
    /// In the display's natural orientation.
    pub(super) natural_size: (i32, i32),
    /// The focused window as the window manager names it, which differs for each dialog.
    pub(super) focus: String,
    pub(super) package: String,
    pub(super) locked: bool,
}

impl State {
    pub(super) async fn read() -> Result<Self, Failure> {
        let (size, window) = tokio::try_join!(text(&["wm", "size"]), text(&["dumpsys", "window"]))?;
        let natural_size = natural_size(&size).ok_or_else(|| unreadable("wm size", &size))?;
        // One line for each display, of which the idle ones say `null`.
        let value = |key| {
            window.lines().filter_map(|line| line.trim().strip_prefix(key)).find(|it| *it != "null")
        };
        let focus = value("mCurrentFocus=").unwrap_or_default();
        let package =
            [focus, value("mFocusedApp=").unwrap_or_default()].into_iter().find_map(package);
        let signs =
            ["isStatusBarKeyguard=true", "isKeyguardShowing=true", "screenState=SCREEN_STATE_OFF"];
        Ok(Self {
            natural_size,
            focus: focus.to_owned(),
            package: package.unwrap_or_default().to_owned(),
            locked: signs.iter().any(|sign| window.contains(sign)),
        })
    }
}

pub(super) async fn text(command: &[&str]) -> Result<String, Failure> {
    let output = process::run(command, TIMEOUT).await;
    output.map(|it| it.text()).map_err(|error| unreadable(&command.join(" "), &error.to_string()))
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
