//! Rows as text. All that comes from an app is quoted, so an app cannot forge a row.

use std::fmt::Write;

use serde_json::Value;

use super::{Role, Row, View};

impl View {
    /// One line for each row.
    pub fn lines(&self) -> Vec<String> {
        self.rows.iter().map(|row| self.line(row)).collect()
    }

    fn line(&self, row: &Row) -> String {
        let indent = " ".repeat(row.depth);
        match row.shown_ref() {
            Some(name) => format!("{indent}{name} {}", self.describe(row)),
            None => indent + &self.describe(row),
        }
    }

    /// A row without its ref.
    pub(crate) fn describe(&self, row: &Row) -> String {
        let mut words = Vec::new();
        if row.role != Role::Text {
            words.push(row.role.name().to_owned());
        }
        if !row.label.is_empty() {
            words.push(quoted(&row.label));
        } else if row.role.takes_taps() && !row.id.is_empty() {
            let is_plain = row.id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
            words.push(format!("#{}", if is_plain { row.id.clone() } else { quoted(&row.id) }));
        }
        if row.needs_position {
            let [x, y] = self.position(row);
            words.push(format!("at {x},{y}"));
        }
        match row.role {
            _ if row.value.is_empty() => {}
            Role::Textbox if row.may_be_hint => words.push(format!("shows={}", quoted(&row.value))),
            Role::Textbox => words.push(format!("value={}", quoted(&row.value))),
            _ => words.push(row.value.clone()),
        }
        words.extend(row.checked.map(|on| if on { "on" } else { "off" }.to_owned()));
        words.extend(row.states().map(str::to_owned));
        words.extend(row.more.iter().map(|side| format!("more-{side}")));
        words.extend(row.is_on_right.then(|| "side=right".to_owned()));
        words.extend(row.risk.map(|risk| format!("risk={}", risk.name())));
        words.join(" ")
    }
}

impl Row {
    /// In text, only what can be tapped or scrolled has its ref written out.
    pub(crate) fn shown_ref(&self) -> Option<String> {
        (self.role.takes_taps() || self.role == Role::List).then(|| format!("e{}", self.reference))
    }

    pub(super) fn states(&self) -> impl Iterator<Item = &'static str> {
        let states = [
            (self.selected, "selected"),
            (self.disabled, "disabled"),
            (self.focused, "focused"),
            (self.password, "password"),
        ];
        states.into_iter().filter_map(|(set, state)| set.then_some(state))
    }
}

/// The text as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    escaped(&Value::from(text))
}

/// JSON in which no character can end a line, reorder text, or carry words that nobody sees.
pub(crate) fn escaped(value: &Value) -> String {
    let plain = value.to_string();
    let mut json = String::with_capacity(plain.len());
    for c in plain.chars() {
        let hides = matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
            | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e0fff}');
        if hides || c.is_control() {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(json, "\\u{unit:04x}");
            }
        } else {
            json.push(c);
        }
    }
    json
}
