//! What takes up the space: the roots, large folders and files, and copies.

use std::path::Path;

use huahua_protocol::tools::files::{DiskUsage, FindDuplicates, StorageInfo};
use huahua_protocol::{Failure, say};

use super::Job;
use crate::files::duplicates::{self, Candidate, wasted_bytes};
use crate::files::usage::{self, SpaceUsed};
use crate::files::{Access, Reader};
use crate::gate::{Feature, Intent};
use crate::text::{counted, from_root, shown, size};

/// Of one group of like files.
const MAX_NAMED_COPIES: usize = 20;

pub(super) fn storage_info(_: &Reader, _: StorageInfo) -> Result<Job, Failure> {
    Job::new(
        Intent::new(
            say!("See the roots and their space", "查看根目录及其空间"),
            [Feature::ReadFacts.into()],
        ),
        |job| {
            let rows = job.files.roots().into_iter().map(|root| match rustix::fs::statvfs(&root) {
                Ok(disk) => {
                    let [free, all] = [disk.f_bavail, disk.f_blocks]
                        .map(|blocks| size(blocks.saturating_mul(disk.f_frsize)));
                    format!("{}\t{free} free of {all}", shown(&root))
                }
                Err(error) => format!("{}\tnot available: {error}", shown(&root)),
            });
            let mut page = job.page("Roots. Relative paths start at the first.".into());
            page.fill(usize::MAX, rows);
            let settings = job.files.settings()?;
            let used =
                job.files.scan_trash("/".as_ref(), |items| items.map(|item| item.bytes).sum())?;
            let (used, quota) = (size(used), size(settings.trash_quota()));
            page.note_if(settings.trash, format!("The trash holds {used} of {quota}"));
            page.note_if(!settings.trash, "The trash is off: what is deleted or replaced is gone");
            Ok(page.into())
        },
    )
}

pub(super) fn disk_usage(files: &Reader, asked: DiskUsage) -> Result<Job, Failure> {
    let top = files.locate(asked.path.as_deref().unwrap_or_default(), Access::Read)?;
    let summary = say!("Measure what takes up {top}", "统计 {top} 的空间占用", top = top.label());
    Job::new(Intent::new(summary, [top.operation()]), move |job| {
        let usage = usage::measure(&job.scope, &job.scope.open(&top)?, asked.limit, &job.monitor)?;
        let root = job.files.first_root();
        let name = |used: &SpaceUsed| from_root(&used.path, root.as_deref());
        let folders = usage.folders.iter().map(|used| {
            format!("{}\t{}/\t{}", size(used.bytes), name(used), counted(used.files, "file"))
        });
        let files = usage.files.iter().map(|used| format!("{}\t{}", size(used.bytes), name(used)));
        let mut page = job.page(format!(
            "{top}: {} in {}",
            size(usage.total.bytes),
            counted(usage.total.files, "file")
        ));
        for (title, rows) in
            [("Largest folders:", folders.collect::<Vec<_>>()), ("Largest files:", files.collect())]
        {
            if !rows.is_empty() {
                page.fill(usize::MAX, [title.into()]);
                page.list(asked.limit, rows.into_iter());
            }
        }
        let trashed: u64 = job.files.scan_trash(top.path(), |items| {
            items.filter(|item| job.scope.sees(item)).map(|item| item.bytes).sum()
        })?;
        page.note_if(trashed > 0, format!("The trash holds {} more from here", size(trashed)));
        page.note_withheld(&job.scope);
        Ok(page.into())
    })
}

pub(super) fn find_duplicates(files: &Reader, asked: FindDuplicates) -> Result<Job, Failure> {
    let top = files.locate(asked.path.as_deref().unwrap_or_default(), Access::Read)?;
    let summary =
        say!("Look for duplicates in {top}", "在 {top} 中查找重复文件", top = top.label());
    Job::new(Intent::new(summary, [top.operation()]), move |job| {
        let (compared, groups) =
            duplicates::below(&job.scope, &job.scope.open(&top)?, asked.show_hidden, &job.monitor)?;
        let copies: usize = groups.iter().map(|group| group.len() - 1).sum();
        let wasted = size(groups.iter().map(|group| wasted_bytes(group)).sum());
        let (files, spare) = (counted(compared, "file"), counted(copies, "spare copy"));
        let mut page = job.page(match groups.len() {
            0 => format!("No duplicates among {files} in {top}"),
            count => format!(
                "{} among {files} in {top}: {spare}, {wasted}. Size, original, copies:",
                counted(count, "group")
            ),
        });
        let (offset, root, room) = (asked.offset.unwrap_or(0), job.files.first_root(), page.room());
        let more = page.fill(
            asked.limit,
            groups.iter().skip(offset).map(|group| group_row(group, root.as_deref(), room)),
        );
        page.note_if(more, format!("For more, set offset={}", offset.saturating_add(page.lines)));
        page.note_if(copies > 0, "batch_files with duplicates=true takes all spare copies at once");
        let hidden = job.scope.hidden();
        page.note_if(hidden > 0, format!("{hidden} hidden entries were skipped"));
        page.note_withheld(&job.scope);
        Ok(page.into())
    })
}

fn group_row(group: &[Candidate], root: Option<&Path>, room: usize) -> String {
    let mut row = size(group[0].facts.bytes);
    for (index, file) in group.iter().enumerate() {
        let (name, rest) =
            (from_root(&file.place.path, root), format!("\tand {} more", group.len() - index));
        if index > MAX_NAMED_COPIES || row.len() + name.len() + rest.len() >= room {
            return row + &rest;
        }
        row.extend(["\t", &name]);
    }
    row
}
