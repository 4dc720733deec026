//! The routines that may fit what the user asked for.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{Routine, Routines};
use crate::screen::risk::fold;
use crate::store::Store;
use crate::text::shortened;

const MAX_FITTING: usize = 3;
const MAX_LINE_CHARS: usize = 200;

/// Words that most commands have.
const COMMON: [&str; 24] = [
    "the", "and", "for", "with", "from", "then", "that", "this", "you", "can", "please", "open",
    "turn", "app", "phone", "into", "again", "new", "all", "帮我", "打开", "一下", "手机", "一个",
];

/// A line for each, the likeliest first. A store that cannot be read has none.
pub(crate) fn fitting(store: &Store, command: &str) -> Vec<String> {
    let (stored, asked) = (store.setting::<Routines>().unwrap_or_default(), terms(command));
    let score = |routine: &Routine| {
        let shared = |text: &str| terms(text).intersection(&asked).count();
        2 * shared(&routine.name) + shared(&routine.description) + shared(&routine.command)
    };
    let mut scored: Vec<_> =
        stored.routines.iter().map(|routine| (score(routine), routine)).collect();
    scored.sort_by_key(|(score, routine)| Reverse((*score, routine.saved_at_ms)));
    let best = scored.first().map_or(0, |(score, _)| *score);
    let close = scored.into_iter().filter(|(score, _)| *score > 0 && score * 2 >= best);
    close
        .take(MAX_FITTING)
        .map(|(_, routine)| shortened(&routine.signature(), MAX_LINE_CHARS))
        .collect()
}

/// The starts of words, so that "orders" meets "ordering", and pairs of unspaced characters.
fn terms(text: &str) -> HashSet<String> {
    let tokens = fold::tokens(text);
    let is_unspaced = |token: &String| token.starts_with(fold::is_unspaced);
    let pairs = tokens.windows(2).filter(|pair| pair.iter().all(is_unspaced)).map(<[_]>::concat);
    let words = tokens.iter().filter(|token| token.chars().count() > 2).cloned();
    let telling = words.chain(pairs).filter(|term| !COMMON.contains(&term.as_str()));
    telling.map(|term| term.trim_end_matches('s').chars().take(5).collect()).collect()
}
