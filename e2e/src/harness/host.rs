//! A computer with `huahua-host`, and an MCP client on a child's stdio.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::{Condvar, Mutex};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Client, Daemon, PATIENCE, Process, Reply, binary};

/// Where `.ci/setup` puts the tools that are not the system's.
pub fn tool_cache() -> PathBuf {
    let folder = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    folder("HUAHUA_CACHE").or_else(|| Some(caches()?.join("huahua"))).expect("a home folder")
}

/// A configuration folder, and so one host identity.
pub struct Computer(TempDir);

impl Default for Computer {
    fn default() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }
}

impl Computer {
    pub fn config_home(&self) -> PathBuf {
        self.0.path().to_owned()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary("huahua-host"));
        command
            .args(arguments)
            .env("XDG_CONFIG_HOME", self.0.path())
            .env("HUAHUA_HOST_NAME", "Laptop");
        command
    }

    /// The same with the configuration folder as the home folder, and nothing of this user's.
    pub fn at_home(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary("huahua-host"));
        command.args(arguments).env_clear().current_dir(self.0.path());
        command.env("HOME", self.0.path()).env("XDG_CONFIG_HOME", self.0.path());
        command
    }

    /// Starts the host as an AI client does.
    pub fn host(&self, arguments: &[&str]) -> Stdio {
        Stdio::start(&mut self.command(arguments))
    }

    /// Connects with the card, has the owner approve, and waits until the host is in.
    pub fn pair(&self, daemon: &Daemon, card: &str) -> Stdio {
        self.pair_with(daemon, card, &[])
    }

    /// The same, with more arguments for `connect`.
    pub fn pair_with(&self, daemon: &Daemon, card: &str, arguments: &[&str]) -> Stdio {
        let host = self.host(&[&["connect", card], arguments].concat());
        daemon.answer(&["approve"]);
        host.wait_connected();
        host
    }
}

/// Any stdio MCP server, initialised. Several threads may call it at once.
pub struct Stdio {
    pub process: Process,
    stdin: Mutex<Option<ChildStdin>>,
    inbox: Arc<(Mutex<Inbox>, Condvar)>,
    next_id: AtomicU64,
}

#[derive(Default)]
struct Inbox {
    responses: HashMap<u64, Value>,
    notifications: Vec<Value>,
    closed: bool,
}

impl Stdio {
    /// As a client of revision 2026-07-28 starts it.
    pub fn without_handshake(command: &mut Command) -> Self {
        let mut process = Process::spawn(command);
        let (stdin, stdout) =
            (process.child.stdin.take(), process.child.stdout.take().expect("piped"));
        let inbox = Arc::new((Mutex::new(Inbox::default()), Condvar::new()));
        let filled = inbox.clone();
        std::thread::spawn(move || {
            // A line that is not JSON ends the conversation, and so fails the test.
            let lines = BufReader::new(stdout).lines().map_while(Result::ok);
            for message in lines.map_while(|line| serde_json::from_str::<Value>(&line).ok()) {
                match message["id"].as_u64() {
                    Some(id) => drop(filled.0.lock().responses.insert(id, message)),
                    None => filled.0.lock().notifications.push(message),
                }
                filled.1.notify_all();
            }
            filled.0.lock().closed = true;
            filled.1.notify_all();
        });
        Self { process, stdin: Mutex::new(stdin), inbox, next_id: 1.into() }
    }

    pub fn start(command: &mut Command) -> Self {
        let server = Self::without_handshake(command);
        let client = json!({ "name": "huahua-e2e", "version": "0" });
        server.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }),
        );
        server.notify("notifications/initialized", json!({}));
        server
    }

    /// Waits until a host gets an answer from its phone.
    #[track_caller]
    pub fn wait_connected(&self) {
        super::wait_until("the connection", || {
            self.call("device_status", json!({})).json().get("health").is_some()
        });
    }

    /// Sends a request without waiting, and returns its id.
    pub fn begin(&self, method: &str, params: Value) -> u64 {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
        id
    }

    /// Waits for the response to a request.
    pub fn response(&self, id: u64) -> Value {
        let (inbox, arrived) = &*self.inbox;
        let mut inbox = inbox.lock();
        arrived.wait_while_for(
            &mut inbox,
            |inbox| !inbox.closed && !inbox.responses.contains_key(&id),
            PATIENCE,
        );
        inbox.responses.remove(&id).expect("the server answers")
    }

    /// Calls a tool without waiting, and returns the id for [`Self::reply`].
    pub fn begin_call(&self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn reply(&self, id: u64) -> Reply {
        Reply(self.response(id)["result"].take())
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// The params of every notification of that method so far.
    pub fn notifications(&self, method: &str) -> Vec<Value> {
        let inbox = self.inbox.0.lock();
        inbox
            .notifications
            .iter()
            .filter(|notice| notice["method"] == method)
            .map(|notice| notice["params"].clone())
            .collect()
    }

    pub fn close_stdin(&self) {
        self.stdin.lock().take();
    }

    /// Sends bytes that need not be JSON, and a line end.
    pub fn send_line(&self, bytes: &[u8]) {
        let (line, mut stdin) = ([bytes, b"\n"].concat(), self.stdin.lock());
        stdin.as_mut().expect("stdin is open").write_all(&line).expect("the server reads");
    }

    fn send(&self, message: &Value) {
        self.send_line(message.to_string().as_bytes());
    }
}

impl Client for Stdio {
    fn request(&self, method: &str, params: Value) -> Value {
        self.response(self.begin(method, params))
    }
}
