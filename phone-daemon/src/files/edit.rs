//! Replaces text in a file, and leaves every other byte as it was.

use std::borrow::Cow;
use std::fs::File;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::{EditFile, NO_MATCH, TOO_LARGE, WRONG_FORMAT};
use regex::RegexBuilder;

use super::diff::{Diff, MAX_SPANS, Span};
use crate::text::encoding::{Certainty, TextEncoding, ends_lines_with_cr, read_at};
use crate::text::shortened;

pub(crate) const MAX_EDITED_BYTES: u64 = 16_000_000;
/// How much of a file's start an append looks at for the characters that it already has.
const SAMPLE_BYTES: usize = 1_000_000;

pub(crate) struct Edited {
    pub(crate) bytes: Vec<u8>,
    pub(crate) encoding: TextEncoding,
    pub(crate) diff: Diff,
    pub(crate) replaced: usize,
    pub(crate) matches: usize,
}

struct Replaced {
    text: String,
    /// Of the first replacements.
    spans: Vec<Span>,
    count: usize,
    matches: usize,
}

/// Any line end in `oldText` matches any in the file, and new lines end as most of the file's do.
pub(crate) fn apply(bytes: &[u8], edit: &EditFile) -> Result<Edited, Failure> {
    let encoding =
        named_or_detected(edit.charset.as_deref(), bytes, || TextEncoding::detect(bytes))?;
    let before = encoding.decode(bytes);
    let encoding = encoding.lossless(bytes, &before).ok_or_else(|| {
        let detail =
            "The file has bytes that are not text, and an edit would damage them. Use write_file.";
        Failure::new(WRONG_FORMAT, detail)
    })?;
    let Replaced { text, spans, count, matches } = replace(&before, edit)?;
    check_guess(encoding, &before, &edit.new_text)?;
    let diff = Diff::around(&before, &text, &spans, count);
    drop(before);
    let converted = match encode(encoding, &text)? {
        Cow::Owned(converted) => Some(converted),
        Cow::Borrowed(_) => None,
    };
    let mut edited = converted.unwrap_or_else(|| text.into_bytes());
    edited.splice(..0, bytes[..encoding.bom_bytes].iter().copied());
    Ok(Edited { bytes: edited, encoding, diff, replaced: count, matches })
}

/// The text as it has to be added to the file: UTF-8 at the end of a GBK or UTF-16 file would be
/// noise to whoever reads it.
pub(crate) fn addition(
    file: &File,
    text: &str,
    charset: Option<&str>,
) -> std::io::Result<(Vec<u8>, TextEncoding)> {
    let start = read_at(file, 0, SAMPLE_BYTES)?;
    // Any encoding without a BOM takes ASCII alike, so that needs no pass over a long log.
    let detected = TextEncoding::of_file(file, if text.is_ascii() { 0 } else { u64::MAX })?;
    let encoded = named_or_detected(charset, &start, || detected).and_then(|encoding| {
        check_guess(encoding, &encoding.decode(&start), text)?;
        Ok((encode(encoding, text)?.into_owned(), encoding))
    });
    encoded.map_err(std::io::Error::other)
}

/// The encoding that the caller named, or else the detected one.
pub(crate) fn named_or_detected(
    label: Option<&str>,
    start: &[u8],
    detect: impl FnOnce() -> Option<TextEncoding>,
) -> Result<TextEncoding, Failure> {
    match label.filter(|label| !label.is_empty() && !label.eq_ignore_ascii_case("auto")) {
        Some(label) => TextEncoding::named(label, start)
            .ok_or_else(|| Failure::invalid("That encoding is unknown. Try gbk, or leave it out.")),
        None => detect().ok_or_else(|| {
            let detail =
                "This is not a text file. If it is UTF-16 without a BOM, set charset to utf-16le.";
            Failure::new(WRONG_FORMAT, detail)
        }),
    }
}

pub(crate) fn encode(encoding: TextEncoding, text: &str) -> Result<Cow<'_, [u8]>, Failure> {
    encoding.encode(text).ok_or_else(|| {
        let detail = format!(
            "The file is in {}, which lacks a character of the new text. Leave that out, or write \
             the whole file as UTF-8 with write_file.",
            encoding.encoding.name()
        );
        Failure::new(WRONG_FORMAT, detail)
    })
}

/// On a doubtful guess, only ASCII and characters that the file has already are written: their
/// bytes are right whatever the encoding really is.
fn check_guess(encoding: TextEncoding, old: &str, new: &str) -> Result<(), Failure> {
    if encoding.certainty != Certainty::Doubtful {
        return Ok(());
    }
    let present: std::collections::HashSet<_> = old.chars().filter(|c| !c.is_ascii()).collect();
    if new.chars().all(|c| c.is_ascii() || present.contains(&c)) {
        return Ok(());
    }
    let name = encoding.encoding.name();
    let detail = format!(
        "The file may be in {name}, but that is only a guess, and a wrong one would spoil it, so \
         nothing was changed. If read_file shows it rightly, call again with charset={name}."
    );
    Err(Failure::new(WRONG_FORMAT, detail))
}

fn replace(text: &str, edit: &EditFile) -> Result<Replaced, Failure> {
    if ends_lines_with_cr(text) {
        let replaced = replace(&text.replace('\r', "\n"), edit)?;
        return Ok(Replaced { text: replaced.text.replace('\n', "\r"), ..replaced });
    }
    // Matching is done without the CRs. `dropped` has the offset of each LF that lost one.
    let dropped: Vec<_> = text.match_indices("\r\n").zip(0..).map(|((at, _), n)| at - n).collect();
    let plain: Cow<str> =
        if dropped.is_empty() { text.into() } else { text.replace("\r\n", "\n").into() };
    let original = |offset: usize| offset + dropped.partition_point(|&at| at < offset);
    let is_crlf = !dropped.is_empty() && 2 * dropped.len() > plain.matches('\n').count();
    let line_end = if is_crlf { "\r\n" } else { "\n" };
    let (old, new) = (edit.old_text.replace("\r\n", "\n"), edit.new_text.replace("\r\n", "\n"));

    let most = if edit.replace_all { usize::MAX } else { edit.count };
    let mut result = String::with_capacity(text.len() + 2 * new.len() + 4);
    let (mut spans, mut done, mut matches) = (Vec::new(), 0, 0);
    let mut substitute = |start: usize, end: usize, with: &str| {
        matches += 1;
        if matches <= most {
            result.push_str(&text[done..original(start)]);
            let new_start = result.len();
            result.push_str(&with.replace('\n', line_end));
            done = original(end);
            if spans.len() <= MAX_SPANS {
                spans.push(Span { old: original(start)..done, new: new_start..result.len() });
            }
        }
        if result.len() as u64 > 4 * MAX_EDITED_BYTES {
            return Err(Failure::new(TOO_LARGE, "The edit would make the file larger than 64 MB."));
        }
        Ok(())
    };
    if edit.regex {
        let regex = RegexBuilder::new(&old).multi_line(true).build().map_err(|error| {
            Failure::invalid(format!(
                "`oldText` is no valid regex: {}",
                shortened(&error.to_string(), 600)
            ))
        })?;
        let template = template(&new, &regex);
        for groups in regex.captures_iter(&plain) {
            let (whole, mut with) = (groups.get_match(), String::new());
            groups.expand(&template, &mut with);
            substitute(whole.start(), whole.end(), &with)?;
        }
    } else {
        plain.match_indices(&old).try_for_each(|(at, _)| substitute(at, at + old.len(), &new))?;
    }
    if matches == 0 {
        let detail = "oldText is not in the file. Read the file again and copy the text exactly, \
                      without line numbers.";
        return Err(Failure::new(NO_MATCH, detail));
    }
    Ok(Replaced { text: result + &text[done..], spans, count: matches.min(most), matches })
}

/// The regex crate reads `$1st` and `$HOME` as names of groups, and drops those that it lacks.
/// Here `$1` ends with its digits, and a `$` that names no group stays as it is.
fn template(text: &str, regex: &regex::Regex) -> String {
    let reference = regex::Regex::new(r"\$(?:\$|\{(\w+)\}|([0-9]+))?").expect("a valid regex");
    let is_group = |name: &&str| match name.parse::<usize>() {
        Ok(number) => number < regex.captures_len(),
        Err(_) => regex.capture_names().any(|known| known == Some(name)),
    };
    let rewrite = |found: &regex::Captures| match found
        .get(1)
        .or(found.get(2))
        .map(|group| group.as_str())
        .filter(is_group)
    {
        Some(group) => format!("${{{group}}}"),
        None if &found[0] == "$$" => "$$".into(),
        None => format!("${}", &found[0]),
    };
    reference.replace_all(text, rewrite).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn edited(text: &str, old: &str, new: &str, regex: bool) -> Option<String> {
        let (path, old_text, new_text) = (String::new(), old.into(), new.into());
        let edit = EditFile {
            path,
            old_text,
            new_text,
            replace_all: true,
            regex,
            count: 1,
            charset: None,
        };
        replace(text, &edit).ok().map(|replaced| replaced.text)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_crlf_file_is_edited_like_its_lf_twin(text in "[a字\n]{0,12}\n", old in "[a字\n]{1,2}", new in "[b\n]{0,3}") {
            let expected = text.contains(&old).then(|| text.replace(&old, &new));
            prop_assert_eq!(&edited(&text, &old, &new, false), &expected);
            let crlf = |text: String| text.replace('\n', "\r\n");
            prop_assert_eq!(edited(&crlf(text), &old, &new, false), expected.map(crlf));
        }
    }

    #[test]
    fn mixed_line_ends_outside_the_match_stay() {
        assert_eq!(edited("a\r\nb\nc\r\n", "b", "x\ny", false).unwrap(), "a\r\nx\r\ny\nc\r\n");
    }

    #[test]
    fn a_dollar_that_names_no_group_stays() {
        let result = edited("v1\r\n", r"v(\d)$", "$1st $HOME ${x} $5 $$ $", true);
        assert_eq!(result.unwrap(), "1st $HOME ${x} $5 $ $\r\n");
    }
}
