//! Who may use the screen now: one task at a time, and none while the owner has a finger on it.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::CANCELLED;
use huahua_protocol::observation::{ControlKind, PAUSED_BY_OWNER, SCREEN_BUSY};
use tokio::time::Instant;

use super::owner::event;
use super::{Agent, State, Tasks, stopped_in_flight};
use crate::access::Caller;
use crate::changes::Topic;

/// A holder that has been idle for this long loses the screen to whoever wants it.
const LEASE_IDLE: Duration = Duration::from_secs(120);
/// How long after the owner's last touch an action waits, and for how long in all.
const AFTER_TOUCH: Duration = Duration::from_millis(1500);
const MAX_TOUCH_WAIT: Duration = Duration::from_secs(20);

/// A task that uses the screen, as the owner is shown it.
#[derive(serde::Serialize)]
pub(crate) struct Running {
    pub(crate) id: i64,
    client: String,
    command: String,
}

/// The count of the owner's interventions at one moment. `None` if the agent had not been told of
/// them all by then.
#[derive(Clone, Copy)]
pub(crate) struct KnownInterventions(Option<u64>);

impl Tasks {
    /// Lets a call look at the screen or, with `takes_lease`, give it input.
    pub(crate) fn use_screen(&self, caller: &Caller, takes_lease: bool) -> Result<(), Failure> {
        let (mut state, agent) = (self.state.lock(), Agent::from(caller));
        if state.restrictions.stopped.contains(&agent.client_id) {
            return Err(stopped_in_flight());
        }
        state.refuse_if_paused(&agent)?;
        if let Some(other_holder) = state.other_holder(&agent).filter(|_| takes_lease) {
            let detail =
                format!("{other_holder:?} is using the screen. Try again when its task is done.");
            state.waiting.insert(agent.client_id);
            return Err(Failure::new(SCREEN_BUSY, detail));
        }
        let ended = || Failure::new(CANCELLED, "The task ended while this call ran.");
        let task = state.tasks.get_mut(&agent).ok_or_else(ended)?;
        if !std::mem::replace(&mut task.uses_screen, true) {
            self.store.changes.announce(Topic::TASKS);
        }
        if takes_lease {
            state.screen_holder = Some(agent);
        }
        Ok(())
    }

    pub(crate) fn on_screen(&self) -> Vec<Running> {
        let state = self.state.lock();
        let tasks = state.tasks.values().filter(|task| task.uses_screen).map(|task| Running {
            id: task.id,
            client: task.client.name.clone(),
            command: task.command.clone(),
        });
        tasks.collect()
    }

    /// An action takes this when it arrives. It cannot go by the unread events alone, because
    /// another call that ends while it waits for the screen takes those away.
    pub(crate) fn known_interventions(&self, caller: &Caller) -> KnownInterventions {
        let state = self.state.lock();
        let task = state.tasks.get(&caller.into()).filter(|task| task.unread.is_empty());
        KnownInterventions(task.map(|task| task.interventions))
    }

    /// Whether the owner has done something that the caller did not know of.
    pub(crate) fn was_interrupted(&self, caller: &Caller, known: KnownInterventions) -> bool {
        known.0 != self.state.lock().tasks.get(&caller.into()).map(|task| task.interventions)
    }

    /// The owner has a finger on the screen, so what agents have seen of it no longer counts.
    pub(crate) fn note_touch(&self) {
        let mut state = self.state.lock();
        state.touched = Some(Instant::now());
        let detail = "The owner touched the screen. Check what they changed before you go on.";
        self.tell_screen_tasks(&mut state, &event(ControlKind::TaskPaused, detail));
    }

    pub(crate) async fn wait_for_no_touch(&self) -> Result<(), Failure> {
        let left = || {
            let left = AFTER_TOUCH.checked_sub(self.state.lock().touched?.elapsed());
            left.filter(|left| !left.is_zero())
        };
        let waited = async {
            while let Some(left) = left() {
                tokio::time::sleep(left).await;
            }
        };
        tokio::time::timeout(MAX_TOUCH_WAIT, waited).await.map_err(|_| {
            Failure::new(PAUSED_BY_OWNER, "The owner is using the phone. Observe again later.")
        })
    }
}

impl State {
    /// The name of another client that holds the screen and is still there.
    fn other_holder(&self, agent: &Agent) -> Option<String> {
        let holder = self.screen_holder.as_ref().filter(|holder| *holder != agent)?;
        let task = self.tasks.get(holder)?;
        let is_active = task.running_calls > 0 || task.last_active.elapsed() < LEASE_IDLE;
        let is_there = task.client.host.is_none() || self.open_streams.contains_key(holder);
        (is_active && is_there && !task.client.revoked.is_cancelled())
            .then(|| task.client.name.clone())
    }
}
