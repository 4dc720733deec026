//! A request to run a routine.

use huahua_protocol::{Failure, Language, say};
use serde_json::{Value, json};

use super::Routine;
use super::step::Step;
use crate::gate::{Intent, Operation};
use crate::screen::report::{Report, Rows};

/// A routine with its arguments filled in.
#[derive(Debug)]
pub(crate) struct Invocation {
    name: String,
    pub(super) steps: Vec<Step>,
    /// The index of the step to start from.
    pub(super) start: usize,
}

impl Invocation {
    /// `from_step` counts from 1.
    pub(crate) fn new(
        routine: &Routine,
        arguments: &[(String, String)],
        from_step: Option<i32>,
    ) -> Result<Self, Failure> {
        let (steps, name) = (routine.steps_with(arguments)?, routine.name.clone());
        let count = steps.len();
        let number = usize::try_from(from_step.unwrap_or(1)).unwrap_or(0);
        let start = number.checked_sub(1).filter(|start| *start < count);
        let start = start.ok_or_else(|| {
            Failure::invalid(say!(
                "{name} has the steps 1 to {count}. Nothing was touched.",
                "{name} 只有第 1 到 {count} 步。没有进行任何操作。"
            ))
        })?;
        Ok(Self { name, steps, start })
    }

    /// What each step really hits is known only on the live screen, and passes the gate then.
    pub(crate) fn intent(&self) -> Intent {
        let name = &self.name;
        let summary = say!("Run the routine {name}", "运行例程 {name}");
        Intent::new(summary, [Operation::Screen { touches: true }])
    }

    /// How a run ended, for the console.
    pub(crate) fn result_for_owner(report: &Report, language: Language) -> Value {
        let mut result = json!({ "outcome": report.outcome });
        report.notes.iter().for_each(|(key, value)| result[key] = value.clone());
        if let Some(failure) = &report.failure {
            result["code"] = json!(failure.code);
            result["detail"] = json!(failure.text().get(language));
        }
        if let Rows::Other(Some(list)) = &report.rows {
            result["list"] = json!(list);
        }
        result
    }
}
