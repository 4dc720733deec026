//! Reading one file: as text, as an image or as a checksum.

use std::io::Read;

use huahua_protocol::tools::files::{FileHash, ReadFile, ReadImage, WRONG_FORMAT};
use huahua_protocol::{Failure, Reply, say};

use super::page::Page;
use super::{Job, Permitted};
use crate::files::lines::Lines;
use crate::files::{Access, At, Located, Reader, checksum, photo};
use crate::gate::Intent;
use crate::text::encoding::TextEncoding;
use crate::text::size;

const MAX_IMAGE_BYTES: u64 = 100_000_000;
/// For a line's number and the tab after it.
const MARGIN_BYTES: usize = 24;

pub(super) fn read_file(files: &Reader, asked: ReadFile) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Read)?;
    Job::new(
        Intent::new(
            say!("Read {located}", "读取 {located}", located = located.label()),
            [located.operation()],
        ),
        move |it| read_lines(it, &located, &asked).map(Reply::from),
    )
}

fn read_lines(it: &Permitted, located: &Located, asked: &ReadFile) -> Result<Page, Failure> {
    let path = located.path();
    let (file, facts) = it.scope.open(located)?.open().at(path)?;
    let mut head = Vec::with_capacity(asked.max_bytes.min(facts.bytes as usize));
    (&file).take(asked.max_bytes as u64).read_to_end(&mut head).at(path)?;
    let spelling = spelling(&head, asked.encoding.as_deref(), located)?;
    let mut lines = Lines::new(head, file, spelling);
    let mut page =
        Page::new(format!("{located} ({}, {})", size(facts.bytes), spelling.encoding.name()));

    let mut number = 1;
    while number < asked.start_line && lines.next(0, 0).at(path)?.is_some() {
        it.monitor.check()?;
        number += 1;
    }
    let mut skip = asked.start_column.unwrap_or(1).saturating_sub(1);
    let mut room = (page.room() - MARGIN_BYTES).min(asked.max_bytes);
    while let Some(line) = lines.next(skip, room).at(path)? {
        if page.lines == asked.line_count || (line.is_cut && page.lines > 0) {
            page.note_if(true, format!("For more, set startLine={number}"));
            return Ok(page);
        }
        let next_column = skip + line.text.chars().count() + 1;
        let row = if asked.numbered { format!("{number}\t{}", line.text) } else { line.text };
        room = room.saturating_sub(row.len() + 1);
        page.fill(usize::MAX, [row]);
        if line.is_cut || room == 0 {
            let rest = format!("For more, set startLine={number} and startColumn={next_column}");
            page.note_if(true, rest);
            return Ok(page);
        }
        (number, skip) = (number + 1, 0);
    }
    page.note_if(page.lines == 0, format!("The file has {} lines", number - 1));
    Ok(page)
}

fn spelling(head: &[u8], label: Option<&str>, located: &Located) -> Result<TextEncoding, Failure> {
    let detected = TextEncoding::detect(head);
    let chosen = match label.filter(|it| !it.is_empty() && !it.eq_ignore_ascii_case("auto")) {
        Some(label) => {
            let unknown =
                || Failure::invalid("That encoding is unknown. Try gbk, or leave it out.");
            let named = TextEncoding::named(label, head).ok_or_else(unknown)?;
            Some(named).filter(|it| detected.is_some() || !it.encoding.is_ascii_compatible())
        }
        None => detected,
    };
    let detail = || format!("{located} is binary. Use read_image, file_hash or /download.");
    chosen.ok_or_else(|| Failure::new(WRONG_FORMAT, detail()))
}

pub(super) fn read_image(files: &Reader, asked: ReadImage) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Read)?;
    Job::new(
        Intent::new(
            say!("View {located}", "查看图片 {located}", located = located.label()),
            [located.operation()],
        ),
        move |it| {
            let photo =
                photo::fit(it.files.read(it.permit, &located, MAX_IMAGE_BYTES)?, asked.max_bytes)?;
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
        move |it| {
            let (mut file, _) = it.scope.open(&located)?.open().at(located.path())?;
            let hash = checksum(asked.algorithm, &mut file, &it.monitor).at(located.path())?;
            let name = format!("{:?}", asked.algorithm).to_lowercase();
            Ok(Reply::text(format!("{name} {hash}  {located}")))
        },
    )
}
