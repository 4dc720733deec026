//! `inspect`: what an agent would read for recorded screens.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use huahua_protocol::observation::{Format, Outcome};
use serde_json::json;

use super::output::Output;
use super::values::one_of;
use crate::screen::dump::{self, MAX_DUMP_BYTES};
use crate::screen::observation::{Observation, Part};
use crate::screen::view::{Refs, View, escaped};

#[derive(clap::Args)]
pub(super) struct Inspect {
    /// Dumps of consecutive screens; each after the first is shown as a diff if that is smaller
    #[arg(required = true, value_name = "DUMP.xml")]
    dumps: Vec<PathBuf>,
    /// How to write observations; --json also chooses json
    #[arg(long, value_parser = one_of::<Format>(&["text", "json"]), default_value = "text")]
    observations: Format,
}

impl Inspect {
    pub(super) fn run(self, out: Output) -> anyhow::Result<()> {
        let format = if out.json { Format::Json } else { self.observations };
        let (mut refs, mut previous) = (Refs::default(), None::<Observation>);
        // The ids are as long as the daemon's.
        for (path, id) in self.dumps.iter().zip(100_001..) {
            let mut view = read(path).with_context(|| format!("cannot read {}", path.display()))?;
            refs.assign(&mut view, previous.as_ref().map(|before| &before.view));
            let observation = Observation::new(format!("o{id}"), view);
            let mut part = previous.as_ref().map_or(Part::Page(1), Part::Since);
            for page in 2.. {
                let mut header = json!({ "outcome": Outcome::Observed });
                let rows = observation.write(&mut header, format, part);
                if let Some(next) = observation.next_action() {
                    header["next_action"] = json!(next);
                }
                [escaped(&header)].into_iter().chain(rows).try_for_each(|text| out.line(&text))?;
                if header["page"] == header["pages"] {
                    break;
                }
                part = Part::Page(page);
            }
            previous = Some(observation);
        }
        Ok(())
    }
}

fn read(path: &Path) -> anyhow::Result<View> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_DUMP_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(View::of(dump::parse(&bytes)?.into_capture()))
}
