//! Screenshots, saved pages and downloads.

use std::fs;

use serde_json::json;

use super::bench::{Bench, assert_has};
use super::site::FILE_BYTES;

pub(super) const CHECKS: &[fn(&Bench)] = &[
    writing_needs_both_permissions,
    saves_pages_and_pictures,
    downloads,
    downloads_as_the_page_would,
];

fn writing_needs_both_permissions(bench: &Bench) {
    bench.open("article");
    let download = json!({ "path": "refused", "url": bench.site.url("file/a") });
    for (denied, allowed) in [("fs.write", "browser.control"), ("browser.control", "fs.write")] {
        bench.daemon.owner(&["policy", "set", denied, "deny"]);
        bench.daemon.owner(&["policy", "set", allowed, "allow"]);
        bench.fails("DENIED_BY_POLICY", "download", download.clone());
        for tool in ["save", "screenshot"] {
            bench.fails("DENIED_BY_POLICY", tool, json!({ "path": "refused" }));
        }
    }
    bench.daemon.owner(&["policy", "set", "browser.control", "allow"]);
    assert!(bench.call("save", json!({ "path": bench.daemon.state_dir().join("a") })).is_error());
    assert_eq!(fs::read_dir(bench.daemon.root()).unwrap().count(), 0);
}

fn saves_pages_and_pictures(bench: &Bench) {
    let root = bench.daemon.root();
    bench.open("article");
    bench.ok("save", json!({ "path": root }));
    assert!(fs::read_to_string(root.join("Tea_ a_b.md")).unwrap().starts_with("# Tea\n"));
    bench.go("gbk");
    bench.ok("save", json!({ "path": "gbk.html", "format": "html" }));
    let html = fs::read_to_string(root.join("gbk.html")).unwrap();
    assert!(html.starts_with('\u{feff}') && html.contains("你好"), "{html}");

    bench.eval("document.body.style.background = 'red'");
    let shot =
        bench.ok("screenshot", json!({ "path": "shots/", "maxBytes": 10_000 })).image().unwrap();
    assert!(shot.len() <= 10_000);
    for picture in [image::load_from_memory(&shot), image::open(root.join("shots/花花.png"))] {
        let [red, green, _] = picture.unwrap().to_rgb8().get_pixel(100, 200).0;
        assert!(red > 240 && green < 15);
    }
}

fn downloads(bench: &Bench) {
    let folder = bench.daemon.root().join("downloads");
    let url = bench.site.url("file/..%2Fup%20.bin");
    bench.ok("download", json!({ "url": url, "path": "downloads/" }));
    let url = bench.site.url("redirect?to=/file/a");
    bench.ok("download", json!({ "url": url, "path": folder, "filename": "kept" }));

    for (path, code) in
        [("file/a", "LIMIT_EXCEEDED"), ("endless", "LIMIT_EXCEEDED"), ("no", "LOAD_FAILED")]
    {
        let arguments =
            json!({ "url": bench.site.url(path), "path": "downloads/kept", "max_mb": 1 });
        assert_has(bench.fails(code, "download", arguments), "Nothing was saved");
    }
    for name in ["_up .bin", "kept"] {
        assert!(fs::read(folder.join(name)).unwrap() == [7; FILE_BYTES]);
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
}

fn downloads_as_the_page_would(bench: &Bench) {
    let folder = bench.daemon.root().join("reports");
    let download = |url: String| bench.call("download", json!({ "url": url, "path": "reports/" }));
    bench.ok("storage", json!({ "action": "clear_cookies" }));
    bench.ok("open", json!({ "url": bench.site.url("echo"), "cookies": "user=ann; HttpOnly" }));
    download(bench.site.url("get")).ok();
    let elsewhere = bench.other_host();
    download(bench.site.url(&format!("redirect?to=http://{elsewhere}/get"))).ok();
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    assert_eq!([read("报告.pdf"), read("报告 (2).pdf")], ["user=ann", "none"]);

    download(bench.site.url("packed/a.bin")).ok();
    assert!(fs::read(folder.join("a.bin")).unwrap() == [7; FILE_BYTES]);
    download(bench.site.url("packed/a.gz")).ok();
    assert!(fs::read(folder.join("a.gz")).unwrap().starts_with(&[0x1f, 0x8b]));
    assert_eq!(download(bench.site.url("packed/cut")).code(), "LOAD_FAILED");
    let bomb = json!({ "url": bench.site.url("packed/big"), "path": "reports/", "max_mb": 1 });
    bench.fails("LIMIT_EXCEEDED", "download", bomb);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 4);
    bench.ok("storage", json!({ "action": "clear_cookies" }));
}
