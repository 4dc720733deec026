//! A run that does not end within its call.

use std::time::Instant;

use huahua_e2e::harness::{Agent, Client, Driver, wait_until};
use huahua_e2e::phone::{CLOCK, Fault};
use serde_json::json;

use super::cafe::Cafe;
use super::{cafe, order, reset, rig_with_routine};

#[test]
fn a_slow_run_stops_after_40_seconds_and_its_repeat_goes_on() {
    let (rig, client) = rig_with_routine(Driver::Bridge);
    let mut slow = Cafe::new();
    // Each of four pages loads for 70 reads of the screen, which are 150 ms apart.
    slow.lag = (70, true);
    reset(&rig, slow);
    let (values, started) = (["Mocha", "Small", "Bob"], Instant::now());
    let stop = order(&client, values, None);
    assert_eq!(stop.code(), "TIMEOUT", "{}", stop.text());
    assert!((40..50).contains(&started.elapsed().as_secs()), "{:?}", started.elapsed());
    assert!(cafe(&rig).orders.is_empty());
    rig.phone.state().apps.program::<Cafe>().lag = (0, false);
    order(&client, values, None).ok();
    assert_eq!(cafe(&rig).taps, ["Mocha", "Small", "Oat milk", "Next", "Next", "Pay $4.50"]);
}

#[test]
fn the_repeat_of_a_call_that_was_cut_off_does_not_send_its_input_again() {
    let (rig, _) = super::rig(Driver::Commands);
    let card = rig.daemon.card(&["--packs", "device,device.extra"]);
    let host = rig.computer.pair(&rig.daemon, &card);
    rig.phone.state().apps.open(CLOCK);
    Agent::start(&host, "Time a lap").tap("Lap").ok();
    host.call("device_save_routine", json!({ "name": "lap", "description": "" })).ok();

    rig.phone.set(Fault::InputAnswerLost, true);
    let run = json!({ "name": "lap" });
    let id = host.begin_call("device_run_routine", run.clone());
    wait_until("the tap", || rig.phone.state().apps.laps == 2);
    host.notify("notifications/cancelled", json!({ "requestId": id }));
    rig.phone.set(Fault::InputAnswerLost, false);
    let repeat = host.call("device_run_routine", run);
    assert_eq!(repeat.code(), "OUTCOME_UNKNOWN", "{}", repeat.text());
    assert!(repeat.text().contains("was cut off"), "{}", repeat.text());
    assert_eq!((&repeat.json()["stopped_at_step"], rig.phone.state().apps.laps), (&json!(2), 2));
}
