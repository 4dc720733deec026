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
const HANDS_OFF: Duration = Duration::from_millis(1500);
const MAX_HANDS_OFF_WAIT: Duration = Duration::from_secs(20);

/// A task that uses the screen, as the owner is shown it.
#[derive(serde::Serialize)]
pub(crate) struct Running {
    pub(crate) id: i64,
    client: String,
    command: String,
}

/// How often the owner had stepped in, if a caller had been told of it all.
#[derive(Clone, Copy)]
pub(crate) struct Heard(Option<u64>);

impl Tasks {
    /// Lets a call look at the screen or, with `takes_lease`, give it input.
    pub(crate) fn use_screen(&self, caller: &Caller, takes_lease: bool) -> Result<(), Failure> {
        let (mut state, agent) = (self.state.lock(), Agent::from(caller));
        if state.hold.stopped.contains(&agent.client_id) {
            return Err(stopped_in_flight());
        }
        state.refuse_if_paused(&agent)?;
        if let Some(rival) = state.rival(&agent).filter(|_| takes_lease) {
            let detail = format!("{rival:?} is using the screen. Try again when its task is done.");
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

    /// An action notes this as it arrives, since a call that ends meanwhile takes the events.
    pub(crate) fn heard_by(&self, caller: &Caller) -> Heard {
        let state = self.state.lock();
        let task = state.tasks.get(&caller.into()).filter(|task| task.unread.is_empty());
        Heard(task.map(|task| task.interventions))
    }

    /// Whether the owner has done something that the caller did not know of.
    pub(crate) fn was_interrupted(&self, caller: &Caller, heard: Heard) -> bool {
        heard.0 != self.state.lock().tasks.get(&caller.into()).map(|task| task.interventions)
    }

    /// The owner has a finger on the screen, so what agents have seen of it no longer counts.
    pub(crate) fn note_touch(&self) {
        let mut state = self.state.lock();
        state.touched = Some(Instant::now());
        let detail = "The owner touched the screen. Check what they changed before you go on.";
        self.tell_screen_tasks(&mut state, &event(ControlKind::TaskPaused, detail));
    }

    pub(crate) async fn wait_for_hands_off(&self) -> Result<(), Failure> {
        let left = || {
            let left = HANDS_OFF.checked_sub(self.state.lock().touched?.elapsed());
            left.filter(|left| !left.is_zero())
        };
        let waited = async {
            while let Some(left) = left() {
                tokio::time::sleep(left).await;
            }
        };
        tokio::time::timeout(MAX_HANDS_OFF_WAIT, waited).await.map_err(|_| {
            Failure::new(PAUSED_BY_OWNER, "The owner is using the phone. Observe again later.")
        })
    }
}

impl State {
    /// The name of another client that holds the screen and is still there.
    fn rival(&self, agent: &Agent) -> Option<String> {
        let holder = self.screen_holder.as_ref().filter(|holder| *holder != agent)?;
        let task = self.tasks.get(holder)?;
        let is_active = task.running_calls > 0 || task.last_active.elapsed() < LEASE_IDLE;
        let is_there = task.client.host.is_none() || self.present.contains_key(holder);
        (is_active && is_there && !task.client.revoked.is_cancelled())
            .then(|| task.client.name.clone())
    }
}
