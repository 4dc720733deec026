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
    assert_ne!(edit("stray", "一", "1"), "");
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

#[test]
fn no_write_rests_on_a_guess_that_could_spoil_the_file() {
    let phone = Phone::allowing();
    let append =
        |path: &str, content: &str| json!({ "path": path, "content": content, "mode": "append" });
    let log = "start\n".repeat(400_000) + "服务已经启动，正在等待连接\n";
    phone.put("log", encoding_rs::GBK.encode(&log).0);
    assert!(phone.ok("write_file", append("log", "完成")).contains("GBK, guessed"));
    assert!(fs::read(phone.path("log")).unwrap() == *encoding_rs::GBK.encode(&(log + "完成")).0);
    assert!(
        phone.ok("read_file", json!({ "path": "log", "startLine": 400_002 })).ends_with("完成")
    );

    phone.put("menu", b"Le caf\xe9 est pr\xeat.\n");
    let mut doubtful = append("menu", "ñ");
    assert!(phone.call("write_file", doubtful.clone()).text().contains("charset=windows-1252"));
    phone.ok("write_file", append("menu", "thé "));
    doubtful["charset"] = json!("windows-1252");
    phone.ok("write_file", doubtful);
    assert_eq!(fs::read(phone.path("menu")).unwrap(), b"Le caf\xe9 est pr\xeat.\nth\xe9 \xf1");
}

#[test]
fn an_approval_is_not_spent_on_a_file_that_changed_or_appeared_meanwhile() {
    let phone = Phone::asking();
    phone.put("other", "other");
    let replacing = json!({ "source": "other", "destination": "a", "overwrite": true });
    let ways: [&(dyn Fn() -> String + Sync); 5] = [
        &|| phone.call("write_file", json!({ "path": "a", "content": "agent" })).code(),
        &|| phone.call("copy_path", replacing.clone()).code(),
        &|| phone.call("move_path", replacing.clone()).code(),
        &|| phone.call("delete_path", json!({ "path": "a" })).code(),
        &|| phone.upload("path=a", "agent").1["code"].as_str().unwrap_or_default().into(),
    ];
    for (number, way) in ways.into_iter().enumerate() {
        let owners = "owner".repeat(number + 1);
        assert_eq!(
            phone.approving_after(way, || phone.put("a", &owners)),
            "PATH_CHANGED",
            "{number}"
        );
        assert_eq!(phone.text("a"), owners);
    }

    // A call that is repeated to collect its answer looks at the file anew.
    phone.daemon.owner(&["policy", "timeout", "pending", "1"]);
    phone.put("a", "\0binary");
    assert_eq!(ways[0](), "APPROVAL_PENDING");
    phone.daemon.answer(&["approve"]);
    phone.put("a", "\0another binary");
    assert_eq!(ways[0](), "APPROVAL_PENDING");
}

#[test]
fn an_edit_never_undoes_a_write_or_a_move_beside_it() {
    let phone = Phone::allowing();
    let filler = "filler\n".repeat(20_000);
    for round in 0..30 {
        let (path, moved) = (format!("{round}"), format!("moved{round}"));
        phone.put(&path, format!("old\n{filler}"));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                phone.call(
                    "edit_file",
                    json!({ "path": path, "oldText": "old", "newText": "edited" }),
                )
            });
            match round % 2 {
                0 => phone.ok("write_file", json!({ "path": path, "content": "written" })),
                _ => phone.ok("move_path", json!({ "source": path, "destination": moved })),
            };
        });
        let left = fs::read_to_string(phone.path(&path)).ok();
        assert!(left.as_deref() == (round % 2 == 0).then_some("written"), "round {round}");
    }
}

#[test]
fn the_diff_of_a_long_file_has_its_true_line_numbers() {
    let phone = Phone::allowing();
    phone.put("long", (1..=5000).map(|n| format!("line {n}\n")).collect::<String>());
    let edit = json!({ "path": "long", "oldText": "^line (10|4000)$", "newText": "$1\nmore", "regex": true, "replaceAll": true });
    let reply = phone.ok("edit_file", edit);
    assert!(reply.contains("@@ -8,5 +8,6 @@\n line 8\n line 9\n-line 10\n+10\n+more\n line 11\n line 12\n@@ -3998,5 +3999,6 @@"), "{reply}");
}
