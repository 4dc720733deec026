//! Text as people save it: UTF-8 with or without a BOM, UTF-16, GBK and other legacy encodings.
//!
//! `encoding_rs` reads a BOM, and `chardetng` guesses where there is none and the text is not UTF-8.

use std::borrow::Cow;
use std::fs::File;
use std::io;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};
use rustix::buffer::spare_capacity;
use rustix::io::pread;

/// How far into a file a NUL marks it as binary.
const SNIFFED_BYTES: usize = 8000;
/// The detector is slow, and its guess is stable long before this.
const GUESSED_BYTES: usize = 16_000;
/// How much of a file is checked for being UTF-8, from where it stops being ASCII.
const SAMPLE_BYTES: usize = 256_000;
/// Text with no more bytes beyond ASCII than this fits several encodings.
const FEW_WORDS_BYTES: usize = 32;
/// The detector's hint. It outweighs even clear Japanese or German, so it is given only for a few
/// words that have the form of common Chinese characters.
const REGION: &[u8] = b"cn";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextEncoding {
    pub(crate) encoding: &'static Encoding,
    pub(crate) bom_bytes: usize,
    pub(crate) certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Certainty {
    /// By a BOM, by being valid UTF-8, or because the caller said so.
    Known,
    /// A guess at a multi-byte encoding, from ample text or the same in any region.
    Likely,
    /// Any bytes are valid in a single-byte encoding, and a few words in many others.
    Doubtful,
}

/// The text of a file in any encoding that can be detected. Bytes that spell nothing become U+FFFD.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    TextEncoding::detect(bytes).unwrap_or(TextEncoding::UTF_8).decode(bytes).into_owned()
}

/// Whether lines end in a bare CR, as in the CSV files of older Excel on a Mac.
pub(crate) fn ends_lines_with_cr(text: &str) -> bool {
    !text.contains('\n') && text.trim_end_matches('\r').contains('\r')
}

/// Judges by the first bytes. UTF-32 counts as binary, since nothing here can decode it.
pub(crate) fn is_binary(start: &[u8]) -> bool {
    match Encoding::for_bom(start) {
        Some(_) => start.starts_with(&[0xff, 0xfe, 0, 0]),
        None => memchr::memchr(0, &start[..start.len().min(SNIFFED_BYTES)]).is_some(),
    }
}

impl TextEncoding {
    pub(crate) const UTF_8: Self = Self::known(&encoding_rs::UTF_8_INIT, 0);

    /// Judges a whole text. `None` means that it is binary.
    pub(crate) fn detect(bytes: &[u8]) -> Option<Self> {
        (!is_binary(bytes))
            .then(|| Self::by_bom(bytes).unwrap_or_else(|| Self::by_content(bytes, true)))
    }

    /// Judges a file by its first text that is not ASCII, if that is within `reach` bytes. The
    /// file's position stays as it is.
    pub(crate) fn of_file(file: &File, reach: u64) -> io::Result<Option<Self>> {
        let mut sample = read_at(file, 0, SNIFFED_BYTES)?;
        if is_binary(&sample) {
            return Ok(None);
        }
        if let Some(marked) = Self::by_bom(&sample) {
            return Ok(Some(marked));
        }
        let (mut offset, mut is_end) = (0, sample.len() < SNIFFED_BYTES);
        while !is_end && offset < reach {
            sample = read_at(file, offset, SAMPLE_BYTES)?;
            is_end = sample.len() < SAMPLE_BYTES;
            match Encoding::ascii_valid_up_to(&sample) {
                ..SNIFFED_BYTES => break,
                plain => offset += plain as u64 - 64,
            }
        }
        Ok(Some(Self::by_content(&sample, is_end)))
    }

    /// The encoding of that name, unless a BOM at the start of the file says otherwise.
    pub(crate) fn named(label: &str, start: &[u8]) -> Option<Self> {
        let label = label.to_ascii_lowercase().replace('_', "-");
        let label = match label.as_str() {
            "cp936" => "gbk",
            "utf16" | "utf16le" => "utf-16le",
            "utf-8-sig" => "utf-8",
            other => other,
        };
        let named = Encoding::for_label_no_replacement(label.as_bytes())?;
        Some(Self::by_bom(start).unwrap_or(Self::known(named, 0)))
    }

    /// For bytes that are known not to be UTF-8, even if they would be valid as that.
    pub(crate) fn guess_legacy(bytes: &[u8]) -> Self {
        Self::guess(bytes, Utf8Detection::Deny)
    }

    fn guess(bytes: &[u8], utf_8: Utf8Detection) -> Self {
        let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
        let sample = &bytes[start..bytes.len().min(start + GUESSED_BYTES)];
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, false);
        let (anywhere, in_region) =
            (detector.guess(None, utf_8), detector.guess(Some(REGION), utf_8));
        let is_short = sample.iter().filter(|byte| !byte.is_ascii()).count() <= FEW_WORDS_BYTES;
        let is_in_pairs =
            |run: &[u8]| run.len().is_multiple_of(2) && run.iter().all(|byte| *byte > 0xa0);
        let takes_hint = is_short && sample.split(u8::is_ascii).all(is_in_pairs);
        let encoding = if takes_hint { in_region } else { anywhere };
        let is_doubtful = encoding.is_single_byte() || (is_short && anywhere != in_region);
        let certainty = if is_doubtful { Certainty::Doubtful } else { Certainty::Likely };
        Self { encoding, bom_bytes: 0, certainty }
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.encoding.decode_without_bom_handling(&bytes[self.bom_bytes..]).0
    }

    /// The text's bytes, without a BOM. `None` if the encoding lacks one of its characters.
    pub(crate) fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        let units = text.encode_utf16();
        if self.encoding == UTF_16LE {
            return Some(units.flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(units.flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, lacks) = self.encoding.encode(text);
        (!lacks).then_some(bytes)
    }

    /// The encoding that gives these very bytes back from their text, if one does.
    pub(crate) fn lossless(self, bytes: &[u8], text: &str) -> Option<Self> {
        let wider = (self.encoding == GBK).then_some(Self { encoding: GB18030, ..self });
        let gives_back = |candidate: &Self| {
            candidate.encode(text).is_some_and(|encoded| *encoded == bytes[self.bom_bytes..])
        };
        [self].into_iter().chain(wider).find(gives_back)
    }

    const fn known(encoding: &'static Encoding, bom_bytes: usize) -> Self {
        Self { encoding, bom_bytes, certainty: Certainty::Known }
    }

    fn by_bom(start: &[u8]) -> Option<Self> {
        Encoding::for_bom(start).map(|(encoding, bom_bytes)| Self::known(encoding, bom_bytes))
    }

    /// A sample, or a log that is being written, may stop in the middle of a character. That counts
    /// against UTF-8 only if the file ends there and has nothing else to speak for it.
    fn by_content(bytes: &[u8], is_end: bool) -> Self {
        match str::from_utf8(bytes) {
            Err(error) if error.error_len().is_some() => Self::guess(bytes, Utf8Detection::Allow),
            Err(error) if is_end && bytes[..error.valid_up_to()].is_ascii() => {
                Self::guess_legacy(bytes)
            }
            _ => Self::known(UTF_8, 0),
        }
    }
}

impl std::fmt::Display for TextEncoding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let guessed = if self.certainty == Certainty::Known { "" } else { ", guessed" };
        write!(f, "{}{guessed}", self.encoding.name())
    }
}

/// Up to `most` bytes from an offset.
pub(crate) fn read_at(file: &File, offset: u64, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(most);
    while bytes.len() < most {
        let position = offset + bytes.len() as u64;
        if pread(file, spare_capacity(&mut bytes), position)? == 0 {
            break;
        }
    }
    bytes.truncate(most);
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_KR, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn reads_text_in_the_encodings_that_people_use() {
        let samples = [
            (GBK, "你好"),
            (GBK, "姓名,电话\r\n张三,123\r\n"),
            (UTF_16LE, "\u{feff}name\r\n张三\r\n"),
            (UTF_16BE, "\u{feff}name\n张三\n"),
            (WINDOWS_1252, "Le café est déjà prêt, à côté de la fenêtre.\n"),
            (WINDOWS_1252, "name,city\nMüller,Köln\nJäger,Düsseldorf\n"),
            (WINDOWS_1251, "Привет, это небольшой текст на русском языке.\n"),
            (SHIFT_JIS, "これは日本語のテキストです。\n"),
            (EUC_KR, "이것은 한국어로 작성된 텍스트 파일입니다. 삭제하지 마세요.\n"),
            (BIG5, "這是一個用繁體中文寫成的檔案，請不要刪除。\n"),
        ];
        let misread = samples.into_iter().filter_map(|(encoding, text)| {
            let read = decode_text(&TextEncoding::known(encoding, 0).encode(text).unwrap());
            (read != text.trim_start_matches('\u{feff}')).then_some((encoding.name(), read))
        });
        assert_eq!(misread.collect::<Vec<_>>(), []);
        assert_eq!(decode_text(b"\xef\xbb\xbfa"), "a");
        assert_eq!(decode_text(&"一二三四五".as_bytes()[..14]), "一二三四\u{fffd}");
    }

    #[test]
    fn binary_files_are_not_text() {
        for bytes in
            [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], b"abc\0def\n", b"\x01\0\x02\0", &[0; 64]]
        {
            assert_eq!(TextEncoding::detect(bytes), None, "{bytes:?}");
        }
    }
}
