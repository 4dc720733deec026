//! What a search takes, apart from content: names, sizes and dates.

use std::ops::RangeInclusive;
use std::path::Path;
use std::time::SystemTime;

use globset::GlobBuilder;
use huahua_protocol::Failure;
use huahua_protocol::tools::files::SearchFilters;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use regex::{Captures, Regex, RegexBuilder};

use super::lookalike::appearance;
use super::{Facts, Node};
use crate::text::shortened;

pub(super) struct Filter {
    name: Option<Name>,
    bytes: Option<RangeInclusive<u64>>,
    after: Option<SystemTime>,
    before: Option<SystemTime>,
}

struct Name {
    regex: Regex,
    /// Whether it is held against the whole path, and not the last name alone.
    spans_folders: bool,
}

impl Filter {
    pub(super) fn new(asked: &SearchFilters) -> Result<Self, Failure> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
        let time = |name, text| given(text).map(|text| parse_time(name, &text)).transpose();
        Ok(Self {
            name: given(&asked.name)
                .map(|name| Name::new(&name, asked.case_sensitive))
                .transpose()?,
            bytes: (asked.min_size.or(asked.max_size))
                .map(|_| asked.min_size.unwrap_or(0)..=asked.max_size.unwrap_or(u64::MAX)),
            after: time("modifiedAfter", &asked.modified_after)?,
            before: time("modifiedBefore", &asked.modified_before)?,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.name.is_none() && !self.needs_facts()
    }

    pub(super) fn needs_facts(&self) -> bool {
        self.bytes.is_some() || self.after.is_some() || self.before.is_some()
    }

    /// A pattern with a slash may start at the searched folder, at any below it, or at `/`.
    pub(super) fn takes_name(&self, node: &Node, top: &Node) -> bool {
        let Some(Name { regex, spans_folders }) = &self.name else { return true };
        let fits = |path: &Path| {
            let text = path.to_string_lossy();
            regex.is_match(&text) || (!text.is_ascii() && regex.is_match(&appearance(&text)))
        };
        match spans_folders {
            true => node.path().strip_prefix(top.path()).is_ok_and(fits) || fits(node.path()),
            false => fits(node.name().as_ref()),
        }
    }

    pub(super) fn takes(&self, facts: &Facts) -> bool {
        self.bytes.as_ref().is_none_or(|range| !facts.is_folder && range.contains(&facts.bytes))
            && self.after.is_none_or(|after| facts.modified >= after)
            && self.before.is_none_or(|before| facts.modified < before)
    }
}

impl Name {
    fn new(pattern: &str, case_sensitive: bool) -> Result<Self, Failure> {
        let (regex, spans_folders) = match pattern.strip_prefix("re:") {
            Some(regex) => (regex.to_owned(), false),
            None => {
                let glob = appearance(pattern);
                let glob = glob.trim_start_matches("./").trim_start_matches("**/");
                (glob_as_regex(glob)?, glob.contains('/'))
            }
        };
        let regex = RegexBuilder::new(&regex).case_insensitive(!case_sensitive).build();
        Ok(Self { regex: regex.map_err(|error| invalid_pattern("name", &error))?, spans_folders })
    }
}

pub(super) fn invalid_pattern(argument: &str, error: &dyn std::fmt::Display) -> Failure {
    Failure::invalid(format!(
        "`{argument}` is no valid pattern: {}",
        shortened(&error.to_string(), 600)
    ))
}

/// A pattern without a slash may fit any part of a name, but an extension after a wildcard ends it:
/// `*.js` does not find `a.json`. A name that has the pattern in it letter for letter fits too,
/// since brackets are common in names.
fn glob_as_regex(pattern: &str) -> Result<String, Failure> {
    let ends_name =
        pattern.rsplit_once('.').is_some_and(|(stem, _)| stem.contains(['*', '?', '[', '{']));
    let whole = match (pattern.starts_with('/'), pattern.contains('/')) {
        (true, _) => pattern.to_owned(),
        (_, true) => format!("**/{pattern}"),
        _ => format!("*{pattern}{}", if ends_name { "" } else { "*" }),
    };
    let glob = GlobBuilder::new(&whole).literal_separator(true).allow_unclosed_class(true).build();
    let glob = glob.map_err(|error| invalid_pattern("name", error.kind()))?;
    // globset matches bytes, so that `?` would take a third of a Chinese character.
    let escapes = Regex::new(r"\\\\|(?:\\x[0-9a-f]{2})+").expect("a valid regex");
    let regex =
        escapes.replace_all(glob.regex().trim_start_matches("(?-u)"), |found: &Captures| {
            let bytes = found[0].split(r"\x").filter_map(|hex| u8::from_str_radix(hex, 16).ok());
            let text = String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned();
            if text.is_empty() { found[0].to_owned() } else { text }
        });
    let end = if ends_name || pattern.contains('/') { "$" } else { "" };
    Ok(format!("(?s){regex}|{}{end}", regex::escape(pattern)))
}

/// A time without an offset is the phone's own, and a date is the start of that day.
fn parse_time(argument: &str, text: &str) -> Result<SystemTime, Failure> {
    let text = text.trim();
    let local = || {
        text.parse::<DateTime>().ok().and_then(|time| TimeZone::system().to_timestamp(time).ok())
    };
    let time = text.parse::<Timestamp>().ok().or_else(local);
    time.and_then(|time| time.try_into().ok()).ok_or_else(|| {
        Failure::invalid(format!("`{argument}` must be like 2024-05-31 or 2024-05-31T18:30."))
    })
}
