//! The texts that the owner needs in order to answer: the amount, the recipient, the message.

use super::words::{self, Class};
use super::{fold, place};
use crate::screen::view::{Role, Row, View};
use crate::text::shortened;

const MAX_LINES: usize = 10;
const MAX_TEXT_CHARS: usize = 300;
const MAX_FIELD_CHARS: usize = 2_000;

/// The lines come in the screen's order. They are the app's words, and are not escaped.
pub(crate) fn prompt_lines(view: &View, row: &Row) -> Vec<String> {
    let in_window = view.rows.iter().filter(|other| other.window == row.window);
    let rows: Vec<_> = in_window.filter(|other| other.role != Role::List).collect();
    let is_chat = rows
        .iter()
        .any(|field| field.role == Role::Textbox && place::is_under_conversation(view, field));
    let mut lines = Vec::new();
    let mut headings = 0;
    for (at, other) in rows.iter().enumerate() {
        let text = match other.role {
            Role::Textbox if other.value.is_empty() => continue,
            Role::Textbox if other.label.is_empty() => shortened(&other.value, MAX_FIELD_CHARS),
            Role::Textbox => {
                shortened(&format!("{}: {}", other.label, other.value), MAX_FIELD_CHARS)
            }
            // Earlier messages are not what is being sent.
            _ if other.label.is_empty() || is_chat && other.depth > 0 => continue,
            _ if other.nodes == row.nodes => continue,
            _ => shortened(&other.label, MAX_TEXT_CHARS),
        };
        let before = at.checked_sub(1).map(|before| rows[before]);
        let follows_recipient = before.is_some_and(|before| {
            words::find(&fold::tokens(&before.label)).whole.has(Class::Recipient)
        });
        let (tokens, figures) = words::without_figures(fold::tokens(&text));
        let cues = words::find(&tokens).any;
        let is_own_item =
            !row.context.is_empty() && row.context.lines().any(|line| line == other.label);
        // An icon's description is no heading, but a chat's title often takes taps.
        let is_shown = view.nodes(other).any(|node| !node.text.is_empty());
        let is_heading = headings < 2 && (other.role == Role::Text || is_chat && is_shown);
        headings += usize::from(is_heading);
        let rank = match other.role {
            Role::Textbox => 0,
            Role::Text if is_own_item => 0,
            _ if cues.has(Class::Recipient) || follows_recipient => 1,
            _ if is_heading => 1,
            _ if figures.amount => 2,
            _ if [Class::WarnsPay, Class::WarnsErase, Class::WarnsGrant]
                .iter()
                .any(|&cue| cues.has(cue)) =>
            {
                2
            }
            Role::Text => 3,
            _ => continue,
        };
        // "Total" and "$18.40" are two rows on one line.
        let name = before.filter(|before| {
            let is_level =
                before.bounds.top < other.bounds.bottom && other.bounds.top < before.bounds.bottom;
            before.role == Role::Text && is_level && figures.amount && tokens.is_empty()
        });
        let text = match name {
            Some(name) => {
                lines.pop_if(|(_, index, _)| *index + 1 == at);
                format!("{} {text}", shortened(&name.label, MAX_TEXT_CHARS))
            }
            None => text,
        };
        lines.push((rank, at, text));
    }
    // Of too many amounts, the total is the one nearest to the button.
    let own = rows.iter().position(|other| other.nodes == row.nodes).unwrap_or(rows.len());
    lines.sort_by_key(|&(rank, at, _)| (rank, at.abs_diff(own)));
    lines.truncate(MAX_LINES);
    lines.sort_by_key(|&(_, at, _)| at);
    lines.into_iter().map(|(.., text)| text).collect()
}
