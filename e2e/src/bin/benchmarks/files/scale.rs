//! Files at a phone's scale: tidying an album, listing a huge folder, and editing a large file.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, UNIX_EPOCH};

use huahua_e2e::harness::{Client, Daemon};
use serde_json::json;

use super::start;
use crate::measure::{elapsed_ms, row};

const PHOTOS: u64 = 3_000;
const COPIES: u64 = 300;

pub(super) fn run() {
    tidying();
    listing();
    editing();
}

fn tidying() {
    let daemon = Daemon::start();
    let (agent, album) = (daemon.client("benchmark", "all"), daemon.root().join("DCIM/Camera"));
    fs::create_dir_all(&album).expect("a folder");
    for number in 0..PHOTOS {
        let mut photo = File::create(album.join(format!("IMG_{number:04}.jpg"))).expect("a file");
        let content = (number % (PHOTOS - COPIES)).to_le_bytes().repeat(4_000);
        let taken = UNIX_EPOCH + Duration::from_secs(1_672_600_000 + number * 21_000);
        photo.write_all(&content).and_then(|()| photo.set_modified(taken)).expect("a photo");
    }
    let count = || fs::read_dir(&album).expect("the album").count() as u64;
    let steps = [
        ("find_duplicates", json!({ "path": "DCIM" }), PHOTOS),
        (
            "batch_files",
            json!({ "action": "delete", "path": "DCIM", "duplicates": true }),
            PHOTOS - COPIES,
        ),
        (
            "batch_files",
            json!({ "action": "move", "path": "DCIM", "destination": "Pictures/{year}/{month}" }),
            0,
        ),
        ("undo_changes", json!({ "task": "current" }), PHOTOS),
    ];
    let (calls, mut tokens, mut prompts, mut time) = (steps.len(), 0, 0, 0.0);
    for (tool, arguments, left) in steps {
        let mut exchanged = format!("{tool} {arguments}");
        time += elapsed_ms(|| {
            std::thread::scope(|scope| {
                let call = scope.spawn(|| agent.call(tool, arguments).ok().text());
                while !call.is_finished() {
                    if daemon.owner(&["approvals"]).get(0).is_some() {
                        daemon.answer(&["approve"]);
                        prompts += 1;
                    }
                    std::thread::sleep(Duration::from_millis(50));
                }
                exchanged += &call.join().expect("a reply");
            });
        });
        tokens += tiktoken_rs::o200k_base_singleton().encode_ordinary(&exchanged).len();
        assert_eq!(count(), left, "after {tool}");
    }
    row(
        "Find the copies among 3,000 photos, trash them, sort the rest by month, and undo all",
        &format!("{calls} calls, {tokens} tokens, {prompts} prompts, {:.1} s", time / 1000.0),
        "",
        "5 calls, 2,000 tokens, one prompt for each change",
        &format!("{tokens} tokens"),
        calls <= 5 && tokens <= 2_000 && prompts <= 3,
    );
}

fn listing() {
    let (daemon, _) = start();
    for number in 0..200_000 {
        File::create(daemon.root().join(format!("IMG_20240101_{number:06}.jpg"))).expect("a file");
    }
    let clients: Vec<_> =
        (0..20).map(|number| daemon.client(&format!("client {number}"), "all")).collect();
    std::thread::scope(|scope| {
        for client in &clients {
            scope.spawn(|| {
                assert!(client.call("list_dir", json!({})).text().contains("200000 entries"))
            });
        }
    });
    peak_row("Twenty clients list a folder of 200,000 files", &daemon, 100);
}

fn editing() {
    let (daemon, agent) = start();
    let lines: String =
        (0..500_000).map(|number| format!("this is line number {number:09}\n")).collect();
    fs::write(daemon.root().join("large.txt"), lines).expect("a file");
    agent
        .call("edit_file", json!({ "path": "large.txt", "oldText": "000250000", "newText": "x" }))
        .ok();
    peak_row("An edit in a file of 15 MB", &daemon, 80);
}

fn peak_row(work: &str, daemon: &Daemon, most_mb: u64) {
    let peak = daemon.process.memory_kb("VmHWM") * 1024 / 1_000_000;
    let figure = format!("{peak} MB");
    row(
        work,
        &format!("{figure} at the peak"),
        "",
        &format!("under {most_mb} MB"),
        &figure,
        peak < most_mb,
    );
}
