//! The owner's terminal: a shell on a pseudo-terminal, which outlives whoever is watching it.

mod screen;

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
pub(crate) use screen::TerminalFrame;
use screen::{Emulator, SentRows};

const MAX_COLUMNS: u16 = 500;
const MAX_ROWS: u16 = 200;

pub(crate) struct Terminal {
    master: AsyncFd<OwnedFd>,
    output: watch::Sender<TerminalState>,
    closed: CancellationToken,
}

struct TerminalState {
    screen: Emulator,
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
            output: watch::Sender::new(TerminalState {
                screen: Emulator::new().map_err(io::Error::other)?,
                ended: false,
            }),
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
        let (columns, rows) = (size.columns.clamp(2, MAX_COLUMNS), size.rows.clamp(2, MAX_ROWS));
        self.output.send_modify(|output| output.screen.resize(columns.into(), rows.into()));
        let size = Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
        Ok(termios::tcsetwinsize(&self.master, size)?)
    }

    pub(crate) fn watch(&self) -> FrameStream {
        let mut output = self.output.subscribe();
        output.mark_changed();
        FrameStream { output, shown: SentRows::default(), has_ended: false }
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
            let mut replies = String::new();
            self.output.send_modify(|output| replies = output.screen.feed(&buffer[..count]));
            if !replies.is_empty() {
                // Not awaited: a program that asks and never reads must not stall its own output.
                let _ = rustix::io::write(&self.master, replies.as_bytes());
            }
            // A flood is always ready to be read, and must leave the worker to others too.
            tokio::task::yield_now().await;
        }
        // An error means that it has ended by itself.
        let _ = shell.kill().await;
        self.output.send_modify(|output| output.ended = true);
    }
}

pub(crate) struct FrameStream {
    output: watch::Receiver<TerminalState>,
    shown: SentRows,
    has_ended: bool,
}

impl FrameStream {
    /// Waits for a change, and gives all that differs from the last frame. `None` after the end.
    pub(crate) async fn next(&mut self) -> Option<TerminalFrame> {
        if self.has_ended {
            return None;
        }
        self.output.changed().await.ok()?;
        let output = self.output.borrow_and_update();
        self.has_ended = output.ended;
        Some(output.screen.frame(&mut self.shown))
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
