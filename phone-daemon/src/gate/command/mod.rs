//! Takes a command line apart into the steps that the gate judges one by one.
//!
//! The parser covers what `mksh`, `dash` and `bash` agree on. It never guesses: for anything else
//! it adds a step that is [`PartKind::Unreadable`], which could be any command at all.

mod lists;
mod parser;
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
pub(crate) use pattern::Pattern;
pub(super) use pattern::Specificity;
pub(super) use remembered::remembered;

/// Linux takes no single argument over 128 KiB.
pub(crate) const MAX_LINE_BYTES: usize = 100_000;
const MAX_PARTS: usize = 1_000;
/// Of substitutions, subshells and wrappers inside each other.
const MAX_DEPTH: usize = 16;

/// One thing that a line does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CommandPart {
    pub(crate) kind: PartKind,
    pub(crate) words: Vec<Word>,
    /// Whether it is behind `su` or the like, and so has another identity than its line.
    is_elevated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartKind {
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
pub(crate) struct ShellJob {
    pub(crate) line: String,
    pub(crate) cwd: PathBuf,
    pub(crate) identity: RunAs,
    pub(crate) time_limit: Option<Duration>,
}

/// A part, with the job that it is in.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct CommandStep {
    pub(crate) part: CommandPart,
    pub(crate) job: Arc<ShellJob>,
    pub(super) reach: reach::ReachablePaths,
}

/// Every part of the line. What a wrapper such as `sh -c` runs comes after the wrapper.
pub(crate) fn parts(line: &str) -> Vec<CommandPart> {
    let mut parts = Vec::new();
    wrappers::unwrap_line(line, false, 0, &mut parts);
    if parts.len() > MAX_PARTS {
        parts.truncate(MAX_PARTS);
        parts.push(CommandPart::unreadable("a line with too many parts"));
    }
    parts
}

/// `resolve` tells where an absolute path leads, and whether anything is there. Blocking.
pub(crate) fn steps(
    job: &Arc<ShellJob>,
    resolve: impl Fn(&Path) -> Option<(Place, bool)>,
) -> Vec<CommandStep> {
    let mut finder = reach::PathFinder::new(&job.cwd, &resolve);
    let step =
        |part: CommandPart| CommandStep { reach: finder.reach_of(&part), part, job: job.clone() };
    parts(&job.line).into_iter().map(step).collect()
}

/// Without the blanks around it, as the shell counts blanks.
pub(crate) fn trimmed(line: &str) -> &str {
    line.trim_matches([' ', '\t', '\n'])
}

impl CommandPart {
    fn new(kind: PartKind, words: impl Into<Vec<Word>>) -> Self {
        Self { kind, words: words.into(), is_elevated: false }
    }

    fn unreadable(what: &'static str) -> Self {
        Self::new(PartKind::Unreadable(what), [])
    }

    /// The file that a redirection opens, and whether it writes to it.
    pub(crate) fn file(&self) -> Option<(&Word, bool)> {
        let (PartKind::Redirection, [operator, target]) = (self.kind, &self.words[..]) else {
            return None;
        };
        let copies = operator.text.ends_with('&')
            && (target.text == "-" || target.text.parse::<u8>().is_ok());
        let opens = !copies && !operator.text.contains("<<") && !target.is("/dev/null");
        opens.then(|| (target, operator.text.contains('>')))
    }

    /// Whether a shell may read its arguments again, as a line.
    pub(crate) fn takes_script(&self) -> bool {
        self.kind == PartKind::Program
            && self.words.iter().any(|word| wrappers::takes_script(&word.program()))
    }

    /// The bare name of its program, if that is certain.
    fn program(&self) -> Option<String> {
        self.words
            .first()
            .filter(|word| word.fixed && self.kind == PartKind::Program)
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

    /// As a program's name: without its folder, and in lower case, since shared storage ignores case.
    fn program(&self) -> String {
        self.text.rsplit('/').next().unwrap_or_default().to_lowercase()
    }
}

fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

impl CommandStep {
    fn runs_as(&self) -> RunAs {
        if self.part.is_elevated { RunAs::Root } else { self.job.identity }
    }

    fn line(&self) -> &str {
        trimmed(&self.job.line)
    }

    /// Whether it meets the extra conditions of a remembered answer: the same working folder, and
    /// no variable or pattern after a remembered prefix.
    pub(super) fn meets_conditions_of(&self, rule: &Rule) -> bool {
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
            PartKind::Program => say!("run `{text}`", "运行 `{text}`"),
            PartKind::Assignment => say!("set `{text}`", "设置 `{text}`"),
            PartKind::Redirection => say!("redirect `{text}`", "重定向 `{text}`"),
            PartKind::Unreadable(what) => {
                say!("run what cannot be read ({what})", "运行无法解析的命令")
            }
        };
        say!("{what} as {who}", "{what}（身份：{who}）", what = what, who = who.title())
    }
}

/// Leaves out the line, which every step would repeat.
impl fmt::Debug for CommandStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} as {}", self.part, self.job.identity)
    }
}

/// The journal keeps only the program, since an argument may be a secret.
impl Serialize for CommandStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let program = self.part.words.first().filter(|_| self.part.kind == PartKind::Program);
        let program = program.map(|word| shortened(&word.program(), 40));
        serde_json::json!({ "program": program, "identity": self.runs_as() }).serialize(serializer)
    }
}
