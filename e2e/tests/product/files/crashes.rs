//! SIGKILL in the middle of a change loses nothing and leaves nothing behind.

use std::fs;
use std::path::Path;

use huahua_e2e::harness::{Http, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::fixture::{Phone, drafts};
use super::transfers::{begin_upload, wait_for_drafts};

const FILES: usize = 1500;

fn kill_and_restart(phone: &mut Phone) {
    phone.daemon.restart(Signal::KILL, 0);
    phone.agent = Http::new(phone.agent.id.clone(), phone.daemon.url(), phone.agent.token.clone());
}

/// A phone with an album, and a second root on another file system.
fn with_two_storages() -> (Phone, tempfile::TempDir) {
    let (phone, card) = (Phone::allowing(), tempfile::tempdir_in("/dev/shm").unwrap());
    phone.daemon.owner(&["files", "add-root", card.path().to_str().unwrap()]);
    (0..FILES).for_each(|n| phone.put(&format!("album/{n}"), n.to_string()));
    (phone, card)
}

/// Kills the daemon as soon as the call shows in the folder.
fn kill_during(phone: &mut Phone, tool: &str, arguments: Value, folder: &Path) {
    kill_when(phone, tool, arguments, || count(folder) > 0);
    assert!(drafts(folder).is_empty() && drafts(&phone.daemon.root()).is_empty());
}

fn kill_when(phone: &mut Phone, tool: &str, arguments: Value, is_under_way: impl Fn() -> bool) {
    let params = json!({ "name": tool, "arguments": arguments });
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let request = phone.request(reqwest::Method::POST, "/mcp").json(&message);
    let request = request.header("accept", "application/json, text/event-stream");
    let call = std::thread::spawn(|| request.send().and_then(|response| response.text()));
    wait_until("the work to begin", is_under_way);
    kill_and_restart(phone);
    let _ = call.join().unwrap();
}

fn count(folder: &Path) -> usize {
    fs::read_dir(folder).map_or(0, Iterator::count)
}

/// Whether the album is there. If it is, it must be whole.
#[track_caller]
fn has_album(folder: &Path) -> bool {
    let album = folder.join("album");
    let is_whole = |n: usize| {
        fs::read_to_string(album.join(n.to_string())).is_ok_and(|text| text == n.to_string())
    };
    assert!(!album.exists() || (0..FILES).all(is_whole), "part of the album is missing");
    album.exists()
}

#[test]
fn during_an_upload() {
    let mut phone = Phone::allowing();
    phone.put("a", "old");
    let _socket = begin_upload(&phone, "path=a");
    wait_for_drafts(&phone, 1);
    kill_and_restart(&mut phone);
    assert_eq!(phone.text("a"), "old");
    assert!(drafts(&phone.daemon.root()).is_empty());
}

#[test]
fn during_a_move_to_another_file_system() {
    let (mut phone, card) = with_two_storages();
    let arguments = json!({ "source": "album", "destination": card.path(), "overwrite": true });
    kill_during(&mut phone, "move_path", arguments.clone(), card.path());
    assert!(has_album(&phone.daemon.root()) | has_album(card.path()));
    if has_album(&phone.daemon.root()) {
        phone.ok("move_path", arguments);
    }
    assert!(has_album(card.path()) && !has_album(&phone.daemon.root()));
}

#[test]
fn during_a_restore_to_another_file_system() {
    let (mut phone, card) = with_two_storages();
    phone.ok("delete_path", json!({ "path": "album", "recursive": true }));
    let arguments = json!({ "name": "album", "destination": card.path() });
    kill_during(&mut phone, "restore_trash", arguments.clone(), card.path());
    if !has_album(card.path()) {
        phone.ok("restore_trash", arguments);
    }
    assert!(has_album(card.path()));
}

#[test]
fn between_taking_a_file_away_and_putting_its_successor_there() {
    let mut phone = Phone::allowing();
    phone.put("a", "old");
    phone.ok("delete_path", json!({ "path": "a" }));
    // No signal can be aimed between two renames, so the store is left as one would leave it.
    phone.daemon.process.end(Signal::KILL);
    let store = rusqlite::Connection::open(phone.daemon.state_dir().join("huahua.db")).unwrap();
    store.execute("UPDATE trash SET reason = 'replacing'", []).unwrap();
    drop(store);
    kill_and_restart(&mut phone);
    assert_eq!(phone.text("a"), "old");
    assert!(phone.trash().is_empty());
}

#[test]
fn during_a_batch_and_during_its_undo() {
    for (action, destination) in [("move", json!("sorted")), ("delete", Value::Null)] {
        let mut phone = Phone::allowing();
        (0..FILES).for_each(|n| phone.put(&format!("album/{n}"), n.to_string()));
        let (before, album) = (phone.tree(), phone.path("album"));
        let batch = json!({ "action": action, "path": "album", "destination": destination });
        kill_when(&mut phone, "batch_files", batch, || count(&album) < FILES - 300);
        let remaining = count(&album);
        assert_eq!(remaining + count(&phone.path("sorted")) + phone.trash().len(), FILES);

        kill_when(&mut phone, "undo_changes", json!({}), || count(&album) > remaining);
        assert_eq!(count(&album) + count(&phone.path("sorted")) + phone.trash().len(), FILES);
        phone.call("undo_changes", json!({ "count": 1 }));
        assert!(phone.tree() == before, "{action}");
    }
}
