//! A reply about a page: one JSON block of facts, then what was read.

use huahua_protocol::{Failure, Reply};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::browser::PageRow;
use crate::browser::page::Page;
use crate::tools::Call;

/// For the address, the title and the other facts.
const FACT_BYTES: usize = 2500;
const MAX_NOTE_BYTES: usize = 2200;

/// The bytes that this client's replies have for what was read.
pub(super) fn byte_budget(call: &Call) -> usize {
    call.max_text_bytes.saturating_sub(FACT_BYTES + MAX_NOTE_BYTES).max(1000)
}

#[derive(Default)]
pub(super) struct Report {
    facts: Map<String, Value>,
    pub(super) body: Reply,
}

impl Report {
    pub(super) fn with(mut self, name: &str, fact: impl Serialize) -> Self {
        self.facts.insert(name.to_owned(), json!(fact));
        self
    }

    pub(super) fn and_text(self, text: impl Into<String>) -> Self {
        Self { body: self.body.and_text(text), ..self }
    }

    /// A refusal that still has something to show.
    pub(super) fn failed(self, Failure { code, detail, .. }: Failure) -> Self {
        let report = self.with("outcome", "failed").with("code", &code).with("detail", detail);
        Self { body: report.body.failed(code), ..report }
    }

    /// A part of a text, counted in characters.
    pub(super) fn of_text(text: &str, offset: usize, most: usize, byte_budget: usize) -> Self {
        let start = text.char_indices().nth(offset).map_or(text.len(), |(at, _)| at);
        let part = prefix_within(&text[start..], most, byte_budget);
        let next = (start + part.len() < text.len()).then(|| offset + part.chars().count());
        Self::default().with("chars", text.chars().count()).continued_at(next).and_text(part)
    }

    /// A part of a list, counted in rows.
    pub(super) fn of_rows(rows: &[&str], offset: usize, most: usize, byte_budget: usize) -> Self {
        // A row that is too long by itself is cut, or paging would never get past it.
        let wanted = rows
            .iter()
            .skip(offset)
            .take(most)
            .map(|row| prefix_within(row, byte_budget, byte_budget - 1));
        let part = take_within(wanted, byte_budget, |row| row.len());
        let next = Some(offset.saturating_add(part.len())).filter(|next| *next < rows.len());
        let text = part.join("\n");
        Self::default().with("items", rows.len()).continued_at(next).and_text(text)
    }

    pub(super) fn into_reply(self, row: PageRow, page: &Page) -> Reply {
        let mut report = self.with("page", row.page).with("url", row.url).with("title", row.title);
        if let Some(status) = page.status().filter(|status| *status >= 400) {
            report = report.with("http_status", status);
        }
        let notes = take_within(page.take_notes(), MAX_NOTE_BYTES, String::len);
        if !notes.is_empty() {
            report = report.with("notes", notes);
        }
        let Self { facts, mut body } = report;
        body.content.splice(..0, Reply::json(&facts.into()).content);
        body
    }

    fn continued_at(self, next: Option<usize>) -> Self {
        match next {
            Some(offset) => self.with("next_offset", offset),
            None => self,
        }
    }
}

/// The start of a text, within both limits.
pub(super) fn prefix_within(text: &str, chars: usize, bytes: usize) -> &str {
    let ends = text.char_indices().map(|(at, c)| at + c.len_utf8());
    &text[..ends.take(chars).take_while(|end| *end <= bytes).last().unwrap_or(0)]
}

/// The first items, as many as fit in `bytes`.
pub(super) fn take_within<T>(
    items: impl IntoIterator<Item = T>,
    bytes: usize,
    size: impl Fn(&T) -> usize,
) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        used += size(item) + 1;
        used <= bytes
    };
    items.into_iter().take_while(fits).collect()
}

pub(super) fn json_size(item: &impl Serialize) -> usize {
    json!(item).to_string().len()
}

#[cfg(test)]
mod tests {
    use huahua_protocol::reply::Content;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_parts_of_a_text_add_up_to_it(unit in "[a花😀\n]{0,9}", times in 0..9000usize, most in 5000..200_000usize) {
            let (text, mut read, mut next) = (unit.repeat(times), String::new(), Some(0));
            while let Some(offset) = next {
                let report = Report::of_text(&text, offset as usize, most, 25_000);
                let [Content::Text { text: part }] = &report.body.content[..] else { panic!() };
                prop_assert!(part.len() <= 25_000 && part.chars().count() <= most);
                read += part;
                next = report.facts.get("next_offset").and_then(Value::as_u64);
            }
            prop_assert_eq!(read, text);
        }
    }
}
