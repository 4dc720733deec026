//! What the terminal shows. The `avt` crate reads the output, and a page gets the rows that changed.

use std::collections::HashMap;

use avt::observer::{Observation, Observer};
use avt::{Cell, Color, InvalidSize, Pen, Row};
use encoding_rs::{Decoder, UTF_8};
use serde::Serialize;

const MAX_HISTORY_ROWS: usize = 2_000;
/// Asks where the cursor is. `avt` answers no questions, and line editors wait for this answer.
const CURSOR_QUERY: &str = "\x1b[6n";

pub(super) struct Emulator {
    terminal: avt::Terminal,
    /// A character can be split between two reads.
    decoder: Decoder,
    dropped: DroppedRows,
}

/// Counts the rows that have left the history, so that a row keeps its number as it scrolls.
struct DroppedRows(usize);

/// The rows that one page has, by number.
#[derive(Default)]
pub(super) struct SentRows(HashMap<usize, Vec<Cell>>);

#[derive(Serialize)]
pub(crate) struct TerminalFrame {
    /// The page keeps the rows from `first` up to `end`: the history, then the screen.
    first: usize,
    end: usize,
    /// The rows that are new or changed, with their numbers.
    rows: Vec<(usize, Vec<TextRun>)>,
    /// These two modes change what the page sends for the arrow keys and for a paste.
    application_keys: bool,
    bracketed_paste: bool,
}

/// Characters of one style. A wide character and the cursor's are each a run of their own.
#[derive(Serialize)]
struct TextRun {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    color: Option<CellColor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    background: Option<CellColor>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    marks: Vec<CellStyle>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum CellColor {
    Indexed(u8),
    Rgb([u8; 3]),
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum CellStyle {
    Bold,
    Faint,
    Italic,
    Underline,
    Inverse,
    Wide,
    Cursor,
}

impl Emulator {
    pub(super) fn new() -> Result<Self, InvalidSize> {
        Ok(Self {
            terminal: avt::Terminal::with_scrollback(80, 24, Some(MAX_HISTORY_ROWS))?,
            decoder: UTF_8.new_decoder_without_bom_handling(),
            dropped: DroppedRows(0),
        })
    }

    /// Takes a program's output. Returns the answers to its questions.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> String {
        let room = self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let (mut text, mut replies) = (String::with_capacity(room), String::new());
        // With that much room it takes every byte.
        let _ = self.decoder.decode_to_string(bytes, &mut text, false);
        for piece in text.split_inclusive(CURSOR_QUERY) {
            self.terminal.feed_with(piece, &mut self.dropped);
            if piece.ends_with(CURSOR_QUERY) {
                let (row, column) = self.cursor();
                replies += &format!("\x1b[{};{}R", row + 1, column + 1);
            }
        }
        replies
    }

    pub(super) fn resize(&mut self, columns: usize, rows: usize) {
        self.terminal.resize_with(columns, rows, &mut self.dropped);
    }

    /// What differs from `shown`, which is then brought up to date.
    pub(super) fn frame(&self, shown: &mut SentRows) -> TerminalFrame {
        let (screen, first) = (self.terminal.screen(), self.dropped.0);
        let end = first + screen.all_rows().count();
        let (row, column) = self.cursor();
        let cursor_row = self.terminal.cursor().visible.then(|| end - self.terminal.size().1 + row);
        shown.0.retain(|number, _| (first..end).contains(number));
        let mut rows = Vec::new();
        for (number, cells) in (first..).zip(screen.all_rows().map(Row::cells)) {
            if cursor_row == Some(number) {
                // Not remembered, so that it is sent again once the cursor has moved.
                shown.0.remove(&number);
                rows.push((number, runs(cells, Some(column))));
            } else if shown.0.get(&number).is_none_or(|known| known != cells) {
                shown.0.insert(number, cells.to_vec());
                rows.push((number, runs(cells, None)));
            }
        }
        TerminalFrame {
            first,
            end,
            rows,
            application_keys: self.terminal.cursor_key_app_mode(),
            bracketed_paste: self.terminal.bracketed_paste_mode(),
        }
    }

    /// Its row and column. While a wrap is pending, `avt` has it past the last column.
    fn cursor(&self) -> (usize, usize) {
        let cursor = self.terminal.cursor();
        (cursor.row, cursor.col.min(self.terminal.size().0 - 1))
    }
}

impl Observer for DroppedRows {
    type Output = ();

    fn evicted(&mut self, _: &mut Observation<'_>, _: &Row) {
        self.0 += 1;
    }

    fn end(&mut self, _: &mut Observation<'_>) {}
}

fn runs(cells: &[Cell], cursor: Option<usize>) -> Vec<TextRun> {
    let last = cells.iter().rposition(|cell| *cell != Cell::default()).max(cursor);
    let mut runs: Vec<TextRun> = Vec::new();
    // The pen of the last run, if more can be added to that.
    let mut open: Option<&Pen> = None;
    for (column, cell) in cells.iter().enumerate().take(last.map_or(0, |last| last + 1)) {
        let (is_wide, is_cursor) = (cell.width() == 2, cursor == Some(column));
        match runs.last_mut() {
            _ if cell.width() == 0 => {}
            Some(run) if open == Some(cell.pen()) && !is_wide && !is_cursor => {
                run.text.push(cell.char())
            }
            _ => {
                runs.push(TextRun::of(cell, is_cursor));
                open = Some(cell.pen()).filter(|_| !is_wide && !is_cursor);
            }
        }
    }
    runs
}

impl TextRun {
    fn of(cell: &Cell, is_cursor: bool) -> Self {
        let pen = cell.pen();
        let marks = [
            (CellStyle::Bold, pen.is_bold()),
            (CellStyle::Faint, pen.is_faint()),
            (CellStyle::Italic, pen.is_italic()),
            (CellStyle::Underline, pen.is_underline()),
            (CellStyle::Inverse, pen.is_inverse()),
            (CellStyle::Wide, cell.width() == 2),
            (CellStyle::Cursor, is_cursor),
        ];
        let paint = |color| match color {
            Color::Indexed(index) => CellColor::Indexed(index),
            Color::RGB(rgb) => CellColor::Rgb([rgb.r, rgb.g, rgb.b]),
        };
        Self {
            text: cell.char().into(),
            color: pen.foreground().map(paint),
            background: pen.background().map(paint),
            marks: marks.into_iter().filter_map(|(mark, is_set)| is_set.then_some(mark)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    /// Does with a frame what the page does.
    fn apply(page: &mut BTreeMap<usize, Value>, frame: TerminalFrame) {
        page.retain(|number, _| (frame.first..frame.end).contains(number));
        page.extend(frame.rows.iter().map(|(number, runs)| (*number, json!(runs))));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_page_that_followed_every_frame_shows_what_a_new_page_does(
            output in r"(\x1b\[[0-9;]{0,3}[ABCHJKLMPSmr]|\x1b\[\?(1049|25)[hl]|\x1bc|\r\n|[a中 ]{1,9}){0,60}",
            chunk_bytes in 1..20_usize,
        ) {
            let (mut screen, mut shown) = (Emulator::new().unwrap(), SentRows::default());
            let (mut followed, mut new) = (BTreeMap::new(), BTreeMap::new());
            for (index, chunk) in output.as_bytes().chunks(chunk_bytes).enumerate() {
                screen.resize(4 + index % 7, 2 + index % 3);
                screen.feed(chunk);
                apply(&mut followed, screen.frame(&mut shown));
            }
            apply(&mut followed, screen.frame(&mut shown));
            apply(&mut new, screen.frame(&mut SentRows::default()));
            let has_broken_character = json!(new).to_string().contains(char::REPLACEMENT_CHARACTER);
            prop_assert!(!has_broken_character);
            prop_assert_eq!(followed, new);
        }
    }

    #[test]
    fn a_full_history_is_not_sent_again_when_it_scrolls() {
        let (mut screen, mut shown) = (Emulator::new().unwrap(), SentRows::default());
        (0..3_000).for_each(|line| drop(screen.feed(format!("{line}\r\n").as_bytes())));
        assert_eq!(screen.frame(&mut shown).rows.len(), MAX_HISTORY_ROWS + 24);
        assert_eq!(screen.feed(b"last\r\nab\x1b[6n"), "\x1b[24;3R");
        assert_eq!(screen.frame(&mut shown).rows.len(), 2);
    }
}
