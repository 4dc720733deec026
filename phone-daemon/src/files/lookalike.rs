//! Finds a file whose name was typed as it looks.
//!
//! A Mac stores accents decomposed, screenshots have a narrow space before "AM", and a name that is
//! not UTF-8 is listed with escapes. None of these comes back from a keyboard or a model as stored.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::{Failure, say};
use unicode_normalization::UnicodeNormalization;

use super::Access;
use super::resolve::{exists, siblings};
use crate::text::shown;

const MAX_NAMED: usize = 10;

/// The path with each name that does not exist replaced by its look-alike, if it has just one.
pub(super) fn corrected(typed: PathBuf, access: Access) -> PathBuf {
    if exists(&typed) {
        return typed;
    }
    // Most paths that are written are new, which is not worth a pass over their folder.
    let is_plain = |name: &OsStr| {
        name.as_encoded_bytes().iter().all(|&byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    let mut path = PathBuf::new();
    for name in &typed {
        path.push(name);
        if !((access == Access::Write && is_plain(name)) || exists(&path))
            && let [only] = &candidates(&path)[..]
        {
            path.set_file_name(only);
        }
    }
    path
}

/// Names the candidates, if the path is missing because several names look like one of its own.
pub(super) fn not_found(path: &Path) -> Failure {
    let first_missing = path.ancestors().take_while(|part| !exists(part)).last();
    let candidates = first_missing.map(candidates).unwrap_or_default();
    let names: Vec<_> = candidates.iter().take(MAX_NAMED).map(|name| escaped(name)).collect();
    let (path, names) = (shown(path), names.join(", "));
    let detail = if names.is_empty() {
        say!("{path} does not exist. Look with list_dir.", "{path} 不存在。")
    } else {
        say!(
            "{path} does not exist, but several names look like it. Use one as written here: {names}",
            "{path} 不存在，但有几个名称看起来和它一样：{names}"
        )
    };
    Failure::new(NOT_FOUND, detail)
}

/// One form for all texts that look the same.
pub(super) fn appearance(text: &str) -> String {
    let is_invisible = |c: &char| {
        matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}')
    };
    let visible = text.nfc().filter(|c| !is_invisible(c));
    visible.map(|c| if c.is_whitespace() { ' ' } else { c }).collect()
}

fn candidates(path: &Path) -> Vec<OsString> {
    let Some(typed) = path.file_name().and_then(OsStr::to_str) else { return Vec::new() };
    let looks = appearance(typed);
    // Spares most names the normalisation.
    let may_differ = |name: &OsString| {
        !name.as_encoded_bytes().iter().all(|byte| (b' '..=b'~').contains(byte))
            || name.to_str() == Some(&looks)
    };
    let is_meant =
        |name: &OsString| appearance(&shown(name.as_ref())) == looks || escaped(name) == typed;
    siblings(path).filter(may_differ).filter(is_meant).collect()
}

/// The name in ASCII, in which no two look alike.
fn escaped(name: &OsStr) -> String {
    let spell = |c: char| if c.is_ascii() { c.into() } else { c.escape_unicode().to_string() };
    shown(name.as_ref()).chars().map(spell).collect()
}
