//! A routine, as it is stored, exported and edited.

use std::collections::{HashMap, HashSet};

use huahua_protocol::tools::ui::Direction;
use huahua_protocol::{Failure, Text, say};
use serde::{Deserialize, Serialize};
use url::Url;

use super::pattern::{ANY_FIGURE, ANY_PART};
use crate::gate::is_package;
use crate::screen::action::LINK_SCHEMES;
use crate::screen::driver::Key;
use crate::text::{shortened, visible};

pub(super) const MAX_STEPS: usize = 200;
const MAX_PARAMETERS: usize = 20;
const MAX_NAME_CHARS: usize = 64;
pub(super) const MAX_DESCRIPTION_CHARS: usize = 500;
const MAX_TEXT_CHARS: usize = 8_192;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Routine {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) steps: Vec<Step>,
    /// The user's words for the task that it was saved from. Agents are never shown them.
    pub(crate) command: String,
    /// The name and the id of the client that saved it. Both are empty for the owner's.
    pub(crate) author: String,
    pub(crate) author_id: String,
    pub(crate) saved_at_ms: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) example: String,
}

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

impl Routine {
    pub(crate) fn validate(&self) -> Result<(), Failure> {
        let name = &self.name;
        check_name(name)?;
        let refuse = |problem: Text| {
            Err(Failure::invalid(say!(
                "The routine {name}: {problem}",
                "例程 {name}：{problem}",
                problem = problem
            )))
        };
        let notes = [&self.description, &self.command, &self.author, &self.author_id];
        if notes.iter().any(|note| note.chars().count() > MAX_DESCRIPTION_CHARS) {
            return refuse(say!(
                "keep its description to {MAX_DESCRIPTION_CHARS} characters.",
                "说明不能超过 {MAX_DESCRIPTION_CHARS} 个字符。"
            ));
        }
        if !(1..=MAX_STEPS).contains(&self.steps.len()) || self.parameters.len() > MAX_PARAMETERS {
            return refuse(say!(
                "it needs 1 to {MAX_STEPS} steps, and at most {MAX_PARAMETERS} parameters.",
                "需要 1 到 {MAX_STEPS} 个步骤，参数最多 {MAX_PARAMETERS} 个。"
            ));
        }
        let mut names = HashSet::new();
        for Parameter { name, example } in &self.parameters {
            check_name(name)?;
            if !names.insert(name.to_lowercase()) || example.chars().count() > MAX_TEXT_CHARS {
                return refuse(say!(
                    "the parameter {name} is there twice, or its example is too long.",
                    "参数 {name} 重复了，或者它的示例太长。"
                ));
            }
        }
        for (step, number) in self.steps.iter().zip(1..) {
            if let Some(problem) = step.problem() {
                return refuse(say!(
                    "step {number} {problem}",
                    "第 {number} 步{problem}",
                    problem = problem
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn is_by(&self, client_id: &str) -> bool {
        self.author_id == client_id
    }

    /// Whether a step types, or opens as a link, any text besides its arguments.
    pub(crate) fn holds_typed_text(&self) -> bool {
        let no_values = self.parameters.iter().map(|each| (each.name.as_str(), "")).collect();
        self.steps.iter().any(|step| {
            matches!(step.action, Verb::Type | Verb::OpenLink)
                && !filled(&step.text, &no_values, str::to_owned).trim().is_empty()
        })
    }

    /// How an agent is told of it: `order_coffee(size): Orders a coffee`.
    pub(crate) fn signature(&self) -> String {
        let names: Vec<_> = self.parameters.iter().map(|each| each.name.as_str()).collect();
        format!("{}({}): {}", self.name, names.join(", "), self.description)
    }

    /// A numbered line for each step.
    pub(crate) fn lines(&self) -> Vec<Text> {
        let line = |(step, number): (&Step, usize)| {
            say!("{number}. {step}", "{number}. {step}", step = step.sentence())
        };
        self.steps.iter().zip(1..).map(line).collect()
    }

    /// The steps with these values in place of the parameters. An example is never a default.
    pub(super) fn steps_with(&self, arguments: &[(String, String)]) -> Result<Vec<Step>, Failure> {
        let names: Vec<_> = self.parameters.iter().map(|each| each.name.as_str()).collect();
        let refuse = |problem: Text| {
            let (name, names) = (&self.name, names.join(", "));
            Failure::invalid(say!(
                "{problem} The parameters of {name} are: [{names}]. Nothing was touched.",
                "{problem}{name} 的参数是：[{names}]。没有进行任何操作。",
                problem = problem
            ))
        };
        let mut values = HashMap::new();
        for (given, value) in arguments {
            let name = names.iter().find(|name| is_same_name(name, given));
            if name.is_none_or(|name| values.insert(*name, value.as_str()).is_some()) {
                let given = visible(&shortened(given, MAX_NAME_CHARS));
                return Err(refuse(say!(
                    "The argument {given} is unknown, or given twice.",
                    "参数 {given} 不存在，或者给了两次。"
                )));
            }
        }
        for name in &names {
            let hole = format!("{{{name}}}");
            let names_a_control = self
                .steps
                .iter()
                .any(|step| step.label.contains(&hole) || step.item.contains(&hole));
            let fits_any = |value: &str| {
                value.trim().is_empty() || value.contains(ANY_PART) || value.contains(ANY_FIGURE)
            };
            if values.get(name).is_none_or(|value| names_a_control && fits_any(value)) {
                return Err(refuse(say!("Give a value for {name}.", "请填写 {name}。")));
            }
        }
        let fill = |step: &Step| Step {
            label: filled(&step.label, &values, str::to_owned),
            item: filled(&step.item, &values, str::to_owned),
            text: match step.action {
                Verb::OpenLink if !step.text.starts_with('{') => {
                    filled(&step.text, &values, in_link)
                }
                _ => filled(&step.text, &values, str::to_owned),
            },
            ..step.clone()
        };
        let filled = Self { steps: self.steps.iter().map(fill).collect(), ..self.clone() };
        filled.validate().map(|()| filled.steps)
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

    fn problem(&self) -> Option<Text> {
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

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

fn check_name(name: &str) -> Result<(), Failure> {
    let is_allowed = |c: char| c.is_alphanumeric() || " _-".contains(c);
    let length = name.chars().count();
    if (1..=MAX_NAME_CHARS).contains(&length) && name.chars().all(is_allowed) && name == name.trim()
    {
        return Ok(());
    }
    let name = visible(&shortened(name, 100));
    Err(Failure::invalid(say!(
        "“{name}” cannot be a name. Use 1 to {MAX_NAME_CHARS} letters, digits, spaces, _ or -.",
        "“{name}”不能用作名称。请使用 1 到 {MAX_NAME_CHARS} 个文字、数字、空格、_ 或 -。"
    )))
}

/// One pass, so that braces in a value stay text.
fn filled(template: &str, values: &HashMap<&str, &str>, write: fn(&str) -> String) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((values.get(name)?, rest))) {
            Some((value, rest)) => text.extend([write(value).as_str(), rest]),
            None => text.extend(["{", piece]),
        }
    }
    text
}

pub(super) fn in_link(value: &str) -> String {
    percent_encoding::utf8_percent_encode(value, percent_encoding::NON_ALPHANUMERIC).to_string()
}
