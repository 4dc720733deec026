//! Names that are typed as they look, and names that are not UTF-8.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use super::fixture::{Phone, unzip};

#[test]
fn the_one_look_alike_is_opened_and_several_are_named() {
    let phone = Phone::allowing();
    phone.put("cafe\u{301}/9.41\u{202f}AM.txt", "old");
    phone
        .ok("edit_file", json!({ "path": "café/9.41 AM.txt", "oldText": "old", "newText": "new" }));
    assert_eq!(phone.text("cafe\u{301}/9.41\u{202f}AM.txt"), "new");

    phone.put("a\u{a0}b", "no-break");
    phone.put("a\u{202f}b", "narrow");
    let refusal = phone.call("read_file", json!({ "path": "a b" })).json();
    assert!(refusal["detail"].as_str().unwrap().contains(r"a\u{202f}b"), "{refusal}");
    assert!(phone.ok("read_file", json!({ "path": r"a\u{202f}b" })).ends_with("narrow"));

    phone.deny("café");
    let read = phone.call("read_file", json!({ "path": "cafe\u{301}/9.41 AM.txt" }));
    assert_eq!(read.code(), "DENIED_BY_POLICY");
}

#[test]
fn a_name_that_is_not_utf_8_is_opened_as_it_is_listed_and_can_be_zipped() {
    let phone = Phone::asking();
    std::fs::create_dir(phone.path("old")).unwrap();
    for (name, content) in [(b"\xd6\xd0.txt", "one"), (b"\xce\xc4.txt", "two")] {
        std::fs::write(phone.path("old").join(OsStr::from_bytes(name)), content).unwrap();
    }
    assert!(phone.ok("list_dir", json!({ "path": "old" })).contains(r"\xd6\xd0.txt"));
    assert!(phone.ok("read_file", json!({ "path": r"old/\xd6\xd0.txt" })).ends_with("one"));
    assert_eq!(unzip(phone.get("/download?path=old&zip=1")), ["%CE%C4.txt=two", "%D6%D0.txt=one"]);
}

#[test]
fn a_folder_whose_name_is_not_utf_8_takes_an_export_and_says_why_it_takes_no_rule() {
    let phone = Phone::allowing();
    let folder = phone.daemon.root().join(OsStr::from_bytes(b"\xd6\xd0"));
    std::fs::create_dir(&folder).unwrap();
    let export = phone.call("memory_export", json!({ "path": r"\xd6\xd0/memory.json" })).ok();
    assert_eq!(export.json()["path"], phone.absolute(r"\xd6\xd0/memory.json"));
    assert!(folder.join("memory.json").exists());

    let rule = ["policy", "rule", "add", "--path", r"\xd6\xd0", "--action", "deny"];
    let refusal = crate::policy::refusal(&phone.daemon, &rule);
    assert!(refusal.contains("Rename it"), "{refusal}");
}
