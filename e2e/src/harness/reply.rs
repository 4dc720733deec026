//! A tool's result, as a client reads it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Reply(pub Value);

impl Reply {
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

    /// An observation's rows.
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
