//! `backup export` and `backup import`.

use std::io::{BufRead, IsTerminal, Read, Write, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use axum::body::Bytes;
use axum::http::Method;
use clap::ValueEnum;
use huahua_protocol::{Failure, Text, say};
use rustix::termios::{self, LocalModes, OptionalActions};
use serde_json::json;

use super::output::Output;
use super::owner::Owner;
use crate::backup::{MAX_BYTES, PASSPHRASE_NEEDED, Part, Report};
use crate::text::decode_text;

const MAX_LINE_BYTES: u64 = 4096;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Save or restore the memory, settings, custom tools and statistics
    #[command(subcommand)]
    Backup(Direction),
}

#[derive(clap::Subcommand)]
pub(super) enum Direction {
    /// Write a backup
    Export(Choice),
    /// Restore a backup of HuAHua or MCPBox, all or nothing
    Import {
        #[command(flatten)]
        choice: Choice,
        /// Take the backup as it is. A merge drops nothing and loosens nothing
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        preview: Preview,
    },
}

#[derive(clap::Args)]
pub(super) struct Choice {
    file: PathBuf,
    #[arg(long, value_enum, value_delimiter = ',', default_values_t = Part::USUAL)]
    parts: Vec<Part>,
    /// Also the device key and the clients, sealed with a passphrase
    #[arg(long)]
    secrets: bool,
    /// Take the passphrase from the first line of this file [default: of stdin]
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,
}

/// The options of a command that shows its changes before it makes them.
#[derive(clap::Args)]
pub(crate) struct Preview {
    /// Only show what would be added, changed and removed
    #[arg(long)]
    pub(super) dry_run: bool,
    /// In a terminal, do not show that and ask first
    #[arg(long, short)]
    yes: bool,
}

impl Preview {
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

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Backup(Direction::Export(choice)) => choice.export(owner, out).await,
            Self::Backup(Direction::Import { choice, replace, preview }) => {
                choice.import(owner, out, replace, preview).await
            }
        }
    }
}

impl Choice {
    async fn export(&self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let is_sealed = self.secrets || self.parts.contains(&Part::Secrets);
        let passphrase = if is_sealed { self.passphrase(out)? } else { String::new() };
        if is_sealed && self.passphrase_file.is_none() && stdin().is_terminal() {
            let differ = out.say(say!("the two passphrases differ", "两次输入的口令不一致"));
            ensure!(
                ask_unseen(&out.say(say!("Again: ", "再输入一次：")))? == passphrase,
                "{differ}"
            );
        }
        let zip = self.post(owner, "/backup-export?", &passphrase, &[]).await?;
        save(&self.file, &zip).with_context(|| format!("cannot write {}", self.file.display()))?;
        let file = self.file.to_string_lossy();
        let saved = json!({ "file": file, "bytes": zip.len() });
        out.show(&saved, |_| vec![out.say(say!("Saved {file}.", "已保存到 {file}。"))])
    }

    async fn import(
        &self,
        owner: &Owner,
        out: Output,
        replace: bool,
        preview: Preview,
    ) -> anyhow::Result<()> {
        let cannot = || format!("cannot read {}", self.file.display());
        let length = self.file.metadata().with_context(cannot)?.len();
        ensure!(length <= MAX_BYTES as u64, "a backup is 256 MB at most");
        let file = std::fs::read(&self.file).with_context(cannot)?;
        let mode = if replace { "replace" } else { "merge" };
        let restore = async |passphrase: &str, dry_run: bool| {
            let route = format!("/backup?mode={mode}&dry_run={dry_run}&");
            let report =
                serde_json::from_slice(&self.post(owner, &route, passphrase, &file).await?)?;
            out.show(&report, |report| lines(report, dry_run, out))
        };

        // Only the daemon can tell whether the secrets are sealed: an older backup's are not.
        let (asks_first, mut passphrase) = (preview.asks_first(out), String::new());
        match restore("", preview.dry_run || asks_first).await {
            Err(error)
                if error
                    .downcast_ref()
                    .is_some_and(|failure: &Failure| failure.code == PASSPHRASE_NEEDED) =>
            {
                passphrase = self.passphrase(out)?;
                restore(&passphrase, preview.dry_run || asks_first).await?;
            }
            outcome => outcome?,
        }
        if asks_first {
            Preview::confirm(out)?;
            restore(&passphrase, false).await?;
        }
        Ok(())
    }

    /// `route` ends where the next value of its query can start.
    async fn post(
        &self,
        owner: &Owner,
        route: &str,
        passphrase: &str,
        file: &[u8],
    ) -> anyhow::Result<Bytes> {
        let parts = self.parts.iter().chain(self.secrets.then_some(&Part::Secrets));
        let names: Vec<_> = parts
            .filter_map(Part::to_possible_value)
            .map(|part| part.get_name().to_owned())
            .collect();
        let route =
            format!("{route}parts={}&passphrase_bytes={}", names.join(","), passphrase.len());
        owner.exchange(Method::POST, &route, [passphrase.as_bytes(), file].concat()).await
    }

    fn passphrase(&self, out: Output) -> anyhow::Result<String> {
        let text = match &self.passphrase_file {
            Some(file) => decode_text(
                &std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?,
            ),
            None if stdin().is_terminal() => {
                return ask_unseen(&out.say(say!("Passphrase: ", "口令：")));
            }
            None => read_line()?,
        };
        Ok(text.lines().next().unwrap_or_default().to_owned())
    }
}

fn lines(report: &Report, dry_run: bool, out: Output) -> Vec<String> {
    let lists: [(Text, _); 4] = [
        (say!("Add", "新增"), &report.added),
        (say!("Change", "修改"), &report.changed),
        (say!("Remove", "移除"), &report.removed),
        (say!("Left out", "未恢复"), &report.left_out),
    ];
    let parts = report.restored.join(", ");
    let heading = match dry_run {
        true => say!("This would restore: {parts}", "将要恢复：{parts}"),
        false => say!("Restored: {parts}", "已恢复：{parts}"),
    };
    let details = lists.into_iter().flat_map(|(kind, lines)| {
        let kind = out.say(kind);
        lines.iter().map(move |line| format!("  {kind}: {line}"))
    });
    [out.say(heading)].into_iter().chain(details).collect()
}

/// Reads a line from the terminal without showing it.
fn ask_unseen(question: &str) -> anyhow::Result<String> {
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

fn read_line() -> anyhow::Result<String> {
    let mut line = Vec::new();
    stdin()
        .lock()
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut line)
        .context("cannot read stdin")?;
    Ok(decode_text(&line))
}

/// Whole or not at all, and for the owner's eyes only.
fn save(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(
        std::path::absolute(path)?.parent().context("it is a folder")?,
    )?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
