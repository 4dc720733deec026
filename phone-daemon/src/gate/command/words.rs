//! Reads one word: its quotes, variables and substitutions.

use super::Word;
use super::lists::{self, Lost, Reader};

/// Stands for a substitution in a word. The commands in it are parts of their own.
const SUBSTITUTION: &str = "$(…)";

/// A word, and how it was written.
pub(super) struct Token {
    pub(super) word: Word,
    /// Where in the text the first quote or backslash took effect.
    quoted_from: Option<usize>,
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

    fn quote(&mut self) {
        self.quoted_from.get_or_insert(self.word.text.len());
    }

    fn expand(&mut self, source: &str) {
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

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Reader<'_> {
    /// The next word, or `None` before a blank, an operator or the end.
    pub(super) fn word(&mut self) -> Result<Option<Token>, Lost> {
        let mut token = Token { word: Word::fixed(""), quoted_from: None };
        let (before, mut bracket, mut brace) = (self.rest.len(), false, false);
        while !self.rest.starts_with([' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>']) {
            match self.next() {
                None => break,
                Some('\\') => match self.next().ok_or("a backslash at the end")? {
                    '\n' => {}
                    escaped => {
                        token.quote();
                        token.word.text.push(escaped);
                    }
                },
                Some('\'') => {
                    let (quoted, rest) = self.rest.split_once('\'').ok_or("an unclosed quote")?;
                    token.quote();
                    token.word.text.push_str(quoted);
                    self.rest = rest;
                }
                Some('"') => self.double_quotes(&mut token)?,
                Some('`') => self.backticks(&mut token, false)?,
                Some('$') if self.rest.starts_with(['\'', '"']) => return Err("`$'…'` quoting"),
                Some('$') => self.dollar(&mut token)?,
                Some(c) => {
                    let text = &token.word.text;
                    let expands = match c {
                        '*' | '?' => true,
                        '~' => text.is_empty() || text.ends_with(['=', ':']),
                        ']' => bracket,
                        '}' => brace && !text.ends_with('{'),
                        _ => false,
                    };
                    (bracket, brace) = (bracket || c == '[', brace || c == '{');
                    token.word.fixed &= !expands;
                    token.word.text.push(c);
                }
            }
        }
        Ok((self.rest.len() < before).then_some(token))
    }

    fn double_quotes(&mut self, token: &mut Token) -> Result<(), Lost> {
        token.quote();
        loop {
            match self.next().ok_or("an unclosed quote")? {
                '"' => return Ok(()),
                '`' => self.backticks(token, true)?,
                '$' => self.dollar(token)?,
                '\\' if self.eat("\n") => {}
                '\\' if self.rest.starts_with(['$', '`', '"', '\\']) => {
                    token.word.text.extend(self.next());
                }
                c => token.word.text.push(c),
            }
        }
    }

    fn backticks(&mut self, token: &mut Token, in_quotes: bool) -> Result<(), Lost> {
        let mut line = String::new();
        loop {
            match self.next().ok_or("an unclosed backtick")? {
                '`' => break,
                '"' if in_quotes => return Err("quotes in backticks in quotes"),
                '\\' if self.rest.starts_with('\n') => return Err("joined lines in backticks"),
                '\\' if self.rest.starts_with(['$', '`', '\\']) => line.extend(self.next()),
                c => line.push(c),
            }
        }
        self.parts.extend(lists::read(&line, self.depth));
        token.expand(SUBSTITUTION);
        Ok(())
    }

    /// Reads what follows a `$`.
    fn dollar(&mut self, token: &mut Token) -> Result<(), Lost> {
        if self.rest.starts_with("\\\n") || self.rest.starts_with('[') {
            return Err("an odd use of `$`");
        }
        if self.eat("((") {
            // To `mksh` a variable's value is arithmetic too, and an index in it can run commands.
            let sum = self.enclosed("))")?;
            if sum.contains(|c: char| c.is_alphabetic() || matches!(c, '$' | '_')) {
                self.doubt("arithmetic on variables");
            }
            token.expand(&format!("$(({sum}))"));
        } else if self.eat("(") {
            self.list(true)?;
            token.expand(SUBSTITUTION);
        } else if self.eat("{") {
            let name = self.enclosed("}")?;
            if !name.chars().all(is_in_name) {
                self.doubt("an operator in `${…}`");
            }
            token.expand(&format!("${{{name}}}"));
        } else {
            let special = self.rest.starts_with(['$', '?', '#', '!', '*', '@', '-']);
            let name = self.rest.find(|c| !is_in_name(c)).unwrap_or(self.rest.len());
            let (name, rest) = self.rest.split_at(if special { 1 } else { name });
            self.rest = rest;
            if name.is_empty() {
                token.word.text.push('$');
            } else {
                token.expand(&format!("${name}"));
            }
        }
        Ok(())
    }

    /// The text up to `end`, as long as nothing in it could hide or move that end.
    fn enclosed(&mut self, end: &str) -> Result<String, Lost> {
        let (inside, rest) = self.rest.split_once(end).ok_or("an unclosed expansion")?;
        if inside.contains(['\'', '"', '`', '\\', '(', ')', '{', ';', '&', '|', '\n']) {
            return Err("a nested expansion");
        }
        self.rest = rest;
        Ok(inside.to_owned())
    }
}
