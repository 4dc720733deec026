//! The bridge: the daemon's line to the APK, which lends it what only an app can do.
//!
//! The daemon sends requests and the app answers them; both send events. See `docs/bridge.md`.

mod event;
#[cfg(test)]
mod examples;
pub(crate) mod frame;
mod handshake;
mod method;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::codec::Framed;
use tokio_util::sync::CancellationToken;

use crate::changes::{Changes, Topic};
pub(crate) use event::{AppEvent, DaemonEvent, Event, EventFamily};
use frame::{Codec, Frame};
pub(crate) use method::{AppMethod, Method, SettleTimes, TimedStroke};

/// Announced when the app attaches or leaves.
pub(crate) const ATTACHMENT: Topic = Topic("bridge");

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Bridge {
    secret: Option<String>,
    app: Mutex<Option<Arc<Attachment>>>,
    subscribers: Mutex<HashMap<EventFamily, mpsc::Sender<Event>>>,
    changes: Changes,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BridgeError {
    /// The request was not sent.
    #[error("the HuAHua app is not attached to the daemon")]
    Detached,
    /// The request was sent, and may have been carried out.
    #[error("the HuAHua app did not answer")]
    NoAnswer,
    #[error("{message}")]
    Refused { code: RefusalCode, message: String },
    #[error("the HuAHua app sent an answer that this daemon cannot read: {0}")]
    Garbled(#[from] serde_json::Error),
}

/// Why the app refused a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RefusalCode {
    /// This version of Android, or the accessibility service, has no way to do it.
    Unsupported,
    /// The owner has to allow or unlock something first.
    Unavailable,
    NotFound,
    NoField,
    SecureWindow,
    /// The owner said no in one of Android's own dialogs.
    Declined,
    /// Any other code, of which only the message matters.
    #[serde(other)]
    Other,
}

impl BridgeError {
    pub(crate) fn is_refusal(&self, wanted: RefusalCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == wanted)
    }
}

/// What the app last said of itself and the phone.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Status {
    /// Whether its accessibility service is bound.
    pub(crate) screen: bool,
    pub(crate) api_level: u32,
    pub(crate) manufacturer: String,
}

/// The app's connection, from its handshake to its end.
struct Attachment {
    outgoing: mpsc::Sender<Frame>,
    waiting: Mutex<HashMap<u64, oneshot::Sender<(Incoming, Bytes)>>>,
    next_id: AtomicU64,
    status: Mutex<Status>,
    replaced: CancellationToken,
}

#[derive(Deserialize)]
struct Incoming {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Refusal>,
    event: Option<AppEvent>,
    #[serde(default)]
    params: Value,
}

#[derive(Deserialize)]
struct Refusal {
    code: RefusalCode,
    message: String,
}

impl Bridge {
    /// Without a secret, nothing can attach.
    pub(crate) fn new(secret: Option<String>, changes: Changes) -> Arc<Self> {
        Arc::new(Self { secret, app: Mutex::default(), subscribers: Mutex::default(), changes })
    }

    /// The default while no app is attached.
    pub(crate) fn status(&self) -> Status {
        self.app().map(|app| app.status.lock().clone()).unwrap_or_default()
    }

    pub(crate) fn is_attached(&self) -> bool {
        self.app().is_ok()
    }

    /// Sends a request, and returns the result with its blob.
    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        method: &impl Method,
        limit: Duration,
    ) -> Result<(T, Bytes), BridgeError> {
        let mut request = serde_json::to_value(method)?;
        let app = self.app()?;
        let id = app.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, receiver) = oneshot::channel();
        {
            let mut waiting = app.waiting.lock();
            waiting.retain(|_, caller| !caller.is_closed());
            waiting.insert(id, sender);
        }
        request["id"] = id.into();
        let frame = Frame::new(&request, Bytes::new());
        let exchange = async {
            app.outgoing.send(frame).await.map_err(|_| BridgeError::Detached)?;
            tokio::select! {
                biased;
                answer = receiver => answer.map_err(|_| BridgeError::NoAnswer),
                () = app.outgoing.closed() => Err(BridgeError::NoAnswer),
            }
        };
        let (answer, blob) =
            timeout(limit, exchange).await.map_err(|_| BridgeError::NoAnswer)??;
        if let Some(Refusal { code, message }) = answer.error {
            return Err(BridgeError::Refused { code, message });
        }
        Ok((serde_json::from_str(answer.result.as_deref().map_or("null", RawValue::get))?, blob))
    }

    /// Sends an event. It waits while the app is slow to read.
    pub(crate) async fn notify(
        &self,
        event: DaemonEvent,
        params: Value,
        blob: Bytes,
    ) -> Result<(), BridgeError> {
        let frame = Frame::new(&json!({ "event": event, "params": params }), blob);
        self.app()?.outgoing.send(frame).await.map_err(|_| BridgeError::Detached)
    }

    /// A family's events, in order and without loss. A family has one subscriber, and
    /// one that stops reading stalls the bridge.
    pub(crate) fn subscribe(&self, family: EventFamily) -> mpsc::Receiver<Event> {
        let (sender, receiver) = mpsc::channel(64);
        self.subscribers.lock().insert(family, sender);
        receiver
    }

    /// Serves a connection until it ends. An app that proves itself replaces the one before it.
    pub(crate) async fn attach(&self, stream: TcpStream, proven: impl FnOnce()) -> io::Result<()> {
        let secret =
            self.secret.as_deref().ok_or_else(|| io::Error::other("no secret was given"))?;
        let mut socket = Framed::new(stream, Codec::default());
        timeout(HANDSHAKE_TIMEOUT, handshake::accept(&mut socket, secret)).await??;
        proven();

        let (outgoing, mut queued) = mpsc::channel(64);
        let app = Arc::new(Attachment {
            outgoing,
            waiting: Mutex::default(),
            next_id: AtomicU64::new(1),
            status: Mutex::default(),
            replaced: CancellationToken::new(),
        });
        if let Some(former) = self.app.lock().replace(app.clone()) {
            former.replaced.cancel();
        }
        self.changes.announce(ATTACHMENT);

        let (mut writer, mut reader) = socket.split();
        let write = async {
            while let Some(frame) = queued.recv().await {
                writer.send(frame).await?;
            }
            Ok(())
        };
        let read = async {
            while let Some(frame) = reader.next().await {
                self.receive(&app, frame?).await?;
            }
            Ok(())
        };
        let ended = tokio::select! {
            ended = write => ended,
            ended = read => ended,
            () = app.replaced.cancelled() => Ok(()),
        };
        self.app.lock().take_if(|current| Arc::ptr_eq(current, &app));
        self.changes.announce(ATTACHMENT);
        self.changes.announce(Topic::SCREEN);
        ended
    }

    async fn receive(&self, app: &Attachment, frame: Frame) -> io::Result<()> {
        let mut message: Incoming = frame.parse()?;
        match message.event.take() {
            Some(AppEvent::Status) => {
                *app.status.lock() = serde_json::from_value(message.params).unwrap_or_default();
                self.changes.announce(Topic::SCREEN);
            }
            Some(name) => {
                let subscriber =
                    name.family().and_then(|family| self.subscribers.lock().get(&family).cloned());
                if let Some(subscriber) = subscriber {
                    let event = Event { name, params: message.params, blob: frame.blob };
                    let _ = subscriber.send(event).await;
                }
            }
            None => {
                if let Some(caller) = message.id.and_then(|id| app.waiting.lock().remove(&id)) {
                    let _ = caller.send((message, frame.blob));
                }
            }
        }
        Ok(())
    }

    fn app(&self) -> Result<Arc<Attachment>, BridgeError> {
        self.app.lock().clone().ok_or(BridgeError::Detached)
    }
}
