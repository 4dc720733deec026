//! What the console does with routines.

use huahua_e2e::harness::{Client, Driver, Rig, http_client};
use reqwest::Method;
use serde_json::{Value, json};

use super::cafe::{Cafe, Stage};
use super::{arguments, cafe, reset, rig_with_routine};

/// The status and the body of an answer from the owner's API.
fn send(rig: &Rig, method: Method, path: &str, body: impl Into<Vec<u8>>) -> (u16, Value) {
    let address = std::fs::read(rig.daemon.state_dir().join("owner.json")).unwrap();
    let address: Value = serde_json::from_slice(&address).unwrap();
    let url = format!("http://{}/api{path}", address["socket"].as_str().unwrap());
    let request =
        http_client().request(method, url).bearer_auth(address["token"].as_str().unwrap());
    let response =
        request.header("content-type", "application/json").body(body.into()).send().unwrap();
    (response.status().as_u16(), response.json().unwrap())
}

fn post(rig: &Rig, path: &str, body: Value) -> (u16, Value) {
    send(rig, Method::POST, path, body.to_string())
}

#[test]
fn the_owner_saves_a_past_task_edits_it_and_runs_it_through_the_gate() {
    let (rig, client) = rig_with_routine(Driver::Bridge);
    let task = rig.daemon.owner(&["tasks"])[0]["id"].clone();
    assert_eq!(post(&rig, "/routines", json!({ "task": task, "name": "ORDER" })).0, 400);
    let (_, mut saved) = post(&rig, "/routines?lang=zh", json!({ "task": task, "name": "usual" }));
    assert_eq!(saved["lines"][3], "4. 点按“Large”旁的“Choose”");
    let mut routine = saved["routine"].take();
    routine["steps"][3]["item"] = "Small".into();
    assert_eq!(send(&rig, Method::PUT, "/routines/usual", routine.to_string()).0, 200);
    routine["steps"][2] = json!({ "action": "tap", "app": "com.example.cafe" });
    let (status, refusal) = send(&rig, Method::PUT, "/routines/usual", routine.to_string());
    assert!(status == 400 && refusal["detail"].as_str().unwrap().contains("step 3"), "{refusal}");

    rig.daemon.owner(&["policy", "set", "ui.pay", "ask"]);
    let ((_, result), prompt) =
        rig.daemon.answering(&["approve"], || post(&rig, "/routines/usual/run", json!({})));
    assert_eq!(
        (&result["outcome"], &prompt["client"]),
        (&json!("succeeded"), &json!("You, in the console"))
    );
    assert_eq!(cafe(&rig).orders, ["Small oat Latte for Anna"]);
    assert_eq!(rig.daemon.owner(&["tasks"])[0]["state"], "completed");

    let mut changed = Cafe::new();
    changed.dialog_at = Some(Stage::Size);
    reset(&rig, changed);
    let given = json!({ "arguments": arguments(["Chai", "Small", "Di"]) });
    let (_, stop) = post(&rig, "/routines/order/run?lang=zh", given);
    assert!(stop["detail"].as_str().unwrap().starts_with("停在了第 4 步"), "{stop}");
    assert_eq!(rig.daemon.owner(&["tasks"])[0]["state"], "abandoned");
    let listed = client.call("device_list_routines", json!({ "name": "usual" })).ok().json();
    assert_eq!(listed["author"], "the owner");
}

#[test]
fn an_export_is_imported_in_any_encoding_and_replaces_nothing_unasked() {
    let (rig, _) = rig_with_routine(Driver::Bridge);
    let (_, mut export) = send(&rig, Method::GET, "/routines-export", "");
    assert!(!export.to_string().contains("Get me a large latte"));
    export["routines"][0]["description"] = "点一杯咖啡，加燕麦奶，然后付款".into();
    let text = format!("{export:#}").replace('\n', "\r\n");
    let import = |query: &str, file: Vec<u8>| {
        send(&rig, Method::POST, &format!("/routines-import{query}"), file)
    };
    let stored = || send(&rig, Method::GET, "/routines", "").1[0]["routine"]["description"].take();
    assert_eq!(import("", text.clone().into()).1["kept"], json!(["order"]));
    assert_eq!(stored(), "Orders a coffee");

    let marked = format!("\u{feff}{text}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [marked.into_bytes(), utf16, encoding_rs::GBK.encode(&text).0.into_owned()] {
        assert_eq!(send(&rig, Method::DELETE, "/routines/order", "").0, 200);
        assert_eq!(import("", file).1["added"], 1);
        assert_eq!(stored(), export["routines"][0]["description"]);
    }
    let link = text.replacen("\"launch\"", "\"open_link\", \"text\": \"file:///data\"", 1);
    for broken in
        ["", "[]", &text[..text.len() - 9], &text.replace("\"label\"", "\"lable\""), &link]
    {
        assert_eq!(import("?replace=true", broken.into()).0, 400, "{broken}");
    }
    assert_eq!(
        import("?replace=true", text.replace("咖啡", "茶").into()).1["replaced"],
        json!(["order"])
    );
}

#[test]
fn a_backup_carries_routines_to_another_phone() {
    let (old, _) = rig_with_routine(Driver::Bridge);
    let file = old.daemon.state_dir().with_file_name("backup.zip");
    let file = file.to_str().unwrap();
    old.daemon.owner(&["backup", "export", file]);
    let (new, client) = super::rig(Driver::Bridge);
    new.daemon.owner(&["backup", "import", file]);
    assert_eq!(send(&new, Method::GET, "/routines", ""), send(&old, Method::GET, "/routines", ""));
    super::order(&client, ["Chai", "Small", "Di"], None).ok();
    assert_eq!(cafe(&new).orders, ["Small oat Chai for Di"]);
}
