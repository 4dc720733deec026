//! Text as tokens that compare equal whatever its case, accents, width and punctuation.

use unicode_normalization::UnicodeNormalization;

/// Words and numbers, with each currency sign and each Chinese, Japanese or Korean character as a
/// token of its own. Those scripts have no spaces to go by, or attach endings to a word.
pub(in crate::screen) fn tokens(text: &str) -> Vec<String> {
    if text.is_ascii() {
        return split(text.chars());
    }
    split(text.nfkd().filter(|c| !matches!(c, '\u{300}'..='\u{36f}')).nfc())
}

fn split(text: impl Iterator<Item = char>) -> Vec<String> {
    let mut tokens: Vec<String> = Vec::new();
    // Whether the last token is still open, and if so whether it is a number.
    let mut open = None;
    for c in text.flat_map(char::to_lowercase) {
        match c {
            '\'' | '’' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            '&' => {
                tokens.push("and".to_owned());
                open = None;
            }
            _ if is_currency_sign(c) || is_unspaced(c) => {
                tokens.push(c.to_string());
                open = None;
            }
            _ if c.is_alphanumeric() => {
                match tokens.last_mut().filter(|_| open == Some(c.is_numeric())) {
                    Some(last) => last.push(c),
                    None => tokens.push(c.to_string()),
                }
                open = Some(c.is_numeric());
            }
            _ => open = None,
        }
    }
    tokens
}

/// The words of an id or a package, as in `btn_sendMessage`.
pub(super) fn id_tokens(id: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(id.len() + 4);
    for c in id.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    tokens(&spaced)
}

pub(super) fn is_number(token: &str) -> bool {
    token.starts_with(char::is_numeric) && !token.starts_with(is_unspaced)
}

pub(super) fn is_currency_sign(c: char) -> bool {
    matches!(c, '$' | '£' | '¥' | '฿' | '\u{20a0}'..='\u{20c0}')
}

pub(in crate::screen) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
}
