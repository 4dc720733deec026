//! Runs commands, and keeps the tools that are made of them.

mod app;
pub(crate) mod custom;
mod local;
mod output;

use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::observation::PAUSED_BY_OWNER;
use huahua_protocol::tools::shell::Backend;
use tokio::sync::{Semaphore, watch};

use crate::bridge::Bridge;
use crate::changes::Topic;
use crate::gate::command::ShellJob;
use crate::gate::policy::{Action, Policy};
use crate::gate::{Feature, Permit, RunAs};
use crate::store::Store;
use custom::CustomTools;
pub(crate) use output::{KeptOutput, MAX_PRINTED_BYTES};

/// More wait their turn. Android kills an app's children once the phone has 32 of them.
const MAX_RUNNING: usize = 16;
/// Scripts that were written for MCPBox look for the second.
pub(crate) const ENVIRONMENT: [(&str, &str); 2] = [("HUAHUA", "1"), ("MCPBOX", "1")];

pub(crate) struct Shell {
    store: Arc<Store>,
    bridge: Arc<Bridge>,
    running: Semaphore,
    paused: watch::Receiver<bool>,
}

pub(crate) struct Finished {
    pub(crate) end: End,
    pub(crate) stdout: KeptOutput,
    pub(crate) stderr: KeptOutput,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Exited(i32),
    /// The shell exited, and jobs that still had its output open were killed.
    LeftJobs(i32),
    Signalled(i32),
    TimedOut,
    /// It printed more than [`MAX_PRINTED_BYTES`].
    TooMuchOutput,
}

impl Shell {
    pub(crate) fn new(
        store: Arc<Store>,
        bridge: Arc<Bridge>,
        paused: watch::Receiver<bool>,
    ) -> Self {
        Self { store, bridge, running: Semaphore::new(MAX_RUNNING), paused }
    }

    /// The identity that a call names, or why it cannot be had. No other is ever used instead.
    pub(crate) fn identity(&self, backend: Backend) -> Result<RunAs, Failure> {
        let (own, wanted) = (RunAs::own(), RunAs::from(backend));
        let obstacle = if wanted > own {
            "a command never gets more than the daemon has"
        } else if wanted == RunAs::App && own != RunAs::App && !self.bridge.is_attached() {
            "the HuAHua app is not attached to it"
        } else {
            return Ok(wanted);
        };
        let detail = format!(
            "Nothing can run as {wanted}: the daemon runs as {own}, and {obstacle}. Use another \
             backend, or ask the owner to start the daemon another way."
        );
        Err(Failure::new(UNSUPPORTED, detail))
    }

    /// Runs the command that the permit was given for. Dropping the future kills its process group.
    /// `report` gets the latest line of output about once a second.
    ///
    /// While the owner pauses, a command is suspended. One that the app runs cannot be, and is killed.
    pub(crate) async fn run(
        &self,
        permit: &Permit,
        cut_short_after: Option<Duration>,
        report: impl Fn(&str) + Send,
    ) -> Result<Finished, Failure> {
        let (job, mut paused) = (permit.job()?, self.paused.clone());
        let time_limit = job.time_limit.into_iter().chain(cut_short_after).min();
        let job = ShellJob { line: job.line.clone(), cwd: job.cwd.clone(), time_limit, ..*job };
        let _turn = self.running.acquire().await.map_err(Failure::internal)?;
        let no_prompts = permit.keep_prompts_away().await?;
        let cut_off = |what| Failure::new(PAUSED_BY_OWNER, format!("The owner paused, so {what}."));
        if *paused.borrow_and_update() {
            return Err(cut_off("the command did not start"));
        }
        if job.identity != RunAs::App || RunAs::own() == RunAs::App {
            return local::run(&job, no_prompts, paused, report).await;
        }
        tokio::select! {
            finished = app::run(&self.bridge, &job, no_prompts, report) => finished,
            Ok(()) = paused.changed() => Err(cut_off("the command was killed")),
        }
    }

    pub(crate) fn custom_tools(&self) -> Result<Arc<CustomTools>, Failure> {
        self.store.setting()
    }

    /// Changes the custom tools for the owner, unless `change` fails.
    pub(crate) fn change_tools<T>(
        &self,
        change: impl Fn(&mut CustomTools) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.change_and_withdraw_allows(change, false)
    }

    /// Changes them to what a file says, which the owner did not write.
    pub(crate) fn change_tools_from_file<T>(
        &self,
        change: impl Fn(&mut CustomTools) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.change_and_withdraw_allows(change, true)
    }

    pub(crate) fn change_tools_for_agent<T>(
        &self,
        permit: &Permit,
        change: impl Fn(&mut CustomTools) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        permit.require(Feature::DefineTools)?;
        self.change_and_withdraw_allows(change, true)
    }

    /// A tool's state is stored by name, but an `allow` was meant for that tool's command. So it is
    /// removed when a tool of that name is created or deleted, and when an agent or an imported
    /// file (`by_another`) changes what the tool runs.
    fn change_and_withdraw_allows<T>(
        &self,
        change: impl Fn(&mut CustomTools) -> Result<T, Failure>,
        by_another: bool,
    ) -> Result<T, Failure> {
        let before = self.custom_tools()?;
        let mut after = CustomTools::clone(&before);
        change(&mut after)?;
        let changed: Vec<_> = after.changed_since(&before).filter(|_| by_another).collect();
        let loses = |name: &str, state: Action| {
            let comes_or_goes = before.find(name).is_ok() != after.find(name).is_ok();
            state == Action::Allow && (comes_or_goes || changed.contains(&name))
        };
        if self.store.setting::<Policy>()?.tools.iter().any(|(name, state)| loses(name, *state)) {
            self.store.update(|policy: &mut Policy| {
                policy.tools.retain(|name, state| !loses(name, *state));
                Ok(())
            })?;
        }
        let value = self.store.update(change)?;
        self.store.changes.announce(Topic::TOOLS);
        Ok(value)
    }
}

/// Ticks once a second, starting a second from now.
fn heartbeat() -> tokio::time::Interval {
    let second = Duration::from_secs(1);
    tokio::time::interval_at(tokio::time::Instant::now() + second, second)
}

/// Never finishes without a limit.
async fn time_is_up(limit: Option<Duration>) {
    match limit {
        Some(limit) => tokio::time::sleep(limit).await,
        None => std::future::pending().await,
    }
}
