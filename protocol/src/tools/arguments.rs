//! Reads arguments as clients really send them, guided by the tool's schema.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Listing;
use crate::Failure;

/// Other names for an argument, each with the name that it stands for. They are those of the
/// reference memory server and of MCPBox's files, and stay out of the schemas to save tokens.
const ALIASES: [(&str, &str); 4] = [
    ("entityNames", "names"),
    ("type", "entityType"),
    ("type", "relationType"),
    ("observations", "contents"),
];
/// Gemini CLI adds this to every tool's schema for its own use, and passes it on.
const CLIENT_ARGUMENT: &str = "wait_for_previous";

/// Checks the arguments against the tool's schema and gives them their types.
pub fn parse<T: DeserializeOwned>(
    tool: &Listing,
    arguments: Map<String, Value>,
) -> Result<T, Failure> {
    serde_json::from_value(coerce(tool, arguments)?.into())
        .map_err(|error| misuse(tool, &error.to_string()))
}

/// Fills in defaults, drops nulls, and reads numbers, booleans and lists that came as strings.
/// Refuses an argument that the tool does not have: without it, the call would do something else
/// than its sender meant.
pub fn coerce(
    tool: &Listing,
    mut arguments: Map<String, Value>,
) -> Result<Map<String, Value>, Failure> {
    let properties = tool.schema.get("properties");
    if properties.is_none_or(|properties| properties.get(CLIENT_ARGUMENT).is_none()) {
        arguments.shift_remove(CLIENT_ARGUMENT);
    }
    coerce_object(properties, &mut arguments).map_err(|problem| misuse(tool, &problem))?;
    Ok(arguments)
}

fn coerce_object(
    properties: Option<&Value>,
    object: &mut Map<String, Value>,
) -> Result<(), String> {
    object.retain(|_, value| !value.is_null());
    let Some(properties) = properties.and_then(Value::as_object) else { return Ok(()) };
    for (alias, name) in ALIASES {
        if properties.contains_key(name)
            && !object.contains_key(name)
            && let Some(value) = object.shift_remove(alias)
        {
            object.insert(name.into(), value);
        }
    }
    if let Some(name) = object.keys().find(|name| !properties.contains_key(*name)) {
        return Err(unknown_argument(name, properties.keys().map(String::as_str)));
    }
    for (name, schema) in properties {
        match (object.get_mut(name), schema.get("default")) {
            (Some(value), _) => {
                coerce_value(schema, value).map_err(|problem| format!("`{name}` {problem}"))?;
            }
            (None, Some(default)) => {
                object.insert(name.clone(), default.clone());
            }
            (None, None) => {}
        }
    }
    Ok(())
}

/// Says that there is no such argument, and which of the real ones is nearest.
pub fn unknown_argument<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name: String = name.chars().take(60).collect();
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let likeness = |known: &str| strsim::jaro_winkler(&plain(&name), &plain(known));
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => {
            format!("There is no argument {name:?}, so nothing ran. The nearest is `{nearest}`")
        }
        None => format!("There is no argument {name:?}, so nothing ran"),
    }
}

fn coerce_value(schema: &Value, value: &mut Value) -> Result<(), String> {
    let wanted = schema["type"].as_str().unwrap_or_default();
    match (wanted, &*value) {
        ("string", Value::Number(_) | Value::Bool(_)) => *value = value.to_string().into(),
        ("string", _) => {}
        ("boolean", Value::String(text)) => {
            *value = text.trim().to_lowercase().parse().unwrap_or_default();
        }
        (_, Value::String(text)) => *value = text.parse().unwrap_or_default(),
        _ => {}
    }
    match (wanted, value) {
        ("integer", value) => *value = integer(schema, value)?.into(),
        ("string", Value::String(text)) => string(schema, text)?,
        ("array", Value::Array(items)) => {
            within(items.len(), &schema["minItems"], &schema["maxItems"], "items")?;
            for (index, item) in items.iter_mut().enumerate() {
                coerce_value(&schema["items"], item)
                    .map_err(|problem| format!("item {index}: {problem}"))?;
            }
        }
        ("object", Value::Object(object)) => coerce_object(schema.get("properties"), object)?,
        ("boolean", Value::Bool(_)) | ("number", Value::Number(_)) | ("", _) => {}
        _ => return Err(format!("must be of type {wanted}")),
    }
    Ok(())
}

fn integer(schema: &Value, value: &Value) -> Result<i64, String> {
    // Models write coordinates such as 512.5. The cast saturates.
    let rounded = value.as_i64().or(value.as_f64().map(|number| number.round() as i64));
    let number = rounded.ok_or("must be an integer")?;
    let (low, high) = (schema["minimum"].as_i64(), schema["maximum"].as_i64());
    let clamped = number.max(low.unwrap_or(i64::MIN)).min(high.unwrap_or(i64::MAX));
    match (low, high) {
        _ if clamped == number || schema.get("default").is_some() => Ok(clamped),
        (Some(low), Some(high)) => Err(format!("must be from {low} to {high}, not {number}")),
        (Some(low), None) => Err(format!("must be at least {low}, not {number}")),
        (None, _) => Err(format!("must be at most {clamped}, not {number}")),
    }
}

fn string(schema: &Value, text: &mut String) -> Result<(), String> {
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
        let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(text.trim()));
        *text = (*choice.ok_or_else(|| format!("must be one of {}", choices.join(", ")))?).into();
    }
    within(text.chars().count(), &schema["minLength"], &schema["maxLength"], "characters")
}

fn within(count: usize, least: &Value, most: &Value, unit: &str) -> Result<(), String> {
    match (least.as_u64(), most.as_u64()) {
        (Some(1), _) if count == 0 => Err("must not be empty".into()),
        (Some(least), _) if (count as u64) < least => Err(format!("needs {least} {unit} or more")),
        (_, Some(most)) if count as u64 > most => {
            Err(format!("has {count} {unit}, and the limit is {most}"))
        }
        _ => Ok(()),
    }
}

fn misuse(tool: &Listing, problem: &str) -> Failure {
    let required = tool.schema.get("required").and_then(Value::as_array);
    let properties = tool.schema.get("properties").and_then(Value::as_object);
    let usage: Vec<_> = (properties.into_iter().flatten())
        .map(|(name, schema)| {
            let needed = required.is_some_and(|names| names.iter().any(|other| other == name));
            let kind = schema["type"].as_str().unwrap_or("any");
            format!("{name}{}: {kind}", if needed { "" } else { "?" })
        })
        .collect();
    Failure::invalid(format!("{problem}. Call {}({}).", tool.name, usage.join(", ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tools::Arguments;
    use crate::tools::device::{Tap, WaitReady};

    fn read<T: Arguments>(arguments: Value) -> Result<T, Failure> {
        parse(&T::listing(), arguments.as_object().unwrap().clone())
    }

    #[test]
    fn accepts_numbers_as_strings_and_strings_as_numbers() {
        let sent = json!({ "x": "12", "y": 7.6, "observation_id": 5, "step_summary": "go" });
        let tap: Tap = read(sent).unwrap();
        assert_eq!((tap.x, tap.y, tap.observation_id.as_deref()), (12, 8, Some("5")));
    }

    #[test]
    fn clamps_a_knob_and_fills_its_default() {
        let seconds = |arguments| read::<WaitReady>(arguments).unwrap().timeout_seconds;
        assert_eq!(seconds(json!({ "timeout_seconds": 9000 })), 300);
        assert!((5..60).contains(&seconds(json!({ "timeout_seconds": null }))));
    }

    #[test]
    fn a_refusal_names_the_argument_and_shows_the_usage() {
        let detail = |arguments| read::<Tap>(arguments).unwrap_err().detail;
        assert_eq!(
            detail(json!({ "x": 1080, "y": 1, "step_summary": "go" })),
            "`x` must be from 0 to 1000, not 1080. Call device_tap(x: integer, y: integer, \
             long_press?: boolean, observation_id: string, step_summary: string)."
        );
        assert!(detail(json!({ "x": 1, "step_summary": "go" })).starts_with("missing field `y`"));
        assert!(detail(json!({ "x": "left" })).starts_with("`x` must be an integer"));
    }
}
