//! Begins a task, and ends it when it is told to or when it has been idle.

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::say;
use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{Agent, State, Task, TaskState, Tasks};
use crate::access::{Caller, Client};
use crate::changes::Topic;

/// How long a task may be idle: one that has a name or uses the screen, and any other.
const IDLE_WITH_NAME: Duration = Duration::from_secs(30 * 60);
const IDLE: Duration = Duration::from_secs(10 * 60);
/// How long a host that has left has to come back.
pub(super) const HOST_GRACE: Duration = Duration::from_secs(5);

impl Tasks {
    pub(super) fn begin(self: &Arc<Self>, caller: &Caller, command: &str) -> Task {
        let client = caller.client.clone();
        let id = self.journal.begin_task((&client.id, &client.name), command);
        self.gate.begin_task(id);
        let deadline_changed = Arc::new(Notify::new());
        tokio::spawn(self.clone().end_when_due(
            caller.into(),
            id,
            client.clone(),
            deadline_changed.clone(),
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
            deadline_changed,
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
                    return self.end(
                        &mut state,
                        &agent,
                        is_revoked.then_some(TaskState::Stopped),
                        "",
                    );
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
    pub(super) fn end(
        &self,
        state: &mut State,
        agent: &Agent,
        ending: Option<TaskState>,
        summary: &str,
    ) {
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
        let left = if task.command.is_empty() { TaskState::Ended } else { TaskState::Abandoned };
        self.journal.end_task(task.id, ending.unwrap_or(left), summary);
        self.gate.end_task(task.id);
        task.deadline_changed.notify_one();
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
