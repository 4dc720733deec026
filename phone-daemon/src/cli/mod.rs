//! The command line of `huahua-daemon`.

mod access;
mod activity;
mod backup;
mod browser;
mod console;
mod doctor;
mod files;
mod input;
mod inspect;
mod output;
mod owner;
mod packs;
mod policy;
mod screen;
mod serve;
mod state;
mod values;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};
use directories::ProjectDirs;
use huahua_protocol::Language;

use crate::files::document;
use crate::platform::android;
use output::Output;
use owner::Owner;

/// Lets AI clients use this phone, while its owner approves what matters
#[derive(Parser)]
#[command(name = "huahua-daemon", version)]
struct Cli {
    /// Where the daemon keeps its state [default: ~/.local/share/huahua]
    #[arg(long, global = true, env = "HUAHUA_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
    /// The language of prompts, the log, the history and errors
    #[arg(long, global = true, env = "HUAHUA_LANG", default_value = "en", value_parser = values::one_of::<Language>(&["en", "zh"]))]
    lang: Language,
    /// For the app: exit when stdin closes and, as root, leave the app's cgroup and mount namespace
    #[arg(long, global = true)]
    with_app: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon
    Serve(serve::Serve),
    #[command(flatten)]
    Access(access::Command),
    #[command(flatten)]
    Activity(activity::Command),
    #[command(flatten)]
    Files(files::Command),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Packs(packs::Command),
    #[command(flatten)]
    Screen(screen::Command),
    #[command(flatten)]
    Console(console::Command),
    #[command(flatten)]
    Browser(browser::Command),
    #[command(flatten)]
    Backup(backup::Command),
    #[command(flatten)]
    State(state::Command),
    /// Show what an agent would read for `uiautomator dump` files
    Inspect(inspect::Inspect),
    /// Try what the daemon needs from the system, and print a report
    Doctor,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// The child process that turns a document on stdin into text
    #[command(name = document::SUBCOMMAND, hide = true)]
    DocumentText,
}

pub fn main() -> ExitCode {
    let mut cli = Cli::parse();
    let default = || ProjectDirs::from("", "", "huahua").map(|dirs| dirs.data_dir().to_owned());
    cli.state_dir = cli.state_dir.or_else(default);
    android::prepare(cli.state_dir.as_deref(), cli.with_app);
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let result = runtime.map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(run(cli));
        // Blocking work that is stuck in the file system must not keep the process alive.
        runtime.shutdown_timeout(std::time::Duration::from_secs(2));
        result
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("huahua-daemon: {error:#}");
            ExitCode::from(2)
        }
    }
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    let out = Output { json: cli.json, language: cli.lang };
    let state_dir = || cli.state_dir.clone().context("there is no home folder: pass --state-dir");
    let owner = || Owner::of(&state_dir()?, cli.lang);
    match cli.command {
        Command::Serve(serve) => {
            if cli.with_app {
                std::thread::spawn(android::stop_when_stdin_closes);
            }
            serve.run(&state_dir()?, out).await
        }
        Command::Access(command) => command.run(&owner()?, out).await,
        Command::Activity(command) => command.run(&owner()?, out).await,
        Command::Files(command) => command.run(&owner()?, out).await,
        Command::Policy(command) => command.run(&owner()?, out).await,
        Command::Packs(command) => command.run(&owner()?, out).await,
        Command::Screen(command) => command.run(&owner()?, out).await,
        Command::Console(command) => command.run(&owner()?, out).await,
        Command::Browser(command) => command.run(&owner()?, out).await,
        Command::Backup(command) => command.run(&owner()?, out).await,
        Command::State(command) => command.run(&state_dir()?),
        Command::DocumentText => document::convert_stdin(),
        Command::Doctor => doctor::run(&state_dir()?, out).await,
        Command::Inspect(inspect) => inspect.run(out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "huahua-daemon", &mut script);
            out.line(&String::from_utf8_lossy(&script))
        }
    }
}
