//! Apps through `pm`, `am`, `dumpsys` and `logcat`, for the phone's first user.

use std::path::PathBuf;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::observation::{ACTION_FAILED, OUTCOME_UNKNOWN};

use super::{INSTALL_TIMEOUT, Installed};
use crate::platform::process::{self, Output};
use crate::text::shortened;

const TIMEOUT: Duration = Duration::from_secs(30);
const LAUNCHER: [&str; 4] =
    ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER"];
const LINK: [&str; 4] =
    ["-a", "android.intent.action.VIEW", "-c", "android.intent.category.BROWSABLE"];
const LOGCAT: [&str; 8] = ["logcat", "-d", "-v", "threadtime", "-v", "year", "-v", "uid"];
const RECENT_LOG_LINES: &str = "100000";

/// What to do about the errors that people meet most.
const REMEDIES: [(&str, &str); 8] = [
    (
        "UPDATE_INCOMPATIBLE",
        "The installed app has another signing key. Sign with that key, or uninstall it first, \
         which erases its data.",
    ),
    (
        "VERSION_DOWNGRADE",
        "Raise the versionCode, or uninstall first, which erases the app's data.",
    ),
    ("NO_CERTIFICATES", "Sign the APK."),
    ("MISSING_SPLIT", "Name all of the app's split APKs in one call."),
    ("NO_MATCHING_ABIS", "Build it for this phone's processor."),
    ("OLDER_SDK", "The app needs a newer Android than this phone has."),
    ("USER_RESTRICTED", "Ask the user to allow \"Install via USB\" in the developer options."),
    ("SecurityException", "This phone's maker forbids it from a shell. Use the Settings app."),
];

pub(super) async fn installed() -> Result<Vec<Installed>, Failure> {
    let dump = run(&["dumpsys", "package", "packages"], TIMEOUT).await?.text();
    Some(packages_in(&dump)).filter(|apps| !apps.is_empty()).ok_or_else(|| failed(&dump))
}

/// Android refuses the files unless they are of `package`, whatever we made of their manifests.
pub(super) async fn install(package: &str, paths: &[PathBuf]) -> Result<(), Failure> {
    // `-t` admits the test-only builds that Android Studio's Run button makes.
    let created = pm(&["install-create", "-r", "-t", "--user", "0", "--pkg", package]).await?;
    let id = created.split(['[', ']']).nth(1).ok_or_else(|| failed(&created))?;
    let mut session = Session(Some(id.to_owned()));
    for (index, path) in paths.iter().enumerate() {
        pm(&["install-write", id, &format!("part{index}.apk"), &path.to_string_lossy()]).await?;
    }
    // A commit ends the session, whether it succeeds or not.
    session.0 = None;
    pm(&["install-commit", id]).await.map(drop)
}

pub(super) async fn uninstall(package: &str) -> Result<(), Failure> {
    // Without a user, the work profile would lose its copy and its data too.
    pm(&["uninstall", "--user", "0", package]).await.map(drop)
}

pub(super) async fn clear(package: &str) -> Result<(), Failure> {
    pm(&["clear", "--user", "0", package]).await.map(drop)
}

pub(super) async fn stop(package: &str) -> Result<(), Failure> {
    let output = run(&["am", "force-stop", "--user", "0", package], TIMEOUT).await?;
    match output.text() {
        text if text.is_empty() && output.code == Some(0) => Ok(()),
        text => Err(failed(&text)),
    }
}

/// The intent names the package, so a link can reach no other app.
pub(super) async fn open(package: &str, url: Option<&str>) -> Result<(), Failure> {
    let component;
    let intent = match url {
        Some(url) => [&LINK[..], &["-d", url]].concat(),
        None => {
            component = launcher_of(package).await?;
            [&LAUNCHER[..], &["-n", &component]].concat()
        }
    };
    let start = [&["am", "start", "-W"], &intent[..], &["-p", package]].concat();
    let output = run(&start, TIMEOUT).await?;
    let text = output.text();
    // `am start` reports most errors with exit code 0.
    match text.lines().find(|line| line.starts_with("Error")) {
        Some(error) if error.contains("unable to resolve") => {
            let detail = format!("{package} has no browsable activity for that link. Check it.");
            Err(Failure::new(NOT_FOUND, detail))
        }
        None if output.code == Some(0) => Ok(()),
        error => Err(failed(error.unwrap_or(&text))),
    }
}

/// The crash buffer, and the end of the others. They are read apart, so that a busy log cannot
/// push a crash out.
pub(super) async fn logs() -> Result<(String, String), Failure> {
    let read = async |buffers: &[&str]| {
        let output = run(&[&LOGCAT[..], buffers].concat(), TIMEOUT).await?;
        match output.code {
            Some(0) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            _ => Err(failed(&output.stderr)),
        }
    };
    let crashes = read(&["-b", "crash"]).await?;
    Ok((crashes, read(&["-b", "main", "-b", "system", "-t", RECENT_LOG_LINES]).await?))
}

/// An install session that is given up when dropped. Android would keep its files for days.
struct Session(Option<String>);

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(id) = self.0.take() {
            tokio::spawn(async move { pm(&["install-abandon", &id]).await });
        }
    }
}

async fn launcher_of(package: &str) -> Result<String, Failure> {
    let query = ["cmd", "package", "query-activities", "--components"];
    let found = run(&[&query[..], &LAUNCHER, &["-p", package]].concat(), TIMEOUT).await?.text();
    let prefix = format!("{package}/");
    let component = found.lines().map(str::trim).find(|line| line.starts_with(&prefix));
    component.map(str::to_owned).ok_or_else(|| {
        Failure::new(NOT_FOUND, format!("{package} has no launcher icon. Give one of its links."))
    })
}

/// Returns the line that reports success.
async fn pm(arguments: &[&str]) -> Result<String, Failure> {
    let text = run(&[&["pm"], arguments].concat(), INSTALL_TIMEOUT).await?.text();
    let success = text.lines().find(|line| line.starts_with("Success"));
    success.map(str::to_owned).ok_or_else(|| failed(&text))
}

async fn run(command: &[&str], limit: Duration) -> Result<Output, Failure> {
    process::run(command, limit).await.map_err(|error| {
        let name = command[0];
        let detail = format!("`{name}` did not finish ({error}). Check before repeating it.");
        Failure::new(OUTCOME_UNKNOWN, detail)
    })
}

fn failed(output: &str) -> Failure {
    let remedy = REMEDIES.iter().find(|(sign, _)| output.contains(sign));
    let remedy = remedy.map_or("Tell the user.", |(_, remedy)| remedy);
    let detail = format!("Android refused: {}. {remedy}", shortened(output.trim(), 400));
    Failure::new(ACTION_FAILED, detail)
}

/// Reads the section "Packages:". The one after it repeats the factory versions of updated apps.
fn packages_in(dump: &str) -> Vec<Installed> {
    let section = dump.lines().skip_while(|line| line.trim_end() != "Packages:").skip(1);
    let mut apps: Vec<(Installed, bool)> = Vec::new();
    for line in section.take_while(|line| line.trim_end() != "Hidden system packages:") {
        if let Some(rest) = line.strip_prefix("  Package [") {
            let package = rest.split(']').next().unwrap_or_default().to_owned();
            apps.push((Installed { package, ..Installed::default() }, true));
        }
        let field = line.strip_prefix("    ").and_then(|field| field.split_once(['=', ':']));
        let (Some((app, is_installed)), Some((key, value))) = (apps.last_mut(), field) else {
            continue;
        };
        let number = value.split(' ').next().unwrap_or_default();
        match key {
            // Android 14 renamed it.
            "userId" | "appId" => app.uid = number.parse().unwrap_or_default(),
            "versionCode" => app.version_code = number.parse().unwrap_or_default(),
            "versionName" if value != "null" => app.version_name = value.into(),
            "flags" => app.system |= value.contains(" SYSTEM "),
            "User 0" => *is_installed = !value.contains(" installed=false"),
            _ => {}
        }
    }
    apps.into_iter().filter(|(_, is_installed)| *is_installed).map(|(app, _)| app).collect()
}
