//! Reads a text file of any size line by line, in bounded memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use encoding_rs::Decoder;

use crate::text::encoding::{TextEncoding, ends_lines_with_cr, read_at};

const CHUNK_BYTES: u64 = 64_000;

pub(crate) struct Lines {
    bytes: File,
    /// `None` once the file has ended.
    decoder: Option<Decoder>,
    text: String,
    position: usize,
    line_end: char,
}

/// Part of a line, without its end.
pub(crate) struct Line {
    pub(crate) text: String,
    pub(crate) is_cut: bool,
}

impl Lines {
    pub(crate) fn new(mut file: File, encoding: TextEncoding) -> io::Result<Self> {
        let start = read_at(&file, 0, CHUNK_BYTES as usize)?;
        let sample = encoding.decode(&start);
        let line_end = if ends_lines_with_cr(&sample) { '\r' } else { '\n' };
        file.seek(SeekFrom::Start(encoding.bom_bytes as u64))?;
        let decoder = Some(encoding.encoding.new_decoder_without_bom_handling());
        Ok(Self { bytes: file, decoder, text: String::new(), position: 0, line_end })
    }

    /// The next line, without its first `skip` characters and cut at `max_bytes`.
    pub(crate) fn next(&mut self, mut skip: usize, max_bytes: usize) -> io::Result<Option<Line>> {
        let mut line = None;
        while self.position < self.text.len() || self.refill()? {
            let rest = &self.text[self.position..];
            let (piece, ends) =
                rest.split_once(self.line_end).map_or((rest, false), |(piece, _)| (piece, true));
            self.position += piece.len() + usize::from(ends);
            let mut chars = piece.chars();
            skip -= chars.by_ref().take(skip).count();
            let Line { text, is_cut } =
                line.get_or_insert(Line { text: String::new(), is_cut: false });
            if !*is_cut {
                let (piece, room) = (chars.as_str(), max_bytes - text.len());
                text.push_str(&piece[..piece.floor_char_boundary(room)]);
                *is_cut = piece.len() > room;
            }
            if ends {
                if !*is_cut && text.ends_with('\r') {
                    text.pop();
                }
                break;
            }
        }
        Ok(line)
    }

    fn refill(&mut self) -> io::Result<bool> {
        self.text.clear();
        self.position = 0;
        while let Some(decoder) = self.decoder.as_mut().filter(|_| self.text.is_empty()) {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
            let read = self.bytes.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            let is_last = (read as u64) < CHUNK_BYTES;
            self.text.reserve(decoder.max_utf8_buffer_length(read).unwrap_or(4 * read));
            let _ = decoder.decode_to_string(&chunk, &mut self.text, is_last);
            if is_last {
                self.decoder = None;
            }
        }
        Ok(!self.text.is_empty())
    }
}
