//! What an answer of "always" remembers of a command.

use super::{Kind, Part, Step, Word, lists, wrappers};
use crate::gate::rule::{Match, Subject};

/// Programs that only show things, whatever their arguments.
const VIEWERS: &str = "cat df du echo free getprop grep head id ls md5sum printf ps pwd sha256sum \
                       sleep stat tail uname uptime wc which whoami";
/// Programs whose first argument is no subcommand but what they work on.
const WORKERS: &str = "awk chgrp chmod chown cp curl dd install kill killall ln mkdir mount mv nc \
                       node perl pkill python python3 read rm rmdir rsync scp sed setprop shred \
                       sqlite3 ssh tar tee touch truncate umount unzip wget zip";

/// The command and its subcommand; failing that the very part; failing that the very line.
///
/// `narrowest` goes straight to the line. The flag that is returned says that it is the line.
pub(crate) fn habit(step: &Step, narrowest: bool) -> (Subject, bool) {
    let part = &step.part;
    let words = subcommand(part).map(|words| (words, Match::Prefix));
    let words = words.or(part.is_fixed().then_some((&part.words[..], Match::Exact)));
    let written = words.and_then(|(words, kind)| Some((written(part.kind, words)?, kind)));
    match written.filter(|_| !narrowest) {
        Some((command, kind)) => {
            (Subject::Command { command, kind, identity: Some(step.runs_as()) }, false)
        }
        None => {
            let (command, identity) = (step.line.to_string(), Some(step.identity));
            (Subject::Command { command, kind: Match::Exact, identity }, true)
        }
    }
}

fn subcommand(part: &Part) -> Option<&[Word]> {
    let program = part.words.first().filter(|it| it.fixed && part.kind == Kind::Program)?.program();
    let is_in = |names: &str| names.split(' ').any(|name| name == program);
    if is_in(WORKERS) || wrappers::wraps(&program) {
        return None;
    }
    let is_name = |word: &Word| {
        word.fixed
            && word.text.starts_with(|c: char| c.is_ascii_lowercase())
            && word.text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
    };
    // `cmd package` alone would take in `cmd package uninstall`.
    let words = part.words.get(..if program == "cmd" { 3 } else { 2 });
    let words = words.filter(|words| words[1..].iter().all(is_name));
    words.or(is_in(VIEWERS).then(|| &part.words[..1]))
}

/// The words as a rule's text, if it reads back as the same words.
fn written(kind: Kind, words: &[Word]) -> Option<String> {
    let quoted = words.iter().enumerate().map(|(index, Word { text, .. })| {
        let is_operator = index == 0 && kind == Kind::Redirection;
        let is_plain = |c: char| c.is_alphanumeric() || "-_./:=,+@%".contains(c);
        if is_operator || (!text.is_empty() && text.chars().all(is_plain)) {
            text.clone()
        } else {
            format!("'{}'", text.replace('\'', r"'\''"))
        }
    });
    let text = quoted.collect::<Vec<_>>().join(" ");
    (lists::read(&text, 0) == [Part::new(kind, words)]).then_some(text)
}
