//! Packs a folder of this computer as a zip, which the phone unpacks whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::SystemTime;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// The phone takes no more in one zip.
const MAX_ENTRIES: usize = 50_000;

/// Returns how many entries were left out: links, which could lead to a folder that is not open,
/// special files, names that are not Unicode, and the `excluded` folder.
pub(super) fn pack(top: &Path, excluded: &Path, zip: &Path) -> io::Result<usize> {
    let (mut writer, mut packed, mut left_out) =
        (ZipWriter::new(BufWriter::new(File::create_new(zip)?)), 0, 0);
    let mut unvisited = vec![(top.to_owned(), String::new())];
    while let Some((folder, prefix)) = unvisited.pop() {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, metadata) = (entry.path(), entry.metadata()?);
            let name = entry
                .file_name()
                .into_string()
                .ok()
                .filter(|_| metadata.is_dir() || metadata.is_file());
            let Some(name) =
                name.filter(|_| path != excluded).map(|name| format!("{prefix}{name}"))
            else {
                left_out += 1;
                continue;
            };
            packed += 1;
            if packed > MAX_ENTRIES {
                return Err(io::Error::other(format!(
                    "it has more than {MAX_ENTRIES} entries; push it in parts"
                )));
            }
            let options = SimpleFileOptions::default()
                .compression_method(CompressionMethod::Stored)
                .large_file(metadata.len() >= u64::from(u32::MAX))
                .last_modified_time(
                    metadata.modified().ok().and_then(zip_time).unwrap_or_default(),
                );
            if metadata.is_dir() {
                writer.add_directory(&name, options)?;
                unvisited.push((path, name + "/"));
            } else {
                writer.start_file(&name, options)?;
                let copied = File::open(path).and_then(|mut file| io::copy(&mut file, &mut writer));
                copied.map_err(|error| io::Error::other(format!("{name}: {error}")))?;
            }
        }
    }
    writer.finish()?.flush().map(|()| left_out)
}

fn zip_time(time: SystemTime) -> Option<zip::DateTime> {
    let at = jiff::Timestamp::try_from(time).ok()?.to_zoned_datetime(jiff::tz::TimeZone::system());
    let [month, day, hour, minute, second] =
        [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(|part| part as u8);
    zip::DateTime::from_date_and_time(at.year().try_into().ok()?, month, day, hour, minute, second)
        .ok()
}
