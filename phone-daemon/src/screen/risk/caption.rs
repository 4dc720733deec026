//! What a control's label and id say by themselves.

use super::fold;
use super::words::{self, Class, Classes, Found};
use crate::gate::Risk;

/// A label with more parts describes an item, such as a mail or a product.
const MAX_PARTS: usize = 4;
/// A longer part is a sentence. A word counts 2, and a character of an unspaced script 1.
const MAX_WEIGHT: usize = 18;
const MAX_LABEL_BYTES: usize = 400;

const CONSEQUENTIAL: [Class; 9] = [
    Class::Pay,
    Class::Erase,
    Class::Grant,
    Class::Send,
    Class::PayIfPriced,
    Class::EraseIfFinal,
    Class::SendIfWritten,
    Class::Confirm,
    Class::Proceed,
];

#[derive(Default)]
pub(super) struct Caption {
    classes: Classes,
    /// A listed phrase is all that the label says, amounts and filler aside.
    exact: bool,
    /// The same of its first part, whatever follows.
    exact_title: bool,
    is_empty: bool,
    /// It is a few words in one part, amounts aside.
    pub(super) is_short_phrase: bool,
    /// The sections that its last part with words has a phrase of.
    pub(super) mentions: Classes,
    pub(super) has_amount: bool,
    pub(super) has_number: bool,
}

impl Caption {
    pub(super) fn of(label: &str) -> Self {
        let mut caption = Self { is_empty: label.is_empty(), ..Self::default() };
        let parts = || label.split(['·', '•', '|', '\n']).filter(|part| !part.trim().is_empty());
        if label.len() > MAX_LABEL_BYTES || parts().count() > MAX_PARTS {
            return caption;
        }
        let mut worded = 0;
        for part in parts() {
            let (tokens, figures) = words::without_figures(fold::tokens(part));
            caption.has_amount |= figures.amount;
            if tokens.is_empty() {
                continue;
            }
            worded += 1;
            caption.is_short_phrase = worded == 1 && !figures.number && is_short(&tokens);
            let found = words::find(&tokens);
            caption.mentions = found.any;
            let is_question = part.trim_end().ends_with(['?', '？']);
            if !is_question && !caption.may_have_risk() && !caption.is(Class::Harmless) {
                let (classes, exact) = read(&tokens, found);
                // A count in brackets belongs to a button: "Send (3)". "Post 3" names an item.
                caption.has_number = figures.number && !part.contains(['(', '（']);
                caption.classes |= classes;
                caption.exact = exact && worded == 1 && !caption.has_number;
                caption.exact_title = caption.exact;
            } else {
                caption.exact = false;
            }
        }
        caption
    }

    pub(super) fn is(&self, class: Class) -> bool {
        self.classes.has(class)
    }

    pub(super) fn is_exact(&self) -> bool {
        self.exact
    }

    /// Whether a list row with this label is an action, and not a mail, a task or a headline. A
    /// setting that erases has a summary under its title.
    pub(super) fn names_an_action(&self) -> bool {
        self.exact || (self.exact_title || self.is_short_phrase) && self.is(Class::Erase)
    }

    /// False if the label alone shows that the control has no risk.
    pub(super) fn may_have_risk(&self) -> bool {
        self.is_empty || self.classes.overlaps(Classes::of(&CONSEQUENTIAL))
    }
}

/// The classes of one part of a label, and whether a phrase is the whole of it. A whole phrase wins
/// over an open one, so "Clear history" erases though "* history" is harmless. Filler comes off one
/// phrase at a time, since "Buy now" says more than "Buy".
fn read(mut tokens: &[String], mut found: Found) -> (Classes, bool) {
    let consequential = Classes::of(&CONSEQUENTIAL);
    let mut open = Classes::default();
    loop {
        open |= found.any;
        if found.whole.has(Class::Harmless) {
            return (Classes::of(&[Class::Harmless]), true);
        }
        if found.whole.overlaps(consequential) {
            let mut classes = found.whole;
            classes |= open.only(Classes::of(&[Class::Slide, Class::GrantSwitch]));
            return (classes, true);
        }
        let leaves_some = |count: &usize| *count < tokens.len();
        if let Some(count) = words::leading(Class::Filler, tokens).filter(leaves_some) {
            tokens = &tokens[count..];
        } else if let Some(count) = words::trailing(Class::Filler, tokens).filter(leaves_some) {
            tokens = &tokens[..tokens.len() - count];
        } else {
            break;
        }
        found = words::find(tokens);
    }
    (if is_short(tokens) { open } else { open.only(Classes::of(&[Class::GrantSwitch])) }, false)
}

fn is_short(tokens: &[String]) -> bool {
    let weight = |token: &String| if token.starts_with(fold::is_unspaced) { 1 } else { 2 };
    tokens.iter().map(weight).sum::<usize>() <= MAX_WEIGHT
}

/// Words of an id that tell the kind of view and not its purpose.
const VIEW_WORDS: [&str; 21] = [
    "btn",
    "button",
    "bt",
    "iv",
    "tv",
    "ib",
    "img",
    "image",
    "icon",
    "fab",
    "action",
    "menu",
    "view",
    "container",
    "layout",
    "ll",
    "fl",
    "rl",
    "cta",
    "to",
    "now",
];
const SLIDER_WORDS: [&str; 3] = ["slide", "slider", "swipe"];

/// Ids are English whatever the app's language, and end in their verb: `chat_send_button`.
pub(super) fn risk_of_id(id: &str) -> Option<Risk> {
    let tokens = fold::id_tokens(id);
    let tokens = tokens.iter().map(String::as_str);
    let purpose: Vec<_> =
        tokens.filter(|word| !VIEW_WORDS.contains(word) && !SLIDER_WORDS.contains(word)).collect();
    match purpose[..] {
        _ if purpose.iter().any(|word| ["cancel", "tab", "nav", "no", "not"].contains(word)) => {
            None
        }
        [.., "send"] | [.., "send", "message" | "msg" | "sms" | "comment"] => Some(Risk::Send),
        ["publish"] | ["dialpad", "floating"] | ["dialpad", "voice", "call"] => Some(Risk::Send),
        ["pay" | "buy" | "purchase"] | [.., "place" | "submit", "order"] => Some(Risk::Pay),
        [.., "confirm", "pay" | "payment" | "purchase"] => Some(Risk::Pay),
        ["uninstall"] | [.., "delete", "account" | "forever"] => Some(Risk::Erase),
        [.., "factory", "reset"] | [.., "clear", "data"] => Some(Risk::Erase),
        _ => None,
    }
}

pub(super) fn is_slider_id(id: &str) -> bool {
    fold::id_tokens(id).iter().any(|word| SLIDER_WORDS.contains(&word.as_str()))
}
