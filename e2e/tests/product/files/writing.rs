//! The `file.write` pack, apart from the trash.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::mpsc;

use huahua_e2e::harness::{Client, Driver, PATIENCE, Rig};
use serde_json::json;

use super::fixture::{Phone, drafts};
use super::reading::spellings;

#[test]
fn each_mode_of_writing_does_what_it_says() {
    let phone = Phone::allowing();
    let write = |arguments| phone.call("write_file", arguments);
    assert_eq!(
        write(json!({ "path": "a/b.txt", "content": "1", "createDirs": false })).code(),
        "NOT_FOUND"
    );
    write(json!({ "path": "a/b.txt", "content": "1", "mode": "create_new" })).ok();
    assert_eq!(
        write(json!({ "path": "a/b.txt", "content": "x", "mode": "create_new" })).code(),
        "ALREADY_EXISTS"
    );
    write(json!({ "path": "a/b.txt", "content": "Mg", "mode": "append", "encoding": "base64" }))
        .ok();
    assert_eq!(
        write(json!({ "path": "a/b.txt", "content": "!", "encoding": "base64" })).code(),
        "INVALID_ARGUMENTS"
    );
    assert_eq!(write(json!({ "path": "a", "content": "x" })).code(), "INVALID_ARGUMENTS");
    assert_eq!(phone.text("a/b.txt"), "12");

    fs::set_permissions(phone.path("a/b.txt"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("a/b.txt", phone.path("link")).unwrap();
    write(json!({ "path": "link", "content": "3" })).ok();
    assert_eq!(phone.text("a/b.txt"), "3");
    assert_eq!(fs::metadata(phone.path("a/b.txt")).unwrap().permissions().mode() & 0o777, 0o750);
    assert!(drafts(&phone.path("a")).is_empty());
}

#[test]
fn a_reader_sees_the_old_file_or_the_new_one_and_nothing_between() {
    let phone = Phone::allowing();
    let versions = ["a", "b"].map(|letter| letter.repeat(100_000));
    phone.put("file", &versions[0]);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for content in versions.iter().cycle().take(10) {
                phone.ok("write_file", json!({ "path": "file", "content": content }));
            }
        });
        while !writer.is_finished() {
            assert!(versions.contains(&phone.text("file")));
        }
    });
}

#[test]
fn an_edit_or_an_append_keeps_the_encoding_and_the_line_ends() {
    let phone = Phone::allowing();
    let pairs = spellings("name,city\n张三,北京\n")
        .into_iter()
        .zip(spellings("name,town\n李四,上海\n张三,北京\n完"));
    for ((name, before), (_, after)) in pairs {
        phone.put(name, before);
        phone.ok(
            "edit_file",
            json!({ "path": name, "oldText": "city\n张三", "newText": "town\n李四,上海\n张三" }),
        );
        phone.ok("write_file", json!({ "path": name, "content": "完", "mode": "append" }));
        assert_eq!(fs::read(phone.path(name)).unwrap(), after, "{name}");
    }
    let edit = |path, old, new| {
        phone.call("edit_file", json!({ "path": path, "oldText": old, "newText": new })).code()
    };
    assert_eq!(edit("gbk", "完", "🙂"), "WRONG_FORMAT");
    assert_eq!(edit("plain", "absent", ""), "NO_MATCH");
    phone.put("stray", ["一二三四五".as_bytes(), b"\xff"].concat());
    assert_eq!(edit("stray", "一", "1"), "WRONG_FORMAT");
}

#[test]
fn edits_count_their_matches_and_none_undoes_another() {
    let phone = Phone::allowing();
    phone.put("list", "x1 x2 x3 x4");
    assert!(
        phone
            .ok("edit_file", json!({ "path": "list", "oldText": "x", "newText": "y" }))
            .contains("1 of 4")
    );
    phone.ok(
        "edit_file",
        json!({ "path": "list", "oldText": r"x(\d)", "newText": "$1z", "regex": true, "count": 2 }),
    );
    assert_eq!(phone.text("list"), "y1 2z 3z x4");
    std::thread::scope(|scope| {
        for old in ["1", "2", "3", "4", " "] {
            let phone = &phone;
            scope.spawn(move || {
                phone.ok("edit_file", json!({ "path": "list", "oldText": old, "replaceAll": true }))
            });
        }
    });
    assert_eq!(phone.text("list"), "yzzx");
}

#[test]
fn the_prompt_shows_the_diff_and_only_that_diff_is_made() {
    let phone = Phone::asking();
    phone.put("notes", "milk\neggs\n");
    let write = || phone.call("write_file", json!({ "path": "notes", "content": "milk\ntea\n" }));
    let (reply, prompt) = phone.daemon.answering(&["deny"], write);
    assert_eq!(reply.code(), "DENIED_BY_OWNER");
    assert_eq!(prompt["detail"], "@@ -1,2 +1,2 @@\n milk\n-eggs\n+tea\n");

    let edit = json!({ "path": "notes", "oldText": "eggs", "newText": "ham", "replaceAll": true });
    std::thread::scope(|scope| {
        let call = scope.spawn(|| phone.call("edit_file", edit));
        assert!(phone.daemon.prompt()["detail"].as_str().unwrap().contains("-eggs\n+ham"));
        phone.put("notes", "eggs\nmore eggs\n");
        phone.daemon.answer(&["approve"]);
        assert_eq!(call.join().unwrap().code(), "PATH_CHANGED");
    });
    assert_eq!(phone.text("notes"), "eggs\nmore eggs\n");
}

#[test]
fn copies_and_moves_land_where_a_shell_would_put_them() {
    let phone = Phone::allowing();
    phone.put("a/deep/file", "1");
    symlink("deep/file", phone.path("a/link")).unwrap();
    let send = |tool, source, destination| {
        phone.call(tool, json!({ "source": source, "destination": destination }))
    };
    phone.ok("make_dir", json!({ "path": "box/inner" }));
    phone.ok("make_dir", json!({ "path": "box" }));
    send("copy_path", "a", "box").ok();
    assert_eq!(phone.text("box/a/link"), "1");
    assert!(phone.path("box/a/link").is_symlink());
    assert_eq!(send("move_path", "a", "box").code(), "ALREADY_EXISTS");
    for (source, destination) in [("a", "a/deep"), ("a", "a"), ("a/deep/file", "a/deep")] {
        for tool in ["copy_path", "move_path"] {
            assert_eq!(
                send(tool, source, destination).code(),
                "INVALID_ARGUMENTS",
                "{tool} {source}"
            );
        }
    }
    send("move_path", "a", "new/").ok();
    send("move_path", "new/a/deep/file", "renamed").ok();
    assert_eq!(phone.text("renamed"), "1");
    assert!(!phone.path("a").exists());
    assert_eq!(phone.call("delete_path", json!({ "path": "box" })).code(), "INVALID_ARGUMENTS");
}

#[test]
fn the_app_is_asked_to_scan_what_was_written() {
    let rig = Rig::start(Driver::Bridge);
    let (sender, scans) = mpsc::channel();
    rig.app.as_ref().unwrap().extend("device.scan_media", move |_, _, (params, _)| {
        let _ = sender.send(params["paths"].clone());
        Ok((json!({}), Vec::new()))
    });
    rig.daemon.owner(&["policy", "preset", "allow"]);
    rig.daemon
        .client("agent", "all")
        .call("write_file", json!({ "path": "a.png", "content": "" }))
        .ok();
    assert_eq!(scans.recv_timeout(PATIENCE).unwrap(), json!([rig.daemon.root().join("a.png")]));
}
