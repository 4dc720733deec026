//! Benchmarks of files: transfers beside nginx, search beside ripgrep, and a small read beside the
//! reference file server.

mod scale;

use std::fs::{self, File};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;

use huahua_e2e::harness::{Client, Computer, Daemon, Http, Process, Stdio, wait_until};
use rustix::process::Signal;
use serde_json::json;

use crate::measure::{elapsed_ms, median, npm_peer, row};

const GIGABYTE: usize = 1_000_000_000;

pub(crate) fn at_scale() {
    round_trip();
    scale::run();
}

fn start() -> (Daemon, Http) {
    let daemon = Daemon::start();
    daemon.owner(&["policy", "preset", "allow"]);
    let agent = daemon.client("benchmark", "all");
    (daemon, agent)
}

/// The median times of two pieces of work that take turns, so that both meet the same load.
fn side_by_side(rounds: usize, ours: impl Fn() -> f64, theirs: impl Fn() -> f64) -> (f64, f64) {
    let (ours, theirs) = (0..=rounds).map(|_| (ours(), theirs())).skip(1).unzip();
    (median(ours), median(theirs))
}

pub(crate) fn small_read() {
    let (daemon, computer) = (Daemon::start(), Computer::default());
    let path = daemon.root().join("note.txt");
    fs::write(&path, "A line of a small note.\n".repeat(40)).expect("a file");
    let host = computer.pair(&daemon, &daemon.card(&["--packs", "file.read"]));
    let peer = Stdio::start(Command::new(npm_peer("mcp-server-filesystem")).arg(daemon.root()));
    let read = |client: &Stdio, tool| {
        elapsed_ms(|| {
            assert!(client.call(tool, json!({ "path": path })).text().contains("small note"))
        })
    };
    let (ours, theirs) =
        side_by_side(2000, || read(&host, "read_file"), || read(&peer, "read_text_file"));
    row(
        "A small `read_file` through the host and TLS",
        &format!("{ours:.2} ms"),
        &format!("server-filesystem {theirs:.2} ms"),
        "0.8 of its time",
        &format!("{:.2} times", ours / theirs),
        ours <= 0.8 * theirs,
    );
}

pub(crate) fn search() {
    let (daemon, agent) = start();
    let root = daemon.root();
    for number in 0..50_000 {
        let folder = root.join(format!("part{}/module{}", number / 1000, number / 50));
        let mut text =
            format!("fn item_{number}(value: usize) -> usize {{ value + 1 }}\n").repeat(60);
        text.extend((number % 1000 == 7).then_some("// FIXME: needle 42\n"));
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(format!("{number}.rs")), text))
            .expect("a file");
    }
    let mut ripgrep =
        vec!["-i".to_owned(), "-n".into(), "--no-ignore".into(), r"needle \d+".into(), ".".into()];
    for part in 0..10 {
        let denied = format!("part{part}/module{}", part * 20);
        daemon.owner(&["policy", "rule", "add", "--path", &denied, "--action", "deny"]);
        ripgrep.push(format!("--glob=!{denied}"));
    }
    let timed = |search: &dyn Fn() -> String| {
        elapsed_ms(|| assert_eq!(search().matches("FIXME").count(), 40))
    };
    let (ours, theirs) = side_by_side(
        9,
        || timed(&|| agent.call("search_files", json!({ "content": r"needle \d+" })).text()),
        || timed(&|| output(Command::new("rg").args(&ripgrep).current_dir(&root))),
    );
    row(
        "`search_files` by content, 50,000 files, 10 deny rules",
        &format!("{ours:.0} ms"),
        &format!("ripgrep {theirs:.0} ms"),
        "within 1.15 times",
        &format!("{:.2} times", ours / theirs),
        ours <= 1.15 * theirs,
    );
}

fn round_trip() {
    let ((daemon, agent), home) = (start(), tempfile::tempdir().expect("a folder"));
    let (sent, received) = (home.path().join("sent"), home.path().join("received"));
    make_file(&sent, 2 * GIGABYTE);
    let url = |route| format!("{}/{route}?path=large&token={}", daemon.url(), agent.token);
    output(curl(&url("upload")).arg("-T").arg(&sent));
    output(curl(&url("download")).arg("-o").arg(&received));
    let hash =
        |file: &Path| output(Command::new("sha256sum").stdin(File::open(file).expect("a file")));
    assert_eq!(hash(&sent), hash(&received), "the file came back changed");
    let peak = daemon.process.memory_kb("VmHWM") as f64 * 1.024e-3;
    let ours = format!("{peak:.1} MB at its peak");
    row(
        "The daemon's memory while 2 GB go up and come back",
        &ours,
        "",
        "under 40 MB",
        "same SHA-256",
        peak < 40.0,
    );
}

pub(crate) fn transfers() {
    let (daemon, agent) = start();
    let (root, home) = (daemon.root(), tempfile::tempdir().expect("a folder"));
    make_file(&root.join("large"), GIGABYTE);
    let (mut nginx, peer) = start_nginx(home.path(), &root);
    let ours = |route: &str| format!("{}/{route}&token={}", daemon.url(), agent.token);
    let download = |url: &str| elapsed_ms(|| drop(output(curl(url).args(["-o", "/dev/null"]))));
    let upload = |url: &str| {
        let time = elapsed_ms(|| drop(output(curl(url).arg("-T").arg(root.join("large")))));
        assert_eq!(fs::metadata(root.join("copy")).expect("the copy").len(), GIGABYTE as u64);
        fs::remove_file(root.join("copy")).expect("the copy goes");
        time
    };
    let compare = |work: &str, transfer: &dyn Fn(&str) -> f64, route: &str, name: &str| {
        let (ours, theirs) =
            side_by_side(3, || transfer(&ours(route)), || transfer(&format!("{peer}/{name}")));
        let speed = |ms: f64| format!("{:.0} MB/s", 1e6 / ms);
        let (peer, share) = (format!("nginx {}", speed(theirs)), theirs / ours);
        row(work, &speed(ours), &peer, "at least 0.7", &format!("{share:.2}"), share >= 0.7);
    };
    compare("`/download` of 1 GB", &download, "download?path=large", "large");
    compare("`/upload` of 1 GB, with its MD5", &upload, "upload?path=copy", "copy");
    compare("`/upload` of 1 GB, `md5=0`", &upload, "upload?path=copy&md5=0", "copy");
    nginx.end(Signal::TERM);
}

/// One process that serves and takes the files of `root`, with `sendfile` as Debian sets it.
fn start_nginx(home: &Path, root: &Path) -> (Process, String) {
    let address = TcpListener::bind("127.0.0.1:0")
        .and_then(|listener| listener.local_addr())
        .expect("a free port");
    let (folder, root) = (home.display(), root.display());
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path {folder}/{kind};"));
    let config = format!(
        "daemon off; master_process off; pid {folder}/pid; events {{}}
         http {{ access_log off; sendfile on; client_max_body_size 0; {}
                 server {{ listen {address}; root {root}; dav_methods PUT; }} }}",
        temporary.concat()
    );
    fs::write(home.join("nginx.conf"), config).expect("a file");
    let mut command = Command::new("/usr/sbin/nginx");
    let nginx = Process::spawn(command.args(["-e", "stderr", "-c"]).arg(home.join("nginx.conf")));
    wait_until("nginx", || TcpStream::connect(address).is_ok());
    (nginx, format!("http://{address}"))
}

/// Every megabyte differs, so that a piece out of place would show.
fn make_file(path: &Path, bytes: usize) {
    let mut block: Vec<_> =
        (0..1_000_000 / 32).flat_map(|_| huahua_protocol::secret::random::<32>()).collect();
    let mut file = File::create(path).expect("a file");
    for number in 0..bytes / block.len() {
        block[..8].copy_from_slice(&(number as u64).to_le_bytes());
        file.write_all(&block).expect("room on the disk");
    }
    file.sync_all().expect("a working disk");
}

fn curl(url: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--show-error", "--fail", "--noproxy", "*", url]);
    curl
}

fn output(command: &mut Command) -> String {
    let output = command.output().expect("`.ci/setup` has installed the program");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
