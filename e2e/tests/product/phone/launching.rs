//! A launch counts only once the app is in front.

use huahua_e2e::harness::Agent;
use huahua_e2e::phone::{CLOCK, Fault, NOTES};

use super::{Sources, phone_with};

#[test]
fn a_dropped_launch_fails_with_the_makers_remedy() {
    let (_rig, host) = phone_with(Sources::Service, &[Fault::LaunchDropped]);
    let reply = Agent::start(&host, "Open Notes").launch(NOTES);
    assert_eq!(reply.code(), "ACTION_FAILED");
    assert!(reply.text().contains("后台弹出界面"), "{}", reply.text());
}

#[test]
fn the_shell_takes_over_from_an_app_whose_launches_are_dropped() {
    let (rig, host) = phone_with(Sources::ServiceAndShell, &[Fault::LaunchDropped]);
    let mut agent = Agent::start(&host, "Open two apps");
    assert_eq!(agent.launch(NOTES).ok().json()["foreground_app"], NOTES);
    let app = rig.app.as_ref().unwrap();
    app.extend("app.launch", |_, _, _| Err(("failed", "the app was asked again".into())));
    assert_eq!(agent.launch(CLOCK).ok().json()["foreground_app"], CLOCK);
}

#[test]
fn a_launch_that_leads_to_another_apps_dialog_is_no_failure() {
    let (rig, host) = phone_with(Sources::Service, &[]);
    let phone = rig.phone.clone();
    rig.app.as_ref().unwrap().extend("app.launch", move |_, _, _| {
        phone.state().apps.open(CLOCK);
        Ok((serde_json::json!({}), Vec::new()))
    });
    let reply = Agent::start(&host, "Open Notes").launch(NOTES);
    assert_eq!(reply.ok().json()["foreground_app"], CLOCK);
}

#[test]
fn the_shell_opens_an_app_that_has_two_icons() {
    let (_rig, host) = phone_with(Sources::Shell, &[Fault::TwoIcons]);
    let mut agent = Agent::start(&host, "Open Notes");
    assert_eq!(agent.launch(NOTES).ok().json()["foreground_app"], NOTES);
    assert_eq!(agent.launch("com.example.absent").code(), "ACTION_FAILED");
}
