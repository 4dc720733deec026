//! Pages that misbehave, browsers that fail, and the owner's pause.

use std::thread;

use huahua_e2e::harness::{Client, wait_until};
use rustix::process::Signal;
use serde_json::json;

use super::bench::{Backend, Bench, assert_has};
use super::site::Site;

pub(super) const CHECKS: &[fn(&Bench)] = &[
    dialogs_and_downloads,
    new_windows,
    failed_loads,
    a_slow_first_load,
    endless_work,
    a_crash,
    the_owners_pause,
];

fn dialogs_and_downloads(bench: &Bench) {
    bench.open("trouble");
    let notes = bench.click("Ask")["notes"].take();
    assert_has(&notes[0], "Hello");
    assert_has(&notes[1], "declined");
    assert_eq!(bench.eval("out.textContent"), "false");
    bench.ok("click", json!({ "by": "text", "value": "Ask", "accept_dialog": true }));
    assert_eq!(bench.eval("out.textContent"), "true");

    assert_has(&bench.click("File")["notes"], "browser_download");
    let file = json!({ "url": bench.site.url("file/a") });
    assert_has(bench.fails("LOAD_FAILED", "navigate", file), "browser_download");
    assert_eq!(bench.go("article")["title"], "Tea: a/b");
}

fn new_windows(bench: &Bench) {
    bench.open("trouble");
    let reply = bench.click("Window");
    if bench.app.is_some() {
        assert_eq!(bench.titles(), ["Tea: a/b"]);
    } else {
        assert_has(&reply["notes"], "A new window opened");
        bench.ok("wait", json!({ "page": 2, "text": "fresh water", "timeoutMs": 100_000 }));
    }
}

fn failed_loads(bench: &Bench) {
    let closed = Site::start().host();
    bench.daemon.owner(&["browser", "allow", &closed]);
    let detail = bench.fails("LOAD_FAILED", "open", json!({ "url": format!("http://{closed}") }));
    assert_has(detail, "refused");
    // A bare host means https, which the site does not speak.
    assert_has(bench.fails("LOAD_FAILED", "open", json!({ "url": bench.site.host() })), "ERR_SSL");
    assert_eq!(bench.titles(), [""; 0]);
}

fn a_slow_first_load(bench: &Bench) {
    let url = bench.site.url("never");
    bench.open("article");
    bench.set_time_limit(5);
    thread::scope(|scope| {
        let opening = scope.spawn(|| bench.fails("TIMEOUT", "open", json!({ "url": url })));
        wait_until("the owner to see the page load", || {
            let page = &bench.daemon.owner(&["browser"])["pages"][1];
            page["loading"] == true && page["url"] == url
        });
        assert_has(opening.join().unwrap(), "stays open");
    });
    bench.set_time_limit(100);
    assert_eq!(bench.read("text"), "");
    bench.go("gbk");
    assert_eq!(bench.titles(), ["Tea: a/b", "花花"]);
}

fn endless_work(bench: &Bench) {
    bench.open("trouble");
    bench.set_time_limit(2);
    for (tool, arguments) in [
        ("eval", json!({ "js": "for (;;);" })),
        ("eval", json!({ "js": "new Promise(() => {})" })),
        ("click", json!({ "by": "text", "value": "Spin" })),
        ("navigate", json!({ "url": bench.site.url("never") })),
    ] {
        bench.fails("TIMEOUT", tool, arguments);
        // On a busy machine, even this may overrun the short limit.
        let title = || bench.call("eval", json!({ "js": "document.title" }));
        wait_until("the page to answer", || title().rows() == "Trouble");
    }
    bench.set_time_limit(100);
}

fn a_crash(bench: &Bench) {
    bench.open("article");
    let glutton = "for (const all = []; ; ) all.push(Array(1e6).fill(0.5))";
    bench.fails("PAGE_GONE", "eval", json!({ "js": glutton }));
    assert_eq!(bench.titles(), [""; 0]);
    assert_eq!(bench.open("article")["title"], "Tea: a/b");

    if let Some((_, views)) = &bench.app {
        views.state().kill();
        wait_until("the pages to go", || {
            bench.call("pages", json!({})).json()["pages"] == json!([])
        });
        assert_eq!(bench.open("article")["title"], "Tea: a/b");
    }
}

fn the_owners_pause(bench: &Bench) {
    bench.open("article");
    let bubble_shows = |paused| {
        bench
            .app
            .iter()
            .for_each(|(_, views)| wait_until("the bubble", || views.state().paused == paused));
    };
    thread::scope(|scope| {
        let js = "document.title = 'Busy'; new Promise(() => {})";
        scope.spawn(move || bench.fails("BROWSER_PAUSED", "eval", json!({ "js": js })));
        wait_until("the call to start", || bench.titles() == ["Busy"]);
        match &bench.app {
            Some((app, _)) => app.event("browser.pause", json!({ "paused": true }), &[]),
            None => drop(bench.daemon.owner(&["browser", "pause"])),
        }
    });
    bubble_shows(true);
    bench.fails("BROWSER_PAUSED", "content", json!({}));
    bench.daemon.owner(&["browser", "resume"]);
    bubble_shows(false);
    assert_has(bench.read("text"), "fresh water");
}

#[test]
fn without_chromium_the_tools_say_what_to_install() {
    let bench = Bench::start(Backend::Chromium);
    bench.daemon.owner(&["browser", "set", "--chromium", "no-such-browser"]);
    let detail =
        bench.fails("BROWSER_UNAVAILABLE", "open", json!({ "url": bench.site.url("article") }));
    assert_has(detail, "Install Chromium");
    assert_eq!(bench.titles(), [""; 0]);
}

#[test]
fn a_sign_in_and_the_pause_outlast_a_restart() {
    let mut bench = Bench::start(Backend::Chromium);
    let url = bench.site.url("echo");
    bench.ok(
        "storage",
        json!({ "action": "set_cookie", "url": url, "cookie": "a=1; Max-Age=9000" }),
    );
    bench.daemon.owner(&["browser", "pause"]);
    let port = bench.daemon.port();
    bench.daemon.restart(Signal::TERM, port);
    bench.agent = bench.daemon.client("later", "browser");
    assert_eq!(bench.agent.call("browser_pages", json!({})).code(), "BROWSER_PAUSED");
    bench.daemon.owner(&["browser", "resume"]);
    bench.open("echo");
    assert_has(bench.read("text"), "cookie [a=1]");
}
