//! A running `huahua-daemon`, and its owner at the command line.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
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
    launch: Launch,
}

/// How the daemon is started, each time.
struct Launch {
    arguments: Vec<String>,
    environment: Vec<(String, String)>,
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
        Self::launch(arguments, &[], shell)
    }

    /// Starts `serve` with these variables too, on the calling thread's network.
    pub fn start_in(environment: &[(&str, &str)]) -> Self {
        Self::launch(&["--no-mdns"], environment, None)
    }

    fn launch(arguments: &[&str], environment: &[(&str, &str)], shell: Option<Shell>) -> Self {
        let launch = Launch {
            arguments: arguments.iter().map(|&word| word.into()).collect(),
            environment: environment
                .iter()
                .map(|&(key, value)| (key.into(), value.into()))
                .collect(),
            shell,
            home: TempDir::new().expect("a temporary folder"),
        };
        std::fs::create_dir(launch.home.path().join("files")).expect("a root");
        let bridge_secret = huahua_protocol::secret::token();
        let (process, ready) = launch.serve(0, &bridge_secret);
        Self { process, ready, bridge_secret, launch }
    }

    /// Ends the daemon with the signal, if it still runs, and starts it on `port` (0 for any).
    pub fn restart(&mut self, signal: Signal, port: u16) {
        self.process.end(signal);
        (self.process, self.ready) = self.launch.serve(port, &self.bridge_secret);
    }

    pub fn state_dir(&self) -> PathBuf {
        self.launch.home.path().join("state")
    }

    /// The folder that the file tools may use.
    pub fn root(&self) -> PathBuf {
        self.launch.home.path().join("files")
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
        self.launch.command().args(arguments).output().expect("the daemon's binary runs")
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

impl Launch {
    fn command(&self) -> Command {
        let mut command = Command::new(binary("huahua-daemon"));
        command.arg("--state-dir").arg(self.home.path().join("state"));
        command
    }

    fn serve(&self, port: u16, secret: &str) -> (Process, Value) {
        let mut command = self.command();
        command.args(["serve", "--json", "--bridge-secret-stdin", "--owner-port", "0"]);
        command.args(["--port", &port.to_string(), "--root"]).arg(self.home.path().join("files"));
        command.args(&self.arguments).envs(self.environment.iter().cloned());
        self.shell.as_ref().inspect(|shell| shell.offer_to(&mut command));
        let mut process = Process::spawn(&mut command);
        let _ = writeln!(process.child.stdin.as_ref().expect("piped"), "{secret}");
        let (mut line, stdout) = (String::new(), process.child.stdout.as_mut().expect("piped"));
        BufReader::new(stdout).read_line(&mut line).expect("a line");
        let ready = serde_json::from_str(&line).expect("the daemon starts");
        (process, ready)
    }
}

fn port_of(url: &Value) -> u16 {
    url.as_str().and_then(|url| reqwest::Url::parse(url).ok()?.port()).expect("a URL with a port")
}
