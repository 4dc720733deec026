//! `inspect`: what an agent would read for recorded screens.

use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;

use super::output::Output;
use crate::screen::dump;
use crate::screen::view::{Refs, View};

#[derive(clap::Args)]
pub(super) struct Inspect {
    /// Dumps of consecutive screens
    #[arg(required = true, value_name = "DUMP.xml")]
    dumps: Vec<PathBuf>,
}

impl Inspect {
    pub(super) fn run(self, out: Output) -> anyhow::Result<()> {
        let (mut refs, mut previous) = (Refs::default(), None);
        for path in self.dumps {
            let cannot = || format!("cannot read {}", path.display());
            let dump =
                dump::parse(&std::fs::read(&path).with_context(cannot)?).with_context(cannot)?;
            let mut view = View::of(&dump.into_capture());
            refs.assign(&mut view, previous.as_ref());
            out.line(&json!({ "foreground_app": view.window.package }).to_string())?;
            out.line(&view.to_string())?;
            previous = Some(view);
        }
        Ok(())
    }
}
