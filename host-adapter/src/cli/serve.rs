//! `connect` and `serve`.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use huahua_protocol::observation::Format;

use super::targets::PhoneSelection;
use crate::link::{Host, Link};
use crate::mcp::{self, Phones};
use crate::phone::Endpoint;
use crate::state::StateDir;
use crate::transfer::{Folders, Transfers};

const DEFAULT_CALL_TIMEOUT: u64 = 900;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Reach the phone here and not by mDNS: for a VPN, `adb forward` or blocked multicast
    #[arg(long, value_name = "URL")]
    endpoint: Vec<Endpoint>,
    /// How the screen is written for the agent
    #[arg(long, value_enum, default_value_t)]
    observations: Observations,
    /// A folder on this computer that files may be pushed from and pulled to; repeat for more
    #[arg(long, value_name = "DIR")]
    folder: Vec<PathBuf>,
    /// Cancel a call that has given no answer and no progress for this long
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_CALL_TIMEOUT)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    call_timeout: u64,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Observations {
    /// Compact rows
    #[default]
    Text,
    /// `semantic_snapshot` and `semantic_diff` objects
    Json,
}

impl Options {
    pub(super) fn serve(self, selection: PhoneSelection) -> anyhow::Result<()> {
        let state = StateDir::open()?;
        let targets = selection.targets(&state, &self.endpoint)?;
        let transfers = Transfers::start(Folders::new(&self.folder, state.path())?);
        let host = Host::new(state, Duration::from_secs(self.call_timeout))?;
        let observations = match self.observations {
            Observations::Text => Format::Text,
            Observations::Json => Format::Json,
        };
        super::block_on(async {
            let links =
                targets.into_iter().map(|target| Link::start(host.clone(), target)).collect();
            let by_name = matches!(selection, PhoneSelection::All);
            mcp::serve(host, Phones { links, by_name, observations, transfers }).await
        })
    }

    /// The same options as arguments that work from any folder.
    pub(super) fn arguments(&self, state: &StateDir) -> anyhow::Result<Vec<String>> {
        let mut options: Vec<_> =
            self.endpoint.iter().map(|url| ["--endpoint".into(), url.to_string()]).collect();
        for folder in Folders::new(&self.folder, state.path())?.allowed() {
            options.push(["--folder".into(), folder.display().to_string()]);
        }
        if self.observations == Observations::Json {
            options.push(["--observations".into(), "json".into()]);
        }
        if self.call_timeout != DEFAULT_CALL_TIMEOUT {
            options.push(["--call-timeout".into(), self.call_timeout.to_string()]);
        }
        Ok(options.concat())
    }
}
