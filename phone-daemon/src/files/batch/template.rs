//! A batch's destination: a path with `{year}`, `{month}`, `{day}`, `{name}` and `{ext}` in it.

use std::ffi::{OsStr, OsString};
use std::io::{BufReader, Read};
use std::path::Path;

use exif::{In, Tag, Value};
use huahua_protocol::Failure;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::files::{Located, Node};
use crate::text::shortened;

/// A raw photo is read whole in search of its date, but no further than this.
const MAX_EXIF_BYTES: u64 = 32_000_000;

pub(crate) struct Template {
    parts: Vec<TemplatePart>,
    /// Whether its last name is the file's. If not, it is a folder that receives files by name.
    names_file: bool,
}

enum TemplatePart {
    Text(String),
    Year,
    Month,
    Day,
    Name,
    Extension,
}

impl Template {
    pub(crate) fn parse(text: &str) -> Result<Self, Failure> {
        let (mut parts, mut rest) = (Vec::new(), text);
        // Otherwise `{ext}/a` would be the absolute path `/a` for a file without an extension.
        if text.starts_with('{') {
            parts.push(TemplatePart::Text("./".into()));
        }
        while let Some((before, after)) = rest.split_once('{') {
            let (field, after) = after.split_once('}').unwrap_or(("", after));
            let field = match field.trim().to_ascii_lowercase().as_str() {
                "year" => TemplatePart::Year,
                "month" => TemplatePart::Month,
                "day" => TemplatePart::Day,
                "name" => TemplatePart::Name,
                "ext" => TemplatePart::Extension,
                other => {
                    return Err(Failure::invalid(format!(
                        "`destination` has {{{}}}. It may hold {{year}}, {{month}}, {{day}}, {{name}} and {{ext}}.",
                        shortened(other, 40)
                    )));
                }
            };
            parts.extend([TemplatePart::Text(before.into()), field]);
            rest = after;
        }
        parts.push(TemplatePart::Text(rest.into()));
        // `Sorted/{ext}` is a folder for each type, and `{year}.{ext}` is a file.
        let has_slash =
            |part: &TemplatePart| matches!(part, TemplatePart::Text(text) if text.contains('/'));
        let last = &parts[parts.iter().rposition(has_slash).unwrap_or(0)..];
        let names_file = last.iter().any(|part| matches!(part, TemplatePart::Name))
            || matches!(last, [.., TemplatePart::Text(before), TemplatePart::Extension, TemplatePart::Text(after)]
                if before.ends_with('.') && after.is_empty());
        Ok(Self { parts, names_file })
    }

    /// The folder, as an agent would write it, and the name that the source gets there.
    pub(super) fn expand(&self, source: &Located) -> (String, OsString) {
        let name = Path::new(source.path().file_name().unwrap_or_default());
        let (stem, extension) = match name.extension().filter(|_| !source.is_folder()) {
            Some(extension) => (name.file_stem().unwrap_or_default(), extension),
            None => (name.as_os_str(), OsStr::new("")),
        };
        let date = std::cell::LazyCell::new(|| date_of(source));
        let mut path = Vec::new();
        for part in &self.parts {
            match part {
                TemplatePart::Text(text) => path.extend(text.bytes()),
                TemplatePart::Year => path.extend(format!("{:04}", date.year()).bytes()),
                TemplatePart::Month => path.extend(format!("{:02}", date.month()).bytes()),
                TemplatePart::Day => path.extend(format!("{:02}", date.day()).bytes()),
                TemplatePart::Name => path.extend(stem.as_encoded_bytes()),
                TemplatePart::Extension if extension.is_empty() => {
                    path.pop_if(|last| *last == b'.');
                }
                TemplatePart::Extension => path.extend(extension.as_encoded_bytes()),
            }
        }
        let name = if self.names_file {
            let start = path.iter().rposition(|byte| *byte == b'/').map_or(0, |slash| slash + 1);
            std::os::unix::ffi::OsStringExt::from_vec(path.split_off(start))
        } else {
            name.into()
        };
        (String::from_utf8_lossy(&path).into_owned(), name)
    }
}

/// When a photo was taken, else when the file was modified.
fn date_of(source: &Located) -> Date {
    date_taken(source).unwrap_or_else(|| {
        let modified = source.seen.and_then(|facts| jiff::Timestamp::try_from(facts.modified).ok());
        modified.unwrap_or_default().to_zoned_datetime(TimeZone::system()).date()
    })
}

fn date_taken(source: &Located) -> Option<Date> {
    let (file, _) = Node::at(&source.place).ok()?.open().ok()?;
    let mut reader = exif::Reader::new();
    let read = reader
        .continue_on_error(true)
        .read_from_container(&mut BufReader::new(file.take(MAX_EXIF_BYTES)));
    let exif = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    [Tag::DateTimeOriginal, Tag::DateTimeDigitized, Tag::DateTime].into_iter().find_map(|tag| {
        let Value::Ascii(texts) = &exif.get_field(tag, In::PRIMARY)?.value else { return None };
        let time = exif::DateTime::from_ascii(texts.first()?).ok()?;
        Date::new(
            time.year.try_into().ok()?,
            time.month.try_into().ok()?,
            time.day.try_into().ok()?,
        )
        .ok()
    })
}
