//! The file name in a `Content-Disposition` header (RFC 6266).

use std::sync::LazyLock;

use encoding_rs::Encoding;
use percent_encoding::percent_decode;
use regex::bytes::Regex;

use crate::text::decode_text;

static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s-u)([\w*]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;]*))"#;
    Regex::new(pattern).expect("a valid pattern")
});

/// `filename*` wins, since a site that sends both puts a name of question marks in `filename`.
/// That one is percent-decoded too, as browsers do.
pub(crate) fn file_name(header: &[u8]) -> Option<String> {
    let parameter = |name: &[u8]| {
        let mut all = PARAMETER.captures_iter(header);
        let found = all.find(|found| found[1].eq_ignore_ascii_case(name))?;
        Some(found.get(2).or(found.get(3))?.as_bytes().trim_ascii())
    };
    let decoded = |value| percent_decode(value).collect::<Vec<_>>();
    let extended = parameter(b"filename*").and_then(|value| {
        let mut parts = value.splitn(3, |byte| *byte == b'\'');
        let encoding = Encoding::for_label(parts.next()?)?;
        Some(encoding.decode(&decoded(parts.nth(1)?)).0.into_owned())
    });
    let plain = || Some(decode_text(&decoded(parameter(b"filename")?)).replace("\\\"", "\""));
    extended.or_else(plain).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_names_as_sites_send_them() {
        for (header, name) in [
            ("attachment; filename=report.pdf", Some("report.pdf")),
            ("attachment;FileName = my report.pdf ; size=3", Some("my report.pdf")),
            (r#"inline; filename="a;b \"c\".txt""#, Some(r#"a;b "c".txt"#)),
            ("attachment; filename=\"??.pdf\"; filename*=UTF-8''%E8%8A%B1.pdf", Some("花.pdf")),
            ("attachment; filename*=gbk'zh'%BB%A8.pdf", Some("花.pdf")),
            ("attachment; filename=%E8%8A%B1.pdf", Some("花.pdf")),
            ("attachment; filename=\"花.pdf\"", Some("花.pdf")),
            ("attachment; filename*=broken; filename=a", Some("a")),
            ("attachment; filename=\"\"", None),
            ("attachment", None),
        ] {
            assert_eq!(super::file_name(header.as_bytes()).as_deref(), name, "{header}");
        }
    }
}
