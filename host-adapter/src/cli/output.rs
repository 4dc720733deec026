//! What the commands print.

use std::io::Write;

use huahua_protocol::printable_json;
use serde::Serialize;

/// A reader that has gone, such as `head`, is no error.
pub(super) fn print(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub(super) fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(printable_json(value)?);
    Ok(())
}
