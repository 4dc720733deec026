//! `console`: the ways into the web console.

use std::io::{BufRead, Read, stdin};

use anyhow::{Context, ensure};
use axum::http::Method;
use huahua_protocol::say;

use super::output::Output;
use super::owner::Owner;
use crate::http::owner::console::link::Link;
use crate::http::owner::lan::{LanRequest, LanStatus};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a link that signs one browser in to the web console
    Console {
        #[command(subcommand)]
        command: Option<ConsoleCommand>,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum ConsoleCommand {
    /// Show or change whether other devices on the network can use the console
    Lan {
        #[command(subcommand)]
        change: Option<LanCommand>,
    },
}

#[derive(clap::Subcommand)]
pub(super) enum LanCommand {
    /// Open it, behind the password on the first line of stdin
    On {
        /// 0 picks a free one [default: 8722]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
    /// Close it, and sign out whoever came that way
    Off,
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        ensure!(
            owner.is_running(),
            "the console needs a running daemon: start it with `huahua-daemon serve`"
        );
        let Self::Console { command: Some(ConsoleCommand::Lan { change }) } = self else {
            let link: Link = owner.send(Method::POST, "/console/link", &()).await?;
            return out.show(&link, |link| vec![link.url.clone()]);
        };
        let status: LanStatus = match change {
            None => owner.get("/console/lan").await?,
            Some(LanCommand::Off) => owner.send(Method::DELETE, "/console/lan", &()).await?,
            Some(LanCommand::On { port }) => {
                let request = LanRequest { password: read_password()?, port };
                owner.send(Method::PUT, "/console/lan", &request).await?
            }
        };
        out.show(&status, |status| match (status.urls.as_slice(), &status.problem) {
            (_, Some(problem)) => vec![out.say(say!(
                "It is on, but not open. {problem}",
                "已开启，但端口没有打开。{problem}"
            ))],
            ([], None) => vec![
                out.say(say!("The console is closed to the network.", "控制台未向局域网开放。")),
            ],
            (urls, None) => urls.to_vec(),
        })
    }
}

fn read_password() -> anyhow::Result<String> {
    let mut line = String::new();
    stdin().lock().take(4096).read_line(&mut line).context("cannot read the password")?;
    Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}
