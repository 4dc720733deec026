//! The state of the parser. Its two halves, `lists` and `words`, call each other, since a word can
//! hold commands: `echo $(id)`.

use super::{CommandPart, MAX_LINE_BYTES, Word};

/// Names the construct after which parsing cannot go on.
pub(super) type ParseError = &'static str;

pub(super) struct Parser<'a> {
    pub(super) rest: &'a str,
    pub(super) parts: Vec<CommandPart>,
    pub(super) depth: usize,
    /// Here-documents whose text starts after the next line end, each with its depth.
    pub(super) documents: Vec<(Token, bool, usize)>,
}

/// The parts of a line, with wrappers left as they are.
pub(super) fn parse(line: &str, depth: usize) -> Vec<CommandPart> {
    if line.len() > MAX_LINE_BYTES || line.contains('\0') {
        return vec![CommandPart::unreadable("a line that is too long or holds a NUL")];
    }
    let mut parser = Parser { rest: line, parts: Vec::new(), depth, documents: Vec::new() };
    if let Err(what) = parser.list(false) {
        parser.mark_unreadable(what);
    }
    parser.parts
}

impl Parser<'_> {
    /// Notes something that cannot be judged, after which reading can go on.
    pub(super) fn mark_unreadable(&mut self, what: &'static str) {
        self.parts.push(CommandPart::unreadable(what));
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }
}

/// A word, and how it was written.
pub(super) struct Token {
    pub(super) word: Word,
    /// Where in the text the first quote or backslash took effect.
    pub(super) quoted_from: Option<usize>,
}

impl Token {
    /// The text, if none of it was quoted. Only such a word can be a keyword.
    pub(super) fn bare(&self) -> Option<&str> {
        self.quoted_from.is_none().then_some(&self.word.text)
    }

    pub(super) fn assigns(&self) -> bool {
        let text = &self.word.text;
        is_assignment(&text[..self.quoted_from.unwrap_or(text.len())])
    }

    pub(super) fn quote(&mut self) {
        self.quoted_from.get_or_insert(self.word.text.len());
    }

    pub(super) fn expand(&mut self, source: &str) {
        self.word.text.push_str(source);
        self.word.fixed = false;
    }
}

pub(super) fn is_assignment(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| {
        let name = name.strip_suffix('+').unwrap_or(name);
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_in_name)
    })
}

pub(super) fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
