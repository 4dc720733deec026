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

fn dialogs_and_downloads(it: &Bench) {
    it.open("trouble");
    let notes = it.click("Ask")["notes"].take();
    assert_has(&notes[0], "Hello");
    assert_has(&notes[1], "declined");
    assert_eq!(it.eval("out.textContent"), "false");
    it.ok("click", json!({ "by": "text", "value": "Ask", "accept_dialog": true }));
    assert_eq!(it.eval("out.textContent"), "true");

    assert_has(&it.click("File")["notes"], "browser_download");
    let file = json!({ "url": it.site.url("file/a") });
    assert_has(it.fails("LOAD_FAILED", "navigate", file), "browser_download");
    assert_eq!(it.go("article")["title"], "Tea: a/b");
}

fn new_windows(it: &Bench) {
    it.open("trouble");
    let reply = it.click("Window");
    if it.app.is_some() {
        assert_eq!(it.titles(), ["Tea: a/b"]);
    } else {
        assert_has(&reply["notes"], "A new window opened");
        it.ok("wait", json!({ "page": 2, "text": "fresh water", "timeoutMs": 100_000 }));
    }
}

fn failed_loads(it: &Bench) {
    let closed = Site::start().host();
    it.daemon.owner(&["browser", "allow", &closed]);
    let detail = it.fails("LOAD_FAILED", "open", json!({ "url": format!("http://{closed}") }));
    assert_has(detail, "refused");
    // A bare host means https, which the site does not speak.
    assert_has(it.fails("LOAD_FAILED", "open", json!({ "url": it.site.host() })), "ERR_SSL");
    assert_eq!(it.titles(), [""; 0]);
}

fn a_slow_first_load(it: &Bench) {
    let url = it.site.url("never");
    it.open("article");
    it.set_time_limit(5);
    thread::scope(|scope| {
        let opening = scope.spawn(|| it.fails("TIMEOUT", "open", json!({ "url": url })));
        wait_until("the owner to see the page load", || {
            let page = &it.daemon.owner(&["browser"])["pages"][1];
            page["loading"] == true && page["url"] == url
        });
        assert_has(opening.join().unwrap(), "stays open");
    });
    it.set_time_limit(100);
    assert_eq!(it.read("text"), "");
    it.go("gbk");
    assert_eq!(it.titles(), ["Tea: a/b", "花花"]);
}

fn endless_work(it: &Bench) {
    it.open("trouble");
    it.set_time_limit(2);
    for (tool, arguments) in [
        ("eval", json!({ "js": "for (;;);" })),
        ("eval", json!({ "js": "new Promise(() => {})" })),
        ("click", json!({ "by": "text", "value": "Spin" })),
        ("navigate", json!({ "url": it.site.url("never") })),
    ] {
        it.fails("TIMEOUT", tool, arguments);
        // On a busy machine, even this may overrun the short limit.
        let title = || it.call("eval", json!({ "js": "document.title" }));
        wait_until("the page to answer", || title().rows() == "Trouble");
    }
    it.set_time_limit(100);
}

fn a_crash(it: &Bench) {
    it.open("article");
    let glutton = "for (const all = []; ; ) all.push(Array(1e6).fill(0.5))";
    it.fails("PAGE_GONE", "eval", json!({ "js": glutton }));
    assert_eq!(it.titles(), [""; 0]);
    assert_eq!(it.open("article")["title"], "Tea: a/b");

    if let Some((_, views)) = &it.app {
        views.state().kill();
        wait_until("the pages to go", || it.call("pages", json!({})).json()["pages"] == json!([]));
        assert_eq!(it.open("article")["title"], "Tea: a/b");
    }
}

fn the_owners_pause(it: &Bench) {
    it.open("article");
    let bubble_shows = |paused| {
        it.app
            .iter()
            .for_each(|(_, views)| wait_until("the bubble", || views.state().paused == paused));
    };
    thread::scope(|scope| {
        let js = "document.title = 'Busy'; new Promise(() => {})";
        scope.spawn(move || it.fails("BROWSER_PAUSED", "eval", json!({ "js": js })));
        wait_until("the call to start", || it.titles() == ["Busy"]);
        match &it.app {
            Some((app, _)) => app.event("browser.pause", json!({ "paused": true }), &[]),
            None => drop(it.daemon.owner(&["browser", "pause"])),
        }
    });
    bubble_shows(true);
    it.fails("BROWSER_PAUSED", "content", json!({}));
    it.daemon.owner(&["browser", "resume"]);
    bubble_shows(false);
    assert_has(it.read("text"), "fresh water");
}

#[test]
fn without_chromium_the_tools_say_what_to_install() {
    let it = Bench::start(Backend::Chromium);
    it.daemon.owner(&["browser", "set", "--chromium", "no-such-browser"]);
    let detail = it.fails("BROWSER_UNAVAILABLE", "open", json!({ "url": it.site.url("article") }));
    assert_has(detail, "Install Chromium");
    assert_eq!(it.titles(), [""; 0]);
}

#[test]
fn a_sign_in_and_the_pause_outlast_a_restart() {
    let mut it = Bench::start(Backend::Chromium);
    let url = it.site.url("echo");
    it.ok("storage", json!({ "action": "set_cookie", "url": url, "cookie": "a=1; Max-Age=9000" }));
    it.daemon.owner(&["browser", "pause"]);
    let port = it.daemon.port();
    it.daemon.restart(Signal::TERM, port);
    it.agent = it.daemon.client("later", "browser");
    assert_eq!(it.agent.call("browser_pages", json!({})).code(), "BROWSER_PAUSED");
    it.daemon.owner(&["browser", "resume"]);
    it.open("echo");
    assert_has(it.read("text"), "cookie [a=1]");
}
