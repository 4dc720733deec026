//! `app_install`, and the host's `app_install_local`.

use std::fs;

use huahua_e2e::harness::{Client, Computer, Reply, wait_until};
use huahua_e2e::phone::packs::Apk;
use serde_json::{Value, json};

use super::{APP, Setup, answered, assert_fails, logs};

impl Setup {
    /// Saves the APKs on the phone, and returns the arguments that install them.
    fn saved(&self, apks: &[Apk]) -> Value {
        let names: Vec<_> = (0..apks.len()).map(|index| format!("构建 {index}.apk")).collect();
        for (apk, name) in apks.iter().zip(&names) {
            apk.write(&self.daemon.root().join(name));
        }
        json!({ "paths": names })
    }

    fn install(&self, apks: &[Apk]) -> Reply {
        self.client.call("app_install", self.saved(apks))
    }
}

fn split(name: &str, version_code: u32) -> Apk {
    Apk { split: Some(name.into()), ..Apk::new(APP, version_code) }
}

#[test]
fn a_build_is_installed_launched_diagnosed_and_cleared_in_four_calls() {
    let (setup, computer) = (Setup::with_shell(), Computer::default());
    let (daemon, folder) = (&setup.daemon, computer.config_home());
    let card = daemon.card(&["--packs", "apps"]);
    let host = computer.pair_with(daemon, &card, &["--folder", folder.to_str().unwrap()]);
    Apk::new(APP, 7).write(&folder.join("base.apk"));
    split("config.zh", 7).write(&folder.join("zh.apk"));
    let app = json!({ "package": APP });

    let files = json!({ "local_paths": ["zh.apk", "base.apk"] });
    let (installed, prompt) = answered(daemon, &host, &["approve"], "app_install_local", files);
    assert_eq!(prompt["summary"], format!("Install {APP}, version 1.7 (7)"));
    assert!(prompt["detail"].as_str().unwrap().contains("CAMERA"), "{prompt}");
    assert_eq!(installed.json()["outcome"], "installed", "{}", installed.text());
    assert_eq!(setup.packs().packages[APP].splits, ["config.zh"]);
    assert_eq!(fs::read_dir(daemon.root()).unwrap().count(), 0);

    let opened = host.call("app_open", app.clone()).ok();
    logs::crash_in_a_busy_log(&mut setup.packs());
    let log = host.call("app_logs", app.clone()).ok();
    assert!(log.text().contains("NullPointerException"), "{}", log.text());
    let (cleared, prompt) = answered(daemon, &host, &["approve"], "app_clear", app);
    assert_eq!(prompt["summary"], format!("Erase all data of {APP}"));
    assert_eq!(
        setup.packs().events,
        ["install", "open", "clear"].map(|verb| format!("{verb} {APP}"))
    );

    let all = [installed, opened, log, cleared.ok()].map(|reply| reply.text()).concat();
    let tokens = tiktoken_rs::o200k_base().unwrap().encode_ordinary(&all).len();
    assert!(tokens < 2_000, "{tokens} tokens");
    println!("The errand's replies have {tokens} tokens:\n{all}");
}

#[test]
fn an_answer_covers_one_install_of_the_content_that_was_shown() {
    let setup = Setup::with_shell();
    let arguments = setup.saved(&[Apk::new(APP, 1)]);
    let always = ["approve", "--always"];
    answered(&setup.daemon, &setup.client, &always, "app_install", arguments).0.ok();

    assert_fails(&setup.install(&[Apk::new(APP, 2)]), "APPROVAL_PENDING", "");
    let prompt = setup.daemon.answer(&["approve"]);
    assert!(prompt["detail"].as_str().unwrap().contains("replaces"), "{prompt}");
    assert_eq!(prompt["answers"], json!(["allow_once", "deny_once"]));
    let swapped = Apk { signer: "another".into(), ..Apk::new(APP, 2) };
    assert_fails(&setup.install(&[swapped]), "APPROVAL_PENDING", "");
    assert_eq!(setup.packs().packages[APP].version_code, 1);
}

#[test]
fn a_file_that_changes_while_the_prompt_is_up_is_not_installed() {
    let setup = Setup::with_shell();
    setup.daemon.owner(&["policy", "timeout", "pending", "0"]);
    let arguments = setup.saved(&[Apk::new(APP, 1)]);
    std::thread::scope(|scope| {
        let call = scope.spawn(|| setup.client.call("app_install", arguments));
        setup.daemon.prompt();
        setup.saved(&[Apk::new("com.example.other", 1)]);
        setup.daemon.answer(&["approve"]);
        assert_fails(&call.join().unwrap(), "PATH_CHANGED", "nothing was installed");
    });
    assert!(setup.packs().packages.is_empty());
}

#[test]
fn what_cannot_be_installed_says_why() {
    let setup = Setup::with_shell();
    setup.daemon.owner(&["policy", "preset", "allow"]);
    let of_path = |path: &str| setup.client.call("app_install", json!({ "paths": [path] }));
    fs::write(setup.daemon.root().join("page.apk"), "<html>404</html>").unwrap();
    assert_fails(&of_path("page.apk"), "WRONG_FORMAT", "not an APK");
    assert_fails(&of_path("missing.apk"), "NOT_FOUND", "missing.apk");
    assert_fails(&of_path("upload:0"), "NOT_FOUND", "Send the APK again");
    assert_fails(&setup.install(&[split("a", 1)]), "INVALID_ARGUMENTS", "base APK");
    assert_fails(
        &setup.install(&[Apk::new(APP, 1), split("a", 2)]),
        "INVALID_ARGUMENTS",
        "another app",
    );
    assert_fails(
        &setup.install(&[Apk::new(APP, 1), Apk::new("a.b", 1)]),
        "INVALID_ARGUMENTS",
        "several",
    );
    assert_fails(&setup.install(&[Apk::new("app.huahua", 9)]), "DENIED_BY_POLICY", "protected");

    setup.packs().add(APP, "Build").signer = "the store".into();
    assert_fails(&setup.install(&[Apk::new(APP, 2)]), "ACTION_FAILED", "another signing key");
    setup.packs().is_full = true;
    assert_fails(&setup.install(&[Apk::new(APP, 2)]), "ACTION_FAILED", "failed to write");
    wait_until("the session's end", || setup.packs().sessions.is_empty());

    let page = setup.daemon.root().join("page.apk");
    setup.daemon.owner(&[
        "policy",
        "rule",
        "add",
        "--path",
        page.to_str().unwrap(),
        "--action",
        "deny",
    ]);
    assert_fails(&of_path("page.apk"), "DENIED_BY_POLICY", "");
}

#[test]
fn without_a_shell_androids_dialog_has_the_last_word() {
    let setup = Setup::with_app();
    setup.daemon.owner(&["policy", "preset", "allow"]);
    let parts = [Apk::new(APP, 3), split("config.zh", 3)];
    assert_eq!(setup.install(&parts).json()["outcome"], "waiting_for_user");
    setup.packs().confirms = Some(false);
    assert_fails(&setup.install(&parts), "DENIED_BY_OWNER", "cancelled");
    setup.packs().confirms = Some(true);
    assert_eq!(setup.install(&parts).json()["outcome"], "installed");
    assert_eq!(setup.packs().packages[APP].splits, ["config.zh"]);
    assert_eq!(setup.on_app("app_uninstall", APP).json()["outcome"], "uninstalled");
    assert!(setup.packs().packages.is_empty());
}
