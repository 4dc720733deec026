//! `backup export` and `backup import`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use axum::http::Method;
use clap::ValueEnum;
use serde_json::json;

use super::output::Output;
use super::owner::Owner;
use crate::backup::{MAX_BYTES, Part, Report};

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
        /// Drop what the backup does not have, instead of merging
        #[arg(long)]
        replace: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Choice {
    file: PathBuf,
    #[arg(long, value_enum, value_delimiter = ',', default_values_t = Part::USUAL)]
    parts: Vec<Part>,
    /// Also the device key and the clients
    #[arg(long)]
    secrets: bool,
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        match self {
            Self::Backup(Direction::Export(choice)) => {
                let zip = owner.exchange(Method::GET, &choice.route(), Vec::new()).await?;
                save(&choice.file, &zip)
                    .with_context(|| format!("cannot write {}", choice.file.display()))?;
                let saved = json!({ "file": choice.file.to_string_lossy(), "bytes": zip.len() });
                out.show(&saved, |_| vec![format!("Saved {}.", choice.file.display())])
            }
            Self::Backup(Direction::Import { choice, replace }) => {
                let cannot = || format!("cannot read {}", choice.file.display());
                ensure!(
                    choice.file.metadata().with_context(cannot)?.len() <= MAX_BYTES as u64,
                    "a backup is 256 MB at most"
                );
                let route = format!(
                    "{}&mode={}",
                    choice.route(),
                    if replace { "replace" } else { "merge" }
                );
                let answer = owner.exchange(
                    Method::POST,
                    &route,
                    std::fs::read(&choice.file).with_context(cannot)?,
                );
                out.show(&serde_json::from_slice::<Report>(&answer.await?)?, |report| {
                    let left_out = report.left_out.iter().map(|line| format!("Left out: {line}"));
                    report
                        .restored
                        .iter()
                        .map(|line| format!("Restored: {line}"))
                        .chain(left_out)
                        .collect()
                })
            }
        }
    }
}

impl Choice {
    fn route(&self) -> String {
        let parts = self.parts.iter().chain(self.secrets.then_some(&Part::Secrets));
        let names: Vec<_> =
            parts.filter_map(Part::to_possible_value).map(|it| it.get_name().to_owned()).collect();
        format!("/backup?parts={}", names.join(","))
    }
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
