//! Fills a call's arguments into a routine's steps.

use std::collections::HashMap;

use huahua_protocol::{Failure, Text, say};

use super::pattern::{ANY_FIGURE, ANY_PART};
use super::routine::{MAX_NAME_CHARS, Routine, is_same_name};
use super::step::{Step, Verb};
use crate::text::{shortened, visible};

impl Routine {
    /// The steps with these values in place of the parameters. An example is never a default.
    pub(crate) fn steps_with(&self, arguments: &[(String, String)]) -> Result<Vec<Step>, Failure> {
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

    /// Whether a step types, or opens as a link, any text besides its arguments.
    pub(crate) fn holds_typed_text(&self) -> bool {
        let no_values = self.parameters.iter().map(|each| (each.name.as_str(), "")).collect();
        self.steps.iter().any(|step| {
            matches!(step.action, Verb::Type | Verb::OpenLink)
                && !filled(&step.text, &no_values, str::to_owned).trim().is_empty()
        })
    }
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
