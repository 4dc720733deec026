//! Input through `input` and `am`.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::observation::{ACTION_FAILED, OUTCOME_UNKNOWN};

use crate::platform::process::{self, Output};
use crate::screen::driver::input::Input;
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

pub(crate) async fn perform(action: &Input) -> Result<(), Failure> {
    match action {
        Input::Stroke { from, to, duration } if from == to && *duration <= LONGEST_TAP => {
            input(&["tap", &from.x.to_string(), &from.y.to_string()]).await
        }
        Input::Stroke { from, to, duration } => {
            let [x1, y1, x2, y2] = [from.x, from.y, to.x, to.y].map(|number| number.to_string());
            input(&["swipe", &x1, &y1, &x2, &y2, &duration.as_millis().to_string()]).await
        }
        Input::Key(key) => input(&["keyevent", &key.0.to_string()]).await,
        Input::Text { text, erase } => type_text(text, *erase).await,
        Input::Open(url) => start(&["-a", VIEW, "-c", BROWSABLE, "-d", url]).await,
        Input::Launch(package) => launch(package).await,
    }
}

pub(crate) fn check_typable(text: &str) -> Result<(), Failure> {
    // A tab would move the focus, and the rest would go into a field that nobody checked.
    if !text.chars().all(|c| matches!(c, ' '..='~' | '\n')) {
        let detail = "Without HuAHua's accessibility service the phone can type only printable \
                      ASCII, so nothing was typed. Ask the user to turn the service on.";
        return Err(Failure::new(UNSUPPORTED, detail));
    }
    Ok(())
}

async fn type_text(text: &str, erase: Option<usize>) -> Result<(), Failure> {
    if let Some(count) = erase.filter(|&count| count > 0) {
        // Wherever the cursor is, this many deletions each way take it all.
        let keys = [BACKSPACE, FORWARD_DELETE].map(|key| vec![key; count.min(MAX_ERASED)]);
        input(&[vec!["keyevent"], keys.concat()].concat()).await?;
    }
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

async fn launch(package: &str) -> Result<(), Failure> {
    let missing = || {
        let detail =
            format!("No app with the package name {package:?} can be opened. Check the name.");
        Failure::new(ACTION_FAILED, detail)
    };
    let resolve = ["cmd", "package", "resolve-activity", "--brief"];
    let found = run(&[&resolve[..], &LAUNCHER, &[package]].concat()).await?.text();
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
