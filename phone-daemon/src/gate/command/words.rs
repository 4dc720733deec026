//! Reads one word: its quotes, variables and substitutions.

use super::Word;
use super::parser::{self, ParseError, Parser, Token, is_in_name};

/// Stands for a substitution in a word. The commands in it are parts of their own.
const SUBSTITUTION: &str = "$(…)";

impl Parser<'_> {
    /// The next word, or `None` before a blank, an operator or the end.
    pub(super) fn word(&mut self) -> Result<Option<Token>, ParseError> {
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

    fn double_quotes(&mut self, token: &mut Token) -> Result<(), ParseError> {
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

    fn backticks(&mut self, token: &mut Token, in_quotes: bool) -> Result<(), ParseError> {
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
        self.parts.extend(parser::parse(&line, self.depth));
        token.expand(SUBSTITUTION);
        Ok(())
    }

    /// Reads what follows a `$`.
    fn dollar(&mut self, token: &mut Token) -> Result<(), ParseError> {
        if self.rest.starts_with("\\\n") || self.rest.starts_with('[') {
            return Err("an odd use of `$`");
        }
        if self.eat("((") {
            // To `mksh` a variable's value is arithmetic too, and an index in it can run commands.
            let sum = self.enclosed("))")?;
            if sum.contains(|c: char| c.is_alphabetic() || matches!(c, '$' | '_')) {
                self.mark_unreadable("arithmetic on variables");
            }
            token.expand(&format!("$(({sum}))"));
        } else if self.eat("(") {
            self.list(true)?;
            token.expand(SUBSTITUTION);
        } else if self.eat("{") {
            let name = self.enclosed("}")?;
            if !name.chars().all(is_in_name) {
                self.mark_unreadable("an operator in `${…}`");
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
    fn enclosed(&mut self, end: &str) -> Result<String, ParseError> {
        let (inside, rest) = self.rest.split_once(end).ok_or("an unclosed expansion")?;
        if inside.contains(['\'', '"', '`', '\\', '(', ')', '{', ';', '&', '|', '\n']) {
            return Err("a nested expansion");
        }
        self.rest = rest;
        Ok(inside.to_owned())
    }
}
