//! Undo: of one change, of a task, and of an undo.

use std::fs;

use huahua_e2e::harness::Client;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::fixture::{Phone, zip_of};

/// Few names, so that changes meet. Many of the calls fail, which must leave no trace either.
fn any_call() -> impl Strategy<Value = (&'static str, Value)> {
    let path = || prop::sample::select(vec!["a", "b", "d", "d/a", "d/e", "d/e/b", "n/m/a"]);
    (0..12_usize, path(), path(), "[a-c]{1,3}").prop_map(|(kind, path, other, text)| {
        let sending = json!({ "source": path, "destination": other, "overwrite": true });
        let batch = |action| json!({ "action": action, "path": path, "destination": other });
        match kind {
            0 => ("write_file", json!({ "path": path, "content": text })),
            1 => ("write_file", json!({ "path": path, "content": text, "mode": "append" })),
            2 => ("edit_file", json!({ "path": path, "oldText": "a", "newText": text })),
            3 => ("make_dir", json!({ "path": path })),
            4 => ("copy_path", sending),
            5 => ("move_path", sending),
            6 => ("delete_path", json!({ "path": path, "recursive": true })),
            7 => {
                ("restore_trash", json!({ "name": path, "destination": other, "overwrite": true }))
            }
            8 => ("batch_files", batch("move")),
            9 => ("batch_files", batch("copy")),
            10 => {
                ("unpack_zip", json!({ "path": "z.zip", "destination": path, "overwrite": true }))
            }
            _ => ("undo_changes", json!({})),
        }
    })
}

#[test]
fn any_changes_then_undo_give_the_same_tree_and_redo_the_other() {
    let phone = Phone::allowing();
    ["a", "d/a", "d/e/b"].iter().for_each(|path| phone.put(path, format!("a in {path}")));
    phone.put("z.zip", zip_of(&[("a", "zipped a"), ("e/b", "zipped b")]));
    let before = phone.tree();
    let config = Config {
        cases: 40,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(any_call(), 1..14), |calls| {
        // An undo among the calls must not reach back into the case before.
        let agent = phone.daemon.client(&format!("agent {}", huahua_protocol::secret::id()), "all");
        agent.call("write_file", json!({ "path": "first", "content": "" })).ok();
        for (tool, arguments) in calls {
            prop_assert_ne!(agent.call(tool, arguments).code(), "INTERNAL");
        }
        let after = phone.tree();
        let undone = agent.call("undo_changes", json!({ "task": "current" }));
        prop_assert_eq!(&phone.tree(), &before, "{}", undone.text());
        if !undone.is_error() {
            let redone = agent.call("undo_changes", json!({})).text();
            prop_assert_eq!(&phone.tree(), &after, "{}", redone);
            let undone = agent.call("undo_changes", json!({ "task": "current" })).text();
            prop_assert_eq!(&phone.tree(), &before, "{}", undone);
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn later_work_stays_and_the_reply_says_why() {
    let phone = Phone::allowing();
    ["edited", "moved", "deleted", "purged"].iter().for_each(|name| phone.put(name, "first"));
    phone.ok("write_file", json!({ "path": "edited", "content": "agent" }));
    phone.ok("write_file", json!({ "path": "new/made", "content": "agent" }));
    phone.ok("move_path", json!({ "source": "moved", "destination": "there" }));
    phone.ok("delete_path", json!({ "path": "deleted" }));
    phone.ok("delete_path", json!({ "path": "purged", "permanent": true }));
    ["edited", "moved", "deleted", "new/own"]
        .iter()
        .for_each(|name| phone.put(name, "the owner's"));
    let mut expected = phone.tree();
    expected.remove("new/made");

    let reply = phone.ok("undo_changes", json!({ "task": "current" }));
    assert_eq!(phone.tree(), expected);
    for line in [
        "1 undone, 5 left",
        "Put back the earlier purged: it was deleted for good",
        "Restore deleted from the trash: something else is in its old place",
        "Move there back to moved: something else",
        "Remove the folder new: it is still in use",
        "Put back the earlier edited: it has changed since",
    ] {
        assert!(reply.contains(line), "{line} is not in {reply}");
    }

    // What was left can be tried again.
    fs::remove_file(phone.path("deleted")).unwrap();
    phone.ok("undo_changes", json!({ "task": "current" }));
    assert_eq!(phone.text("deleted"), "first");
}

#[test]
fn an_undo_asks_like_any_change_and_takes_only_the_clients_own() {
    let phone = Phone::asking();
    phone.put("a", "old");
    phone.daemon.answering(&["approve"], || phone.upload("path=a", "new"));
    let task = phone.daemon.owner(&["tasks"])[0]["id"].clone();
    let other = phone.daemon.client("other", "all");
    for arguments in [json!({}), json!({ "task": task })] {
        assert_eq!(other.call("undo_changes", arguments).code(), "NOT_FOUND");
    }
    let undo = || phone.call("undo_changes", json!({ "task": task }));
    let (reply, prompt) = phone.daemon.answering(&["deny"], undo);
    assert_eq!((reply.code(), phone.text("a")), ("DENIED_BY_OWNER".into(), "new".into()));
    assert_eq!(prompt["detail"], "Put back the earlier a");
    phone.deny("a");
    assert_eq!(undo().code(), "DENIED_BY_POLICY");

    let planned = phone.daemon.owner(&["undo", &task.to_string(), "--dry-run", "--lang", "zh"]);
    assert_eq!(
        (&planned["lines"][0]["text"], phone.text("a")),
        (&json!("恢复 a 原来的内容"), "new".into())
    );
    let undone = phone.daemon.owner(&["undo", &task.to_string()]);
    assert_eq!(phone.text("a"), "old");
    phone.daemon.owner(&["undo", "--entry", &undone["entry"].to_string()]);
    assert_eq!(phone.text("a"), "new");
}

#[test]
fn the_memory_comes_back_in_its_order_and_keeps_what_others_added() {
    let phone = Phone::allowing();
    let other = phone.daemon.client("other", "all");
    let entities = json!([{ "name": "Ada", "observations": ["一", "二", "三"] }, { "name": "Bo" }]);
    other.call("create_entities", json!({ "entities": entities })).ok();
    other.call("create_relations", json!({ "relations": [{ "from": "Ada", "to": "Bo" }] })).ok();
    let graph = || other.call("open_nodes", json!({ "names": ["Ada", "Bo", "Cy"] })).json();
    let before = graph();

    let entities =
        json!([{ "name": "Bo", "entityType": "cat", "observations": ["x"] }, { "name": "Cy" }]);
    phone.ok("create_entities", json!({ "entities": entities }));
    phone.ok("delete_entities", json!({ "names": ["Ada"] }));
    let after = graph();
    phone.ok("undo_changes", json!({ "count": 2 }));
    assert_eq!(graph(), before);
    assert!(other.call("search_nodes", json!({ "query": "三" })).text().contains("Ada"));
    phone.ok("undo_changes", json!({}));
    assert_eq!(graph(), after);

    let later = json!({ "observations": [{ "entityName": "Cy", "contents": ["later"] }] });
    other.call("add_observations", later).ok();
    let reply = phone.ok("undo_changes", json!({ "task": "current" }));
    assert!(reply.contains("Forget Cy: it has changed since"), "{reply}");
    assert_eq!(graph()["entities"][2]["observations"], json!(["later"]));
}
