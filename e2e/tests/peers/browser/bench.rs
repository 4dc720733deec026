//! A daemon with a browser, a site that it may reach, and an agent.

use std::os::unix::fs::PermissionsExt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use huahua_e2e::harness::{Client, Daemon, Driver, Http, Reply, Rig};
use huahua_e2e::phone::Attachment;
use huahua_e2e::webview::WebViews;
use serde_json::{Value, json};

use super::site::Site;

/// A small heap, so that a page can crash its renderer.
const SMALL_HEAP: &str = "--js-flags=--max-old-space-size=128";
/// Only an upper bound, so it is as long as may be.
pub(super) const WAIT_MS: u64 = 30_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Backend {
    Chromium,
    WebViews,
}

pub(super) struct Bench {
    pub daemon: Daemon,
    pub agent: Http,
    pub site: Site,
    pub app: Option<(Attachment, WebViews)>,
}

impl Bench {
    pub(super) fn start(backend: Backend) -> Self {
        let (daemon, app) = match backend {
            Backend::Chromium => (Daemon::start(), None),
            Backend::WebViews => {
                let Rig { daemon, app, .. } = Rig::start(Driver::Bridge);
                (daemon, app.map(|app| (app.clone(), WebViews::lend_to(&app))))
            }
        };
        let program = daemon.state_dir().with_file_name("my chromium");
        let flags = [SMALL_HEAP.to_owned(), super::secure::trust()];
        std::fs::write(&program, format!("#!/bin/sh\nexec chromium {} \"$@\"\n", flags.join(" ")))
            .unwrap();
        std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
        app.iter().for_each(|(_, views)| views.state().arguments.extend(flags.clone()));

        let site = Site::start();
        daemon.owner(&["policy", "set", "browser.control", "allow"]);
        daemon.owner(&["browser", "set", "--chromium", program.to_str().unwrap()]);
        daemon.owner(&["browser", "allow", &site.host()]);
        let bench = Self { agent: daemon.client("agent", "browser"), daemon, site, app };
        bench.set_time_limit(100);
        bench
    }

    /// Runs the checks in one browser, each with no page open, and goes on after one has failed.
    pub(super) fn run(&self, checks: &[fn(&Self)]) {
        let fails = |check: &&fn(&Self)| {
            let outcome = catch_unwind(AssertUnwindSafe(|| check(self)));
            self.ok("close", json!({}));
            outcome.is_err()
        };
        assert_eq!(checks.iter().filter(fails).count(), 0, "checks have failed, as shown above");
        if let Some((_, views)) = &self.app {
            assert_eq!(*views.state().refused.lock(), [""; 0], "WebView lacks these");
        }
    }

    /// Lets the browser reach the same server under another name, and so as another site.
    pub(super) fn other_host(&self) -> String {
        if let Some((app, _)) = &self.app {
            app.extend("net.resolve", |_, _, (params, _)| match params["host"].as_str() {
                Some("localhost") => Ok((json!({ "addresses": ["127.0.0.1"] }), Vec::new())),
                _ => Err(("not_found", "no such host".into())),
            });
        }
        let host = format!("localhost:{}", self.site.port);
        self.daemon.owner(&["browser", "allow", &host]);
        host
    }

    pub(super) fn set_time_limit(&self, seconds: u64) {
        self.daemon.owner(&["browser", "set", "--timeout-seconds", &seconds.to_string()]);
    }

    pub(super) fn call(&self, tool: &str, mut arguments: Value) -> Reply {
        if ["open", "navigate", "click", "input", "search"].contains(&tool) {
            arguments["wait_ms"] = WAIT_MS.into();
        }
        self.agent.call(&format!("browser_{tool}"), arguments)
    }

    #[track_caller]
    pub(super) fn ok(&self, tool: &str, arguments: Value) -> Reply {
        self.call(tool, arguments).ok()
    }

    /// Returns the failure's detail.
    #[track_caller]
    pub(super) fn fails(&self, code: &str, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments.clone());
        assert!(reply.is_error() && reply.code() == code, "{tool} {arguments}: {}", reply.text());
        reply.json()["detail"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub(super) fn open(&self, path: &str) -> Value {
        self.ok("open", json!({ "url": self.site.url(path) })).json()
    }

    #[track_caller]
    pub(super) fn go(&self, path: &str) -> Value {
        self.ok("navigate", json!({ "url": self.site.url(path) })).json()
    }

    #[track_caller]
    pub(super) fn read(&self, mode: &str) -> String {
        self.ok("content", json!({ "mode": mode, "auto_scroll": false })).rows().to_owned()
    }

    #[track_caller]
    pub(super) fn click(&self, text: &str) -> Value {
        self.ok("click", json!({ "by": "text", "value": text })).json()
    }

    #[track_caller]
    pub(super) fn eval(&self, js: &str) -> String {
        self.ok("eval", json!({ "js": js })).rows().to_owned()
    }

    /// The number of the element with this label.
    #[track_caller]
    pub(super) fn number(&self, label: &str) -> String {
        let rows = self.read("elements");
        let row = rows.lines().find(|row| row.contains(&format!("\"{label}\"")));
        row.unwrap_or_else(|| panic!("no {label} in {rows}")).split(' ').next().unwrap().into()
    }

    pub(super) fn titles(&self) -> Vec<String> {
        let pages = self.ok("pages", json!({})).json()["pages"].take();
        pages
            .as_array()
            .unwrap()
            .iter()
            .map(|page| page["title"].as_str().unwrap().into())
            .collect()
    }
}

#[track_caller]
pub(super) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in {text}");
}
