//! Turns the example values that a task typed or tapped into parameters.

use std::cmp::Reverse;

use huahua_protocol::{Failure, say};
use regex::{Regex, RegexBuilder};

use super::arguments::in_link;
use super::pattern::{self, joins_words};
use super::routine::{Parameter, is_same_name};
use crate::gate::Act;
use crate::text::{shortened, visible};

/// The longest first, so that "Anna Lee" is not taken for "Anna".
pub(super) struct Examples(Vec<Example>);

struct Example {
    name: String,
    value: String,
    finder: Regex,
    /// A "2" that was typed by itself is not the one in "Step 2".
    only_whole: bool,
    is_used: bool,
}

impl Examples {
    pub(super) fn new<'a>(
        parameters: &[Parameter],
        acts: impl Iterator<Item = &'a Act>,
    ) -> Result<Self, Failure> {
        let texts = |act: &'a Act| {
            let label = act.control.iter().flat_map(|control| pattern::parts(&control.label));
            label.chain(act.text.as_deref())
        };
        let wholes: Vec<_> = acts.flat_map(texts).collect();
        let mut examples = Vec::<Example>::new();
        for Parameter { name, example } in parameters {
            let value = example.trim();
            let is_taken = examples.iter().any(|other| is_same_name(&other.value, value));
            let finder = RegexBuilder::new(&regex::escape(value)).case_insensitive(true).build();
            let (Ok(finder), false) = (finder, value.is_empty() || is_taken) else {
                let name = brief(name);
                return Err(Failure::invalid(say!(
                    "Nothing was saved. The parameter {name} needs an example of its own: a value that the task typed or tapped.",
                    "没有保存。参数 {name} 需要自己的示例，也就是任务中输入或点按过的内容。"
                )));
            };
            let only_whole =
                value.len() < 3 && wholes.iter().any(|whole| is_same_name(whole, value));
            examples.push(Example {
                name: name.clone(),
                value: value.into(),
                finder,
                only_whole,
                is_used: false,
            });
        }
        examples.sort_by_key(|example| Reverse(example.value.len()));
        Ok(Self(examples))
    }

    pub(super) fn occur_in(&self, text: &str) -> bool {
        self.0.iter().any(|example| example.first_in(text, 0).is_some())
    }

    /// The text with `{name}` in place of each example.
    pub(super) fn replace(&mut self, text: &str) -> Result<String, Failure> {
        if let Some(clash) = self.0.iter().find(|each| text.contains(&format!("{{{}}}", each.name)))
        {
            let name = brief(&clash.name);
            return Err(Failure::invalid(say!(
                "Nothing was saved. The task's own text holds {{{name}}}, so give that parameter another name.",
                "没有保存。任务的文字中已经有 {{{name}}}，请给这个参数换一个名称。"
            )));
        }
        let (mut replaced, mut done) = (String::new(), 0);
        loop {
            let found = self
                .0
                .iter_mut()
                .filter_map(|example| Some((example.first_in(text, done)?, example)));
            let Some(((start, end), example)) = found.min_by_key(|((start, _), _)| *start) else {
                return Ok(replaced + &text[done..]);
            };
            replaced.extend([&text[done..start], "{", &example.name, "}"]);
            (done, example.is_used) = (end, true);
        }
    }

    /// In a link an example is percent-encoded, or has `+` for its spaces.
    pub(super) fn replace_in_link(&mut self, link: &str) -> Result<String, Failure> {
        let mut link = link.to_owned();
        for Example { value, .. } in &self.0 {
            let encoded = in_link(value);
            link = link.replace(&encoded.replace("%20", "+"), value).replace(&encoded, value);
        }
        self.replace(&link)
    }

    pub(super) fn require_all_used(&self) -> Result<(), Failure> {
        let Some(unused) = self.0.iter().find(|example| !example.is_used) else { return Ok(()) };
        let (name, value) = (brief(&unused.name), brief(&unused.value));
        Err(Failure::invalid(say!(
            "Nothing was saved. No step typed or tapped “{value}”, the example for {name}. Give it as the task used it.",
            "没有保存。没有哪一步输入或点按过参数 {name} 的示例“{value}”。请按任务中的原样填写。"
        )))
    }
}

impl Example {
    /// Where it next stands as whole words or a whole number: 13 is not in 137, nor in 13.50.
    fn first_in(&self, text: &str, from: usize) -> Option<(usize, usize)> {
        let spans = self.finder.find_iter(&text[from..]);
        spans.map(|span| (from + span.start(), from + span.end())).find(|&(start, end)| {
            !runs_on(self.value.chars().next(), text[..start].chars().rev())
                && !runs_on(self.value.chars().next_back(), text[end..].chars())
                && (!self.only_whole || text.trim().len() == end - start)
        })
    }
}

/// Whether the characters `outside` go on with the word or the number that has this `edge`.
fn runs_on(edge: Option<char>, mut outside: impl Iterator<Item = char>) -> bool {
    match (edge, outside.next(), outside.next()) {
        (Some(edge), Some('.' | ',' | ':'), Some(beyond)) => {
            edge.is_numeric() && beyond.is_numeric()
        }
        (Some(edge), Some(next), _) => joins_words(edge) && joins_words(next),
        _ => false,
    }
}

fn brief(text: &str) -> String {
    visible(&shortened(text, 100))
}
