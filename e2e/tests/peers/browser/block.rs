//! The address block, tried against listeners of the test's own, on loopback.

use serde_json::{Value, json};

use super::bench::{Backend, Bench, assert_has};
use super::site::Site;

pub(super) const CHECKS: &[fn(&Bench)] =
    &[by_every_road, by_the_address_behind_a_name, own_ports_and_files_always];

const BLOCKED: &str = "ADDRESS_BLOCKED";

/// Whether `fetch`, a WebSocket and a worker's `fetch` get through. An image is tried too.
fn reach(bench: &Bench, site: &Site) -> serde_json::Value {
    let js = format!(
        "const host = {:?}, get = `fetch('http://${{host}}/echo').then(() => true, () => false)`;
        await new Promise((end) => Object.assign(new Image(), {{ onerror: end, src: `http://${{host}}/a` }}));
        return Promise.all([
            eval(get),
            new Promise((end) => Object.assign(new WebSocket(`ws://${{host}}/socket`),
                {{ onopen: () => end(true), onerror: () => end(false) }})),
            new Promise((end) => new Worker(URL.createObjectURL(new Blob([get + '.then(postMessage)'])))
                .onmessage = (message) => end(message.data)),
        ])",
        site.host()
    );
    let reply = bench.ok("eval", json!({ "js": js }));
    json!({ "reached": reply.rows(), "notes": reply.json()["notes"] })
}

/// The two calls that ask for a URL.
fn fetches(url: &str) -> [(&'static str, Value); 2] {
    [("open", json!({ "url": url })), ("download", json!({ "url": url, "path": "named" }))]
}

fn by_every_road(bench: &Bench) {
    let private = Site::start();
    bench.daemon.owner(&["policy", "set", "fs.write", "allow"]);
    let urls = [
        private.url("article"),
        bench.site.url(&format!("redirect?to={}", private.url("article"))),
        format!("http://0x7f000001:{}/", private.port),
        format!("http://[::ffff:127.0.0.1]:{}/", private.port),
    ];
    for url in urls {
        for (tool, arguments) in fetches(&url) {
            let detail = bench.fails(BLOCKED, tool, arguments);
            assert_has(detail, "huahua-daemon browser allow");
        }
    }
    bench.open("article");
    let blocked = reach(bench, &private);
    assert_eq!(blocked["reached"], "[false,false,false]");
    assert_has(&blocked["notes"], "was blocked");
    bench.eval(&format!("document.links[0].href = {:?}", private.url("article")));
    bench.fails(BLOCKED, "click", json!({ "by": "text", "value": "the shop" }));
    assert_eq!(private.connections(), 0);

    bench.go("article");
    let udp = "const frame = document.body.appendChild(document.createElement('iframe'));
        [typeof RTCPeerConnection, typeof frame.contentWindow.RTCPeerConnection].join()";
    assert_eq!(bench.eval(udp), "undefined,undefined");

    bench.daemon.owner(&["browser", "allow", &private.host()]);
    assert_eq!(reach(bench, &private)["reached"], "[true,true,true]");
    // The connections that are open by now must not outlive the allowance.
    bench.daemon.owner(&["browser", "block", &private.host()]);
    assert_eq!(reach(bench, &private)["reached"], "[false,false,false]");
}

fn by_the_address_behind_a_name(bench: &Bench) {
    let private = Site::start();
    let mut name = "localhost";
    if let Some((app, _)) = &bench.app {
        name = "shop.example";
        app.extend("net.resolve", |_, _, (params, _)| match params["host"].as_str() {
            Some("shop.example") => Ok((json!({ "addresses": ["127.0.0.1"] }), Vec::new())),
            _ => Err(("not_found", "no such host".into())),
        });
        let detail = bench.fails("LOAD_FAILED", "open", json!({ "url": "unknown.example" }));
        assert_has(detail, "not found");
    }
    let host = format!("{name}:{}", private.port);
    let url = format!("http://{host}/article");
    for (tool, arguments) in fetches(&url) {
        bench.fails(BLOCKED, tool, arguments);
    }
    assert_eq!(private.connections(), 0);
    bench.daemon.owner(&["browser", "allow", &host]);
    for (tool, arguments) in fetches(&url) {
        bench.ok(tool, arguments);
    }
    bench.fails(BLOCKED, "open", json!({ "url": private.url("article") }));
}

fn own_ports_and_files_always(bench: &Bench) {
    let private = Site::start();
    bench.daemon.owner(&["browser", "set", "--allow-lan", "true"]);
    bench.ok("open", json!({ "url": private.url("article") }));
    let file = format!("file://{}/named", bench.daemon.root().display());
    let own = [bench.daemon.port(), bench.daemon.owner_port()]
        .map(|port| format!("http://127.0.0.1:{port}/"));
    for url in own.iter().chain([&file]) {
        for (tool, arguments) in fetches(url) {
            bench.fails(BLOCKED, tool, arguments);
        }
    }
    bench.eval(&format!("document.links[0].href = {file:?}"));
    assert_eq!(bench.click("the shop")["url"], private.url("article"));
}

#[test]
fn a_browser_that_goes_round_the_proxy_is_not_used() {
    let bench = Bench::start(Backend::WebViews);
    // Without `<-loopback>`, as in a WebView that is too old to know the rule.
    bench.app.as_ref().unwrap().1.state().arguments.push("--proxy-bypass-list=".into());
    let detail =
        bench.fails("BROWSER_UNAVAILABLE", "open", json!({ "url": bench.site.url("article") }));
    assert_has(detail, "address block");
    assert_eq!(bench.site.connections(), 0);
}
