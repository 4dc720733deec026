//! One step of a routine: its fields, their checks, and its sentence for the owner.

use huahua_protocol::tools::ui::Direction;
use huahua_protocol::{Text, say};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::gate::is_package;
use crate::screen::action::LINK_SCHEMES;
use crate::screen::driver::Key;
use crate::text::{shortened, visible};

pub(super) const MAX_TEXT_CHARS: usize = 8_192;

/// `label`, `item` and `text` may hold `{parameter}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Step {
    pub(super) action: Verb,
    /// The package that has to be in front, or that is launched.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) app: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) role: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) id: String,
    /// Lines that the control's list item or dialog has to show.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) item: String,
    /// What to type, the key, the link, or a slider's value.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) text: String,
    /// Where to look for `scroll_to`, and where the finger goes for `swipe`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) direction: Option<Side>,
    /// The state that a toggle is to have. One that has it already is not tapped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) on: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) mode: Option<Mode>,
    /// The step is done in a dialog.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) dialog: bool,
    /// The screen has to change before the next step.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) changes: bool,
    /// It is left out when its control is not there.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) optional: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verb {
    Launch,
    #[default]
    Tap,
    LongPress,
    DoubleTap,
    Type,
    Key,
    ScrollTo,
    Swipe,
    SetValue,
    OpenLink,
    Expect,
    ReadList,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Side {
    Up,
    Down,
    Left,
    Right,
}

/// What typing does with text that the field holds. Without a mode the field is expected empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    Replace,
    Append,
}

impl Side {
    pub(super) fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

impl From<Side> for Direction {
    fn from(side: Side) -> Self {
        match side {
            Side::Up => Self::Up,
            Side::Down => Self::Down,
            Side::Left => Self::Left,
            Side::Right => Self::Right,
        }
    }
}

impl Step {
    pub(super) fn has_control(&self) -> bool {
        self.role == "textbox"
            || [&self.label, &self.id, &self.item].iter().any(|name| !name.trim().is_empty())
    }

    pub(super) fn link(&self) -> Option<Url> {
        Url::parse(&self.text).ok().filter(|link| LINK_SCHEMES.contains(&link.scheme()))
    }

    pub(super) fn percent(&self) -> Option<i32> {
        let number = self.text.trim().trim_end_matches('%').parse().ok();
        number.filter(|percent| (0..=100).contains(percent))
    }

    pub(super) fn sentence(&self) -> Text {
        let brief = |text: &str| visible(&shortened(&text.replace('\n', " / "), 200));
        let (app, text, item) = (brief(&self.app), brief(&self.text), brief(&self.item));
        let name = brief(if self.label.is_empty() { &self.id } else { &self.label });
        let control = match (name.is_empty(), item.is_empty()) {
            (false, true) => say!("“{name}”", "“{name}”"),
            (false, false) => say!("“{name}” beside “{item}”", "“{item}”旁的“{name}”"),
            (true, false) => say!("the control beside “{item}”", "“{item}”旁的控件"),
            (true, true) => say!("the text field", "输入框"),
        };
        let on = |verb: Text| say!("{verb} {what}", "{verb}{what}", verb = verb, what = control);
        let sentence = match (self.action, self.on) {
            (Verb::Launch, _) => say!("Open {app}", "打开 {app}"),
            (Verb::Tap, Some(true)) => on(say!("Turn on", "开启")),
            (Verb::Tap, Some(false)) => on(say!("Turn off", "关闭")),
            (Verb::Tap, None) => on(say!("Tap", "点按")),
            (Verb::LongPress, _) => on(say!("Long-press", "长按")),
            (Verb::DoubleTap, _) => on(say!("Double-tap", "双击")),
            (Verb::ScrollTo, _) => on(say!("Scroll to", "滚动到")),
            (Verb::Swipe, _) => on(say!("Swipe", "滑动")),
            (Verb::Expect, _) => on(say!("Wait for", "等待")),
            (Verb::Type, _) => on(say!("Type “{text}” into", "把“{text}”输入到")),
            (Verb::SetValue, _) => {
                say!("Set {what} to {text}", "把{what}设为 {text}", what = control)
            }
            (Verb::Key, _) => say!("Press the key {text}", "按下 {text} 键"),
            (Verb::OpenLink, _) => say!("Open the link {text}", "打开链接 {text}"),
            (Verb::ReadList, _) => say!("Read the whole list", "读取整个列表"),
        };
        if self.optional {
            return say!("{step}, if it is there", "{step}（如果出现）", step = sentence);
        }
        sentence
    }

    pub(super) fn problem(&self) -> Option<Text> {
        const ROLES: [&str; 8] =
            ["", "text", "button", "textbox", "switch", "checkbox", "radio", "slider"];
        let texts = [&self.app, &self.label, &self.id, &self.item, &self.text];
        let needs_control =
            !matches!(self.action, Verb::Launch | Verb::Key | Verb::OpenLink | Verb::ReadList);
        let problem = match self.action {
            _ if texts.iter().any(|text| text.chars().count() > MAX_TEXT_CHARS) => say!(
                "has a text of more than {MAX_TEXT_CHARS} characters.",
                "的文字超过了 {MAX_TEXT_CHARS} 个字符。"
            ),
            _ if self.action != Verb::OpenLink
                && self.app != "android"
                && !is_package(&self.app) =>
            {
                say!("needs a package name as its `app`.", "的应用（app）必须是包名。")
            }
            _ if !ROLES.contains(&self.role.as_str()) => {
                let roles = ROLES[1..].join(", ");
                say!(
                    "needs one of these as its `role`: {roles}.",
                    "的 role 必须是其中之一：{roles}。"
                )
            }
            _ if needs_control && !self.has_control() => {
                say!(
                    "needs a `label`, an `id` or an `item`.",
                    "需要填写名称（label）、id 或所在条目（item）。"
                )
            }
            Verb::Key if Key::named(&self.text).is_err() => {
                say!(
                    "needs a key, such as back, as its `text`.",
                    "的内容（text）必须是按键，例如 back。"
                )
            }
            Verb::OpenLink if self.link().is_none() && !self.text.starts_with('{') => {
                let schemes = LINK_SCHEMES.join(", ");
                say!(
                    "needs a link as its `text`: {schemes}.",
                    "的内容（text）必须是链接：{schemes}。"
                )
            }
            Verb::SetValue if self.percent().is_none() && !self.text.starts_with('{') => {
                say!("needs 0 to 100 as its `text`.", "的内容（text）必须是 0 到 100。")
            }
            Verb::Swipe if self.direction.is_none() => {
                say!("needs a `direction`.", "需要方向（direction）。")
            }
            _ => return None,
        };
        Some(problem)
    }
}
