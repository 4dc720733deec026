//! Makes real tools of the custom ones.

use std::sync::Arc;

use huahua_protocol::tools::shell::{Parameter, ParameterType, RunShell};
use huahua_protocol::tools::{Listing, Nature};
use huahua_protocol::{Failure, packs};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use super::run;
use crate::daemon::Daemon;
use crate::platform::blocking;
use crate::shell::custom::{CustomTool, CustomTools};
use crate::tools::{Call, Tool};

/// The enabled custom tools. Every call asks for them, so they are made only after a change.
pub(in crate::tools) fn custom_tools(daemon: &Daemon) -> Result<Vec<Arc<Tool>>, Failure> {
    type Made = (Arc<CustomTools>, Vec<Arc<Tool>>);
    static MADE: Mutex<Option<Made>> = Mutex::new(None);

    let defined = daemon.shell.custom_tools()?;
    let mut made = MADE.lock();
    made.take_if(|(from, _)| !Arc::ptr_eq(from, &defined));
    let (_, tools) = made.get_or_insert_with(|| {
        let enabled = defined.tools.iter().filter(|tool| tool.enabled);
        (defined.clone(), enabled.map(|custom| tool(Arc::new(custom.clone()))).collect())
    });
    Ok(tools.clone())
}

fn tool(custom: Arc<CustomTool>) -> Arc<Tool> {
    Tool::listed_as(listing(&custom), move |call: Call, arguments: Map<String, Value>| {
        let custom = custom.clone();
        blocking(move || {
            let arguments = RunShell {
                command: custom.render(&arguments)?,
                cwd: Some(custom.cwd.clone()),
                timeout_ms: Some(custom.timeout_ms),
                backend: Some(custom.backend),
            };
            run::plan(call, arguments, run::TimeoutSource::Stored)
        })
    })
}

fn listing(custom: &CustomTool) -> Listing {
    let properties =
        custom.params.iter().map(|parameter| (parameter.name.clone(), property(parameter)));
    let mut schema = Map::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.collect::<Map<_, _>>().into());
    let required =
        custom.params.iter().filter(|parameter| parameter.required && parameter.default.is_empty());
    let required: Vec<_> = required.map(|parameter| parameter.name.as_str()).collect();
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    let texts = [&custom.description, &custom.title, &custom.name];
    Listing {
        name: custom.name.clone(),
        description: texts
            .into_iter()
            .find(|text| !text.trim().is_empty())
            .cloned()
            .unwrap_or_default(),
        pack: packs::CUSTOM_TOOLS.into(),
        nature: Nature::Alters,
        schema: schema.into(),
    }
}

fn property(parameter: &Parameter) -> Value {
    let mut property = json!({ "type": parameter.kind });
    if !parameter.description.is_empty() {
        property["description"] = parameter.description.as_str().into();
    }
    // A default is stored as text. One that its type would respell is filled in at the call.
    let text = parameter.default.as_str();
    let default = match parameter.kind {
        ParameterType::String => Some(Value::from(text)).filter(|_| !text.is_empty()),
        ParameterType::Integer => {
            text.parse::<i64>().ok().filter(|number| number.to_string() == text).map(Value::from)
        }
        ParameterType::Boolean => text.parse::<bool>().ok().map(Value::from),
    };
    if let Some(default) = default {
        property["default"] = default;
    }
    property
}
