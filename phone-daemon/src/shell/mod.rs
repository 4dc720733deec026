//! Runs commands, and keeps the tools that are made of them.

mod app;
pub(crate) mod custom;
mod local;
mod output;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::tools::shell::Backend;
use tokio::sync::Semaphore;

use crate::bridge::Bridge;
use crate::changes::Topic;
use crate::gate::policy::{Action, Policy};
use crate::gate::{Permit, RunAs};
use crate::store::Store;
use custom::CustomTools;
pub(crate) use output::{Capture, MAX_PRINTED_BYTES};

/// More wait their turn. Android kills an app's children once the phone has 32 of them.
const MAX_RUNNING: usize = 16;
/// Scripts that were written for MCPBox look for the second.
pub(crate) const ENVIRONMENT: [(&str, &str); 2] = [("HUAHUA", "1"), ("MCPBOX", "1")];

pub(crate) struct Shell {
    store: Arc<Store>,
    bridge: Arc<Bridge>,
    running: Semaphore,
}

pub(crate) struct Job {
    pub(crate) line: String,
    pub(crate) cwd: Option<PathBuf>,
    pub(crate) identity: RunAs,
    pub(crate) time_limit: Option<Duration>,
}

pub(crate) struct Finished {
    pub(crate) end: End,
    pub(crate) stdout: Capture,
    pub(crate) stderr: Capture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Exited(i32),
    /// The shell exited, and jobs that still had its output open were killed.
    LeftJobs(i32),
    Signalled(i32),
    TimedOut,
    /// It printed more than [`MAX_PRINTED_BYTES`].
    Flooded,
}

impl Shell {
    pub(crate) fn new(store: Arc<Store>, bridge: Arc<Bridge>) -> Self {
        Self { store, bridge, running: Semaphore::new(MAX_RUNNING) }
    }

    /// The identity that a call names, or why it cannot be had. No other is ever used instead.
    pub(crate) fn identity(&self, backend: Backend) -> Result<RunAs, Failure> {
        let own = RunAs::own();
        let wanted = match backend {
            Backend::Auto => own,
            Backend::Root => RunAs::Root,
            Backend::Shizuku => RunAs::Shizuku,
            Backend::App => RunAs::App,
        };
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

    /// Runs a command. Dropping the future kills its process group. `report` gets the latest line
    /// of output about once a second.
    pub(crate) async fn run(
        &self,
        permit: &Permit,
        job: &Job,
        report: impl Fn(&str) + Send,
    ) -> Result<Finished, Failure> {
        let _turn = self.running.acquire().await.map_err(Failure::internal)?;
        let no_prompts = permit.keep_prompts_away().await?;
        if job.identity == RunAs::App && RunAs::own() != RunAs::App {
            app::run(&self.bridge, job, no_prompts, report).await
        } else {
            local::run(job, no_prompts, report).await
        }
    }

    pub(crate) fn custom_tools(&self) -> Result<Arc<CustomTools>, Failure> {
        self.store.setting()
    }

    /// Changes the custom tools for the owner, unless `change` fails.
    pub(crate) fn change_tools<T>(
        &self,
        change: impl FnOnce(&mut CustomTools) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let value = self.store.update(change)?;
        self.store.changes.announce(Topic::TOOLS);
        Ok(value)
    }

    /// Changes the custom tools for an agent. The owner's `allow` for a tool was given to what it
    /// did then, so a tool that now does something else loses it.
    pub(crate) fn change_tools_for_agent<T>(
        &self,
        _: &Permit,
        change: impl Fn(&mut CustomTools) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let before = self.custom_tools()?;
        let mut after = CustomTools::clone(&before);
        change(&mut after)?;
        let changed: Vec<_> = after.acting_unlike(&before).collect();
        let loses = |name: &str, state: Action| state == Action::Allow && changed.contains(&name);
        if self.store.setting::<Policy>()?.tools.iter().any(|(name, state)| loses(name, *state)) {
            self.store.update(|policy: &mut Policy| {
                policy.tools.retain(|name, state| !loses(name, *state));
                Ok(())
            })?;
        }
        self.change_tools(change)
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
