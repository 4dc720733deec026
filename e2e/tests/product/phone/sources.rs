//! Each ability comes from the best source at hand.

use huahua_e2e::harness::Client;
use huahua_e2e::phone::{CLOCK, Fault, NOTES};
use serde_json::{Value, json};

use super::{Sources, agent_in, phone_with};

#[test]
fn the_shell_gives_the_keys_and_pictures_that_the_service_lacks() {
    let (rig, host) = phone_with(Sources::ServiceAndShell, &[Fault::OldAndroid]);
    let mut agent = agent_in(&rig, &host, NOTES);
    agent.tap("Write a note").ok();
    agent.type_text("牛奶x").ok();
    for key in ["delete", "enter", "volume_up"] {
        agent.act("ui_key", json!({ "key": key })).ok();
    }
    assert_eq!(rig.phone.state().apps.notes, ["牛奶"]);
    assert_eq!(rig.phone.state().inputs.last().unwrap(), "key 24");

    rig.phone.state().floating = Some(("app.huahua".into(), [0, 1000, 150, 1400]));
    assert!(agent.call("device_observe_visual", json!({})).ok().image().is_some());
    let state = rig.phone.state();
    assert_eq!((&state.screencaps[..], state.overlays_hidden), (&[true][..], false));
    assert!(!state.commands.iter().any(|line| line.starts_with("uiautomator")));
}

#[test]
fn the_service_alone_names_what_would_give_more() {
    let (rig, host) = phone_with(Sources::Service, &[Fault::OldAndroid]);
    let mut agent = agent_in(&rig, &host, CLOCK);
    let key = agent.act("ui_key", json!({ "key": "tab" }));
    for reply in [key, agent.call("device_observe_visual", json!({}))] {
        assert_eq!(reply.code(), "UNSUPPORTED");
        assert!(reply.text().contains("Shizuku, root or adb"), "{}", reply.text());
    }
    assert!(rig.phone.state().commands.is_empty());
}

#[test]
fn the_stop_button_does_not_keep_the_shell_from_taking_a_picture() {
    let (rig, host) = phone_with(Sources::AppAndShell, &[]);
    let mut agent = agent_in(&rig, &host, CLOCK);
    rig.phone.state().floating = Some(("app.huahua".into(), [0, 1000, 150, 1400]));
    assert!(agent.call("device_observe_visual", json!({})).ok().image().is_some());
    assert_eq!(rig.phone.state().screencaps, [true]);
}

#[test]
fn the_status_and_the_doctor_say_where_each_ability_comes_from() {
    let (service, shell, missing) = (json!("accessibility"), json!("shell"), Value::Null);
    let (paste, old) = (json!("paste"), &[Fault::OldAndroid][..]);
    for (sources, faults, expected) in [
        (Sources::Service, old, [&missing, &missing, &service, &missing]),
        (Sources::Service, &[], [&service, &missing, &service, &service]),
        (Sources::ServiceAndShell, old, [&shell, &shell, &service, &paste]),
        (Sources::AppAndShell, &[], [&shell, &shell, &paste, &paste]),
        (Sources::Shell, &[], [&shell, &shell, &missing, &shell]),
    ] {
        let (rig, host) = phone_with(sources, faults);
        let abilities = host.call("device_status", json!({})).json()["abilities"].take();
        let names = ["picture", "all_keys", "any_text", "text_without_node"];
        assert_eq!(names.map(|name| &abilities[name]), expected, "{sources:?}");

        let report = String::from_utf8(rig.daemon.try_owner(&["doctor"]).stdout).unwrap();
        let picture = format!("picture: {}", expected[0].as_str().unwrap_or("missing"));
        assert!(report.contains(&picture), "{report}");
    }
}
