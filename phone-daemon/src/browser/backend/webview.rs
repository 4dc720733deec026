//! The app's WebViews. The app makes and closes them, and relays the bytes of their DevTools
//! socket, which SELinux keeps from the daemon.

use std::future::ready;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use huahua_protocol::{Failure, secret};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_util::io::ReaderStream;
use tokio_util::task::AbortOnDropHandle;

use crate::bridge::{
    self, AppEvent, Bridge, BridgeError, DaemonEvent, Event, EventFamily, RefusalCode,
};
use crate::browser::devtools::{COMMAND_TIMEOUT, DevTools, DevToolsError, MAX_MESSAGE_BYTES};
use crate::browser::settings::Paused;
use crate::browser::{PAGES, unavailable};
use crate::changes::Watcher;
use crate::journal::Journal;
use crate::store::Store;

const CHUNK_BYTES: usize = 64 * 1024;

#[derive(Serialize)]
#[serde(tag = "method", content = "params")]
pub(super) enum WebViewMethod<'a> {
    #[serde(rename = "browser.start")]
    Start { link: &'a str, proxy: String },
    #[serde(rename = "browser.open")]
    Open { page: &'a str },
    #[serde(rename = "browser.show")]
    Show { page: &'a str },
    #[serde(rename = "browser.screenshot")]
    Screenshot { page: &'a str },
    #[serde(rename = "browser.close")]
    Close { page: &'a str },
}

impl bridge::Method for WebViewMethod<'_> {}

pub(in crate::browser) struct WebViews {
    bridge: Arc<Bridge>,
    _relay: AbortOnDropHandle<()>,
}

impl WebViews {
    pub(super) async fn start(
        store: &Arc<Store>,
        journal: &Journal,
        bridge: &Arc<Bridge>,
        proxy: SocketAddr,
    ) -> Result<(Self, DevTools), Failure> {
        let (our_end, relay_end) = tokio::io::duplex(CHUNK_BYTES);
        let relay = Relay {
            link: secret::id(),
            store: store.clone(),
            journal: journal.clone(),
            bridge: bridge.clone(),
        };
        let (events, changes) = (bridge.subscribe(EventFamily::Browser), store.changes.watch());
        let start = WebViewMethod::Start { link: &relay.link, proxy: format!("socks5://{proxy}") };
        bridge.call::<Value>(&start, COMMAND_TIMEOUT).await.map_err(failed)?;
        let _relay = AbortOnDropHandle::new(tokio::spawn(relay.run(relay_end, events, changes)));

        let limit = Some(MAX_MESSAGE_BYTES);
        let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
        let url = "ws://localhost/devtools/browser";
        let handshake = tokio_tungstenite::client_async_with_config(url, our_end, Some(config));
        let socket =
            timeout(COMMAND_TIMEOUT, handshake).await.map_err(|_| DevToolsError::TimedOut)?;
        let (socket, _) = socket.map_err(|error| DevToolsError::Refused(error.to_string()))?;
        let (commands, answers) = socket.split();
        let devtools = DevTools::over(
            commands.with(|text: String| ready(Ok::<_, tungstenite::Error>(Message::text(text)))),
            answers.filter_map(|message| ready(message.ok().map(Message::into_data))),
        );
        Ok((Self { bridge: bridge.clone(), _relay }, devtools))
    }

    /// The app cannot learn a WebView's target id, so the page is known by its first URL.
    pub(super) async fn create(&self, devtools: &DevTools, id: &str) -> Result<String, Failure> {
        self.ask(WebViewMethod::Open { page: id }).await?;
        let url = format!("about:blank#{id}");
        let listed = async {
            loop {
                match devtools.targets().await?.into_iter().find(|target| target.url == url) {
                    Some(target) => return Ok(target.target_id),
                    None => sleep(Duration::from_millis(20)).await,
                }
            }
        };
        timeout(COMMAND_TIMEOUT, listed).await.map_err(|_| DevToolsError::TimedOut)?
    }

    /// Calls one of the app's methods for a page, and returns the blob.
    pub(super) async fn ask(&self, method: WebViewMethod<'_>) -> Result<Bytes, Failure> {
        Ok(self.bridge.call::<Value>(&method, COMMAND_TIMEOUT).await.map_err(failed)?.1)
    }
}

struct Relay {
    /// Tells this connection's bytes from those of one before it.
    link: String,
    store: Arc<Store>,
    journal: Journal,
    bridge: Arc<Bridge>,
}

impl Relay {
    /// Runs until either end closes, or the app leaves.
    async fn run(self, pipe: DuplexStream, mut events: mpsc::Receiver<Event>, changes: Watcher) {
        let (reader, mut writer) = tokio::io::split(pipe);
        let to_app = async {
            let mut chunks = ReaderStream::with_capacity(reader, CHUNK_BYTES);
            while let Some(Ok(chunk)) = chunks.next().await
                && self
                    .bridge
                    .notify(DaemonEvent::BrowserData, json!({ "link": self.link }), chunk)
                    .await
                    .is_ok()
            {}
        };
        let from_app = async {
            while let Some(Event { name, params, blob }) = events.recv().await {
                let ours = params["link"] == self.link;
                match name {
                    AppEvent::BrowserData if ours && writer.write_all(&blob).await.is_err() => {
                        break;
                    }
                    AppEvent::BrowserClosed if ours => break,
                    AppEvent::BrowserPause => {
                        if let Err(failure) =
                            Paused::set(&self.store, &self.journal, params["paused"] == true)
                        {
                            tracing::warn!("the browser's pause was not saved: {failure}");
                        }
                    }
                    _ => {}
                }
            }
        };
        tokio::select! { () = to_app => {}, () = from_app => {}, () = self.report_pauses(changes) => {} }
        self.store.changes.announce(PAGES);
    }

    /// Sends the app each change of the pause, for its bubble. Returns when the app detaches.
    async fn report_pauses(&self, mut changes: Watcher) {
        loop {
            match changes.next().await {
                Some(bridge::ATTACHMENT) => return,
                None if !self.bridge.is_attached() => return,
                Some(Paused::TOPIC) | None => {
                    let paused = self.store.setting::<Paused>().is_ok_and(|paused| paused.0);
                    let state = json!({ "paused": paused });
                    let _ =
                        self.bridge.notify(DaemonEvent::BrowserPaused, state, Bytes::new()).await;
                }
                Some(_) => {}
            }
        }
    }
}

fn failed(error: BridgeError) -> Failure {
    match error {
        BridgeError::Refused { code: RefusalCode::NotFound, .. } => DevToolsError::Gone.into(),
        error => unavailable(format!("The app's browser failed: {error}")),
    }
}
