//! Dumps that were recorded on real phones.

use std::process::Command;

use huahua_e2e::harness::{Agent, Driver, Rig, binary, recorded_screens};
use huahua_e2e::phone::Replay;

huahua_e2e::on_both_drivers!(the_airplane_sequence_can_be_played);

#[test]
fn every_dump_gives_an_observation() {
    let Some(folder) = recorded_screens() else { return };
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let dumps: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "xml")).collect();
    assert!(!dumps.is_empty());
    for dump in dumps {
        let output =
            Command::new(binary("huahua-daemon")).arg("inspect").arg(&dump).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success() && text.lines().skip(1).any(|row| row.contains('"')),
            "{dump:?}: {text}"
        );
    }
}

fn the_airplane_sequence_can_be_played(driver: Driver) {
    let Some(folder) = recorded_screens() else { return };
    let rig = Rig::start(driver);
    rig.phone.state().replay = Some(Replay::load(&folder, "appagent-airplane").unwrap());
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Turn on airplane mode");
    agent.tap("Settings").ok();
    assert!(agent.tap("Network & internet").ok().rows().contains(r#"switch "Airplane mode" off"#));
    assert!(agent.tap("Airplane mode").ok().rows().contains(r#"switch "Airplane mode" on"#));
    assert_eq!(rig.phone.state().inputs[2], "tap 540 1284", "the middle of the recorded row");
}
