//! `scripts/check-phone`, against the virtual phone behind a stand-in `adb`.

use std::fs;
use std::process::Command;

use huahua_e2e::harness::{Driver, Rig, binary, repository};
use huahua_e2e::phone::{Fields, Page, Program, Widget};
use serde_json::{Value, json};

const SETTINGS: &str = "com.example.settings";

/// A Settings app whose search field is on a page of its own.
#[derive(Clone, Debug, Default)]
struct Searchable {
    is_searching: bool,
}

impl Program for Searchable {
    fn label(&self) -> &'static str {
        "设置"
    }

    fn show(&self, page: &Page) -> (&'static str, Vec<Widget>) {
        let view = if self.is_searching {
            page.field(0, "搜索…")
        } else {
            page.command(0, "搜索设置")
        };
        ("Settings", vec![view])
    }

    fn tap(&mut self, _: &str, _: &mut Fields) {
        self.is_searching = true;
    }
}

struct Run {
    rig: Rig,
    passed: bool,
    report: String,
    /// The stand-in's state at the end.
    phone: Value,
    screenshots: usize,
}

/// The daemon of the mode `broken` never starts.
fn check(api: u32, broken: &str, arguments: &[&str]) -> Run {
    let (rig, folder) = (Rig::start(Driver::Bridge), tempfile::tempdir().unwrap());
    rig.phone.state().apps.install(SETTINGS, Searchable::default());
    fs::create_dir(rig.daemon.root().join("Download")).unwrap();
    let (state, apk) = (folder.path().join("phone.json"), folder.path().join("huahua.apk"));
    let phone = json!({
        "api": api, "broken": broken, "mode": "app", "wanted": false, "waits_for_adb": false,
        "page": 0, "pid": 100, "commands": [], "port": rig.daemon.port(),
        "daemon": binary("huahua-daemon"), "state": rig.daemon.state_dir(), "storage": rig.daemon.root(),
    });
    fs::write(&state, phone.to_string()).unwrap();
    fs::write(&apk, "").unwrap();
    let stand_in = repository().join("e2e/android/stand-in");
    let output = Command::new(repository().join("scripts/check-phone"))
        .current_dir(&folder)
        .args([&apk, &"--host".into(), &binary("huahua-host")])
        .args(["--settings", SETTINGS])
        .args(arguments)
        .env("PATH", format!("{}:{}", stand_in.display(), std::env::var("PATH").unwrap()))
        .env("STAND_IN_PHONE", &state)
        .output()
        .unwrap();
    Run {
        rig,
        passed: output.status.success(),
        report: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        phone: serde_json::from_slice(&fs::read(state).unwrap()).unwrap(),
        screenshots: fs::read_dir(folder.path().join("phone-check")).map_or(0, Iterator::count),
    }
}

#[test]
fn every_mode_at_hand_does_the_errand_and_nothing_is_left_behind() {
    let Run { rig, passed, report, phone, screenshots } = check(35, "", &[]);
    println!("{report}");
    assert!(passed && report.contains("Modes: adb, app, shizuku\n"), "{report}");
    assert_eq!(report.matches(": write a file\n").count(), 3);
    assert_eq!((screenshots, rig.phone.state().apps.fields["搜索…"].as_str()), (3, "蓝牙"));
    assert!(phone["commands"].to_string().contains("com.example.reader/.Service:app.huahua/"));
    assert_eq!(phone["mode"], "app");
    assert_eq!(rig.daemon.owner(&["clients"]), json!([]));
    assert_eq!(rig.daemon.owner(&["policy"])["rules"], json!([]));
    assert_eq!(fs::read_dir(rig.daemon.root().join("Download")).unwrap().count(), 0);
}

#[test]
fn a_mode_that_does_not_start_is_reported_and_the_others_go_on() {
    let arguments = ["--modes", "root", "app", "--patience", "20"];
    let Run { rig, passed, report, .. } = check(28, "root", &arguments);
    let has =
        |outcome, step| report.lines().any(|line| line.starts_with(outcome) && line.contains(step));
    assert!(!passed && has("FAIL", "root: start: waited"), "{report}");
    assert!(has("skip", "app: screenshot") && has("ok", "app: write a file"), "{report}");
    assert_eq!(rig.daemon.owner(&["clients"]), json!([]));
}
