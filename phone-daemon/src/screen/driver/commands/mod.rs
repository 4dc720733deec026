//! The screen through Android's shell commands, which report many errors with exit code 0.

pub(crate) mod editor;
mod inject;
mod packages;
pub(crate) mod state;

use std::io::Cursor;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use huahua_protocol::observation::CAPTURE_FAILED;
use huahua_protocol::{Failure, say};
use image::{ImageFormat, ImageReader};

use crate::platform::{self, process};
use crate::screen::dump::{self, Dump};
use crate::screen::picture::secure_window;
use crate::screen::tree::{Capture, Rect, Unreadable, Window};
pub(super) use editor::editor;
pub(super) use inject::{erase, launch, open_link, press, stroke, type_keys, wake};
pub(super) use packages::apps;
use state::State;

/// `uiautomator` waits up to 10 s for an idle screen, after starting a Java VM.
const DUMP_TIMEOUT: Duration = Duration::from_secs(15);
const SCREENCAP_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Commands {
    /// Whether the display was last seen a quarter turn from natural. `wm size` does not say.
    turned: AtomicBool,
}

impl Commands {
    pub(super) fn find() -> Option<Self> {
        // An app's user id (10000 and up) finds the commands on a phone, but may not use them.
        let is_app = rustix::process::getuid().as_raw() >= 10_000
            && platform::shell().starts_with("/system");
        (platform::is_on_path("uiautomator") && !is_app).then(|| Self { turned: false.into() })
    }

    pub(super) async fn capture(&self) -> Result<Capture, Failure> {
        let dump = read_dump().await;
        // After the dump, so that a window which came up meanwhile shows as a change.
        let state = State::read().await?;
        let dump = dump.and_then(|dump| {
            self.turned.store(dump.rotation % 2 == 1, Ordering::Relaxed);
            // The rows of an app that has just left would lead a tap into the one that came.
            let window = dump.windows.into_iter().find(|window| window.active);
            let is_current = |window: &Window| {
                state.focus_package.as_ref().is_none_or(|now| *now == window.package)
            };
            window.filter(is_current).ok_or(Unreadable::UiTreeUnavailable)
        });
        let unreadable = dump.as_ref().err().copied();
        Ok(Capture { unreadable, ..self.assemble(state, dump.ok()) })
    }

    pub(super) async fn windows(&self) -> Result<Capture, Failure> {
        Ok(self.assemble(State::read().await?, None))
    }

    /// Puts the active window among the others, of which a dump tells nothing.
    fn assemble(&self, state: State, dumped: Option<Window>) -> Capture {
        let (width, height) = state.natural_size;
        let (width, height) =
            if self.turned.load(Ordering::Relaxed) { (height, width) } else { (width, height) };
        let whole = Rect::from([0, 0, width, height]);
        let of = |package| Window { package, bounds: whole, ..Window::default() };
        let active = dumped.unwrap_or_else(|| of(state.package.clone()));
        let active = Window { title: state.focus, active: true, ..active };
        // The app that shows around a system dialog, or through the shade.
        let behind = (state.package != active.package).then(|| of(state.package));
        let windows = state.above.into_iter().chain([active]).chain(state.below).chain(behind);
        Capture {
            width,
            height,
            locked: state.locked,
            unlisted: state.unlisted,
            windows: windows.collect(),
            ..Capture::default()
        }
    }

    pub(super) async fn screenshot(&self) -> Result<Bytes, Failure> {
        // Its stderr holds warnings on foldables, even when all went well.
        let output = process::run(&["screencap", "-p"], SCREENCAP_TIMEOUT).await;
        let png = output.map_err(|error| unreadable("screencap", &error.to_string()))?.stdout;
        let size = ImageReader::with_format(Cursor::new(&png), ImageFormat::Png).into_dimensions();
        let (width, height) = size.map_err(|_| secure_window())?;
        let natural = State::read().await?.natural_size;
        self.turned.store((width > height) != (natural.0 > natural.1), Ordering::Relaxed);
        Ok(png.into())
    }
}

async fn read_dump() -> Result<Dump, Unreadable> {
    // A crash or a missing window is often gone a moment later; a screen that never rests is not.
    match try_dump().await {
        Err(Unreadable::UiTreeUnavailable) => try_dump().await,
        result => result,
    }
}

async fn try_dump() -> Result<Dump, Unreadable> {
    // A new folder each time: a failed dump leaves the old file in place and may still claim success.
    let folder = tempfile::Builder::new().prefix("huahua-").tempdir_in(platform::scratch_dir());
    let folder = folder.map_err(|_| Unreadable::DumpFolderNotWritable)?;
    let file = folder.path().join("dump.xml");
    let output =
        process::run(&["uiautomator", "dump", &file.to_string_lossy()], DUMP_TIMEOUT).await;
    if output.map_err(|_| Unreadable::DumpTimedOut)?.stderr.contains("idle state") {
        return Err(Unreadable::ScreenNeverIdle);
    }
    let xml = std::fs::read(&file).map_err(|_| Unreadable::UiTreeUnavailable)?;
    dump::parse(&xml).map_err(|_| Unreadable::UiTreeUnavailable)
}

fn unreadable(command: &str, cause: &str) -> Failure {
    Failure::new(
        CAPTURE_FAILED,
        say!(
            "`{command}` failed: {cause}. Try again, or ask the user.",
            "`{command}` 执行失败：{cause}。请重试。"
        ),
    )
}
