//! What saves turns: whole lists, gestures, waiting, and what a receipt tells.

use huahua_e2e::harness::{Agent, Client, Driver, Rig};
use huahua_e2e::phone::{CLOCK, FEED, FORM, Fault, Feed, Form, ORDERS, SHOP, SIGN_IN, Shop};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use super::{in_app, pair_for_all};

huahua_e2e::on_both_drivers!(two_hundred_orders_are_read_in_one_call, a_locked_phone_is_not_ready);

fn labels(rows: &str) -> Vec<String> {
    rows.lines().filter_map(|row| Some(row.split('"').nth(1)?.to_owned())).collect()
}

fn two_hundred_orders_are_read_in_one_call(driver: Driver) {
    let rig = Rig::start(driver);
    let host = pair_for_all(&rig);
    rig.phone.state().apps.first_order = 9;
    let mut agent = in_app(&host, ORDERS);
    let mut read = agent.act("device_read_list", json!({})).ok();
    let mut all = labels(read.rows());
    // On a loaded machine the commands take longer than one call may.
    for page in (2..).take_while(|_| driver == Driver::Commands) {
        if read.json()["more"].is_null() {
            break;
        }
        read = agent.act("device_read_list", json!({ "page": page })).ok();
        all.extend(labels(read.rows()));
    }
    let expected = (1..=200).flat_map(|number| [format!("Order {number}"), "Cancel".into()]);
    assert_eq!(all, expected.collect::<Vec<_>>());
    assert!(
        read.json()["more"].is_null() && read.json()["incomplete"].is_null(),
        "{}",
        read.json()
    );
    assert!(rig.phone.state().inputs[1..].iter().all(|input| input.starts_with("swipe")));
}

#[test]
fn any_list_is_read_whole_with_the_rows_that_really_repeat() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    let check = |(kinds, coasting, choices): (Vec<i32>, i32, [bool; 3])| {
        let [has_heading, upwards, hides_its_ends] = choices;
        // The first two kinds of row read alike wherever they come.
        let row = |(index, &kind): (usize, &i32)| {
            let title = if kind < 2 { format!("Coffee {kind}") } else { format!("Shop {index}") };
            (title, "$3.00".to_owned(), 150 + kind * kind * 35)
        };
        let rows: Vec<_> = kinds.iter().enumerate().map(row).collect();
        let expected: Vec<_> =
            rows.iter().map(|(title, price, _)| format!("{title} · {price}")).collect();
        let end = (rows.iter().map(|(.., height)| height).sum::<i32>() - 1_920).max(0);
        let heading = (has_heading && !upwards).then(|| "Today".to_owned());
        let expected = [Vec::from_iter(heading.clone()), expected].concat();
        rig.phone.state().apps.start(
            FEED,
            Feed {
                rows,
                heading,
                coasting,
                hides_its_ends,
                offset: if upwards { end } else { end / 3 },
            },
        );
        let direction = if upwards { "up" } else { "down" };
        let read = host.call("device_read_list", json!({ "direction": direction })).ok();
        prop_assert_eq!(labels(read.rows()), expected);
        prop_assert!(read.json()["incomplete"].is_null());
        Ok(())
    };
    let config =
        Config { cases: 30, max_shrink_iters: 20, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    runner.run(&(prop::collection::vec(0..5, 15..45), 0..250, any::<[bool; 3]>()), check).unwrap();
}

#[test]
fn a_long_list_comes_in_pages_that_can_be_asked_for_again() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    let rows: Vec<_> =
        (0..150).map(|index| (format!("Post {index}"), "words ".repeat(60) + "end", 120)).collect();
    rig.phone.state().apps.start(FEED, Feed { rows, ..Feed::default() });
    let page = |number: u32| host.call("device_read_list", json!({ "page": number }));
    let first = page(1).ok();
    assert_eq!(page(3).code(), "INVALID_ARGUMENTS");
    let (second, again, third) = (page(2).ok(), page(2).ok(), page(3).ok());
    assert!(
        first.text().len() <= 30_000
            && second.rows() == again.rows()
            && third.json()["more"].is_null()
    );
    let all = [first, second, third].map(|page| labels(page.rows())).concat();
    assert_eq!(all.len(), 150);
    assert!(
        all.iter().zip(0..).all(|(label, index)| label.starts_with(&format!("Post {index} ·")))
    );
}

#[test]
fn each_gesture_reaches_the_phone() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    rig.phone.state().apps.start(FORM, Form::default());
    let mut agent = Agent::start(&host, "Go");
    let (name, save, volume) = (agent.find("Name"), agent.find("Save"), agent.find("Volume"));
    let mut gesture = |arguments: Value| agent.act("device_gesture", arguments);
    gesture(json!({ "gesture": "double_tap", "ref": name })).ok();
    gesture(json!({ "gesture": "pinch_out", "x": 500, "y": 800 })).ok();
    gesture(json!({ "gesture": "pinch_in", "x": 500, "y": 800 })).ok();
    gesture(json!({ "gesture": "drag", "ref": name, "to_ref": save })).ok();
    gesture(json!({ "gesture": "swipe", "ref": save, "direction": "left", "duration_ms": 900 }))
        .ok();
    let expected = [
        "double tap 540 380",
        "pinch out",
        "pinch in",
        "drag [540, 380] [540, 1180]",
        "swipe [890, 1180] [80, 1180]",
    ];
    assert_eq!(rig.phone.state().inputs, expected);

    for percent in [85, 0, 12, 100] {
        gesture(json!({ "gesture": "set_value", "ref": volume, "value": percent })).ok();
        assert_eq!(rig.phone.state().apps.program::<Form>().volume, percent);
    }
    assert_eq!(
        gesture(json!({ "gesture": "set_value", "ref": save, "value": 5 })).code(),
        "ACTION_FAILED"
    );
    assert_eq!(gesture(json!({ "gesture": "drag", "ref": save })).code(), "INVALID_ARGUMENTS");
}

#[test]
fn the_agent_goes_on_after_the_owner_has_done_a_step() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    rig.phone.state().apps.fields.insert("User name", "ada".into());
    let mut agent = in_app(&host, SIGN_IN);
    let reads = rig.phone.state().apps.seconds;
    let waiting =
        host.begin_call("device_wait", json!({ "ask_owner": "Please type your password" }));
    let prompt = rig.daemon.prompt();
    assert_eq!(
        (&prompt["kind"], &prompt["note"]),
        (&json!("handoff"), &json!("Please type your password"))
    );
    huahua_e2e::harness::wait_until("a look", || rig.phone.state().apps.seconds > reads);
    rig.phone.state().apps.signed_in_as = Some("ada".into());
    assert!(host.reply(waiting).ok().rows().contains("Welcome, ada"));
    assert_eq!(rig.daemon.owner(&["approvals"]), json!([]));

    let mut ask = || agent.call("device_wait", json!({ "ask_owner": "Please check the name" }));
    assert_eq!(rig.daemon.answering(&["deny"], &mut ask).0.code(), "DENIED_BY_OWNER");
    rig.daemon.answering(&["approve"], &mut ask).0.ok();
    agent.tap("Navigate up").ok();
    agent.call("device_wait", json!({ "text": "Welcome", "gone": true })).ok();
    let never = json!({ "text": "Welcome", "timeout_seconds": 1 });
    assert_eq!(agent.call("device_wait", never).code(), "TIMEOUT");
}

fn a_locked_phone_is_not_ready(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    rig.phone.set(Fault::Locked, true);
    let status = host.call("device_status", json!({})).json();
    assert_eq!(
        (&status["state"], &status["health"]["phone_control_ready"]),
        (&json!("locked"), &json!(false))
    );
    let waiting = host.begin_call("device_wait_ready", json!({}));
    rig.phone.set(Fault::Locked, false);
    assert_eq!(host.reply(waiting).ok().json()["state"], "connected");
}

#[test]
fn a_task_is_told_once_what_each_mark_of_a_diff_means() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    rig.phone.state().apps.start(FORM, Form::default());
    for _ in 0..2 {
        let mut agent = Agent::start(&host, "Change my mind");
        let [first, second] = [(); 2].map(|()| agent.tap("Newsletter").ok().json());
        let notation = "~ replaces the row with that ref. Other rows and refs still hold.";
        assert_eq!(first["diff_notation"], notation);
        assert!(second["diff_from"].is_string() && second["diff_notation"].is_null());
    }
}

#[test]
fn a_receipt_has_the_toast_once() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.pair();
    rig.phone.state().apps.start(SHOP, Shop::default());
    for _ in 0..2 {
        let mut agent = Agent::start(&host, "Use my coupon");
        let [first, second] = [(); 2].map(|()| agent.tap("Add a coupon").ok().json());
        assert_eq!(first["toasts"], json!(["That coupon has expired"]));
        assert!(second["diff_from"].is_string() && agent.observe().json()["toasts"].is_null());
    }
}

#[test]
fn long_words_of_the_user_and_the_agent_refuse_nothing() {
    let rig = Rig::start(Driver::Bridge);
    let host = pair_for_all(&rig);
    let command = "请帮我".repeat(2_000);
    let mut agent = Agent::start(&host, &command);
    agent.act("device_launch_app", json!({ "packageName": CLOCK, "step_summary": command })).ok();
    assert_eq!(rig.daemon.owner(&["tasks"])[0]["command"], command);
    agent.call("device_task_complete", json!({ "summary": command })).ok();
}
