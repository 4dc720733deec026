//! Our entry in Codex's configuration. Comments, order and layout stay as the user has them.

use anyhow::Context;
use huahua_protocol::clients::ENTRY_NAME;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use super::TRANSPORT_KEYS;

pub(super) fn with_entry(
    text: &str,
    section: &str,
    entry: Option<&Map<String, Value>>,
) -> anyhow::Result<String> {
    let mut document: DocumentMut = text.parse().context("it is not TOML: repair it")?;
    let before = document.to_string();
    match entry {
        Some(entry) => {
            let mut implicit = Table::new();
            implicit.set_implicit(true);
            let servers = child(document.as_table_mut(), section, Item::Table(implicit))?;
            let ours = child(servers, ENTRY_NAME, toml_edit::table())?;
            TRANSPORT_KEYS.iter().for_each(|key| drop(ours.remove(key)));
            merge(ours, entry)?;
        }
        None => {
            let servers = document.get_mut(section).and_then(Item::as_table_like_mut);
            servers.and_then(|servers| servers.remove(ENTRY_NAME));
        }
    }
    // The library writes every line end as LF.
    Ok(match document.to_string() {
        after if after == before => text.into(),
        after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        after => after,
    })
}

/// The table under `key`, which is `empty` if there was none.
fn child<'a>(
    table: &'a mut dyn TableLike,
    key: &str,
    empty: Item,
) -> anyhow::Result<&'a mut dyn TableLike> {
    if !table.contains_key(key) {
        table.insert(key, empty);
    }
    let child = table.get_mut(key).and_then(Item::as_table_like_mut);
    child.with_context(|| format!("its `{key}` is not a table: repair it"))
}

fn merge(table: &mut dyn TableLike, values: &Map<String, Value>) -> anyhow::Result<()> {
    for (key, value) in values {
        if let Value::Object(inner) = value {
            merge(child(table, key, toml_edit::value(InlineTable::new()))?, inner)?;
            continue;
        }
        // A JSON string, number or list of strings is TOML too.
        let mut value: toml_edit::Value = value.to_string().parse()?;
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, Item::Value(value))),
        }
    }
    Ok(())
}
