//! The phrases of `words/*.txt`. `words/en.txt` describes the format and each section.

use std::collections::HashMap;
use std::ops::BitOrAssign;
use std::sync::LazyLock;

use super::fold;

const FILES: [&str; 11] = [
    include_str!("words/en.txt"),
    include_str!("words/zh-Hans.txt"),
    include_str!("words/zh-Hant.txt"),
    include_str!("words/ja.txt"),
    include_str!("words/ko.txt"),
    include_str!("words/es.txt"),
    include_str!("words/pt.txt"),
    include_str!("words/de.txt"),
    include_str!("words/fr.txt"),
    include_str!("words/ru.txt"),
    include_str!("words/it.txt"),
];

/// A section of a word file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Pay,
    Erase,
    Grant,
    Send,
    PayIfPriced,
    EraseIfFinal,
    SendIfWritten,
    Confirm,
    Proceed,
    Harmless,
    LeadsOn,
    Filler,
    Slide,
    GrantSwitch,
    AboutPay,
    AboutErase,
    AboutGrant,
    AboutSend,
    WarnsPay,
    WarnsErase,
    WarnsGrant,
    Restorable,
    Finished,
    Cookies,
    Free,
    Recipient,
    Currency,
    MessageField,
    SearchField,
    SensitiveApp,
}

/// Each section's heading, and whether its phrases count anywhere in a text.
const SECTIONS: [(&str, Class, bool); 30] = [
    ("pay", Class::Pay, false),
    ("erase", Class::Erase, false),
    ("grant", Class::Grant, false),
    ("send", Class::Send, false),
    ("pay if priced", Class::PayIfPriced, false),
    ("erase if final", Class::EraseIfFinal, false),
    ("send if written", Class::SendIfWritten, false),
    ("confirm", Class::Confirm, false),
    ("proceed", Class::Proceed, false),
    ("harmless", Class::Harmless, false),
    ("leads on", Class::LeadsOn, false),
    ("filler", Class::Filler, false),
    ("slide", Class::Slide, true),
    ("grant switch", Class::GrantSwitch, true),
    ("about pay", Class::AboutPay, true),
    ("about erase", Class::AboutErase, true),
    ("about grant", Class::AboutGrant, true),
    ("about send", Class::AboutSend, true),
    ("warns pay", Class::WarnsPay, true),
    ("warns erase", Class::WarnsErase, true),
    ("warns grant", Class::WarnsGrant, true),
    ("restorable", Class::Restorable, true),
    ("finished", Class::Finished, true),
    ("cookies", Class::Cookies, true),
    ("free", Class::Free, true),
    ("recipient", Class::Recipient, false),
    ("currency", Class::Currency, false),
    ("message field", Class::MessageField, true),
    ("search field", Class::SearchField, true),
    ("sensitive app", Class::SensitiveApp, true),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Classes(u32);

impl Classes {
    pub(super) fn of(classes: &[Class]) -> Self {
        Self(classes.iter().fold(0, |bits, &class| bits | (1 << class as u32)))
    }

    pub(super) fn has(self, class: Class) -> bool {
        self.overlaps(Self::of(&[class]))
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Classes {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The sections that have a phrase in a text.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    /// A phrase is the whole text.
    pub(super) whole: Classes,
    /// A phrase is the whole text, or a part of it where the phrase allows that.
    pub(super) any: Classes,
}

pub(super) fn find(tokens: &[String]) -> Found {
    let mut found = Found::default();
    for start in 0..tokens.len() {
        for phrase in phrases_at(&tokens[start..]) {
            let (is_first, is_last) = (start == 0, start + phrase.tokens.len() == tokens.len());
            let class = Classes::of(&[phrase.class]);
            if (is_first || phrase.open_start) && (is_last || phrase.open_end) {
                found.any |= class;
            }
            if is_first && is_last {
                found.whole |= class;
            }
        }
    }
    found
}

/// How many tokens the longest phrase of this class takes at the start of `tokens`.
pub(super) fn leading(class: Class, tokens: &[String]) -> Option<usize> {
    let phrases = phrases_at(tokens).filter(|phrase| phrase.class == class);
    phrases.map(|phrase| phrase.tokens.len()).max()
}

/// The same at the end of `tokens`.
pub(super) fn trailing(class: Class, tokens: &[String]) -> Option<usize> {
    let is_phrase = |&count: &usize| leading(class, &tokens[tokens.len() - count..]) == Some(count);
    (1..=tokens.len().min(8)).rev().find(is_phrase)
}

/// Takes the numbers and their currencies out of a text, and tells which kinds there were.
pub(super) fn without_figures(tokens: Vec<String>) -> (Vec<String>, Figures) {
    let is_sign = |token: &String| token.starts_with(fold::is_currency_sign);
    let (mut kept, mut figures, mut at) = (Vec::new(), Figures::default(), 0);
    while let Some(token) = tokens.get(at) {
        let digits = tokens[at..].iter().take_while(|token| fold::is_number(token)).count();
        if digits == 0 {
            kept.push(token.clone());
            at += 1;
            continue;
        }
        at += digits;
        let sign_before = kept.pop_if(|last| is_sign(last)).is_some();
        let name_before = trailing(Class::Currency, &kept).unwrap_or(0);
        kept.truncate(kept.len() - name_before);
        let after = match tokens.get(at) {
            Some(next) if is_sign(next) && !sign_before => 1,
            _ => leading(Class::Currency, &tokens[at..]).unwrap_or(0),
        };
        at += after;
        if sign_before || name_before + after > 0 {
            figures.amount = true;
        } else {
            figures.number = true;
        }
    }
    (kept, figures)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    /// A sum of money.
    pub(super) amount: bool,
    /// Any other number.
    pub(super) number: bool,
}

struct Phrase {
    tokens: Vec<String>,
    class: Class,
    open_start: bool,
    open_end: bool,
}

fn phrases_at(tokens: &[String]) -> impl Iterator<Item = &'static Phrase> {
    let phrases = tokens.first().and_then(|first| BY_FIRST_TOKEN.get(first));
    phrases.into_iter().flatten().filter(move |phrase| tokens.starts_with(&phrase.tokens))
}

static BY_FIRST_TOKEN: LazyLock<HashMap<String, Vec<Phrase>>> = LazyLock::new(|| {
    let mut index = HashMap::<String, Vec<Phrase>>::new();
    for phrase in FILES.into_iter().flat_map(parse) {
        index.entry(phrase.tokens[0].clone()).or_default().push(phrase);
    }
    index
});

fn parse(file: &str) -> Vec<Phrase> {
    let (mut phrases, mut section) = (Vec::new(), None);
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = SECTIONS.iter().find(|(name, ..)| *name == heading);
            continue;
        }
        let Some(&(_, class, anywhere)) = section else { continue };
        for text in line.split(',').map(str::trim) {
            let (open_start, open_end) =
                (anywhere || text.starts_with('*'), anywhere || text.ends_with('*'));
            phrases.push(Phrase { tokens: fold::tokens(text), class, open_start, open_end });
        }
    }
    phrases.retain(|phrase| !phrase.tokens.is_empty());
    phrases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_fills_every_section_and_has_no_other() {
        for file in FILES {
            let (name, phrases) = (file.lines().next().unwrap(), parse(file));
            for (heading, class, _) in SECTIONS {
                assert!(phrases.iter().any(|phrase| phrase.class == class), "{name}: {heading}");
            }
            let headings = file.lines().filter(|line| line.starts_with('[')).count();
            assert_eq!(headings, SECTIONS.len(), "{name}");
        }
    }
}
