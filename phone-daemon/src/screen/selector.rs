//! Names a row by its text, description or resource id.

use std::fmt;

use huahua_protocol::Failure;
use huahua_protocol::observation::{AMBIGUOUS_SELECTOR, NO_MATCH};
use unicode_normalization::UnicodeNormalization;

use super::tree::Node;
use super::view::{Role, Row, SEPARATOR, View, quoted};
use crate::text::shortened;

const MAX_LISTED: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Selector {
    by: Attribute,
    wanted: String,
    /// Which of several matches, from 0.
    index: Option<usize>,
    /// A text of the list item that the row lies in.
    beside: Option<String>,
    /// Whether an action may take a row that only contains the wanted text.
    takes_partial: bool,
}

#[derive(Clone, Copy, Debug)]
enum Attribute {
    Text,
    Desc,
    Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Partial,
    /// One line of a description into which a toolkit has merged several texts.
    Line,
    Whole,
}

impl Selector {
    /// The first of the three that is given counts.
    pub(crate) fn new(
        [text, desc, id]: [Option<String>; 3],
        index: Option<usize>,
    ) -> Result<Self, Failure> {
        let given = [(Attribute::Text, text), (Attribute::Desc, desc), (Attribute::Id, id)];
        let given = given.into_iter().find_map(|(by, wanted)| {
            Some((by, wanted?.trim().to_owned())).filter(|(_, wanted)| !plain(wanted).is_empty())
        });
        let (by, wanted) = given.ok_or_else(|| Failure::invalid("Give `text`, `desc` or `id`."))?;
        Ok(Self { by, wanted, index, beside: None, takes_partial: false })
    }

    pub(crate) fn narrowed(self, beside: Option<String>, partial: Option<bool>) -> Self {
        let beside = beside.filter(|text| !plain(text).is_empty());
        Self { beside, takes_partial: partial == Some(true), ..self }
    }

    /// The rows that have the text, whole or in part. For waiting and scrolling, never for acting.
    pub(super) fn all<'a>(&self, view: &'a View) -> Vec<&'a Row> {
        self.best(view).0
    }

    /// Whether a text that is no row, such as a toast, has the wanted one.
    pub(super) fn is_in(&self, text: &str) -> bool {
        matches!(self.by, Attribute::Text) && contains(&plain(text), &plain(&self.wanted))
    }

    /// The one row to act on.
    pub(super) fn one<'a>(&self, view: &'a View) -> Result<&'a Row, Failure> {
        let (rows, fit) = self.best(view);
        match (&rows[..], self.index) {
            ([], _) => Err(self.missing("Nothing was touched")),
            _ if fit == Some(Fit::Partial) && !self.takes_partial => {
                let detail = format!(
                    "No row has exactly {self}, so nothing was touched. Give the whole text of \
                     one of these, or set `partial`. {}",
                    listed(&rows)
                );
                Err(Failure::new(NO_MATCH, detail))
            }
            ([row], None) => Ok(row),
            (_, Some(index)) if index < rows.len() => Ok(rows[index]),
            _ => {
                let detail = format!(
                    "{} rows have {self}, so nothing was touched. Choose one with `index`, or name \
                     its list item with `beside`. {}",
                    rows.len(),
                    listed(&rows)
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

    /// The best matches: whole names before parts of one, and controls before plain text.
    fn best<'a>(&self, view: &'a View) -> (Vec<&'a Row>, Option<Fit>) {
        let (wanted, beside) = (plain(&self.wanted), self.beside.as_deref().map(plain));
        let rank = |row: &'a Row| {
            let fit = fit(view, row, self.by, &wanted)?;
            Some((fit, row.role.takes_taps(), row.role != Role::List))
        };
        let mut ranked: Vec<_> =
            view.rows.iter().filter_map(|row| Some((rank(row)?, row))).collect();
        if let Some(beside) = beside {
            let is_named =
                |row: &&Row| fit(view, row, Attribute::Text, &beside) > Some(Fit::Partial);
            let named: Vec<_> = view.rows.iter().filter(is_named).collect();
            ranked.retain(|(_, row)| is_beside(row, &beside, &named));
        }
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        let rows = ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, row)| row);
        (rows.collect(), best.map(|(fit, ..)| fit))
    }
}

fn fit(view: &View, row: &Row, by: Attribute, wanted: &str) -> Option<Fit> {
    let mut names: Vec<&str> = view.nodes(row).flat_map(|node| by.of(node)).collect();
    if matches!(by, Attribute::Text) {
        // An agent copies `text` from a row's label, wherever the app had put it.
        names.extend(row.label.split(SEPARATOR).chain([row.label.as_str()]));
    }
    let fits = names.into_iter().filter(|name| !name.is_empty()).map(plain).filter_map(|name| {
        if name == wanted {
            Some(Fit::Whole)
        } else {
            contains(&name, wanted).then_some(Fit::Partial)
        }
    });
    let is_line = || {
        let mut lines = view.nodes(row).flat_map(|node| node.desc.lines());
        !matches!(by, Attribute::Id) && lines.any(|line| plain(line) == wanted)
    };
    fits.max().map(|fit| if fit == Fit::Partial && is_line() { Fit::Line } else { fit })
}

/// "Order 200" does not contain "Order 20".
fn contains(name: &str, wanted: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    name.match_indices(wanted).any(|(start, _)| {
        let cuts_before = wanted.starts_with(is_digit) && name[..start].ends_with(is_digit);
        let cuts_after =
            wanted.ends_with(is_digit) && name[start + wanted.len()..].starts_with(is_digit);
        !cuts_before && !cuts_after
    })
}

/// Whether the row's list item has this text or, where items are not grouped, is level with it.
fn is_beside(row: &Row, text: &str, named: &[&Row]) -> bool {
    let middle = row.bounds.at(50, 50).y;
    let is_level = |other: &&Row| {
        other.window == row.window && (other.bounds.top..other.bounds.bottom).contains(&middle)
    };
    let is_in_item = row.context.lines().any(|line| plain(line) == text);
    if row.needs_position {
        named.iter().any(is_level)
    } else {
        is_in_item || named.iter().any(is_level)
    }
}

fn listed(rows: &[&Row]) -> String {
    let listed = rows.iter().take(MAX_LISTED).enumerate().map(|(index, row)| {
        let centre = row.bounds.at(50, 50);
        let label = quoted(&shortened(if row.label.is_empty() { &row.id } else { &row.label }, 60));
        format!("{index}: {label} at pixel {},{}", centre.x, centre.y)
    });
    listed.collect::<Vec<_>>().join("; ")
}

/// The text as someone would type it: in lower case, with plain quotes, dashes and single spaces.
pub(super) fn plain(text: &str) -> String {
    let typed = text.nfkc().flat_map(char::to_lowercase).filter_map(|c| match c {
        '\u{2018}'..='\u{201b}' | '\u{2032}' | '\u{2bc}' => Some('\''),
        '\u{201c}'..='\u{201f}' | '«' | '»' => Some('"'),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            None
        }
        '\u{fe0f}' | '\u{feff}' | '\u{fffc}' | '\u{e000}'..='\u{f8ff}' => None,
        c => Some(c),
    });
    typed.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Attribute {
    fn of(self, node: &Node) -> [&str; 3] {
        match self {
            Self::Text => [&node.text, &node.hint, &node.desc],
            Self::Desc => [&node.desc, "", ""],
            Self::Id => [&node.id, node.short_id(), ""],
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by = match self.by {
            Attribute::Text => "text",
            Attribute::Desc => "description",
            Attribute::Id => "id",
        };
        write!(f, "the {by} {}", quoted(&shortened(&self.wanted, 120)))?;
        self.beside
            .iter()
            .try_for_each(|text| write!(f, " beside {}", quoted(&shortened(text, 120))))
    }
}
