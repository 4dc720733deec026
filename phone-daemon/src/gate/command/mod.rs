//! Takes a command line apart into the steps that the gate judges one by one.
//!
//! The reader covers what `mksh`, `dash` and `bash` agree on. It never guesses: for anything else
//! it adds a step that is [`Kind::Unreadable`], which could be any command at all.

mod lists;
mod pattern;
mod reach;
mod remembered;
mod words;
mod wrappers;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use huahua_protocol::{Text, say};
use serde::{Serialize, Serializer};

use super::rule::{Match, Rule, Subject};
use super::{Place, RunAs};
use crate::text::{shortened, visible};
pub(super) use pattern::Fit;
pub(crate) use pattern::Pattern;
pub(super) use remembered::remembered;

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

/// A line as it will be run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Job {
    pub(crate) line: String,
    pub(crate) cwd: PathBuf,
    pub(crate) identity: RunAs,
    pub(crate) time_limit: Option<Duration>,
}

/// A part, with the job that it is in.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) part: Part,
    pub(crate) job: Arc<Job>,
    pub(super) reach: reach::Reach,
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

/// `resolve` tells where an absolute path leads, and whether anything is there. Blocking.
pub(crate) fn steps(job: &Arc<Job>, resolve: impl Fn(&Path) -> Option<(Place, bool)>) -> Vec<Step> {
    let mut finder = reach::Finder::new(&job.cwd, &resolve);
    let step = |part: Part| Step { reach: finder.reach_of(&part), part, job: job.clone() };
    parts(&job.line).into_iter().map(step).collect()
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

    /// The bare name of its program, if that is certain.
    fn program(&self) -> Option<String> {
        self.words
            .first()
            .filter(|word| word.fixed && self.kind == Kind::Program)
            .map(Word::program)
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
        if self.part.raised { RunAs::Root } else { self.job.identity }
    }

    fn line(&self) -> &str {
        trimmed(&self.job.line)
    }

    /// Whether it runs as the step did for which a rule was remembered: in the same folder, and
    /// with no variable or pattern after a remembered prefix.
    pub(super) fn is_as_in(&self, rule: &Rule) -> bool {
        let Subject::Command { kind, cwd, .. } = &rule.subject else { return false };
        cwd.as_ref().is_none_or(|cwd| *cwd == self.job.cwd)
            && (!rule.is_approval() || *kind == Match::Exact || self.part.is_fixed())
    }

    /// The runs of letters, digits, dots and underscores in its words: any may be a package name.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let is_between = |c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_';
        let names = self.part.words.iter().flat_map(move |word| word.text.split(is_between));
        names.filter(|name| name.contains('.'))
    }

    pub(super) fn text(&self) -> Text {
        let (text, who) = (visible(&shortened(&joined(&self.part.words), 200)), self.runs_as());
        let what = match self.part.kind {
            Kind::Program => say!("run `{text}`", "运行 `{text}`"),
            Kind::Assignment => say!("set `{text}`", "设置 `{text}`"),
            Kind::Redirection => say!("redirect `{text}`", "重定向 `{text}`"),
            Kind::Unreadable(what) => {
                say!("run what cannot be read ({what})", "运行无法解析的命令")
            }
        };
        say!("{what} as {who}", "{what}（身份：{who}）", what = what, who = who.title())
    }
}

/// Leaves out the line, which every step would repeat.
impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} as {}", self.part, self.job.identity)
    }
}

/// The journal keeps only the program, since an argument may be a secret.
impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let program = self.part.words.first().filter(|_| self.part.kind == Kind::Program);
        let program = program.map(|word| shortened(&word.program(), 40));
        serde_json::json!({ "program": program, "identity": self.runs_as() }).serialize(serializer)
    }
}
