//! Which host processes are there. A host keeps an event stream open for as long as it runs.

use std::sync::Arc;

use huahua_protocol::observation::ControlEvent;
use tokio::sync::broadcast;
use tokio::time::Instant;

use super::{Agent, Tasks};
use crate::changes::Topic;

/// One open event stream.
pub(crate) struct EventStream {
    tasks: Arc<Tasks>,
    agent: Agent,
    events: broadcast::Receiver<(Agent, ControlEvent)>,
}

impl Tasks {
    /// Marks a host process as there, and follows its control events, until the result is dropped.
    pub(crate) fn open_event_stream(self: &Arc<Self>, agent: Agent) -> EventStream {
        let mut state = self.state.lock();
        *state.open_streams.entry(agent.clone()).or_default() += 1;
        if let Some(task) = state.tasks.get_mut(&agent) {
            task.host_left = None;
        }
        self.store.changes.announce(Topic::CLIENTS);
        EventStream { tasks: self.clone(), agent, events: self.events.subscribe() }
    }

    pub(crate) fn is_connected(&self, client_id: &str) -> bool {
        self.state.lock().open_streams.keys().any(|agent| agent.client_id == client_id)
    }
}

impl EventStream {
    pub(crate) async fn next_event(&mut self) -> ControlEvent {
        loop {
            // An event missed here still comes with the next tool result.
            match self.events.recv().await {
                Ok((agent, event)) if agent == self.agent => return event,
                _ => {}
            }
        }
    }
}

impl Drop for EventStream {
    fn drop(&mut self) {
        let mut state = self.tasks.state.lock();
        state.open_streams.retain(|agent, streams| {
            *streams -= usize::from(*agent == self.agent);
            *streams > 0
        });
        if !state.open_streams.contains_key(&self.agent)
            && let Some(task) = state.tasks.get_mut(&self.agent)
        {
            task.host_left = Some(Instant::now());
            task.deadline_changed.notify_one();
        }
        self.tasks.store.changes.announce(Topic::CLIENTS);
    }
}
