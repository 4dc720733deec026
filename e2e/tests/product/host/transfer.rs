//! `device_push_file` and `device_pull_file`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use huahua_e2e::harness::{Client, Computer, Daemon, Relay, Reply, Stdio, wait_until};
use serde_json::{Value, json};

use super::relay_to;

/// A host with one open folder, which also holds its state.
struct Desk {
    daemon: Daemon,
    relay: Relay,
    host: Stdio,
    folder: PathBuf,
    computer: Computer,
}

impl Desk {
    fn new() -> Self {
        let (daemon, computer) = (Daemon::start(), Computer::default());
        daemon.owner(&["policy", "preset", "allow"]);
        let (relay, folder) = (relay_to(&daemon), computer.config_home());
        let card = daemon.card(&["--packs", "file.read,file.write"]);
        let options = ["--folder", folder.to_str().unwrap(), "--endpoint", &relay.endpoint];
        let host = computer.pair_with(&daemon, &card, &options);
        Self { daemon, relay, host, folder, computer }
    }

    fn push(&self, local_path: &str, path: &str) -> Reply {
        self.host.call("device_push_file", json!({ "local_path": local_path, "path": path }))
    }

    fn pull(&self, arguments: Value) -> Reply {
        self.host.call("device_pull_file", arguments)
    }

    fn local_names(&self) -> Vec<String> {
        let names = self.folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        names.map(|name| name.into_string().unwrap()).filter(|name| name != "huahua-mcp").collect()
    }
}

fn sample(bytes: usize) -> Vec<u8> {
    (0..bytes).map(|index| (index % 251) as u8).collect()
}

#[test]
fn a_file_goes_there_and_back_unchanged_and_with_progress() {
    let desk = Desk::new();
    let root = desk.daemon.root();
    for (name, content) in [("照片 & 100%.bin", sample(3_000_000)), ("empty", Vec::new())] {
        fs::write(desk.folder.join(name), &content).unwrap();
        let pushed = desk.push(name, root.to_str().unwrap()).ok().json();
        assert!(fs::read(root.join(name)).unwrap() == content);

        let arguments = json!({ "path": pushed["path"], "local_path": "back/" });
        let call = json!({ "name": "device_pull_file", "arguments": arguments, "_meta": { "progressToken": 1 } });
        let pulled = Reply(desk.host.request("tools/call", call)["result"].take()).ok().json();
        assert!(fs::read(desk.folder.join("back").join(name)).unwrap() == content);
        assert_eq!((&pulled["md5"], &pulled["bytes"]), (&pushed["md5"], &json!(content.len())));
    }
    assert_eq!(desk.push("empty", "e").json()["md5"], "d41d8cd98f00b204e9800998ecf8427e");
    assert_eq!(desk.host.notifications("notifications/progress")[0]["total"], 3_000_000.0);
}

#[test]
fn a_pull_replaces_a_file_only_when_told_to() {
    let desk = Desk::new();
    fs::write(desk.daemon.root().join("note"), "new").unwrap();
    fs::write(desk.folder.join("note"), "old").unwrap();
    let note = || fs::read_to_string(desk.folder.join("note")).unwrap();
    assert_eq!(desk.pull(json!({ "path": "note" })).code(), "LOCAL_FILE_EXISTS");
    let missing = desk.pull(json!({ "path": "missing", "local_path": "note", "overwrite": true }));
    assert_eq!((missing.code(), note()), ("NOT_FOUND".into(), "old".into()));
    desk.pull(json!({ "path": "note", "overwrite": "true" })).ok();
    assert_eq!((note(), desk.local_names()), ("new".into(), vec!["note".into()]));
}

#[test]
fn a_broken_transfer_leaves_no_part_on_either_side() {
    let desk = Desk::new();
    let (content, on_phone) = (sample(2_000_000), desk.daemon.root().join("big"));
    fs::write(&on_phone, &content).unwrap();
    desk.relay.cut_after(Some(1_000_000));
    desk.pull(json!({ "path": "big" })).ok();
    assert!(fs::read(desk.folder.join("big")).unwrap() == content);
    assert_eq!(desk.local_names(), ["big"]);

    fs::write(&on_phone, "old").unwrap();
    desk.relay.cut_after(Some(1_000_000));
    assert_eq!(desk.push("big", "big").code(), "OUTCOME_UNKNOWN");
    assert_eq!(fs::read_to_string(&on_phone).unwrap(), "old");
}

#[test]
fn nothing_outside_the_named_folders_is_read_or_written() {
    let (desk, outside) = (Desk::new(), tempfile::tempdir().unwrap());
    fs::write(outside.path().join("secret"), "mine").unwrap();
    fs::write(desk.daemon.root().join("note"), "theirs").unwrap();
    symlink(outside.path(), desk.folder.join("link")).unwrap();
    symlink(outside.path().join("new"), desk.folder.join("dangling")).unwrap();
    let name = outside.path().file_name().unwrap().to_str().unwrap();
    for path in [
        outside.path().join("secret").to_str().unwrap(),
        &format!("../{name}/secret"),
        &format!("missing/../../{name}/secret"),
        "link/secret",
        "link/new",
        "dangling",
        "huahua-mcp/host-identity.json",
    ] {
        assert_eq!(desk.push(path, "stolen").code(), "LOCAL_PATH_REFUSED", "{path}");
        let pull = desk.pull(json!({ "path": "note", "local_path": path, "overwrite": true }));
        assert_eq!(pull.code(), "LOCAL_PATH_REFUSED", "{path}");
    }
    assert_eq!(fs::read_to_string(outside.path().join("secret")).unwrap(), "mine");
    assert_eq!(outside.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_owner_decides_on_a_push() {
    let desk = Desk::new();
    desk.daemon.owner(&["policy", "preset", "ask"]);
    fs::write(desk.folder.join("big"), sample(20_000_000)).unwrap();
    let (denied, _) = desk.daemon.answering(&["deny"], || desk.push("big", "big"));
    assert_eq!(denied.code(), "DENIED_BY_OWNER");
    assert!(!desk.daemon.root().join("big").exists());
    desk.daemon.answering(&["approve"], || desk.push("big", "big")).0.ok();
}

#[test]
fn the_tools_need_a_folder_and_the_pack() {
    let desk = Desk::new();
    let transfers = |host: &Stdio| -> Vec<_> {
        host.tool_names().into_iter().filter(|name| name.starts_with("device_pu")).collect()
    };
    assert_eq!(transfers(&desk.host), ["device_push_file", "device_pull_file"]);
    let closed = desk.computer.host(&["serve", "--all"]);
    assert!(transfers(&closed).is_empty());
    assert!(closed.call("device_pull_file", json!({ "path": "a" })).text().contains("--folder"));

    let id = desk.daemon.owner(&["clients"])[0]["id"].as_str().unwrap().to_owned();
    desk.daemon.owner(&["clients", "packs", &id, "device,file.read"]);
    wait_until("the new list", || transfers(&desk.host) == ["device_pull_file"]);
    fs::write(desk.folder.join("a"), "a").unwrap();
    assert_eq!(desk.push("a", "a").code(), "PACK_NOT_GRANTED");
}

#[test]
fn a_folder_goes_there_and_back_without_its_links() {
    let desk = Desk::new();
    fs::create_dir_all(desk.folder.join("相册/empty")).unwrap();
    fs::write(desk.folder.join("相册/a.jpg"), "one").unwrap();
    symlink("a.jpg", desk.folder.join("相册/link")).unwrap();
    let pushed = desk.push("相册", ".").ok().json();
    assert_eq!((&pushed["files"], &pushed["left_out"]), (&json!(1), &json!(1)));
    assert!(desk.daemon.root().join("相册/empty").is_dir());

    desk.pull(json!({ "path": "相册", "local_path": "back" })).ok();
    assert_eq!(fs::read_to_string(desk.folder.join("back/a.jpg")).unwrap(), "one");
    fs::write(desk.daemon.root().join("相册/a.jpg"), "two").unwrap();
    assert_eq!(desk.pull(json!({ "path": "相册" })).code(), "LOCAL_FILE_EXISTS");
    desk.pull(json!({ "path": "相册", "overwrite": true })).ok();
    assert_eq!(fs::read_to_string(desk.folder.join("相册/link")).unwrap(), "two");
    assert_eq!(desk.local_names().len(), 2);
}

#[test]
fn the_part_of_a_killed_pull_goes_when_the_host_next_starts() {
    let Desk { daemon, mut host, folder, computer, relay: _relay } = Desk::new();
    fs::File::create(daemon.root().join("film")).unwrap().set_len(200_000_000).unwrap();
    host.begin_call("device_pull_file", json!({ "path": "film", "local_path": "deep/" }));
    let parts = || fs::read_dir(folder.join("deep")).map_or(0, Iterator::count);
    wait_until("the pull to begin", || parts() == 1);
    host.process.end(rustix::process::Signal::KILL);
    assert!(parts() == 1 && !folder.join("deep/film").exists());
    let _host = computer.host(&["serve", "--all", "--folder", folder.to_str().unwrap()]);
    wait_until("the part to go", || parts() == 0);
}
