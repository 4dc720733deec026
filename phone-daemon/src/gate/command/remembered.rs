//! What a remembered answer covers of a command.
//!
//! Arguments decide which files and apps a command touches. So further arguments are allowed only
//! to the few commands that can touch none, and all else is remembered with its exact words.

use super::{CommandPart, CommandStep, PartKind, Word, parser, parts};
use crate::gate::rule::{Match, Subject};

/// Commands that open no file and change nothing, whatever their arguments.
const HARMLESS: [&str; 13] = [
    "cmd package list",
    "echo",
    "free",
    "getprop",
    "id",
    "pm list",
    "ps",
    "pwd",
    "settings get",
    "settings list",
    "sleep",
    "uname",
    "uptime",
];
/// Programs whose arguments say all that they do: they take no commands or names from their input.
const PLAIN: &str = "am cat cmd cp cut date df du dumpsys grep head input logcat ls md5sum mkdir mv \
                     pm rm rmdir settings sha256sum sort stat tail touch tr uniq wc which whoami wm";

/// The subject of the rule to store, and whether that is the whole line.
///
/// It is the first that applies of: a harmless command with any arguments, this exact part, and
/// this exact line. `narrowest` skips to the line.
pub(crate) fn remembered(step: &CommandStep, narrowest: bool) -> (Subject, bool) {
    let (part, cwd) = (&step.part, Some(step.job.cwd.clone()));
    let identity = Some(step.runs_as());
    if !narrowest && part.is_fixed() {
        if let Some(prefix) = harmless_prefix(part) {
            let (command, kind) = (prefix.into(), Match::Prefix);
            return (Subject::Command { command, kind, identity, cwd: None }, false);
        }
        let stands_alone = is_plain(part) && !parts(step.line()).iter().any(changes_later_parts);
        if let Some(command) = written(part.kind, &part.words).filter(|_| stands_alone) {
            return (Subject::Command { command, kind: Match::Exact, identity, cwd }, false);
        }
    }
    let (command, identity) = (step.line().to_owned(), Some(step.job.identity));
    (Subject::Command { command, kind: Match::Exact, identity, cwd }, true)
}

pub(super) fn harmless_prefix(part: &CommandPart) -> Option<&'static str> {
    HARMLESS.into_iter().find(|prefix| {
        let mut words = part.words.iter();
        part.kind == PartKind::Program
            && prefix.split(' ').all(|wanted| words.next().is_some_and(|word| word.is(wanted)))
    })
}

fn is_plain(part: &CommandPart) -> bool {
    let is_listed = |program: String| PLAIN.split(' ').any(|name| name == program);
    part.kind == PartKind::Redirection || part.program().is_some_and(is_listed)
}

fn changes_later_parts(part: &CommandPart) -> bool {
    part.kind == PartKind::Assignment || part.program().is_some_and(|program| program == "cd")
}

/// The words as a rule's text, if it reads back as the same words.
fn written(kind: PartKind, words: &[Word]) -> Option<String> {
    let quoted = words.iter().enumerate().map(|(index, Word { text, .. })| {
        let is_operator = index == 0 && kind == PartKind::Redirection;
        let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,+@%".contains(c);
        if is_operator || (!text.is_empty() && text.chars().all(is_plain)) {
            text.clone()
        } else {
            format!("'{}'", text.replace('\'', r"'\''"))
        }
    });
    let text = quoted.collect::<Vec<_>>().join(" ");
    (parser::parse(&text, 0) == [CommandPart::new(kind, words)]).then_some(text)
}
