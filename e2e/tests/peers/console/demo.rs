//! `cargo demo --serve`, as a newcomer uses it.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use huahua_e2e::harness::{Process, binary, isolate_network};

#[test]
fn the_scripted_agent_waits_through_a_pause_and_plays_twice() {
    isolate_network();
    let mut demo = Process::spawn(Command::new(binary("demo")).arg("--serve"));
    let mut keyboard = demo.child.stdin.take().unwrap();
    let mut lines = BufReader::new(demo.child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut line_with = |words: &str| {
        let line = lines.find(|line| line.contains(words) || line.contains("gives up"));
        line.filter(|line| line.contains(words))
            .unwrap_or_else(|| panic!("{words}: {}", demo.stderr()))
    };
    let hint = line_with("--state-dir");
    let owner = |arguments: &[&str]| {
        let words: Vec<_> = hint.split(' ').collect();
        let output = Command::new(words[0]).args(&words[1..3]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    owner(&["policy", "preset", "allow"]);
    writeln!(keyboard, "play\nplay\n").unwrap();
    line_with("> device_launch_app");
    owner(&["pause"]);
    line_with("so the agent waits");
    owner(&["resume"]);
    line_with("The errand is done");
    line_with("The errand is done");
    assert!(demo.child.wait().unwrap().success());
}
