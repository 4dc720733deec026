//! Our entry in a JSON configuration. Comments, order and layout stay as the user has them.

use anyhow::Context;
use huahua_protocol::clients::{Client, ENTRY_NAME};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::TRANSPORT_KEYS;

pub(super) fn with_entry(
    text: &str,
    client: Client,
    entry: Option<&Map<String, Value>>,
) -> anyhow::Result<String> {
    // Several clients take comments and trailing commas. None takes more.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).context("it is not JSON: repair it")?;
    let Some(entry) = entry else {
        root.object_value().and_then(|top| remove(&top, client));
        return Ok(root.to_string());
    };
    let section = client.section();
    let top = root.object_value_or_create().context("it is not a JSON object: repair it")?;
    let servers = top.object_value_or_create(section);
    let servers =
        servers.with_context(|| format!("its `{section}` is not an object: repair it"))?;
    let ours = servers.object_value_or_set(ENTRY_NAME);
    let outdated = TRANSPORT_KEYS.iter().filter(|key| !entry.contains_key(**key));
    outdated.filter_map(|key| ours.get(key)).for_each(|property| property.remove());
    merge(&ours, entry);
    Ok(root.to_string())
}

fn remove(top: &CstObject, client: Client) -> Option<()> {
    let servers = top.object_value(client.section())?;
    servers.get(ENTRY_NAME)?.remove();
    // A file that is only for servers must keep its table.
    let is_for_servers = matches!(client, Client::Cline | Client::Cursor | Client::VsCode);
    if !is_for_servers && servers.to_string().split_whitespace().collect::<String>() == "{}" {
        top.get(client.section())?.remove();
    }
    Some(())
}

fn merge(object: &CstObject, values: &Map<String, Value>) {
    for (key, value) in values {
        match (object.get(key), value) {
            (_, Value::Object(inner)) => merge(&object.object_value_or_set(key), inner),
            (Some(old), _) if old.to_serde_value().as_ref() == Some(value) => {}
            (Some(old), _) => old.set_value(input(value)),
            (None, _) => drop(object.append(key, input(value))),
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
