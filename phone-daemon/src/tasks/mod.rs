//! Tasks: each is one client's run of calls, in any pack.
//!
//! `device_task_start` names one; otherwise the first call starts one. It ends when its agent
//! completes it, when the owner stops it or revokes the client, when its host leaves, or when it
//! has been idle. What the owner allowed for it, and its prompts, end with it.

mod lease;
mod owner;
mod presence;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::observation::{ControlEvent, ControlKind, PAUSED_BY_OWNER, STOPPED_BY_OWNER};
use huahua_protocol::{Failure, say};
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::access::{Caller, Client};
use crate::changes::Topic;
use crate::gate::Gate;
use crate::journal::Journal;
use crate::journal::tasks::State as Ending;
use crate::store::Store;
pub(crate) use lease::{Heard, Running};
use owner::Hold;

/// How long a task may be idle: one that has a name or uses the screen, and any other.
const IDLE_WITH_NAME: Duration = Duration::from_secs(30 * 60);
const IDLE: Duration = Duration::from_secs(10 * 60);
/// How long a host that has left has to come back.
const HOST_GRACE: Duration = Duration::from_secs(5);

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
    hold: Hold,
    /// The stopped clients that have been told so. Their next call asks the owner.
    told: HashSet<String>,
    /// The clients that were told to wait. A stop holds for them too, or it would let them in.
    waiting: HashSet<String>,
    screen_holder: Option<Agent>,
    /// When the owner last had a finger on the screen.
    touched: Option<Instant>,
    /// How many event streams each host process has open.
    present: HashMap<Agent, usize>,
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
    watchdog: Arc<Notify>,
}

/// How a call stands to its agent's task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Joins,
    /// Starts a task with this name.
    Starts(String),
    /// Neither part of a task nor held back by a stop or a pause, as a call for the status is.
    Outside,
}

/// A call's place in its task, which is not idle while this lives.
pub(crate) struct Member {
    tasks: Arc<Tasks>,
    agent: Agent,
    pub(crate) task: i64,
    /// The owner stopped this client, and has to agree before it goes on.
    pub(crate) resumes: bool,
    stopped: CancellationToken,
}

impl Tasks {
    pub(crate) fn new(
        store: Arc<Store>,
        journal: Journal,
        gate: Arc<Gate>,
    ) -> Result<Arc<Self>, Failure> {
        let hold = Hold::clone(&*store.setting()?);
        Ok(Arc::new(Self {
            paused: watch::Sender::new(hold.paused),
            state: Mutex::new(State { hold, ..State::default() }),
            events: broadcast::Sender::new(64),
            store,
            journal,
            gate,
        }))
    }

    /// Puts a call in its agent's task, which it starts if need be.
    ///
    /// `name` is set for a call that starts a named task. A stopped client that `can_name` one has
    /// to; any other is refused once, and its next call asks the owner.
    pub(crate) fn admit(
        self: &Arc<Self>,
        caller: &Caller,
        name: Option<&str>,
        can_name: impl FnOnce() -> bool,
    ) -> Result<Member, Failure> {
        let (mut state, agent) = (self.state.lock(), Agent::from(caller));
        let resumes = state.hold.stopped.contains(&agent.client_id);
        if resumes && name.is_none() {
            if can_name() {
                return Err(stopped("A new device_task_start asks the owner."));
            }
            if state.told.insert(agent.client_id.clone()) {
                return Err(stopped("If the user wants more, your next call asks the owner."));
            }
        }
        state.refuse_if_paused(&agent)?;
        // The repeat of a start that still waits for the owner stays in its task.
        let is_other =
            |task: &Task| name.is_some_and(|name| task.has_started || task.command != name);
        if state.tasks.get(&agent).is_some_and(is_other) {
            self.end(&mut state, &agent, None, "");
        }
        let begin = || self.begin(caller, name.unwrap_or_default());
        let task = state.tasks.entry(agent.clone()).or_insert_with(begin);
        task.running_calls += 1;
        task.host_left = None;
        Ok(Member {
            tasks: self.clone(),
            agent,
            task: task.id,
            resumes,
            stopped: task.stopped.clone(),
        })
    }

    /// The id of the caller's running task.
    pub(crate) fn current(&self, caller: &Caller) -> Option<i64> {
        self.state.lock().tasks.get(&caller.into()).map(|task| task.id)
    }

    pub(crate) fn complete(&self, caller: &Caller, summary: &str) {
        self.end(&mut self.state.lock(), &caller.into(), Some(Ending::Completed), summary);
    }

    /// Ends a task that cannot go on.
    pub(crate) fn abandon(&self, caller: &Caller, summary: &str) {
        self.end(&mut self.state.lock(), &caller.into(), Some(Ending::Abandoned), summary);
    }

    /// Ends a task whose start was refused after it had passed the gate.
    pub(crate) fn refuse(&self, caller: &Caller) {
        self.end(&mut self.state.lock(), &caller.into(), Some(Ending::Refused), "");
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

    fn begin(self: &Arc<Self>, caller: &Caller, command: &str) -> Task {
        let client = caller.client.clone();
        let id = self.journal.begin_task((&client.id, &client.name), command);
        self.gate.begin_task(id);
        let watchdog = Arc::new(Notify::new());
        tokio::spawn(self.clone().end_when_due(
            caller.into(),
            id,
            client.clone(),
            watchdog.clone(),
        ));
        Task {
            id,
            client,
            command: command.to_owned(),
            has_started: false,
            uses_screen: false,
            running_calls: 0,
            last_active: Instant::now(),
            host_left: None,
            unread: Vec::new(),
            interventions: 0,
            stopped: CancellationToken::new(),
            watchdog,
        }
    }

    /// Lives as long as its task, so that an idle daemon has no timer.
    async fn end_when_due(
        self: Arc<Self>,
        agent: Agent,
        id: i64,
        client: Arc<Client>,
        wake: Arc<Notify>,
    ) {
        loop {
            let due = {
                let mut state = self.state.lock();
                let Some(task) = state.tasks.get(&agent).filter(|task| task.id == id) else {
                    return;
                };
                let (due, is_revoked) = (task.due(), client.revoked.is_cancelled());
                if is_revoked || due <= Instant::now() {
                    return self.end(&mut state, &agent, is_revoked.then_some(Ending::Stopped), "");
                }
                due
            };
            tokio::select! {
                () = tokio::time::sleep_until(due) => {}
                () = wake.notified() => {}
                () = client.revoked.cancelled() => {}
            }
        }
    }

    /// Without an `ending`, the agent has left the task.
    fn end(&self, state: &mut State, agent: &Agent, ending: Option<Ending>, summary: &str) {
        state.screen_holder.take_if(|holder| holder == agent);
        let Some(task) = state.tasks.remove(agent) else { return };
        for text in task.unread.iter().filter_map(|event| event.text.as_ref()) {
            let summary = say!(
                "The task ended before the agent got this instruction: {text}",
                "任务已结束，智能体没有收到这条指示：{text}"
            );
            let record = self.journal.begin_for_owner("steer", summary);
            record.set_task(Some(task.id));
            record.finish(Some(&huahua_protocol::failure::CANCELLED));
        }
        let left = if task.command.is_empty() { Ending::Ended } else { Ending::Abandoned };
        self.journal.end_task(task.id, ending.unwrap_or(left), summary);
        self.gate.end_task(task.id);
        task.watchdog.notify_one();
        if task.uses_screen {
            self.store.changes.announce(Topic::TASKS);
        }
    }
}

impl Task {
    fn due(&self) -> Instant {
        let idle = if self.uses_screen || !self.command.is_empty() { IDLE_WITH_NAME } else { IDLE };
        match self.host_left {
            _ if self.running_calls > 0 => Instant::now() + IDLE,
            Some(left) => left.max(self.last_active) + HOST_GRACE,
            None => self.last_active + idle,
        }
    }
}

impl State {
    fn refuse_if_paused(&mut self, agent: &Agent) -> Result<(), Failure> {
        if !self.hold.paused {
            return Ok(());
        }
        self.waiting.insert(agent.client_id.clone());
        Err(paused())
    }
}

impl Member {
    /// Call this when the gate has let the call through. It fails if the owner has stopped or
    /// paused since the call came.
    pub(crate) fn proceed(&self) -> Result<(), Failure> {
        let mut state = self.tasks.state.lock();
        if self.stopped.is_cancelled() {
            return Err(stopped_in_flight());
        }
        if self.resumes && state.hold.stopped.remove(&self.agent.client_id) {
            self.tasks.store.put_later(state.hold.clone());
        }
        if let Some(task) = self.task_in(&mut state) {
            task.has_started = true;
        }
        state.refuse_if_paused(&self.agent)?;
        state.waiting.remove(&self.agent.client_id);
        Ok(())
    }

    /// Ends the task, since the call that was to start it was refused.
    pub(crate) fn refuse_start(&self) {
        let mut state = self.tasks.state.lock();
        state.told.remove(&self.agent.client_id);
        if self.task_in(&mut state).is_some() {
            self.tasks.end(&mut state, &self.agent, Some(Ending::Refused), "");
        }
    }

    /// Resolves when the owner stops the task or, if `or_pauses`, pauses.
    pub(crate) fn interruption(&self, or_pauses: bool) -> impl Future<Output = Failure> + use<> {
        let (stopped, mut pause) = (self.stopped.clone(), self.tasks.pauses());
        async move {
            tokio::select! {
                biased;
                () = stopped.cancelled() => stopped_in_flight(),
                true = async { pause.wait_for(|paused| *paused).await.is_ok() }, if or_pauses => paused(),
            }
        }
    }

    fn task_in<'a>(&self, state: &'a mut State) -> Option<&'a mut Task> {
        state.tasks.get_mut(&self.agent).filter(|task| task.id == self.task)
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if let Some(task) = self.task_in(&mut self.tasks.state.lock()) {
            (task.running_calls, task.last_active) = (task.running_calls - 1, Instant::now());
            if task.host_left.is_some() {
                task.watchdog.notify_one();
            }
        }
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
