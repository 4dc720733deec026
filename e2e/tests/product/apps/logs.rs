//! `app_logs`.

use huahua_e2e::harness::Client;
use huahua_e2e::phone::packs::Packs;
use serde_json::{Value, json};

use super::{APP, Setup};

/// An older crash, the one that matters, another app's, and thousands of lines around them.
pub(super) fn crash_in_a_busy_log(packs: &mut Packs) {
    let (uid, other) = (packs.packages[APP].uid, 10_999);
    let frames = |count: usize| -> String {
        let frame = |at| {
            format!(
                "\tat android.app.ActivityThread.performLaunchActivity(ActivityThread.java:{at})\n"
            )
        };
        (0..count).map(frame).collect()
    };
    packs.log.java_crash(uid, APP, "java.lang.IllegalStateException: yesterday");
    for number in 0..2_000 {
        packs.log.write(uid, 'D', "Sync", &format!("Fetched page {number} of the feed in 41 ms"));
        packs.log.write(other, 'I', "Bank", &format!("balance of {APP} user {uid}"));
    }
    let trace = format!(
        "java.lang.RuntimeException: Unable to start activity\n{}Caused by: java.lang.NullPointerException: 名称 is null\n\
         {}\tat {APP}.Main.onCreate(Main.kt:42)\n{}\t... 12 more",
        frames(40),
        frames(20),
        frames(30),
    );
    packs.log.java_crash(uid, &format!("{APP}:sync"), &trace);
    packs.log.java_crash(other, &format!("{APP}er"), "java.lang.Error: not ours");
}

fn setup() -> Setup {
    let setup = Setup::with_shell();
    setup.set_switch("apps.manage", "allow");
    setup.packs().add(APP, "Build");
    setup
}

fn log(setup: &Setup, mut arguments: Value) -> String {
    arguments["package"] = json!(APP);
    setup.client.call("app_logs", arguments).ok().text()
}

#[track_caller]
fn assert_shows(text: &str, shown: &[&str], hidden: &[&str]) {
    assert!(shown.iter().all(|part| text.contains(part)), "{shown:?} are not all in:\n{text}");
    assert!(!hidden.iter().any(|part| text.contains(part)), "one of {hidden:?} is in:\n{text}");
}

#[test]
fn the_latest_crash_comes_first_with_its_cause_and_the_apps_own_frame() {
    let setup = setup();
    assert_shows(&log(&setup, json!({})), &["No crash"], &[]);
    crash_in_a_busy_log(&mut setup.packs());
    let text = log(&setup, json!({}));
    let shown = ["名称 is null", "Main.kt:42", "… 34 frames", "page 1999 ", "last 20 of 2000"];
    assert_shows(&text, &shown, &["yesterday", "not ours", "balance"]);
    assert!(text.find("Main.kt") < text.find("page 1999"));

    assert_shows(&log(&setup, json!({ "contains": "PAGE 77 " })), &["last 1 of 1"], &[]);
    assert_shows(&log(&setup, json!({ "level": "error" })), &["last 0 of 0"], &[]);
    let all = log(&setup, json!({ "full": true, "lines": 2000 }));
    assert_shows(&all, &["ActivityThread.java:39", "page 1999 "], &[" frames", "[Cut"]);
}

#[test]
fn native_crashes_and_freezes_count_too() {
    let setup = setup();
    let uid = setup.packs().packages[APP].uid;
    let tombstone = "signal 11 (SIGSEGV), code 1\n    x0  0000000000000000\nbacktrace:\n      #00 pc 0000f1c  /lib/libgame.so (draw+28)";
    setup.packs().log.native_crash(uid, APP, tombstone);
    assert_shows(&log(&setup, json!({})), &["SIGSEGV", "draw+28"], &["x0 "]);

    let report = format!(
        "ANR in {APP} ({APP}/.Main)\nPID: 4\nReason: Input dispatching timed out\nLoad: 9\n  31% 812/com.example.diary"
    );
    setup.packs().log.write(1000, 'E', "ActivityManager", &report);
    assert_shows(&log(&setup, json!({})), &["dispatching timed out"], &["SIGSEGV", "diary"]);
}

#[test]
fn lines_go_by_the_apps_user_unless_it_is_shared() {
    let setup = setup();
    setup.packs().add(APP, "").uid = 10_005;
    for _ in 0..3 {
        setup.packs().log.write(10_005, 'W', "Net", "retry: \u{1b}[2J");
    }
    assert_shows(&log(&setup, json!({})), &["W Net: retry: \\u{1b}[2J (×3)"], &[]);
    setup.packs().add("com.example.diary", "").uid = 10_005;
    assert_shows(&log(&setup, json!({})), &["shares its user"], &["retry"]);
}
