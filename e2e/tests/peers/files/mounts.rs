//! A full disk, a second file system, and storage as odd as Android's.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;
use std::process::Command;

use huahua_e2e::harness::{binary, skip};
use serde_json::json;

use super::fixture::{Phone, drafts, noise, unzip, zip_of};

/// A phone with a file system mounted at `card` in its root.
struct Card {
    mount: PathBuf,
    phone: Phone,
}

impl Card {
    fn tmpfs() -> Option<Self> {
        Self::mount(|_| ["-t", "tmpfs", "-o", "size=1m", "none"].map(String::from))
    }

    /// Like shared storage it is FUSE, ignores case, has no links or modes, and forbids some names.
    fn exfat() -> Option<Self> {
        Self::mount(|phone| {
            let image = phone.absolute("../card.img");
            fs::File::create(&image).unwrap().set_len(80_000_000).unwrap();
            run("mkfs.exfat", &[&image]);
            ["-t", "exfat-fuse", "-o", "loop", &image].map(String::from)
        })
    }

    #[allow(unsafe_code)]
    fn mount(source: impl FnOnce(&Phone) -> [String; 5]) -> Option<Self> {
        binary("android-command");
        // SAFETY: a new mount namespace leaves every open descriptor and all memory as they are.
        if unsafe { libc::unshare(libc::CLONE_NEWNS) } != 0 {
            skip("mounting a file system takes root");
            return None;
        }
        run("mount", &["--make-rprivate", "/"]);
        let phone = Phone::allowing();
        fs::create_dir(phone.path("card")).unwrap();
        let arguments = [&source(&phone)[..], &[phone.absolute("card")]].concat();
        run("mount", &arguments.iter().map(String::as_str).collect::<Vec<_>>());
        Some(Self { mount: phone.path("card"), phone })
    }
}

impl Drop for Card {
    fn drop(&mut self) {
        self.phone.daemon.process.end(rustix::process::Signal::KILL);
        let _ = Command::new("umount").arg(&self.mount).status();
    }
}

fn run(program: &str, arguments: &[&str]) {
    let output = Command::new(program).args(arguments).output().expect(program);
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_full_disk_is_named_and_costs_nothing() {
    let Some(Card { phone, mount }) = &Card::tmpfs() else { return };
    phone.put("card/a", "old");
    phone.put("card/filler", vec![0; 900_000]);
    let large = "x".repeat(300_000);
    phone.put("large", &large);
    for (tool, arguments) in [
        ("write_file", json!({ "path": "card/a", "content": large })),
        ("write_file", json!({ "path": "card/a", "content": large[..100_000], "mode": "append" })),
        ("edit_file", json!({ "path": "card/a", "oldText": "old", "newText": large })),
        ("copy_path", json!({ "source": "large", "destination": "card/a", "overwrite": true })),
        ("move_path", json!({ "source": "large", "destination": "card/a", "overwrite": true })),
    ] {
        assert_eq!(phone.call(tool, arguments).code(), "NO_SPACE", "{tool}");
    }
    assert_eq!(phone.upload("path=card/a", large.clone()).0, 507);
    assert_eq!(
        phone.upload("path=card/a", reqwest::blocking::Body::new(Cursor::new(large.clone()))).0,
        507
    );
    assert_eq!(phone.upload("path=card&extract=1", zip_of(&[("a", &large[..100_000])])).0, 507);
    assert_eq!((phone.text("card/a"), phone.text("large")), ("old".into(), large));
    assert!(drafts(mount).is_empty() && phone.trash().is_empty());
}

#[test]
fn the_trash_takes_and_gives_back_across_file_systems() {
    let Some(Card { phone, mount }) = &Card::tmpfs() else { return };
    phone.put("card/album/a", "old");
    phone.ok("write_file", json!({ "path": "card/album/a", "content": "new" }));
    phone.ok("delete_path", json!({ "path": "card/album", "recursive": true }));
    assert_eq!(fs::read_dir(mount).unwrap().count(), 0);
    phone.ok("restore_trash", json!({ "name": "album" }));
    assert_eq!(phone.text("card/album/a"), "new");
    phone.ok("restore_trash", json!({ "overwrite": true }));
    assert_eq!(phone.text("card/album/a"), "old");
}

#[test]
fn another_letter_case_gets_past_no_rule() {
    let Some(Card { phone, .. }) = &Card::exfat() else { return };
    phone.put("card/Vault/key", "secret");
    phone.put("card/Été/key", "secret");
    phone.put("card/open", "plain");
    phone.deny("card/vault");
    phone.deny("card/Été");
    for path in ["card/Vault/key", "card/VAULT/KEY", "card/vAULT/new", "card/éTÉ/key"] {
        let (named, written) = (json!({ "path": path }), json!({ "path": path, "content": "x" }));
        for (tool, arguments) in
            [("read_file", named.clone()), ("write_file", written), ("delete_path", named)]
        {
            let reply = phone.call(tool, arguments);
            assert_eq!(reply.code(), "DENIED_BY_POLICY", "{tool} {path}");
        }
    }
    for top in [".", "card"] {
        assert!(
            phone
                .ok("search_files", json!({ "path": top, "content": "secret" }))
                .starts_with("No match"),
            "{top}"
        );
    }
    assert_eq!(unzip(phone.get("/download?path=card&zip=1")), ["open=plain"]);
}

#[test]
fn storage_without_links_or_case_loses_nothing() {
    let Some(Card { phone, mount }) = &Card::exfat() else { return };
    phone.daemon.owner(&["files", "add-root", mount.to_str().unwrap()]);
    for old in [noise(10), vec![7; 17_000_000]] {
        phone.put("card/Docs/a.txt", &old);
        phone.ok("write_file", json!({ "path": "card/DOCS/A.TXT", "content": "new" }));
        assert_eq!(phone.text("card/Docs/a.txt"), "new");
        phone.ok("restore_trash", json!({ "name": "a.txt", "overwrite": true }));
        assert!(fs::read(phone.path("card/Docs/a.txt")).unwrap() == old);
    }
    let send = |tool, source, destination| {
        phone.call(tool, json!({ "source": source, "destination": destination, "overwrite": true }))
    };
    send("move_path", "card/Docs", "card/DOCS").ok();
    assert!(phone.ok("list_dir", json!({ "path": "card" })).ends_with("\nDOCS/"));
    assert_eq!(send("copy_path", "card/docs/a.txt", "card/docs/A.txt").code(), "INVALID_ARGUMENTS");

    phone.put("twins/a", "1");
    phone.put("twins/A", "2");
    assert!(send("move_path", "twins", "card").text().contains("twin in another case"));
    assert_eq!(phone.text("twins/a") + &phone.text("twins/A"), "12");
    assert!(phone.call("write_file", json!({ "path": "card/12:30", "content": "" })).is_error());
    assert!(drafts(mount).is_empty());
}
