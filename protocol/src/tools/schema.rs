//! Flat JSON schemas: several clients drop a tool whose schema has `$ref`, `$schema`, a null
//! type or a union.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// The type's description, and its schema without it.
pub(super) fn flat<T: JsonSchema>() -> (String, Map<String, Value>) {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut root = std::mem::take(schema.ensure_object());
    flatten(&mut root);
    root.entry("properties").or_insert_with(|| Map::new().into());
    let description = root.shift_remove("description");
    (description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(), root)
}

fn flatten(schema: &mut Map<String, Value>) {
    schema.shift_remove("title");
    schema.shift_remove("format");
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
        schema["type"] = only;
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.shift_remove("default");
    }
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        flatten(items);
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().filter_map(Value::as_object_mut).for_each(flatten);
    }
    let optional = |name: &Value| {
        name.as_str().is_some_and(|name| schema["properties"][name].get("default").is_some())
    };
    if let Some(Value::Array(required)) = schema.get("required") {
        let required: Vec<_> = required.iter().filter(|name| !optional(name)).cloned().collect();
        if required.is_empty() {
            schema.shift_remove("required");
        } else {
            schema["required"] = required.into();
        }
    }
}
