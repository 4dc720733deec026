//! Making folders, copying, moving and deleting.

use huahua_protocol::tools::files::{CopyPath, DeletePath, MakeDir, MovePath};
use huahua_protocol::{Failure, Reply};

use super::Job;
use super::page::Page;
use crate::files::{Access, Files, Located, Target};
use crate::gate::Intent;

pub(super) fn make_dir(files: &Files, asked: MakeDir) -> Result<Job, Failure> {
    let folder = files.locate(&asked.path, Access::Write)?.for_folder(true);
    Job::new(Intent::new(format!("Make the folder {folder}"), [folder.effect()]), move |it| {
        let is_new = it.files.make_folder(&it.view, &folder, asked.parents)?;
        Ok(Reply::text(if is_new { format!("Made {folder}") } else { format!("{folder} exists") }))
    })
}

pub(super) fn copy_path(files: &Files, asked: CopyPath) -> Result<Job, Failure> {
    let source = files.locate(&asked.source, Access::Read)?;
    let to = files.landing(&asked.destination, source.path())?.for_folder(source.is_folder());
    let intent = Intent::new(format!("Copy {source} to {to}"), [source.effect()]);
    Job::new(arriving(intent, &to, asked.overwrite), move |it| {
        let target = Target { located: &to, overwrite: asked.overwrite };
        let replaced = it.files.copy(&it.view, &source, &target, &it.pace)?;
        let mut page = Page::new(format!("Copied {source} to {to}"));
        page.note_withheld(&it.view);
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

pub(super) fn move_path(files: &Files, asked: MovePath) -> Result<Job, Failure> {
    let source = files.locate(&asked.source, Access::Delete)?;
    let to = files.landing(&asked.destination, source.path())?.for_folder(source.is_folder());
    let effects = [source.effect_of(Access::Read), source.effect_of(Access::Write)];
    let intent = Intent::new(format!("Move {source} to {to}"), effects);
    Job::new(arriving(intent, &to, asked.overwrite), move |it| {
        let target = Target { located: &to, overwrite: asked.overwrite };
        let replaced = it.files.relocate(&it.view, &source, &target, &it.pace)?;
        let mut page = Page::new(format!("Moved {source} to {to}"));
        page.note_replaced(replaced);
        Ok(page.into())
    })
}

pub(super) fn delete_path(files: &Files, asked: DeletePath) -> Result<Job, Failure> {
    let located = files.locate(&asked.path, Access::Delete)?;
    let permanent = asked.permanent || !files.settings()?.trash;
    let recursive = asked.recursive && located.is_folder();
    let what = format!("{located}{}", if recursive { " and all in it" } else { "" });
    let summary = if permanent {
        format!("Delete {what} for good")
    } else {
        format!("Move {what} to the trash")
    };
    Job::new(Intent::new(summary, [located.effect()]), move |it| {
        Ok(Reply::text(match it.files.delete(&it.view, &located, recursive, permanent)? {
            Some(item) => format!("Moved {what} to the trash, as {}", item.id),
            None => format!("Deleted {what} for good"),
        }))
    })
}

/// Adds the destination to an intent. Replacing a file is a write; replacing a folder deletes it.
pub(super) fn arriving(mut intent: Intent, to: &Located, overwrite: bool) -> Intent {
    intent.effects.push(to.effect());
    if overwrite && to.path().is_dir() {
        intent.summary += ", replacing that folder and all in it";
        intent.effects.push(to.effect_of(Access::Delete));
    } else if overwrite && to.path().exists() {
        intent.summary += ", replacing what is there";
    }
    intent
}
