//! The screen engine: hands out observations, and runs an action only against the latest one.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use huahua_protocol::observation::{
    ACTION_FAILED, CAPTURE_FAILED, HANDOFF_REQUIRED, Outcome, STALE_OBSERVATION,
};
use huahua_protocol::wire::Health;
use huahua_protocol::{Failure, now_ms, secret};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};

use super::apps::App;
use super::control::{Control, Seat};
use super::driver::{Driver, Drivers, Input, Key, Settle};
use super::picture;
use super::report::{Observation, Report};
use super::target::{Action, Comparison, Miss};
use super::view::{Refs, View};
use crate::access::Caller;
use crate::gate::Permit;
use crate::platform::APP_PACKAGE;
use crate::store::Store;

/// Past this many readers, the one that has been quiet longest has to observe anew.
const MAX_SEATS: usize = 128;

pub(crate) struct Screen {
    drivers: Drivers,
    pub(crate) control: Arc<Control>,
    /// Held for a whole call, so that calls run one at a time and in order of arrival.
    sights: Mutex<HashMap<Seat, Sight>>,
    next_id: AtomicU32,
}

/// What one reader has been shown.
#[derive(Default)]
struct Sight {
    refs: Refs,
    latest: Option<Arc<Observation>>,
    /// An action has used the latest observation's id.
    spent: bool,
}

pub(crate) struct Step {
    pub(crate) tool: &'static str,
    pub(crate) action: Action,
    pub(crate) observation_id: Option<String>,
    pub(crate) summary: String,
}

impl Screen {
    pub(crate) fn new(drivers: Drivers, store: Arc<Store>) -> Self {
        // A random start keeps an id from before a restart from being valid after it.
        let first_id = 100_000 + u32::from_le_bytes(secret::random()) % 800_000;
        let control = Arc::new(Control::new(store));
        Self { drivers, control, sights: Mutex::default(), next_id: first_id.into() }
    }

    pub(crate) fn health(&self) -> Health {
        let driver = self.drivers.current();
        Health {
            phone_control_ready: driver.is_ok(),
            paused: self.control.is_paused(),
            driver: driver.as_ref().ok().map(|driver| driver.name().to_owned()),
            detail: driver.err().map(|failure| failure.detail),
        }
    }

    /// A JPEG of the screen, protected apps included.
    pub(crate) async fn picture_for_owner(&self) -> Result<Vec<u8>, Failure> {
        screenshot(self.drivers.current()?).await
    }

    pub(crate) async fn apps_for_owner(&self) -> Result<Vec<App>, Failure> {
        self.drivers.current()?.apps().await
    }

    pub(crate) async fn start_task(
        &self,
        caller: &Caller,
        permit: &Permit,
        command: &str,
    ) -> Report {
        let started = async {
            let mut sight = self.sight(caller).await;
            let driver = self.drivers.current()?;
            self.control.start(caller, permit, command)?;
            let view = sight.look(driver, Settle::No).await?;
            Ok(self.show(&mut sight, view, Outcome::Started))
        };
        self.conclude(caller, started.await)
    }

    pub(crate) fn complete_task(&self, caller: &Caller, _: &Permit, summary: &str) -> Report {
        let report = self.conclude(caller, Ok(Report::new(Outcome::Completed)));
        self.control.complete(caller, summary);
        report
    }

    pub(crate) async fn observe(&self, caller: &Caller, permit: &Permit, visual: bool) -> Report {
        let observed = async {
            let mut sight = self.sight(caller).await;
            let driver = self.drivers.current()?;
            self.control.admit(caller, permit, false)?;
            // The picture comes first: it may be all that tells the driver how the display is turned.
            let picture = if visual { Some(screenshot(driver).await) } else { None };
            let view = sight.look(driver, Settle::No).await?;
            let report = self.show(&mut sight, view, Outcome::Observed);
            Ok(match picture.filter(|_| report.failure.is_none()) {
                Some(Ok(jpeg)) => Report { jpeg: Some(jpeg), ..report },
                Some(Err(failure)) => Report::from(failure).showing(report.observation),
                None => report,
            })
        };
        self.conclude(caller, observed.await)
    }

    pub(crate) async fn act(&self, caller: &Caller, permit: &Permit, step: Step) -> Report {
        let acted = async {
            let mut sight = self.sight(caller).await;
            let driver = self.drivers.current()?;
            let task = self.control.admit(caller, permit, true)?;
            let report = self.attempt(&mut sight, driver, caller, permit, &step).await;
            let report = report.unwrap_or_else(Report::from);
            let outcome = report.failure.as_ref().map_or("ok", |failure| failure.code.as_str());
            self.control.history.step(task, step.tool, &step.summary, outcome);
            Ok(report)
        };
        self.conclude(caller, acted.await)
    }

    async fn attempt(
        &self,
        sight: &mut Sight,
        driver: Driver<'_>,
        caller: &Caller,
        permit: &Permit,
        step: &Step,
    ) -> Result<Report, Failure> {
        let live = sight.look(driver, Settle::No).await?;
        let Some(seen) = sight.spend(step.observation_id.as_deref()) else {
            // An id that is still good stays, so that a stray call does not spoil the next one.
            let still_good = sight.unspent().filter(|latest| latest.view.rows == live.rows);
            let still_good = still_good.filter(|latest| latest.view.window == live.window);
            let observation = still_good.unwrap_or_else(|| self.publish(sight, live));
            let miss = Miss::Stale("The observation_id is missing, spent or not your latest");
            return Ok(Report::from(refusal(miss)).showing(Some(observation)));
        };
        let comparison =
            Comparison { seen: &seen.view, live: &live, elapsed: seen.captured.elapsed() };
        let input = match self.aim(caller, &comparison, &step.action) {
            Ok(input) => input,
            Err(miss) => {
                return Ok(Report::from(refusal(miss)).showing(Some(self.publish(sight, live))));
            }
        };
        let performed = {
            let _no_prompt = permit.keep_prompts_away().await?;
            // Reading the screen can take seconds, in which the owner may have stepped in.
            self.control.admit(caller, permit, true)?;
            driver.perform(&input).await
        };
        let after = sight.look(driver, Settle::AfterInput).await.ok();
        let report = performed.map_or_else(Report::from, |()| Report::new(Outcome::Succeeded));
        Ok(report.showing(after.map(|view| self.publish(sight, view))))
    }

    fn aim(
        &self,
        caller: &Caller,
        comparison: &Comparison,
        action: &Action,
    ) -> Result<Input, Miss> {
        let leaves = matches!(action, Action::Press(Key::HOME) | Action::Launch(_));
        match (off_limits(comparison.live), action) {
            (_, Action::Launch(package)) if package == APP_PACKAGE => Err(Miss::Handoff(OWN_APP)),
            (Some(reason), _) if comparison.live.locked || !leaves => Err(Miss::Handoff(reason)),
            _ if self.control.was_interrupted(caller) => {
                Err(Miss::Stale("The owner has stepped in, as control_events tells"))
            }
            _ => comparison.aim(action),
        }
    }

    fn show(&self, sight: &mut Sight, view: View, outcome: Outcome) -> Report {
        let report = off_limits(&view)
            .map_or(Report::new(outcome), |reason| refusal(Miss::Handoff(reason)).into());
        report.showing(Some(self.publish(sight, view)))
    }

    /// Gives the view an id, which makes every earlier id of this reader stale.
    fn publish(&self, sight: &mut Sight, view: View) -> Arc<Observation> {
        let id = format!("o{}", self.next_id.fetch_add(1, Ordering::Relaxed));
        let observation =
            Observation { id, view, captured_at_ms: now_ms(), captured: Instant::now() };
        sight.spent = false;
        sight.latest.insert(Arc::new(observation)).clone()
    }

    fn conclude(&self, caller: &Caller, result: Result<Report, Failure>) -> Report {
        let report = result.unwrap_or_else(Report::from);
        Report { events: self.control.take_events(caller), ..report }
    }

    async fn sight(&self, caller: &Caller) -> MappedMutexGuard<'_, Sight> {
        let (mut sights, seat) = (self.sights.lock().await, Seat::from(caller));
        if sights.len() >= MAX_SEATS && !sights.contains_key(&seat) {
            let oldest =
                sights.iter().min_by_key(|(_, it)| it.latest.as_ref().map(|it| it.captured));
            if let Some(oldest) = oldest.map(|(seat, _)| seat.clone()) {
                sights.remove(&oldest);
            }
        }
        MutexGuard::map(sights, |sights| sights.entry(seat).or_default())
    }
}

impl Sight {
    async fn look(&mut self, driver: Driver<'_>, settle: Settle) -> Result<View, Failure> {
        let mut view = View::of(&driver.capture(settle).await?);
        if off_limits(&view).is_some() {
            (view.rows, view.unreadable) = (Vec::new(), None);
        }
        self.refs.assign(&mut view, self.latest.as_ref().map(|latest| &latest.view));
        Ok(view)
    }

    fn unspent(&self) -> Option<Arc<Observation>> {
        self.latest.clone().filter(|_| !self.spent)
    }

    fn spend(&mut self, id: Option<&str>) -> Option<Arc<Observation>> {
        let seen = self.unspent().filter(|latest| Some(latest.id.as_str()) == id)?;
        self.spent = true;
        Some(seen)
    }
}

const OWN_APP: &str = "HuAHua's own windows are for the owner alone";

/// Why an agent may neither see nor touch this screen.
fn off_limits(view: &View) -> Option<&'static str> {
    if view.locked {
        return Some("The screen is off or locked. Ask the user to unlock the phone");
    }
    (view.window.package == APP_PACKAGE).then_some(OWN_APP)
}

fn refusal(miss: Miss) -> Failure {
    let (code, cause, remedy) = match miss {
        Miss::Stale(cause) => (STALE_OBSERVATION, cause, " Decide again from this observation."),
        Miss::Handoff(cause) => (HANDOFF_REQUIRED, cause, ""),
        Miss::Pointless(cause) => (ACTION_FAILED, cause, ""),
    };
    Failure::new(code, format!("{cause}. Nothing was touched.{remedy}"))
}

async fn screenshot(driver: Driver<'_>) -> Result<Vec<u8>, Failure> {
    let image = driver.screenshot().await?;
    let jpeg = tokio::task::spawn_blocking(move || picture::for_agent(&image)).await;
    jpeg.map_err(Failure::internal)?.map_err(|error| {
        Failure::new(CAPTURE_FAILED, format!("The screenshot is unreadable ({error}). Try again."))
    })
}
