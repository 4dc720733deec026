//! `pm`, `am` and `dumpsys package`, printing what `PackageManagerShellCommand`,
//! `ActivityManagerShellCommand` and the package service's `Settings` print in Android 14.

use super::{Package, Packs, Session};
use crate::phone::State;

type Output = (u8, String, String);

/// The exit code, stdout and stderr of a command that is played here.
pub(in crate::phone) fn command(state: &mut State, words: &[&str]) -> Option<Output> {
    let packs = &mut state.packs;
    Some(match *words {
        ["dumpsys", "package", "packages"] => out(dump(packs)),
        ["logcat", "-d", ..] => out(packs.log.print(words.contains(&"crash"))),
        ["pm", "install-create", ref options @ ..] => {
            let id = packs.sessions.keys().max().map_or(1_804_289_383, |last| last + 1);
            let named = options.windows(2).find(|pair| pair[0] == "--pkg");
            let package = named.map(|pair| pair[1].to_owned());
            packs.sessions.insert(id, Session { package, parts: Vec::new() });
            out(format!("Success: created install session [{id}]\n"))
        }
        ["pm", "install-write", ..] if packs.is_full => (
            1,
            String::new(),
            "Error: failed to write; Failed to allocate 512 because only 0 allocatable\n".into(),
        ),
        ["pm", "install-write", id, _, path] => {
            packs.sessions.get_mut(&id.parse().ok()?)?.write(path)?;
            out(format!("Success: streamed {} bytes\n", std::fs::metadata(path).ok()?.len()))
        }
        ["pm", "install-commit", id] => {
            let session = packs.sessions.remove(&id.parse().ok()?)?;
            match packs.commit(session) {
                Ok(()) => out("Success\n"),
                Err(message) => (5, format!("Failure [{message}]\n"), String::new()),
            }
        }
        ["pm", "install-abandon", id] => {
            packs.sessions.remove(&id.parse().ok()?)?;
            out("Success\n")
        }
        ["pm", "uninstall", "--user", "0", name] => match packs.packages.remove(name) {
            Some(_) => out("Success\n"),
            None => (1, "Failure [not installed for 0]\n".into(), String::new()),
        },
        ["pm", "clear", .., name] if packs.packages.contains_key(name) => {
            packs.events.push(format!("clear {name}"));
            out("Success\n")
        }
        ["pm", "clear", ..] => (1, String::new(), "Failed\n".into()),
        // It says nothing, even of a package that does not exist.
        ["am", "force-stop", .., name] => {
            packs.events.push(format!("stop {name}"));
            out("")
        }
        ["cmd", "package", "query-activities", .., "-p", name]
            if packs.packages.contains_key(name) =>
        {
            out(format!("{name}/.Main\n{name}/leakcanary.LeakLauncherActivity\n"))
        }
        ["am", "start", .., option, value, "-p", name] if packs.packages.contains_key(name) => {
            let intent = format!("Intent {{ pkg={name} }}");
            let result = if packs.open(name, Some(value).filter(|_| option == "-d")) {
                "Status: ok\nLaunchState: COLD\nComplete".to_owned()
            } else {
                format!("Error: Activity not started, unable to resolve {intent}")
            };
            out(format!("Starting: {intent}\n{result}\n"))
        }
        _ => return None,
    })
}

fn out(stdout: impl Into<String>) -> Output {
    (0, stdout.into(), String::new())
}

/// With an app that only the work profile has, and the factory version of each system app.
fn dump(packs: &Packs) -> String {
    let entry = |name: &str, app: &Package, is_installed: bool| {
        let Package { uid, version_code: code, .. } = app;
        let system = if app.system { "SYSTEM " } else { "" };
        format!(
            "  Package [{name}] (5d1c9e2):\n    appId={uid}\n    versionCode={code} minSdk=28 targetSdk=34\n    \
             versionName=1.{code}\n    flags=[ {system}HAS_CODE ALLOW_CLEAR_USER_DATA ]\n    \
             User 0: ceDataInode=8812 installed={is_installed} hidden=false suspended=false\n      gids=[3003]\n"
        )
    };
    let current: String = packs.packages.iter().map(|(name, app)| entry(name, app, true)).collect();
    let work_only = entry("com.example.work", &Package::default(), false);
    let factory = packs.packages.iter().filter(|(_, app)| app.system);
    let factory: String = factory
        .map(|(name, app)| entry(name, &Package { version_code: 0, ..app.clone() }, true))
        .collect();
    let android =
        entry("android", &Package { system: true, uid: 1000, ..Package::default() }, true);
    format!("Packages:\n{android}{current}{work_only}\nHidden system packages:\n{factory}")
}
