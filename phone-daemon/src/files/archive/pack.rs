//! Writes a file or a folder as a zip, in one pass, so that it can be streamed.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use huahua_protocol::Failure;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{MAX_ENTRIES, too_many_entries, zip_time};
use crate::files::node::MAX_DEPTH;
use crate::files::{At, Facts, Kind, Monitor, Node, Scope};

/// The entry that reports what went missing after the headers of a download were sent.
const NOTICE: &str = "HuAHua-left-out.txt";

/// How many entries [`pack`] will leave out: what is protected or unreadable, links, and special
/// files. Refuses a folder that it could not finish, before any header is sent.
pub(crate) fn count_left_out(scope: &Scope, top: &Node) -> Result<usize, Failure> {
    packable(scope, top)?.try_for_each(|entry| entry.map(drop))?;
    Ok(scope.withheld())
}

/// Returns the number of files. `announced` is how many entries the receiver has been told are
/// left out, if it cannot be told again.
pub(crate) fn pack(
    scope: &Scope,
    top: &Node,
    out: impl Write,
    announced: Option<usize>,
    monitor: &Monitor,
) -> Result<usize, Failure> {
    let base = if top.kind == Kind::Folder {
        top.path()
    } else {
        top.path().parent().unwrap_or(top.path())
    };
    let (mut zip, mut names, mut files) = (ZipWriter::new_stream(out), HashSet::new(), 0);
    for entry in packable(scope, top)? {
        let (node, file, facts) = entry?;
        let mut name = entry_name(node.path().strip_prefix(base).unwrap_or(node.path()));
        while !names.insert(name.clone()) {
            name.push('~');
        }
        let options = SimpleFileOptions::default()
            .last_modified_time(zip_time(facts.modified).unwrap_or_default());
        let Some(mut file) = file else {
            zip.add_directory(name, options).at(node.path())?;
            continue;
        };
        // Most of what is large on a phone is compressed already, so speed counts for more.
        let options = options
            .compression_level(Some(1))
            .unix_permissions(facts.mode)
            .large_file(facts.bytes > u64::from(u32::MAX / 2));
        zip.start_file(name, options).at(node.path())?;
        monitor.copy(&mut file, &mut zip).at(node.path())?;
        files += 1;
    }
    if let Some(late @ 1..) =
        announced.and_then(|announced| scope.withheld().checked_sub(announced))
    {
        zip.start_file(NOTICE, SimpleFileOptions::default()).at(top.path())?;
        writeln!(
            zip,
            "{late} entries were removed or became unreadable while this zip was written."
        )
        .at(top.path())?;
    }
    zip.finish().at(top.path())?.flush().at(top.path()).map(|()| files)
}

/// A folder has no `File`.
type Opened = (Node, Option<File>, Facts);

/// Each folder, and each file opened. The others are counted in the scope.
fn packable<'a>(
    scope: &'a Scope,
    top: &Node,
) -> Result<impl Iterator<Item = Result<Opened, Failure>> + 'a, Failure> {
    let below = (top.kind == Kind::Folder).then(|| scope.walk(top, MAX_DEPTH, true)).transpose()?;
    let itself = below.is_none().then(|| (0, top.clone()));
    let nodes = itself.into_iter().chain(below.into_iter().flatten());
    Ok(nodes.enumerate().filter_map(|(index, (depth, node))| {
        if index == MAX_ENTRIES {
            return Some(Err(too_many_entries()));
        }
        let opened = match node.kind {
            Kind::Folder if depth < MAX_DEPTH => node.facts().ok().map(|facts| (None, facts)),
            Kind::File => node.open().ok().map(|(file, facts)| (Some(file), facts)),
            _ => None,
        };
        if opened.is_none() {
            scope.withhold();
        }
        opened.map(|(file, facts)| Ok((node, file, facts)))
    }))
}

/// A byte that is not UTF-8 becomes `%NN`, which keeps such names apart and is valid everywhere.
fn entry_name(path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name.push_str(chunk.valid());
        name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    name
}
