//! The text of PDF and Office documents, and the listing of a zip.
//!
//! The parsers meet files from anywhere, and may panic, overflow the stack, loop or allocate
//! without end. So they run in a child process of this same program, under limits.

mod convert;
pub(crate) mod office;

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use huahua_protocol::Failure;
use huahua_protocol::tools::files::{TOO_LARGE, WRONG_FORMAT};
use parking_lot::Mutex;

use super::{At, Monitor};
use crate::text::encoding::read_at;
use crate::text::{shortened, shown, size, visible};
pub(crate) use convert::convert_stdin;

/// The hidden subcommand that runs [`convert_stdin`].
pub(crate) const SUBCOMMAND: &str = "document-text";

const MAX_DOCUMENT_BYTES: u64 = 200_000_000;
const MAX_TEXT_BYTES: u64 = 64_000_000;
const MAX_MEMORY_BYTES: u64 = 512_000_000;
const MAX_SECONDS: u64 = 30;
/// The child's exit code when it has written the reason for a refusal to stderr.
const REFUSED: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Container {
    Pdf,
    /// Office documents are zips too.
    Zip,
}

impl Container {
    fn of(file: &File) -> io::Result<Option<Self>> {
        let start = read_at(file, 0, 16)?;
        let start = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&start).trim_ascii_start();
        Ok(match start {
            [b'%', b'P', b'D', b'F', b'-', ..] => Some(Self::Pdf),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            _ => None,
        })
    }
}

pub(crate) fn is_document(file: &File) -> io::Result<bool> {
    Ok(Container::of(file)?.is_some())
}

/// A nameless file with the document's text in UTF-8, or `None` if this is no document.
pub(crate) fn text_of(
    file: &File,
    path: &Path,
    monitor: &Monitor,
) -> Result<Option<File>, Failure> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let Some(container) = Container::of(file).at(path)? else { return Ok(None) };
    let bytes = rustix::fs::fstat(file).at(path)?.st_size.unsigned_abs();
    if container == Container::Pdf && bytes > MAX_DOCUMENT_BYTES {
        let detail =
            format!("{} is larger than {}. Use /download.", shown(path), size(MAX_DOCUMENT_BYTES));
        return Err(Failure::new(TOO_LARGE, detail));
    }
    let _guard = ONE_AT_A_TIME.lock();
    let start = || {
        let (text, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        // This name holds even when an update has replaced the program's file.
        let mut command = Command::new("/proc/self/exe");
        command
            .arg(SUBCOMMAND)
            .stdin(file.try_clone()?)
            .stdout(text.try_clone()?)
            .stderr(errors.try_clone()?);
        io::Result::Ok((command.spawn()?, text, errors))
    };
    let (mut child, text, errors) = start().map_err(|error| {
        Failure::internal(format!("cannot start the reader of documents: {error}"))
    })?;
    let status = wait(&mut child, monitor);
    monitor.check()?;
    let cause = match status {
        Some(status) if status.success() => return Ok(Some(text)),
        Some(status) if status.code() == Some(REFUSED) => {
            let said = read_at(&errors, 0, 4096).unwrap_or_default();
            shortened(&visible(String::from_utf8_lossy(&said).trim().trim_end_matches('.')), 300)
        }
        _ => format!(
            "it is damaged, or needs more than {MAX_SECONDS} s, {} of memory or {} of text",
            size(MAX_MEMORY_BYTES),
            size(MAX_TEXT_BYTES)
        ),
    };
    let detail = format!("Cannot read {}: {cause}. /download gives the file itself.", shown(path));
    Err(Failure::new(WRONG_FORMAT, detail))
}

/// `None` if the child had to be killed.
fn wait(child: &mut Child, monitor: &Monitor) -> Option<ExitStatus> {
    let deadline = Instant::now() + Duration::from_secs(MAX_SECONDS);
    while Instant::now() < deadline && monitor.check().is_ok() {
        match child.try_wait() {
            Ok(None) => std::thread::sleep(Duration::from_millis(5)),
            Ok(status) => return status,
            Err(_) => break,
        }
    }
    let _ = child.kill();
    let _ = child.wait();
    None
}
