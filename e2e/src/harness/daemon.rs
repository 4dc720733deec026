//! A running `huahua-daemon`, and its owner at the command line.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use super::{Http, Process, binary, isolate_network, wait_for};
use crate::phone::Shell;

pub struct Daemon {
    pub process: Process,
    /// The line that `serve --json` printed.
    pub ready: Value,
    pub bridge_secret: String,
    arguments: Vec<String>,
    shell: Option<Shell>,
    home: TempDir,
}

impl Daemon {
    /// A daemon without a screen, on a private network, with a new state folder and one root.
    pub fn start() -> Self {
        isolate_network();
        Self::start_with(&["--no-mdns"], None)
    }

    /// Starts `serve` with these arguments too, on the calling thread's network.
    pub fn start_with(arguments: &[&str], shell: Option<Shell>) -> Self {
        let home = TempDir::new().expect("a temporary folder");
        std::fs::create_dir(home.path().join("files")).expect("a root");
        let arguments: Vec<_> = arguments.iter().map(|&word| word.to_owned()).collect();
        let bridge_secret = huahua_protocol::secret::token();
        let (process, ready) = serve(home.path(), &arguments, 0, shell.as_ref(), &bridge_secret);
        Self { process, ready, bridge_secret, arguments, shell, home }
    }

    /// Ends the daemon with the signal, if it still runs, and starts it on `port` (0 for any).
    pub fn restart(&mut self, signal: Signal, port: u16) {
        self.process.end(signal);
        (self.process, self.ready) = serve(
            self.home.path(),
            &self.arguments,
            port,
            self.shell.as_ref(),
            &self.bridge_secret,
        );
    }

    pub fn state_dir(&self) -> PathBuf {
        self.home.path().join("state")
    }

    /// The folder that the file tools may use.
    pub fn root(&self) -> PathBuf {
        self.home.path().join("files")
    }

    pub fn device_id(&self) -> &str {
        self.ready["device_id"].as_str().expect("a device id")
    }

    /// The agent port's base URL, over plain HTTP.
    pub fn url(&self) -> &str {
        self.ready["mcp_url"].as_str().and_then(|url| url.strip_suffix("/mcp")).expect("an MCP URL")
    }

    pub fn port(&self) -> u16 {
        port_of(&self.ready["mcp_url"])
    }

    pub fn owner_port(&self) -> u16 {
        port_of(&self.ready["console_url"])
    }

    /// Runs an owner's command, whatever comes of it.
    pub fn try_owner(&self, arguments: &[&str]) -> Output {
        command(self.home.path()).args(arguments).output().expect("the daemon's binary runs")
    }

    /// Runs an owner's command that must succeed, and returns its JSON.
    #[track_caller]
    pub fn owner(&self, arguments: &[&str]) -> Value {
        let output = self.try_owner(&[&["--json"], arguments].concat());
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        serde_json::from_slice(&output.stdout).expect("JSON on stdout")
    }

    /// The set-up text of a new card.
    pub fn card(&self, arguments: &[&str]) -> String {
        self.owner(&[&["card"], arguments].concat())["text"].as_str().expect("a card").to_owned()
    }

    /// A new token client with these packs.
    pub fn client(&self, name: &str, packs: &str) -> Http {
        let client = self.owner(&["clients", "add", name, "--packs", packs]);
        let text = |key: &str| client[key].as_str().expect("an id and a token").to_owned();
        Http::new(text("id"), self.url(), text("token"))
    }

    /// Waits for a prompt, and returns the oldest.
    pub fn prompt(&self) -> Value {
        wait_for("a prompt", || self.owner(&["approvals"]).get(0).cloned())
    }

    /// Waits for a prompt, answers it with a command such as `["approve", "--always"]`, and returns it.
    pub fn answer(&self, command: &[&str]) -> Value {
        let prompt = self.prompt();
        self.owner(&[command, &[prompt["id"].as_str().expect("an id")]].concat());
        prompt
    }

    /// Makes a call that asks, and answers its prompt. Returns the call's result and the prompt.
    pub fn answering<T>(&self, command: &[&str], call: impl FnOnce() -> T) -> (T, Value) {
        std::thread::scope(|scope| {
            let owner = scope.spawn(|| self.answer(command));
            (call(), owner.join().expect("the owner answers"))
        })
    }
}

fn command(home: &Path) -> Command {
    let mut command = Command::new(binary("huahua-daemon"));
    command.arg("--state-dir").arg(home.join("state"));
    command
}

fn serve(
    home: &Path,
    arguments: &[String],
    port: u16,
    shell: Option<&Shell>,
    secret: &str,
) -> (Process, Value) {
    let mut command = command(home);
    command.args([
        "serve",
        "--json",
        "--bridge-secret-stdin",
        "--owner-port",
        "0",
        "--port",
        &port.to_string(),
    ]);
    command.arg("--root").arg(home.join("files")).args(arguments);
    shell.inspect(|shell| shell.offer_to(&mut command));
    let mut process = Process::spawn(&mut command);
    let _ = writeln!(process.child.stdin.as_ref().expect("piped"), "{secret}");
    let mut line = String::new();
    BufReader::new(process.child.stdout.as_mut().expect("piped"))
        .read_line(&mut line)
        .expect("a line");
    let ready = serde_json::from_str(&line).expect("the daemon starts");
    (process, ready)
}

fn port_of(url: &Value) -> u16 {
    url.as_str().and_then(|url| reqwest::Url::parse(url).ok()?.port()).expect("a URL with a port")
}
