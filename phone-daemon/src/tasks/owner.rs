//! How the owner steps in: stop, pause and steer. Each covers every pack.

use std::collections::BTreeSet;
use std::time::Duration;

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::observation::{ControlEvent, ControlKind};
use huahua_protocol::{Failure, Text, say};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{Agent, State, Task, TaskState, Tasks};
use crate::changes::Topic;
use crate::store::Setting;

const MAX_UNREAD_EVENTS: usize = 16;
const MAX_STEER_CHARS: usize = 2_000;
/// How long an order waits to be stored while a long write runs. It is in force either way.
const STORE_WAIT: Duration = Duration::from_millis(20);

/// The owner's stop and pause. They are stored, so that a restart lifts neither.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Restrictions {
    pub(super) paused: bool,
    /// The ids of the clients that have to ask before they go on.
    pub(super) stopped: BTreeSet<String>,
}

impl Setting for Restrictions {
    const KEY: &'static str = "hold";
}

impl Tasks {
    /// Ends every task, and cuts off its calls. Returns what came of it.
    pub(crate) fn stop(&self) -> Text {
        let mut state = self.state.lock();
        let agents: Vec<_> = state.tasks.keys().cloned().collect();
        let count = agents.len();
        let done = say!("Tasks stopped: {count}.", "已停止 {count} 个任务。");
        self.note_in_every_task(&state, "stop", &done);
        for (agent, task) in &mut state.tasks {
            task.stopped.cancel();
            self.tell(agent, task, event(ControlKind::TaskStopped, "The owner stopped the task."));
        }
        agents.iter().for_each(|agent| self.end(&mut state, agent, Some(TaskState::Stopped), ""));
        let waiting = std::mem::take(&mut state.waiting);
        state
            .restrictions
            .stopped
            .extend(agents.into_iter().map(|agent| agent.client_id).chain(waiting));
        state.told.clear();
        state.restrictions.paused = false;
        self.publish_restrictions(state);
        done
    }

    pub(crate) fn set_paused(&self, paused: bool) -> Text {
        let mut state = self.state.lock();
        let (name, done, event) = if paused {
            let event = event(ControlKind::ControlPaused, "The owner paused.");
            ("pause", say!("All agents are paused.", "已暂停所有智能体。"), event)
        } else {
            let event = event(ControlKind::ControlResumed, "The owner resumed.");
            ("resume", say!("Agents may go on.", "智能体可以继续了。"), event)
        };
        if std::mem::replace(&mut state.restrictions.paused, paused) != paused {
            self.note_in_every_task(&state, name, &done);
            self.tell_screen_tasks(&mut state, &event);
            self.publish_restrictions(state);
        }
        done
    }

    pub(crate) fn is_paused(&self) -> bool {
        *self.paused.borrow()
    }

    /// Whether the owner has paused, as it changes.
    pub(crate) fn pauses(&self) -> watch::Receiver<bool> {
        self.paused.subscribe()
    }

    /// Whether the client has to ask before it goes on.
    pub(crate) fn is_stopped(&self, client_id: &str) -> bool {
        self.state.lock().restrictions.stopped.contains(client_id)
    }

    /// Passes the owner's words to one task: the one with this id, else the only one, else the one
    /// that has the screen.
    pub(crate) fn steer(&self, id: Option<i64>, text: &str) -> Result<Text, Failure> {
        if text.trim().is_empty() || text.chars().count() > MAX_STEER_CHARS {
            let detail = say!(
                "Write 1 to {MAX_STEER_CHARS} characters.",
                "请输入 1 到 {MAX_STEER_CHARS} 个字符。"
            );
            return Err(Failure::invalid(detail));
        }
        let mut state = self.state.lock();
        let agent = state.to_steer(id)?;
        let task = state.tasks.get_mut(&agent).ok_or_else(nobody_to_steer)?;
        let record = self.journal.begin_for_owner("steer", Text::verbatim(text));
        record.set_task(Some(task.id));
        record.finish(None);
        let instruction =
            event(ControlKind::TaskSteer, "The owner has a new instruction. Follow it.");
        self.tell(&agent, task, ControlEvent { text: Some(text.into()), ..instruction });
        let client = &task.client.name;
        Ok(say!("{client} gets this with its next call.", "{client} 会在下一次调用时收到。"))
    }

    pub(super) fn tell_screen_tasks(&self, state: &mut State, event: &ControlEvent) {
        for (agent, task) in state.tasks.iter_mut().filter(|(_, task)| task.uses_screen) {
            self.tell(agent, task, event.clone());
        }
    }

    fn tell(&self, agent: &Agent, task: &mut Task, event: ControlEvent) {
        task.interventions += 1;
        if task.unread.last() == Some(&event) {
            return;
        }
        if task.unread.len() == MAX_UNREAD_EVENTS {
            // An instruction is the last thing to drop.
            let oldest = task.unread.iter().position(|event| event.text.is_none());
            task.unread.remove(oldest.unwrap_or(0));
        }
        task.unread.push(event.clone());
        // An error only means that no host listens.
        let _ = self.events.send((agent.clone(), event));
    }

    /// Adds an entry to each running task, or one to the log alone if there is no task.
    fn note_in_every_task(&self, state: &State, name: &str, summary: &Text) {
        let ids = state.tasks.values().map(|task| Some(task.id));
        for id in ids.chain(state.tasks.is_empty().then_some(None)) {
            let record = self.journal.begin_for_owner(name, summary.clone());
            record.set_task(id);
            record.finish(None);
        }
    }

    fn publish_restrictions(&self, state: parking_lot::MutexGuard<State>) {
        self.paused.send_replace(state.restrictions.paused);
        self.store.put_later(state.restrictions.clone());
        drop(state);
        self.store.changes.announce(Topic::SCREEN);
        self.store.flush(STORE_WAIT);
    }
}

impl State {
    fn to_steer(&self, id: Option<i64>) -> Result<Agent, Failure> {
        let can_hear = |task: &Task| task.host_left.is_none() && id.is_none_or(|id| task.id == id);
        let candidates: Vec<_> = self.tasks.iter().filter(|(_, task)| can_hear(task)).collect();
        let holder =
            candidates.iter().find(|(agent, _)| Some(*agent) == self.screen_holder.as_ref());
        match (&candidates[..], holder) {
            ([], _) => Err(nobody_to_steer()),
            ([(agent, _)], _) | (_, Some((agent, _))) => Ok(Agent::clone(agent)),
            (several, None) => {
                let name = |(_, task): &(_, &Task)| format!("{} ({})", task.id, task.client.name);
                let tasks = several.iter().map(name).collect::<Vec<_>>().join(", ");
                Err(Failure::invalid(say!(
                    "Several tasks are running: {tasks}. Name one with --task.",
                    "有多个任务正在运行：{tasks}。请选择其中一个。"
                )))
            }
        }
    }
}

pub(super) fn event(kind: ControlKind, detail: &str) -> ControlEvent {
    ControlEvent { kind, detail: detail.into(), text: None, requires_fresh_observation: true }
}

fn nobody_to_steer() -> Failure {
    let detail = say!(
        "No such task is running, so nobody got the instruction.",
        "没有正在运行的相应任务，这条指示没有发出。"
    );
    Failure::new(NOT_FOUND, detail)
}
