//! A DevTools connection to a whole browser, with one flat session for each page.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use huahua_protocol::Failure;
use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::tools::browser::PAGE_GONE;
use parking_lot::Mutex;
use regex::bytes::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::unavailable;

/// Room for the longest page text with every character escaped.
pub(super) const MAX_MESSAGE_BYTES: usize = 64 * 1024 * 1024;
/// For commands that no page can hold up. A cold start on a busy phone must fit.
pub(super) const COMMAND_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct DevTools {
    outgoing: mpsc::UnboundedSender<String>,
    routes: Arc<Mutex<Routes>>,
    next_id: AtomicU32,
    _io_task: AbortOnDropHandle<()>,
}

#[derive(Debug)]
pub(super) enum DevToolsError {
    /// The page or the whole browser has ended.
    Gone,
    TimedOut,
    Refused(String),
}

/// Gets a session's events, in order with the answers. It is dropped when the session ends.
type Listener = Box<dyn Fn(&str, &Value) + Send>;

#[derive(Default)]
struct Routes {
    waiting: HashMap<u32, oneshot::Sender<Message>>,
    listeners: HashMap<String, Listener>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Message {
    id: Option<u32>,
    result: Value,
    error: Value,
    session_id: String,
    method: String,
    params: Value,
}

impl DevTools {
    pub(super) fn over(
        sink: impl Sink<String> + Send + 'static,
        messages: impl Stream<Item = Bytes> + Send + 'static,
    ) -> Self {
        let (outgoing, mut queued) = mpsc::unbounded_channel();
        let routes = Arc::<Mutex<Routes>>::default();
        let task_routes = routes.clone();
        let io_task = tokio::spawn(async move {
            let (mut sink, mut messages) = (pin!(sink), pin!(messages));
            let write = async {
                while let Some(command) = queued.recv().await
                    && sink.send(command).await.is_ok()
                {}
            };
            let read = async {
                while let Some(bytes) = messages.next().await {
                    task_routes.lock().deliver(parse(&bytes));
                }
            };
            tokio::select! { () = write => {}, () = read => {} }
            queued.close();
            *task_routes.lock() = Routes::default();
        });
        Self {
            outgoing,
            routes,
            next_id: AtomicU32::new(1),
            _io_task: AbortOnDropHandle::new(io_task),
        }
    }

    /// A command to the browser itself.
    pub(super) async fn call(&self, method: &str, params: Value) -> Result<Value, DevToolsError> {
        self.call_in(None, method, params, COMMAND_TIMEOUT).await
    }

    pub(super) async fn call_in(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
        limit: Duration,
    ) -> Result<Value, DevToolsError> {
        let (sender, receiver) = oneshot::channel();
        {
            let mut routes = self.routes.lock();
            routes.waiting.retain(|_, caller| !caller.is_closed());
            routes.waiting.insert(self.send(session, method, params)?, sender);
        }
        let answer = timeout(limit, receiver).await.map_err(|_| DevToolsError::TimedOut)?;
        let answer = answer.map_err(|_| DevToolsError::Gone)?;
        match answer.error["message"].as_str() {
            Some(message) => Err(DevToolsError::Refused(message.to_owned())),
            None => Ok(answer.result),
        }
    }

    /// Sends a command without waiting for its answer, and returns its id.
    pub(super) fn send(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
    ) -> Result<u32, DevToolsError> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let mut command = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        self.outgoing.send(command.to_string()).map(|()| id).map_err(|_| DevToolsError::Gone)
    }

    pub(super) fn listen(&self, session: &str, listener: impl Fn(&str, &Value) + Send + 'static) {
        self.routes.lock().listeners.insert(session.to_owned(), Box::new(listener));
    }

    /// What the browser knows of its pages, without asking them.
    pub(super) async fn targets(&self) -> Result<Vec<TargetInfo>, Failure> {
        let mut answer = self.call("Target.getTargets", json!({})).await?;
        let mut targets: Vec<TargetInfo> =
            serde_json::from_value(answer["targetInfos"].take()).map_err(Failure::internal)?;
        targets.retain(|target| target.r#type == "page");
        Ok(targets)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.outgoing.is_closed()
    }

    pub(super) async fn ended(&self) {
        self.outgoing.closed().await;
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TargetInfo {
    pub(super) target_id: String,
    r#type: String,
    pub(super) title: String,
    pub(super) url: String,
    pub(super) opener_id: Option<String>,
}

impl Routes {
    fn deliver(&mut self, message: Message) {
        if let Some(id) = message.id {
            if let Some(caller) = self.waiting.remove(&id) {
                let _ = caller.send(message);
            }
        } else if message.method == "Target.detachedFromTarget" {
            self.listeners.remove(message.params["sessionId"].as_str().unwrap_or_default());
        } else if message.method == "Inspector.targetCrashed" {
            self.listeners.remove(&message.session_id);
        } else if let Some(listener) = self.listeners.get(&message.session_id) {
            listener(&message.method, &message.params);
        }
    }
}

impl From<DevToolsError> for Failure {
    fn from(fault: DevToolsError) -> Self {
        match fault {
            DevToolsError::Gone => {
                Self::new(PAGE_GONE, "The page crashed or was closed. Open it again if needed.")
            }
            DevToolsError::TimedOut => Self::new(TIMEOUT, "The browser did not answer. Try again."),
            DevToolsError::Refused(why) => {
                unavailable(format!("The browser refused: {why}. Try again."))
            }
        }
    }
}

/// A page's strings may hold half a surrogate pair, which Rust's cannot.
fn parse(bytes: &[u8]) -> Message {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..").expect("a valid pattern")
    });
    let replace_lone_half =
        |found: &Captures| found.get(1).map_or(&b"\\ufffd"[..], |kept| kept.as_bytes()).to_vec();
    serde_json::from_slice(bytes)
        .or_else(|_| serde_json::from_slice(&ESCAPES.replace_all(bytes, replace_lone_half)))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let message = super::parse(br#"{"id":1,"result":"\ud83d \ud83d\ude00 \\ud83d"}"#);
        assert_eq!(message.result, "\u{fffd} 😀 \\ud83d");
    }
}
