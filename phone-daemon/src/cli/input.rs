//! Asks the owner at the terminal: for a confirmation, or for a passphrase.

use std::io::{BufRead, IsTerminal, Read, stdin};

use anyhow::{Context, ensure};
use huahua_protocol::say;
use rustix::termios::{self, LocalModes, OptionalActions};

use super::output::Output;
use crate::text::decode_text;

const MAX_LINE_BYTES: u64 = 4096;

/// The options of a command that shows its changes before it makes them.
#[derive(clap::Args)]
pub(crate) struct Confirmation {
    /// Only show what would be added, changed and removed
    #[arg(long)]
    pub(super) dry_run: bool,
    /// In a terminal, do not show that and ask first
    #[arg(long, short)]
    yes: bool,
}

impl Confirmation {
    pub(super) fn asks_first(&self, out: Output) -> bool {
        !self.dry_run && !self.yes && !out.json && stdin().is_terminal()
    }

    /// Fails unless the owner agrees.
    pub(super) fn confirm(out: Output) -> anyhow::Result<()> {
        eprint!("{}", out.say(say!("Go ahead? [y/N] ", "继续吗？[y/N] ")));
        let agrees = matches!(read_line()?.trim().to_lowercase().as_str(), "y" | "yes");
        ensure!(agrees, "{}", out.say(say!("nothing was changed", "没有做任何改动")));
        Ok(())
    }
}

/// Reads a line from the terminal without showing it.
pub(super) fn ask_without_echo(question: &str) -> anyhow::Result<String> {
    let shown = termios::tcgetattr(stdin())?;
    let mut unseen = shown.clone();
    unseen.local_modes.remove(LocalModes::ECHO);
    unseen.local_modes.insert(LocalModes::ECHONL);
    termios::tcsetattr(stdin(), OptionalActions::Now, &unseen)?;
    eprint!("{question}");
    let line = read_line();
    termios::tcsetattr(stdin(), OptionalActions::Now, &shown)?;
    line
}

pub(super) fn read_line() -> anyhow::Result<String> {
    let mut line = Vec::new();
    stdin()
        .lock()
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut line)
        .context("cannot read stdin")?;
    Ok(decode_text(&line))
}
