//! A tool's result, as a client reads it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Reply(pub Value);

impl Reply {
    /// The rows that this reply's diff makes of the ones before.
    pub fn rows_after(&self, before: &str) -> String {
        if self.json()["diff_from"].is_string() {
            apply_diff(before, self.rows())
        } else {
            self.rows().into()
        }
    }

    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// Fails the test if the call failed or was refused.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.is_error() && self.code().is_empty(), "the call failed: {}", self.text());
        self
    }

    /// All text blocks, one after the other.
    pub fn text(&self) -> String {
        self.blocks().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The first block as JSON, or null.
    pub fn json(&self) -> Value {
        self.0["content"][0]["text"].as_str().and_then(|text| text.parse().ok()).unwrap_or_default()
    }

    /// The failure's code, or nothing.
    pub fn code(&self) -> String {
        self.json()["code"].as_str().unwrap_or_default().to_owned()
    }

    /// An observation's rows, or their diff.
    pub fn rows(&self) -> &str {
        self.0["content"][1]["text"].as_str().unwrap_or_default()
    }

    pub fn image(&self) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self.blocks().find_map(|block| block["data"].as_str())?).ok()
    }

    fn blocks(&self) -> impl Iterator<Item = &Value> {
        self.0["content"].as_array().into_iter().flatten()
    }
}

/// Written from `docs/screen.md`, and sharing no code with the daemon.
fn apply_diff(before: &str, diff: &str) -> String {
    fn first_word(row: &str) -> &str {
        row.split_whitespace().next().unwrap_or_default()
    }
    let (mut rows, mut at): (Vec<_>, _) = (before.lines().collect(), 0);
    let behind = |rows: &[&str], name: &str| match name {
        "top" => 0,
        _ => 1 + rows.iter().position(|row| first_word(row) == name).expect("a known ref"),
    };
    for line in diff.lines() {
        match line.split_at(2) {
            ("@ ", place) => {
                let (name, more) = place.split_once('+').unwrap_or((place, "0"));
                at = behind(&rows, name) + more.parse::<usize>().expect("a count");
            }
            ("~ ", row) => {
                at = behind(&rows, first_word(row));
                rows[at - 1] = row;
            }
            ("+ ", row) => {
                rows.insert(at, row);
                at += 1;
            }
            ("- ", row) => {
                let gone = rows.remove(at);
                assert!(gone.trim_start() == row || first_word(gone) == row, "{row} is not {gone}");
            }
            _ => assert_eq!(line, "= no change"),
        }
    }
    rows.join("\n")
}
