//! Types into a field, reads the text back, and only then submits it.

use std::sync::LazyLock;

use huahua_protocol::Failure;
use huahua_protocol::observation::{ACTION_FAILED, TEXT_MISMATCH};
use regex::Regex;

use super::planned::Planned;
use super::{Run, gesture};
use crate::gate::Feature;
use crate::screen::action::{Target, Typing};
use crate::screen::driver::{Editor, Input, Key, PASTE_NEEDED, TextInput};
use crate::screen::risk;
use crate::screen::selector::plain;
use crate::screen::target::{PASSWORD, handoff, not_possible};
use crate::screen::view::{Role, Row, View};

const NOT_AS_TYPED: &str = "The field does not hold the text as it was typed";

/// What a field adds to a number as it formats it, and what people type between its groups.
static DECORATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\s()/\p{Sc}]").expect("the pattern is valid"));
static GROUPING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[.,']([0-9]{3})|[.,]00$").expect("the pattern is valid"));

impl Run<'_, '_> {
    pub(super) async fn type_text(&mut self, typing: &Typing) -> Result<(), Failure> {
        self.turn.driver.check_typable(&typing.text)?;
        // This comes before any input, because the repeat of a pending call starts the action anew.
        let editor = self.editor_for(typing).await?;
        let editor = if self.turn.driver.would_discard_clip(&typing.text, editor.as_ref()) {
            self.ask_to_discard_clip().await?;
            self.editor_for(typing).await?
        } else {
            editor
        };
        if let Some(target) = &typing.into {
            self.focus(target).await?;
        }
        match self.fill(editor.as_ref(), typing).await {
            Err(failure) if failure.code == PASTE_NEEDED => {
                self.finish_act(Some(&failure));
                self.ask_to_discard_clip().await?;
                self.fill(self.editor_for(typing).await?.as_ref(), typing).await?;
            }
            filled => filled?,
        }
        if self.may_discard_clip() {
            let note = "A paste emptied the phone's clipboard.";
            self.notes.push(("clipboard", note.into()));
        }
        if !typing.submit {
            return Ok(());
        }
        let now = self.compare()?;
        if editor.is_none() {
            now.field()?;
        }
        let mut enter = Planned::key(now.live, Key::ENTER, editor.is_some());
        enter.prompt_lines.extend(editor.map(|_| typing.text.clone()));
        self.send_last(enter).await
    }

    /// The focused field, if the text goes to one that has no node. A password field is refused.
    async fn editor_for(&self, typing: &Typing) -> Result<Option<Editor>, Failure> {
        let live = self.compare()?.live;
        if typing.into.is_some() {
            return Ok(None);
        }
        let editor = match live.field() {
            None => self.turn.driver.editor(&live.window.package).await?,
            Some(_) => None,
        };
        if live.awaits_password() || editor.as_ref().is_some_and(|editor| editor.is_password) {
            return Err(handoff(PASSWORD));
        }
        Ok(editor)
    }

    fn text_input(&self, text: &str, erase: Option<usize>) -> TextInput {
        TextInput { text: text.into(), erase, may_discard_clip: self.may_discard_clip() }
    }

    /// The permit holds this only once the call has needed a paste.
    fn may_discard_clip(&self) -> bool {
        self.turn.permit.holds(&Feature::SetClipboard.into())
    }

    async fn focus(&mut self, target: &Target) -> Result<(), Failure> {
        let now = self.compare()?;
        match now.row(target)? {
            row if row.password => return Err(handoff(PASSWORD)),
            row if row.focused => return Ok(()),
            row if row.role != Role::Textbox => {
                return Err(not_possible("That element is not a text field. Tap it, then type"));
            }
            _ => {}
        }
        let former = now.live.field().map(|row| row.reference);
        self.send_part(gesture::tap(&now, target, false)?).await?;
        if Some(self.compare()?.field()?.reference) == former {
            let detail = "The field did not take the focus, so nothing was typed.";
            return Err(Failure::new(ACTION_FAILED, detail));
        }
        Ok(())
    }

    async fn fill(&mut self, editor: Option<&Editor>, typing: &Typing) -> Result<(), Failure> {
        match editor {
            Some(editor) => self.fill_editor(editor, typing).await,
            None => self.fill_field(typing).await,
        }
    }

    async fn fill_field(&mut self, typing: &Typing) -> Result<(), Failure> {
        let now = self.compare()?;
        let field = now.field()?;
        self.check_submit(typing, || risk::of_submit(now.live, field).is_some())?;
        let (reference, id, before) = (field.reference, field.id.clone(), content(now.live, field));
        let is_same = |row: &&Row| row.reference == reference || !id.is_empty() && row.id == id;
        let mut erase = typing.clear.then(|| before.chars().count());
        self.enter(&Planned::text(now.live, self.text_input(&typing.text, erase))).await?;
        for piece in self.turn.driver.pieces(&typing.text) {
            self.check_time()?;
            let field = self.compare()?.field().ok().filter(is_same);
            field.ok_or_else(|| mismatch("The focus moved on part-way through the text"))?;
            self.send(&Input::Text(self.text_input(piece, erase.take()))).await?;
        }
        let live = self.live()?;
        let field = live.field().filter(is_same).or_else(|| live.row(reference));
        let field = field.ok_or_else(|| mismatch("The field went before it could be read back"))?;
        let after = content(live, field);
        let has_arrived = match typing.text.as_str() {
            "" => !typing.clear || after.is_empty() || field.may_be_hint,
            text if typing.clear => holds(&after, text, |shown, typed| shown == typed),
            text => {
                (after != before || field.may_be_hint)
                    && holds(&after, text, |shown, typed| shown.contains(typed))
            }
        };
        if has_arrived { Ok(()) } else { Err(mismatch(NOT_AS_TYPED)) }
    }

    /// Types into a field that has no node, and is known only through the keyboard.
    async fn fill_editor(&mut self, editor: &Editor, typing: &Typing) -> Result<(), Failure> {
        self.check_submit(typing, || true)?;
        let input = self.text_input(&typing.text, editor.length_to_erase(typing.clear)?);
        let live = self.live()?;
        let package = live.window.package.clone();
        self.send_part(Planned::text(live, input)).await?;
        let after = self.turn.driver.editor(&package).await?;
        match editor.has_typed(after.as_ref(), &typing.text, typing.clear) {
            Some(true) => {}
            Some(false) => return Err(mismatch(NOT_AS_TYPED)),
            None => {
                let note = "The field cannot be read back. Check it in a picture.";
                self.notes.push(("unverified", note.into()));
            }
        }
        Ok(())
    }

    /// Refuses before anything is typed, if an Enter that has a risk could not follow rightly.
    fn check_submit(
        &self,
        typing: &Typing,
        has_risk: impl FnOnce() -> bool,
    ) -> Result<(), Failure> {
        // A driver that splits a text at its line breaks types each as Enter.
        let types_enter = self.turn.driver.pieces(&format!("{} ", typing.text)).len() > 1;
        if !(types_enter || typing.submit) || !has_risk() {
            return Ok(());
        }
        if types_enter {
            return Err(not_possible(
                "This phone types a line break as Enter, which may send what is in this field. \
                 Type the text as one line",
            ));
        }
        self.check_window_is_as_seen()
    }
}

fn mismatch(cause: &str) -> Failure {
    let detail =
        format!("{cause}, and nothing was submitted. See this observation before you type again.");
    Failure::new(TEXT_MISMATCH, detail)
}

/// A field's whole text, of which its row may hold only the start.
fn content(view: &View, field: &Row) -> String {
    view.nodes(field).next().map(|node| node.content().to_owned()).unwrap_or_default()
}

/// Whether a field shows the typed text, as it is or under a mask that leaves its meaning alone.
fn holds(shown: &str, typed: &str, fits: fn(&str, &str) -> bool) -> bool {
    let unmasked = |text: &str| {
        let text = DECORATION.replace_all(&plain(text), "").into_owned();
        // A leading dash is a sign.
        let kept = text.char_indices().filter(|&(index, c)| c != '-' || index == 0);
        kept.map(|(_, c)| c).collect::<String>()
    };
    fits(shown, typed)
        || typed.contains(|c: char| c.is_ascii_digit()) && {
            let (shown, typed) = (unmasked(shown), unmasked(typed));
            fits(&shown, &typed) || fits(&GROUPING.replace_all(&shown, "$1"), &typed)
        }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mask_may_group_a_number_but_not_change_it() {
        let holds = |shown, typed| super::holds(shown, typed, |shown, typed| shown == typed);
        assert!(holds("(202) 555-0143", "2025550143") && holds("202.555.0143", "202-555-0143"));
        assert!(holds("4111 1111 1111 1111", "4111111111111111") && holds("12/27", "1227"));
        assert!(holds("$1,250.00", "1250") && holds("DE89 3704", "de893704"));
        assert!(!holds("12.50", "1250") && !holds("1,250", "12.50") && !holds("50.00", "5000"));
        assert!(!holds("5", "-5") && !holds("(202) 555-014", "2025550143") && !holds("a b", "ab"));
    }
}
