//! Ranked search: an entity matches if it holds every word of the query, in any case.

use std::cmp::Reverse;
use std::collections::HashSet;

use huahua_protocol::tools::memory::Entity;
use huahua_protocol::{Failure, say};
use rusqlite::{Connection, Result};

use super::index::{self, Field, fold};
use super::{limits, read};

/// Beyond the wanted number, this many more of the newest matches are ranked. It keeps a word that
/// is in every entity as quick as a rare one.
const EXTRA_CANDIDATES: usize = 100;

pub(crate) struct Query {
    original: String,
    phrase: String,
}

impl Query {
    pub(crate) fn new(text: &str) -> std::result::Result<Self, Failure> {
        limits::check_label(|| say!("The query", "搜索词"), text)?;
        if text.trim().is_empty() {
            return Err(Failure::invalid(say!(
                "The query is blank. To list the memory, use read_graph.",
                "搜索词不能为空。"
            )));
        }
        Ok(Self { original: text.trim().into(), phrase: fold(text.trim()) })
    }

    /// The best matches, best first; among equals the newest.
    pub(crate) fn run(
        &self,
        db: &Connection,
        folder: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Entity>> {
        let words: Vec<_> = self.phrase.split_whitespace().collect();
        let (mut seen, mut hits) = (HashSet::new(), Vec::new());
        let mut consider = |id: i64| -> Result<usize> {
            if seen.insert(id) {
                let entity = read::entity(db, id)?;
                let score = self
                    .score(&entity, &words)
                    .filter(|_| folder.is_none_or(|folder| folder == entity.folder));
                hits.extend(score.map(|score| (score, id, entity)));
            }
            Ok(hits.len())
        };
        read::id_of(db, &self.original)?.map(&mut consider).transpose()?;
        let mut candidates =
            db.prepare_cached("SELECT rowid FROM entity_index(?) ORDER BY rowid DESC")?;
        'fields: for field in [Field::Name, Field::Any] {
            for id in candidates.query_map([index::query(field, &words)], |row| row.get(0))? {
                if consider(id?)? >= limit + EXTRA_CANDIDATES {
                    break 'fields;
                }
            }
        }
        hits.sort_by_key(|&(score, id, _)| Reverse((score, id)));
        Ok(hits.into_iter().take(limit).map(|(.., entity)| entity).collect())
    }

    /// `None` unless every word is there: the index only says that its trigrams are.
    fn score(&self, entity: &Entity, words: &[&str]) -> Option<usize> {
        let (name, labels) =
            (fold(&entity.name), fold(&format!("{}\n{}", entity.kind, entity.folder)));
        let facts: Vec<_> = entity.observations.iter().map(|text| fold(text)).collect();
        let weight = |text: &str| {
            let mentions = facts.iter().filter(|fact| fact.contains(text)).count();
            100 * usize::from(name.contains(text))
                + 10 * usize::from(labels.contains(text))
                + mentions.min(9)
        };
        let of_words: Option<usize> =
            words.iter().map(|word| Some(weight(word)).filter(|&weight| weight > 0)).sum();
        let of_name = 10_000 * usize::from(name == self.phrase)
            + 50 * usize::from(name.starts_with(&self.phrase));
        Some(of_words? + weight(&self.phrase) + of_name)
    }
}
