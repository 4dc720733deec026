//! Input through `input` and `am`.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::observation::{ACTION_FAILED, OUTCOME_UNKNOWN};

use super::state::State;
use crate::platform::process::{self, Output};
use crate::screen::driver::{Key, Stroke};
use crate::text::shortened;

const TIMEOUT: Duration = Duration::from_secs(15);
/// `input tap` holds for no time at all; a stroke longer than this is meant as a hold.
const LONGEST_TAP: Duration = Duration::from_millis(100);
const BACKSPACE: &str = "67";
const FORWARD_DELETE: &str = "112";
const MAX_ERASED: usize = 4_096;
const VIEW: &str = "android.intent.action.VIEW";
const BROWSABLE: &str = "android.intent.category.BROWSABLE";
pub(super) const LAUNCHER: [&str; 4] =
    ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER"];

pub(crate) async fn stroke(stroke: &Stroke) -> Result<(), Failure> {
    let Stroke { from, to, hold, duration, .. } = *stroke;
    let [x1, y1, x2, y2] = [from.x, from.y, to.x, to.y].map(|number| number.to_string());
    if from == to && hold + duration <= LONGEST_TAP {
        return input(&["tap", &x1, &y1]).await;
    }
    // `draganddrop` holds for Android's long-press time, which it counts as part of the whole.
    let verb = if hold.is_zero() || from == to { "swipe" } else { "draganddrop" };
    input(&[verb, &x1, &y1, &x2, &y2, &(hold + duration).as_millis().to_string()]).await
}

pub(crate) async fn press(key: Key) -> Result<(), Failure> {
    input(&["keyevent", &key.0.to_string()]).await
}

/// Turns the screen on and dismisses the lock screen. Returns false, with nothing done, if that
/// asks for a credential.
pub(crate) async fn wake() -> Result<bool, Failure> {
    if State::read().await?.has_secure_lock {
        return Ok(false);
    }
    press(Key::WAKE_UP).await?;
    run(&["wm", "dismiss-keyguard"]).await.map(|_| true)
}

/// Empties a field that holds so many characters.
pub(crate) async fn erase(count: usize) -> Result<(), Failure> {
    if count == 0 {
        return Ok(());
    }
    // Wherever the cursor is, this many deletions each way take it all.
    let keys = [BACKSPACE, FORWARD_DELETE].map(|key| vec![key; count.min(MAX_ERASED)]);
    input(&[vec!["keyevent"], keys.concat()].concat()).await
}

/// Only ASCII has keys.
pub(crate) async fn type_keys(text: &str) -> Result<(), Failure> {
    // `input text` turns `%s` into a space and has no escape, so those two go in separate calls.
    let mut rest = text;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.find("%s").map_or(rest.len(), |at| at + 1));
        input(&["text", &piece.replace(' ', "%s")]).await?;
        rest = after;
    }
    Ok(())
}

/// Success prints nothing, so any output is an error, whatever the exit code.
async fn input(arguments: &[&str]) -> Result<(), Failure> {
    let output = run(&[&["input"], arguments].concat()).await?;
    match output.text() {
        text if text.is_empty() && output.code == Some(0) => Ok(()),
        text if text.contains("INJECT_EVENTS") => Err(Failure::new(
            ACTION_FAILED,
            "Android refuses input from the daemon. On a Xiaomi phone the user has to turn on \
             \"USB debugging (Security Settings)\" and restart it.",
        )),
        text if text.is_empty() => Err(failed("input", "it crashed")),
        text => Err(failed("input", &text)),
    }
}

pub(crate) async fn open_link(url: &str) -> Result<(), Failure> {
    start(&["-a", VIEW, "-c", BROWSABLE, "-d", url]).await
}

pub(crate) async fn launch(package: &str) -> Result<(), Failure> {
    let missing = || {
        let detail =
            format!("No app with the package name {package:?} can be opened. Check the name.");
        Failure::new(ACTION_FAILED, detail)
    };
    // For an app with two icons, `resolve-activity` would name Android's chooser.
    let query = ["cmd", "package", "query-activities", "--components"];
    let found = run(&[&query[..], &LAUNCHER, &[package]].concat()).await?.text();
    let prefix = format!("{package}/");
    let component = found.lines().map(str::trim).find(|line| line.starts_with(&prefix));
    start(&[&LAUNCHER[..], &["-n", component.ok_or_else(missing)?]].concat()).await
}

async fn start(intent: &[&str]) -> Result<(), Failure> {
    let output = run(&[&["am", "start", "-W"], intent].concat()).await?;
    match output.text().lines().find(|line| line.starts_with("Error")) {
        None if output.code == Some(0) => Ok(()),
        error => Err(failed("am start", error.unwrap_or(&output.text()))),
    }
}

async fn run(command: &[&str]) -> Result<Output, Failure> {
    process::run(command, TIMEOUT).await.map_err(|error| {
        let detail = format!(
            "`{}` did not finish ({error}). Check the screen before repeating it.",
            command[0]
        );
        Failure::new(OUTCOME_UNKNOWN, detail)
    })
}

fn failed(command: &str, output: &str) -> Failure {
    Failure::new(ACTION_FAILED, format!("`{command}` failed: {}", shortened(output, 300)))
}
