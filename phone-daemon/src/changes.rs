//! Tells whoever shows the daemon's state that a part of it has changed.

use tokio::sync::broadcast;

/// A part of the state. It carries no data: a listener reads the part again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Topic(pub(crate) &'static str);

impl Topic {
    pub(crate) const APPROVALS: Self = Self("approvals");
    pub(crate) const CLIENTS: Self = Self("clients");
    /// Which tools a client can list.
    pub(crate) const TOOLS: Self = Self("tools");
    /// The drivers' readiness, or the owner's pause.
    pub(crate) const SCREEN: Self = Self("screen");
    pub(crate) const TASKS: Self = Self("tasks");
    pub(crate) const LOG: Self = Self("log");
}

#[derive(Clone)]
pub(crate) struct Changes(broadcast::Sender<Topic>);

impl Default for Changes {
    fn default() -> Self {
        Self(broadcast::Sender::new(256))
    }
}

impl Changes {
    pub(crate) fn announce(&self, topic: Topic) {
        // An error only means that nobody listens.
        let _ = self.0.send(topic);
    }

    pub(crate) fn watch(&self) -> Watcher {
        Watcher(self.0.subscribe())
    }
}

pub(crate) struct Watcher(broadcast::Receiver<Topic>);

impl Watcher {
    /// The next change; `None` when some were missed, so that anything may have changed.
    pub(crate) async fn next(&mut self) -> Option<Topic> {
        match self.0.recv().await {
            Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
            change => change.ok(),
        }
    }

    pub(crate) async fn changed(&mut self, topic: Topic) {
        while self.next().await.is_some_and(|changed| changed != topic) {}
    }
}
