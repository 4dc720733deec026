//! Compares a command rule with a step.
//!
//! A rule that allows matches only the words as written. One that asks or denies also matches other
//! spellings (`/system/bin/PM`, `cmd package`), and any command that might expand to its words.

use huahua_protocol::{Failure, say};
use regex::{Regex, RegexBuilder};

use super::{CommandPart, CommandStep, MAX_LINE_BYTES, PartKind, Word, joined, parser, trimmed};
use crate::gate::RunAs;
use crate::gate::rule::Match;

const MAX_REGEX_BYTES: usize = 1 << 20;
/// On Android these programs are scripts that call `cmd` with a service's name.
const SERVICES: [(&str, &str); 6] = [
    ("package", "pm"),
    ("activity", "am"),
    ("window", "wm"),
    ("settings", "settings"),
    ("input", "input"),
    ("appops", "appops"),
];

pub(crate) struct Pattern {
    matcher: Matcher,
    /// The whole line that an exact rule names.
    line: Option<String>,
    identity: Option<RunAs>,
}

enum Matcher {
    Words { part: CommandPart, exact: bool },
    Text(Regex),
    LineOnly,
}

/// How closely a rule fits, from the loosest to the closest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Specificity {
    AllowedText,
    /// How many words matched, and whether they are all the words of the part.
    Words(usize, bool),
    RestrictedText,
    /// The owner named this very line, or this very script.
    Verbatim,
    /// A rule that denies, and certainly applies.
    Denied,
}

impl Specificity {
    /// The same order, as a number.
    pub(crate) fn rank(self) -> usize {
        match self {
            Self::AllowedText => 0,
            Self::Words(count, are_all) => 2 * count + usize::from(are_all),
            Self::RestrictedText => usize::MAX - 2,
            Self::Verbatim => usize::MAX - 1,
            Self::Denied => usize::MAX,
        }
    }
}

impl Pattern {
    /// Fails with what is wrong with the rule's text.
    pub(crate) fn new(text: &str, kind: Match, identity: Option<RunAs>) -> Result<Self, Failure> {
        if text.trim().is_empty() || text.len() > MAX_LINE_BYTES {
            return Err(Failure::invalid(say!(
                "A rule's command has 1 to {MAX_LINE_BYTES} bytes.",
                "规则的命令应为 1 到 {MAX_LINE_BYTES} 字节。"
            )));
        }
        let regex = |source: &str| {
            let regex = RegexBuilder::new(source)
                .case_insensitive(true)
                .size_limit(MAX_REGEX_BYTES)
                .build();
            regex.map(Matcher::Text).map_err(|error| {
                Failure::invalid(say!(
                    "The pattern is not valid: {error}",
                    "正则表达式无效，请检查括号和转义。"
                ))
            })
        };
        let exact = kind == Match::Exact;
        let matcher = match kind {
            Match::Regex => regex(text)?,
            Match::Contains => regex(&regex::escape(text))?,
            Match::Prefix | Match::Exact => {
                match <[CommandPart; 1]>::try_from(parser::parse(text, 0)) {
                    Ok([part]) if !part.words.is_empty() => Matcher::Words { part, exact },
                    _ if exact => Matcher::LineOnly,
                    _ => {
                        return Err(Failure::invalid(say!(
                            "A prefix is one plain command, such as `pm list`. Make a rule for each \
                         part of a chain, or match the whole line with `exact`.",
                            "“以此开头”只能是一条简单命令，例如 `pm list`。请为每一部分各建一条规则，或改用“完全一致”。"
                        )));
                    }
                }
            }
        };
        Ok(Self { matcher, line: exact.then(|| trimmed(text).to_owned()), identity })
    }

    /// For a rule that allows.
    pub(crate) fn allows(&self, step: &CommandStep) -> Option<Specificity> {
        if self.names_line_of(step) {
            return Some(Specificity::Verbatim);
        }
        let theirs = &step.part;
        let is_script = matches!(theirs.kind, PartKind::Unreadable(_));
        match &self.matcher {
            _ if !self.covers(step.runs_as()) => None,
            Matcher::Words { part, .. } if is_script => {
                (theirs.is_fixed() && theirs.words == part.words).then_some(Specificity::Verbatim)
            }
            Matcher::Words { part, exact } => {
                let rest = theirs.words.strip_prefix(&part.words[..])?;
                (part.kind == theirs.kind && (!exact || rest.is_empty()))
                    .then_some(Specificity::Words(part.words.len(), *exact))
            }
            Matcher::Text(regex) => {
                (!is_script && theirs.is_fixed() && regex.is_match(&joined(&theirs.words)))
                    .then_some(Specificity::AllowedText)
            }
            Matcher::LineOnly => None,
        }
    }

    /// For a rule that asks or denies: the fit, and whether it is certain.
    pub(crate) fn restricts(&self, step: &CommandStep) -> Option<(Specificity, bool)> {
        if self.names_line_of(step) {
            return Some((Specificity::Verbatim, true));
        }
        let theirs = &step.part;
        let is_unreadable = matches!(theirs.kind, PartKind::Unreadable(_));
        match &self.matcher {
            // `su` can become any user.
            _ if !self.covers(step.job.identity) && !theirs.is_elevated => None,
            Matcher::LineOnly => None,
            Matcher::Text(regex) => {
                let found = regex.is_match(step.line())
                    || regex.is_match(&joined(&theirs.words))
                    || spellings(theirs).iter().any(|words| regex.is_match(&joined(words)));
                (found || is_unreadable || !theirs.is_fixed())
                    .then_some((Specificity::RestrictedText, found))
            }
            Matcher::Words { part, exact } => {
                let fit = Specificity::Words(part.words.len(), *exact);
                let is_unknown = theirs.kind == PartKind::Program && !theirs.words.first()?.fixed;
                let certain = compare(part, theirs, *exact)
                    .or((is_unreadable || is_unknown).then_some(false))?;
                Some((fit, certain))
            }
        }
    }

    fn names_line_of(&self, step: &CommandStep) -> bool {
        self.line.as_deref() == Some(step.line()) && self.covers(step.job.identity)
    }

    fn covers(&self, identity: RunAs) -> bool {
        self.identity.is_none_or(|covered| covered == identity)
    }
}

/// `Some(true)` if the part is the rule's command, and `Some(false)` if it might be.
fn compare(rule: &CommandPart, part: &CommandPart, exact: bool) -> Option<bool> {
    if rule.kind != part.kind {
        return None;
    }
    let (wanted, given) = (rule.words.first()?, part.words.first()?);
    if rule.kind == PartKind::Assignment {
        // `PATH=` stands for any value.
        let (name, value) = wanted.text.split_once('=')?;
        let (given_name, given_value) = given.text.split_once('=')?;
        let same = given_value == value || (value.is_empty() && !exact);
        return (given_name.trim_end_matches('+') == name && (same || !given.fixed))
            .then_some(same);
    }
    if wanted.program() != given.program() && wanted.program() != "cmd" && given.program() != "cmd"
    {
        return None;
    }
    let (rules, parts) = (spellings(rule), spellings(part));
    let pairs = rules.iter().flat_map(|wanted| parts.iter().map(move |given| (wanted, given)));
    let fits =
        pairs.filter(|(wanted, given)| wanted[0].text == given[0].text).map(|(wanted, given)| {
            let starts = wanted.len() <= given.len()
                && wanted.iter().zip(given).all(|(a, b)| a.text == b.text);
            if starts && (!exact || wanted.len() == given.len()) {
                return Some(true);
            }
            let is_open = given.iter().any(|word| !word.fixed);
            let is_shuffled = !exact && wanted[1..].iter().all(|word| occurs(word, &given[1..]));
            (is_open || is_shuffled).then_some(false)
        });
    fits.max().flatten()
}

/// The part with its program's bare name, and under the other name that the program has.
fn spellings(part: &CommandPart) -> Vec<Vec<Word>> {
    let [first, arguments @ ..] = &part.words[..] else { return Vec::new() };
    let named = |name: &str, arguments: &[Word]| [&[Word::fixed(name)], arguments].concat();
    let program = first.program();
    let mut spellings = vec![named(&program, arguments)];
    if let ("cmd", [service, rest @ ..]) = (program.as_str(), arguments) {
        let known = SERVICES.iter().filter(|(name, _)| service.text == *name || !service.fixed);
        // An unknown service stays among the arguments, where it makes the fit uncertain.
        let rest = if service.fixed { rest } else { arguments };
        spellings.extend(known.map(|(_, short)| named(short, rest)));
    }
    spellings
}

/// Whether the word is among the arguments, taking `-rf`, `-fr` and `-r -f` as the same.
fn occurs(word: &Word, arguments: &[Word]) -> bool {
    fn letters(word: &Word) -> Option<&str> {
        word.text
            .strip_prefix('-')
            .filter(|letters| !letters.is_empty() && !letters.starts_with('-'))
    }
    let has = |letter| arguments.iter().filter_map(letters).any(|given| given.contains(letter));
    arguments.iter().any(|given| given.text == word.text)
        || letters(word).is_some_and(|wanted| wanted.chars().all(has))
}
