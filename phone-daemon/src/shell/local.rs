//! Runs a command as a child of the daemon.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::tools::shell::COMMAND_FAILED;
use rustix::process::{Gid, Uid};
use rustix::thread::{set_thread_gid, set_thread_groups, set_thread_uid};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::{
    ENVIRONMENT, End, Finished, KeptOutput, MAX_PRINTED_BYTES, ShellJob, heartbeat, time_is_up,
};
use crate::gate::RunAs;
use crate::platform::{self, process::Group};

/// How long the output may stay open after the shell has exited.
const OUTPUT_GRACE: Duration = Duration::from_secs(1);
/// The groups that `adb shell` has: input, log, adb, storage, network and `/proc`.
const SHELL_GROUPS: [u32; 12] =
    [1004, 1007, 1011, 1015, 1028, 1078, 1079, 3001, 3002, 3003, 3006, 3009];

/// `no_prompts` is held until the command has started.
pub(super) async fn run(
    job: &ShellJob,
    no_prompts: impl Send,
    mut paused: watch::Receiver<bool>,
    report: impl Fn(&str),
) -> Result<Finished, Failure> {
    let failed = |error| Failure::new(COMMAND_FAILED, format!("The command did not run: {error}."));
    let mut child = start(job).map_err(failed)?;
    let group = Group::of(&child).ending_with_the_daemon();
    drop(no_prompts);

    let (mut stdout, mut stderr) =
        (Stream::of(child.stdout.take()), Stream::of(child.stderr.take()));
    let (mut time_is_up, mut heartbeat) = (pin!(time_is_up(job.time_limit)), heartbeat());
    let (mut exit, mut grace_ends) = (None, Instant::now());
    let end = loop {
        if stdout.capture.total + stderr.capture.total > MAX_PRINTED_BYTES {
            break End::TooMuchOutput;
        }
        if let (Some(status), None, None) = (exit, &stdout.pipe, &stderr.pipe) {
            // A job that was sent to the background with its output redirected is meant to stay.
            group.release();
            break ending(status, End::Exited);
        }
        tokio::select! {
            // Waiting output is read before the end of the grace period is looked at.
            biased;
            () = &mut time_is_up => break exit.map_or(End::TimedOut, |status| ending(status, End::LeftJobs)),
            Ok(()) = paused.changed() => group.set_suspended(*paused.borrow_and_update()),
            _ = heartbeat.tick() => {
                let shown = if stdout.capture.total > 0 { &stdout.capture } else { &stderr.capture };
                report(&shown.last_line());
            }
            status = child.wait(), if exit.is_none() => {
                (exit, grace_ends) = (Some(status.map_err(failed)?), Instant::now() + OUTPUT_GRACE);
            }
            () = stderr.read() => {}
            () = stdout.read() => {}
            () = sleep_until(grace_ends), if exit.is_some() => {
                break exit.map_or(End::TimedOut, |status| ending(status, End::LeftJobs));
            }
        }
    };
    Ok(Finished { end, stdout: stdout.capture, stderr: stderr.capture })
}

fn start(job: &ShellJob) -> io::Result<Child> {
    let mut command = Command::new(platform::shell());
    command.args(["-c", "--", &job.line]).envs(ENVIRONMENT).env_remove("HUAHUA_STATE_DIR");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    command.current_dir(&job.cwd);
    if job.identity != RunAs::own() {
        become_shell_user(&mut command);
    }
    command.spawn()
}

/// By hand, because the standard library cannot give a child supplementary groups.
#[allow(unsafe_code)]
fn become_shell_user(command: &mut Command) {
    let groups = SHELL_GROUPS.map(Gid::from_raw);
    let change = move || {
        set_thread_groups(&groups)?;
        set_thread_gid(Gid::from_raw(RunAs::SHELL_UID))?;
        Ok(set_thread_uid(Uid::from_raw(RunAs::SHELL_UID))?)
    };
    // SAFETY: the closure makes three system calls, and neither allocates nor takes a lock. After
    // a fork the calling thread is the whole process.
    unsafe { command.pre_exec(change) };
}

fn ending(status: ExitStatus, exited: fn(i32) -> End) -> End {
    status.code().map_or_else(|| End::Signalled(status.signal().unwrap_or_default()), exited)
}

struct Stream<P> {
    /// `None` once every process has closed it.
    pipe: Option<P>,
    buffer: Box<[u8]>,
    capture: KeptOutput,
}

impl<P: AsyncRead + Unpin> Stream<P> {
    fn of(pipe: Option<P>) -> Self {
        Self { pipe, buffer: vec![0; 64 * 1024].into(), capture: KeptOutput::default() }
    }

    /// Reads once. It can be dropped at any point without loss.
    async fn read(&mut self) {
        let Some(pipe) = &mut self.pipe else { return std::future::pending().await };
        match pipe.read(&mut self.buffer).await {
            Ok(count @ 1..) => self.capture.push(&self.buffer[..count]),
            _ => self.pipe = None,
        }
    }
}
