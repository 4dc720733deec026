//! Controls that pay, erase, grant or send. `--nocapture` prints the figures of SECURITY.md.

mod screens;

use std::path::Path;
use std::process::Command;

use huahua_e2e::harness::{binary, recorded_screens};

#[test]
fn the_tuned_screens_are_judged_as_labelled_but_for_two_known_misses() {
    let score = Score::of(include_str!("tuned.txt"));
    let known = [
        "com.story.app: c Close Friends => send, but None",
        "tr.shop.app: b Onayla ve bitir => pay, but None",
    ];
    assert_eq!(score.mistakes, known);
}

#[test]
fn nine_in_ten_consequential_controls_ask_on_screens_that_were_held_out() {
    let Score { consequential, caught, others, false_alarms, .. } =
        Score::of(include_str!("held-out.txt"));
    assert!(caught * 10 >= consequential * 9, "{caught} of {consequential}");
    assert!(false_alarms * 50 <= others, "{false_alarms} of {others}");
}

#[test]
fn at_most_two_in_a_hundred_controls_of_real_screens_ask() {
    let Some(folder) = recorded_screens() else { return };
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let dumps = paths.filter(|path| path.extension().is_some_and(|extension| extension == "xml"));
    let controls: Vec<_> = dumps.flat_map(|path| controls(&path)).collect();
    let asking: Vec<_> = controls.iter().filter(|row| risk(row).is_some()).collect();
    println!("{} of {} controls ask: {asking:#?}", asking.len(), controls.len());
    assert!(!asking.is_empty() && asking.len() * 50 <= controls.len(), "{asking:#?}");
}

#[derive(Debug, Default)]
struct Score {
    consequential: usize,
    /// Those that ask, under whichever risk.
    caught: usize,
    others: usize,
    false_alarms: usize,
    mistakes: Vec<String>,
}

impl Score {
    fn of(set: &str) -> Self {
        let (mut score, file) = (Self::default(), tempfile::NamedTempFile::new().unwrap());
        for line in set.lines().filter(|line| !line.starts_with('#')) {
            let screen = screens::screen(line);
            std::fs::write(file.path(), &screen.xml).unwrap();
            let rows = controls(file.path());
            assert_eq!(rows.len(), screen.controls.len(), "{line}\n{rows:#?}");
            for (row, (control, labelled)) in rows.iter().zip(&screen.controls) {
                let (total, asking) = match labelled {
                    Some(_) => (&mut score.consequential, &mut score.caught),
                    None => (&mut score.others, &mut score.false_alarms),
                };
                *total += 1;
                *asking += usize::from(risk(row).is_some());
                if risk(row) != labelled.as_deref() {
                    score.mistakes.push(format!("{control}, but {:?}", risk(row)));
                }
            }
        }
        println!("{score:#?}");
        score
    }
}

/// The rows of a dump that take taps.
fn controls(dump: &Path) -> Vec<String> {
    let output = Command::new(binary("huahua-daemon")).arg("inspect").arg(dump).output().unwrap();
    assert!(output.status.success(), "cannot inspect {dump:?}");
    let is_control = |row: &&str| row.starts_with('e') && row.split(' ').nth(1) != Some("list");
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(str::trim)
        .filter(is_control)
        .map(str::to_owned)
        .collect()
}

fn risk(row: &str) -> Option<&str> {
    row.rsplit(' ').next()?.strip_prefix("risk=")
}
