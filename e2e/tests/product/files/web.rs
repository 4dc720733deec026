//! `/web`. What a browser makes of its headers is among the tests with peers.

use serde_json::json;

use super::fixture::Phone;

#[test]
fn a_browser_trades_the_token_for_a_cookie_that_opens_nothing_else() {
    let phone = Phone::asking();
    phone.put("site/index.html", "<p>hello");
    let url = |route: &str| format!("{}{route}", phone.daemon.url());
    let first = phone.http.get(url(&format!("/web/site/?token={}&tab=2", phone.agent.token)));
    let first = first.header("accept", "text/html").send().unwrap();
    assert_eq!(first.headers()["location"], "/web/site/?tab=2");
    let (cookie, flags) = first.headers()["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert!(flags.contains("Path=/web; HttpOnly") && !cookie.contains(&phone.agent.token));

    let visit = |route: &str| phone.http.get(url(route)).header("cookie", cookie).send().unwrap();
    assert_eq!(visit("/web/site").headers()["location"], "/web/site/");
    assert_eq!(visit("/web/site/").text().unwrap(), "<p>hello");
    assert_eq!(visit("/web/site/..%2f..%2fstate/owner.json").status(), 403);
    let value = cookie.split_once('=').unwrap().1;
    for route in
        ["/download?path=site/index.html", &format!("/download?path=site/index.html&token={value}")]
    {
        assert_eq!(visit(route).status(), 401);
    }
    let call = phone.http.post(url("/mcp")).header("cookie", cookie);
    assert_eq!(
        call.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }))
            .send()
            .unwrap()
            .status(),
        401
    );

    phone.daemon.owner(&["clients", "revoke", &phone.agent.id]);
    assert_eq!(visit("/web/site/").status(), 401);
}

#[test]
fn an_index_shows_names_as_text_and_leaves_out_dotfiles() {
    let phone = Phone::asking();
    phone.put("<img src=x>#\".txt", encoding_rs::GBK.encode("你好").0);
    phone.put(".hidden", "x");
    let page = phone.get("/web/").text().unwrap();
    assert!(
        page.contains("&lt;img src=x&gt;") && !page.contains("<img") && !page.contains("hidden"),
        "{page}"
    );
    let link = page.split("href=\"./").nth(1).unwrap().split('"').next().unwrap();
    assert_eq!(
        phone.get(&format!("/web/{link}")).headers()["content-type"],
        "text/plain; charset=GBK"
    );
    assert_eq!(phone.get("/web/.hidden").text().unwrap(), "x");
    assert_eq!(phone.get("/web/absent").status(), 404);
}

#[test]
fn one_answer_covers_a_site_and_no_other() {
    let phone = Phone::asking();
    phone.daemon.owner(&["policy", "set", "fs.read", "ask"]);
    phone.daemon.owner(&["policy", "timeout", "pending", "1"]);
    for path in ["site/pages/a.html", "site/css/a.css", "private/diary"] {
        phone.put(path, "x");
    }
    let is_served = |path: &str| phone.get(&format!("/web/{path}")).status() == 200;
    assert!(!is_served("site/pages/a.html"));
    phone.daemon.answer(&["approve"]);
    assert!(is_served("site/pages/a.html") && is_served("site/css/a.css"));
    assert!(!is_served("private/diary"));
    assert_eq!(phone.get("/web//private/diary").status(), 403);
}
