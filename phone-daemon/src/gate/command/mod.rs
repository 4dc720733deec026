//! Takes a command line apart into the steps that the gate judges one by one.
//!
//! The reader covers what `mksh`, `dash` and `bash` agree on. It never guesses: for anything else
//! it adds a step that is [`Kind::Unreadable`], which could be any command at all.

mod habit;
mod lists;
mod pattern;
mod words;
mod wrappers;

use std::fmt;
use std::sync::Arc;

use super::RunAs;
use crate::text::shortened;
pub(super) use habit::habit;
pub(super) use pattern::Fit;
pub(crate) use pattern::Pattern;

/// Linux takes no single argument over 128 KiB.
pub(crate) const MAX_LINE_BYTES: usize = 100_000;
const MAX_PARTS: usize = 1_000;
/// Of substitutions, subshells and wrappers inside each other.
const MAX_DEPTH: usize = 16;

/// One thing that a line does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub(crate) kind: Kind,
    pub(crate) words: Vec<Word>,
    /// Whether it is behind `su` or the like, and so has another identity than its line.
    raised: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A program and its arguments.
    Program,
    /// One word, `NAME=value`.
    Assignment,
    /// An operator and its target.
    Redirection,
    /// Says what could not be read. It has words only if they name a script file.
    Unreadable(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes.
    pub(crate) text: String,
    /// False if a variable, a substitution or a pattern can make it something else.
    pub(crate) fixed: bool,
}

/// A part, with the line that it is in and the identity that the line starts with.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) part: Part,
    identity: RunAs,
    line: Arc<str>,
}

/// Every part of the line. What a wrapper such as `sh -c` runs comes after the wrapper.
pub(crate) fn parts(line: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    wrappers::unwrap_line(line, false, 0, &mut parts);
    if parts.len() > MAX_PARTS {
        parts.truncate(MAX_PARTS);
        parts.push(Part::unreadable("a line with too many parts"));
    }
    parts
}

pub(crate) fn steps(line: &str, identity: RunAs) -> Vec<Step> {
    let whole: Arc<str> = trimmed(line).into();
    parts(line).into_iter().map(|part| Step { part, identity, line: whole.clone() }).collect()
}

/// Without the blanks around it, as the shell counts blanks.
pub(crate) fn trimmed(line: &str) -> &str {
    line.trim_matches([' ', '\t', '\n'])
}

impl Part {
    fn new(kind: Kind, words: impl Into<Vec<Word>>) -> Self {
        Self { kind, words: words.into(), raised: false }
    }

    fn unreadable(what: &'static str) -> Self {
        Self::new(Kind::Unreadable(what), [])
    }

    /// The file that a redirection opens, and whether it writes to it.
    pub(crate) fn file(&self) -> Option<(&Word, bool)> {
        let (Kind::Redirection, [operator, target]) = (self.kind, &self.words[..]) else {
            return None;
        };
        let copies = operator.text.ends_with('&')
            && (target.text == "-" || target.text.parse::<u8>().is_ok());
        let opens = !copies && !operator.text.contains("<<") && !target.is("/dev/null");
        opens.then(|| (target, operator.text.contains('>')))
    }

    /// Whether a shell may read its arguments again, as a line.
    pub(crate) fn takes_script(&self) -> bool {
        self.kind == Kind::Program
            && self.words.iter().any(|it| wrappers::takes_script(&it.program()))
    }

    fn is_fixed(&self) -> bool {
        self.words.iter().all(|word| word.fixed)
    }
}

impl Word {
    fn fixed(text: impl Into<String>) -> Self {
        Self { text: text.into(), fixed: true }
    }

    fn is(&self, text: &str) -> bool {
        self.fixed && self.text == text
    }

    /// As a program's name: without its folder, and in lower case, since shared storage has none.
    fn program(&self) -> String {
        self.text.rsplit('/').next().unwrap_or_default().to_lowercase()
    }
}

fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

impl Step {
    fn runs_as(&self) -> RunAs {
        if self.part.raised { RunAs::Root } else { self.identity }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, who) = (shortened(&joined(&self.part.words), 200), self.runs_as());
        match self.part.kind {
            Kind::Program => write!(f, "run `{text}` as {who}"),
            Kind::Assignment => write!(f, "set `{text}` as {who}"),
            Kind::Redirection => write!(f, "redirect `{text}` as {who}"),
            Kind::Unreadable(what) => write!(f, "run what cannot be read ({what}) as {who}"),
        }
    }
}

/// Leaves out the line, which every step would repeat.
impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} as {}", self.part, self.identity)
    }
}
