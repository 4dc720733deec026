//! Writing and editing. The owner's prompt shows the change as a diff.

use std::io::Write;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use huahua_protocol::tools::files::{
    ContentEncoding, EditFile, PATH_CHANGED, WriteFile, WriteMode,
};
use huahua_protocol::{Failure, Text, say};

use super::page::Page;
use super::{Job, Permitted};
use crate::files::edit::{self, MAX_EDITED_BYTES};
use crate::files::{Access, At, Files, Located, Reader};
use crate::gate::Intent;
use crate::text::encoding::TextEncoding;
use crate::text::{decode_text, size};

const PROMPT_DIFF_CHARS: usize = 20_000;
const REPLY_DIFF_CHARS: usize = 2_000;
/// Larger files are not compared for the prompt.
const MAX_COMPARED_BYTES: u64 = 2_000_000;

pub(super) fn write_file(files: &Reader, asked: WriteFile) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Write)?;
    let WriteFile { content, mode, encoding, create_dirs, .. } = asked;
    let mut bytes = match encoding {
        ContentEncoding::Utf8 => content.into_bytes(),
        ContentEncoding::Base64 => from_base64(&content)?,
    };
    let intent = describe(files, &located, mode, &bytes);
    Job::new(intent, move |it| {
        if (mode, encoding) == (WriteMode::Append, ContentEncoding::Utf8) {
            bytes = in_encoding_of(it.files, &located, bytes)?;
        }
        let mut draft = it.files.create_in(&it.scope, &located, create_dirs)?;
        draft.write_all(&bytes).at(located.path())?;
        let (verb, replaced) = match mode {
            WriteMode::Append => ("Appended", draft.append().map(|()| None)?),
            WriteMode::CreateNew => ("Wrote", draft.install(false)?),
            WriteMode::Overwrite => ("Wrote", draft.commit()?),
        };
        let mut page = Page::new(format!("{verb} {} bytes to {located}", bytes.len()));
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

fn describe(files: &Reader, located: &Located, mode: WriteMode, bytes: &[u8]) -> Intent {
    let (amount, path) = (size(bytes.len() as u64), located.label());
    let (summary, old) = match mode {
        WriteMode::Append => (
            say!("Append {amount} to {path}", "向 {path} 追加 {amount}", path = path),
            Some(Vec::new()),
        ),
        WriteMode::Overwrite if located.path().exists() => {
            let old = files.preview(located, MAX_COMPARED_BYTES).ok();
            (
                say!(
                    "Replace {path} with {amount}",
                    "用 {amount} 的新内容替换 {path}",
                    path = path
                ),
                old,
            )
        }
        _ => (
            say!("Write {amount} to {path}", "向 {path} 写入 {amount}", path = path),
            Some(Vec::new()),
        ),
    };
    let is_text = |bytes: &[u8]| TextEncoding::detect(bytes).is_some();
    let new = || decode_text(&bytes[..bytes.len().min(MAX_COMPARED_BYTES as usize)]);
    let detail = match old.filter(|old| is_text(old)) {
        _ if !is_text(bytes) => say!("The new content is not text.", "新内容不是文本。"),
        Some(old) => Text::verbatim(edit::diff(&decode_text(&old), &new(), PROMPT_DIFF_CHARS)),
        None => {
            let diff = edit::diff("", &new(), PROMPT_DIFF_CHARS);
            say!("All of the old content goes.\n{diff}", "原有内容将全部被替换。\n{diff}")
        }
    };
    Intent::new(summary, [located.operation()]).with_detail(detail)
}

/// UTF-8 at the end of a GBK or UTF-16 file would be noise to whoever reads it.
fn in_encoding_of(files: &Files, located: &Located, text: Vec<u8>) -> Result<Vec<u8>, Failure> {
    match files.spelling_of(located) {
        Some(spelling) => edit::encode(spelling, &String::from_utf8_lossy(&text)),
        None => Ok(text),
    }
}

fn from_base64(text: &str) -> Result<Vec<u8>, Failure> {
    let lenient =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let text = text.rsplit_once(";base64,").map_or(text, |(_, data)| data);
    let text: String = text.split_ascii_whitespace().collect();
    GeneralPurpose::new(&base64::alphabet::STANDARD, lenient)
        .decode(text.replace('-', "+").replace('_', "/"))
        .map_err(|error| Failure::invalid(format!("`content` is not base64: {error}")))
}

pub(super) fn edit_file(files: &Reader, asked: EditFile) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Write)?;
    let (summary, read) = (
        say!("Edit {located}", "编辑 {located}", located = located.label()),
        located.operation_of(Access::Read),
    );
    let preview = files.preview(&located, MAX_EDITED_BYTES);
    match preview.and_then(|bytes| Ok((edit::apply(&bytes, &asked)?, bytes))) {
        Ok((edited, shown)) => {
            let diff = edit::diff(&edited.before, &edited.after, PROMPT_DIFF_CHARS);
            let intent = Intent::new(summary, [read, located.operation()]).showing(diff);
            Job::new(intent, move |it| run_edit(it, &located, &asked, &shown).map(Into::into))
        }
        // Why it fails tells what is in the file, so that takes a permit to read it.
        Err(failure) => Job::new(Intent::new(summary, [read]), |_| Err(failure)),
    }
}

/// The edit is made on the file as it is now, unless the owner approved the diff of another.
fn run_edit(
    it: &Permitted,
    located: &Located,
    asked: &EditFile,
    shown: &[u8],
) -> Result<Page, Failure> {
    let _turn = it.files.editing.lock();
    let bytes = it.files.read(it.permit, located, MAX_EDITED_BYTES)?;
    let edited = edit::apply(&bytes, asked)?;
    let changes = |edited: &edit::Edited| {
        let diff = edit::diff(&edited.before, &edited.after, PROMPT_DIFF_CHARS);
        diff.lines().filter(|line| line.starts_with(['+', '-'])).collect::<Vec<_>>().join("\n")
    };
    if it.permit.was_approved_by_owner()
        && bytes != shown
        && changes(&edited) != changes(&edit::apply(shown, asked)?)
    {
        let detail =
            format!("{located} changed while the owner was asked. Read it, then edit again.");
        return Err(Failure::new(PATH_CHANGED, detail));
    }
    let mut draft = it.files.create_in(&it.scope, located, false)?;
    draft.write_all(&edited.bytes).at(located.path())?;
    let replaced = draft.commit()?;
    let mut page = Page::new(format!(
        "Replaced {} of {} matches in {located}",
        edited.replaced, edited.matches
    ));
    page.fill(
        1,
        [edit::diff(&edited.before, &edited.after, REPLY_DIFF_CHARS).trim_end().to_owned()],
    );
    page.note_replaced(replaced);
    Ok(page)
}
