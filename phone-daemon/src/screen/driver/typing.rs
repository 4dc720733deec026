//! Types text: through a field's node or input connection, with `input text`, or by pasting.

use std::time::Duration;

use huahua_protocol::failure::UNSUPPORTED;
use huahua_protocol::{Code, Failure};
use serde::Deserialize;

use super::{Driver, Key, TextInput, TreeSource, bridge, commands};
use crate::bridge::AppMethod;

/// The field refused the service's text, so nothing was typed, and a paste needs the owner's yes.
pub(in crate::screen) const PASTE_NEEDED: Code = Code::new("PASTE_NEEDED");
/// A WebView or Flutter reads the clipboard some time after it has taken the key.
const PASTE_WAIT: Duration = Duration::from_millis(300);
/// From this version on, the app cannot read the clipboard without taking the focus from the field.
const UNREADABLE_CLIPBOARD_API: u32 = 29;

/// The field that the keyboard would type in. Android knows it even where the app gives it no node.
#[derive(Deserialize)]
pub(crate) struct Editor {
    pub(super) package: String,
    pub(crate) is_password: bool,
    /// `None` where it cannot be read.
    pub(super) text: Option<String>,
}

impl Editor {
    /// How many characters to erase before typing, if the field is to be cleared.
    pub(crate) fn length_to_erase(&self, clear: bool) -> Result<Option<usize>, Failure> {
        let length = self.text.as_ref().map(|text| text.chars().count());
        if clear && length.is_none() {
            let detail = "This field cannot be read, so it cannot be cleared, and nothing was \
                          typed. Empty it with the delete key, then type without clearing.";
            return Err(Failure::new(UNSUPPORTED, detail));
        }
        Ok(length.filter(|_| clear))
    }

    /// Whether the field took the text, by how it reads afterwards. `None` if it cannot be read.
    pub(crate) fn has_typed(&self, after: Option<&Self>, text: &str, clear: bool) -> Option<bool> {
        let (before, after) = (self.text.as_ref()?, after?.text.as_ref()?);
        Some(if clear {
            after == text
        } else {
            after.contains(text) && (after != before || text.is_empty())
        })
    }
}

impl Driver<'_> {
    /// The editor that has the focus, if it is this app's.
    pub(in crate::screen) async fn editor(self, package: &str) -> Result<Option<Editor>, Failure> {
        let by_service = match self.tree_source {
            TreeSource::Service => bridge::editor(self.app()).await?,
            TreeSource::Commands(_) => None,
        };
        let editor = match by_service {
            None if self.shell().is_some() => commands::editor().await?,
            editor => editor,
        };
        Ok(editor.filter(|editor| editor.package == package))
    }

    pub(in crate::screen) fn check_typable(self, text: &str) -> Result<(), Failure> {
        if self.types_by_keys(text) || self.app().is_attached() {
            return Ok(());
        }
        let detail = "Without the HuAHua app the phone can type only printable ASCII, so nothing \
                      was typed. Ask the user to start the daemon from the app.";
        Err(Failure::new(UNSUPPORTED, detail))
    }

    /// The parts of a text between which the focus may move: `input` types a newline as Enter.
    pub(in crate::screen) fn pieces(self, text: &str) -> Vec<&str> {
        if self.types_by_keys(text) && !text.is_empty() {
            return text.split_inclusive('\n').collect();
        }
        vec![text]
    }

    pub(super) async fn type_text(self, input: &TextInput) -> Result<(), Failure> {
        let TextInput { ref text, erase, may_discard_clip } = *input;
        if matches!(self.tree_source, TreeSource::Service) {
            let method = AppMethod::Type { text, replace: erase.is_some() };
            match bridge::act(self.app(), &method).await {
                Err(error) if error.is_unable() && self.can_paste().await? => {
                    if !may_discard_clip && self.paste_discards_clip(text) {
                        return Err(Failure::new(PASTE_NEEDED, "The field takes only a paste."));
                    }
                }
                result => return Ok(result?),
            }
        }
        if text.is_empty() || self.types_by_keys(text) {
            commands::erase(erase.unwrap_or(0)).await?;
            return commands::type_keys(text).await;
        }
        // The clipboard is set first, so that a failure there leaves the field as it was.
        bridge::act(self.app(), &AppMethod::SetPasteText { text, may_discard_clip }).await?;
        let pasted = async {
            commands::erase(erase.unwrap_or(0)).await?;
            commands::press(Key::PASTE).await
        };
        let pasted = pasted.await;
        tokio::time::sleep(PASTE_WAIT).await;
        // If this fails the app has detached, and it clears the text whenever it does.
        let _ = bridge::act(self.app(), &AppMethod::ClearPasteText).await;
        pasted
    }

    /// Whether this text would be pasted, on a phone where the app cannot save the owner's clip.
    /// `editor` is the field, if it has no node.
    pub(in crate::screen) fn would_discard_clip(self, text: &str, editor: Option<&Editor>) -> bool {
        let is_pasted = match self.tree_source {
            // The service can type into every editor whose text it can read.
            TreeSource::Service => editor.is_some_and(|editor| editor.text.is_none()),
            TreeSource::Commands(_) => !self.types_by_keys(text),
        };
        is_pasted && self.paste_discards_clip(text)
    }

    fn paste_discards_clip(self, text: &str) -> bool {
        !text.is_empty() && self.app().status().api_level >= UNREADABLE_CLIPBOARD_API
    }

    /// The service has found no field, so only the shell can tell where a paste would go.
    async fn can_paste(self) -> Result<bool, Failure> {
        Ok(self.shell().is_some()
            && commands::editor().await?.is_some_and(|editor| !editor.is_password))
    }

    /// A tab key would move the focus, and the rest would go into a field that nobody checked.
    fn types_by_keys(self, text: &str) -> bool {
        matches!(self.tree_source, TreeSource::Commands(_))
            && text.chars().all(|character| matches!(character, ' '..='~' | '\n'))
    }
}
