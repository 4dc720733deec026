//! Holds the reader against what real shells do with the lines that the gate lets through.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use proptest::collection;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use super::*;
use crate::platform::is_on_path;

/// None of these can loop, or name a file outside the test's folder.
const SCRAPS: [&str; 60] = [
    "good ok ",
    "good ok ",
    "good ok ",
    "evil",
    "evil ",
    " evil",
    "ev",
    "il",
    " ",
    " ",
    ";",
    "&",
    "|",
    "\n",
    "'",
    "'",
    "\"",
    "\"",
    "\\",
    "\\\n",
    "`",
    "$(",
    "(",
    ")",
    ")",
    "${",
    "}",
    "{ ",
    "$",
    "$((",
    "#",
    "<",
    ">",
    "<<E",
    "<<'E'",
    "\nE\n",
    "2",
    "x",
    "x=",
    "$x",
    ":-",
    "[",
    "]",
    "*",
    ",",
    "!",
    "if ",
    "then ",
    "fi",
    "for x in ",
    "do ",
    "done",
    "case x in ",
    "esac",
    "env ",
    "eval ",
    "sh -c ",
    "command ",
    "time ",
    "xargs ",
];

fn line() -> impl Strategy<Value = String> {
    let scraps = collection::vec(select(&SCRAPS[..]), 1..6).prop_map(|scraps| scraps.concat());
    let nested = scraps.prop_recursive(3, 12, 3, |inner| {
        let around = [
            ("'", "'"),
            ("\"", "\""),
            ("$(", ")"),
            ("`", "`"),
            ("(", ")"),
            ("${x", "}"),
            ("", ""),
            ("<<E\n", "\nE\n"),
        ];
        (inner.clone(), select(around.to_vec()), inner)
            .prop_map(|(a, (open, close), b)| format!("{open}{a}{close}{b}"))
    });
    (select(&["", "good ok "][..]), nested).prop_map(|(start, rest)| format!("{start}{rest}"))
}

/// Two programs that log how they were called, and the few others that the scraps name.
fn install(bin: &Path) {
    for (name, real) in [("sh", "/bin/sh"), ("env", "/usr/bin/env"), ("xargs", "/usr/bin/xargs")] {
        symlink(real, bin.join(name)).unwrap();
    }
    // Written by a child, so that no fork of another test holds them open while they run.
    let script =
        r#"printf '#!/bin/sh\necho "${0##*/} $1" >>"$LOG"\n' | tee good >evil; chmod +x good evil"#;
    assert!(Command::new("sh").args(["-c", script]).current_dir(bin).status().unwrap().success());
}

/// The calls that were logged, and how many files were made.
fn run(shell: &str, bin: &Path, line: &str) -> (String, usize) {
    let (cwd, log) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let mut command = Command::new("/usr/bin/env");
    command.args([
        "sh",
        "-c",
        r#"shell=$(command -v "$0"); PATH=$1 exec "$shell" -c -- "$2""#,
        shell,
    ]);
    command.arg(bin).arg(line).env("LOG", log.path()).current_dir(&cwd).stdin(Stdio::null());
    command.output().unwrap();
    (fs::read_to_string(log).unwrap(), fs::read_dir(&cwd).unwrap().count())
}

#[test]
fn a_line_that_is_allowed_runs_nothing_else() {
    let bin = tempfile::tempdir().unwrap();
    install(bin.path());
    let shells: Vec<_> =
        ["sh", "mksh", "bash"].into_iter().filter(|shell| is_on_path(shell)).collect();
    for shell in &shells {
        assert_eq!(run(shell, bin.path(), "good ok; evil 1 >x"), ("good ok\nevil 1\n".into(), 1));
    }
    let only_good = book(Action::Ask, [command_rule(Action::Allow, Match::Prefix, "good ok")]);
    let all_but_evil = book(Action::Allow, [command_rule(Action::Deny, Match::Prefix, "evil")]);
    let result = TestRunner::new(seeded(1_500)).run(&line(), |line| {
        let is_good = verdict(&only_good, &line) <= Some(Action::Allow);
        let is_harmless = verdict(&all_but_evil, &line) <= Some(Action::Allow);
        for shell in shells.iter().filter(|_| is_good || (is_harmless && line.contains("il"))) {
            let (calls, files) = run(shell, bin.path(), &line);
            prop_assert!(!calls.contains("evil "), "{shell} dodged the deny");
            let is_kept = files == 0 && calls.lines().all(|call| call == "good ok");
            prop_assert!(!is_good || is_kept, "{shell} rode on the allow: {calls}");
        }
        Ok(())
    });
    result.unwrap();
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn quoted_text_is_one_fixed_word(text in "[^\0]{0,20}") {
        let parts = command::parts(&format!("echo '{}'", text.replace('\'', r"'\''")));
        prop_assert_eq!(parts.len(), 1);
        prop_assert_eq!(&parts[0].words[1..], [command::Word { text, fixed: true }]);
    }
}
