//! Ranks routines by the words that they share with what the user asked for.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{Routine, Routines};
use crate::screen::risk::fold;

/// Words that most commands have.
const COMMON: [&str; 24] = [
    "the", "and", "for", "with", "from", "then", "that", "this", "you", "can", "please", "open",
    "turn", "app", "phone", "into", "again", "new", "all", "帮我", "打开", "一下", "手机", "一个",
];

impl Routines {
    /// The routines that score at least half as well as the best one, the best first.
    pub(crate) fn ranked_for(&self, command: &str, client_id: &str) -> Vec<&Routine> {
        let asked = terms(command);
        let shared = |text: &str| terms(text).intersection(&asked).count();
        let score = |routine: &Routine| {
            // Another client could guess the user's words, one at a time, from what is suggested.
            let own_command = if routine.is_by(client_id) { routine.command.as_str() } else { "" };
            2 * shared(&routine.name) + shared(&routine.description) + shared(own_command)
        };
        let mut scored: Vec<_> =
            self.routines.iter().map(|routine| (score(routine), routine)).collect();
        scored.sort_by_key(|(score, routine)| Reverse((*score, routine.saved_at_ms)));
        let best = scored.first().map_or(0, |(score, _)| *score);
        let close = scored.into_iter().filter(|(score, _)| *score > 0 && score * 2 >= best);
        close.map(|(_, routine)| routine).collect()
    }
}

/// The starts of words, so that "orders" matches "ordering", and pairs of unspaced characters.
fn terms(text: &str) -> HashSet<String> {
    let tokens = fold::tokens(text);
    let is_unspaced = |token: &String| token.starts_with(fold::is_unspaced);
    let pairs = tokens.windows(2).filter(|pair| pair.iter().all(is_unspaced)).map(<[_]>::concat);
    let words = tokens.iter().filter(|token| token.chars().count() > 2).cloned();
    let distinctive = words.chain(pairs).filter(|term| !COMMON.contains(&term.as_str()));
    distinctive.map(|term| term.trim_end_matches('s').chars().take(5).collect()).collect()
}
