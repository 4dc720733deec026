//! Finds the commands that other commands run.
//!
//! A wrapper stays a part of its own. So it cannot hide a command from a rule that denies, and it
//! gains nothing from a rule that allows what it wraps.

use super::lists::{KEYWORDS, OTHER_KEYWORDS};
use super::parser::{self, is_assignment};
use super::{CommandPart, MAX_DEPTH, MAX_PARTS, PartKind, Word, joined};

/// Programs that run their last arguments: the name, the options that stand alone, the options
/// that take a value, and how many operands come before the command.
const RUNNERS: [(&str, &str, &str, usize); 25] = [
    ("builtin", "", "", 0),
    ("busybox", "", "", 0),
    ("chroot", "", "", 1),
    ("chrt", "bfiorR", "", 1),
    ("command", "p", "", 0),
    ("doas", "n", "u", 0),
    ("env", "i0", "u", 0),
    ("exec", "cl", "a", 0),
    ("flock", "nsux", "w", 1),
    ("ionice", "t", "cn", 0),
    ("logwrapper", "adk", "", 0),
    ("nice", "", "n", 0),
    ("nohup", "", "", 0),
    ("nsenter", "aimnpuUF", "t", 0),
    ("run-as", "", "", 1),
    ("runcon", "", "", 1),
    ("setsid", "cdfw", "", 0),
    ("stdbuf", "", "eio", 0),
    ("strace", "cf", "eos", 0),
    ("sudo", "EHn", "gu", 0),
    ("taskset", "ac", "", 1),
    ("time", "pv", "", 0),
    ("timeout", "v", "ks", 1),
    ("toolbox", "", "", 0),
    ("toybox", "", "", 0),
];
const SHELLS: [&str; 8] = ["sh", "mksh", "bash", "dash", "ash", "ksh", "zsh", "rish"];
/// These run commands in ways that are not followed here.
const OPAQUE_RUNNERS: [&str; 8] =
    ["alias", "fc", "hash", "nameref", "script", "setpriv", "unshare", "watch"];
const SETTERS: [&str; 7] =
    ["export", "readonly", "local", "typeset", "declare", "integer", "global"];
/// Built-ins to which an argument can be arithmetic, in which an array index can run commands.
const ARITHMETIC_BUILT_INS: [&str; 12] = [
    "[", "test", "let", "read", "getopts", "unset", "set", "shift", "exit", "return", "ulimit",
    "break",
];
/// Variables whose value the shell takes for arithmetic, a prompt or a script.
const EVALUATED: &str = "BASHPID BASH_ENV COLUMNS ENV HISTSIZE KSHEGID KSHGID KSHUID LINENO LINES \
                         OPTIND PGRP PPID PS4 RANDOM SECONDS TMOUT USER_ID";

pub(super) fn unwrap_line(
    line: &str,
    is_elevated: bool,
    depth: usize,
    parts: &mut Vec<CommandPart>,
) {
    let mut unwrapper = Unwrapper { parts, is_elevated, depth };
    for part in parser::parse(line, depth) {
        match part.kind {
            PartKind::Program => unwrapper.program(&part.words),
            _ => unwrapper.add(part),
        }
    }
}

pub(super) fn takes_script(program: &str) -> bool {
    [&SHELLS[..], &OPAQUE_RUNNERS, &["su", "eval", "trap"]]
        .iter()
        .any(|names| names.contains(&program))
}

struct Unwrapper<'a> {
    parts: &'a mut Vec<CommandPart>,
    is_elevated: bool,
    depth: usize,
}

impl Unwrapper<'_> {
    fn program(&mut self, words: &[Word]) {
        let Some(first) = words.first() else { return };
        self.add(CommandPart::new(PartKind::Program, words));
        let name = first.program();
        let is_elevated =
            self.is_elevated || matches!(name.as_str(), "su" | "sudo" | "doas" | "rish");
        let mut inner = Unwrapper { parts: self.parts, is_elevated, depth: self.depth + 1 };
        let within_limits = inner.depth <= MAX_DEPTH && inner.parts.len() <= MAX_PARTS;
        if !within_limits || inner.look_inside(&name, words).is_none() {
            inner.add(CommandPart::unreadable("a command that another command runs"));
        }
    }

    /// Adds what the program runs. `None` if that cannot be determined.
    fn look_inside(&mut self, name: &str, words: &[Word]) -> Option<()> {
        let arguments = &words[1..];
        match name {
            "command"
                if arguments.first().is_some_and(|option| option.is("-v") || option.is("-V")) =>
            {
                Some(())
            }
            "eval" => self.script(after_options(arguments, "", "")?),
            "trap" => self.script(after_options(arguments, "", "")?.get(..1).unwrap_or_default()),
            "su" => {
                let at = arguments.iter().position(|word| word.is("-c"))?;
                let is_user = |word: &Word| word.fixed && !word.text.starts_with('-');
                arguments[..at].iter().all(|word| is_user(word) || word.is("-")).then_some(())?;
                // `su 0 sh -c …` names a program, where the other forms name only a user.
                (arguments[..at].iter().filter(|word| is_user(word)).count() <= 1).then_some(())?;
                self.script(&arguments[at + 1..])
            }
            "xargs" => {
                let command = after_options(arguments, "0rt", "nPs")?;
                let command = if command.is_empty() { &[Word::fixed("echo")] } else { command };
                self.command(&[command, &[Word { text: "…".into(), fixed: false }]].concat())
            }
            "find" => self.find(arguments),
            "." | "source" => self.script_file(words, arguments.first()?),
            _ if SHELLS.contains(&name) => {
                let operands = after_options(arguments, "celuvx", "")?;
                let options = &arguments[..arguments.len() - operands.len()];
                let first = operands.first().filter(|word| !word.text.starts_with(['+', '-']))?;
                if options.iter().any(|option| option.text.contains('c')) {
                    self.script(&operands[..1])
                } else {
                    self.script_file(words, first)
                }
            }
            _ if OPAQUE_RUNNERS.contains(&name) => None,
            _ if SETTERS.contains(&name) => arguments.iter().try_for_each(|word| {
                self.add(CommandPart::new(PartKind::Assignment, [word.clone()]));
                (is_assignment(&word.text) && name != "integer").then_some(())
            }),
            _ if ARITHMETIC_BUILT_INS.contains(&name) => {
                let is_plain = |word: &Word| word.fixed && !word.text.contains(['$', '`']);
                arguments.iter().all(is_plain).then_some(())
            }
            _ => match RUNNERS.iter().find(|runner| runner.0 == name) {
                Some(&(_, alone, with_value, operands)) => {
                    let rest = after_options(arguments, alone, with_value)?;
                    let (operands, command) = rest.split_at_checked(operands)?;
                    operands.iter().all(|word| word.fixed).then_some(())?;
                    // Without a command, these start a shell that reads its input.
                    let starts_shell =
                        command.is_empty() && matches!(name, "chroot" | "nsenter" | "run-as");
                    self.command(command).filter(|()| !starts_shell)
                }
                None => Some(()),
            },
        }
    }

    /// Words that are run as they are, after any `NAME=value`.
    fn command(&mut self, words: &[Word]) -> Option<()> {
        let start = words.iter().position(|word| !word.text.contains('=')).unwrap_or(words.len());
        let (assignments, command) = words.split_at(start);
        for word in assignments {
            self.add(CommandPart::new(PartKind::Assignment, [word.clone()]));
        }
        self.program(command);
        // `time` is a keyword in some shells, and takes a whole compound command.
        let is_odd = command.first().map(|word| word.text.as_str()).is_some_and(|first| {
            first.starts_with('-')
                || first == "for"
                || [&KEYWORDS[..], &OTHER_KEYWORDS].iter().any(|keywords| keywords.contains(&first))
        });
        (!is_odd && assignments.iter().all(|word| word.fixed && is_assignment(&word.text)))
            .then_some(())
    }

    /// Words that a shell reads again, as a line.
    fn script(&mut self, words: &[Word]) -> Option<()> {
        unwrap_line(&joined(words), self.is_elevated, self.depth, self.parts);
        words.iter().all(|word| word.fixed).then_some(())
    }

    /// A rule can allow a script file by naming it. No rule can allow what is piped to a shell.
    fn script_file(&mut self, words: &[Word], file: &Word) -> Option<()> {
        let is_stream = ["/dev/", "/proc/"].iter().any(|folder| file.text.contains(folder));
        (!is_stream)
            .then(|| self.add(CommandPart::new(PartKind::Unreadable("a script file"), words)))
    }

    fn find(&mut self, arguments: &[Word]) -> Option<()> {
        let mut words = arguments.iter();
        while words
            .any(|word| matches!(word.text.as_str(), "-exec" | "-execdir" | "-ok" | "-okdir"))
        {
            let mut command: Vec<Word> = Vec::new();
            for word in words.by_ref() {
                if word.is(";")
                    || (word.is("+") && command.last().is_some_and(|last| last.text == "{}"))
                {
                    break;
                }
                command
                    .push(Word { fixed: word.fixed && !word.text.contains("{}"), ..word.clone() });
            }
            self.command(&command)?;
        }
        // A variable, or a file's name that a pattern finds, could be `-exec`.
        arguments.iter().all(|word| word.fixed).then_some(())
    }

    fn add(&mut self, part: CommandPart) {
        let sets = |name| part.words[0].text.split(['=', '+']).next() == Some(name);
        let evaluates = part.kind == PartKind::Assignment && EVALUATED.split(' ').any(sets);
        self.parts.push(CommandPart { is_elevated: self.is_elevated, ..part });
        if evaluates {
            self.add(CommandPart::unreadable("a variable that the shell evaluates"));
        }
    }
}

/// The words after the options. `None` for an option that is not known, since it may take a value.
fn after_options<'a>(mut words: &'a [Word], alone: &str, with_value: &str) -> Option<&'a [Word]> {
    while let [word, rest @ ..] = words
        && let Some(letters) = word.text.strip_prefix('-')
    {
        word.fixed.then_some(())?;
        words = rest;
        match letters.trim_start_matches(|letter| alone.contains(letter)) {
            _ if letters == "-" => break,
            "" if !letters.is_empty() => {}
            last if !last.starts_with(|letter| with_value.contains(letter)) => return None,
            last if last.len() == 1 => {
                words = words.split_first().filter(|(value, _)| value.fixed)?.1
            }
            _ => {}
        }
    }
    Some(words)
}
