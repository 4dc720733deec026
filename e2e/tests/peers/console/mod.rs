//! The console in real Chromium. The scenarios are in `e2e/node/console/`.

mod demo;

use std::process::Command;

use huahua_e2e::harness::{Driver, Rig, binary, repository};
use serde_json::json;

#[test]
fn the_owner_is_in_charge_on_a_phone() {
    the_owner_is_in_charge("phone");
}

#[test]
fn the_owner_is_in_charge_on_a_desktop() {
    the_owner_is_in_charge("desktop");
}

fn the_owner_is_in_charge(size: &str) {
    let rig = Rig::start(Driver::Bridge);
    rig.phone.state().dialog = Some(r#"<img class=forged src=x onerror="alert(1)">"#.into());
    play(&rig, "owner", size);
    assert_eq!(rig.phone.state().dialog, None);
    assert_eq!(rig.daemon.owner(&["tasks"])[0]["state"], "stopped");
}

#[test]
fn every_page_is_accessible_and_fits() {
    play(&Rig::start(Driver::Bridge), "pages", "phone");
}

#[test]
fn settings_take_effect() {
    play(&Rig::start(Driver::Bridge), "settings", "phone");
}

#[test]
fn a_hosted_page_cannot_act_on_the_console() {
    play(&Rig::start(Driver::Bridge), "hosted", "phone");
}

#[test]
fn the_terminal_survives_a_reload() {
    play(&Rig::start(Driver::Bridge), "terminal", "desktop");
}

#[test]
fn a_double_tap_acts_once_and_a_removal_can_be_undone() {
    play(&Rig::start(Driver::Bridge), "thumb", "phone");
}

#[test]
fn pages_say_what_is_so() {
    play(&Rig::start(Driver::Bridge), "truth", "phone");
}

#[test]
fn a_task_is_saved_as_a_routine_without_its_command() {
    play(&Rig::start(Driver::Bridge), "routines", "phone");
}

#[test]
fn a_chinese_owner_meets_no_english() {
    play(&Rig::start(Driver::Bridge), "chinese", "phone");
}

fn play(rig: &Rig, name: &str, size: &str) {
    // A slow machine must not let a prompt run out.
    rig.daemon.owner(&["policy", "timeout", "approval", "0"]);
    let stage = json!({
        "size": size,
        "link": rig.daemon.ready["console_url"],
        "daemon": binary("huahua-daemon"),
        "host": binary("huahua-host"),
        "state": rig.daemon.state_dir(),
        "root": rig.daemon.root(),
        "config": rig.computer.config_home(),
    });
    let mut node = Command::new("node");
    node.arg(repository().join(format!("e2e/node/console/{name}.mjs"))).arg(stage.to_string());
    let output = node.output().expect("Node is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
