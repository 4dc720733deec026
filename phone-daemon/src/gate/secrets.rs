//! Keeps credentials that a command line carries out of the audit log.

use std::sync::LazyLock;

use regex::Regex;

/// A value after a word that announces a secret, or anything in the shape of our own tokens.
static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let announced =
        r#"(?i-u:((?:token|ticket|password|secret|api[-_]?key)[=:] ?|bearer ))[^\s'"`&;]+"#;
    Regex::new(&format!(r"{announced}|(^|[^0-9A-Za-z_-])[0-9A-Za-z_-]{{43}}(?-u:\b)"))
        .expect("a valid pattern")
});

pub(crate) fn masked(text: &str) -> String {
    SECRET.replace_all(text, "${1}${2}…").into_owned()
}
