//! Who may use the screen now: tasks, the lease, and the owner's stop, pause and steering.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use huahua_protocol::Failure;
use huahua_protocol::observation::{
    ControlEvent, ControlKind, PAUSED_BY_OWNER, SCREEN_BUSY, STOPPED_BY_OWNER,
};
use parking_lot::Mutex;
use tokio::sync::broadcast;

use super::history::History;
use crate::access::Caller;
use crate::changes::{Changes, Topic};
use crate::gate::{Consent, Permit};
use crate::store::Store;

/// A holder that has been quiet for this long loses the screen to whoever wants it.
const LEASE_IDLE: Duration = Duration::from_secs(120);
/// A task that has been quiet for this long is over, and its approval with it.
const TASK_IDLE: Duration = Duration::from_secs(30 * 60);
/// How long after the owner's last touch an action waits, and for how long in all.
const HANDS_OFF: Duration = Duration::from_millis(1500);
const MAX_HANDS_OFF_WAIT: Duration = Duration::from_secs(20);
const MAX_UNREAD_EVENTS: usize = 16;

/// One reader of the screen: a token client, or one process of a paired computer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Seat {
    client_id: String,
    instance: String,
}

impl From<&Caller> for Seat {
    fn from(caller: &Caller) -> Self {
        Self { client_id: caller.client.id.clone(), instance: caller.instance.clone() }
    }
}

pub(crate) struct Control {
    state: Mutex<State>,
    pub(crate) history: History,
    events: broadcast::Sender<(Seat, ControlEvent)>,
    changes: Changes,
}

#[derive(Default)]
struct State {
    tasks: HashMap<Seat, Task>,
    holder: Option<Seat>,
    paused: bool,
    touched: Option<Instant>,
    /// The clients whose last task the owner stopped.
    stopped: HashSet<String>,
    /// The clients that were told to wait. A stop holds for them too, or it would let them in.
    waiting: HashSet<String>,
    /// How often the owner has stepped in.
    interventions: u64,
    /// How many event streams each host process has open.
    present: HashMap<Seat, usize>,
}

struct Task {
    id: Option<i64>,
    caller: Caller,
    command: String,
    approved: bool,
    active: Instant,
    unread: Vec<ControlEvent>,
}

/// A task, as the owner is shown it while it runs.
#[derive(serde::Serialize)]
pub(crate) struct Running {
    client: String,
    command: String,
}

/// How often the owner had stepped in, if a caller had been told of it all.
#[derive(Clone, Copy)]
pub(super) struct Heard(Option<u64>);

impl Control {
    pub(super) fn new(store: Arc<Store>) -> Self {
        Self {
            state: Mutex::default(),
            changes: store.changes.clone(),
            history: History::open(store),
            events: broadcast::Sender::new(64),
        }
    }

    /// Where the caller stands with the owner, for a new task or for its current one.
    pub(crate) fn consent(&self, caller: &Caller, new_task: bool) -> Consent {
        let state = self.state.lock();
        let stopped = state.stopped.contains(&caller.client.id);
        let task = state.tasks.get(&caller.into()).filter(|_| !new_task);
        let approved = task.is_some_and(|task| task.approved && task.active.elapsed() < TASK_IDLE);
        match () {
            () if stopped && new_task => Consent::Withdrawn,
            // A stopped client is refused further on, and should not raise a prompt on its way.
            () if stopped || approved || caller.client.host.is_some() => Consent::Given,
            () => Consent::Missing,
        }
    }

    pub(super) fn start(
        &self,
        caller: &Caller,
        permit: &Permit,
        command: &str,
    ) -> Result<(), Failure> {
        let mut state = self.state.lock();
        if permit.lifts_stop() {
            state.stopped.remove(&caller.client.id);
        }
        state.check(caller, true)?;
        self.end(&mut state, &caller.into(), "abandoned", "");
        self.task(&mut state, caller, permit, command);
        state.holder = Some(caller.into());
        Ok(())
    }

    /// Lets a call go on, in a task without a name if the caller started none. Returns the task.
    pub(super) fn admit(
        &self,
        caller: &Caller,
        permit: &Permit,
        acts: bool,
    ) -> Result<Option<i64>, Failure> {
        let mut state = self.state.lock();
        state.check(caller, acts)?;
        if acts {
            state.holder = Some(caller.into());
        }
        Ok(self.task(&mut state, caller, permit, "").id)
    }

    pub(super) fn complete(&self, caller: &Caller, summary: &str) {
        self.end(&mut self.state.lock(), &caller.into(), "completed", summary);
    }

    /// An action notes this as it arrives, since a call that ends meanwhile takes the events.
    pub(super) fn heard_by(&self, caller: &Caller) -> Heard {
        let state = self.state.lock();
        let unread = state.tasks.get(&caller.into()).is_some_and(|task| !task.unread.is_empty());
        Heard((!unread).then_some(state.interventions))
    }

    /// Whether the owner has done something that the caller did not know of.
    pub(super) fn was_interrupted(&self, heard: Heard) -> bool {
        heard.0 != Some(self.state.lock().interventions)
    }

    pub(super) fn take_events(&self, caller: &Caller) -> Vec<ControlEvent> {
        let mut state = self.state.lock();
        let task = state.tasks.get_mut(&caller.into());
        task.map(|task| std::mem::take(&mut task.unread)).unwrap_or_default()
    }

    /// Ends every task. Returns how many there were.
    pub(crate) fn stop(&self) -> usize {
        let mut state = self.state.lock();
        self.tell(&mut state, ControlKind::TaskStopped, "The owner stopped the task.", None);
        let seats: Vec<_> = state.tasks.keys().cloned().collect();
        for seat in &seats {
            state.stopped.insert(seat.client_id.clone());
            self.end(&mut state, seat, "stopped", "");
        }
        let waiting = std::mem::take(&mut state.waiting);
        state.stopped.extend(waiting);
        state.paused = false;
        self.changes.announce(Topic::SCREEN);
        seats.len()
    }

    pub(crate) fn set_paused(&self, paused: bool) {
        let mut state = self.state.lock();
        match (std::mem::replace(&mut state.paused, paused), paused) {
            (false, true) => {
                self.tell(&mut state, ControlKind::ControlPaused, "The owner paused.", None)
            }
            (true, false) => {
                self.tell(&mut state, ControlKind::ControlResumed, "The owner resumed.", None)
            }
            _ => return,
        }
        self.changes.announce(Topic::SCREEN);
    }

    /// The owner has a finger on the screen, so what agents have seen of it no longer counts.
    pub(super) fn note_touch(&self) {
        let mut state = self.state.lock();
        state.touched = Some(Instant::now());
        let detail = "The owner touched the screen. Check what they changed before you go on.";
        self.tell(&mut state, ControlKind::TaskPaused, detail, None);
    }

    pub(super) async fn wait_for_hands_off(&self) -> Result<(), Failure> {
        let left = || HANDS_OFF.checked_sub(self.state.lock().touched?.elapsed());
        let waited = async {
            while let Some(left) = left() {
                tokio::time::sleep(left).await;
            }
        };
        tokio::time::timeout(MAX_HANDS_OFF_WAIT, waited).await.map_err(|_| {
            Failure::new(PAUSED_BY_OWNER, "The owner is using the phone. Observe again later.")
        })
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.state.lock().paused
    }

    pub(crate) fn running(&self) -> Vec<Running> {
        let state = self.state.lock();
        let tasks = state.tasks.values().filter(|task| !task.is_over());
        tasks
            .map(|it| Running {
                client: it.caller.client.name.clone(),
                command: it.command.clone(),
            })
            .collect()
    }

    /// Passes the owner's words to the running tasks. Returns how many there are.
    pub(crate) fn steer(&self, text: &str) -> usize {
        let mut state = self.state.lock();
        let detail = "The owner has a new instruction. Follow it.";
        self.tell(&mut state, ControlKind::TaskSteer, detail, Some(text));
        state.tasks.len()
    }

    /// Marks a host process as there, and follows its control events, until the result is dropped.
    pub(crate) fn attend(self: &Arc<Self>, seat: Seat) -> Attendance {
        *self.state.lock().present.entry(seat.clone()).or_default() += 1;
        self.changes.announce(Topic::CLIENTS);
        Attendance { control: self.clone(), seat, events: self.events.subscribe() }
    }

    pub(crate) fn is_connected(&self, client_id: &str) -> bool {
        self.state.lock().present.keys().any(|seat| seat.client_id == client_id)
    }

    fn task<'a>(
        &self,
        state: &'a mut State,
        caller: &Caller,
        permit: &Permit,
        command: &str,
    ) -> &'a mut Task {
        for (_, task) in state.tasks.extract_if(|_, task| task.is_over()) {
            self.history.end(task.id, "abandoned", "");
        }
        let task = state.tasks.entry(caller.into()).or_insert_with(|| Task {
            id: self.history.begin(&caller.client.name, command),
            caller: caller.clone(),
            command: command.to_owned(),
            approved: false,
            active: Instant::now(),
            unread: Vec::new(),
        });
        task.approved |= permit.was_approved_by_owner();
        task.active = Instant::now();
        task
    }

    fn end(&self, state: &mut State, seat: &Seat, how: &str, summary: &str) {
        state.holder.take_if(|holder| holder == seat);
        if let Some(task) = state.tasks.remove(seat) {
            self.history.end(task.id, how, summary);
        }
    }

    fn tell(&self, state: &mut State, kind: ControlKind, detail: &str, text: Option<&str>) {
        state.interventions += 1;
        let text = text.map(str::to_owned);
        let event =
            ControlEvent { kind, detail: detail.into(), text, requires_fresh_observation: true };
        for (seat, task) in &mut state.tasks {
            if task.unread.last() == Some(&event) {
                continue;
            }
            if task.unread.len() == MAX_UNREAD_EVENTS {
                task.unread.remove(0);
            }
            task.unread.push(event.clone());
            let _ = self.events.send((seat.clone(), event.clone()));
        }
    }
}

impl Task {
    fn is_over(&self) -> bool {
        self.active.elapsed() >= TASK_IDLE || self.caller.client.revoked.is_cancelled()
    }
}

impl State {
    fn check(&mut self, caller: &Caller, wants_lease: bool) -> Result<(), Failure> {
        let verdict = self.obstacle(caller, wants_lease);
        match verdict {
            Ok(()) => self.waiting.remove(&caller.client.id),
            Err(_) => self.waiting.insert(caller.client.id.clone()),
        };
        verdict
    }

    fn obstacle(&self, caller: &Caller, wants_lease: bool) -> Result<(), Failure> {
        if self.stopped.contains(&caller.client.id) {
            let detail = "The owner stopped the task. Tell the user, and do not go on. \
                          A new device_task_start asks the owner.";
            return Err(Failure::new(STOPPED_BY_OWNER, detail));
        }
        if self.paused {
            let detail =
                "The owner has paused screen control. Call device_wait_ready, then observe.";
            return Err(Failure::new(PAUSED_BY_OWNER, detail));
        }
        match self.rival(&caller.into()).filter(|_| wants_lease) {
            Some(name) => {
                let detail =
                    format!("{name:?} is using the screen. Try again when its task is done.");
                Err(Failure::new(SCREEN_BUSY, detail))
            }
            None => Ok(()),
        }
    }

    /// The name of another client that holds the screen and is still there.
    fn rival(&self, seat: &Seat) -> Option<&str> {
        let holder = self.holder.as_ref().filter(|holder| *holder != seat)?;
        let task = self.tasks.get(holder).filter(|task| task.active.elapsed() < LEASE_IDLE)?;
        let client = &task.caller.client;
        let there = client.host.is_none() || self.present.contains_key(holder);
        (there && !client.revoked.is_cancelled()).then_some(&client.name)
    }
}

pub(crate) struct Attendance {
    control: Arc<Control>,
    seat: Seat,
    events: broadcast::Receiver<(Seat, ControlEvent)>,
}

impl Attendance {
    pub(crate) async fn next_event(&mut self) -> ControlEvent {
        loop {
            // An event missed here still comes with the next tool result.
            match self.events.recv().await {
                Ok((seat, event)) if seat == self.seat => return event,
                _ => {}
            }
        }
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        self.control.state.lock().present.retain(|seat, streams| {
            *streams -= usize::from(*seat == self.seat);
            *streams > 0
        });
        self.control.changes.announce(Topic::CLIENTS);
    }
}
