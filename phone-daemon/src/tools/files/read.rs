//! Reading one file: as text, as an image or as a checksum.

use std::fs::File;

use huahua_protocol::tools::files::{FileHash, ReadFile, ReadImage, WRONG_FORMAT};
use huahua_protocol::{Failure, Reply, say};

use super::{Job, Permitted};
use crate::files::lines::Lines;
use crate::files::{Access, At, Facts, Located, Reader, checksum, document, edit, photo};
use crate::gate::Intent;
use crate::text::encoding::{Certainty, TextEncoding, read_at};
use crate::text::size;

/// How far a file that starts as ASCII is searched for what tells its encoding.
const ENCODING_REACH_BYTES: u64 = 256_000_000;
/// Plain text up to this size is read in one piece.
const SMALL_FILE_BYTES: u64 = 64_000;
const MAX_IMAGE_BYTES: u64 = 100_000_000;
/// For a line's number and the tab after it.
const MARGIN_BYTES: usize = 24;

pub(super) fn read_file(files: &Reader, asked: ReadFile) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Read)?;
    let summary = say!("Read {located}", "读取 {located}", located = located.label());
    let intent = Intent::new(summary, [located.operation()]);
    let (small, arguments) = (located.clone(), asked.clone());
    let quick = move |job: &Permitted| {
        let (file, facts) = job.scope.open(&small)?.open().at(small.path())?;
        if facts.bytes > SMALL_FILE_BYTES || document::is_document(&file).at(small.path())? {
            return Ok(None);
        }
        let text = as_plain_text(file, &small, &arguments)?;
        read_lines(job, text, &small, facts, &arguments).map(Some)
    };
    let job = Job::new(intent, move |job| {
        let (file, facts) = job.scope.open(&located)?.open().at(located.path())?;
        let text = match document::text_of(&file, located.path(), &job.monitor)? {
            Some(file) => TextFile { file, encoding: TextEncoding::UTF_8, form: "as text".into() },
            None => as_plain_text(file, &located, &asked)?,
        };
        read_lines(job, text, &located, facts, &asked)
    });
    Ok(Job { quick: Some(Box::new(quick)), ..job? })
}

struct TextFile {
    file: File,
    encoding: TextEncoding,
    /// How the heading says that it was read.
    form: String,
}

fn as_plain_text(file: File, located: &Located, asked: &ReadFile) -> Result<TextFile, Failure> {
    let encoding = encoding_of(&file, asked.encoding.as_deref(), located)?;
    let advice =
        if encoding.certainty == Certainty::Known { "" } else { "; `encoding` overrides that" };
    Ok(TextFile { file, encoding, form: format!("{encoding}{advice}") })
}

fn read_lines(
    job: &Permitted,
    TextFile { file, encoding, form }: TextFile,
    located: &Located,
    facts: Facts,
    asked: &ReadFile,
) -> Result<Reply, Failure> {
    let path = located.path();
    let mut lines = Lines::new(file, encoding).at(path)?;
    let mut page = job.page(format!("{located} ({}, {form})", size(facts.bytes)));

    let mut number = 1;
    while number < asked.start_line && lines.next(0, 0).at(path)?.is_some() {
        job.monitor.check()?;
        number += 1;
    }
    let mut skip = asked.start_column.unwrap_or(1).saturating_sub(1);
    let mut room = (page.room() - MARGIN_BYTES).min(asked.max_bytes);
    while let Some(line) = lines.next(skip, room).at(path)? {
        if page.lines == asked.line_count || (line.is_cut && page.lines > 0) {
            page.note_if(true, format!("For more, set startLine={number}"));
            return Ok(page.into());
        }
        let next_column = skip + line.text.chars().count() + 1;
        let row = if asked.numbered { format!("{number}\t{}", line.text) } else { line.text };
        room = room.saturating_sub(row.len() + 1);
        page.fill(usize::MAX, [row]);
        if line.is_cut || room == 0 {
            let rest = format!("For more, set startLine={number} and startColumn={next_column}");
            page.note_if(true, rest);
            return Ok(page.into());
        }
        (number, skip) = (number + 1, 0);
    }
    page.note_if(page.lines == 0, format!("The file has {} lines", number - 1));
    Ok(page.into())
}

fn encoding_of(
    file: &File,
    label: Option<&str>,
    located: &Located,
) -> Result<TextEncoding, Failure> {
    let detected = TextEncoding::of_file(file, ENCODING_REACH_BYTES).at(located.path())?;
    let start = label.map_or(Ok(Vec::new()), |_| read_at(file, 0, 4)).at(located.path())?;
    match edit::named_or_detected(label, &start, || detected.or(Some(TextEncoding::UTF_8)))? {
        encoding if detected.is_some() || !encoding.encoding.is_ascii_compatible() => Ok(encoding),
        _ => Err(Failure::new(
            WRONG_FORMAT,
            format!(
                "{located} is binary. Use read_image, file_hash or /download. If it is UTF-16 without a \
             BOM, set encoding to utf-16le."
            ),
        )),
    }
}

pub(super) fn read_image(files: &Reader, asked: ReadImage) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Read)?;
    Job::new(
        Intent::new(
            say!("View {located}", "查看图片 {located}", located = located.label()),
            [located.operation()],
        ),
        move |job| {
            let photo = photo::fit(
                job.files.read(job.permit, &located, MAX_IMAGE_BYTES)?,
                asked.max_bytes,
            )?;
            let [full, shown] = [photo.original_size, photo.size].map(|(x, y)| format!("{x}x{y}"));
            let scaled = if full == shown { String::new() } else { format!(", shown at {shown}") };
            let reply = Reply::text(format!("{located} ({full}{scaled})"));
            Ok(reply.and_image(&photo.bytes, photo.format.to_mime_type()))
        },
    )
}

pub(super) fn file_hash(files: &Reader, asked: FileHash) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Read)?;
    Job::new(
        Intent::new(
            say!("Hash {located}", "计算 {located} 的校验值", located = located.label()),
            [located.operation()],
        ),
        move |job| {
            let (mut file, _) = job.scope.open(&located)?.open().at(located.path())?;
            let hash = checksum(asked.algorithm, &mut file, &job.monitor).at(located.path())?;
            let name = format!("{:?}", asked.algorithm).to_lowercase();
            Ok(Reply::text(format!("{name} {hash}  {located}")))
        },
    )
}
