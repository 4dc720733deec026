//! Keeps credentials that a command line carries out of the audit log.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The length of the daemon's own tokens.
const TOKEN_CHARS: usize = 43;

/// Hides a value after a word that announces a secret, and anything in the shape of our tokens.
pub(crate) fn masked(text: &str) -> String {
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
        let word = r"(?i-u:(?:token|ticket|password|secret|api[-_]?key)[=:] ?|bearer )";
        let pattern = format!(r#"({word})[^ \t\n'"`&;|]+|[0-9A-Za-z_-]{{{TOKEN_CHARS},}}"#);
        Regex::new(&pattern).expect("a valid pattern")
    });
    let mask = |found: &Captures| match found.get(1) {
        Some(word) => format!("{}…", word.as_str()),
        None if found[0].len() == TOKEN_CHARS => "…".into(),
        None => found[0].into(),
    };
    SUSPECT.replace_all(text, mask).into_owned()
}
