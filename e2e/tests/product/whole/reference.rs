//! `docs/tools.md` is made from the tools' definitions. `HUAHUA_UPDATE_DOCS=1 cargo test` rewrites it.

use huahua_e2e::harness::repository;
use huahua_protocol::packs;
use huahua_protocol::tools::{self, Listing, Nature};
use serde_json::Value;

#[test]
fn the_tool_reference_is_current() {
    let path = repository().join("docs/tools.md");
    if std::env::var_os("HUAHUA_UPDATE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page(),
        "run HUAHUA_UPDATE_DOCS=1 cargo test reference"
    );
}

fn page() -> String {
    let mut page = String::from(
        "# Tools\n\nMade from the definitions in `protocol/src/tools` by `HUAHUA_UPDATE_DOCS=1 cargo test reference`.\n\n\
         An argument in bold is required. An integer with a default is clamped to its range; any other value out of\n\
         range is refused. Numbers and booleans may be sent as strings. A failure is a tool result whose JSON has a\n\
         stable `code`, and a `detail` that says what to do next.\n",
    );
    let all = tools::built_in();
    for (pack, purpose) in packs::BUILT_IN {
        let rows: String = all.iter().filter(|tool| tool.pack == pack).map(row).collect();
        if !rows.is_empty() {
            page += &format!(
                "\n## `{pack}`\n\n{purpose}.\n\n| Tool | Kind | What it does | Arguments |\n|---|---|---|---|\n{rows}"
            );
        }
    }
    page
}

fn row(tool: &Listing) -> String {
    let kind = match tool.nature {
        Nature::Reads => "reads",
        Nature::Adds => "adds",
        Nature::Alters => "alters",
    };
    let arguments = fields(&Value::Object((*tool.schema).clone())).join("<br>");
    let cells =
        [format!("`{}`", tool.name), kind.into(), tool.description.replace('<', "&lt;"), arguments];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

fn fields(schema: &Value) -> Vec<String> {
    let required = |name: &str| {
        schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
    };
    let field = |(name, schema): (&String, &Value)| {
        let mut text = if required(name) { format!("**`{name}`** ") } else { format!("`{name}` ") }
            + &kind(schema);
        text.extend(schema.get("default").map(|value| format!(" = `{value}`")));
        text.extend(
            schema["description"].as_str().map(|note| format!(": {}", note.replace('<', "&lt;"))),
        );
        text
    };
    schema["properties"].as_object().into_iter().flatten().map(field).collect()
}

fn kind(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" / ");
    }
    match (schema["type"].as_str().unwrap_or("any"), schema.get("maximum"), schema.get("maxLength"))
    {
        ("array", ..) => format!("list of {}", kind(&schema["items"])),
        ("object", ..) => format!("{{{}}}", fields(schema).join(", ")),
        (_, Some(most), _) => format!("{}–{most}", schema.get("minimum").unwrap_or(&0.into())),
        (name, _, Some(most)) => format!("{name} of up to {most} characters"),
        (name, ..) => name.into(),
    }
}
