//! `batch_files`: one preview, one prompt and one entry in the journal for many files.

mod describe;

use huahua_protocol::failure::CANCELLED;
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::files::{BatchAction, BatchFiles, SearchFilters};
use huahua_protocol::{Failure, say};

use super::page::Page;
use super::search::note_skipped;
use super::{Call, Job, Permitted, Plan, monitor};
use crate::files::batch::{Batch, MAX_ENTRIES};
use crate::files::search::Skipped;
use crate::files::{Access, Kind, Located, Monitor, Reader};
use crate::gate::{Intent, Operation};
use crate::platform::blocking;
use describe::{preview, reply, summary};

/// The search that selected a batch.
struct Searched {
    top: Located,
    skipped: Skipped,
    hidden: usize,
}

pub(super) async fn batch_files(call: Call, asked: BatchFiles) -> Result<Plan, Failure> {
    check(&asked)?;
    let (files, progress, arguments) = (call.files(), monitor(&call), asked.clone());
    let (mut sources, searched) = blocking(move || select(&files, &arguments, &progress)).await?;
    let reads: Vec<_> = sources.iter().map(|source| source.operation_of(Access::Read)).collect();
    let first_read =
        searched.as_ref().map(|search| search.top.operation()).or_else(|| reads.first().cloned());
    if searched.is_some() {
        // A search does not find what may not be read.
        let mut denied = denials(&call, reads).await?.into_iter();
        sources.retain(|_| denied.next() == Some(false));
    }

    let (files, progress, arguments) = (call.files(), monitor(&call), asked.clone());
    let mut batch = blocking(move || {
        files.plan_batch(
            arguments.action,
            sources,
            arguments.destination.as_deref(),
            arguments.duplicates,
            &progress,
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
    let SearchFilters {
        name, content, min_size, max_size, modified_after, modified_before, ..
    } = &asked.filters;
    let has_filter =
        [name, content, modified_after, modified_before].iter().any(|text| text.is_some())
            || min_size.or(*max_size).is_some();
    let problem = match (&asked.paths, &asked.filters.path, asked.action, &asked.destination) {
        (Some(_), Some(_), ..) | (None, None, ..) => {
            "Give `paths`, or `path` with filters; \".\" is the first root."
        }
        (Some(_), ..) if has_filter => "Filters go with `path`, not with `paths`.",
        (Some(paths), ..) if paths.is_empty() => "`paths` is empty.",
        (Some(paths), ..) if paths.len() > MAX_ENTRIES => {
            &format!("`paths` may have {MAX_ENTRIES} entries.")
        }
        // An empty pattern would select everything, which is unlikely to be intended.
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
    let top = files.locate(asked.filters.path.as_deref().unwrap_or_default(), Access::Read)?;
    let (sources, skipped, hidden) = files.select(&top, asked.filters.clone(), monitor)?;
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
            job.scope
                .walk(&top, asked.filters.max_depth, asked.filters.show_hidden)?
                .for_each(drop);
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
    if batch.was_cut_off() {
        let count = batch.runnable().count();
        let detail =
            format!("The batch was cut off after {count} entries. undo_changes reverses those.");
        return Err(Failure::new(CANCELLED, detail));
    }
    let mut page = reply(job, &batch, asked.dry_run);
    if let Some(Searched { skipped, hidden, .. }) = &searched {
        note_skipped(&mut page, skipped, *hidden);
    }
    page.note_withheld(&job.scope);
    let can_undo = batch.runnable().next().is_some() && !asked.dry_run && !batch.purges;
    page.note_if(can_undo, "undo_changes reverses all of it");
    Ok(page)
}
