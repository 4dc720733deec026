//! Writing and editing. The owner's prompt shows the change as a diff.

use std::io::Write;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use huahua_protocol::tools::files::{
    ContentEncoding, EditFile, PATH_CHANGED, WriteFile, WriteMode,
};
use huahua_protocol::{Failure, say};

use super::page::Page;
use super::{Job, Permitted};
use crate::files::diff::Diff;
use crate::files::edit::{self, MAX_EDITED_BYTES};
use crate::files::{Access, At, Located, Reader};
use crate::gate::Intent;
use crate::text::encoding::{Certainty, TextEncoding, is_binary};
use crate::text::{decode_text, size};

const REPLY_DIFF_BYTES: usize = 2_000;
/// Larger files are not compared for the prompt.
const MAX_COMPARED_BYTES: u64 = 2_000_000;
/// How often an edit starts over when another change gets to its file first.
const MAX_EDIT_TRIES: usize = 5;

pub(super) fn write_file(files: &Reader, asked: WriteFile) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Write)?;
    let WriteFile { content, mode, encoding, create_dirs, charset, .. } = asked;
    let (bytes, text) = match encoding {
        ContentEncoding::Utf8 => (content.clone().into_bytes(), Some(content)),
        ContentEncoding::Base64 => (from_base64(&content)?, None),
    };
    Job::new(describe(files, &located, mode, &bytes), move |job| {
        let (path, charset) = (located.path(), charset.as_deref());
        let mut draft = job.files.create_in(&job.scope, &located, create_dirs)?;
        let (bytes, encoding) = match (text, draft.original().filter(|_| mode == WriteMode::Append))
        {
            (None, _) => (bytes, TextEncoding::UTF_8),
            (Some(text), Some(file)) => edit::addition(&file, &text, charset).at(path)?,
            (Some(text), None) => {
                let encoding = edit::named_or_detected(charset, &[], || Some(TextEncoding::UTF_8))?;
                (edit::encode(encoding, &text)?.into_owned(), encoding)
            }
        };
        draft.write_all(&bytes).at(path)?;
        let (verb, replaced) = match mode {
            WriteMode::Append => ("Appended", draft.append().map(|()| None)?),
            WriteMode::CreateNew => ("Wrote", draft.install(false)?),
            WriteMode::Overwrite => ("Wrote", draft.commit()?),
        };
        let mut page = job.page(format!("{verb} {} bytes to {located}", bytes.len()));
        note_guess(&mut page, encoding);
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

fn note_guess(page: &mut Page, encoding: TextEncoding) {
    page.note_if(
        encoding.certainty != Certainty::Known,
        format!("The file's encoding: {encoding}"),
    );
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
    let new = || match str::from_utf8(bytes) {
        Ok(text) => text[..text.floor_char_boundary(MAX_COMPARED_BYTES as usize)].to_owned(),
        Err(_) => decode_text(&bytes[..bytes.len().min(MAX_COMPARED_BYTES as usize)]),
    };
    let detail = match old.filter(|old| !is_binary(old)) {
        _ if is_binary(bytes) => say!("The new content is not text.", "新内容不是文本。"),
        Some(old) => Diff::between(&decode_text(&old), &new()).for_prompt(),
        None => say!(
            "All of the old content goes.\n{diff}",
            "原有内容将全部被替换。\n{diff}",
            diff = Diff::between("", &new()).for_prompt()
        ),
    };
    let version = if mode == WriteMode::Append { String::new() } else { located.version() };
    Intent::new(summary, [located.operation()]).with_detail(detail).bound_to(version)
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
    match preview.and_then(|bytes| Ok(edit::apply(&bytes, &asked)?.diff)) {
        Ok(shown) => {
            let intent =
                Intent::new(summary, [read, located.operation()]).with_detail(shown.for_prompt());
            Job::new(intent, move |job| run_edit(job, &located, &asked, &shown).map(Into::into))
        }
        // The error reveals something of the content, so it needs a permit to read the file.
        Err(failure) => Job::new(Intent::new(summary, [read]), |_| Err(failure)),
    }
}

/// The edit is made on the file as it is now, unless the owner approved another diff. It replaces
/// only the version that it read, so it never undoes a write or a move that came between.
fn run_edit(
    job: &Permitted,
    located: &Located,
    asked: &EditFile,
    shown: &Diff,
) -> Result<Page, Failure> {
    let _guard = job.files.editing.lock();
    for _ in 0..MAX_EDIT_TRIES {
        let (bytes, original) = job.files.read_version(&job.scope, located, MAX_EDITED_BYTES)?;
        let edited = edit::apply(&bytes, asked)?;
        if job.permit.was_approved_by_owner() && !edited.diff.has_same_changes(shown) {
            break;
        }
        let mut draft = job.files.create_in(&job.scope, located, false)?;
        draft.write_all(&edited.bytes).at(located.path())?;
        let replaced = match draft.commit_over(original) {
            Err(failure) if failure.code == PATH_CHANGED => continue,
            committed => committed?,
        };
        let mut page = job.page(format!(
            "Replaced {} of {} matches in {located}",
            edited.replaced, edited.matches
        ));
        page.fill(1, [edited.diff.within(REPLY_DIFF_BYTES).en.trim_end().to_owned()]);
        note_guess(&mut page, edited.encoding);
        page.note_replaced(replaced);
        return Ok(page);
    }
    let detail =
        format!("{located} changed meanwhile, and was left alone. Read it, then edit again.");
    Err(Failure::new(PATH_CHANGED, detail))
}
