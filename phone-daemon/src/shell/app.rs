//! Runs a command as the app, through the bridge, for a daemon that runs as someone else.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::maybe_done;
use huahua_protocol::tools::shell::COMMAND_FAILED;
use huahua_protocol::{Failure, secret};
use serde::Deserialize;
use serde_json::json;

use super::output::KEPT_BYTES;
use super::{ENVIRONMENT, End, Finished, KeptOutput, ShellJob, heartbeat, time_is_up};
use crate::bridge::{AppMethod, Bridge, DaemonEvent};

/// How long the app has to hand over the output of a command that it was told to kill.
const KILLED_OUTPUT_WAIT: Duration = Duration::from_secs(3);

#[derive(Default, Deserialize)]
struct AppResult {
    code: i32,
    #[serde(default)]
    stdout: String,
    #[serde(default)]
    stderr: String,
    #[serde(default)]
    truncated: bool,
}

/// `no_prompts` is held until the request is on its way.
pub(super) async fn run(
    bridge: &Arc<Bridge>,
    job: &ShellJob,
    no_prompts: impl Send,
    report: impl Fn(&str),
) -> Result<Finished, Failure> {
    let id = secret::id();
    let method = AppMethod::RunCommand {
        job: &id,
        command: &job.line,
        cwd: &job.cwd.to_string_lossy(),
        env: BTreeMap::from(ENVIRONMENT),
        max_bytes: 2 * KEPT_BYTES,
    };
    let mut running = KillOnDrop(Some((bridge.clone(), id.clone())));
    let mut request = pin!(maybe_done(bridge.call::<AppResult>(&method, Duration::MAX)));
    request.as_mut().now_or_never();
    drop(no_prompts);

    let (mut time_is_up, mut heartbeat) = (pin!(time_is_up(job.time_limit)), heartbeat());
    let timed_out = loop {
        tokio::select! {
            () = &mut request => break false,
            () = &mut time_is_up => break true,
            _ = heartbeat.tick() => report(""),
        }
    };
    if timed_out {
        drop(running);
        let _ = tokio::time::timeout(KILLED_OUTPUT_WAIT, &mut request).await;
    } else {
        running.0 = None;
    }
    let answer = match request.take_output() {
        Some(Ok((answer, _))) => answer,
        Some(Err(error)) if !timed_out => {
            let detail = format!(
                "The app could not see the command through: {error}. Check whether it took effect before you repeat it."
            );
            return Err(Failure::new(COMMAND_FAILED, detail));
        }
        _ => AppResult::default(),
    };
    let capture = |text: &str| {
        let mut capture = KeptOutput::default();
        capture.push(text.as_bytes());
        capture.is_cut_off = answer.truncated;
        capture
    };
    let end = if timed_out { End::TimedOut } else { End::Exited(answer.code) };
    Ok(Finished { end, stdout: capture(&answer.stdout), stderr: capture(&answer.stderr) })
}

/// Has the app kill the job's process group when dropped.
struct KillOnDrop(Option<(Arc<Bridge>, String)>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if let (Some((bridge, job)), Ok(runtime)) =
            (self.0.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(async move {
                bridge.notify(DaemonEvent::ShellCancel, json!({ "job": job }), Bytes::new()).await
            });
        }
    }
}
