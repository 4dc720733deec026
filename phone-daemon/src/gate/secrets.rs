//! Keeps credentials that a command line carries out of the journal.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The length of the daemon's own tokens.
const TOKEN_CHARS: usize = 43;

/// Hides a value after a word that announces a secret, and anything in the shape of our tokens.
pub(crate) fn masked(text: &str) -> String {
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
        let name = "token|ticket|password|secret|api[-_]?key";
        let word = format!(r#"(?i-u:(?:{name})["']?[=:] ?|--(?:{name}) |bearer )"#);
        let value = r#""[^"\n]*"|'[^'\n]*'|[^ \t\n'"`&;|]+"#;
        let pattern = format!("({word})(?:{value})|[0-9A-Za-z_-]{{{TOKEN_CHARS},}}");
        Regex::new(&pattern).expect("a valid pattern")
    });
    let mask = |found: &Captures| match found.get(1) {
        Some(word) => format!("{}…", word.as_str()),
        None if found[0].len() == TOKEN_CHARS => "…".into(),
        None => found[0].into(),
    };
    SUSPECT.replace_all(text, mask).into_owned()
}

#[test]
fn a_secret_is_masked_however_it_is_quoted() {
    for (line, logged) in [
        (r#"export API_KEY="s k"; ls"#, "export API_KEY=…; ls"),
        ("PASSWORD='x y' login --token abc", "PASSWORD=… login --token …"),
        (r#"curl -d '{"password": "x"}'"#, r#"curl -d '{"password": …}'"#),
    ] {
        assert_eq!(masked(line), logged);
    }
}
