//! `config`, `install`, `uninstall` and `bundle`: an AI client's entry for the host.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use huahua_protocol::clients::{CODEX_APPROVAL, Client, Server};
use huahua_protocol::now_ms;
use serde_json::json;

use super::output::{print, print_json};
use super::serve::Options;
use super::targets::PhoneSelection;
use crate::setup::{self, Edit};
use crate::state::StateDir;

#[derive(clap::Args)]
pub(super) struct Config {
    #[arg(value_parser = client_parser(), ignore_case = true)]
    client: Client,
    /// The set-up text of a phone to pair with, or its card [default: the phones that are paired]
    #[arg(conflicts_with = "device")]
    card: Option<String>,
    /// One paired phone
    #[arg(long, value_name = "ID")]
    device: Option<String>,
    /// Have Codex or Gemini CLI leave the asking to the phone; `codex exec` needs it
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub(super) struct ConfigFile {
    /// The client's configuration file [default: the one for this user]
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

pub(super) fn client_parser() -> impl TypedValueParser<Value = Client> {
    let names = Client::ALL.map(|client| match client {
        Client::VsCode => PossibleValue::new(client.name()).alias("vs-code"),
        Client::Gemini => PossibleValue::new(client.name()).alias("gemini-cli"),
        _ => PossibleValue::new(client.name()),
    });
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Client>())
}

impl Config {
    pub(super) fn print(self) -> anyhow::Result<()> {
        let setup = self.client.setup(&self.server()?, self.trust);
        match setup.file {
            Some(file) => eprintln!("Merge this into {file}, or let `huahua-host install` do it:"),
            None => eprintln!("Run this:"),
        }
        print(setup.text);
        Ok(())
    }

    pub(super) fn install(self, config_file: ConfigFile, json: bool) -> anyhow::Result<()> {
        let (entry, file) =
            (self.client.entry(&self.server()?, self.trust), config_file.of(self.client)?);
        let edit = setup::set_entry(self.client, &file, Some(&entry))?;
        if json {
            return report_as_json(&file, &edit);
        }
        report(&file, &edit, "Wrote the entry into", "The entry is already in");
        print(format!("Restart {} if it is running.", self.client.title()));
        if self.card.is_some() {
            print("If the phone then asks to pair, compare its code with device_status's.");
        }
        if self.client == Client::Codex && !self.trust {
            let (key, value) = CODEX_APPROVAL;
            print(format!("`codex exec` also needs {key} = \"{value}\", which --trust writes."));
        }
        Ok(())
    }

    fn server(&self) -> anyhow::Result<Server> {
        anyhow::ensure!(
            !self.trust || matches!(self.client, Client::Codex | Client::Gemini),
            "--trust is for codex and gemini: allow the tools in {} itself",
            self.client.title()
        );
        let state = StateDir::open()?;
        let selection = PhoneSelection::of(self.card.as_deref(), self.device.clone())?;
        let mut arguments = match (&selection, &selection.targets(&state, &[])?[..]) {
            (PhoneSelection::Card(card), targets) => {
                if card.expires_at_ms < now_ms() && !targets.iter().any(|target| target.paired) {
                    eprintln!("This card has expired, so it cannot pair: make a new one.");
                }
                vec!["connect".into(), card.word()]
            }
            (_, [one]) => vec!["serve".into(), format!("--device={}", one.profile.device_id)],
            _ => vec!["serve".into(), "--all".into()],
        };
        arguments.extend(self.options.arguments(&state)?);
        let program = program()?;
        if program.iter().any(|part| part == "_npx") {
            eprintln!(
                "This copy is in npx's cache, which may be emptied: `npm install --global` the \
                 tarball."
            );
        }
        Ok(Server::Program {
            command: program.display().to_string(),
            arguments,
            config_home: std::env::var("XDG_CONFIG_HOME").ok().filter(|path| !path.is_empty()),
        })
    }
}

impl ConfigFile {
    fn of(self, client: Client) -> anyhow::Result<PathBuf> {
        self.file.map_or_else(|| setup::config_file(client), Ok)
    }
}

pub(super) fn uninstall(client: Client, config_file: ConfigFile, json: bool) -> anyhow::Result<()> {
    let file = config_file.of(client)?;
    let edit = setup::set_entry(client, &file, None)?;
    if json {
        return report_as_json(&file, &edit);
    }
    report(&file, &edit, "Took the entry out of", "There is no entry in");
    Ok(())
}

pub(super) fn bundle(out: &Path, json: bool) -> anyhow::Result<()> {
    let file = File::create_new(out).with_context(|| format!("cannot make {}", out.display()))?;
    setup::write_bundle(&program()?, &file).inspect_err(|_| drop(std::fs::remove_file(out)))?;
    if json {
        return print_json(&json!({ "file": out.to_string_lossy() }));
    }
    print(format!("Open {} with Claude Desktop, which asks for the card.", out.display()));
    Ok(())
}

fn program() -> anyhow::Result<PathBuf> {
    std::env::current_exe().context("cannot tell where this program is")
}

fn report(file: &Path, edit: &Edit, when_written: &str, when_unchanged: &str) {
    let start = if matches!(edit, Edit::Unchanged) { when_unchanged } else { when_written };
    print(format!("{start} {}.", file.display()));
    if let Edit::Written(Some(copy)) = edit {
        print(format!("The file as it was is {}.", copy.display()));
    }
}

fn report_as_json(file: &Path, edit: &Edit) -> anyhow::Result<()> {
    let (changed, copy) = match edit {
        Edit::Unchanged => (false, None),
        Edit::Written(copy) => (true, copy.as_deref().map(Path::to_string_lossy)),
    };
    print_json(&json!({ "file": file.to_string_lossy(), "changed": changed, "copy": copy }))
}
