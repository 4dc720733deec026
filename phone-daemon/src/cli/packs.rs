//! The owner's commands for packs.

use super::output::Output;
use super::owner::Owner;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) async fn run(self, _: &Owner, _: Output) -> anyhow::Result<()> {
        match self {}
    }
}
