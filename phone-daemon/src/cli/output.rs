//! Prints for a person or, with `--json`, for a script.

use std::io::{Write, stdout};

use huahua_protocol::{Language, Text, printable_json};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::text::visible;

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub(super) json: bool,
    pub(super) language: Language,
}

impl Output {
    pub(super) fn say(self, text: Text) -> String {
        text.get(self.language).into()
    }

    /// Prints the value as JSON, or else its lines with anything that a terminal would obey spelled out.
    pub(super) fn show<T: Serialize>(
        self,
        value: &T,
        lines: impl FnOnce(&T) -> Vec<String>,
    ) -> anyhow::Result<()> {
        if self.json {
            return self.line(&printable_json(value)?);
        }
        lines(value).iter().try_for_each(|line| self.line(&visible(line)))
    }

    pub(super) fn list<T: Serialize>(
        self,
        items: &[T],
        when_empty: &str,
        lines: impl Fn(&T) -> Vec<String>,
    ) -> anyhow::Result<()> {
        self.show(&items, |items| match items {
            [] => vec![when_empty.to_owned()],
            _ => items.iter().flat_map(lines).collect(),
        })
    }

    /// Prints text of our own, as it is.
    pub(super) fn line(self, text: &str) -> anyhow::Result<()> {
        Ok(writeln!(stdout(), "{text}")?)
    }
}

pub(super) fn local_time(epoch_ms: i64) -> String {
    let time = Timestamp::from_millisecond(epoch_ms).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}
