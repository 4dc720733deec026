//! What the text around a control says: "OK" under "Delete forever?" erases.

use super::caption::Caption;
use super::words::{self, Class, Classes};
use super::{fold, place};
use crate::gate::Risk;
use crate::screen::view::{Role, Row, View};

/// A dialog has no more rows than this, besides the control.
const MAX_DIALOG_ROWS: usize = 9;
/// How much of each text is read.
const MAX_CHARS: usize = 600;

#[derive(Default)]
pub(super) struct Surroundings {
    cues: Classes,
    /// The control is one of the answers to a question.
    is_question: bool,
    /// A text is nothing but a sum of money.
    has_lone_amount: bool,
    has_message_field: bool,
    pub(super) has_amount: bool,
    /// A field holds something that could be sent.
    pub(super) has_draft: bool,
}

impl Surroundings {
    pub(super) fn of_row(view: &View, row: &Row) -> Self {
        let mut around = Self::default();
        let rows: Vec<_> = place::near(view, row).collect();
        let is_refusal = |other: &&Row| {
            other.role == Role::Button && Caption::of(&other.label).is(Class::Harmless)
        };
        let window = view.capture.windows[row.window].bounds;
        let is_small = window.area() < i64::from(view.width) * i64::from(view.height) * 3 / 4;
        let is_asked = |other: &&Row| other.label.contains(['?', '？']);
        // A sheet that is drawn inside its window shares one context with its other button.
        let in_sheet = |other: &&Row| !row.context.is_empty() && other.context == row.context;
        let is_sheet =
            row.depth == 0 && rows.iter().any(|other| in_sheet(other) && is_refusal(other));
        let is_alone = rows.len() <= MAX_DIALOG_ROWS
            && rows.iter().any(is_refusal)
            && (rows.iter().any(is_asked) || place::level_with(view, row).any(|r| is_refusal(&r)));
        let has_choice = rows.iter().any(|other| other.role.takes_taps());
        around.is_question = is_small && has_choice || is_sheet || is_alone;
        if is_sheet && !is_small {
            let own = |line: &&str| !row.label.contains(line);
            row.context.lines().filter(own).for_each(|line| around.read(line));
        }
        for other in rows.into_iter().filter(|other| is_small || !is_sheet || in_sheet(other)) {
            if other.role == Role::Textbox {
                around.read_field(view, other);
            } else if other.role != Role::Button || !Caption::of(&other.label).may_have_risk() {
                // Another button's caption says what that one does.
                around.read(&other.label);
            }
        }
        around
    }

    pub(super) fn of_text(text: &str) -> Self {
        let mut around = Self::default();
        text.lines().take(80).for_each(|line| around.read(line));
        around.is_question = text.contains(['?', '？']) && text.chars().count() <= MAX_CHARS;
        around.has_draft = around.has(Class::MessageField);
        around
    }

    fn read(&mut self, text: &str) {
        let end = text.char_indices().nth(MAX_CHARS).map_or(text.len(), |(end, _)| end);
        let (tokens, figures) = words::without_figures(fold::tokens(&text[..end]));
        self.cues |= words::find(&tokens).any;
        self.has_amount |= figures.amount;
        self.has_lone_amount |= figures.amount && tokens.is_empty();
    }

    fn read_field(&mut self, view: &View, field: &Row) {
        let name = place::field_name(view, field);
        let is_message = name.has(Class::MessageField) || place::is_under_conversation(view, field);
        self.has_message_field |= is_message;
        if !name.has(Class::SearchField) && !field.password {
            self.has_draft |= is_message && !field.value.is_empty()
                || !field.may_be_hint && field.value.chars().count() > 20
                || self.is_question && is_message;
        }
        if !is_message {
            self.read(&field.label);
            self.read(&field.value);
        }
    }

    pub(super) fn has(&self, cue: Class) -> bool {
        self.cues.has(cue)
    }

    pub(super) fn is_bill(&self) -> bool {
        self.has_amount && self.has(Class::AboutPay) && !self.has_message_field
    }

    /// Whether "Send" sends money.
    pub(super) fn is_transfer(&self) -> bool {
        self.has_lone_amount && !self.has_message_field
    }

    /// Whether "Delete" is the last word, and no move to a bin.
    pub(super) fn is_final(&self) -> bool {
        self.has(Class::WarnsErase) || self.is_question && !self.has(Class::Restorable)
    }

    /// What an answer of "OK" (which `confirms`) or "Continue" agrees to. On a whole page it takes
    /// a plain warning, since pages mention all sorts of things.
    pub(super) fn asks_for(&self, confirms: bool) -> Option<Risk> {
        let asks = |cue| self.is_question && self.has(cue);
        let is_bill = self.has_amount
            && (asks(Class::AboutPay)
                || asks(Class::AboutSend)
                || confirms && self.has(Class::AboutPay));
        if self.has(Class::Finished) && !self.is_question || self.has(Class::Cookies) {
            None
        } else if self.has(Class::WarnsErase) || asks(Class::AboutErase) && self.is_final() {
            Some(Risk::Erase)
        } else if self.has(Class::WarnsPay) || is_bill && !self.has(Class::Finished) {
            Some(Risk::Pay)
        } else if self.has(Class::WarnsGrant) || asks(Class::AboutGrant) {
            Some(Risk::Grant)
        } else {
            (asks(Class::AboutSend) && !self.has(Class::Finished)).then_some(Risk::Send)
        }
    }
}
