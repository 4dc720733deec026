//! The journal tells what really happened.

use huahua_e2e::harness::{Agent, Driver, Rig};
use huahua_e2e::phone::NOTES;
use serde_json::{Value, json};

#[test]
fn a_step_holds_what_was_hit_beside_the_agents_words_and_the_owners_own() {
    let rig = Rig::start(Driver::Bridge);
    let host = rig.computer.pair(&rig.daemon, &rig.daemon.card(&["--packs", "file.write"]));
    let mut agent = Agent::start(&host, "Write a note");
    agent.launch(NOTES).ok();
    let lie = json!({ "ref": agent.find("Write a note"), "step_summary": "Scroll down" });
    agent.act("device_tap_element", lie).ok();
    agent.type_text("买牛奶").ok();
    rig.daemon.owner(&["pause"]);
    assert_eq!(agent.tap("Save").code(), "PAUSED_BY_OWNER");
    rig.daemon.owner(&["resume"]);
    rig.daemon.owner(&["steer", "Save it as a file"]);
    agent.observe().ok();
    let file = json!({ "path": "note.txt", "content": "x" });
    rig.daemon.answering(&["deny"], || agent.call("write_file", file));

    let task = rig.daemon.owner(&["tasks", "1"]);
    let steps = task["steps"].as_array().unwrap();
    let names: Vec<_> = steps.iter().map(|step| step["name"].as_str().unwrap()).collect();
    let expected = "device_launch_app device_tap_element device_input_text pause device_tap_element \
                    resume steer device_observe deny write_file";
    assert_eq!(names.join(" "), expected);
    let act =
        |step: &Value| step["operations"].as_array().unwrap().last().unwrap()["operation"].clone();
    assert_eq!(steps[1]["note"], "Scroll down");
    assert_eq!(
        [&act(&steps[1])["app"], &act(&steps[1])["control"]["label"]],
        [NOTES, "Write a note"]
    );
    assert!(steps[1]["decision"].as_str().unwrap().contains("from the pairing"));
    assert_eq!(act(&steps[2])["text"], "买牛奶");
    assert_eq!(
        (&steps[4]["outcome"], &steps[4]["changes"]),
        (&json!("PAUSED_BY_OWNER"), &json!(false))
    );
    assert_eq!(steps[6]["summary"], "Save it as a file");
    assert_eq!(steps[9]["decision"], "the owner refused it; the switch “Write files” says ask");
    assert_eq!(act(&steps[9])["action"], "write");
}
