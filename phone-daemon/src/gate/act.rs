//! One input on the screen, described by what it really hits.

use huahua_protocol::{Text, say};
use serde::{Deserialize, Serialize};

use super::Switch;
use crate::text::{shortened, visible};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Act {
    /// The package of the window that gets the input, or of the app that is opened.
    pub(crate) app: String,
    pub(crate) gesture: Gesture,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) control: Option<Control>,
    /// The text that is typed, the key's name, or the link's site. Nothing is ever typed into a
    /// password field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) risk: Option<Risk>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Gesture {
    Tap,
    LongPress,
    Swipe,
    Type,
    Key,
    Launch,
    OpenLink,
}

/// A control as it can be found again: never by pixels or by its ref.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Control {
    pub(crate) role: String,
    pub(crate) label: String,
    pub(crate) id: String,
    /// The text of its list item or its dialog.
    pub(crate) item: String,
}

/// What makes an act consequential.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Risk {
    Pay,
    Erase,
    Grant,
    Send,
}

impl Risk {
    pub(super) fn switch(self) -> Switch {
        match self {
            Self::Pay => Switch::UiPay,
            Self::Erase => Switch::UiErase,
            Self::Grant => Switch::UiGrant,
            Self::Send => Switch::UiSend,
        }
    }
}

impl Act {
    pub(crate) fn new(app: impl Into<String>, gesture: Gesture) -> Self {
        Self { app: app.into(), gesture, control: None, text: None, risk: None }
    }

    /// One line for the log. It leaves out typed text, which only the task's history shows.
    pub(crate) fn summary(&self) -> Text {
        let (app, text) = (brief(&self.app), brief(self.text.as_deref().unwrap_or_default()));
        let control = match &self.control {
            Some(Control { label, id, .. }) if !label.is_empty() || !id.is_empty() => {
                let name = brief(if label.is_empty() { id } else { label });
                say!("“{name}”", "“{name}”")
            }
            Some(_) => say!("a control without a label", "一个没有名称的控件"),
            None => say!("the screen", "屏幕"),
        };
        match self.gesture {
            Gesture::Tap => {
                say!("Tap {control} in {app}", "在 {app} 中点按{control}", control = control)
            }
            Gesture::LongPress => {
                say!("Long-press {control} in {app}", "在 {app} 中长按{control}", control = control)
            }
            Gesture::Swipe => {
                say!("Swipe on {control} in {app}", "在 {app} 中滑动{control}", control = control)
            }
            Gesture::Type => {
                let count = self.text.as_deref().unwrap_or_default().chars().count();
                say!(
                    "Type {count} characters into {control} in {app}",
                    "在 {app} 中向{control}输入 {count} 个字符",
                    control = control
                )
            }
            Gesture::Key => say!("Press the key {text} in {app}", "在 {app} 中按下 {text} 键"),
            Gesture::Launch => say!("Open {app}", "打开 {app}"),
            Gesture::OpenLink => say!("Open a link to {text}", "打开指向 {text} 的链接"),
        }
    }
}

/// An app's text, fit for one line.
fn brief(text: &str) -> String {
    visible(&shortened(text, 120))
}
