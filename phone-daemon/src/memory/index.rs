//! A substring index for any script.
//!
//! SQLite's own trigram tokenizer cannot find fewer than three characters, and most Chinese words
//! have two. So the trigrams are made here, padded at the end, and a short word is a prefix query.

use huahua_protocol::tools::memory::Entity;
use rusqlite::{Connection, Result};

/// Which text a token comes from, as its first letter.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Name = b'n' as isize,
    /// The name, the type, the folder and the observations.
    Any = b'a' as isize,
}

/// More trigrams of one word narrow a search no further, and each costs a look-up.
const TRIGRAMS_PER_WORD: usize = 12;

pub(super) fn put(db: &Connection, id: i64, entity: &Entity) -> Result<()> {
    let mut tokens = String::new();
    let texts =
        [&entity.name, &entity.kind, &entity.folder].into_iter().chain(&entity.observations);
    for (field, text) in texts.map(|text| (Field::Any, text)).chain([(Field::Name, &entity.name)]) {
        for word in fold(text).split_whitespace() {
            let letters: Vec<_> = word.chars().chain([' ', ' ']).collect();
            letters.windows(3).for_each(|trigram| push_token(&mut tokens, field, trigram));
        }
    }
    db.prepare_cached("REPLACE INTO entity_index (rowid, tokens) VALUES (?, ?)")?
        .execute((id, tokens))?;
    Ok(())
}

pub(super) fn remove(db: &Connection, id: i64) -> Result<()> {
    db.prepare_cached("DELETE FROM entity_index WHERE rowid = ?")?.execute([id]).map(drop)
}

/// The index query for entities that may hold all of these folded words.
pub(super) fn query(field: Field, words: &[&str]) -> String {
    let mut query = String::new();
    for word in words {
        let letters: Vec<_> = word.chars().collect();
        if letters.len() < 3 {
            push_token(&mut query, field, &letters);
            query.push_str("* ");
        }
        let step = letters.len().div_ceil(TRIGRAMS_PER_WORD);
        letters.windows(3).step_by(step).for_each(|trigram| push_token(&mut query, field, trigram));
    }
    query
}

/// Letter by letter, so that a part of a text folds as it does within the whole.
pub(super) fn fold(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).map(|c| if c == 'ς' { 'σ' } else { c }).collect()
}

/// The tokenizer splits at ASCII punctuation, and the query syntax is made of it, so that is moved
/// to the private-use area. What comes out is always one plain token.
fn push_token(tokens: &mut String, field: Field, letters: &[char]) {
    tokens.push(char::from(field as u8));
    tokens.extend(letters.iter().map(|&c| match c {
        _ if c.is_ascii_alphanumeric() || !c.is_ascii() => c,
        _ => char::from_u32(0xe000 + u32::from(c)).unwrap_or(c),
    }));
    tokens.push(' ');
}
