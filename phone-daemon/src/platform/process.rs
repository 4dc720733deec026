//! Runs one of Android's commands, bounded in time and output.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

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
pub(crate) struct Group(Option<Pid>);

impl Group {
    pub(crate) fn of(child: &Child) -> Self {
        Self(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            // An error means that the group has ended by itself.
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}
