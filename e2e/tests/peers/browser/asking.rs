//! What the owner is asked, under the default policy.

use std::fs;

use huahua_e2e::harness::{Client, Reply};
use serde_json::{Value, json};

use super::bench::{Bench, assert_has};

pub(super) const CHECKS: &[fn(&Bench)] = &[
    one_prompt_covers_a_site_for_the_task,
    a_very_long_address_has_a_site,
    a_blob_has_the_site_that_made_it,
    a_new_window_has_a_site,
    site_rules_hold_for_redirects,
    paying_asks_and_holds_for_what_was_shown,
    enter_is_judged_as_the_button_that_it_stands_for,
    agreeing_to_a_pages_question_is_judged,
    a_file_input_is_a_read_of_the_file,
];

/// Has the owner answer the prompt of a call, and repeats the call. Returns the prompt too.
#[track_caller]
fn answered(bench: &Bench, answer: &[&str], tool: &str, arguments: Value) -> (Reply, Value) {
    bench.fails("APPROVAL_PENDING", tool, arguments.clone());
    let prompt = bench.daemon.answer(answer);
    (bench.call(tool, arguments), prompt)
}

fn by_text(text: &str) -> Value {
    json!({ "by": "text", "value": text })
}

fn one_prompt_covers_a_site_for_the_task(bench: &Bench) {
    bench.daemon.owner(&["policy", "set", "browser.control", "ask"]);
    bench.daemon.owner(&["policy", "set", "fs.write", "allow"]);
    bench.daemon.owner(&["policy", "timeout", "pending", "0.2"]);
    answered(bench, &["approve"], "open", json!({ "url": bench.site.url("article") })).0.ok();
    bench.ok("save", json!({ "path": "a.md" }));
    bench.click("the shop");
    assert_has(bench.read("text"), "Name");
    bench.ok("save", json!({ "path": "b.md" }));
    assert_eq!(bench.titles(), ["Order"]);

    for (tool, arguments) in
        [("eval", json!({ "js": "1" })), ("storage", json!({ "action": "get_cookies" }))]
    {
        assert_eq!(answered(bench, &["deny"], tool, arguments).0.code(), "DENIED_BY_OWNER");
    }
    let stranger = bench.daemon.client("stranger", "browser");
    assert!(!stranger.call("browser_pages", json!({})).ok().text().contains("Order"));
    assert_eq!(stranger.call("browser_close", json!({})).code(), "APPROVAL_PENDING");
    bench.daemon.answer(&["deny"]);
    assert_eq!(bench.daemon.owner(&["policy"])["rules"], json!([]));
}

/// Opens the article with a link that leads to the URL that this script gives, and follows it.
fn follow_link(bench: &Bench, url: &str, target: &str) {
    bench.daemon.owner(&["policy", "set", "browser.control", "allow"]);
    bench.open("article");
    bench.eval(&format!("Object.assign(document.links[0], {{ href: {url}, target: {target:?} }})"));
    bench.click("the shop");
}

#[track_caller]
fn assert_a_stranger_must_ask(bench: &Bench, page: usize, secret: &str) {
    bench.ok("wait", json!({ "page": page, "text": secret, "timeoutMs": 100_000 }));
    bench.daemon.owner(&["policy", "set", "browser.control", "ask"]);
    let stranger = bench.daemon.client("stranger", "browser");
    let reply = stranger.call("browser_content", json!({ "page": page }));
    assert_eq!(reply.code(), "APPROVAL_PENDING", "{}", reply.text());
    bench.daemon.answer(&["deny"]);
    assert!(!stranger.call("browser_pages", json!({})).ok().text().contains("127.0.0.1"));
}

fn a_very_long_address_has_a_site(bench: &Bench) {
    follow_link(bench, "'/form?' + 'x'.repeat(40_000)", "_self");
    assert_a_stranger_must_ask(bench, 1, "Name");
}

fn a_blob_has_the_site_that_made_it(bench: &Bench) {
    let blob = "URL.createObjectURL(new Blob(['Statement'], { type: 'text/html' }))";
    follow_link(bench, blob, "_self");
    assert_a_stranger_must_ask(bench, 1, "Statement");
}

fn a_new_window_has_a_site(bench: &Bench) {
    // A WebView opens no windows.
    if bench.app.is_none() {
        follow_link(bench, "'/form'", "_blank");
        assert_a_stranger_must_ask(bench, 2, "Name");
        bench.ok("close", json!({}));
        follow_link(bench, "`javascript:void open().document.body.append('Statement')`", "_self");
        assert_a_stranger_must_ask(bench, 2, "Statement");
    }
}

fn site_rules_hold_for_redirects(bench: &Bench) {
    bench.daemon.owner(&["policy", "set", "browser.control", "ask"]);
    let redirect = bench.site.url(&format!("redirect?to=http://{}/article", bench.other_host()));
    let download = json!({ "url": redirect, "path": "c.html" });
    let (refusal, prompt) = answered(bench, &["deny"], "download", download.clone());
    assert_has(&prompt["summary"], "localhost");
    assert_eq!(refusal.code(), "DENIED_BY_OWNER");
    bench.fails("APPROVAL_PENDING", "open", json!({ "url": redirect }));
    bench.daemon.answer(&["deny", "--always"]);
    bench.fails("DENIED_BY_POLICY", "content", json!({}));

    // The browser has a connection to that site open, and must not use it.
    assert_has(
        bench.fails("DENIED_BY_POLICY", "navigate", json!({ "url": redirect })),
        "nothing was loaded",
    );
    bench.fails("DENIED_BY_POLICY", "download", download);
    assert!(!bench.daemon.root().join("c.html").exists());
    bench.daemon.owner(&["policy", "set", "browser.control", "allow"]);
}

fn paying_asks_and_holds_for_what_was_shown(bench: &Bench) {
    bench.open("shop");
    bench.click("Pay by card");
    let pay = json!({ "by": "selector", "value": "button b" });
    bench.fails("APPROVAL_PENDING", "click", pay.clone());
    let prompt = bench.daemon.answer(&["approve"]);
    assert_eq!(prompt["summary"], "Click “Place order and pay” on 127.0.0.1");
    assert_has(&prompt["detail"], "Anna. Total: $18.40");
    assert_eq!(prompt["answers"], json!(["allow_once", "deny_once"]));

    bench.eval("who.textContent = 'Mallory'");
    bench.fails("APPROVAL_PENDING", "click", pay.clone());
    assert_has(&bench.daemon.answer(&["approve"])["detail"], "Mallory");
    bench.eval("clock.textContent = '09:41'");
    assert_has(&bench.ok("click", pay.clone()).json()["url"], "/echo?coupon=&terms=on");

    bench.go("shop");
    bench.daemon.owner(&["policy", "timeout", "pending", "100"]);
    // Out of the flow, so that the button stays where it is.
    bench.eval("who.style = 'position: absolute; pointer-events: none'");
    bench.eval("setInterval(() => { who.textContent = performance.now() }, 5)");
    let (reply, _) = bench.daemon.answering(&["approve"], || bench.call("click", pay.clone()));
    assert_eq!(reply.code(), "STALE_ELEMENT");
    bench.daemon.owner(&["policy", "timeout", "pending", "0.2"]);
    assert_eq!(bench.click("Send money")["title"], "Tea: a/b");
}

fn enter_is_judged_as_the_button_that_it_stands_for(bench: &Bench) {
    let submit = |selector: &str| json!({ "by": "selector", "value": selector, "text": "Hi", "clear_first": false, "submit": true });
    bench.open("shop");
    let (refusal, _) = answered(bench, &["deny"], "input", submit("[name=coupon]"));
    assert_has(refusal.text(), "was not submitted");
    let (reply, prompt) = answered(bench, &["approve"], "input", submit("textarea"));
    reply.ok();
    assert_has(&prompt["detail"], "Type a message: Hi");
    assert_eq!(bench.eval("out.textContent"), "Sent Hi");
    assert_has(&bench.ok("input", submit("[name=q]")).json()["url"], "/echo?q=Hi");
}

fn agreeing_to_a_pages_question_is_judged(bench: &Bench) {
    bench.open("shop");
    let mut click = by_text("More");
    click["accept_dialog"] = true.into();
    let (_, prompt) = answered(bench, &["deny"], "click", click.clone());
    assert_has(&prompt["summary"], "Delete this album forever?");
    assert_eq!(bench.eval("out.textContent"), "");
    answered(bench, &["approve"], "click", click).0.ok();
    assert_eq!(bench.eval("out.textContent"), "Erased");
}

fn a_file_input_is_a_read_of_the_file(bench: &Bench) {
    bench.open("shop");
    for name in ["花 1.txt", "secret.txt"] {
        fs::write(bench.daemon.root().join(name), "你好").unwrap();
    }
    bench.daemon.owner(&["policy", "rule", "add", "--path", "secret.txt", "--action", "deny"]);
    let choose = |path: &str| json!({ "by": "selector", "value": "#photo", "text": path });
    bench.fails("PACK_NOT_GRANTED", "input", choose("花 1.txt"));
    assert_has(bench.read("elements"), "file \"photo\"");

    let reader = bench.daemon.client("reader", "browser,file.read");
    assert_eq!(reader.call("browser_input", choose("secret.txt")).code(), "DENIED_BY_POLICY");
    assert_eq!(reader.call("browser_input", choose("missing.txt")).code(), "NOT_FOUND");
    reader.call("browser_input", choose("花 1.txt")).ok();
    bench.ok("wait", json!({ "text": "花 1.txt text/plain 你好" }));
}
