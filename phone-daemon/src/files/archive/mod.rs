//! Zip files: packing, unpacking, and reading their index.

mod pack;
mod unpack;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::time::SystemTime;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::{TOO_LARGE, WRONG_FORMAT};
use jiff::tz::TimeZone;
use zip::{System, ZipArchive};

use crate::text::encoding::TextEncoding;
pub(crate) use pack::{count_left_out, pack};

/// An archive's index is held in memory.
const MAX_ENTRIES: usize = 50_000;
/// The bit of an entry's flags which says that its name is UTF-8.
const UTF_8_FLAG: u16 = 1 << 11;

pub(crate) struct Archive {
    zip: ZipArchive<BufReader<File>>,
    pub(super) entries: Vec<ZipEntry>,
    /// Of the names that do not say theirs, if it had to be guessed.
    pub(super) guessed: Option<TextEncoding>,
}

pub(super) struct ZipEntry {
    /// A folder's ends in a slash.
    pub(super) name: String,
    pub(super) bytes: u64,
    pub(super) modified: Option<SystemTime>,
    is_link: bool,
}

impl Archive {
    pub(crate) fn open(mut file: File) -> Result<Self, Failure> {
        if stated_entries(&mut file).map_err(damaged)? > MAX_ENTRIES {
            return Err(too_many_entries());
        }
        let zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        if zip.len() > MAX_ENTRIES {
            return Err(too_many_entries());
        }
        let listed = (0..zip.len()).map(|index| zip.by_index_data(index));
        let listed = listed.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
        let is_marked = |entry: &zip::read::ZipFileEntry| entry.flags().as_u16() & UTF_8_FLAG != 0;
        let unmarked = listed.iter().filter(|entry| !is_marked(entry));
        let is_from_windows = unmarked.clone().any(|entry| entry.system() != System::Unix);
        let names: Vec<_> = unmarked.map(|entry| entry.name_raw()).collect();
        let guessed = legacy_encoding(&names.join(&b'\n'), is_from_windows);
        let entries = listed.iter().map(|entry| {
            let encoding = guessed.filter(|_| !is_marked(entry)).unwrap_or(TextEncoding::UTF_8);
            ZipEntry {
                // Some tools on Windows write backslashes.
                name: encoding.decode(entry.name_raw()).replace('\\', "/"),
                bytes: entry.size(),
                modified: entry.last_modified().and_then(system_time),
                is_link: entry.is_symlink(),
            }
        });
        let entries = entries.collect();
        Ok(Self { zip, entries, guessed })
    }
}

/// One guess for all names together, since a short one in GBK may be valid UTF-8 by chance: `图片`
/// reads as `ͼƬ`. Unix and macOS write UTF-8 without saying so. From Windows, that is believed only
/// with a character of three bytes, which does not come about by chance.
fn legacy_encoding(names: &[u8], is_from_windows: bool) -> Option<TextEncoding> {
    let is_utf_8 = str::from_utf8(names).is_ok_and(|text| {
        text.is_ascii() || !is_from_windows || text.chars().any(|c| c.len_utf8() > 2)
    });
    (!is_utf_8).then(|| TextEncoding::guess_legacy(names))
}

/// The count in the archive's last record, read before its index is loaded.
fn stated_entries(file: &mut File) -> io::Result<usize> {
    let (length, mut tail) = (file.seek(SeekFrom::End(0))?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(66_000)))?;
    file.read_to_end(&mut tail)?;
    let record = |mark: &[u8], bytes| tail.windows(bytes).rfind(|window| window.starts_with(mark));
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |sum, byte| sum << 8 | usize::from(*byte));
    Ok(match (record(b"PK\x05\x06", 22), record(b"PK\x06\x06", 56)) {
        (Some(end), Some(wide)) if end[10..12] == [0xff, 0xff] => number(&wide[32..40]),
        (end, _) => end.map_or(0, |end| number(&end[10..12])),
    })
}

/// A zip has local times.
fn zip_time(time: SystemTime) -> Option<zip::DateTime> {
    let local = jiff::Timestamp::try_from(time).ok()?.to_zoned_datetime(TimeZone::system());
    let [month, day, hour, minute, second] =
        [local.month(), local.day(), local.hour(), local.minute(), local.second()]
            .map(i8::unsigned_abs);
    zip::DateTime::from_date_and_time(local.year().unsigned_abs(), month, day, hour, minute, second)
        .ok()
}

fn system_time(time: zip::DateTime) -> Option<SystemTime> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    let local =
        jiff::civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0);
    TimeZone::system().to_timestamp(local.ok()?).ok()?.try_into().ok()
}

fn too_many_entries() -> Failure {
    Failure::new(
        TOO_LARGE,
        format!("A zip may have {MAX_ENTRIES} entries. Take the folder in parts."),
    )
}

fn damaged(cause: impl std::fmt::Display) -> Failure {
    let detail =
        format!("Cannot unpack this: {cause}. It must be a plain zip of files and folders.");
    Failure::new(WRONG_FORMAT, detail)
}
