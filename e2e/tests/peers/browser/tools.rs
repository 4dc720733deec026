//! What agents do on ordinary sites.

use huahua_e2e::harness::{Client, wait_for};
use serde_json::json;

use super::bench::{Bench, WAIT_MS, assert_has};

pub(super) const CHECKS: &[fn(&Bench)] = &[
    reads_an_article_in_every_mode,
    fills_in_a_form,
    drives_a_single_page_app,
    refuses_stale_numbers,
    reads_an_endless_list,
    signs_in_without_showing_the_password,
    keeps_pages_and_their_user_agents_apart,
    searches_with_an_added_engine,
    runs_scripts,
    reports_the_cookies_that_were_stored,
    keeps_a_partitioned_cookie_in_its_partition,
    deletes_a_partitioned_cookie_that_a_site_set,
];

fn reads_an_article_in_every_mode(bench: &Bench) {
    assert_eq!(bench.open("article")["title"], "Tea: a/b");
    let shop = bench.site.url("form");
    assert_eq!(
        bench.read("text"),
        "Tea\nUse fresh water, see the shop.\nBoil\nslowly\nPour\nif hot:\n  wait()\n\
         Kind | Minutes\nGreen | 2"
    );
    assert_eq!(
        bench.read("markdown"),
        format!(
            "# Tea\n\nUse **fresh** water, see [the shop]({shop}).\n\n1. Boil\n   - slowly\n2. Pour\n\n\
             ```\nif hot:\n  wait()\n```\n\n| Kind | Minutes |\n| --- | --- |\n| Green | 2 |"
        )
    );
    assert_eq!(bench.read("links"), format!("\"the shop\" {shop}"));
    assert_has(bench.read("meta"), "description: All about tea");
    assert_has(bench.read("html"), "<p hidden=\"\">Unseen</p>");
    assert_eq!(bench.ok("content", json!({ "filter": "GREEN" })).rows(), "Green | 2");
    let all = json!({ "mode": "elements", "onlyInteractive": false, "maxItems": 1 });
    let first = bench.ok("content", all);
    assert_eq!((first.rows(), &first.json()["next_offset"]), ("0 h1 \"Tea\"", &json!(1)));

    assert_eq!(bench.go("gbk")["title"], "花花");
    assert_eq!(bench.read("text"), "你好，世界");
    let travel = |action| bench.ok("history", json!({ "action": action })).json()["title"].take();
    assert_eq!(travel("back"), "Tea: a/b");
    bench.fails("NOT_FOUND", "history", json!({ "action": "back" }));
    assert_eq!(travel("forward"), "花花");
    bench.eval("document.title = 'changed'");
    assert_eq!(travel("reload"), "花花");
    assert_eq!(bench.go("missing")["http_status"], 404);
}

fn fills_in_a_form(bench: &Bench) {
    bench.open("form");
    let entries = [
        ("Name", "Li 花."),
        ("Notes", "a\nb"),
        ("Size", "large"),
        ("Gift", "true"),
        ("Day", "2030-01-31"),
    ];
    for (label, text) in entries {
        bench.ok("input", json!({ "value": bench.number(label), "text": text }));
    }
    bench.ok(
        "input",
        json!({ "value": bench.number("Mail"), "text": "@b.c", "clear_first": false }),
    );
    assert_has(bench.read("elements"), "checkbox \"Gift\" checked");
    let detail =
        bench.fails("NOT_FOUND", "input", json!({ "value": bench.number("Size"), "text": "x" }));
    assert_has(detail, r#"["Small","Large"]"#);
    bench.fails("ELEMENT_UNUSABLE", "click", json!({ "by": "text", "value": "Later" }));
    bench.fails("INVALID_ARGUMENTS", "click", json!({ "by": "selector", "value": "')" }));

    bench.daemon.owner(&["policy", "set", "ui.send", "allow"]);
    bench.ok("click", json!({ "value": bench.number("Send") }));
    assert_has(
        bench.read("text"),
        "name=Li+%E8%8A%B1.&mail=ann%40b.c&notes=a%0D%0Ab&size=l&gift=on&day=2030-01-31&trusted=true",
    );
}

fn drives_a_single_page_app(bench: &Bench) {
    bench.open("app");
    assert_eq!(bench.click("Load")["url"], bench.site.url("app?loaded"));
    bench.click("In the shadow");
    bench.ok("click", json!({ "value": bench.number("In a frame") }));
    assert_has(bench.read("text"), "Twelve pears\nShadow true\nFramed true");
    assert_has(bench.read("html"), "Shadow true");
    let covered =
        bench.fails("ELEMENT_UNUSABLE", "click", json!({ "by": "text", "value": "Behind" }));
    assert_has(covered, "Cookie banner");
    bench.ok("click", json!({ "by": "point", "value": "225, 2025" }));
    assert_eq!(bench.eval("out.textContent"), "Hit");
    assert_eq!(
        bench.ok("history", json!({ "action": "back" })).json()["url"],
        bench.site.url("app")
    );

    bench.eval("setTimeout(() => { out.textContent = 'Ready'; load.remove() }, 300)");
    bench.ok("wait", json!({ "text": "ready", "timeoutMs": WAIT_MS }));
    bench.ok("wait", json!({ "selector": "#load", "disappear": true }));
    bench.fails("TIMEOUT", "wait", json!({ "selector": "#load", "timeoutMs": 500 }));
}

fn refuses_stale_numbers(bench: &Bench) {
    bench.open("app");
    let remove = json!({ "value": bench.number("Remove") });
    let other = bench.daemon.client("other", "browser");
    assert_eq!(other.call("browser_click", remove.clone()).code(), "STALE_ELEMENT");

    bench.eval("item.textContent = 'Plums'");
    let refusal = bench.call("click", remove.clone());
    assert_eq!(
        (refusal.code().as_str(), bench.eval("out.textContent").as_str()),
        ("STALE_ELEMENT", "")
    );
    assert_has(refusal.rows(), "button \"Remove\"");
    bench.ok("click", remove.clone());
    assert_eq!(bench.eval("out.textContent"), "Removed Plums");

    bench.go("app");
    bench.fails("STALE_ELEMENT", "click", remove);
}

fn reads_an_endless_list(bench: &Bench) {
    bench.open("list");
    assert!(bench.read("text").ends_with("Row 20."));
    let first = wait_for("more rows than 200 characters hold", || {
        let reply = bench.ok("content", json!({ "scroll_rounds": 2, "maxChars": 200 }));
        reply.json()["next_offset"].is_u64().then_some(reply)
    });
    assert_eq!((first.rows().len(), bench.eval("scrollY").as_str()), (200, "0"));
    let rest = bench.ok("content", json!({ "offset": first.json()["next_offset"] }));
    let whole = format!("{}{}", first.rows(), rest.rows());
    assert!(whole.lines().zip(1..).all(|(line, row)| line == format!("Row {row}.")), "{whole}");

    let scroll = |arguments| bench.ok("scroll", arguments).json()["scroll"]["y"].as_u64().unwrap();
    assert_eq!(scroll(json!({ "to": "y", "value": 300 })), 300);
    assert!(scroll(json!({})) > 600);
    assert_eq!(scroll(json!({ "to": "top" })), 0);
    assert!(scroll(json!({ "to": "element", "value": "p:nth-of-type(20)" })) > 1500);
    assert!(scroll(json!({ "to": "bottom" })) > 3500);
}

fn signs_in_without_showing_the_password(bench: &Bench) {
    bench.open("sign-in");
    let field = json!({ "by": "selector", "value": "input", "text": "hunter2" });
    bench.ok("input", field);
    bench.click("Show");
    assert_has(bench.read("elements"), "password \"password\" filled");
    for mode in ["text", "markdown", "elements", "html"] {
        assert!(!bench.read(mode).contains("hunter2"), "{mode}");
    }
    bench.fails("SCRIPT_FAILED", "eval", json!({ "js": "btoa(document.forms[0].password.value)" }));
    let submit = json!({ "value": "0", "text": "", "clear_first": false, "submit": true });
    bench.ok("input", submit);
    assert_has(bench.read("text"), "cookie [user=ann]");
    assert!(!bench.daemon.owner(&["log"]).to_string().contains("hunter2"));

    bench.ok("close", json!({}));
    let storage = |action: &str, url: &str| {
        bench
            .ok("storage", json!({ "action": action, "url": url, "cookie": "a=1; Path=/x" }))
            .json()
    };
    let (here, there) = (bench.site.url("echo"), "https://site.example/x");
    assert_eq!(storage("get_cookies", &here)["cookies"][0]["httpOnly"], true);
    storage("set_cookie", there);
    storage("set_cookie", &here);
    assert_eq!(storage("clear_site_cookies", &here)["deleted"], 2);
    assert_eq!(storage("get_cookies", there)["count"], 1);
    storage("clear_cookies", "");
    storage("clear_cache", "");
    assert_eq!(storage("get_cookies", there)["count"], 0);
    assert_eq!(bench.titles(), [""; 0]);
}

fn keeps_pages_and_their_user_agents_apart(bench: &Bench) {
    let url = bench.site.url("echo");
    let first =
        bench.ok("open", json!({ "url": url, "ua": "desktop", "cookies": "a=1; b=2" })).json();
    let sent = bench.read("text");
    assert_has(&sent, "Windows NT");
    assert_has(&sent, "cookie [a=1; b=2]");
    bench.open("echo");
    assert_has(bench.read("text"), "Android");
    bench.ok("storage", json!({ "action": "set_ua", "value": "Mine/1" }));
    bench.go("echo");
    assert_has(bench.read("text"), "agent [Mine/1]");
    let own = bench.ok("storage", json!({ "action": "get_ua", "page": 1 }));
    assert_has(own.text(), "Windows NT");

    bench.ok("switch", json!({ "page": first["page"].as_str().unwrap()[..6] }));
    bench.go("article");
    assert_eq!(bench.titles()[0], "Tea: a/b");
    bench.daemon.owner(&["browser", "set", "--max-pages", "2"]);
    bench.fails("LIMIT_EXCEEDED", "open", json!({ "url": url }));
    bench.fails("NOT_FOUND", "close", json!({ "page": "3" }));
    bench.ok("close", json!({ "page": "2" }));
    assert_eq!(bench.daemon.owner(&["browser"])["pages"][0]["title"], "Tea: a/b");
    bench.daemon.owner(&["browser", "close", "1"]);
    bench.fails("NOT_FOUND", "content", json!({}));
}

fn searches_with_an_added_engine(bench: &Bench) {
    let url = bench.site.url("search?q=%s");
    bench.ok("engines", json!({ "action": "add", "title": "My Site", "url": url }));
    bench.daemon.owner(&["browser", "set", "--default-engine", "my-site"]);
    let found = bench.ok("search", json!({ "query": "茶 & #1", "limit": 2 }));
    assert_eq!(
        found.json()["results"],
        json!([
            { "title": "茶 & #1 1", "url": "https://site1.example/", "snippet": "Snippet 1" },
            { "title": "茶 & #1 2", "url": "https://site2.example/", "snippet": "Snippet 2" },
        ])
    );
    assert_has(found.rows(), "Snippet 3");
    bench.fails("INVALID_ARGUMENTS", "engines", json!({ "action": "remove", "id": "bing" }));
    let left = bench.ok("engines", json!({ "action": "remove", "id": "my-site" })).json();
    assert_eq!((&left["default"], left["engines"].as_array().unwrap().len()), (&json!("bing"), 9));
}

fn runs_scripts(bench: &Bench) {
    bench.open("article");
    for (js, value) in [
        ("const a = 1; ({ a, b: [2n] })", r#"{"a":1,"b":["2"]}"#),
        ("const a = await fetch('/late'); return a.text()", "Twelve pears"),
        ("Promise.resolve(document.querySelector('h1'))", "<h1>Tea</h1>"),
        ("'😀'.slice(0, 1)", "\u{fffd}"),
        ("window", "[object Window]"),
        ("void 0", "undefined"),
    ] {
        assert_eq!(bench.eval(js), value);
    }
    assert_has(
        bench.fails("SCRIPT_FAILED", "eval", json!({ "js": "nothing()" })),
        "ReferenceError",
    );
    let long = bench.ok("eval", json!({ "js": "'花'.repeat(3e5)", "maxChars": 100_000 }));
    assert!(long.text().len() < 30_000 && long.json()["cut"].is_string());
}

fn reports_the_cookies_that_were_stored(bench: &Bench) {
    let url = "https://www.site.example/";
    let set = |cookie| {
        bench.call("storage", json!({ "action": "set_cookie", "url": url, "cookie": cookie }))
    };
    let copied = "id=7; expires=Wed, 21-Oct-2037 07:28:00 GMT; Domain=site.example; Secure; \
                  Priority=High";
    let stored = set(copied).ok().json();
    assert_eq!(
        (&stored["set"], &stored["cookies"][0]["domain"]),
        (&json!(1), &json!(".site.example"))
    );
    assert!(stored["cookies"][0]["expires"].as_f64().unwrap() > 0.0);
    let stored =
        set("a=1; a=2; __Host-b=3; Path=/x; id=; Domain=site.example; Max-Age=0").ok().json();
    assert_eq!((&stored["set"], &stored["cookies"][0]["value"]), (&json!(1), &json!("2")));
    assert_has(&stored["note"], "__Host-b, id");
    assert_eq!(set("a=1; Domain=bank.example").code(), "INVALID_ARGUMENTS");
    assert_eq!(
        bench.ok("storage", json!({ "action": "get_cookies", "url": url })).json()["count"],
        1
    );
}

fn keeps_a_partitioned_cookie_in_its_partition(bench: &Bench) {
    let storage = |action: &str, url: &str| {
        let cookie = "chat=1; Secure; SameSite=None; Path=/a; Partitioned";
        bench.ok("storage", json!({ "action": action, "url": url, "cookie": cookie })).json()
    };
    let stored = storage("set_cookie", "https://www.widget.example/");
    assert_eq!(stored["cookies"][0]["partitionKey"]["topLevelSite"], "https://widget.example");
    for (url, count) in [
        ("https://www.widget.example/a/b", 1),
        ("https://www.widget.example/ab", 0),
        ("https://widget.example/a", 0),
        ("http://www.widget.example/a", 0),
    ] {
        assert_eq!(storage("get_cookies", url)["count"], count, "{url}");
    }
}

fn deletes_a_partitioned_cookie_that_a_site_set(bench: &Bench) {
    bench.open("echo");
    bench.eval("document.cookie = 'chat=1; Secure; Partitioned'");
    assert_has(bench.eval("document.cookie"), "chat=1");
    bench.ok("storage", json!({ "action": "clear_site_cookies" }));
    bench.go("echo");
    assert_has(bench.read("text"), "cookie []");
}
