//! The command line of `huahua-host`. While it serves, only MCP goes to stdout.

mod card;
mod config;
mod doctor;
mod output;
mod serve;
mod targets;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, CommandFactory, Parser, Subcommand};
use huahua_protocol::clients::Client;
use serde_json::{Value, json};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::host_name::host_name;
use crate::state::StateDir;
use output::{print, print_json};
use targets::PhoneSelection;

/// Connects an AI client to a HuAHua phone
#[derive(Parser)]
#[command(name = "huahua-host", version)]
struct Cli {
    /// Print JSON instead of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make this computer's key, without contacting any phone
    Prepare,
    /// Pair with the card's phone, unless already paired, and serve MCP on stdio
    Connect {
        /// The set-up text or the card in it; - reads it from stdin
        #[arg(allow_hyphen_values = true)]
        card: String,
        #[command(flatten)]
        options: serve::Options,
    },
    /// Serve MCP on stdio for paired phones
    #[command(group(ArgGroup::new("phones").required(true)))]
    Serve {
        /// The phone's id or name, as `devices` lists it
        #[arg(long, value_name = "ID", group = "phones")]
        device: Option<String>,
        /// Every paired phone; the tools then take a `device` argument
        #[arg(long, group = "phones")]
        all: bool,
        #[command(flatten)]
        options: serve::Options,
    },
    /// List the paired phones
    Devices,
    /// Remove a phone from this computer
    Forget {
        /// The phone's id or name
        id: String,
    },
    /// Write the entry into an AI client's configuration, and keep a copy of the old file
    Install {
        #[command(flatten)]
        config: config::Config,
        #[command(flatten)]
        config_file: config::ConfigFile,
    },
    /// Take the entry out of an AI client's configuration
    Uninstall {
        #[arg(value_parser = config::client_parser(), ignore_case = true)]
        client: Client,
        #[command(flatten)]
        config_file: config::ConfigFile,
    },
    /// Pack this program as an MCPB bundle, which Claude Desktop installs and asks the card for
    Bundle {
        #[arg(default_value = "huahua.mcpb")]
        file: PathBuf,
    },
    /// Print the entry for an AI client's configuration
    Config(config::Config),
    /// Check each step of the way to a phone, and say what to do about the one that fails
    Doctor(doctor::Doctor),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

pub(crate) fn main() -> ExitCode {
    let own_levels = Targets::new().with_target("huahua_host", LevelFilter::INFO);
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).finish();
    log.with(own_levels.with_default(LevelFilter::WARN)).init();
    run(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("huahua-host: {error:#}");
        ExitCode::from(2)
    })
}

fn run(Cli { json, command }: Cli) -> anyhow::Result<ExitCode> {
    match command {
        Command::Prepare => {
            let host_id = StateDir::open()?.identity()?.host_id;
            let name = host_name();
            print_json(&json!({ "state": "prepared", "host_id": host_id, "host_name": name }))?;
        }
        Command::Connect { card, options } => {
            options.serve(PhoneSelection::Card(card::read(&card)?))?
        }
        Command::Serve { device, options, .. } => {
            options.serve(device.map_or(PhoneSelection::All, PhoneSelection::Device))?;
        }
        Command::Devices => devices(json)?,
        Command::Forget { id } => forget(&id, json)?,
        Command::Install { config, config_file } => config.install(config_file, json)?,
        Command::Uninstall { client, config_file } => config::uninstall(client, config_file, json)?,
        Command::Bundle { file } => config::bundle(&file, json)?,
        Command::Config(config) => config.print()?,
        Command::Doctor(doctor) => return doctor.run(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "huahua-host", &mut script);
            print(String::from_utf8_lossy(&script));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn devices(json: bool) -> anyhow::Result<()> {
    let profiles = StateDir::open()?.profiles()?.into_values();
    if json {
        let rows = profiles
            .map(|phone| json!({ "id": phone.device_id, "name": phone.display_name, "packs": phone.packs }));
        print_json(&rows.collect::<Value>())?;
    } else if profiles.len() == 0 {
        eprintln!("{}", targets::NONE_PAIRED);
    } else {
        profiles.for_each(|phone| {
            print(format!(
                "{}  {:?}  {}",
                phone.device_id,
                phone.display_name,
                phone.packs.join(",")
            ))
        });
    }
    Ok(())
}

fn forget(id: &str, json: bool) -> anyhow::Result<()> {
    let state = StateDir::open()?;
    let profile = targets::paired(&state, id)?;
    state.forget(&profile)?;
    if json {
        return print_json(&json!({ "forgotten": profile.device_id }));
    }
    let name = profile.display_name;
    print(format!("Forgot {name:?}. The phone trusts this computer until its owner revokes it."));
    Ok(())
}

/// Runs on one thread. It does not wait for the runtime to end, since a read of stdin cannot be
/// cancelled.
fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}
