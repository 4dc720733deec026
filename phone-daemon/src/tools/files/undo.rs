//! `undo_changes`. A client undoes only its own work, and passes the gate for it.

use huahua_protocol::failure::NOT_FOUND;
use huahua_protocol::tools::Arguments;
use huahua_protocol::tools::files::UndoChanges;
use huahua_protocol::tools::memory::CreateEntities;
use huahua_protocol::{Failure, Text, packs, say};

use super::{Call, Job, Plan};
use crate::files::undo::Selection;
use crate::gate::{Feature, Intent};
use crate::platform::blocking;

const MAX_LISTED_UNDONE: usize = 5;
const MAX_LISTED_LEFT: usize = 30;

pub(super) async fn undo_changes(call: Call, asked: UndoChanges) -> Result<Plan, Failure> {
    let (selection, files) = (selection(&call, &asked)?, call.files());
    let planned =
        blocking(move || Ok(files.plan_undo(&selection)?.map(|undo| (undo.intent(), undo))))
            .await?;
    let looking = Intent::new(
        say!("Look for changes to undo", "查找可撤销的改动"),
        [Feature::ListTrash.into()],
    );
    let Some((intent, undo)) = planned else {
        let detail = "You have no change to files or the memory left to undo there. What a command or \
                      the screen did cannot be undone.";
        return Job::new(looking, move |_| Err(Failure::new(NOT_FOUND, detail)))?.into_plan(call);
    };
    if undo.changes_memory() {
        call.require_grant(CreateEntities::NAME, packs::MEMORY)?;
    }
    let author = call.caller.client.name.clone();
    let job = Job::new(if asked.dry_run { looking } else { intent }, move |job| {
        let (heading, report, most) = if asked.dry_run {
            (
                format!("Nothing was changed. {} would try:", undo.summary().en),
                undo.preview(),
                MAX_LISTED_LEFT,
            )
        } else {
            let report = undo.run(job.files.scope(job.permit)?, &author, &job.monitor)?;
            (undo.outcome(&report).en, report, MAX_LISTED_UNDONE)
        };
        let mut page = job.page(heading);
        page.list(MAX_LISTED_LEFT, report.left.iter().map(|Text { en, .. }| format!("Left: {en}")));
        page.list(most, report.undone.iter().map(|step| step.en.clone()));
        page.note_if(
            !asked.dry_run && !report.undone.is_empty(),
            "Another undo_changes would redo this. To go further back, set count",
        );
        Ok(page.into())
    });
    job?.into_plan(call)
}

fn selection(call: &Call, asked: &UndoChanges) -> Result<Selection, Failure> {
    let client = call.caller.client.id.clone();
    let task = asked.task.as_deref().map(str::trim).filter(|task| !task.is_empty());
    let task = match (task, asked.count) {
        (Some(_), Some(_)) => return Err(Failure::invalid("Give `task` or `count`, not both.")),
        (None, Some(count)) => return Ok(Selection::Last { count, client }),
        (None, None) => return Ok(Selection::Latest { client: Some(client) }),
        (Some(task), None) if task.eq_ignore_ascii_case("current") => {
            call.task().ok_or_else(|| {
                Failure::new(NOT_FOUND, "You have no running task. Give a task's id, or `count`.")
            })?
        }
        (Some(task), None) => task
            .parse()
            .map_err(|_| Failure::invalid("`task` is a task's number, or \"current\"."))?,
    };
    Ok(Selection::Task { task, client: Some(client) })
}
