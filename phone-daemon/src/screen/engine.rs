//! The screen engine: hands out observations, and runs an action only against the latest one.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

use bytes::Bytes;
use huahua_protocol::observation::Outcome;
use huahua_protocol::wire::Health;
use huahua_protocol::{Failure, secret};
use tokio::sync::Mutex;

use super::access::AppCache;
use super::action::Request;
use super::apps::App;
use super::driver::Drivers;
use super::perform::attempt;
use super::picture::{self, Picture};
use super::report::{Report, Rows};
use super::turn::{ReaderState, Turn, off_limits};
use super::view::View;
use crate::access::Caller;
use crate::gate::{Operation, Permit};
use crate::store::Store;
use crate::tasks::{Agent, Tasks};

type SharedReaderState = Arc<Mutex<ReaderState>>;

/// Past this many readers, the one that has been quiet longest has to observe anew.
const MAX_READERS: usize = 128;

pub(crate) struct Screen {
    pub(crate) drivers: Drivers,
    pub(super) tasks: Arc<Tasks>,
    pub(super) store: Arc<Store>,
    /// Held for a turn, so that turns run one at a time and in order of arrival.
    pub(super) in_use: Mutex<()>,
    /// What each agent has been shown, with when it last took a turn.
    readers: parking_lot::Mutex<HashMap<Agent, (SharedReaderState, Instant)>>,
    pub(super) installed: parking_lot::Mutex<Arc<AppCache>>,
    /// When each app was last reported to have shown a toast, which may still be on the display.
    pub(super) toasts_at: parking_lot::Mutex<HashMap<String, Instant>>,
    next_id: AtomicU32,
}

impl Screen {
    pub(crate) fn new(mut drivers: Drivers, store: Arc<Store>, tasks: Arc<Tasks>) -> Self {
        // A random start keeps an id from before a restart from being valid after it.
        let first_id = 100_000 + u32::from_le_bytes(secret::random()) % 800_000;
        drivers.follow(tasks.clone(), store.changes.watch());
        Self {
            drivers,
            tasks,
            store,
            in_use: Mutex::default(),
            readers: parking_lot::Mutex::default(),
            installed: parking_lot::Mutex::default(),
            toasts_at: parking_lot::Mutex::default(),
            next_id: first_id.into(),
        }
    }

    pub(crate) fn health(&self) -> Health {
        let driver = self.drivers.current();
        Health {
            phone_control_ready: driver.is_ok(),
            paused: self.tasks.is_paused(),
            driver: driver.as_ref().ok().map(|driver| driver.name().to_owned()),
            detail: driver.err().map(|failure| failure.detail),
        }
    }

    /// Whether the screen is off or behind the lock screen, as far as a driver can tell.
    pub(crate) async fn is_locked(&self) -> bool {
        let Ok(driver) = self.drivers.current() else { return false };
        driver.windows().await.is_ok_and(|capture| capture.locked)
    }

    /// A JPEG of the screen, protected apps included.
    pub(crate) async fn picture_for_owner(&self) -> Result<Vec<u8>, Failure> {
        let screenshot = self.drivers.current()?.screenshot().await?;
        Ok(Picture::of(screenshot, Vec::new(), picture::MAX_BYTES).await?.jpeg)
    }

    pub(crate) async fn apps_for_owner(&self) -> Result<Vec<App>, Failure> {
        self.drivers.current()?.apps().await
    }

    /// The apps that an agent may open.
    pub(crate) async fn apps(&self, caller: &Caller, permit: &Permit) -> Result<Vec<App>, Failure> {
        let turn = self.turn_to_look(caller, permit).await?;
        let (mut apps, protected) = (turn.driver.apps().await?, turn.protected()?);
        apps.retain(|app| !protected.covers(&app.package) && !turn.is_denied(&app.package));
        Ok(apps)
    }

    pub(crate) async fn start_task(&self, caller: &Caller, permit: &Permit) -> Report {
        let started = async {
            let mut turn = self.turn(caller, permit).await?;
            self.tasks.use_screen(caller, true).inspect_err(|_| self.tasks.refuse(caller))?;
            *self.installed.lock() = Arc::default();
            let view = turn.look_asking().await?;
            Ok(turn.show(view, Outcome::Started))
        };
        self.finish_report(caller, started.await)
    }

    pub(crate) fn complete_task(&self, caller: &Caller, summary: &str) -> Report {
        let report = self.finish_report(caller, Ok(Report::new(Outcome::Completed)));
        self.tasks.complete(caller, summary);
        report
    }

    /// A new observation or, past its first page, more of the latest one.
    pub(crate) async fn observe(&self, caller: &Caller, permit: &Permit, page: usize) -> Report {
        let observed = async {
            let mut turn = self.turn_to_look(caller, permit).await?;
            let view = turn.look_asking().await?;
            let is_current =
                page > 1 && !turn.reader.is_id_used && off_limits(&view.capture).is_none();
            let latest = turn
                .reader
                .latest
                .clone()
                .filter(|latest| is_current && latest.view.window == view.window);
            Ok(match latest {
                Some(latest) => Report {
                    rows: Rows::Page(page),
                    ..Report::new(Outcome::Observed).showing(latest)
                },
                None => turn.show(view, Outcome::Observed),
            })
        };
        self.finish_report(caller, observed.await)
    }

    /// A new observation, which `write` puts in words of its own.
    pub(crate) async fn inspect(
        &self,
        caller: &Caller,
        permit: &Permit,
        write: impl FnOnce(&View) -> String,
    ) -> Report {
        let observed = async {
            let mut turn = self.turn_to_look(caller, permit).await?;
            let view = turn.look_asking().await?;
            let text = off_limits(&view.capture).is_none().then(|| write(&view));
            let report = turn.show(view, Outcome::Observed);
            turn.reader.has_rows = false;
            Ok(Report { rows: Rows::Other(text), ..report })
        };
        self.finish_report(caller, observed.await)
    }

    /// Names the app in front. It shows nothing, so it does not count as an observation.
    pub(crate) async fn foreground(&self, caller: &Caller, permit: &Permit) -> Report {
        let named = async {
            let capture = self.turn_to_look(caller, permit).await?.driver.windows().await?;
            let package = capture.active_window().map(|window| window.package.clone());
            Ok(Report::new(Outcome::Observed).noting("foreground_app", package))
        };
        self.finish_report(caller, named.await)
    }

    /// A new observation with its picture. Also returns the screenshot as the phone took it.
    pub(crate) async fn screenshot(
        &self,
        caller: &Caller,
        permit: &Permit,
        options: picture::PictureOptions,
    ) -> (Report, Option<Bytes>) {
        let mut original = None;
        let observed = async {
            let mut turn = self.turn_to_look(caller, permit).await?;
            let (view, screenshot) = turn.look_with_picture().await?;
            let marks = if options.with_refs { picture::marks(&view) } else { Vec::new() };
            let mut report = turn.show(view, Outcome::Observed);
            turn.reader.has_rows = options.with_rows;
            if report.failure.is_none() {
                let picture = async {
                    let screenshot = screenshot?;
                    let picture = Picture::of(screenshot.clone(), marks, options.max_bytes).await?;
                    picture.unless_blanked().inspect(|_| original = Some(screenshot))
                };
                report = match picture.await {
                    Ok(picture) => Report {
                        jpeg: Some(picture.jpeg),
                        ..report.noting("image_size", picture.size)
                    },
                    Err(failure) => Report { observation: report.observation, ..failure.into() },
                };
            }
            Ok(if options.with_rows {
                report
            } else {
                Report { rows: Rows::Other(None), ..report }
            })
        };
        (self.finish_report(caller, observed.await), original)
    }

    pub(crate) async fn act(&self, caller: &Caller, permit: &Permit, request: Request) -> Report {
        let acted = async {
            permit.require(Operation::Screen { touches: true })?;
            let known = self.tasks.known_interventions(caller);
            self.tasks.wait_for_no_touch().await?;
            let mut turn = self.turn(caller, permit).await?;
            self.tasks.use_screen(caller, true)?;
            attempt(&mut turn, &request, known).await
        };
        self.finish_report(caller, acted.await)
    }

    /// The owner's stop or pause, in the form of every other answer about the screen.
    pub(crate) fn refusal(&self, caller: &Caller, failure: Failure) -> Report {
        self.finish_report(caller, Err(failure))
    }

    pub(super) fn new_id(&self) -> String {
        format!("o{}", self.next_id.fetch_add(1, Ordering::Relaxed))
    }

    pub(super) fn finish_report(&self, caller: &Caller, result: Result<Report, Failure>) -> Report {
        let report = result.unwrap_or_else(Report::from);
        Report { events: self.tasks.take_events(caller), ..report }
    }

    pub(super) async fn turn_to_look<'a>(
        &'a self,
        caller: &'a Caller,
        permit: &'a Permit,
    ) -> Result<Turn<'a>, Failure> {
        let turn = self.turn(caller, permit).await?;
        self.tasks.use_screen(caller, false).map(|_| turn)
    }

    pub(super) async fn turn<'a>(
        &'a self,
        caller: &'a Caller,
        permit: &'a Permit,
    ) -> Result<Turn<'a>, Failure> {
        permit.require(Operation::Screen { touches: false })?;
        let reader = self.reader_state(caller).lock_owned().await;
        let in_use = Some(self.in_use.lock().await);
        let (driver, installed) = (self.drivers.current()?, self.installed.lock().clone());
        Ok(Turn {
            screen: self,
            driver,
            caller,
            permit,
            reader,
            in_use,
            installed,
            known_at_answer: None,
        })
    }

    fn reader_state(&self, caller: &Caller) -> Arc<Mutex<ReaderState>> {
        let (mut readers, agent) = (self.readers.lock(), Agent::from(caller));
        if readers.len() >= MAX_READERS && !readers.contains_key(&agent) {
            let oldest = readers.iter().min_by_key(|(_, (_, used))| *used);
            if let Some(oldest) = oldest.map(|(agent, _)| agent.clone()) {
                readers.remove(&oldest);
            }
        }
        let (reader, used) =
            readers.entry(agent).or_insert_with(|| (Arc::default(), Instant::now()));
        *used = Instant::now();
        reader.clone()
    }
}
