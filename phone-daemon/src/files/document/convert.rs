//! The child process: a document on stdin becomes text on stdout.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::fd::AsFd;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, bail, ensure};
use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use rustix::process::{Resource, Rlimit, setrlimit};
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

use super::{Container, MAX_MEMORY_BYTES, MAX_SECONDS, MAX_TEXT_BYTES, REFUSED, office};
use crate::files::archive::Archive;
use crate::text::{local_time, size, visible};

/// Ends the process.
pub(crate) fn convert_stdin() -> ! {
    // A parser's panic is told by the exit code, or by a note in the text.
    std::panic::set_hook(Box::new(|_| {}));
    let Err(error) = convert() else { std::process::exit(0) };
    eprintln!("{error:#}");
    std::process::exit(REFUSED)
}

fn convert() -> anyhow::Result<()> {
    // The limit on time also ends a child whose daemon was killed.
    for (resource, most) in [
        (Resource::Data, MAX_MEMORY_BYTES),
        (Resource::Cpu, MAX_SECONDS),
        (Resource::Fsize, MAX_TEXT_BYTES),
        (Resource::Core, 0),
    ] {
        let most = rustix::process::getrlimit(resource).maximum.map_or(most, |set| set.min(most));
        setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) })?;
    }
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut out = BufWriter::new(io::stdout().lock());
    if Container::of(&file)? == Some(Container::Pdf) {
        pdf(file, &mut out)?;
    } else {
        let mut zip =
            ZipArchive::new(BufReader::new(file.try_clone()?)).context("it is damaged")?;
        let has = |name| zip.index_for_name(name).is_some();
        if has("word/document.xml") {
            office::word(&mut zip, &mut out)?;
        } else if has("ppt/presentation.xml") {
            office::slides(&mut zip, &mut out)?;
        } else if has("xl/workbook.xml") {
            office::sheets(file, &mut out)?;
        } else {
            listing(file, &mut out)?;
        }
    }
    Ok(out.flush()?)
}

fn pdf(mut file: File, out: &mut impl Write) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let mut document = Document::load_mem(&bytes).context("it is damaged")?;
    drop(bytes);
    // Many a PDF is encrypted with an empty password, only to carry restrictions.
    if document.is_encrypted() && document.decrypt("").is_err() {
        bail!("it is locked with a password");
    }
    let (pages, mut has_text, mut has_failed) = (document.get_pages().len(), false, false);
    for number in (1..).take(pages) {
        let (text, is_whole) = page_text(&document, number);
        writeln!(out, "[Page {number} of {pages}]")?;
        for line in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
            has_text = true;
            writeln!(out, "{}", as_typed(line))?;
        }
        if !is_whole {
            has_failed = true;
            writeln!(out, "[The rest of this page cannot be read]")?;
        }
    }
    ensure!(
        has_text || !(has_failed || pages == 0),
        "it is damaged, or its fonts are of a kind that is not supported"
    );
    ensure!(has_text, "its {pages} pages have no text, so it is probably a scan");
    Ok(())
}

/// The text of a page, and whether that is all of it.
fn page_text(document: &Document, number: u32) -> (String, bool) {
    let mut text = String::new();
    let lay_out = || output_doc_page(document, &mut PlainTextOutput::new(&mut text), number);
    if matches!(catch_unwind(AssertUnwindSafe(lay_out)), Ok(Ok(()))) {
        return (text, true);
    }
    // lopdf keeps no layout, but reads the standard Chinese fonts, on which pdf-extract panics.
    match catch_unwind(AssertUnwindSafe(|| document.extract_text(&[number]))) {
        Ok(Ok(plain)) if !plain.trim().is_empty() => (plain, true),
        _ => (text, false),
    }
}

/// Fonts map their glyphs to ligatures, and to Kangxi radicals that only look like `子` or `金`.
fn as_typed(line: &str) -> String {
    let mut typed = String::new();
    for c in line.chars() {
        match c {
            '\u{2f00}'..='\u{2fd5}' | '\u{fb00}'..='\u{fb06}' => typed.extend(c.nfkc()),
            '\0' => {}
            _ => typed.push(c),
        }
    }
    typed
}

fn listing(file: File, out: &mut impl Write) -> anyhow::Result<()> {
    let archive = Archive::open(file).map_err(|failure| anyhow::anyhow!(failure.detail))?;
    let total = archive.entries.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.bytes));
    let names =
        archive.guessed.map(|encoding| format!("; names in {encoding}")).unwrap_or_default();
    writeln!(out, "[A zip of {} entries, {} unpacked{names}]", archive.entries.len(), size(total))?;
    for entry in &archive.entries {
        let modified = entry.modified.map(local_time).unwrap_or_default();
        writeln!(out, "{}\t{}\t{modified}", visible(&entry.name), size(entry.bytes))?;
    }
    Ok(())
}
