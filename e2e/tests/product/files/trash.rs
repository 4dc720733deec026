//! What is deleted or replaced can be had back.

use serde_json::json;

use super::fixture::Phone;

#[test]
fn every_way_of_losing_a_file_can_be_undone() {
    let phone = Phone::allowing();
    let replacing = json!({ "source": "other", "destination": "a.txt", "overwrite": true });
    let ways: [&dyn Fn(); 7] = [
        &|| drop(phone.ok("write_file", json!({ "path": "a.txt", "content": "new" }))),
        &|| drop(phone.ok("edit_file", json!({ "path": "a.txt", "oldText": "old" }))),
        &|| drop(phone.ok("copy_path", replacing.clone())),
        &|| drop(phone.ok("move_path", replacing.clone())),
        &|| drop(phone.ok("delete_path", json!({ "path": "a.txt" }))),
        &|| drop(phone.upload("path=a.txt", "new")),
        &|| drop(phone.upload("path=.&extract=1", super::fixture::zip_of(&[("a.txt", "new")]))),
    ];
    for (number, lose) in ways.iter().enumerate() {
        let old = format!("old {number}");
        phone.put("a.txt", &old);
        phone.put("other", "new");
        lose();
        assert_ne!(std::fs::read(phone.path("a.txt")).unwrap_or_default(), old.as_bytes());
        phone.ok("restore_trash", json!({ "name": "a.txt", "overwrite": true }));
        assert_eq!(phone.text("a.txt"), old);
    }
}

#[test]
fn a_restore_names_its_item_and_replaces_nothing_unasked() {
    let phone = Phone::allowing();
    for path in ["x/report.txt", "y/report.txt"] {
        phone.put(path, path);
        phone.ok("delete_path", json!({ "path": path }));
    }
    let listing = phone.ok("list_trash", json!({}));
    assert!(listing.find("y/report").unwrap() < listing.find("x/report").unwrap());
    let restore = |arguments| phone.call("restore_trash", arguments);
    assert!(restore(json!({ "name": "REPORT" })).text().contains("Choose one"));
    assert_eq!(restore(json!({ "name": "absent" })).code(), "NOT_FOUND");
    assert_eq!(restore(json!({ "id": "../x" })).code(), "NOT_FOUND");
    phone.put("x/report.txt", "newer");
    assert_eq!(restore(json!({ "name": "x/report.txt" })).code(), "ALREADY_EXISTS");
    restore(json!({ "name": "x/report.txt", "destination": "." })).ok();
    assert_eq!(phone.text("report.txt"), "x/report.txt");
    std::fs::remove_dir(phone.path("y")).unwrap();
    restore(json!({})).ok();
    assert_eq!(phone.text("y/report.txt"), "y/report.txt");
}

#[test]
fn a_full_trash_refuses_until_its_items_are_a_week_old() {
    let phone = Phone::allowing();
    phone.daemon.owner(&["files", "set", "--trash-quota-mb", "1"]);
    let delete = |name: &str| phone.call("delete_path", json!({ "path": name }));
    ["first", "second", "third"].iter().for_each(|name| phone.put(name, vec![b'x'; 400_000]));
    delete("first").ok();
    delete("second").ok();
    let overwrite = phone.call("write_file", json!({ "path": "third", "content": "" }));
    let batch = phone.call("batch_files", json!({ "action": "delete", "paths": ["third"] }));
    for refused in [delete("third"), overwrite, batch] {
        assert!(refused.code() == "TRASH_FULL" && refused.text().contains("raise the quota"));
    }
    assert_eq!((phone.trash().len(), phone.text("third").len()), (2, 400_000));

    let store = rusqlite::Connection::open(phone.daemon.state_dir().join("huahua.db")).unwrap();
    store.execute("UPDATE trash SET at_ms = at_ms - 7 * 86400000", []).unwrap();
    delete("third").ok();
    let kept: Vec<_> = phone.trash().iter().map(|item| item["path"].clone()).collect();
    assert_eq!(kept, [phone.absolute("third"), phone.absolute("second")]);
    assert!(
        phone.daemon.owner(&["log"]).to_string().contains("first (400.0 kB) was deleted for good")
    );

    // What a restore replaces is kept, though it does not fit.
    phone.put("second", vec![b'y'; 900_000]);
    phone.ok("restore_trash", json!({ "name": "second", "overwrite": true }));
    assert_eq!((phone.text("second").len(), phone.trash().len()), (400_000, 2));

    phone.put("huge", vec![b'x'; 1_000_001]);
    assert_eq!(phone.call("delete_path", json!({ "path": "huge" })).code(), "TOO_LARGE");
    assert_eq!(
        phone.call("write_file", json!({ "path": "huge", "content": "" })).code(),
        "TOO_LARGE"
    );
    assert_eq!(phone.text("huge").len(), 1_000_001);
    phone.ok("delete_path", json!({ "path": "huge", "permanent": true }));

    assert_eq!(phone.call("empty_trash", json!({ "confirm": false })).code(), "INVALID_ARGUMENTS");
    phone.ok("empty_trash", json!({ "confirm": true }));
    assert_eq!(std::fs::read_dir(phone.path(".huahua-trash")).unwrap().count(), 1, "only .nomedia");
}

#[test]
fn the_owner_restores_and_empties_even_without_a_daemon() {
    let mut phone = Phone::allowing();
    for path in ["album/a.jpg", "b"] {
        phone.put(path, "x");
    }
    phone.ok("delete_path", json!({ "path": "b" }));
    phone.ok("delete_path", json!({ "path": "album", "recursive": true }));
    phone.daemon.process.end(rustix::process::Signal::TERM);
    phone.daemon.owner(&["trash", "restore", phone.trash()[0]["id"].as_str().unwrap()]);
    assert_eq!(phone.text("album/a.jpg"), "x");
    assert_eq!(phone.daemon.owner(&["trash", "empty"])["purged"], 1);
    assert!(phone.trash().is_empty());
}

#[test]
fn with_the_trash_off_the_prompt_says_that_it_is_for_good() {
    let phone = Phone::asking();
    phone.daemon.owner(&["files", "set", "--trash", "false"]);
    phone.put("a", "x");
    let delete = || phone.ok("delete_path", json!({ "path": "a" }));
    let (_, prompt) = phone.daemon.answering(&["approve"], delete);
    assert!(prompt["summary"].as_str().unwrap().ends_with("for good"));
    assert!(phone.trash().is_empty() && !phone.path("a").exists());
}

#[test]
fn with_the_trash_off_a_restore_still_keeps_what_it_replaces() {
    let phone = Phone::allowing();
    phone.put("a", "old");
    phone.ok("write_file", json!({ "path": "a", "content": "current" }));
    phone.daemon.owner(&["files", "set", "--trash", "false"]);
    for expected in ["old", "current"] {
        phone.daemon.owner(&[
            "trash",
            "restore",
            phone.trash()[0]["id"].as_str().unwrap(),
            "--overwrite",
        ]);
        assert_eq!(phone.text("a"), expected);
    }
}

#[test]
fn a_page_past_the_end_does_not_call_the_trash_empty() {
    let phone = Phone::allowing();
    phone.put("a.txt", "old");
    phone.ok("delete_path", json!({ "path": "a.txt" }));
    assert_eq!(phone.ok("list_trash", json!({ "offset": 1 })), "The trash has no more items");
}

#[test]
fn disk_usage_counts_what_was_trashed_from_its_folder_and_not_from_a_namesake() {
    let phone = Phone::allowing();
    for (path, bytes) in [("相册/a/one", 300), ("相册/two", 40), ("相册2/three", 5)] {
        phone.put(path, vec![b'x'; bytes]);
        phone.ok("delete_path", json!({ "path": path }));
    }
    assert!(phone.ok("disk_usage", json!({ "path": "相册" })).contains("holds 340 B more"));
    assert!(phone.ok("storage_info", json!({})).contains("holds 345 B"));
}
