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
    /// The text that is typed, the key's name, the link's site, the way that a swipe or a pinch
    /// goes, or a slider's percentage. Nothing is ever typed into a password field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) risk: Option<Risk>,
    /// Whether the typed text replaced the field's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) clear: bool,
    /// The whole link, if it carries no risk.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) link: Option<String>,
    /// A digest of the screen before the input. Equal digests show an input that led nowhere.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) screen: String,
    /// Whether that screen was a dialog.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) dialog: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Gesture {
    Tap,
    LongPress,
    DoubleTap,
    Swipe,
    /// Holds, and then moves.
    Drag,
    Pinch,
    SetValue,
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
    /// A toggle's state before the input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) checked: Option<bool>,
    /// Whether another control on the screen had the same name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) twin: bool,
    /// What a field without a label showed, which may be its hint.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) hint: String,
    /// Whether it is a field that was empty.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) empty: bool,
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
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pay => "pay",
            Self::Erase => "erase",
            Self::Grant => "grant",
            Self::Send => "send",
        }
    }

    /// What the owner is warned of.
    pub(crate) fn warning(self) -> Text {
        match self {
            Self::Pay => say!("This may pay or place an order.", "这可能会付款或下单。"),
            Self::Erase => say!("This may erase something for good.", "这可能会永久删除内容。"),
            Self::Grant => {
                say!("This may grant access or install an app.", "这可能会授予权限或安装应用。")
            }
            Self::Send => {
                say!("This may send, post or call.", "这可能会发送、发布内容或拨打电话。")
            }
        }
    }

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
        Self {
            app: app.into(),
            gesture,
            control: None,
            text: None,
            risk: None,
            clear: false,
            link: None,
            screen: String::new(),
            dialog: false,
        }
    }

    /// One line for the log. It leaves out typed text, which only the task's history shows.
    pub(crate) fn summary(&self) -> Text {
        self.summary_in(&self.app)
    }

    /// The summary, with the app under this name.
    pub(crate) fn summary_in(&self, app: &str) -> Text {
        let (app, text) = (brief(app), brief(self.text.as_deref().unwrap_or_default()));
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
            Gesture::DoubleTap => {
                say!("Double-tap {control} in {app}", "在 {app} 中双击{control}", control = control)
            }
            Gesture::Drag => {
                say!("Drag {control} in {app}", "在 {app} 中拖动{control}", control = control)
            }
            Gesture::Pinch => say!(
                "Pinch on {control} in {app}",
                "在 {app} 中双指缩放{control}",
                control = control
            ),
            Gesture::SetValue => say!(
                "Set {control} to {text}% in {app}",
                "在 {app} 中把{control}调到 {text}%",
                control = control
            ),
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
