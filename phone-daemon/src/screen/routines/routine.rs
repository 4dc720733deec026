//! A routine, as it is stored, exported and edited.

use std::collections::HashSet;

use huahua_protocol::{Failure, Text, say};
use serde::{Deserialize, Serialize};

use super::step::{MAX_TEXT_CHARS, Step};
use crate::text::{shortened, visible};

pub(super) const MAX_STEPS: usize = 200;
const MAX_PARAMETERS: usize = 20;
pub(super) const MAX_NAME_CHARS: usize = 64;
pub(super) const MAX_DESCRIPTION_CHARS: usize = 500;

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
