//! How a call joins its agent's task, and learns that the owner has stopped or paused.

use std::sync::Arc;

use huahua_protocol::Failure;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{Agent, State, Task, TaskState, Tasks, paused, stopped, stopped_in_flight};
use crate::access::Caller;

/// What a call does with its agent's task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Joins,
    /// Starts a task with this name.
    Starts(String),
    /// Neither part of a task nor held back by a stop or a pause, as a call for the status is.
    Outside,
}

/// A running call in a task. The task is not idle until this is dropped.
pub(crate) struct Member {
    tasks: Arc<Tasks>,
    agent: Agent,
    pub(crate) task: i64,
    /// The owner stopped this client, and has to agree before it goes on.
    pub(crate) resumes: bool,
    stopped: CancellationToken,
}

impl Tasks {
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
        let resumes = state.restrictions.stopped.contains(&agent.client_id);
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
}

impl Member {
    /// Call this when the gate has let the call through. It fails if the owner has stopped or
    /// paused since the call came.
    pub(crate) fn proceed(&self) -> Result<(), Failure> {
        let mut state = self.tasks.state.lock();
        if self.stopped.is_cancelled() {
            return Err(stopped_in_flight());
        }
        if self.resumes && state.restrictions.stopped.remove(&self.agent.client_id) {
            self.tasks.store.put_later(state.restrictions.clone());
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
            self.tasks.end(&mut state, &self.agent, Some(TaskState::Refused), "");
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
                task.deadline_changed.notify_one();
            }
        }
    }
}
