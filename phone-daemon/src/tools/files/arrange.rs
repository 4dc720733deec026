//! Making folders, copying, moving and deleting.

use huahua_protocol::tools::files::{CopyPath, DeletePath, MakeDir, MovePath};
use huahua_protocol::{Failure, Reply, say};

use super::Job;
use crate::files::{Access, Destination, Located, Reader};
use crate::gate::Intent;

pub(super) fn make_dir(files: &Reader, asked: MakeDir) -> Result<Job, Failure> {
    let folder = files.locate(&asked.path, Access::Write)?.for_folder(true);
    Job::new(
        Intent::new(
            say!("Make the folder {folder}", "新建文件夹 {folder}", folder = folder.label()),
            [folder.operation()],
        ),
        move |job| {
            let is_new = job.files.make_folder(&job.scope, &folder, asked.parents)?;
            Ok(Reply::text(if is_new {
                format!("Made {folder}")
            } else {
                format!("{folder} exists")
            }))
        },
    )
}

pub(super) fn copy_path(files: &Reader, asked: CopyPath) -> Result<Job, Failure> {
    let source = files.locate(&asked.source, Access::Read)?;
    let to =
        files.destination_for(&asked.destination, source.path())?.for_folder(source.is_folder());
    let intent = Intent::new(
        say!(
            "Copy {source} to {to}",
            "把 {source} 复制到 {to}",
            source = source.label(),
            to = to.label()
        ),
        [source.operation()],
    );
    Job::new(with_destination(intent, &to, asked.overwrite, !files.settings()?.trash), move |job| {
        let target = Destination::new(&to, asked.overwrite);
        let replaced = job.files.copy(&job.scope, &source, &target, &job.monitor)?;
        let mut page = job.page(format!("Copied {source} to {to}"));
        page.note_withheld(&job.scope);
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

pub(super) fn move_path(files: &Reader, asked: MovePath) -> Result<Job, Failure> {
    let source = files.locate(&asked.source, Access::Delete)?;
    let to =
        files.destination_for(&asked.destination, source.path())?.for_folder(source.is_folder());
    let operations = [source.operation_of(Access::Read), source.operation_of(Access::Write)];
    let intent = Intent::new(
        say!(
            "Move {source} to {to}",
            "把 {source} 移动到 {to}",
            source = source.label(),
            to = to.label()
        ),
        operations,
    );
    let intent = intent.bound_to(source.version());
    Job::new(with_destination(intent, &to, asked.overwrite, !files.settings()?.trash), move |job| {
        let target = Destination::new(&to, asked.overwrite);
        let replaced = job.files.relocate(&job.scope, &source, &target, &job.monitor)?;
        let mut page = job.page(format!("Moved {source} to {to}"));
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

pub(super) fn delete_path(files: &Reader, asked: DeletePath) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Delete)?;
    let permanent = asked.permanent || !files.settings()?.trash;
    let recursive = asked.recursive && located.is_folder();
    let what = format!("{located}{}", if recursive { " and all in it" } else { "" });
    let label = if recursive {
        say!("{path} and all in it", "{path} 及其中的全部内容", path = located.label())
    } else {
        located.label()
    };
    let summary = if permanent {
        say!("Delete {what} for good", "永久删除 {what}（无法恢复）", what = label)
    } else {
        say!("Move {what} to the trash", "把 {what} 移到回收站", what = label)
    };
    Job::new(
        Intent::new(summary, [located.deletion(permanent)]).bound_to(located.version()),
        move |job| {
            Ok(Reply::text(match job.files.delete(&job.scope, &located, recursive)? {
                Some(item) => format!("Moved {what} to the trash, as {}", item.id),
                None => format!("Deleted {what} for good"),
            }))
        },
    )
}

/// Adds the destination to an intent. Replacing a file is a write; replacing a folder deletes it.
/// With `purges`, what is replaced is not kept.
pub(super) fn with_destination(
    mut intent: Intent,
    to: &Located,
    overwrite: bool,
    purges: bool,
) -> Intent {
    intent.version += &to.version();
    intent.operations.push(to.operation());
    if overwrite && to.path().is_dir() {
        intent.summary = say!(
            "{summary}, replacing that folder and all in it",
            "{summary}，并替换该文件夹及其中的全部内容",
            summary = intent.summary
        );
        intent.operations.push(to.deletion(purges));
    } else if overwrite && to.path().exists() {
        intent.summary = say!(
            "{summary}, replacing what is there",
            "{summary}，并替换原有文件",
            summary = intent.summary
        );
    }
    intent
}
