//! What a click or Enter would press, and whether that pays, erases, grants or sends.

use huahua_protocol::Failure;
use huahua_protocol::tools::browser::STALE_ELEMENT;
use serde::Deserialize;

use crate::gate::Risk;
use crate::screen::risk;

/// Every text in it is the page's own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) struct Press {
    /// The control's name, or the field's for Enter.
    pub(crate) label: String,
    /// What the press stands for. Enter stands for the buttons of its form. A control that only
    /// changes a field or the view has none.
    captions: Vec<String>,
    /// For Enter, the name of its field.
    field: Option<String>,
    /// The text of its dialog, form or row, with ticking clocks left out.
    pub(crate) around: String,
    /// The name and the value of each field there. Passwords have no value.
    pub(crate) fields: Vec<(String, String)>,
}

/// A page's own "Are you sure?" whose "OK" is consequential.
pub(crate) struct Question {
    pub(crate) message: String,
    pub(crate) risk: Risk,
}

impl Press {
    pub(crate) fn risk(&self) -> Option<Risk> {
        let names = self.fields.iter().map(|(name, _)| name.as_str());
        let text = names.chain([self.around.as_str()]).collect::<Vec<_>>().join("\n");
        let by_caption = self.captions.iter().find_map(|caption| risk::of_label(caption, &text));
        by_caption.or_else(|| risk::of_enter(self.field.as_ref()?))
    }

    /// Call this at the last moment: a consequential press must be the one that the gate judged.
    pub(super) fn require_judged(&self, judged: &Self) -> Result<(), Failure> {
        if self == judged || self.risk().or(judged.risk()).is_none() {
            return Ok(());
        }
        let detail = "The page changed around the control, so it was not pressed. Read it again.";
        Err(Failure::new(STALE_ELEMENT, detail))
    }
}

impl Question {
    pub(super) fn if_risky(message: &str) -> Option<Self> {
        Some(Self { risk: risk::of_label("OK", message)?, message: message.to_owned() })
    }
}
