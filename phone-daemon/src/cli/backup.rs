//! `backup export` and `backup import`.

use std::io::{IsTerminal, Write, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use axum::body::Bytes;
use axum::http::Method;
use clap::ValueEnum;
use huahua_protocol::{Failure, Text, say};
use serde_json::json;

use super::input::{Confirmation, ask_without_echo, read_line};
use super::output::Output;
use super::owner::Owner;
use crate::backup::{MAX_BYTES, PASSPHRASE_NEEDED, Part, RestoreReport};
use crate::text::decode_text;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Save or restore the memory, settings, custom tools and statistics
    #[command(subcommand)]
    Backup(BackupCommand),
}

#[derive(clap::Subcommand)]
pub(super) enum BackupCommand {
    /// Write a backup
    Export(BackupArguments),
    /// Restore a backup of HuAHua or MCPBox, all or nothing
    Import {
        #[command(flatten)]
        arguments: BackupArguments,
        /// Take the backup as it is. A merge drops nothing and loosens nothing
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        preview: Confirmation,
    },
}

#[derive(clap::Args)]
pub(super) struct BackupArguments {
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

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Backup(BackupCommand::Export(arguments)) => arguments.export(owner, out).await,
            Self::Backup(BackupCommand::Import { arguments, replace, preview }) => {
                arguments.import(owner, out, replace, preview).await
            }
        }
    }
}

impl BackupArguments {
    async fn export(&self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let is_sealed = self.secrets || self.parts.contains(&Part::Secrets);
        let passphrase = if is_sealed { self.passphrase(out)? } else { String::new() };
        if is_sealed && self.passphrase_file.is_none() && stdin().is_terminal() {
            let differ = out.say(say!("the two passphrases differ", "两次输入的口令不一致"));
            ensure!(
                ask_without_echo(&out.say(say!("Again: ", "再输入一次：")))? == passphrase,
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
        preview: Confirmation,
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
            Confirmation::confirm(out)?;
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
                return ask_without_echo(&out.say(say!("Passphrase: ", "口令：")));
            }
            None => read_line()?,
        };
        Ok(text.lines().next().unwrap_or_default().to_owned())
    }
}

fn lines(report: &RestoreReport, dry_run: bool, out: Output) -> Vec<String> {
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
