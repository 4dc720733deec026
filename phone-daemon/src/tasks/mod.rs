//! Tasks: each is one client's run of calls, in any pack.
//!
//! `device_task_start` names one; otherwise the first call starts one. It ends when its agent
//! completes it, when the owner stops it or revokes the client, when its host leaves, or when it
//! has been idle. What the owner allowed for it, and its prompts, end with it.

mod admission;
mod lease;
mod lifetime;
mod owner;
mod presence;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use huahua_protocol::Failure;
use huahua_protocol::observation::{ControlEvent, ControlKind, PAUSED_BY_OWNER, STOPPED_BY_OWNER};
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::access::{Caller, Client};
use crate::gate::Gate;
use crate::journal::Journal;
use crate::journal::tasks::State as TaskState;
use crate::store::Store;
pub(crate) use admission::{Member, Role};
pub(crate) use lease::{KnownInterventions, Running};
use owner::Restrictions;

/// One agent: a token client, or one process of a paired computer. It has one task at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Agent {
    client_id: String,
    instance: String,
}

impl From<&Caller> for Agent {
    fn from(caller: &Caller) -> Self {
        Self { client_id: caller.client.id.clone(), instance: caller.instance.clone() }
    }
}

pub(crate) struct Tasks {
    state: Mutex<State>,
    store: Arc<Store>,
    journal: Journal,
    gate: Arc<Gate>,
    paused: watch::Sender<bool>,
    events: broadcast::Sender<(Agent, ControlEvent)>,
}

#[derive(Default)]
struct State {
    tasks: HashMap<Agent, Task>,
    restrictions: Restrictions,
    /// The stopped clients that have been told so. Their next call asks the owner.
    told: HashSet<String>,
    /// The clients that were told to wait. A stop holds for them too, or it would let them in.
    waiting: HashSet<String>,
    screen_holder: Option<Agent>,
    /// When the owner last had a finger on the screen.
    touched: Option<Instant>,
    /// How many event streams each host process has open.
    open_streams: HashMap<Agent, usize>,
}

struct Task {
    id: i64,
    client: Arc<Client>,
    /// Empty for a task that a call started.
    command: String,
    /// Whether any of its calls has passed the gate.
    has_started: bool,
    uses_screen: bool,
    running_calls: usize,
    last_active: Instant,
    host_left: Option<Instant>,
    /// What the owner has done, and the agent has not been told yet.
    unread: Vec<ControlEvent>,
    /// How often the owner has stepped in.
    interventions: u64,
    stopped: CancellationToken,
    /// Wakes the future that ends the task when it is due.
    deadline_changed: Arc<Notify>,
}

impl Tasks {
    pub(crate) fn new(
        store: Arc<Store>,
        journal: Journal,
        gate: Arc<Gate>,
    ) -> Result<Arc<Self>, Failure> {
        let restrictions = Restrictions::clone(&*store.setting()?);
        Ok(Arc::new(Self {
            paused: watch::Sender::new(restrictions.paused),
            state: Mutex::new(State { restrictions, ..State::default() }),
            events: broadcast::Sender::new(64),
            store,
            journal,
            gate,
        }))
    }

    /// The id of the caller's running task.
    pub(crate) fn current(&self, caller: &Caller) -> Option<i64> {
        self.state.lock().tasks.get(&caller.into()).map(|task| task.id)
    }

    pub(crate) fn complete(&self, caller: &Caller, summary: &str) {
        self.end(&mut self.state.lock(), &caller.into(), Some(TaskState::Completed), summary);
    }

    /// Ends a task that cannot go on.
    pub(crate) fn abandon(&self, caller: &Caller, summary: &str) {
        self.end(&mut self.state.lock(), &caller.into(), Some(TaskState::Abandoned), summary);
    }

    /// Ends a task whose start was refused after it had passed the gate.
    pub(crate) fn refuse(&self, caller: &Caller) {
        self.end(&mut self.state.lock(), &caller.into(), Some(TaskState::Refused), "");
    }

    /// What the owner has done since the agent was last told.
    pub(crate) fn take_events(&self, caller: &Caller) -> Vec<ControlEvent> {
        self.take_events_if(caller, |_| true)
    }

    /// The owner's new instructions alone, for a reply that shows no screen.
    pub(crate) fn take_instructions(&self, caller: &Caller) -> Vec<ControlEvent> {
        self.take_events_if(caller, |event| event.kind == ControlKind::TaskSteer)
    }

    /// The owner's finger on a prompt is no reason to refuse what they approved.
    pub(crate) fn forget_touches(&self, caller: &Caller) {
        self.take_events_if(caller, |event| event.kind == ControlKind::TaskPaused);
    }

    fn take_events_if(
        &self,
        caller: &Caller,
        which: fn(&ControlEvent) -> bool,
    ) -> Vec<ControlEvent> {
        let mut state = self.state.lock();
        let Some(task) = state.tasks.get_mut(&caller.into()) else { return Vec::new() };
        task.unread.extract_if(.., |event| which(event)).collect()
    }
}

impl State {
    fn refuse_if_paused(&mut self, agent: &Agent) -> Result<(), Failure> {
        if !self.restrictions.paused {
            return Ok(());
        }
        self.waiting.insert(agent.client_id.clone());
        Err(paused())
    }
}

fn stopped(next_step: &str) -> Failure {
    let detail =
        format!("The owner stopped the task. Tell the user, and do not go on. {next_step}");
    Failure::new(STOPPED_BY_OWNER, detail)
}

fn stopped_in_flight() -> Failure {
    stopped("This call was cut off, and what it had done by then stays done.")
}

fn paused() -> Failure {
    let detail = "The owner has paused all agents. Wait, with device_wait_ready if you have it, \
                  then look again before you go on.";
    Failure::new(PAUSED_BY_OWNER, detail)
}
