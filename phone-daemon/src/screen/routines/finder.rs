//! Finds a step's control on the live screen as a person would: waits for it, scrolls for it, and
//! goes back when the app has opened on a page that was left open. It never takes a similar one.

use std::time::{Duration, Instant};

use huahua_protocol::failure::TIMEOUT;
use huahua_protocol::observation::{ACTION_FAILED, AMBIGUOUS_SELECTOR, NO_MATCH};
use huahua_protocol::{Failure, say};

use super::pattern::{self, candidates, fingerprint, is_dialog};
use super::step::{Side, Step, Verb};
use crate::screen::action::Action;
use crate::screen::driver::{Key, Settle};
use crate::screen::perform::Run;
use crate::screen::risk;
use crate::screen::turn::off_limits;
use crate::screen::view::{Role, Row, View};
use crate::text::visible;

/// A call ends by then, as clients give up near 60 s.
const TIME_LIMIT: Duration = Duration::from_secs(40);
/// How long a screen may stay the same before its list is searched.
const SEARCH_DELAY: Duration = Duration::from_millis(600);
/// How long until a step is given up: at a dialog, on any other screen, and while that loads.
const DIALOG_TIMEOUT: Duration = Duration::from_millis(1_500);
const CONTROL_TIMEOUT: Duration = Duration::from_secs(5);
const LOADING_TIMEOUT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(150);
const MAX_SWIPES: usize = 100;
const MAX_BACKS: usize = 6;
/// Older dumps do not tell a field's hint from its text. A longer one is taken for text.
const MAX_HINT_CHARS: usize = 80;

pub(super) struct Finder<'r, 'a, 'b> {
    pub(super) run: &'r mut Run<'a, 'b>,
    pub(super) started: Instant,
    /// The fingerprint of a screen that has to go first. A slow app still shows the last step's
    /// "Next" when the next step looks for its own.
    pub(super) outgoing: Option<String>,
    /// How often Back may still be pressed to reach the page on which the app starts.
    backs_left: usize,
}

pub(super) enum Found {
    Row(Box<Row>),
    /// The right app is in front, for a step that names no control.
    Window,
    /// An optional step is not needed.
    Nothing,
}

impl<'r, 'a, 'b> Finder<'r, 'a, 'b> {
    pub(super) fn new(run: &'r mut Run<'a, 'b>, started: Instant) -> Self {
        Self { run, started, outgoing: None, backs_left: 0 }
    }

    pub(super) fn view(&self) -> Result<&View, Failure> {
        self.run.live.as_ref().ok_or_else(|| {
            Failure::new(ACTION_FAILED, say!("The screen could not be read.", "无法读取屏幕。"))
        })
    }

    pub(super) fn check_time(&self) -> Result<(), Failure> {
        if self.started.elapsed() > TIME_LIMIT {
            return Err(Failure::new(
                TIMEOUT,
                say!("The call ran out of time.", "这次调用的时间用完了。"),
            ));
        }
        Ok(())
    }

    pub(super) async fn launch(&mut self, app: &str) -> Result<(), Failure> {
        if self.view().is_ok_and(|view| view.window.package != app) {
            self.run.perform(&Action::Launch(app.to_owned())).await?;
        }
        (self.outgoing, self.backs_left) = (None, MAX_BACKS);
        Ok(())
    }

    /// Reads the screen until it has exactly one row for the step. `later` are the steps after it.
    ///
    /// Each round that finds none does the first of these that applies:
    ///
    /// 1. Presses Back, if the app was just launched and shows a page from later in the routine, or
    ///    a page with a back arrow that has been searched already. A page with a draft is not left.
    /// 2. Scrolls through the main list: once, and once more if the screen changes after that.
    /// 3. Gives up, when the screen has stayed the same for its timeout.
    /// 4. Waits a moment.
    pub(super) async fn find(&mut self, step: &Step, later: &[Step]) -> Result<Found, Failure> {
        let (mut began, mut last_change) = (Instant::now(), Instant::now());
        let (mut last_fingerprint, mut searches) = (String::new(), 0);
        // Set once the screen has had to be read again. A control must then hold still.
        let mut last_bounds = None;
        loop {
            if self.run.live.is_none() && began.elapsed() < CONTROL_TIMEOUT {
                self.poll().await?;
                continue;
            }
            self.ask_for_app(&step.app).await?;
            let view = self.view()?;
            let now_fingerprint = fingerprint(view);
            if now_fingerprint != last_fingerprint {
                last_change = Instant::now();
            }
            let has_moved_on = self.outgoing.as_ref() != Some(&now_fingerprint);
            let is_in_app = has_moved_on && view.window.package == step.app;
            let rows = if has_moved_on && step.has_control() {
                candidates(view, step)
            } else {
                Vec::new()
            };
            let only_looks = matches!(step.action, Verb::ScrollTo | Verb::Expect);
            let is_still = |row: &Row| last_bounds.is_none_or(|bounds| bounds == Some(row.bounds));
            let is_next_there =
                || later.first().is_none_or(|next| !candidates(view, next).is_empty());
            let is_usual_window = is_in_app && is_dialog(view) == step.dialog && !is_loading(view);
            let found = match rows[..] {
                [row, ..] if only_looks => Some(Found::Row(row.clone().into())),
                [row] if !row.disabled && is_still(row) => Some(Found::Row(row.clone().into())),
                [] if !step.has_control() && is_usual_window => Some(Found::Window),
                [] if step.optional && has_moved_on && is_next_there() => {
                    return Ok(Found::Nothing);
                }
                _ => None,
            };
            if let Some(found) = found {
                (self.outgoing, self.backs_left) = (None, 0);
                return Ok(found);
            }
            (last_fingerprint, last_bounds) =
                (now_fingerprint, Some(rows.first().map(|row| row.bounds)));
            let quiet = last_change.elapsed();
            let is_missing =
                rows.is_empty() && is_usual_window && step.has_control() && !step.optional;
            let has_waited = quiet >= SEARCH_DELAY || began.elapsed() >= 3 * SEARCH_DELAY;
            let may_go_back =
                is_missing && self.backs_left > 0 && has_waited && !holds_draft(view, later);
            let may_search = is_missing
                && (searches == 0 && (has_waited || step.action == Verb::ScrollTo)
                    || searches == 1 && quiet >= SEARCH_DELAY && quiet + POLL < began.elapsed());
            if may_go_back && (shows_any(view, later) || searches > 0 && has_up_button(view)) {
                self.go_back(&step.app).await?;
                (began, searches, last_bounds) = (Instant::now(), 0, None);
            } else if may_search {
                self.search(step).await?;
                (began, searches, last_bounds) = (Instant::now(), searches + 1, None);
            } else if quiet >= timeout_for(view) || began.elapsed() >= LOADING_TIMEOUT {
                return if step.optional && rows.is_empty() {
                    Ok(Found::Nothing)
                } else {
                    Err(not_found(view, step, &rows, has_moved_on))
                };
            } else {
                self.poll().await?;
            }
        }
    }

    /// Waits for a toggle to take its new state, unless the tap has led somewhere else.
    pub(super) async fn confirm_toggle(&mut self, step: &Step) -> Result<(), Failure> {
        let began = Instant::now();
        while matches!(candidates(self.view()?, step)[..], [row] if row.checked != step.on) {
            if began.elapsed() > CONTROL_TIMEOUT {
                let detail =
                    say!("It was tapped, but has not changed.", "已经点按，但它没有变化。");
                return Err(Failure::new(ACTION_FAILED, detail));
            }
            self.poll().await?;
        }
        Ok(())
    }

    async fn poll(&mut self) -> Result<(), Failure> {
        self.check_time()?;
        tokio::time::sleep(POLL).await;
        self.run.turn.screen.tasks.use_screen(self.run.turn.caller, true)?;
        self.run.look_again(Settle::No).await;
        Ok(())
    }

    /// A step may lead into an app that asks before it is seen.
    async fn ask_for_app(&mut self, app: &str) -> Result<(), Failure> {
        if self.view()?.window.package == app {
            self.run.ask_for_app(app).await?;
        }
        let view = self.view()?;
        // The console may still be in front while the app that was launched comes up.
        let is_leaving = self.backs_left > 0 && view.window.package != app && !view.capture.locked;
        off_limits(&view.capture).filter(|_| !is_leaving).map_or(Ok(()), Err)
    }

    async fn go_back(&mut self, app: &str) -> Result<(), Failure> {
        self.check_time()?;
        self.backs_left -= 1;
        self.run.perform(&Action::Press(Key::BACK)).await?;
        if self.view()?.window.package != app {
            self.launch(app).await?;
            self.backs_left = 0;
        }
        Ok(())
    }

    /// Scrolls to one end of the largest list and then to the other, until the control shows.
    async fn search(&mut self, step: &Step) -> Result<(), Failure> {
        let first = step.direction.filter(|_| step.action == Verb::ScrollTo).unwrap_or(Side::Down);
        for side in [first, first.opposite()] {
            let mut before = None;
            for _ in 0..MAX_SWIPES {
                let view = self.view()?;
                let is_expected = view.window.package == step.app && is_dialog(view) == step.dialog;
                if !is_expected || !candidates(view, step).is_empty() {
                    return Ok(());
                }
                let places: Vec<_> = view.rows.iter().map(|row| row.bounds).collect();
                let now = Some((fingerprint(view), places));
                if now == before {
                    break;
                }
                before = now;
                self.check_time()?;
                if !self.run.scroll_main_list(side.into()).await? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

fn is_loading(view: &View) -> bool {
    let mut nodes = view.capture.active_window().into_iter().flat_map(|window| &window.nodes);
    let controls = view.rows.iter().filter(|row| row.role.takes_taps()).count();
    controls == 0 && view.rows.len() < 3
        || controls < 3 && nodes.any(|node| node.short_class() == "ProgressBar")
}

fn timeout_for(view: &View) -> Duration {
    if is_loading(view) {
        LOADING_TIMEOUT
    } else if is_dialog(view) {
        DIALOG_TIMEOUT
    } else {
        CONTROL_TIMEOUT
    }
}

/// Whether a field holds text that Back might discard, other than a search or a step's own text.
fn holds_draft(view: &View, steps: &[Step]) -> bool {
    view.rows.iter().any(|row| {
        row.role == Role::Textbox
            && row.value.chars().count() > if row.may_be_hint { MAX_HINT_CHARS } else { 0 }
            && !risk::is_search_field(view, row)
            && !steps.iter().any(|step| step.text == row.value)
    })
}

/// Whether the screen is one that the routine comes to later, or ends on.
fn shows_any(view: &View, later: &[Step]) -> bool {
    let acts = |step: &&Step| step.has_control() && step.action != Verb::ScrollTo;
    later.iter().filter(acts).any(|step| !candidates(view, step).is_empty())
}

fn has_up_button(view: &View) -> bool {
    view.rows.iter().any(|row| row.role == Role::Button && pattern::is_up(&row.label))
}

fn not_found(view: &View, step: &Step, rows: &[&Row], has_moved_on: bool) -> Failure {
    let (count, in_front) = (rows.len(), visible(&view.window.package));
    let cause = match rows {
        [_, _, ..] => {
            let cause = say!("{count} controls fit it.", "有 {count} 个控件都符合。");
            return Failure::new(AMBIGUOUS_SELECTOR, cause);
        }
        [_] => {
            say!("Its control is disabled, or keeps moving.", "它的控件不可用，或者一直在移动。")
        }
        [] if !has_moved_on => {
            say!("The step before it has had no effect.", "上一步没有产生效果。")
        }
        [] if view.window.package != step.app => {
            say!("{in_front} is in front.", "现在前台的是 {in_front}。")
        }
        [] if is_dialog(view) => {
            say!("A dialog that it does not know is up.", "出现了一个意料之外的对话框。")
        }
        [] => say!("Its control is not there.", "找不到它的控件。"),
    };
    Failure::new(NO_MATCH, cause)
}
