//! The app's browser on the virtual phone, written from `docs/browser.md`. A Chromium plays the
//! WebViews, behind a DevTools socket that refuses what WebView lacks.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_tungstenite::tungstenite::Message;

use crate::harness::PATIENCE;
use crate::phone::{Attachment, Frame, Refusal};

/// Prefixes of the methods that WebView lacks, or that may hang in it.
const LACKING: [&str; 10] = [
    "Target.createTarget",
    "Target.createBrowserContext",
    "Target.closeTarget",
    "Storage.",
    "Browser.setDownloadBehavior",
    "Browser.getWindow",
    "Browser.setWindow",
    "Browser.close",
    "Page.printToPDF",
    "Page.captureScreenshot",
];

/// A WebView without multiple windows loads them in place.
const ONE_WINDOW: &str = "window.open = (url) => location.assign(url);
    addEventListener('click', (event) => event.target.closest?.('a')?.removeAttribute('target'), true)";

/// The app's own commands get ids from here up, so that the daemon never sees their answers.
const FIRST_OWN_ID: u64 = 1 << 30;

#[derive(Clone, Default)]
pub struct WebViews(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    /// Arguments for Chromium. They come last, so they outrank the app's.
    pub arguments: Vec<String>,
    /// What the bubble shows.
    pub paused: bool,
    /// The methods that the daemon called although WebView lacks them.
    pub refused: Arc<Mutex<Vec<String>>>,
    running: Option<Running>,
}

struct Running {
    chromium: Arc<Chromium>,
    /// The app's end of the DevTools socket.
    socket: UnixStream,
    /// The target and the app's own session of each page.
    pages: HashMap<String, (Value, Value)>,
    process: Child,
    _profile: TempDir,
}

struct Chromium {
    commands: mpsc::Sender<Value>,
    waiting: Mutex<Vec<mpsc::Sender<Value>>>,
}

impl WebViews {
    pub fn lend_to(app: &Attachment) -> Self {
        let views = Self::default();
        let state = Arc::downgrade(&views.0);
        app.extend("browser.", move |app, name, frame| {
            let state = state.upgrade().ok_or(("failed", "the browser has ended".into()))?;
            state.lock().answer(app, name, frame)
        });
        views
    }

    pub fn state(&self) -> parking_lot::MutexGuard<'_, State> {
        self.0.lock()
    }
}

impl State {
    /// As when Android kills the browser's process.
    pub fn kill(&mut self) {
        self.running = None;
    }

    fn answer(&mut self, app: &Attachment, name: &str, frame: &Frame) -> Result<Frame, Refusal> {
        let ((params, blob), failed) = (frame, |error: io::Error| ("failed", error.to_string()));
        let mut picture = Vec::new();
        match (name, &mut self.running) {
            ("browser.start", _) => self.running = Some(self.start(app, params).map_err(failed)?),
            ("browser.paused", _) => self.paused = params["paused"] == true,
            (_, None) => return Err(("not_found", "the browser is not running".into())),
            ("browser.data", Some(running)) => running.socket.write_all(blob).map_err(failed)?,
            (_, Some(running)) => {
                picture = running.on_page(name, params["page"].as_str().unwrap_or_default())?;
            }
        }
        Ok((json!({}), picture))
    }

    fn start(&self, app: &Attachment, order: &Value) -> io::Result<Running> {
        let profile = TempDir::new()?;
        let mut process = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .args(["--headless", "--remote-debugging-pipe", "about:blank", "--disable-gpu"])
            .args(["--disable-background-networking", "--disable-component-update"])
            .args(["--disable-auto-reload", "--disable-back-forward-cache", "--no-first-run"])
            .args(["--disable-features=HttpsUpgrades", "--window-size=500,900"])
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg(format!("--proxy-server={}", order["proxy"].as_str().unwrap_or_default()))
            .arg("--proxy-bypass-list=<-loopback>")
            .arg("--component-updater=url-source=about:blank")
            .args(&self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()?;
        let (to_daemon, for_daemon) = unbounded_channel();
        let chromium = Chromium::behind(&mut process, to_daemon);
        chromium.call(&Value::Null, "Browser.setDownloadBehavior", json!({ "behavior": "deny" }));

        let (socket, far) = UnixStream::pair()?;
        let (commands, refused) = (chromium.commands.clone(), self.refused.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        thread::spawn(move || runtime.block_on(serve(far, commands, for_daemon, refused)));
        let (app, link, mut near) =
            (app.clone(), json!({ "link": order["link"] }), socket.try_clone()?);
        thread::spawn(move || {
            let mut chunk = [0; 16 * 1024];
            while let Ok(length @ 1..) = near.read(&mut chunk) {
                app.event("browser.data", link.clone(), &chunk[..length]);
            }
            app.event("browser.closed", link, &[]);
        });
        Ok(Running { chromium, socket, pages: HashMap::new(), process, _profile: profile })
    }
}

impl Running {
    fn on_page(&mut self, method: &str, page: &str) -> Result<Vec<u8>, Refusal> {
        let call = |method, params| self.chromium.call(&Value::Null, method, params);
        if method == "browser.open" {
            let blank = json!({ "url": format!("about:blank#{page}"), "newWindow": true });
            let target = call("Target.createTarget", blank)["targetId"].take();
            let flat = json!({ "targetId": target, "flatten": true });
            let session = call("Target.attachToTarget", flat)["sessionId"].take();
            self.chromium.call(&session, "Page.enable", json!({}));
            let script = json!({ "source": ONE_WINDOW });
            self.chromium.call(&session, "Page.addScriptToEvaluateOnNewDocument", script);
            self.pages.insert(page.to_owned(), (target, session));
        }
        let (target, session) = self.pages.get(page).ok_or(("not_found", "no such page".into()))?;
        match method {
            "browser.open" => {}
            "browser.show" => drop(call("Target.activateTarget", json!({ "targetId": target }))),
            "browser.close" => {
                call("Target.closeTarget", json!({ "targetId": target }));
                self.pages.remove(page);
            }
            "browser.screenshot" => {
                let shot = self.chromium.call(
                    session,
                    "Page.captureScreenshot",
                    json!({ "format": "jpeg" }),
                );
                return Ok(BASE64_STANDARD
                    .decode(shot["data"].as_str().unwrap_or_default())
                    .unwrap_or_default());
            }
            _ => return Err(("unsupported", format!("there is no method {method}"))),
        }
        Ok(Vec::new())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}

impl Chromium {
    fn behind(process: &mut Child, to_daemon: UnboundedSender<Vec<u8>>) -> Arc<Self> {
        let (mut input, output) = process.stdin.take().zip(process.stdout.take()).expect("piped");
        let (commands, queued) = mpsc::channel::<Value>();
        thread::spawn(move || {
            queued.iter().try_for_each(|message| input.write_all(format!("{message}\0").as_bytes()))
        });
        let chromium = Arc::new(Self { commands, waiting: Mutex::default() });
        let shared = chromium.clone();
        thread::spawn(move || {
            for bytes in BufReader::new(output).split(0).map_while(Result::ok) {
                let mut message: Value = serde_json::from_slice(&bytes).unwrap_or_default();
                match message["id"].as_u64().and_then(|id| id.checked_sub(FIRST_OWN_ID)) {
                    Some(own) => {
                        drop(shared.waiting.lock()[own as usize].send(message["result"].take()))
                    }
                    None => drop(to_daemon.send(bytes)),
                }
            }
            shared.waiting.lock().clear();
        });
        chromium
    }

    /// The result, or null.
    fn call(&self, session: &Value, method: &str, params: Value) -> Value {
        let (sender, receiver) = mpsc::channel();
        let mut waiting = self.waiting.lock();
        let mut command = json!({ "id": FIRST_OWN_ID + waiting.len() as u64, "method": method, "params": params });
        if !session.is_null() {
            command["sessionId"] = session.clone();
        }
        waiting.push(sender);
        drop(waiting);
        let _ = self.commands.send(command);
        receiver.recv_timeout(PATIENCE).unwrap_or_default()
    }
}

/// WebView's end of the DevTools socket.
async fn serve(
    socket: UnixStream,
    chromium: mpsc::Sender<Value>,
    mut for_daemon: UnboundedReceiver<Vec<u8>>,
    refused: Arc<Mutex<Vec<String>>>,
) -> Option<()> {
    socket.set_nonblocking(true).ok()?;
    let socket = tokio::net::UnixStream::from_std(socket).ok()?;
    let mut socket = tokio_tungstenite::accept_async(socket).await.ok()?;
    loop {
        let answer = tokio::select! {
            answer = for_daemon.recv() => String::from_utf8(answer?).ok()?,
            command = socket.next() => {
                let command: Value = serde_json::from_slice(&command?.ok()?.into_data()).ok()?;
                let method = command["method"].as_str()?;
                if !LACKING.iter().any(|prefix| method.starts_with(prefix)) {
                    chromium.send(command).ok()?;
                    continue;
                }
                refused.lock().push(method.to_owned());
                json!({ "id": command["id"], "error": { "message": "Not supported" } }).to_string()
            }
        };
        socket.send(Message::text(answer)).await.ok()?;
    }
}
