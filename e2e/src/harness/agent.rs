//! What an AI client does: call tools, and keep track of the screen.

use std::sync::LazyLock;

use huahua_protocol::tools::{self, Listing};
use serde_json::{Value, json};

use super::Reply;

/// An MCP client on any transport.
pub trait Client {
    /// The whole JSON-RPC response.
    fn request(&self, method: &str, params: Value) -> Value;

    fn call(&self, tool: &str, arguments: Value) -> Reply {
        let mut response =
            self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert!(response["result"].is_object(), "{tool} got no result: {response}");
        Reply(response["result"].take())
    }

    fn tool_names(&self) -> Vec<String> {
        let response = self.request("tools/list", json!({}));
        let tools = response["result"]["tools"].as_array().expect("a list of tools");
        tools.iter().filter_map(|tool| tool["name"].as_str().map(str::to_owned)).collect()
    }
}

/// Of these arguments, the ones that the tool has. It refuses any other.
pub fn taken_by(tool: &str, mut arguments: Value) -> Value {
    static TOOLS: LazyLock<Vec<Listing>> = LazyLock::new(tools::built_in);
    let listing = TOOLS.iter().find(|listing| listing.name == tool).expect("a built-in tool");
    let fields = arguments.as_object_mut().expect("an object");
    fields.retain(|name, _| listing.schema["properties"].get(name).is_some());
    arguments
}

/// A client that remembers the latest observation, as a model does.
pub struct Agent<'a> {
    client: &'a dyn Client,
    pub observation_id: String,
    /// The whole screen, with every diff applied.
    pub rows: String,
}

impl<'a> Agent<'a> {
    pub fn new(client: &'a dyn Client) -> Self {
        Self { client, observation_id: String::new(), rows: String::new() }
    }

    #[track_caller]
    pub fn start(client: &'a dyn Client, command: &str) -> Self {
        let mut agent = Self::new(client);
        agent.call("device_task_start", json!({ "original_user_command": command })).ok();
        agent
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.client.call(tool, arguments);
        if let Some(id) = reply.json()["observation_id"].as_str() {
            self.rows = reply.rows_after(&self.rows);
            self.observation_id = id.to_owned();
        }
        reply
    }

    pub fn observe(&mut self) -> Reply {
        self.call("device_observe", json!({}))
    }

    /// Calls an action, adding the latest id and a summary unless the arguments have them.
    pub fn act(&mut self, tool: &str, mut arguments: Value) -> Reply {
        let usual = json!({ "observation_id": self.observation_id, "step_summary": tool });
        for (key, value) in taken_by(tool, usual).as_object().expect("an object") {
            arguments.as_object_mut().expect("an object").entry(key).or_insert(value.clone());
        }
        self.call(tool, arguments)
    }

    #[track_caller]
    pub fn tap(&mut self, label: &str) -> Reply {
        let arguments = json!({ "ref": self.find(label), "step_summary": format!("Tap {label}") });
        self.act("device_tap_element", arguments)
    }

    pub fn launch(&mut self, package: &str) -> Reply {
        let arguments = json!({ "packageName": package, "step_summary": "Open the app" });
        self.act("device_launch_app", arguments)
    }

    pub fn type_text(&mut self, text: &str) -> Reply {
        self.act("device_input_text", json!({ "text": text, "step_summary": "Type the text" }))
    }

    /// The ref of the first control whose label starts with this text.
    #[track_caller]
    pub fn find(&self, label: &str) -> String {
        let mut controls = self.rows.lines().map(str::trim).filter(|row| row.starts_with('e'));
        let row = controls.find(|row| row.contains(&format!("\"{label}")));
        let row = row.unwrap_or_else(|| panic!("no control says {label:?} in:\n{}", self.rows));
        row.split(' ').next().unwrap_or_default().to_owned()
    }
}
