use huahua_e2e::harness::{Agent, Client, Daemon, Driver, Rig, wait_until};
use huahua_e2e::phone::{GAME, NOTES, ORDERS};
use serde_json::json;

use super::in_app;

huahua_e2e::on_both_drivers!(
    a_task_changes_the_phone_and_leaves_a_history,
    a_swipe_scrolls_and_back_leaves,
    a_self_drawn_screen_is_used_by_its_picture,
    an_unknown_app_is_reported,
);

fn a_task_changes_the_phone_and_leaves_a_history(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = Agent::start(&host, "打开飞行模式");
    assert!(agent.tap("Settings").ok().rows().contains(r#"The \"virtual\" phone 😀"#));
    agent.tap("Network & internet").ok();
    assert!(agent.tap("Airplane mode").ok().rows().contains(r#"switch "Airplane mode" on"#));
    agent.act("device_home", json!({})).ok();
    agent.launch(NOTES).ok();
    agent.tap("Write a note").ok();
    let note = "-n 100%sure; $(id) 'a'  \"b\" %%s";
    agent.type_text(note).ok();
    agent.tap("Save").ok();
    assert_eq!(
        agent.call("device_task_complete", json!({ "summary": "Done" })).json()["outcome"],
        "completed"
    );

    let apps = rig.phone.state().apps.clone();
    assert!(apps.airplane_mode && !apps.wifi);
    assert_eq!(apps.notes, [note]);
    let task = &rig.daemon.owner(&["tasks"])[0];
    assert_eq!((&task["command"], &task["state"]), (&json!("打开飞行模式"), &json!("completed")));
    assert_eq!(task["steps"][2]["summary"], "Tap “Airplane mode” in com.android.settings");
    assert_eq!(task["steps"][2]["note"], "Tap Airplane mode");
    assert_eq!(rig.daemon.owner(&["log", "--name", "device_input_text"])[0]["outcome"], "ok");
    assert!(!rig.daemon.owner(&["log"]).to_string().contains("100%sure"));
    assert_eq!(rig.phone.state().commands.is_empty(), driver == Driver::Bridge);
}

fn a_swipe_scrolls_and_back_leaves(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = in_app(&host, ORDERS);
    agent.act("device_swipe", json!({ "x": "500", "y": 800, "endX": 500, "endY": 300 })).ok();
    agent.tap("Order 15").ok();
    agent.act("device_back", json!({})).ok();
    let apps = rig.phone.state().apps.clone();
    assert_eq!((apps.opened_orders, apps.open), (vec![15], None));
}

fn a_self_drawn_screen_is_used_by_its_picture(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Play");
    assert_eq!(agent.launch(GAME).ok().json()["next_action"], "device_observe_visual");
    let picture = image::load_from_memory(
        &agent.call("device_observe_visual", json!({})).ok().image().unwrap(),
    );
    let picture = picture.unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (576, 1280));
    let [red, _, blue] = picture.get_pixel(576 * 700 / 1000, 1280 * 300 / 1000).0;
    assert!(blue > 180 && red < 100, "the target is drawn there");
    agent.act("device_tap", json!({ "x": 700, "y": 300 })).ok();
    assert_eq!(rig.phone.state().apps.score, 1);
}

fn an_unknown_app_is_reported(driver: Driver) {
    let rig = Rig::start(driver);
    let host = rig.pair();
    let mut agent = Agent::start(&host, "Open it");
    for package in ["com.example.absent", "-S; reboot"] {
        let reply = agent.launch(package);
        assert!(reply.is_error() && reply.text().contains(package), "{}", reply.text());
    }
    assert!(rig.phone.state().inputs.is_empty());
}

#[test]
fn one_client_holds_the_screen_until_it_is_done_or_gone() {
    let rig = Rig::start(Driver::Bridge);
    let card = rig.daemon.card(&[]);
    let (first, second) =
        (rig.computer.pair(&rig.daemon, &card), rig.computer.host(&["connect", &card]));
    let start = |host: &dyn Client| {
        host.call("device_task_start", json!({ "original_user_command": "Go" }))
    };
    second.call("device_wait_ready", json!({})).ok();
    start(&first).ok();
    assert_eq!(start(&second).code(), "SCREEN_BUSY");
    first.call("device_task_complete", json!({ "summary": "Done" })).ok();
    start(&second).ok();
    assert_eq!(start(&first).code(), "SCREEN_BUSY");
    drop(second);
    wait_until("the lease", || !start(&first).is_error());
}

#[test]
fn wait_ready_wakes_when_the_app_attaches() {
    let (daemon, computer) = (Daemon::start(), Default::default());
    let mut rig = Rig { daemon, computer, phone: Default::default(), app: None };
    let host = rig.pair();
    assert_eq!(host.call("device_status", json!({})).json()["state"], "phone_setup_required");
    assert_eq!(host.call("device_observe", json!({})).code(), "PHONE_SETUP_REQUIRED");
    let waiting = host.begin("tools/call", json!({ "name": "device_wait_ready" }));
    rig.attach();
    assert_eq!(host.response(waiting)["result"]["isError"], false);
}
