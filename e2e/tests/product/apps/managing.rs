//! Listing, opening, stopping, clearing and uninstalling.

use huahua_e2e::harness::Client;
use serde_json::json;

use super::{APP, Setup, answered, assert_fails};

const TOOLS_ON_ONE_APP: [&str; 5] =
    ["app_open", "app_stop", "app_clear", "app_uninstall", "app_logs"];

#[test]
fn the_list_has_versions_and_leaves_out_protected_apps() {
    for (setup, label) in [(Setup::with_shell(), ""), (Setup::with_app(), " \"构建\"")] {
        setup.packs().add(APP, "构建").version_code = 12;
        setup.packs().add("com.android.chrome", "Chrome").system = true;
        setup.packs().add("com.example.diary", "Diary");
        setup.protect("com.example.diary");
        let (listed, _) = setup.approved("app_list", json!({}));
        assert_eq!(listed.text(), format!("1 apps\n{APP}{label} 1.12 (12)"));
        let found = setup.client.call("app_list", json!({ "query": " CHROME " })).text();
        assert!(found.starts_with("1 apps") && found.ends_with("1.1 (1) system"), "{found}");
    }
}

#[test]
fn a_long_list_comes_in_pages() {
    let setup = Setup::with_shell();
    setup.set_switch("apps.manage", "allow");
    for number in 0..1_500 {
        setup.packs().add(&format!("com.example.a_long_name_for_app_{number}"), "");
    }
    let (mut offset, mut rows) = (Some(0), 0);
    while let Some(at) = offset {
        let page = setup.client.call("app_list", json!({ "offset": at })).text();
        rows += page.matches("com.example").count();
        offset =
            page.split_once("offset=").map(|(_, rest)| rest.trim_end_matches(']').parse().unwrap());
    }
    assert_eq!(rows, 1_500);
}

#[test]
fn erasing_asks_each_time_and_the_rest_once_for_a_task() {
    let setup = Setup::with_shell();
    setup.packs().add(APP, "Build");
    let (app, always) = (json!({ "package": APP }), ["approve", "--always"]);
    setup.approved("app_stop", app.clone()).0.ok();
    setup.on_app("app_open", " COM.example.Build ").ok();
    for tool in ["app_clear", "app_clear", "app_uninstall"] {
        let (reply, prompt) = answered(&setup.daemon, &setup.client, &always, tool, app.clone());
        reply.ok();
        assert!(prompt["reason"].as_str().unwrap().contains("Erase data"), "{prompt}");
    }
    let expected = ["stop", "open", "clear", "clear"].map(|verb| format!("{verb} {APP}"));
    assert_eq!(setup.packs().events, expected);
    assert_fails(&setup.on_app("app_clear", APP), "NOT_FOUND", "not installed");
}

#[test]
fn every_tool_obeys_the_app_rules() {
    let setup = Setup::with_shell();
    for switch in ["apps.manage", "ui.erase"] {
        setup.set_switch(switch, "allow");
    }
    let (denied, protected, wallet) =
        ("com.example.denied", "com.example.diary", "com.eg.android.AlipayGphone");
    for name in [denied, protected, wallet, "app.huahua"] {
        setup.packs().add(name, "");
    }
    setup.protect(protected);
    setup.daemon.owner(&["policy", "rule", "add", "--app", denied, "--action", "deny"]);
    for tool in TOOLS_ON_ONE_APP {
        for name in [denied, protected, "app.huahua", "App.HuaHua"] {
            assert_fails(&setup.on_app(tool, name), "DENIED_BY_POLICY", "");
        }
        assert_fails(&setup.on_app(tool, wallet), "APPROVAL_PENDING", "");
        assert_fails(&setup.on_app(tool, "--user"), "INVALID_ARGUMENTS", "package name");
    }
    setup.packs().add("com.android.systemui", "").system = true;
    assert_fails(&setup.on_app("app_uninstall", "com.android.systemui"), "UNSUPPORTED", "system");
    assert_eq!(setup.packs().packages.len(), 5);
    assert!(setup.packs().events.is_empty());
}

#[test]
fn a_link_opens_only_in_the_app_that_was_named() {
    for (setup, outcome) in [(Setup::with_shell(), "opened"), (Setup::with_app(), "requested")] {
        setup.set_switch("apps.manage", "allow");
        setup.packs().add(APP, "Build");
        setup.packs().add("com.example.other", "Other");
        let open = |url: &str| setup.client.call("app_open", json!({ "package": APP, "url": url }));
        assert_eq!(open("build://orders/7").json()["outcome"], outcome);
        assert_fails(&open("other://home"), "NOT_FOUND", "link");
        assert_fails(&open("upi://pay?pa=a@b"), "APPROVAL_PENDING", "");
        for url in ["file:///data/x", "Content://sms", "intent:#Intent;end", "-n a/b"] {
            assert_fails(&open(url), "INVALID_ARGUMENTS", "whole link");
        }
        assert_eq!(setup.packs().events, ["open build://orders/7"]);
    }
}

#[test]
fn what_needs_a_shell_says_so_and_asks_nobody() {
    let setup = Setup::with_app();
    setup.packs().add(APP, "Build");
    for tool in ["app_stop", "app_clear", "app_logs"] {
        assert_fails(&setup.on_app(tool, APP), "UNSUPPORTED", "Shizuku");
    }
    assert_eq!(setup.daemon.owner(&["approvals"]), json!([]));
}
