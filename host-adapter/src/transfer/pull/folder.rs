//! Unpacks a folder that came from the phone as a zip.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use huahua_protocol::Failure;
use zip::ZipArchive;

use crate::transfer::folders::local_failure;
use crate::transfer::part::PartialFile;
use crate::transfer::{Folders, LOCAL_FILE_EXISTS};

/// Returns the number of files. All are unpacked and checked under a hidden name first. With
/// `overwrite` they join a folder that is there, in which other files stay.
pub(super) fn unpack(
    zip: &Path,
    target: &Path,
    overwrite: bool,
    folders: &Folders,
) -> Result<usize, Failure> {
    let stage = PartialFile::beside(target, folders.state()).map_err(local_failure(target))?;
    let names = extract(zip, &stage.path).map_err(local_failure(target))?;
    let count = names.iter().filter(|name| stage.path.join(name).is_file()).count();
    if !target.exists() {
        return fs::rename(&stage.path, target).map(|()| count).map_err(local_failure(target));
    }
    let place = |name: &PathBuf| {
        let (from, to) = (stage.path.join(name), folders.resolve(&target.join(name))?);
        if !overwrite || !target.is_dir() || (to.exists() && to.is_dir() != from.is_dir()) {
            let detail = format!(
                "{} is in the way, so nothing was changed. Choose another local_path.",
                to.display()
            );
            return Err(Failure::new(LOCAL_FILE_EXISTS, detail));
        }
        Ok((from, to))
    };
    for (from, to) in names.iter().map(place).collect::<Result<Vec<_>, _>>()? {
        let placed = match from.is_dir() {
            true => fs::create_dir_all(&to),
            false => {
                fs::create_dir_all(to.parent().unwrap_or(&to)).and_then(|()| fs::rename(&from, &to))
            }
        };
        placed.map_err(local_failure(&to))?;
    }
    Ok(count)
}

/// Makes only plain files and folders, whatever the phone sends, and never one file twice: names
/// that differ in case alone are one name on Windows and macOS.
fn extract(zip: &Path, into: &Path) -> io::Result<Vec<PathBuf>> {
    let mut zip = ZipArchive::new(BufReader::new(File::open(zip)?))?;
    let mut names = Vec::new();
    fs::create_dir(into)?;
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        let name = entry
            .enclosed_name()
            .ok_or_else(|| io::Error::other("an entry leads out of the folder"))?;
        let path = into.join(&name);
        let named = |error| io::Error::other(format!("{}: {error}", name.display()));
        if entry.is_dir() {
            fs::create_dir_all(&path).map_err(named)?;
        } else {
            fs::create_dir_all(path.parent().unwrap_or(into)).map_err(named)?;
            let mut file = File::create_new(&path).map_err(named)?;
            io::copy(&mut entry, &mut file).map_err(named)?;
            entry
                .last_modified()
                .and_then(system_time)
                .map_or(Ok(()), |time| file.set_modified(time))?;
        }
        names.push(name);
    }
    Ok(names)
}

fn system_time(time: zip::DateTime) -> Option<SystemTime> {
    let (year, month, day) = (time.year(), time.month(), time.day());
    let text = format!(
        "{year}-{month:02}-{day:02}T{:02}:{:02}:{:02}",
        time.hour(),
        time.minute(),
        time.second()
    );
    jiff::tz::TimeZone::system().to_timestamp(text.parse().ok()?).ok()?.try_into().ok()
}
