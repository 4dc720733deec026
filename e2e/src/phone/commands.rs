//! Android's shell commands, with the output and the failures of the real ones.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;
use std::{fs, io, thread};

use tempfile::TempDir;

use super::{Fault, State, VirtualPhone, draw, dumpsys, xml};

const NAMES: [&str; 9] =
    ["uiautomator", "input", "screencap", "am", "cmd", "pm", "wm", "dumpsys", "logcat"];
const KILLED: u8 = 137;

/// A folder of Android's commands that act on one virtual phone.
pub struct Shell(TempDir);

impl Shell {
    /// `stand_in` is the `android-command` binary.
    pub fn install(phone: &VirtualPhone, stand_in: &Path) -> io::Result<Self> {
        let folder = TempDir::new()?;
        fs::create_dir(folder.path().join("real"))?;
        for name in NAMES {
            let (wrapper, real) = (folder.path().join(name), folder.path().join("real").join(name));
            std::os::unix::fs::symlink(stand_in, &real)?;
            // No `#!` line, as on older phones, so a plain `exec` of it fails.
            fs::write(&wrapper, format!("exec '{}' \"$@\"\n", real.display()))?;
            fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755))?;
        }
        let (listener, phone) = (UnixListener::bind(folder.path().join("socket"))?, phone.clone());
        thread::spawn(move || {
            for caller in listener.incoming().flatten() {
                let phone = phone.clone();
                thread::spawn(move || answer(&phone, caller));
            }
        });
        Ok(Self(folder))
    }

    /// Puts the commands on a program's PATH.
    pub fn offer_to(&self, program: &mut Command) {
        let path =
            format!("{}:{}", self.0.path().display(), std::env::var("PATH").unwrap_or_default());
        program.env("PATH", path).env("VIRTUAL_PHONE", self.0.path().join("socket"));
    }
}

#[derive(Default)]
struct Output {
    code: u8,
    stdout: Vec<u8>,
    stderr: String,
    hangs: bool,
}

fn out(stdout: impl Into<Vec<u8>>) -> Output {
    Output { stdout: stdout.into(), ..Output::default() }
}

fn err(code: u8, stderr: impl Into<String>) -> Output {
    Output { code, stderr: stderr.into(), ..Output::default() }
}

fn answer(phone: &VirtualPhone, mut caller: UnixStream) -> io::Result<()> {
    let mut line = String::new();
    caller.read_to_string(&mut line)?;
    let mut words: Vec<_> = line.split('\0').collect();
    words[0] = words[0].rsplit('/').next().unwrap_or_default();
    let output = run(&mut phone.state(), &words);
    if output.hangs {
        loop {
            thread::park();
        }
    }
    let length = (output.stdout.len() as u32).to_be_bytes();
    caller.write_all(
        &[&[output.code], &length[..], &output.stdout, output.stderr.as_bytes()].concat(),
    )
}

fn run(state: &mut State, words: &[&str]) -> Output {
    state.commands.push(words.join(" "));
    if let Some((code, stdout, stderr)) = super::packs::command(state, words) {
        return Output { code, stdout: stdout.into(), stderr, ..Output::default() };
    }
    match words {
        ["uiautomator", "dump", .., file] => dump(state, file),
        ["input", arguments @ ..] => input(state, arguments),
        ["screencap", "-p"] => screencap(state),
        ["wm", "size"] => {
            let screen = state.screen();
            let (short, long) = (screen.width.min(screen.height), screen.width.max(screen.height));
            out(format!("Physical size: 1440x3200\nOverride size: {short}x{long}\n"))
        }
        ["wm", "dismiss-keyguard"] => {
            state.wake();
            Output::default()
        }
        ["dumpsys", "window", options @ ..] => out(dumpsys::window(state, options == ["-a"])),
        ["dumpsys", "input_method"] => out(dumpsys::input_method(state)),
        ["dumpsys", service, ..] => err(0, format!("Can't find service: {service}\n")),
        ["cmd", "package", "resolve-activity", ..] if state.has(Fault::TwoIcons) => {
            out("android/com.android.internal.app.ResolverActivity\n")
        }
        ["cmd", "package", "query-activities", .., "android.intent.category.LAUNCHER"] => {
            out(state
                .apps
                .installed()
                .iter()
                .map(|(package, _)| icons(state, package))
                .collect::<String>())
        }
        ["cmd", "package", "resolve-activity" | "query-activities", .., package] => {
            out(if state.can_launch(package) {
                icons(state, package)
            } else {
                "No activities found\n".into()
            })
        }
        ["am", "start", .., "-n", component] => start(state, component),
        ["am", "start", .., "-d", url] => {
            state.open_link(url);
            out("Starting: Intent { act=android.intent.action.VIEW }\nStatus: ok\nComplete\n")
        }
        ["pm", "list", "packages", ..] => {
            let lines = state
                .apps
                .installed()
                .into_iter()
                .map(|(package, _)| format!("package:{package}\n"));
            out(lines.collect::<String>())
        }
        _ => err(1, format!("{}: not played by the virtual phone\n", words.join(" "))),
    }
}

/// An app's launcher activities, one on each line.
fn icons(state: &State, package: &str) -> String {
    let second = state.has(Fault::TwoIcons).then(|| format!("{package}/.Second\n"));
    format!("{package}/.Main$Entry\n{}", second.unwrap_or_default())
}

/// Every failure leaves whatever was at the path before.
fn dump(state: &mut State, file: &str) -> Output {
    let success = out(format!("UI hierchary dumped to: {file}\n"));
    match () {
        () if state.has(Fault::DumpHangs) => Output { hangs: true, ..Output::default() },
        () if state.has(Fault::DumpKilled) => err(KILLED, ""),
        () if state.has(Fault::NeverIdle) => err(0, "ERROR: could not get idle state.\n"),
        () if state.has(Fault::NullRoot) => {
            err(0, "ERROR: null root node returned by UiTestAutomationBridge.\n")
        }
        () if state.has(Fault::DumpUnwritten) => success,
        () => {
            let _ = fs::write(file, xml::dump(&state.read(true), !state.has(Fault::OldAndroid)));
            success
        }
    }
}

fn input(state: &mut State, arguments: &[&str]) -> Output {
    let old = state.has(Fault::OldAndroid);
    let throw = |exception: &str| match arguments.first() {
        Some(verb) if !old => {
            err(255, format!("\nException occurred while executing '{verb}':\n{exception}\n"))
        }
        _ => err(KILLED, ""),
    };
    if state.has(Fault::InputDenied) {
        return throw(
            "java.lang.SecurityException: Injecting to another application requires INJECT_EVENTS permission",
        );
    }
    let number = |word: &str| word.parse::<f32>().unwrap_or(0.0) as i32;
    match *arguments {
        ["tap", x, y] => state.stroke([number(x), number(y)], [number(x), number(y)], 0),
        ["swipe", x1, y1, x2, y2, millis] => {
            state.stroke([number(x1), number(y1)], [number(x2), number(y2)], number(millis))
        }
        ["draganddrop", x1, y1, x2, y2, _] => {
            state.drag([number(x1), number(y1)], [number(x2), number(y2)])
        }
        ["keyevent", ref codes @ ..] => {
            codes.iter().for_each(|code| state.key(code.parse().unwrap_or(0)))
        }
        ["text", text] if !text.is_ascii() => {
            return throw("java.lang.NullPointerException: Attempt to get length of null array");
        }
        ["text", text] => drop(state.type_text(&text.replace("%s", " "), false)),
        _ if old => return err(0, format!("Error: Unknown command: {}\n", arguments.join(" "))),
        _ => return out(format!("Unknown command: {}\n", arguments.join(" "))),
    }
    Output { hangs: state.has(Fault::InputAnswerLost), ..Output::default() }
}

fn screencap(state: &mut State) -> Output {
    state.screencaps.push(state.overlays_hidden);
    let mut output = match (state.has(Fault::SecureWindow), state.has(Fault::OldAndroid)) {
        (true, true) => err(1, ""),
        (true, false) => out(draw::black_png(&state.screen())),
        (false, _) => out(state.screenshot()),
    };
    if state.has(Fault::TwoDisplays) {
        output.stderr +=
            "[Warning] Multiple displays were found, but no display id was specified!\n";
    }
    output
}

/// The exit code is 0 even when it fails.
fn start(state: &mut State, component: &str) -> Output {
    let starting = format!("Starting: Intent {{ cmp={component} }}\n");
    if state.launch(component.split('/').next().unwrap_or_default()) {
        return out(format!(
            "{starting}Status: ok\nLaunchState: COLD\nActivity: {component}\nComplete\n"
        ));
    }
    out(format!("{starting}Error type 3\nError: Activity class {{{component}}} does not exist.\n"))
}
