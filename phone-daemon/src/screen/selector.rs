//! Names a row by its text, description or resource id.

use std::fmt;

use huahua_protocol::Failure;
use huahua_protocol::observation::{AMBIGUOUS_SELECTOR, NO_MATCH};

use super::tree::Node;
use super::view::{Role, Row, View, quoted};
use crate::text::shortened;

const MAX_LISTED: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Selector {
    by: By,
    wanted: String,
    /// Which of several matches, from 0.
    index: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
enum By {
    Text,
    Desc,
    Id,
}

impl Selector {
    /// The first of the three that is given counts.
    pub(crate) fn new(
        [text, desc, id]: [Option<String>; 3],
        index: Option<usize>,
    ) -> Result<Self, Failure> {
        let given =
            [(By::Text, text), (By::Desc, desc), (By::Id, id)].into_iter().find_map(|(by, it)| {
                Some((by, it?.trim().to_owned())).filter(|(_, wanted)| !wanted.is_empty())
            });
        let (by, wanted) = given.ok_or_else(|| Failure::invalid("Give `text`, `desc` or `id`."))?;
        Ok(Self { by, wanted, index })
    }

    /// The best matches: whole names before parts of one, and controls before plain text.
    pub(super) fn all<'a>(&self, view: &'a View) -> Vec<&'a Row> {
        let wanted = self.wanted.to_lowercase();
        let rank = |row: &'a Row| {
            // An agent copies `text` from a row's label, wherever the app had put it.
            let label = matches!(self.by, By::Text).then_some(row.label.as_str());
            let names = view.nodes(row).flat_map(|node| self.names(node)).chain(label);
            let fit = names.filter_map(|name| match name.trim().to_lowercase() {
                name if name == wanted => Some(2),
                name => name.contains(&wanted).then_some(1),
            });
            Some((fit.max()?, row.role.takes_taps(), row.role != Role::List))
        };
        let ranked: Vec<_> = view.rows.iter().filter_map(|row| Some((rank(row)?, row))).collect();
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, row)| row).collect()
    }

    pub(super) fn one<'a>(&self, view: &'a View) -> Result<&'a Row, Failure> {
        let rows = self.all(view);
        match (&rows[..], self.index) {
            ([], _) => Err(self.missing("Nothing was touched")),
            ([row], None) => Ok(row),
            (_, Some(index)) if index < rows.len() => Ok(rows[index]),
            _ => {
                let listed = rows.iter().take(MAX_LISTED).enumerate().map(|(index, row)| {
                    let centre = row.bounds.at(50, 50);
                    let label = quoted(&shortened(&row.label, 80));
                    format!("{index}: {label} at pixel {},{}", centre.x, centre.y)
                });
                let (count, listed) = (rows.len(), listed.collect::<Vec<_>>().join("; "));
                let detail = format!(
                    "{count} rows have {self}, so nothing was touched. Choose one with `index`. {listed}"
                );
                Err(Failure::new(AMBIGUOUS_SELECTOR, detail))
            }
        }
    }

    pub(super) fn missing(&self, and: &str) -> Failure {
        Failure::new(
            NO_MATCH,
            format!("No row has {self}. {and}. Decide again from this observation."),
        )
    }

    fn names<'a>(&self, node: &'a Node) -> [&'a str; 3] {
        match self.by {
            By::Text => [&node.text, &node.hint, &node.desc],
            By::Desc => [&node.desc, "", ""],
            By::Id => [&node.id, node.short_id(), ""],
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by = match self.by {
            By::Text => "text",
            By::Desc => "description",
            By::Id => "id",
        };
        write!(f, "the {by} {}", quoted(&shortened(&self.wanted, 120)))
    }
}
