//! What the owner reads is in Chinese too.

use std::path::Path;

use huahua_e2e::harness::{Client, repository};
use serde_json::json;

use super::{impatient, put, refusal};

pub(crate) fn has_chinese(text: &str) -> bool {
    text.chars().any(|c| ('\u{4e00}'..='\u{9fff}').contains(&c))
}

#[test]
fn prompts_the_log_and_errors_are_in_the_owners_words() {
    let (daemon, client) = impatient();
    put(&daemon, "DCIM/a.jpg");
    for permanent in [false, true] {
        client.call("delete_path", json!({ "path": "DCIM/a.jpg", "permanent": permanent }));
    }
    let prompts = daemon.owner(&["approvals", "--lang", "zh"]);
    assert_eq!(prompts[0]["summary"], "把 DCIM/a.jpg 移到回收站");
    assert_eq!(prompts[0]["remembers"], json!(["agent：把 DCIM 中的文件移到回收站"]));
    assert_eq!(prompts[1]["summary"], "永久删除 DCIM/a.jpg（无法恢复）");
    let row = &daemon.owner(&["log", "--lang", "zh", "--name", "delete_path"])[0];
    assert_eq!(row["decision"], "你没有回答；开关“删除文件”设为询问");
    for command in [
        &["approve", "absent"][..],
        &["steer", " "],
        &["clients", "add", " "],
        &["clients", "revoke", "absent"],
        &["card", "--packs", "absent"],
        &["protect", "bank"],
        &["policy", "tool", "absent", "allow"],
        &["policy", "rule", "add", "--command", "a; b", "--action", "deny"],
        &["policy", "rule", "add", "--command", "(", "--match", "regex", "--action", "deny"],
        &["browser", "set", "--max-pages", "0"],
        &["browser", "allow", "a b"],
        &["browser", "close", "1"],
        &["tasks", "99"],
    ] {
        let said = refusal(&daemon, &[&["--lang", "zh"], command].concat());
        assert!(has_chinese(&said) && !said.contains("操作未能完成"), "{command:?}: {said}");
    }
}

/// The compiler makes sure that `say!` has two strings. This makes sure that the second is Chinese.
#[test]
fn every_message_has_its_translation() {
    let (mut count, mut missing) = (0, Vec::new());
    for folder in ["protocol/src", "phone-daemon/src"] {
        visit_sources(&repository().join(folder), &mut |source| {
            for call in
                source.split("say!(").skip(1).filter(|call| call.trim_start().starts_with('"'))
            {
                let call = call.replace("\\\"", "'");
                let [english, chinese] = [1, 3].map(|index| call.split('"').nth(index).unwrap());
                count += 1;
                // A message of placeholders, or one that is a name, reads the same.
                if words(english) > 1 && !has_chinese(chinese) {
                    missing.push(english.to_owned());
                }
            }
        });
    }
    assert!(count > 200 && missing.is_empty(), "{count} messages, and untranslated: {missing:#?}");
}

/// How many words stand outside of placeholders.
fn words(format: &str) -> usize {
    let plain =
        format.split('{').map(|piece| piece.split_once('}').map_or(piece, |(_, rest)| rest));
    plain
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphabetic()))
        .filter(|word| word.len() > 1)
        .count()
}

fn visit_sources(folder: &Path, visit: &mut dyn FnMut(&str)) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            visit_sources(&path, visit);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            visit(&std::fs::read_to_string(path).unwrap());
        }
    }
}
