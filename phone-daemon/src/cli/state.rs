//! Carries the state from one user to another.

use std::path::Path;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

impl Command {
    pub(super) fn run(self, _state_dir: &Path) -> anyhow::Result<()> {
        match self {}
    }
}
