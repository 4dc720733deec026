//! `batch_files` and `find_duplicates`.

use image::{ImageEncoder, RgbImage};
use serde_json::json;

use super::fixture::{Phone, noise};

/// A JPEG whose EXIF data say when it was taken.
fn photo(taken: &str) -> Vec<u8> {
    let mut exif = b"II*\0\x08\0\0\0\x01\0\x69\x87\x04\0\x01\0\0\0\x1a\0\0\0\0\0\0\0".to_vec();
    exif.extend(b"\x01\0\x03\x90\x02\0\x14\0\0\0\x2c\0\0\0\0\0\0\0");
    exif.extend(format!("{taken} 08:00:00\0").bytes());
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut bytes);
    encoder.set_exif_metadata(exif).unwrap();
    RgbImage::new(8, 8).write_with_encoder(encoder).unwrap();
    bytes
}

#[test]
fn one_prompt_sorts_what_it_showed_and_one_undoes_it() {
    let phone = Phone::asking();
    phone.put("DCIM/a.jpg", photo("2021:07:04"));
    for name in ["DCIM/b.png", "DCIM/sub/b.png", "DCIM/c.png", "DCIM/changed.png", "DCIM/note.txt"]
    {
        phone.put(name, name);
        phone.date(name, 19_730);
    }
    phone.put("Sorted/2024/01/c.png", "taken");
    let mut batch = json!({ "action": "move", "path": "DCIM", "name": "*.{jpg,png}", "destination": "Sorted/{year}/{month}", "dryRun": true });
    let before = phone.tree();
    assert!(phone.ok("batch_files", batch.clone()).starts_with("Would move 3 entries"));
    assert_eq!(phone.tree(), before);

    batch["dryRun"] = json!(false);
    let mut expected = before;
    let reply = phone.approving_after(
        || phone.ok("batch_files", batch),
        || {
            let prompt = phone.daemon.prompt();
            assert!(prompt["summary"].as_str().unwrap().starts_with("Move 3 files ("), "{prompt}");
            assert!(
                prompt["detail"].as_str().unwrap().contains("DCIM/a.jpg → Sorted/2021/07/a.jpg")
            );
            for name in ["DCIM/late.png", "DCIM/changed.png"] {
                phone.put(name, "later");
                expected.insert(name.into(), "later".into());
            }
        },
    );
    assert!(reply.starts_with("Moved 2 entries") && reply.contains("3 left"), "{reply}");
    assert_eq!(phone.text("Sorted/2024/01/c.png"), "taken");
    assert_eq!(phone.text("Sorted/2024/01/b.png"), "DCIM/b.png");
    assert!(phone.path("Sorted/2021/07/a.jpg").exists() && phone.path("DCIM/late.png").exists());
    phone.daemon.answering(&["approve"], || phone.ok("undo_changes", json!({})));
    assert_eq!(phone.tree(), expected);
}

#[test]
fn each_entry_is_judged_and_nothing_protected_is_named() {
    let phone = Phone::allowing();
    ["a.jpg", "Bank/secret.jpg", "x/b.jpg"].iter().for_each(|name| phone.put(name, name));
    phone.deny("Bank");
    let batch = |arguments| phone.call("batch_files", arguments);
    let reply =
        batch(json!({ "action": "copy", "path": ".", "destination": "{ext}/{name}-copy.{ext}" }))
            .text();
    assert!(reply.contains("1 left out") && !reply.contains("secret"), "{reply}");
    assert_eq!(
        batch(json!({ "action": "delete", "paths": ["Bank/secret.jpg"] })).code(),
        "DENIED_BY_POLICY"
    );
    assert_eq!(
        batch(json!({ "action": "move", "paths": ["a.jpg"], "destination": "Bank" })).code(),
        "DENIED_BY_POLICY"
    );
    let reply = batch(
        json!({ "action": "delete", "paths": ["Bank/secret.jpg", "absent", "x", "x/b.jpg"] }),
    )
    .text();
    assert!(reply.starts_with("Moved to the trash 1 entry") && reply.contains("2 left"), "{reply}");
    assert_eq!(
        phone.file_names(),
        ["Bank/secret.jpg", "a.jpg", "jpg/a-copy.jpg", "jpg/b-copy.jpg"]
    );

    for careless in [
        json!({ "action": "delete" }),
        json!({ "action": "delete", "path": ".", "name": "" }),
        json!({ "action": "delete", "paths": ["a.jpg"], "name": "*.png" }),
        json!({ "action": "move", "paths": ["a.jpg"] }),
        json!({ "action": "move", "paths": ["a.jpg"], "destination": "{date}" }),
    ] {
        assert_eq!(batch(careless).code(), "INVALID_ARGUMENTS");
    }
    assert_eq!(
        batch(json!({ "action": "move", "paths": ["a.jpg"], "destination": "../{year}" })).code(),
        "PATH_NOT_ALLOWED"
    );
    assert_eq!(batch(json!({ "action": "delete", "path": "absent" })).code(), "NOT_FOUND");
}

#[test]
fn a_destination_may_start_with_an_empty_field_and_have_spaces_in_its_fields() {
    let phone = Phone::allowing();
    ["In/README", "In/a.jpg"].iter().for_each(|name| phone.put(name, name));
    for destination in ["{ext}/{name}.{ext}", "Out/{ Name }-1.{ ext }"] {
        let batch = json!({ "action": "copy", "path": "In", "destination": destination });
        phone.ok("batch_files", batch);
    }
    assert_eq!(
        phone.file_names(),
        ["In/README", "In/a.jpg", "Out/README-1", "Out/a-1.jpg", "README", "jpg/a.jpg"]
    );
}

#[test]
fn copies_are_found_by_all_their_content_and_the_oldest_stays() {
    let phone = Phone::allowing();
    let (content, mut near) = (noise(40_000), noise(40_000));
    near[39_999] ^= 1;
    for (name, bytes) in
        [("z/old", &content), ("copy 1", &content), ("copy 2", &content), ("near", &near)]
    {
        phone.put(name, bytes);
    }
    ["empty 1", "empty 2"].iter().for_each(|name| phone.put(name, ""));
    phone.date("z/old", 1000);
    let found = phone.ok("find_duplicates", json!({}));
    assert!(
        found.contains("2 spare copies, 80.0 kB")
            && found.contains("\n40.0 kB\tz/old\tcopy 1\tcopy 2\n"),
        "{found}"
    );
    phone.ok("batch_files", json!({ "action": "delete", "path": ".", "duplicates": true }));
    assert_eq!(phone.file_names(), ["empty 1", "empty 2", "near", "z/old"]);
}
