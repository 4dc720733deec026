//! The owner's terminal: a shell on a pseudo-terminal, which outlives whoever is watching it.

use std::collections::VecDeque;
use std::io;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, InputModes, OptionalActions, Winsize};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::platform;

/// What a page that opens later is shown of the past.
const MAX_KEPT_BYTES: usize = 256 * 1024;

pub(crate) struct Terminal {
    master: AsyncFd<OwnedFd>,
    output: watch::Sender<Output>,
    closed: CancellationToken,
}

#[derive(Default)]
struct Output {
    kept: VecDeque<u8>,
    /// Of all that was ever written, kept or not.
    total_bytes: u64,
    ended: bool,
}

#[derive(Clone, Copy, serde::Deserialize)]
pub(crate) struct Size {
    columns: u16,
    rows: u16,
}

impl Terminal {
    /// Starts the system's shell as the daemon's user.
    pub(crate) fn open(size: Size) -> io::Result<Arc<Self>> {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(pty::ptsname(&master, [])?, flags, Mode::empty())?;
        // So that Backspace takes back a whole character.
        let mut modes = termios::tcgetattr(&slave)?;
        modes.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&slave, OptionalActions::Now, &modes)?;
        rustix::io::ioctl_fionbio(&master, true)?;

        let terminal = Arc::new(Self {
            master: registered(master)?,
            output: watch::Sender::default(),
            closed: CancellationToken::new(),
        });
        terminal.resize(size)?;
        tokio::spawn(terminal.clone().record(start_shell(slave)?));
        Ok(terminal)
    }

    pub(crate) async fn write(&self, mut keys: &[u8]) -> io::Result<()> {
        while !keys.is_empty() {
            let write = |master: &OwnedFd| Ok(rustix::io::write(master, keys)?);
            keys = &keys[self.master.async_io(Interest::WRITABLE, write).await?..];
        }
        Ok(())
    }

    pub(crate) fn resize(&self, size: Size) -> io::Result<()> {
        let size = Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 };
        Ok(termios::tcsetwinsize(&self.master, size)?)
    }

    pub(crate) fn watch(&self) -> Watcher {
        Watcher { output: self.output.subscribe(), seen_bytes: 0 }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.output.borrow().ended
    }

    /// Ends the shell. The kernel then hangs up on what it was running.
    pub(crate) fn close(&self) {
        self.closed.cancel();
    }

    async fn record(self: Arc<Self>, mut shell: Child) {
        let mut buffer = vec![0; 16 * 1024];
        loop {
            let read = |master: &OwnedFd| Ok(rustix::io::read(master, &mut buffer[..])?);
            let count = tokio::select! {
                biased;
                () = self.closed.cancelled() => break,
                count = self.master.async_io(Interest::READABLE, read) => count,
                // A job in the background can hold the terminal open after the shell has gone.
                _ = shell.wait() => break,
            };
            let Ok(count @ 1..) = count else { break };
            self.output.send_modify(|output| {
                output.kept.extend(&buffer[..count]);
                output.kept.drain(..output.kept.len().saturating_sub(MAX_KEPT_BYTES));
                output.total_bytes += count as u64;
            });
        }
        // An error means that it has ended by itself.
        let _ = shell.kill().await;
        self.output.send_modify(|output| output.ended = true);
    }
}

pub(crate) struct Watcher {
    output: watch::Receiver<Output>,
    seen_bytes: u64,
}

impl Watcher {
    /// Output that this watcher has not had, as far as it is still kept. `None` after the end.
    pub(crate) async fn next(&mut self) -> Option<Vec<u8>> {
        let seen = self.seen_bytes;
        let output = self.output.wait_for(|it| it.ended || it.total_bytes > seen).await.ok()?;
        let fresh = (output.total_bytes - seen).min(output.kept.len() as u64) as usize;
        self.seen_bytes = output.total_bytes;
        (fresh > 0).then(|| output.kept.range(output.kept.len() - fresh..).copied().collect())
    }
}

#[allow(unsafe_code)]
fn registered(master: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    // SAFETY: an `OwnedFd` stays open and the same until it is dropped, and nothing swaps this one.
    Ok(unsafe { AsyncFd::register(master) }?)
}

#[allow(unsafe_code)]
fn start_shell(slave: OwnedFd) -> io::Result<Child> {
    let mut shell = Command::new(platform::shell());
    shell.env("TERM", "xterm-256color").kill_on_drop(true);
    shell.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave.try_clone()?);
    // Ctrl-C and job control need a session that has this terminal as its own.
    let take_terminal = move || {
        rustix::process::setsid()?;
        Ok(rustix::process::ioctl_tiocsctty(&slave)?)
    };
    // SAFETY: the closure makes two system calls, and neither allocates nor takes a lock.
    unsafe { shell.pre_exec(take_terminal) };
    shell.spawn()
}
