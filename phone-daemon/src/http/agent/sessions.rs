//! MCP sessions. A session names a conversation; each belongs to one client.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Instant;

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::reply::{MAX_TEXT_BYTES, MIN_TEXT_BYTES};
use huahua_protocol::{Failure, secret};
use parking_lot::Mutex;
use rmcp::model::RequestId;
use serde_json::Value;
use tokio::sync::{Semaphore, broadcast, mpsc};
use tokio_util::sync::CancellationToken;

use crate::access::{Caller, Client};
use crate::packs::ProfileName;

/// One more ends the client's least recently used, of those without an open stream if it has any.
const MAX_SESSIONS_PER_CLIENT: usize = 64;
const MAX_ID_BYTES: usize = 128;

pub(super) struct Sessions {
    /// Part of every id, to tell a session of an earlier run from one that has ended.
    run: String,
    open: Mutex<HashMap<String, Arc<Session>>>,
    cancellations: broadcast::Sender<RequestKey>,
}

/// A client's id, a session's id or nothing, and a request's id.
pub(super) type RequestKey = (String, String, RequestId);

pub(super) struct Session {
    pub(super) id: String,
    client_id: String,
    /// Ends the session's streams and running calls.
    pub(super) ended: CancellationToken,
    used: Mutex<Instant>,
    /// Ends the stream for the server's own messages.
    listener: Mutex<Weak<CancellationToken>>,
    /// Set for a session of the SSE transport.
    pub(super) channel: Option<SseChannel>,
    /// The most text that the client keeps of one reply, by the name that it gave at the start.
    max_text_bytes: AtomicUsize,
}

/// The way back to a client that has `/sse` open.
pub(super) struct SseChannel {
    pub(super) caller: Caller,
    pub(super) profile: ProfileName,
    pub(super) outbox: mpsc::Sender<Value>,
    /// One for each POST that may wait for its reply.
    pub(super) slots: Arc<Semaphore>,
}

impl Default for Sessions {
    fn default() -> Self {
        Self {
            run: secret::id(),
            open: Mutex::default(),
            cancellations: broadcast::Sender::new(256),
        }
    }
}

impl Sessions {
    pub(super) fn count(&self) -> usize {
        self.open.lock().values().filter(|session| !session.ended.is_cancelled()).count()
    }

    /// The id holds `max_text_bytes`, so that a session which is taken up again has it too.
    pub(super) fn start(
        &self,
        client: &Client,
        max_text_bytes: usize,
        channel: Option<SseChannel>,
    ) -> Arc<Session> {
        let id = format!("{}.{}.{}.{max_text_bytes}", client.id, self.run, secret::token());
        self.admit(id, client, channel)
    }

    /// The client's session. One from before a restart is taken up again, since it held no state
    /// and many clients do not recover from a 404.
    pub(super) fn resume(&self, id: &str, client: &Client) -> Result<Arc<Session>, Failure> {
        if let Ok(session) = self.find(id) {
            return session.is_of(client).then_some(session).ok_or_else(unknown);
        }
        match id.split('.').collect::<Vec<_>>()[..] {
            [owner, run, _, ..]
                if owner == client.id && run != self.run && id.len() <= MAX_ID_BYTES =>
            {
                Ok(self.admit(id.to_owned(), client, None))
            }
            _ => Err(unknown()),
        }
    }

    /// The look-up is by hash, since on the SSE transport an id is a credential.
    pub(super) fn find(&self, id: &str) -> Result<Arc<Session>, Failure> {
        let session = self.open.lock().get(&secret::hash(id)).cloned();
        let session =
            session.filter(|session| !session.ended.is_cancelled()).ok_or_else(unknown)?;
        *session.used.lock() = Instant::now();
        Ok(session)
    }

    pub(super) fn cancel(&self, request: RequestKey) {
        // An error only means that no call is running.
        let _ = self.cancellations.send(request);
    }

    pub(super) fn cancelled(&self, request: RequestKey) -> impl Future<Output = ()> + use<> {
        let mut cancellations = self.cancellations.subscribe();
        async move {
            loop {
                match cancellations.recv().await {
                    Ok(other) if other != request => {}
                    Err(broadcast::error::RecvError::Lagged(_)) => {}
                    _ => return,
                }
            }
        }
    }

    fn admit(&self, id: String, client: &Client, channel: Option<SseChannel>) -> Arc<Session> {
        let mut open = self.open.lock();
        let own =
            || open.values().filter(|other| other.is_of(client) && !other.ended.is_cancelled());
        if own().count() >= MAX_SESSIONS_PER_CLIENT {
            let rank =
                |other: &&Arc<Session>| (other.listener.lock().strong_count(), *other.used.lock());
            own().min_by_key(rank).inspect(|idlest| idlest.ended.cancel());
        }
        open.retain(|_, session| !session.ended.is_cancelled());
        let in_id = id.split('.').nth(3).and_then(|bytes| bytes.parse().ok());
        let session = Session {
            max_text_bytes: in_id.unwrap_or(MAX_TEXT_BYTES).into(),
            client_id: client.id.clone(),
            ended: client.revoked.child_token(),
            used: Mutex::new(Instant::now()),
            listener: Mutex::default(),
            id,
            channel,
        };
        open.entry(secret::hash(&session.id)).or_insert(Arc::new(session)).clone()
    }
}

impl Session {
    pub(super) fn max_text_bytes(&self) -> usize {
        self.max_text_bytes.load(Ordering::Relaxed).clamp(MIN_TEXT_BYTES, MAX_TEXT_BYTES)
    }

    /// For the SSE transport, whose session starts before its client gives a name.
    pub(super) fn set_max_text_bytes(&self, bytes: usize) {
        self.max_text_bytes.store(bytes, Ordering::Relaxed);
    }

    pub(super) fn is_of(&self, client: &Client) -> bool {
        self.client_id == client.id
    }

    /// Takes the place of the session's one stream. Resolves when it has to end.
    pub(super) fn listen(&self) -> impl Future<Output = ()> + use<> {
        let stop = Arc::new(self.ended.child_token());
        let former = std::mem::replace(&mut *self.listener.lock(), Arc::downgrade(&stop));
        former.upgrade().inspect(|former| former.cancel());
        async move { stop.cancelled().await }
    }
}

pub(super) fn unknown() -> Failure {
    Failure::new(NOT_FOUND, "That session has ended, or is not this client's. Connect again.")
}
