//! Zip files: a folder streamed as one, and one unpacked into a folder.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use huahua_protocol::Failure;
use huahua_protocol::tools::files::{PATH_NOT_ALLOWED, TOO_LARGE, WRONG_FORMAT};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::node::MAX_DEPTH;
use super::{Access, At, Draft, Files, Kind, Located, Monitor, Node, Scope, storage};
use crate::text::encoding::TextEncoding;
use crate::text::{shown, size};

/// An archive's index is held in memory.
const MAX_ENTRIES: usize = 50_000;

/// Refuses a folder that [`pack`] could not finish, while there is still time to say so.
pub(crate) fn check_packable(scope: &Scope, top: &Node) -> Result<(), Failure> {
    match scope.walk(top, MAX_DEPTH, true)?.nth(MAX_ENTRIES) {
        Some(_) => Err(too_many_entries()),
        None => Ok(()),
    }
}

/// Writes all that the call may read below a folder. Links are left out.
pub(crate) fn pack(scope: &Scope, top: &Node, out: impl Write) -> Result<(), Failure> {
    let mut zip = ZipWriter::new_stream(out);
    for (_, node) in scope.walk(top, MAX_DEPTH, true)?.take(MAX_ENTRIES) {
        let name = node.path().strip_prefix(top.path()).unwrap_or(node.path()).to_string_lossy();
        // Most of what is large on a phone is compressed already, so speed counts for more.
        let options = SimpleFileOptions::default().compression_level(Some(1));
        match node.kind {
            Kind::Folder => zip.add_directory(name, SimpleFileOptions::default()).at(node.path())?,
            Kind::File => {
                let (mut file, facts) = node.open().at(node.path())?;
                let options = options
                    .unix_permissions(facts.mode)
                    .last_modified_time(zip_time(facts.modified).unwrap_or_default())
                    .large_file(facts.bytes > u64::from(u32::MAX / 2));
                zip.start_file(name, options).at(node.path())?;
                io::copy(&mut file, &mut zip).at(node.path())?;
            }
            _ => {}
        }
    }
    zip.finish().at(top.path())?.flush().at(top.path())
}

impl Files {
    /// Unpacks the archive in a draft, and returns the number of files. Every entry is judged and
    /// checked before the first is written.
    pub(crate) fn unpack(
        self: &Arc<Self>,
        scope: &Scope,
        archive: &mut Draft,
        folder: &Located,
        overwrite: bool,
        monitor: &Monitor,
    ) -> Result<usize, Failure> {
        let mut file = archive.content().try_clone().at(folder.path())?;
        if stated_entries(&mut file).map_err(damaged)? > MAX_ENTRIES {
            return Err(too_many_entries());
        }
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        let names = names(&mut zip)?;
        let limit = self.settings()?.max_upload().saturating_mul(4);
        let locate = |name: &str| {
            let located =
                self.locate_exact(&folder.path().join(inner_path(name)?), Access::Write)?;
            if folder.holds(&located) { Ok(located) } else { Err(leads_out(name)) }
        };
        let mut total: u64 = 0;
        for (index, name) in names.iter().enumerate() {
            let (mut entry, located) = (zip.by_index(index).map_err(damaged)?, locate(name)?);
            scope.require(&located.place, Access::Write)?;
            storage::check_new_name(located.path())?;
            if entry.is_symlink() {
                return Err(damaged(format!("{name:?} is a link")));
            }
            let is_taken = located.path().exists();
            if is_taken
                && (located.is_folder() != name.ends_with('/')
                    || !(overwrite || located.is_folder()))
            {
                return Err(super::already_exists(located.path()));
            }
            let bytes = entry.size();
            total = total.saturating_add(bytes);
            if total > limit {
                let detail = format!("The archive unpacks to more than {}. Split it.", size(limit));
                return Err(Failure::new(TOO_LARGE, detail));
            }
            archive.check_room(total, false)?;
            let read = monitor.copy(&mut (&mut entry).take(bytes + 1), &mut io::sink());
            if read.map_err(damaged)? != bytes {
                return Err(damaged(format!("{name:?} is not of the size that it states")));
            }
        }
        for (index, name) in names.iter().enumerate() {
            let located = locate(name)?;
            if name.ends_with('/') {
                self.make_folder(scope, &located, true)?;
                continue;
            }
            let mut draft = self.create_in(scope, &located, true)?;
            monitor
                .copy(&mut zip.by_index(index).map_err(damaged)?, &mut draft)
                .at(located.path())?;
            draft.install(overwrite)?;
        }
        Ok(names.iter().filter(|name| !name.ends_with('/')).count())
    }
}

/// Windows writes names in its local encoding, and some of its tools use backslashes.
fn names(zip: &mut ZipArchive<impl Read + Seek>) -> Result<Vec<String>, Failure> {
    if zip.len() > MAX_ENTRIES {
        return Err(too_many_entries());
    }
    let raw = (0..zip.len()).map(|index| Ok(zip.by_index_raw(index)?.name_raw().to_vec()));
    let raw = raw.collect::<zip::result::ZipResult<Vec<_>>>().map_err(damaged)?;
    let legacy: Vec<_> = raw.iter().filter(|it| str::from_utf8(it).is_err()).cloned().collect();
    let spelling = TextEncoding::detect(&legacy.join(&b'\n')).filter(|it| it.bom_bytes == 0);
    let decode = |name: &Vec<u8>| {
        let spelling = spelling.filter(|_| str::from_utf8(name).is_err());
        spelling.unwrap_or(TextEncoding::UTF_8).decode(name).replace('\\', "/")
    };
    Ok(raw.iter().map(decode).collect())
}

fn inner_path(name: &str) -> Result<PathBuf, Failure> {
    if name.starts_with('/') || name.split('/').any(|part| part == "..") {
        return Err(leads_out(name));
    }
    Ok(name.into())
}

/// The count in the archive's last record, read before its index is loaded.
fn stated_entries(file: &mut File) -> io::Result<usize> {
    let (length, mut tail) = (file.seek(SeekFrom::End(0))?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(66_000)))?;
    file.read_to_end(&mut tail)?;
    let record = |mark: &[u8], bytes| tail.windows(bytes).rfind(|it| it.starts_with(mark));
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |sum, byte| sum << 8 | usize::from(*byte));
    Ok(match (record(b"PK\x05\x06", 22), record(b"PK\x06\x06", 56)) {
        (Some(end), Some(wide)) if end[10..12] == [0xff, 0xff] => number(&wide[32..40]),
        (end, _) => end.map_or(0, |end| number(&end[10..12])),
    })
}

fn zip_time(time: SystemTime) -> Option<zip::DateTime> {
    let time = jiff::Timestamp::try_from(time).ok()?;
    let it = time.to_zoned_datetime(jiff::tz::TimeZone::system());
    let [month, day, hour, minute, second] =
        [it.month(), it.day(), it.hour(), it.minute(), it.second()].map(i8::unsigned_abs);
    zip::DateTime::from_date_and_time(it.year().unsigned_abs(), month, day, hour, minute, second)
        .ok()
}

fn leads_out(name: &str) -> Failure {
    let name = shown(name.as_ref());
    let detail = format!("The entry {name} leads out of the folder, so nothing was unpacked.");
    Failure::new(PATH_NOT_ALLOWED, detail)
}

fn too_many_entries() -> Failure {
    Failure::new(
        TOO_LARGE,
        format!("A zip may have {MAX_ENTRIES} entries. Take the folder in parts."),
    )
}

fn damaged(cause: impl std::fmt::Display) -> Failure {
    let detail = format!("Cannot unpack this: {cause}. Send a plain zip of files and folders.");
    Failure::new(WRONG_FORMAT, detail)
}
