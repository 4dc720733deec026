//! Rows as text. All that comes from an app is quoted, so an app cannot forge a row.

use std::fmt::{self, Write};

use serde_json::Value;

use super::{Role, Row, View};

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, row) in self.rows.iter().enumerate() {
            if index > 0 {
                f.write_char('\n')?;
            }
            write!(f, "{:1$}", "", row.depth)?;
            self.write_row(f, row)?;
        }
        Ok(())
    }
}

impl View {
    fn write_row(&self, f: &mut fmt::Formatter<'_>, row: &Row) -> fmt::Result {
        let quoted = |text: &str| Value::from(text);
        let role = match row.role {
            Role::Text => return write!(f, "{}", quoted(&row.label)),
            Role::Button => "button",
            Role::Textbox => "textbox",
            Role::Switch => "switch",
            Role::Checkbox => "checkbox",
            Role::Radio => "radio",
            Role::Slider => "slider",
            Role::List => "list",
        };
        write!(f, "e{} {role}", row.reference)?;
        if !row.label.is_empty() {
            write!(f, " {}", quoted(&row.label))?;
        } else if row.role != Role::List && !row.id.is_empty() {
            write!(f, " id={}", quoted(&row.id))?;
        } else if row.role != Role::List {
            let centre = row.bounds.at(50, 50);
            write!(f, " at {},{}", centre.x * 1000 / self.width, centre.y * 1000 / self.height)?;
        }
        if !row.value.is_empty() {
            write!(f, " value={}", quoted(&row.value))?;
        }
        let states = [
            (row.checked == Some(true), " on"),
            (row.checked == Some(false), " off"),
            (row.selected, " selected"),
            (row.disabled, " disabled"),
            (row.focused, " focused"),
            (row.password, " password"),
        ];
        states.into_iter().filter(|(set, _)| *set).try_for_each(|(_, state)| f.write_str(state))
    }
}
