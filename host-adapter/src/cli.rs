//! The command line of `huahua-host`. While it serves, only MCP goes to stdout.

use std::io::Read;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};
use huahua_protocol::card::{Card, MAX_PASTE_BYTES};
use serde_json::json;

use crate::link::{Link, Target};
use crate::server;
use crate::state::{Profile, StateDir, host_name};

/// Connects an AI client to a HuAHua phone
#[derive(Parser)]
#[command(name = "huahua-host", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make this computer's key, without contacting any phone
    Prepare,
    /// Pair with the card's phone, unless already paired, and serve MCP on stdio
    Connect {
        /// The set-up text or its huahua:// link; - reads it from stdin
        #[arg(allow_hyphen_values = true)]
        card: String,
    },
    /// Serve MCP on stdio for a paired phone
    Serve {
        #[arg(long, value_name = "ID")]
        device: String,
    },
}

pub(crate) fn main() -> ExitCode {
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).init();
    match run(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("huahua-host: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    let state = StateDir::open()?;
    let target = match command {
        Command::Prepare => {
            let host_id = state.identity()?.host_id;
            println!(
                "{}",
                json!({ "state": "prepared", "host_id": host_id, "host_name": host_name() })
            );
            return Ok(());
        }
        Command::Connect { card } => {
            let card: Card = if card == "-" { read_card()? } else { card.parse()? };
            let known = state.profiles()?.remove(&card.device_id);
            let known = known.filter(|profile| profile.device_key == card.device_key);
            Target {
                paired: known.is_some(),
                profile: known.unwrap_or_else(|| Profile::from(&card)),
                card: Some(card),
            }
        }
        Command::Serve { device } => {
            let profile = state.profiles()?.remove(&device).with_context(|| {
                format!("no phone with the id {device:?} is paired: run `huahua-host connect CARD` first")
            })?;
            Target { paired: true, profile, card: None }
        }
    };
    let identity = state.identity()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served =
        runtime.block_on(async { server::serve(Link::start(state, identity, target)).await });
    runtime.shutdown_background();
    served
}

/// Reads up to the card's last line and no further, since MCP follows on the same stream.
fn read_card() -> anyhow::Result<Card> {
    let (mut stdin, mut text) = (unbuffered_stdin()?, Vec::new());
    let mut byte = [0];
    while text.len() <= MAX_PASTE_BYTES && stdin.read(&mut byte)? == 1 {
        text.extend(byte);
        if let Some(Ok(card)) = (byte == *b"\n").then(|| String::from_utf8_lossy(&text).parse()) {
            return Ok(card);
        }
    }
    Ok(String::from_utf8_lossy(&text).parse()?)
}

fn unbuffered_stdin() -> std::io::Result<std::fs::File> {
    #[cfg(unix)]
    let stdin = std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let stdin = std::os::windows::io::AsHandle::as_handle(&std::io::stdin()).try_clone_to_owned();
    stdin.map(Into::into)
}
