//! `console`: the way into the web console.

use axum::http::Method;

use super::output::Output;
use super::owner::Owner;
use crate::http::owner::console::link::Link;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a link that signs one browser in to the web console
    Console,
}

impl Command {
    pub(super) async fn run(self, owner: &Owner, out: Output) -> anyhow::Result<()> {
        let link: Link = owner.send(Method::POST, "/console/link", &()).await?;
        out.show(&link, |link| vec![link.url.clone()])
    }
}
