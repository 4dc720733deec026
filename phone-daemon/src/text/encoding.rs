//! Text as people save it: UTF-8 with or without a BOM, UTF-16, GBK and other legacy encodings.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

/// How far into a file a NUL marks it as binary.
const SNIFFED_BYTES: usize = 8000;
/// The detector is slow, and sure of itself long before this.
const GUESSED_BYTES: usize = 16_000;

/// How a file's bytes spell its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TextEncoding {
    pub(crate) encoding: &'static Encoding,
    pub(crate) bom_bytes: usize,
}

/// The text of a file in any encoding that can be detected. Bytes that spell nothing become U+FFFD.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    TextEncoding::detect(bytes).unwrap_or(TextEncoding::UTF_8).decode(bytes).into_owned()
}

/// Whether lines end in a bare CR, as in the CSV files of older Excel on a Mac.
pub(crate) fn ends_lines_with_cr(text: &str) -> bool {
    !text.contains('\n') && text.trim_end_matches('\r').contains('\r')
}

impl TextEncoding {
    pub(crate) const UTF_8: Self = Self { encoding: &encoding_rs::UTF_8_INIT, bom_bytes: 0 };

    /// Judges by a file's start or all of it. `None` means that it is not text.
    pub(crate) fn detect(bytes: &[u8]) -> Option<Self> {
        let head = &bytes[..bytes.len().min(SNIFFED_BYTES)];
        if let Some((encoding, bom_bytes)) = Encoding::for_bom(bytes) {
            let is_utf_32 = head.starts_with(&[0xff, 0xfe, 0, 0]);
            return (!is_utf_32).then_some(Self { encoding, bom_bytes });
        }
        let encoding = match head.contains(&0) {
            true => bare_utf_16(head)?,
            false if is_mostly_utf_8(bytes) => UTF_8,
            false => legacy(bytes),
        };
        Some(Self { encoding, bom_bytes: 0 })
    }

    /// The encoding of that name, unless a BOM says otherwise.
    pub(crate) fn named(label: &str, bytes: &[u8]) -> Option<Self> {
        let label = label.to_ascii_lowercase().replace('_', "-");
        let label = match label.as_str() {
            "cp936" => "gbk",
            "utf16" | "utf16le" => "utf-16le",
            "utf-8-sig" => "utf-8",
            other => other,
        };
        let named = Encoding::for_label_no_replacement(label.as_bytes())?;
        let (encoding, bom_bytes) = Encoding::for_bom(bytes).unwrap_or((named, 0));
        Some(Self { encoding, bom_bytes })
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

    /// The spelling that gives these very bytes back from their text, if one does.
    pub(crate) fn lossless(self, bytes: &[u8], text: &str) -> Option<Self> {
        let wider = (self.encoding == GBK).then_some(Self { encoding: GB18030, ..self });
        let gives_back =
            |it: &Self| it.encode(text).is_some_and(|it| *it == bytes[self.bom_bytes..]);
        [self].into_iter().chain(wider).find(gives_back)
    }
}

/// A stray byte, or a character cut off at the end, does not make a file another encoding.
fn is_mostly_utf_8(bytes: &[u8]) -> bool {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return true;
    }
    let (mut wide, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    wide >= 4 * broken
}

/// UTF-16 without a BOM shows by its line ends and spaces, whose zero bytes all fall on one side.
fn bare_utf_16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |side: usize| head.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let encoding = match (zeros(0), zeros(1)) {
        (even, odd) if odd > 4 * even => UTF_16LE,
        (even, odd) if even > 4 * odd => UTF_16BE,
        _ => return None,
    };
    let text = encoding.decode_without_bom_handling(head).0;
    let is_odd = |c: char| {
        (c.is_control() && !c.is_whitespace()) || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}')
    };
    let plain = text.chars().filter(char::is_ascii).count();
    let fits = head.len().is_multiple_of(2) && plain >= 2 && plain * 100 >= head.len() / 2;
    // The sample may end in the middle of a surrogate pair.
    (fits && !text.chars().rev().skip(usize::from(head.len() == SNIFFED_BYTES)).any(is_odd))
        .then_some(encoding)
}

fn legacy(bytes: &[u8]) -> &'static Encoding {
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    let sample = &bytes[start..bytes.len().min(start + GUESSED_BYTES)];
    // A few words are too little for the detector. Common Chinese is pairs of high bytes.
    let is_common_chinese = |run: &[u8]| {
        run.chunks(2).all(|pair| matches!(pair, [0xa1..=0xa3 | 0xb0..=0xd7, 0xa1..=0xfe]))
    };
    let high_bytes = sample.iter().filter(|byte| !byte.is_ascii()).count();
    if high_bytes < 64 && sample.split(u8::is_ascii).all(is_common_chinese) {
        return GBK;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, SHIFT_JIS, WINDOWS_1252};

    use super::*;

    #[test]
    fn reads_text_in_the_encodings_that_people_use() {
        let samples = [
            (GBK, "你好"),
            (GBK, "姓名,电话\r\n张三,123\r\n"),
            (UTF_16LE, "name\r\n张三\r\n"),
            (UTF_16BE, "name\n张三\n"),
            (WINDOWS_1252, "Le café est déjà prêt, à côté de la fenêtre.\n"),
            (SHIFT_JIS, "これは日本語のテキストです。\n"),
            (BIG5, "這是一個用繁體中文寫成的檔案，請不要刪除。\n"),
        ];
        for (encoding, text) in samples {
            let bytes = TextEncoding { encoding, bom_bytes: 0 }.encode(text).unwrap();
            assert_eq!(decode_text(&bytes), text, "{}", encoding.name());
        }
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
