//! The trash, as an agent sees it: each item is judged by where it was.

use std::time::{Duration, UNIX_EPOCH};

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::files::{EmptyTrash, ListTrash, RestoreTrash};
use huahua_protocol::{Failure, Text, say};

use super::Job;
use super::arrange::with_destination;
use crate::files::trash::TrashItem;
use crate::files::{Access, Destination, Reader};
use crate::gate::{Feature, Intent};
use crate::text::{counted, from_root, local_time, shown, size};

const PAGE_ROWS: usize = 200;

pub(super) fn list_trash(_: &Reader, asked: ListTrash) -> Result<Job, Failure> {
    Job::new(
        Intent::new(say!("List the trash", "查看回收站"), [Feature::ListTrash.into()]),
        move |job| {
            let offset = asked.offset.unwrap_or(0);
            let rows: Vec<_> = job.files.scan_trash("/".as_ref(), |items| {
                let seen = items.filter(|item| job.scope.sees(item));
                seen.skip(offset).take(PAGE_ROWS + 1).map(|item| row(&item)).collect()
            })?;
            let heading = match (rows.first(), offset) {
                (Some(_), _) => "id\twhen\twhy\tsize\tpath",
                (None, 0) => "The trash is empty",
                (None, _) => "The trash has no more items",
            };
            let mut page = job.page(heading.into());
            let more = page.fill(PAGE_ROWS, rows);
            page.note_if(
                more,
                format!("For more, set offset={}", offset.saturating_add(page.lines)),
            );
            Ok(page.into())
        },
    )
}

pub(super) fn restore_trash(files: &Reader, asked: RestoreTrash) -> Result<Job, Failure> {
    let candidates = candidates(files, &asked)?;
    // If all candidates are versions of one file, the newest is restored.
    let only =
        candidates.first().filter(|first| candidates.iter().all(|item| item.path == first.path));
    let Some(item) = only.cloned() else { return ask_to_choose(candidates) };
    // Refused without its path, which the client may have no right to know.
    let unseen = |_| Failure::new(NOT_FOUND, "No such item is within the roots. Use list_trash.");
    files.locate_exact(&item.path, Access::Delete).map_err(unseen)?;
    let to = files.restored_place(&item, asked.destination.as_deref())?;
    let intent = Intent::new(
        say!("Restore {to} from the trash", "从回收站恢复 {to}", to = to.label()),
        [Access::Read.at(item.origin())],
    );
    Job::new(with_destination(intent, &to, asked.overwrite, false), move |job| {
        let target = Destination::new(&to, asked.overwrite);
        let replaced = job.files.restore(&job.scope, &item, &target, &job.monitor)?;
        let mut page = job.page(format!("Restored {to}"));
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

fn candidates(files: &Reader, asked: &RestoreTrash) -> Result<Vec<TrashItem>, Failure> {
    let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
    match (given(&asked.id), given(&asked.name)) {
        (Some(_), Some(_)) => Err(Failure::invalid("Give `id` or `name`, not both.")),
        (Some(id), None) => Ok(vec![files.trash_item(id.trim())?]),
        (None, None) => files.trash(),
        (None, Some(name)) => {
            let (exact, mut others): (Vec<_>, _) =
                files.trash()?.into_iter().partition(|item| item.path.ends_with(&name));
            others.retain(|item| {
                let own = item.path.file_name().unwrap_or_default().to_string_lossy();
                own.to_lowercase().contains(&name.to_lowercase())
            });
            Ok(if exact.is_empty() { others } else { exact })
        }
    }
}

/// Naming the candidates is a listing, and takes its permit.
fn ask_to_choose(candidates: Vec<TrashItem>) -> Result<Job, Failure> {
    Job::new(
        Intent::new(
            say!("Look for an item in the trash", "在回收站中查找"),
            [Feature::ListTrash.into()],
        ),
        move |job| {
            let rows: Vec<_> =
                candidates.iter().filter(|item| job.scope.sees(item)).take(10).map(row).collect();
            Err(match rows[..] {
                [] => Failure::new(NOT_FOUND, "The trash has no such item. Use list_trash."),
                _ => Failure::invalid(format!("Choose one by its id:\n{}", rows.join("\n"))),
            })
        },
    )
}

pub(super) fn empty_trash(files: &Reader, asked: EmptyTrash) -> Result<Job, Failure> {
    if !asked.confirm {
        return Err(Failure::invalid("This cannot be undone. Set confirm to true to go on."));
    }
    // Listed now, so that items which arrive while the owner is asked are kept.
    let items = files.trash()?;
    let bytes = size(items.iter().map(|item| item.bytes).sum());
    let (count, root) = (items.len(), files.first_root());
    let summary = Text {
        en: format!("Empty the trash for good: {}, {bytes}", counted(count, "item")),
        zh: format!("永久清空回收站：{count} 项，{bytes}（无法恢复）"),
    };
    let paths: Vec<_> =
        items.iter().take(100).map(|item| from_root(&item.path, root.as_deref())).collect();
    let intent = Intent::new(summary, [Feature::EmptyTrash.into()]).showing(paths.join("\n"));
    Job::new(intent, move |job| {
        let mut purged = 0;
        for item in items.iter().filter(|item| job.scope.may_purge(item)) {
            job.monitor.check()?;
            job.files.purge(item)?;
            purged += 1;
        }
        let mut page = job.page(format!("Deleted {} for good", counted(purged, "item")));
        page.note_if(purged < items.len(), format!("{} stay: protected", items.len() - purged));
        Ok(page.into())
    })
}

fn row(item: &TrashItem) -> String {
    let when = local_time(UNIX_EPOCH + Duration::from_millis(item.at_ms.unsigned_abs()));
    let path = shown(&item.path) + if item.is_folder { "/" } else { "" };
    format!("{}\t{when}\t{}\t{}\t{path}", item.id, item.reason.as_str(), size(item.bytes))
}
