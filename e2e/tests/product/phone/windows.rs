//! What Android says of its windows, and what it withholds.

use huahua_e2e::harness::Agent;
use huahua_e2e::phone::{CLOCK, Fault, NOTES};
use serde_json::json;

use super::{Sources, agent_in, phone_with};

#[test]
fn the_shell_sees_a_protected_app_in_split_screen() {
    for faults in [&[][..], &[Fault::OldAndroid]] {
        let (rig, host) = phone_with(Sources::Shell, faults);
        rig.daemon.owner(&["protect", NOTES]);
        let mut agent = agent_in(&rig, &host, CLOCK);
        rig.phone.state().floating = Some((NOTES.into(), [0, 1200, 1080, 2400]));
        let reply = agent.call("device_observe_visual", json!({}));
        assert_eq!((reply.code().as_str(), reply.image()), ("HANDOFF_REQUIRED", None));
    }
}

#[test]
fn the_shell_sees_a_protected_apps_overlay_and_an_old_heads_up_notification() {
    let (rig, host) = phone_with(Sources::Shell, &[Fault::OldAndroid]);
    rig.daemon.owner(&["protect", NOTES]);
    let mut agent = agent_in(&rig, &host, CLOCK);
    let mut has_picture = || agent.call("device_observe_visual", json!({})).image().is_some();
    for (package, is_given) in [(NOTES, false), (CLOCK, true)] {
        rig.phone.state().bubble = Some(package.into());
        assert_eq!(has_picture(), is_given, "{package}");
    }
    rig.phone.state().heads_up = Some("Notes".into());
    assert!(!has_picture());
}

#[test]
fn an_apps_freeze_does_not_leave_an_old_focus() {
    let (rig, host) = phone_with(Sources::Shell, &[Fault::RecentFreeze]);
    let mut agent = agent_in(&rig, &host, CLOCK);
    assert_eq!(agent.tap("Lap").ok().json()["foreground_app"], CLOCK);
}

#[test]
fn a_window_without_a_root_is_reported_as_such() {
    let (rig, host) = phone_with(Sources::Service, &[Fault::WindowWithheld]);
    let seen = agent_in(&rig, &host, CLOCK).observe();
    assert_eq!(seen.json()["visual_fallback_reason_code"], "WINDOW_HAS_NO_ROOT");
    assert!(seen.text().contains("hand the step to the user"), "{}", seen.text());
}

#[test]
fn the_shell_names_the_app_of_a_window_without_a_root() {
    let (rig, host) = phone_with(Sources::ServiceAndShell, &[Fault::WindowWithheld]);
    rig.daemon.owner(&["protect", NOTES]);
    assert_eq!(agent_in(&rig, &host, CLOCK).observe().json()["foreground_app"], CLOCK);
    rig.phone.state().apps.open(NOTES);
    assert_eq!(Agent::new(&host).observe().code(), "HANDOFF_REQUIRED");
}

#[test]
fn a_tap_that_android_drops_is_said_to_have_changed_nothing() {
    let (rig, host) = phone_with(Sources::Service, &[Fault::TouchDropped]);
    let mut agent = agent_in(&rig, &host, NOTES);
    let dropped = agent.tap("Write a note").text();
    assert!(dropped.contains("hand the step to the user"), "{dropped}");
    rig.phone.set(Fault::TouchDropped, false);
    assert!(!agent.tap("Write a note").text().contains("hand the step to the user"));
}
