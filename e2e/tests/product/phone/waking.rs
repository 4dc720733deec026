//! The screen is on for as long as a task needs it.

use std::time::Duration;

use huahua_e2e::harness::{Agent, wait_until};
use huahua_e2e::phone::{CLOCK, Fault};
use serde_json::json;

use super::{Sources, agent_in, phone_with};

#[test]
fn a_task_wakes_the_screen_at_its_start_and_not_again() {
    for sources in [Sources::Service, Sources::ServiceAndShell, Sources::Shell] {
        let (rig, host) = phone_with(sources, &[Fault::Asleep]);
        let mut agent = agent_in(&rig, &host, CLOCK);
        agent.tap("Lap").ok();

        // The owner presses the power key.
        rig.phone.set(Fault::Asleep, true);
        assert_eq!(agent.observe().code(), "HANDOFF_REQUIRED", "{sources:?}");
        agent.call("device_task_complete", json!({ "summary": "Done" }));
        assert!(Agent::start(&host, "Another").rows.contains("Lap"), "{sources:?}");
    }
}

#[test]
fn a_secure_lock_is_left_alone() {
    for sources in [Sources::Service, Sources::Shell] {
        let (rig, host) = phone_with(sources, &[Fault::Locked, Fault::Asleep]);
        assert_eq!(Agent::new(&host).observe().code(), "HANDOFF_REQUIRED");
        rig.phone.set(Fault::Locked, false);
        let state = rig.phone.state();
        assert!(state.is_locked() && state.inputs.is_empty(), "{sources:?}");
    }
}

#[test]
fn without_the_service_the_shell_keeps_resetting_the_screens_timer() {
    let (rig, host) = phone_with(Sources::Shell, &[]);
    let resets =
        || rig.phone.state().commands.iter().filter(|line| *line == "input keyevent 0").count();
    assert_eq!(resets(), 0);
    let mut agent = agent_in(&rig, &host, CLOCK);
    // Over the daemon's interval by enough for a busy machine.
    rig.phone.state().set_screen_timeout(Duration::from_secs(18));
    wait_until("two more intervals", || resets() >= 3);
    agent.observe().ok();
    assert!(rig.phone.state().inputs.is_empty());
}
