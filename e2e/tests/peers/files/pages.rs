//! `/web` and the upload form in real Chromium.

use std::process::Command;

use huahua_e2e::harness::repository;

use super::fixture::Phone;

#[test]
fn a_hosted_page_works_but_reaches_only_its_own_folder() {
    let phone = Phone::allowing();
    let page =
        r#"<link rel=stylesheet href=a.css><script type=module src=a.js></script><p id=out>"#;
    phone.put("site/index.html", page);
    phone.put("site/a.css", "p { color: rgb(1, 2, 3) }");
    phone.put("site/a.js", "out.textContent = await (await fetch('data.txt')).text()");
    phone.put("site/data.txt", "你好");
    phone.put("private/diary.txt", "secret");
    phone.put("loose.html", "<p>loose");
    for path in [
        "Download/index.html",
        "Download/Chat/sent.html",
        "Download/game/index.html",
        "Android/media/chat/index.html",
    ] {
        phone.put(path, "<link rel=stylesheet href=a.css><p id=out>saved");
    }
    phone.put("Download/Chat/a.css", "p { color: rgb(1, 2, 3) }");
    for path in [
        "Download/tax.txt",
        "Download/Chat/tax.txt",
        "Download/game/level.txt",
        "Android/media/chat/tax.txt",
    ] {
        phone.put(path, "x");
    }
    let owner = format!("http://127.0.0.1:{}", phone.daemon.owner_port());
    let mut script = Command::new("node");
    script.arg(repository().join("e2e/node/hosted-page.mjs"));
    let output =
        script.args([phone.daemon.url(), &phone.agent.token, &owner]).output().expect("Node");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(phone.text("Download/照片 1.txt"), "from the form");
}
