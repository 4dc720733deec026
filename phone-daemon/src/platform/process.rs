//! Runs one of Android's commands, bounded in time and output.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

use super::reaper;

/// Room for a PNG of the largest screens.
const MAX_OUTPUT_BYTES: u64 = 32 * 1024 * 1024;

pub(crate) struct Output {
    /// `None` when a signal ended the command.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Output {
    /// Both streams, since Android's commands report errors on either.
    pub(crate) fn text(&self) -> String {
        format!("{}\n{}", String::from_utf8_lossy(&self.stdout), self.stderr).trim().to_owned()
    }
}

/// Each word stays one argument. Fails with `TimedOut` after `limit`, with the command killed.
pub(crate) async fn run(words: &[&str], limit: Duration) -> io::Result<Output> {
    // Through the shell, because older `input` and `uiautomator` are scripts without a `#!` line.
    let mut child = Command::new(super::shell())
        .args(["-c", r#"exec "$0" "$@""#])
        .args(words)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .spawn()?;
    let _group = Group::of(&child);
    let (stdout, stderr) = (read(child.stdout.take()), read(child.stderr.take()));
    let finished = async { tokio::try_join!(stdout, stderr, child.wait()) };
    let (stdout, stderr, status) = tokio::time::timeout(limit, finished).await??;
    Ok(Output { code: status.code(), stdout, stderr: String::from_utf8_lossy(&stderr).into() })
}

/// Kills a child's whole process group when dropped. The child must lead its own group.
pub(crate) struct Group {
    leader: Option<Pid>,
    is_watched: bool,
}

impl Group {
    pub(crate) fn of(child: &Child) -> Self {
        Self {
            leader: child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)),
            is_watched: false,
        }
    }

    /// Also kills it if the daemon dies with no chance to drop this.
    pub(crate) fn ending_with_the_daemon(mut self) -> Self {
        self.leader.inspect(|leader| reaper::watch(*leader));
        self.is_watched = true;
        self
    }

    pub(crate) fn set_suspended(&self, suspended: bool) {
        self.signal(if suspended { Signal::STOP } else { Signal::CONT });
    }

    /// Lets the group live on.
    pub(crate) fn release(mut self) {
        self.unwatch();
        self.leader = None;
    }

    fn signal(&self, signal: Signal) {
        if let Some(leader) = self.leader {
            // An error means that the group has ended by itself.
            let _ = kill_process_group(leader, signal);
        }
    }

    fn unwatch(&self) {
        self.leader.filter(|_| self.is_watched).inspect(|leader| reaper::forget(*leader));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        self.unwatch();
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}
