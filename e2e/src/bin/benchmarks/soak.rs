//! 100,000 mixed calls from 50 clients, some of which hang up mid-call or are killed.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};

use huahua_e2e::harness::{Client, Driver, Http, Rig, wait_until};
use serde_json::json;

use crate::measure::{elapsed_ms, row};

const TOKEN_CLIENTS: usize = 45;
const HOSTS: usize = 5;
const WAVES: usize = 10;
const CALLS_PER_WAVE: usize = 200;

pub(crate) fn run() {
    let rig = Rig::start(Driver::Bridge);
    rig.daemon.owner(&["policy", "preset", "allow"]);
    let card = rig.daemon.card(&["--packs", "all"]);
    drop(rig.computer.pair(&rig.daemon, &card));
    let tokens: Vec<_> = (0..TOKEN_CLIENTS)
        .map(|index| rig.daemon.client(&format!("Client {index}"), "all"))
        .collect();
    let (errors, mut samples) = (AtomicUsize::new(0), Vec::new());
    let seconds = elapsed_ms(|| {
        for _ in 0..WAVES {
            // Each wave has new host processes, which are killed at its end.
            let hosts: Vec<_> =
                (0..HOSTS).map(|_| rig.computer.host(&["connect", &card])).collect();
            hosts.iter().for_each(|host| drop(host.call("device_wait_ready", json!({})).ok()));
            let clients = tokens
                .iter()
                .map(|client| client as &(dyn Client + Sync))
                .chain(hosts.iter().map(|host| host as _));
            std::thread::scope(|scope| {
                for (seat, client) in clients.enumerate() {
                    let errors = &errors;
                    scope.spawn(move || errors.fetch_add(work(client, seat), Ordering::Relaxed));
                }
                (0..10).for_each(|_| hang_up_on_a_command(&rig, &tokens[0]));
            });
            drop(hosts);
            // The one that stays would kill the commands if the daemon died.
            wait_until("the abandoned commands to end", || children(&rig) == 1);
            samples.push((
                rig.daemon.process.memory_kb("VmRSS") as f64 / 1024.0,
                entries(&rig, "fd").len(),
            ));
        }
    }) / 1000.0;

    let (errors, calls) = (errors.into_inner(), (TOKEN_CLIENTS + HOSTS) * WAVES * CALLS_PER_WAVE);
    let work = format!("Soak of {calls} mixed calls from 50 clients, in {seconds:.0} s");
    row(
        &work,
        &format!("{errors} errors, no command left"),
        "",
        "no error",
        &errors.to_string(),
        errors == 0,
    );
    let ((early, early_fds), (late, late_fds)) = (samples[2], samples[WAVES - 1]);
    let figures = format!("{early:.1} to {late:.1} MB; {early_fds} to {late_fds} descriptors");
    let flat = late < early * 1.1 && late_fds < early_fds + 20;
    row(
        "Soak: from 30,000 calls to the end",
        &figures,
        "",
        "flat (under 1.1)",
        &format!("{:.2} times", late / early),
        flat,
    );
}

/// Returns how many calls failed.
fn work(client: &dyn Client, seat: usize) -> usize {
    let (file, name) = (format!("soak-{seat}.txt"), format!("Seat {seat}"));
    let (folder, archive) = (format!("copies-{seat}"), format!("soak-{seat}.zip"));
    let calls = [
        ("write_file", json!({ "path": file, "content": "a line\n", "mode": "append" })),
        ("read_file", json!({ "path": file, "lineCount": 5 })),
        ("create_entities", json!({ "entities": [{ "name": name, "observations": ["Soaks"] }] })),
        ("search_nodes", json!({ "query": name })),
        ("device_observe", json!({})),
        ("list_dir", json!({})),
        ("file_hash", json!({ "path": file })),
        ("run_shell", json!({ "command": "echo soak" })),
        ("device_status", json!({})),
        ("server_info", json!({})),
        ("batch_files", json!({ "action": "copy", "paths": [file], "destination": folder })),
        ("disk_usage", json!({ "path": folder })),
        ("find_duplicates", json!({ "path": folder })),
        ("search_files", json!({ "path": folder, "content": "line" })),
        ("pack_zip", json!({ "path": folder, "destination": archive })),
        ("read_file", json!({ "path": archive })),
        ("device_list_routines", json!({})),
        ("memory_stats", json!({})),
        // Every file goes again, so each round starts as the first did.
        ("undo_changes", json!({ "task": "current" })),
        ("device_task_complete", json!({ "summary": "Soaked" })),
    ];
    let replies = calls
        .iter()
        .cycle()
        .take(CALLS_PER_WAVE)
        .map(|(tool, arguments)| client.call(tool, arguments.clone()));
    replies.filter(|reply| reply.is_error()).inspect(|reply| eprintln!("{}", reply.text())).count()
}

fn hang_up_on_a_command(rig: &Rig, client: &Http) {
    let marker = rig.daemon.root().join("started");
    let command = format!("touch '{}'; sleep 600", marker.display());
    let body = json!({ "tool": "run_shell", "arguments": { "command": command, "timeoutMs": 0 } })
        .to_string();
    let mut socket =
        TcpStream::connect(("127.0.0.1", rig.daemon.port())).expect("the daemon listens");
    let head = format!(
        "POST /api/call HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n",
        client.token
    );
    write!(
        socket,
        "{head}Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .expect("a request");
    wait_until("the command", || std::fs::remove_file(&marker).is_ok());
}

fn children(rig: &Rig) -> usize {
    let lists = entries(rig, "task")
        .into_iter()
        .filter_map(|thread| std::fs::read_to_string(thread.join("children")).ok());
    lists.map(|list| list.split_whitespace().count()).sum()
}

fn entries(rig: &Rig, folder: &str) -> Vec<std::path::PathBuf> {
    let listing = std::fs::read_dir(format!("/proc/{}/{folder}", rig.daemon.process.child.id()));
    listing.expect("procfs").flatten().map(|entry| entry.path()).collect()
}
