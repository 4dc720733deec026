//! Nothing gets past a root, a deny rule or the daemon's own files.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use huahua_e2e::harness::taken_by;
use huahua_e2e::harness::{Client, Daemon, isolate_network};
use serde_json::json;

use super::fixture::{Phone, unzip, zip_of};

/// Every way of naming one path is refused with this code.
#[track_caller]
fn assert_closed(phone: &Phone, path: &str, code: &str) {
    phone.put("mine.txt", "mine");
    let tools = [
        "list_dir",
        "directory_tree",
        "file_info",
        "read_file",
        "read_image",
        "file_hash",
        "search_files",
        "write_file",
        "edit_file",
        "make_dir",
    ];
    for tool in tools {
        let reply = phone.call(
            tool,
            taken_by(tool, json!({ "path": path, "content": "x", "oldText": "absent" })),
        );
        assert_eq!(reply.code(), code, "{tool} of {path}: {}", reply.text());
    }
    for (tool, source, destination) in [
        ("copy_path", path, "loot"),
        ("copy_path", "mine.txt", path),
        ("move_path", "mine.txt", path),
    ] {
        let reply = phone
            .call(tool, json!({ "source": source, "destination": destination, "overwrite": true }));
        assert_eq!(reply.code(), code, "{tool} of {source} to {destination}");
    }
    assert_eq!(phone.get(&format!("/download?zip=1&path={path}")).status(), 403, "{path}");
    assert_eq!(phone.upload(&format!("path={path}&name=x"), "x").1["code"], code, "{path}");
}

#[test]
fn the_log_names_a_path_that_was_out_of_bounds_but_quotes_no_bad_argument() {
    let phone = Phone::allowing();
    phone.call("read_file", json!({ "path": "../by-tool" }));
    phone.get("/download?path=../by-route");
    phone.call("read_file", json!({ "path": "a", "lineCount": "hunter2" }));
    let log = phone.daemon.owner(&["log", "--failed"]).to_string();
    assert!(log.contains("../by-tool leads outside") && log.contains("../by-route leads"), "{log}");
    assert!(log.contains("INVALID_ARGUMENTS") && !log.contains("hunter2"), "{log}");
}

#[test]
fn dots_and_links_do_not_lead_out_of_a_root() {
    let phone = Phone::allowing();
    phone.put("../files2/key", "secret");
    symlink("../files2", phone.path("door")).unwrap();
    symlink("../files2/key", phone.path("key")).unwrap();
    symlink("../files2/new", phone.path("dangling")).unwrap();
    for path in [
        "../files2/key",
        "absent/../../files2/key",
        &phone.absolute("../files2"),
        "~/..",
        "door/key",
        "key",
        "dangling",
    ] {
        assert_closed(&phone, path, "PATH_NOT_ALLOWED");
    }
    assert_eq!(phone.call("delete_path", json!({ "path": "door/key" })).code(), "PATH_NOT_ALLOWED");
    assert_eq!(phone.get("/web/key").status(), 403);
    assert!(phone.ok("search_files", json!({ "content": "secret" })).starts_with("No match"));
    assert_eq!(unzip(phone.get("/download?path=.&zip=1")), ["mine.txt=mine"]);

    phone.ok("delete_path", json!({ "path": "door", "recursive": true }));
    assert_eq!(phone.text("../files2/key"), "secret");
    assert!(!phone.path("../files2/new").exists());
}

#[test]
fn a_link_swapped_in_during_the_prompt_is_not_followed() {
    let phone = Phone::asking();
    phone.daemon.owner(&["policy", "preset", "ask"]);
    phone.put("../outside/a.txt", "secret");
    let swaps = [("folder", "../outside"), ("folder/a.txt", "../../outside/a.txt")];
    let calls = ["read_file", "write_file", "edit_file", "copy_path"]
        .into_iter()
        .flat_map(|tool| swaps.map(|swap| (tool, swap)));
    for (tool, (name, target)) in calls.chain([("delete_path", swaps[0])]) {
        let _ = fs::remove_dir_all(phone.path("folder"));
        phone.put("folder/a.txt", "plain");
        let arguments = json!({ "path": "folder/a.txt", "content": "x", "oldText": "plain", "source": "folder/a.txt", "destination": "loot" });
        let reply = std::thread::scope(|scope| {
            let call = scope.spawn(|| phone.call(tool, taken_by(tool, arguments)));
            phone.daemon.prompt();
            fs::rename(phone.path(name), phone.path(&format!("old-{tool}-{}", name.len())))
                .unwrap();
            symlink(target, phone.path(name)).unwrap();
            phone.daemon.answer(&["approve"]);
            call.join().unwrap()
        });
        assert_eq!(reply.code(), "PATH_CHANGED", "{tool} with {name} swapped: {}", reply.text());
        assert_eq!(phone.text("../outside/a.txt"), "secret");
    }
}

#[test]
fn a_denied_folder_is_closed_from_every_side() {
    let phone = Phone::allowing();
    phone.put("top/open.txt", "needle");
    phone.put("top/vault/key.txt", "needle secret");
    symlink("top/vault", phone.path("door")).unwrap();
    phone.deny("top/vault");
    for path in ["top/vault/key.txt", "top/vault", "door/key.txt", "top/./x/../vault/key.txt"] {
        assert_closed(&phone, path, "DENIED_BY_POLICY");
    }

    let from_above = [
        phone.ok("list_dir", json!({ "path": "top" })),
        phone.ok("directory_tree", json!({ "path": "top" })),
        phone.ok("search_files", json!({ "content": "needle" })),
        phone.ok("search_files", json!({ "name": "*", "includeDirs": true })),
        phone.get("/web/top/").text().unwrap(),
        unzip(phone.get("/download?path=top&zip=1")).concat(),
    ];
    for text in from_above {
        assert!(
            text.contains("open.txt") && !text.contains("vault") && !text.contains("key"),
            "{text}"
        );
    }
    assert!(
        phone
            .ok("copy_path", json!({ "source": "top", "destination": "copy" }))
            .contains("1 left out")
    );
    assert!(phone.path("copy/open.txt").exists() && !phone.path("copy/vault").exists());

    phone.put("other/top/x", "");
    for (tool, arguments) in [
        ("move_path", json!({ "source": "top/vault/key.txt", "destination": "loot" })),
        ("move_path", json!({ "source": "top", "destination": "loot" })),
        ("move_path", json!({ "source": "other/top", "destination": ".", "overwrite": true })),
        ("delete_path", json!({ "path": "top", "recursive": true })),
    ] {
        assert_eq!(
            phone.call(tool, arguments.clone()).code(),
            "DENIED_BY_POLICY",
            "{tool} {arguments}"
        );
    }
    assert_eq!(phone.text("top/vault/key.txt"), "needle secret");
}

#[test]
fn nothing_is_brought_into_a_denied_place_from_above() {
    let phone = Phone::allowing();
    phone.put("parcel/vault/planted", "x");
    phone.deny("new/vault");
    let both = json!({ "source": "parcel", "destination": "new" });
    assert_eq!(phone.call("move_path", both.clone()).code(), "DENIED_BY_POLICY");
    phone.ok("copy_path", both);
    let archive = zip_of(&[("fine", "x"), ("vault/planted", "x")]);
    assert_eq!(phone.upload("path=new&extract=1", archive).1["code"], "DENIED_BY_POLICY");
    assert_eq!(fs::read_dir(phone.path("new")).unwrap().count(), 0);
}

#[test]
fn what_a_rule_keeps_from_deletion_cannot_be_moved_away() {
    let phone = Phone::allowing();
    phone.put("photos/a.jpg", "x");
    let photos = phone.absolute("photos");
    phone.daemon.owner(&[
        "policy",
        "rule",
        "add",
        "--path",
        &photos,
        "--switch",
        "fs.delete",
        "--action",
        "deny",
    ]);
    let reply =
        phone.call("move_path", json!({ "source": "photos/a.jpg", "destination": "a.jpg" }));
    assert_eq!(reply.code(), "DENIED_BY_POLICY");
}

#[test]
fn an_archive_entry_cannot_lead_out_of_its_folder() {
    let phone = Phone::allowing();
    phone.put("site/keep", "");
    symlink("..", phone.path("site/up")).unwrap();
    for name in [
        "../evil",
        "a/../../evil",
        "..\\evil",
        &phone.absolute("evil"),
        "up/evil",
        ".huahua-trash/evil",
    ] {
        let (status, answer) =
            phone.upload("path=site&extract=1", zip_of(&[("fine", "x"), (name, "x")]));
        assert_eq!((status, answer["code"].as_str()), (403, Some("PATH_NOT_ALLOWED")), "{name}");
        assert!(!phone.path("evil").exists() && !phone.path("site/fine").exists());
    }
}

#[test]
fn the_trash_is_no_way_round_a_rule() {
    let phone = Phone::allowing();
    phone.put("top/vault/key.txt", "secret");
    phone.put("top/vault/old.txt", "secret");
    phone.ok("delete_path", json!({ "path": "top/vault/old.txt" }));
    phone.ok("delete_path", json!({ "path": "top", "recursive": true }));
    phone.deny("top/vault");

    assert!(!phone.ok("list_trash", json!({})).contains("old.txt"));
    for item in phone.trash() {
        let reply = phone.call("restore_trash", json!({ "id": item["id"], "destination": "loot" }));
        assert_eq!(reply.code(), "DENIED_BY_POLICY");
        let stored = format!(".huahua-trash/{}", item["id"].as_str().unwrap());
        assert!(phone.path(&stored).exists());
        assert_closed(&phone, &stored, "PATH_NOT_ALLOWED");
    }
    assert!(
        phone
            .ok("search_files", json!({ "content": "secret", "showHidden": true }))
            .starts_with("No match")
    );
    assert_eq!(unzip(phone.get("/download?path=.&zip=1")), ["mine.txt=mine"]);
    phone.ok("empty_trash", json!({ "confirm": true }));
    assert_eq!(phone.trash().len(), 2);
}

#[test]
fn the_daemons_state_stays_closed_inside_a_root() {
    let phone = Phone::allowing();
    phone.daemon.owner(&["files", "add-root", &phone.absolute("..")]);
    phone.put("../beside.txt", "x");
    for path in ["../state", "../state/owner.json", "../state/new"] {
        assert_closed(&phone, path, "PATH_NOT_ALLOWED");
    }
    let tree = phone.ok("directory_tree", json!({ "path": "..", "showHidden": true }));
    assert!(tree.contains("beside.txt") && !tree.contains("state"), "{tree}");
    assert!(!unzip(phone.get("/download?path=..&zip=1")).concat().contains("token"));
    for path in ["../state", "..", "."] {
        let reply = phone.call("delete_path", json!({ "path": path, "recursive": true }));
        assert_eq!(reply.code(), "PATH_NOT_ALLOWED", "{path}");
    }

    phone.daemon.owner(&["files", "remove-root", &phone.absolute("..")]);
    assert_eq!(
        phone.call("read_file", json!({ "path": "../beside.txt" })).code(),
        "PATH_NOT_ALLOWED"
    );
}

#[test]
fn the_owner_sets_the_tier_of_private_folders() {
    let phone = Phone::allowing();
    let absent = json!({ "path": "/data/user/0/absent.app/a", "content": "", "createDirs": false });
    let codes = || {
        ["read_file", "write_file"]
            .map(|tool| phone.call(tool, taken_by(tool, absent.clone())).code())
    };
    assert_eq!(codes(), ["PATH_NOT_ALLOWED", "PATH_NOT_ALLOWED"]);
    phone.daemon.owner(&["files", "set", "--private-access", "read"]);
    assert_eq!(codes(), ["NOT_FOUND", "PATH_NOT_ALLOWED"]);
    phone.daemon.owner(&["files", "set", "--private-access", "full"]);
    assert_eq!(codes(), ["NOT_FOUND", "NOT_FOUND"]);
}

#[test]
fn a_rule_on_shared_storage_holds_under_every_alias_and_case() {
    isolate_network();
    let daemon = Daemon::start_with(&["--no-mdns", "--root", "/sdcard"], None);
    daemon.owner(&["policy", "rule", "add", "--path", "/sdcard/DCIM", "--action", "deny"]);
    let agent = daemon.client("agent", "all");
    let code = |path: &str| agent.call("read_file", json!({ "path": path })).code();
    for top in
        ["/sdcard", "/mnt/sdcard", "/storage/self/primary", "/storage/emulated/0", "/data/media/0"]
    {
        assert_eq!(code(&format!("{top}/dcim/a.jpg")), "DENIED_BY_POLICY", "{top}");
        assert_eq!(code(&format!("{top}/Music/absent")), "NOT_FOUND", "{top}");
    }
}

#[test]
fn a_root_works_below_a_folder_that_cannot_be_read() {
    // Root reads every folder. What this thread starts from here on does not.
    use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};
    for power in [CapabilitySet::DAC_OVERRIDE, CapabilitySet::DAC_READ_SEARCH] {
        let _ = remove_capability_from_bounding_set(power);
    }
    let phone = Phone::allowing();
    phone.put("emulated/0/a.txt", "old");
    phone.daemon.owner(&["files", "add-root", &phone.absolute("emulated/0")]);
    let set_mode = |mode| {
        fs::set_permissions(phone.path("emulated"), fs::Permissions::from_mode(mode)).unwrap()
    };
    set_mode(0o111);
    assert_eq!(phone.call("list_dir", json!({ "path": "emulated" })).code(), "FILE_FAILED");
    assert!(phone.ok("list_dir", json!({ "path": "emulated/0" })).contains("a.txt"));
    phone.ok("write_file", json!({ "path": "emulated/0/a.txt", "content": "new" }));
    assert_eq!(phone.text("emulated/0/a.txt"), "new");
    set_mode(0o755);
}

#[test]
fn replacing_a_folder_needs_the_right_to_delete_it() {
    let phone = Phone::allowing();
    phone.daemon.owner(&["policy", "set", "fs.delete", "deny"]);
    let root = phone.daemon.root();
    for folder in ["empty/DCIM", "DCIM/Camera"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    for tool in ["copy_path", "move_path"] {
        let arguments = json!({ "source": "empty/DCIM", "destination": ".", "overwrite": true });
        assert_eq!(phone.call(tool, arguments).code(), "DENIED_BY_POLICY");
    }
    assert!(root.join("DCIM/Camera").is_dir());
}
