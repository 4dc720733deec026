//! Zips that are packed and unpacked on the phone.

use std::fs;

use serde_json::json;

use super::fixture::{Phone, zip_of};

/// A zip as Windows makes it: names in GBK, without the flag for UTF-8.
fn from_windows(names: &[&str]) -> Vec<u8> {
    let names: Vec<_> = names.iter().map(|name| encoding_rs::GBK.encode(name).0).collect();
    let stand_ins: Vec<_> =
        names.iter().zip(["Q", "W"]).map(|(name, letter)| letter.repeat(name.len())).collect();
    let mut zip = zip_of(&stand_ins.iter().map(|name| (name.as_str(), "x")).collect::<Vec<_>>());
    for at in 0..zip.len() {
        if zip[at..].starts_with(b"PK\x01\x02") {
            zip[at + 5] = 0;
        }
        if let Some(index) =
            stand_ins.iter().position(|name| zip[at..].starts_with(name.as_bytes()))
        {
            zip[at..at + names[index].len()].copy_from_slice(&names[index]);
        }
    }
    zip
}

#[test]
fn names_from_windows_are_guessed_together_and_marked_ones_are_believed() {
    let phone = Phone::allowing();
    let (_, receipt) =
        phone.upload("path=a&extract=1", from_windows(&["图片/1.txt", "文档\\说明.txt"]));
    assert_eq!(receipt["guessed_name_encoding"], "GBK");
    phone.upload("path=b&extract=1", from_windows(&["图片/1.txt"]));
    phone.upload("path=c&extract=1", zip_of(&[("ͼƬ", "x")]));
    assert_eq!(phone.file_names(), ["a/图片/1.txt", "a/文档/说明.txt", "b/图片/1.txt", "c/ͼƬ"]);
}

#[test]
fn a_bad_entry_leaves_nothing_behind() {
    let phone = Phone::allowing();
    phone.put("old/file", "x");
    let (before, long) = (phone.tree(), "n".repeat(300));
    for (folder, bad) in [
        ("new/deep", "good/below"),
        ("new", "./good"),
        ("new", &format!("x/{long}")),
        ("old", "file/below"),
    ] {
        let (status, _) =
            phone.upload(&format!("path={folder}&extract=1"), zip_of(&[("good", "1"), (bad, "2")]));
        assert_eq!((status, phone.tree()), (400, before.clone()), "{bad}");
    }
}

#[test]
fn a_folder_is_packed_listed_and_unpacked_with_its_times() {
    let phone = Phone::allowing();
    phone.put("相册/deep/a.txt", "one");
    phone.date("相册/deep/a.txt", 15_000);
    std::os::unix::fs::symlink("deep", phone.path("相册/link")).unwrap();
    assert_eq!(phone.get("/download?path=相册&zip=1").headers()["x-files-withheld"], "1");
    let packed = phone.ok("pack_zip", json!({ "path": "相册", "destination": "." }));
    assert!(packed.starts_with("Packed 1 file ") && packed.contains("[1 left out"), "{packed}");
    assert!(
        phone
            .ok("read_file", json!({ "path": "相册.zip" }))
            .contains("\tdeep/a.txt\t3 B\t2011-01-2")
    );

    let unpack = json!({ "path": "相册.zip", "destination": "again" });
    phone.ok("unpack_zip", unpack.clone());
    let modified = |path| fs::metadata(phone.path(path)).unwrap().modified().unwrap();
    assert_eq!(modified("again/deep/a.txt"), modified("相册/deep/a.txt"));
    assert_eq!(phone.call("unpack_zip", unpack).code(), "ALREADY_EXISTS");
}
