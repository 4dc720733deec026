//! Replaces text in a file, and leaves every other byte as it was.

use std::time::Duration;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::{EditFile, NO_MATCH, TOO_LARGE, WRONG_FORMAT};
use regex::RegexBuilder;
use similar::TextDiff;

use crate::text::encoding::{TextEncoding, ends_lines_with_cr};
use crate::text::shortened;

pub(crate) const MAX_EDITED_BYTES: u64 = 16_000_000;

pub(crate) struct Edited {
    pub(crate) bytes: Vec<u8>,
    pub(crate) before: String,
    pub(crate) after: String,
    pub(crate) replaced: usize,
    pub(crate) matches: usize,
}

/// Any line end in `oldText` matches any in the file, and new lines end as most of the file's do.
pub(crate) fn apply(bytes: &[u8], edit: &EditFile) -> Result<Edited, Failure> {
    let wrong = |detail: &str| Failure::new(WRONG_FORMAT, detail);
    let spelling = TextEncoding::detect(bytes).ok_or_else(|| wrong("This is not a text file."))?;
    let before = spelling.decode(bytes).into_owned();
    let spelling = spelling.lossless(bytes, &before).ok_or_else(|| {
        wrong(
            "The file has bytes that are not text, and an edit would damage them. Use write_file.",
        )
    })?;
    let (after, replaced, matches) = replace(&before, edit)?;
    let encoded = encode(spelling, &after)?;
    let bytes = [&bytes[..spelling.bom_bytes], &encoded].concat();
    Ok(Edited { bytes, before, after, replaced, matches })
}

pub(crate) fn encode(spelling: TextEncoding, text: &str) -> Result<Vec<u8>, Failure> {
    spelling.encode(text).map(Into::into).ok_or_else(|| {
        let detail = format!(
            "The file is in {}, which lacks a character of the new text. Leave that out, or write \
             the whole file as UTF-8 with write_file.",
            spelling.encoding.name()
        );
        Failure::new(WRONG_FORMAT, detail)
    })
}

/// A unified diff of at most `max_chars`.
pub(crate) fn diff(before: &str, after: &str, max_chars: usize) -> String {
    let mut config = TextDiff::configure();
    let diff = config.timeout(Duration::from_secs(2)).diff_lines(before, after);
    let text = diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string();
    let text = text.replace("\r\n", "\n");
    match text.chars().count().checked_sub(max_chars) {
        Some(rest @ 1..) => format!("{}\n[{rest} more characters]", shortened(&text, max_chars)),
        _ => text,
    }
}

/// The new text, the matches that were replaced, and the matches in all.
fn replace(text: &str, edit: &EditFile) -> Result<(String, usize, usize), Failure> {
    if ends_lines_with_cr(text) {
        let (result, replaced, matches) = replace(&text.replace('\r', "\n"), edit)?;
        return Ok((result.replace('\n', "\r"), replaced, matches));
    }
    // Matching is done without the CRs. `dropped` has the offset of each LF that lost one.
    let plain = text.replace("\r\n", "\n");
    let dropped: Vec<_> = text.match_indices("\r\n").zip(0..).map(|((at, _), n)| at - n).collect();
    let original = |offset: usize| offset + dropped.partition_point(|&at| at < offset);
    let line_end = if 2 * dropped.len() > plain.matches('\n').count() { "\r\n" } else { "\n" };
    let (old, new) = (edit.old_text.replace("\r\n", "\n"), edit.new_text.replace("\r\n", "\n"));

    let most = if edit.replace_all { usize::MAX } else { edit.count };
    let (mut result, mut done, mut matches) = (String::new(), 0, 0);
    let mut substitute = |start: usize, end: usize, with: &str| {
        matches += 1;
        if matches <= most {
            result.push_str(&text[done..original(start)]);
            result.push_str(&with.replace('\n', line_end));
            done = original(end);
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
    Ok((result + &text[done..], matches.min(most), matches))
}

/// The regex crate reads `$1st` and `$HOME` as names of groups, and drops those that it lacks.
/// Here `$1` ends with its digits, and a `$` that names no group stays as it is.
fn template(text: &str, regex: &regex::Regex) -> String {
    let reference = regex::Regex::new(r"\$(?:\$|\{(\w+)\}|([0-9]+))?").expect("a valid regex");
    let is_group = |name: &&str| match name.parse::<usize>() {
        Ok(number) => number < regex.captures_len(),
        Err(_) => regex.capture_names().any(|it| it == Some(name)),
    };
    let rewrite = |found: &regex::Captures| match found
        .get(1)
        .or(found.get(2))
        .map(|it| it.as_str())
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
        let edit = EditFile { path, old_text, new_text, replace_all: true, regex, count: 1 };
        replace(text, &edit).ok().map(|(text, ..)| text)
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
