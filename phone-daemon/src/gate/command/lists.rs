//! Reads chains, pipes, groups, loops and redirections.

use super::parser::{ParseError, Parser, Token};
use super::{CommandPart, MAX_DEPTH, PartKind, Word};

/// Words that only arrange other commands.
pub(super) const KEYWORDS: [&str; 12] =
    ["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"];
/// Words after which the shells' grammars differ, or are more than this parser handles.
pub(super) const OTHER_KEYWORDS: [&str; 6] = ["case", "esac", "function", "select", "coproc", "[["];
/// The longer before the shorter.
const REDIRECTIONS: [&str; 12] =
    ["<<<", "<<-", "&>>", "<<", "<&", "<>", ">>", ">&", ">|", "&>", "<", ">"];

impl Parser<'_> {
    /// Reads commands up to the end, or up to and including the `)` of a `(` that was just read.
    pub(super) fn list(&mut self, in_parentheses: bool) -> Result<(), ParseError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err("commands nested too deeply");
        }
        if in_parentheses && self.rest.starts_with(['(', '\\']) {
            return Err("arithmetic");
        }
        loop {
            let mut words = Vec::new();
            let ended = self.command(&mut words, in_parentheses);
            let had_words = !words.is_empty();
            if had_words {
                self.parts.push(CommandPart::new(PartKind::Program, words));
            }
            ended?;
            match self.next() {
                None if in_parentheses => return Err("an unclosed parenthesis"),
                None => break,
                Some(')') if in_parentheses => break,
                Some(')') => self.mark_unreadable("a stray parenthesis"),
                Some('(') => {
                    if had_words {
                        self.mark_unreadable("a function or a pattern");
                    }
                    self.list(true)?;
                }
                Some('\n') => self.skip_documents()?,
                Some(_) => {}
            }
        }
        if self.documents.iter().any(|&(_, _, depth)| depth == self.depth) {
            return Err("a here-document without text");
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads one simple command, and stops before the operator that ends it.
    fn command(&mut self, words: &mut Vec<Word>, in_parentheses: bool) -> Result<(), ParseError> {
        loop {
            self.skip_blanks();
            if self.redirection("")? {
                continue;
            }
            let Some(token) = self.word()? else { return Ok(()) };
            let bare = token.bare().unwrap_or_default();
            if !bare.is_empty() && self.rest.starts_with(['<', '>']) && is_number(bare) {
                if bare.len() > 1 {
                    self.mark_unreadable("a file descriptor over 9");
                }
                self.redirection(bare)?;
            } else if !words.is_empty() {
                words.push(token.word);
            } else if bare == "for" {
                self.loop_head()?;
            } else if OTHER_KEYWORDS.contains(&bare) {
                // The `)` after a pattern would be taken for the end of the parentheses.
                if in_parentheses {
                    return Err("`case`, `[[` or a function in parentheses");
                }
                self.mark_unreadable("`case`, `[[` or a function");
                words.push(token.word);
            } else if token.assigns() {
                if self.rest.starts_with('(') {
                    self.mark_unreadable("an array");
                }
                self.parts.push(CommandPart::new(PartKind::Assignment, [token.word]));
            } else if !KEYWORDS.contains(&bare) {
                words.push(token.word);
            }
        }
    }

    /// Reads `NAME in WORDS`. A loop sets its variable, which may be `PATH`.
    fn loop_head(&mut self) -> Result<(), ParseError> {
        self.skip_blanks();
        let name = self.word()?.ok_or("a loop without a variable")?.word.text;
        self.skip_blanks();
        let (mut values, keyword) = (Vec::new(), self.word()?);
        match keyword.as_ref().map(Token::bare) {
            None | Some(Some("do")) => {}
            Some(Some("in")) => loop {
                self.skip_blanks();
                let Some(value) = self.word()? else { break };
                values.push(value.word);
            },
            Some(_) => return Err("a loop of an unknown form"),
        }
        let word = Word { text: format!("{name}={}", super::joined(&values)), fixed: false };
        self.parts.push(CommandPart::new(PartKind::Assignment, [word]));
        Ok(())
    }

    /// Reads a redirection, if one is next.
    fn redirection(&mut self, descriptor: &str) -> Result<bool, ParseError> {
        let Some(operator) = REDIRECTIONS.into_iter().find(|operator| self.eat(operator)) else {
            return Ok(false);
        };
        self.skip_blanks();
        let target = self.word()?.ok_or("a redirection without a file")?;
        let words = [Word::fixed(format!("{descriptor}{operator}")), target.word.clone()];
        // Merging or dropping error messages reaches nothing new.
        let is_harmless = matches!(
            (words[0].text.as_str(), words[1].text.as_str()),
            ("2>&", "1") | (">&" | "1>&", "2") | ("2>", "/dev/null")
        );
        if !is_harmless {
            self.parts.push(CommandPart::new(PartKind::Redirection, words));
        }
        if matches!(operator, "<<" | "<<-") {
            if !target.word.fixed || target.word.text.contains('\n') {
                return Err("an odd end mark of a here-document");
            }
            self.documents.push((target, operator == "<<-", self.depth));
        } else if operator.starts_with('&') {
            // To `dash` this `&` ends the command, and to `mksh` it does not.
            self.skip_blanks();
            if !self.rest.is_empty() && !self.rest.starts_with([';', '|', ')', '\n', '&']) {
                self.mark_unreadable("words after `&>`");
            }
        }
        Ok(true)
    }

    fn skip_documents(&mut self) -> Result<(), ParseError> {
        for (mark, strips_tabs, depth) in std::mem::take(&mut self.documents) {
            if depth != self.depth {
                return Err("a here-document across parentheses");
            }
            let expands = mark.bare().is_some();
            loop {
                if self.rest.is_empty() {
                    return Err("a here-document without an end");
                }
                let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                self.rest = rest;
                let line = if strips_tabs { line.trim_start_matches('\t') } else { line };
                if line == mark.word.text {
                    break;
                }
                // In parentheses, some shells take the mark with a `)` after it for the end.
                let may_end = line.starts_with(&mark.word.text) && line.contains(')');
                let runs = ["`", "$(", "${", "$["].iter().any(|start| line.contains(start));
                if may_end || (expands && (runs || line.ends_with('\\'))) {
                    return Err("a here-document that runs commands");
                }
            }
        }
        Ok(())
    }

    /// Skips spaces, joined lines and a comment.
    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
