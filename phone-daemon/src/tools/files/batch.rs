//! `batch_files`: one preview, one prompt and one entry in the journal for many files.

use std::collections::BTreeMap;
use std::path::Path;

use huahua_protocol::failure::CANCELLED;
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::files::{ALREADY_EXISTS, BatchAction, BatchFiles, SearchFiles};
use huahua_protocol::{Failure, Text, say};

use super::page::Page;
use super::search::note_skipped;
use super::{Call, Job, Permitted, Plan, monitor};
use crate::files::batch::{Batch, Entry, MAX_ENTRIES};
use crate::files::search::Skipped;
use crate::files::{Access, Kind, Located, Monitor, Reader};
use crate::gate::{Intent, Operation};
use crate::platform::blocking;
use crate::text::{from_root, size};

const MAX_PROMPT_EXAMPLES: usize = 10;
const MAX_PROMPT_FOLDERS: usize = 12;
const MAX_REPLY_EXAMPLES: usize = 3;
const MAX_LISTED_LEFT: usize = 20;

/// The search that selected a batch.
struct Searched {
    top: Located,
    skipped: Skipped,
    hidden: usize,
}

pub(super) async fn batch_files(call: Call, asked: BatchFiles) -> Result<Plan, Failure> {
    check(&asked)?;
    let (files, watch, order) = (call.files(), monitor(&call), asked.clone());
    let (mut sources, searched) = blocking(move || select(&files, &order, &watch)).await?;
    let reads: Vec<_> = sources.iter().map(|source| source.operation_of(Access::Read)).collect();
    let first_read =
        searched.as_ref().map(|search| search.top.operation()).or_else(|| reads.first().cloned());
    if searched.is_some() {
        // A search does not find what may not be read.
        let mut denied = denials(&call, reads).await?.into_iter();
        sources.retain(|_| denied.next() == Some(false));
    }

    let (files, watch, order) = (call.files(), monitor(&call), asked.clone());
    let mut batch = blocking(move || {
        files.plan_batch(
            order.action,
            sources,
            order.destination.as_deref(),
            order.duplicates,
            &watch,
        )
    })
    .await?;
    let operations = batch.operations_of_entries();
    let denied = denials(&call, operations.clone()).await?;
    batch.leave_denied(&denied);
    // If all of it is denied, the gate says so, and why.
    let refused = operations
        .into_iter()
        .zip(denied)
        .find_map(|(operation, is_denied)| is_denied.then_some(operation));
    let refused = refused.filter(|_| !asked.dry_run && batch.runnable().next().is_none());

    let files = call.files();
    let summary = summary(&batch, &asked, &files);
    let intent = if let Some(operation) = refused {
        Intent::new(say!("Change files in a batch", "批量处理文件"), [operation])
    } else if asked.dry_run || batch.runnable().next().is_none() {
        let stated =
            files.operations_of(&batch).into_iter().filter(|operation| !operation.is_change());
        let summary = say!("Preview: {summary}", "预览：{summary}", summary = summary);
        Intent::new(summary, first_read.into_iter().chain(stated).collect::<Vec<_>>())
    } else {
        let detail = preview(&batch, files.first_root().as_deref());
        let searching = searched.as_ref().map(|search| search.top.operation());
        let operations: Vec<_> = files.operations_of(&batch).into_iter().chain(searching).collect();
        Intent::new(summary, operations).with_detail(detail).bound_to(batch.version())
    };
    Job::new(intent, move |job| run(job, batch, &asked, searched).map(Into::into))?.into_plan(call)
}

fn check(asked: &BatchFiles) -> Result<(), Failure> {
    let BatchFiles { name, content, min_size, max_size, modified_after, modified_before, .. } =
        asked;
    let has_filter =
        [name, content, modified_after, modified_before].iter().any(|text| text.is_some())
            || min_size.or(*max_size).is_some();
    let problem = match (&asked.paths, &asked.path, asked.action, &asked.destination) {
        (Some(_), Some(_), ..) | (None, None, ..) => {
            "Give `paths`, or `path` with filters; \".\" is the first root."
        }
        (Some(_), ..) if has_filter => "Filters go with `path`, not with `paths`.",
        (Some(paths), ..) if paths.is_empty() => "`paths` is empty.",
        (Some(paths), ..) if paths.len() > MAX_ENTRIES => {
            &format!("`paths` may have {MAX_ENTRIES} entries.")
        }
        // An empty pattern would select everything, which its sender hardly meant.
        _ if [name, content].iter().any(|text| text.as_deref() == Some("")) => {
            "A pattern is empty. Leave it out to take all files."
        }
        (_, _, BatchAction::Delete, Some(_)) => "A delete has no `destination`.",
        (_, _, BatchAction::Move | BatchAction::Copy, None) => "Give a `destination`.",
        _ => return Ok(()),
    };
    Err(Failure::invalid(problem))
}

fn select(
    files: &Reader,
    asked: &BatchFiles,
    monitor: &Monitor,
) -> Result<(Vec<Located>, Option<Searched>), Failure> {
    if let Some(paths) = &asked.paths {
        let access = if asked.action == BatchAction::Copy { Access::Read } else { Access::Delete };
        let sources = paths.iter().map(|path| files.locate(path, access));
        return Ok((sources.collect::<Result<_, _>>()?, None));
    }
    let top = files.locate(asked.path.as_deref().unwrap_or_default(), Access::Read)?;
    let asked = asked.clone();
    let filters = SearchFiles {
        path: asked.path,
        name: asked.name,
        content: asked.content,
        case_sensitive: asked.case_sensitive,
        max_depth: asked.max_depth,
        max_results: MAX_ENTRIES,
        max_file_size: asked.max_file_size,
        include_dirs: asked.include_dirs,
        show_hidden: asked.show_hidden,
        min_size: asked.min_size,
        max_size: asked.max_size,
        modified_after: asked.modified_after,
        modified_before: asked.modified_before,
    };
    let (sources, skipped, hidden) = files.select(&top, filters, monitor)?;
    Ok((sources, Some(Searched { top, skipped, hidden })))
}

async fn denials(call: &Call, operations: Vec<Operation>) -> Result<Vec<bool>, Failure> {
    if operations.is_empty() {
        Ok(Vec::new())
    } else {
        call.denials(BatchFiles::NAME, operations).await
    }
}

fn run(
    job: &Permitted,
    mut batch: Batch,
    asked: &BatchFiles,
    searched: Option<Searched>,
) -> Result<Page, Failure> {
    let files = job.files.reader();
    if let Some(Searched { top, .. }) = &searched {
        batch.hide_unreadable(&job.scope);
        // Counts what is protected as a search does, whether it matches or not.
        let top = job.scope.open(top)?;
        if top.kind == Kind::Folder {
            job.scope.walk(&top, asked.max_depth, asked.show_hidden)?.for_each(drop);
        }
    }
    if !asked.dry_run {
        let planned = batch.runnable().count();
        batch.run(job.files, &job.scope, &job.monitor)?;
        if batch.runnable().count() < planned {
            let done = summary(&batch, asked, &files);
            job.permit.record().set_summary(say!(
                "{done}, of {planned} planned",
                "{done}（原计划 {planned} 项）",
                done = done
            ));
        }
    }
    let (count, bytes) = totals(&batch);
    if batch.was_cut_off() {
        return Err(Failure::new(
            CANCELLED,
            format!("The batch was cut off after {count} entries. undo_changes reverses those."),
        ));
    }
    let verb = match (batch.action, asked.dry_run) {
        (BatchAction::Move, false) => "Moved",
        (BatchAction::Copy, false) => "Copied",
        (BatchAction::Delete, false) if batch.purges => "Deleted for good",
        (BatchAction::Delete, false) => "Moved to the trash",
        (BatchAction::Move, true) => "Would move",
        (BatchAction::Copy, true) => "Would copy",
        (BatchAction::Delete, true) => "Would delete",
    };
    let left: Vec<_> =
        batch.entries.iter().filter_map(|entry| Some((entry, entry.obstacle.as_ref()?))).collect();
    let rest =
        if left.is_empty() { String::new() } else { format!("; {} left as they are", left.len()) };
    let mut page = job.page(format!("{verb} {count} entries, {bytes}{rest}"));
    let most = if asked.dry_run { MAX_PROMPT_EXAMPLES } else { MAX_REPLY_EXAMPLES };
    page.fill(most, examples(&batch, most).map(|line| format!("e.g. {line}")));
    let reasons = left.iter().map(|(entry, obstacle)| {
        let why = match &entry.destination {
            Some(to) if obstacle.code == ALREADY_EXISTS => {
                format!("{} exists, or another entry goes there", to.label().en)
            }
            _ => obstacle.detail.clone(),
        };
        format!("Left {}: {why}", entry.source.label().en)
    });
    page.list(MAX_LISTED_LEFT, reasons);
    page.note_if(batch.in_place > 0, format!("{} are in place already", batch.in_place));
    if let Some(Searched { skipped, hidden, .. }) = &searched {
        note_skipped(&mut page, skipped, *hidden);
    }
    page.note_withheld(&job.scope);
    page.note_if(count > 0 && !asked.dry_run && !batch.purges, "undo_changes reverses all of it");
    Ok(page)
}

fn summary(batch: &Batch, asked: &BatchFiles, files: &Reader) -> Text {
    let ((count, bytes), root) = (totals(batch), files.first_root());
    let what = match batch.runnable().filter(|entry| entry.source.is_folder()).count() {
        0 if asked.duplicates => {
            say!("{count} duplicate files ({bytes})", "{count} 个重复文件（{bytes}）")
        }
        0 => say!("{count} files ({bytes})", "{count} 个文件（{bytes}）"),
        folders => say!(
            "{count} entries, {folders} of them whole folders ({bytes})",
            "{count} 项（含 {folders} 个完整的文件夹，共 {bytes}）"
        ),
    };
    let from = common_folder(batch.runnable().map(|entry| &entry.source), root.as_deref());
    let to = common_folder(
        batch.runnable().filter_map(|entry| entry.destination.as_ref()),
        root.as_deref(),
    );
    match batch.action {
        _ if count == 0 => say!("a batch that takes no file", "没有选中任何文件的批量操作"),
        BatchAction::Move => {
            say!("Move {what} from {from} to {to}", "把 {from} 中的 {what}移动到 {to}", what = what)
        }
        BatchAction::Copy => {
            say!("Copy {what} from {from} to {to}", "把 {from} 中的 {what}复制到 {to}", what = what)
        }
        BatchAction::Delete if batch.purges => say!(
            "Delete {what} in {from} for good",
            "永久删除 {from} 中的 {what}（无法恢复）",
            what = what
        ),
        BatchAction::Delete => say!(
            "Move {what} in {from} to the trash",
            "把 {from} 中的 {what}移到回收站",
            what = what
        ),
    }
}

/// For the owner: examples, the folders that lose and gain files, and how many entries stay.
fn preview(batch: &Batch, root: Option<&Path>) -> Text {
    let mut lines = vec![say!("For example:", "例如：")];
    lines.extend(
        examples(batch, MAX_PROMPT_EXAMPLES).map(|line| Text::verbatim(format!("  {line}"))),
    );
    let sources = batch.runnable().map(|entry| (&entry.source, entry.bytes));
    lines.extend(by_folder(say!("From:", "来自："), sources, root));
    let destinations =
        batch.runnable().filter_map(|entry| Some((entry.destination.as_ref()?, entry.bytes)));
    lines.extend(by_folder(say!("To:", "去往："), destinations, root));
    if let left @ 1.. = batch.entries.len() - batch.runnable().count() {
        lines.push(say!(
            "{left} more stay as they are: their new name is taken, or they are protected or missing.",
            "另有 {left} 项保持不动：目标名称已被占用，或它们受保护、不存在。"
        ));
    }
    Text::lines(lines)
}

fn by_folder<'a>(
    title: Text,
    entries: impl Iterator<Item = (&'a Located, u64)>,
    root: Option<&Path>,
) -> Vec<Text> {
    let mut folders = BTreeMap::<_, (usize, u64)>::new();
    for (located, bytes) in entries {
        let sums = folders.entry(located.path().parent().unwrap_or(located.path())).or_default();
        *sums = (sums.0 + 1, sums.1 + bytes);
    }
    let rows = folders.iter().take(MAX_PROMPT_FOLDERS).map(|(folder, (count, bytes))| {
        let (folder, bytes) = (from_root(folder, root), size(*bytes));
        say!("  {folder}: {count}, {bytes}", "  {folder}：{count} 项，{bytes}")
    });
    let rest = folders.len().saturating_sub(MAX_PROMPT_FOLDERS);
    let rest = (rest > 0).then(|| say!("  … and {rest} more folders", "  ……另有 {rest} 个文件夹"));
    (!folders.is_empty()).then_some(title).into_iter().chain(rows).chain(rest).collect()
}

/// Spread over the whole batch, since its first entries are all from one folder.
fn examples(batch: &Batch, most: usize) -> impl Iterator<Item = String> {
    let stride = batch.runnable().count().div_ceil(most).max(1);
    batch.runnable().step_by(stride).map(|Entry { source, destination, .. }| match destination {
        Some(to) => format!("{} → {}", source.label().en, to.label().en),
        None => source.label().en,
    })
}

fn totals(batch: &Batch) -> (usize, String) {
    (batch.runnable().count(), size(batch.runnable().map(|entry| entry.bytes).sum()))
}

fn common_folder<'a>(entries: impl Iterator<Item = &'a Located>, root: Option<&Path>) -> String {
    let folders = entries.filter_map(|located| located.path().parent());
    let common = folders.reduce(|common, folder| {
        common.ancestors().find(|above| folder.starts_with(above)).unwrap_or(common)
    });
    common.map(|folder| from_root(folder, root)).unwrap_or_default()
}
