use huahua_e2e::harness::{Agent, Client, Driver};
use huahua_e2e::phone::{GAME, NOTES};
use serde_json::{Value, json};

use super::cafe::order_and_save;
use super::rig;

huahua_e2e::on_both_drivers!(a_task_becomes_steps_without_its_detours);

fn a_task_becomes_steps_without_its_detours(driver: Driver) {
    let (_rig, client) = rig(driver);
    let expected = [
        "1. Open com.example.cafe",
        "2. Scroll to “{drink}”",
        "3. Tap “{drink}”",
        "4. Tap “Choose” beside “{size}”",
        "5. Turn on “Oat milk”",
        "6. Type “{name}” into “Name for the cup”",
        "7. Tap “Next”",
        "8. Tap “Next”",
        "9. Tap “Pay {#}”",
    ];
    assert_eq!(order_and_save(&client), expected);
    let listed = client.call("device_list_routines", json!({})).ok().json();
    assert_eq!(listed["routines"][0]["author"], "Barista");
    let fitting = |command: &str| {
        let start = json!({ "original_user_command": command });
        client.call("device_task_start", start).ok().json()["routines"].take()
    };
    assert_eq!(
        fitting("Two coffees, please"),
        json!(["order(drink, size, name): Orders a coffee"])
    );
    assert_eq!(fitting("Open the settings for me"), Value::Null);
}

pub(super) fn note(client: &dyn Client, text: &str) {
    let mut agent = Agent::start(client, "帮我记一条笔记");
    agent.launch(NOTES).ok();
    agent.tap("Write a note").ok();
    agent.type_text(text).ok();
    agent.tap("Save").ok();
}

pub(super) fn saving(name: &str, examples: &[(&str, &str)]) -> Value {
    let parameter = |(name, example): &(_, _)| json!({ "name": name, "example": example });
    let parameters: Vec<_> = examples.iter().map(parameter).collect();
    json!({ "name": name, "description": "A note", "parameters": parameters })
}

#[test]
fn saving_asks_with_the_steps_even_after_the_task_and_a_value_stays_text() {
    let (rig, client) = rig(Driver::Bridge);
    rig.daemon.owner(&["policy", "set", "tools.manage", "ask"]);
    note(&client, "买13个苹果, not 137 or 13.50");
    client.call("device_task_complete", json!({ "summary": "Noted" })).ok();
    let save = || {
        client.call("device_save_routine", saving("记笔记", &[("数量", "13"), ("fruit", "苹果")]))
    };
    assert_eq!(rig.daemon.answering(&["deny"], save).0.code(), "DENIED_BY_OWNER");
    assert_eq!(client.call("device_list_routines", json!({})).json()["routines"], json!([]));
    rig.daemon.owner(&["policy", "set", "tools.manage", "ask"]);
    let (reply, prompt) = rig.daemon.answering(&["approve"], save);
    reply.ok();
    assert!(
        prompt["detail"].as_str().unwrap().contains("买{数量}个{fruit}, not 137 or 13.50"),
        "{prompt}"
    );

    let started =
        client.call("device_task_start", json!({ "original_user_command": "再写条笔记" }));
    assert_eq!(started.json()["routines"], json!(["记笔记(数量, fruit): A note"]));
    let given =
        json!([{ "name": "数量", "value": "{fruit}" }, { "name": "FRUIT ", "value": "\"梨\"" }]);
    client.call("device_run_routine", json!({ "name": "记笔记", "arguments": given })).ok();
    assert_eq!(rig.phone.state().apps.notes[1], "买{fruit}个\"梨\", not 137 or 13.50");
}

#[test]
fn what_cannot_be_repeated_is_not_saved() {
    let (rig, client) = rig(Driver::Bridge);
    let refused = |client: &dyn Client, routine: Value, cause: &str| {
        let reply = client.call("device_save_routine", routine);
        assert!(
            reply.code() == "INVALID_ARGUMENTS" && reply.text().contains(cause),
            "{}",
            reply.text()
        );
    };
    refused(&client, saving("note", &[]), "no task to save");
    let mut agent = Agent::start(&client, "Play");
    refused(&client, saving("note", &[]), "has done nothing");
    agent.launch(GAME).ok();
    agent.act("device_tap", json!({ "x": 500, "y": 400 })).ok();
    refused(&client, saving("note", &[]), "no label or id");

    note(&client, "milk and {what}");
    refused(&client, saving("a/b", &[]), "cannot be a name");
    refused(&client, saving("note", &[("item", "eggs")]), "No step typed or tapped “eggs”");
    refused(&client, saving("note", &[("a", "milk"), ("b", "MILK")]), "an example of its own");
    refused(&client, saving("note", &[("what", "milk")]), "another name");
    client.call("device_save_routine", saving("note", &[])).ok();
    client.call("device_save_routine", saving("Note", &[("item", "milk")])).ok();
    client.call("device_task_complete", json!({ "summary": "Noted" })).ok();

    let other = rig.daemon.client("Other", "device,device.extra");
    note(&other, "tea");
    refused(&other, saving("note", &[]), "another client's");
    rig.daemon
        .owner(&["policy", "rule", "add", "--client", "Other", "--app", NOTES, "--action", "deny"]);
    assert_eq!(other.call("device_list_routines", json!({})).json()["routines"], json!([]));
    assert_eq!(
        client.call("device_list_routines", json!({})).json()["routines"][0]["name"],
        "Note"
    );
}
