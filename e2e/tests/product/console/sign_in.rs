use huahua_e2e::harness::{Daemon, http_client};
use serde_json::json;

use super::{Browser, get, parts, sign_in, status};

fn signed_in(daemon: &Daemon) -> Browser {
    let link = daemon.owner(&["console"]);
    let (base, code) = parts(&link["url"]);
    Browser::from(sign_in(base, json!({ "code": code })))
}

#[test]
fn a_link_works_once_and_a_session_until_it_signs_out() {
    let daemon = Daemon::start();
    let (base, code) = parts(&daemon.ready["console_url"]);
    assert_eq!(sign_in(base, json!({ "code": "a guess" })).status(), 401);
    let browser = Browser::from(sign_in(base, json!({ "code": code })));
    assert_eq!(sign_in(base, json!({ "code": code })).status(), 401);
    assert_eq!(browser.sends(get(base, "api/status")), 200);
    assert_eq!(browser.sends(http_client().post(format!("{base}api/console/sign-out"))), 200);
    assert_eq!(browser.sends(get(base, "api/status")), 401);
}

#[test]
fn neither_the_cookie_nor_the_key_is_enough() {
    let daemon = Daemon::start();
    let (base, _) = parts(&daemon.ready["console_url"]);
    let (mine, other) = (signed_in(&daemon), signed_in(&daemon));
    let request = || get(base, "api/status");
    assert_eq!(status(request().header("cookie", &mine.cookie)), 401);
    assert_eq!(status(request().header("x-console-key", &mine.key)), 401);
    assert_eq!(
        status(request().header("cookie", &other.cookie).header("x-console-key", &mine.key)),
        401
    );
    assert_eq!(mine.sends(request().header("origin", daemon.url())), 403);
    assert_eq!(mine.sends(http_client().post(format!("{}/mcp", daemon.url()))), 401);

    let crowded = format!("{}; other=中文; {}", other.cookie, mine.cookie);
    assert_eq!(Browser { cookie: crowded, key: mine.key }.sends(request()), 200);
}

#[test]
fn only_the_consoles_files_are_public() {
    let daemon = Daemon::start();
    let (base, _) = parts(&daemon.ready["console_url"]);
    let page = get(base, "").send().unwrap();
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("unsafe"), "{policy}");
    assert_eq!(status(get(base, "console/main.js")), 200);
    assert_eq!(status(get(base, "console/..%2FCargo.toml")), 404);
    for path in ["events", "terminal?columns=80&rows=24", "lan"] {
        assert_eq!(status(get(base, &format!("api/console/{path}"))), 401, "{path}");
    }
    assert_eq!(status(http_client().post(format!("{base}api/console/link"))), 401);
}
